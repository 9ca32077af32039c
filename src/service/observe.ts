import type { StatefulRollout } from '../api/rollout.ts';
import type { ServiceSpec } from '../api/service-spec.ts';
import { type StatefulService, StatefulServices } from '../api/service.ts';
import type { KubeClient } from '../kube/client.ts';
import { Pods, Services } from '../kube/resources.ts';
import { formatSelector } from '../kube/selector.ts';
import type { KubeObject, Pod, Secret } from '../kube/types.ts';
import { findActionProblem } from '../rollout/actions/spec-check.ts';
import { liveFreshnessReader, unseenChange } from '../rollout/freshness.ts';
import { isAsApplied } from './apply.ts';
import { type Child, idOf } from './expand.ts';
import { decodeExports, type Exports } from './exports.ts';
import { unseenServiceChange } from './freshness.ts';
import { ownHold, SCALING } from './hold.ts';
import { dependantsOf } from './inputs.ts';
import { exportsName, selectorLabels } from './names.ts';
import { claimOn } from './ownership.ts';
import type { ServiceReader } from './reader.ts';
import { childrenOf, type Resolution, type ResolveOptions, resolve } from './resolve.ts';
import { inspectStorage, type StorageView } from './storage.ts';
import { wait } from './wait.ts';

/** Everything that a decision may depend on. */
export interface Observation extends Resolution {
  children: Child[];
  /** The objects that have those names, by `Kind/name`. */
  live: ReadonlyMap<string, KubeObject>;
  /** The children that are missing, or not as they should be. */
  due: Child[];
  /** The client Service of a service that no longer has ports. */
  obsolete?: KubeObject;
  published?: Exports;
  rollout?: StatefulRollout;
  /** Whether the rollout's status is older than something that it depends on. */
  rolloutLags: boolean;
  storage: StorageView;
  /** Read only while members come and go. */
  pods: Pod[];
  /** Whether links lead from this service back to it. */
  inCycle: boolean;
  /** The providers whose changes must finish before this service's pods restart. */
  ahead: string[];
}

export interface Observer extends Omit<ResolveOptions, 'settled'> {
  client: KubeClient;
  reader: ServiceReader;
  allowExec: boolean;
}

export async function observe(observer: Observer, service: StatefulService, spec: ServiceSpec): Promise<Observation> {
  const { client, reader } = observer;
  const { namespace, name } = service.metadata;
  const resolution = await resolve(reader, service, spec, observer);
  const [storage, actionProblem] = await Promise.all([
    inspectStorage(client, resolution),
    findActionProblem(actionsOf(spec), observer),
  ]);
  const invalid = actionProblem ? wait('InvalidSpec', actionProblem, 'Correct the StatefulService.') : undefined;
  const workload = invalid ?? storage.refusal ?? resolution.workload;
  const children = childrenOf({ ...resolution, workload });
  const live = await readChildren(reader, resolution, children);
  const due = children.filter((child) => !isAsApplied(resolution, child, live.get(idOf(child))));

  const rollout = live.get(`StatefulRollout/${name}`) as StatefulRollout | undefined;
  const isScaling = resolution.membership.replicas !== spec.replicas || ownHold(service, rollout) === SCALING;
  const labelSelector = formatSelector({ matchLabels: selectorLabels(name) });
  const [lag, pods, clientService, services] = await Promise.all([
    rollout && unseenChange(rollout, liveFreshnessReader(client)),
    isScaling ? client.list(Pods, { namespace, labelSelector }) : [],
    spec.ports?.length ? undefined : reader.get(Services, { namespace, name }),
    resolution.links.length > 0 ? client.list(StatefulServices, { namespace }) : [],
  ]);
  const dependants = dependantsOf(name, services);
  const isSetDue = due.some(({ resource }) => resource.kind === 'StatefulSet');
  const hasChange = lag !== undefined || rollout?.status?.current !== undefined || isSetDue;
  const published = live.get(`Secret/${exportsName(name)}`) as Secret | undefined;
  return {
    ...resolution,
    workload,
    children,
    live,
    due,
    obsolete: clientService && claimOn(clientService, service) === 'Own' ? clientService : undefined,
    published: published && decodeExports(published),
    rollout,
    rolloutLags: !rollout || lag !== undefined,
    storage,
    pods,
    inCycle: dependants.has(name),
    ahead: await findProvidersAhead(client, resolution, dependants, hasChange),
  };
}

export async function readChildren(
  reader: ServiceReader,
  { liveSet }: Resolution,
  children: Child[],
): Promise<Map<string, KubeObject>> {
  const objects = await Promise.all(
    children.map(async ({ resource, manifest }) =>
      resource.kind === 'StatefulSet' ? liveSet : reader.get(resource, manifest.metadata),
    ),
  );
  return new Map(children.flatMap((child, index) => (objects[index] ? [[idOf(child), objects[index]]] : [])));
}

/** Within a cycle of links no one can go first. */
async function findProvidersAhead(
  client: KubeClient,
  { links, affectedBy }: Resolution,
  dependants: Set<string>,
  hasChange: boolean,
): Promise<string[]> {
  if (!hasChange && affectedBy.length === 0) return [];
  const verdicts = await Promise.all(
    links.map(async ({ provider, service }) => {
      if (!service || dependants.has(provider)) return [];
      const isAhead =
        affectedBy.includes(provider) || service.status?.changing || (await unseenServiceChange(client, service));
      return isAhead ? [provider] : [];
    }),
  );
  return [...new Set(verdicts.flat())].sort();
}

function actionsOf({ scaling = {} }: ServiceSpec): Parameters<typeof findActionProblem>[0] {
  return Object.entries(scaling).flatMap(([hook, actions]) =>
    actions.map((action, index) => ({ field: `spec.scaling.${hook}[${index}]`, action, roles: ['pod'] as const })),
  );
}
