import type { Grants } from '../actions/kind.ts';
import { findActionProblem } from '../actions/spec-check.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { type StatefulService, StatefulServices } from '../api/service/resource.ts';
import type { ServiceSpec } from '../api/service/spec.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { Pods, Services } from '../kube/resources.ts';
import type { KubeObject, Pod, Secret } from '../kube/types.ts';
import { liveFreshnessReader, unseenChange } from '../view/freshness.ts';
import { childrenOf, isAsApplied, wasApplied } from './children/apply.ts';
import { claimOn } from './children/ownership.ts';
import { inspectStorage, type StorageView } from './children/storage.ts';
import { type Child, idOf } from './expand/expand.ts';
import { decodeExports, type Exports } from './expand/exports.ts';
import { findPortUsers, formerPorts, servicePorts } from './expand/ports.ts';
import { awaitAbsentSecrets } from './inputs/absence.ts';
import { findDeadlock } from './inputs/cycle.ts';
import { dependantsOf } from './inputs/inputs.ts';
import type { ServiceReader } from './inputs/reader.ts';
import { type Resolution, resolve, type ResolveOptions } from './inputs/resolve.ts';
import { exportsName, selectorLabels } from './names.ts';
import type { Attempt } from './rollback/judge.ts';
import { withRollback } from './rollback/last-good.ts';
import { nextToScale } from './scaling/scaling.ts';
import { ownHold, SCALING } from './steering/hold.ts';
import { newRevision, readInputsDigest } from './steering/vouching.ts';
import { unseenServiceChange } from './view/freshness.ts';
import { invalidSpec, isWait, type Wait } from './wait.ts';

/** Everything that a decision may depend on. */
export interface Observation extends Resolution {
  children: Child[];
  /** The objects that have those names, by `Kind/name`. */
  live: ReadonlyMap<string, KubeObject>;
  /** The children that are missing, or not as they should be. */
  due: Child[];
  /** Those of them that are due only because someone deleted or edited them. */
  drifted: Child[];
  /** The client Service of a service that no longer has ports. */
  obsolete?: KubeObject;
  published?: Exports;
  rollout?: StatefulRollout;
  /** Whether the rollout's status is older than something that it depends on. */
  rolloutLags: boolean;
  storage: StorageView;
  /** Read only while members come and go, for a new claim, and for a new revision. */
  pods: Pod[];
  /** With `onFailure: Rollback`. */
  attempt?: Attempt;
  lastGood?: Secret;
  now: number;
  /** A revision that the service has applied, and that its rollout has yet to be told of. */
  revision?: string;
  /** The digest of the set and its Secrets, as they were read for this observation. */
  inputs?: string;
  /** If there are former ports: the dependants that may still use them. */
  portUsers?: string[];
  /** Whether links lead from this service back to it. */
  inCycle: boolean;
  /** The providers whose changes must finish before this service's pods restart. */
  ahead: string[];
}

export interface Observer extends Omit<ResolveOptions, 'settled' | 'pods'>, Grants {
  client: KubeClient;
  reader: ServiceReader;
}

export async function observe(observer: Observer, service: StatefulService, asked: ServiceSpec): Promise<Observation> {
  const { client, reader } = observer;
  const { namespace, name } = service.metadata;
  const mayLackClaims = asked.storage?.length && asked.replicas !== service.status?.replicas;
  const pods = mayLackClaims ? await listPods(client, service) : [];
  const resolution = await withRollback(observer, await resolve(reader, service, asked, { ...observer, pods }));
  const { spec } = resolution;
  const [storage, services] = await Promise.all([
    inspectStorage(client, resolution),
    resolution.links.length > 0 ? client.list(StatefulServices, { namespace }) : [],
  ]);
  const dependants = dependantsOf(name, services);
  const inCycle = dependants.has(name);
  const workload = (await findRefusal(observer, resolution, storage, inCycle)) ?? resolution.workload;
  const children = childrenOf({ ...resolution, workload });
  const live = await readChildren(reader, resolution, children);
  const due = children.filter((child) => !isAsApplied(resolution, child, live.get(idOf(child))));

  const rollout = live.get(`StatefulRollout/${name}`) as StatefulRollout | undefined;
  const published = live.get(`Secret/${exportsName(name)}`) as Secret | undefined;
  const [lag, members, clientService, inputs, portUsers] = await Promise.all([
    rollout && unseenChange(rollout, liveFreshnessReader(client)),
    readMembers(client, resolution, storage, rollout),
    servicePorts(service, spec) ? undefined : reader.get(Services, { namespace, name }),
    readInputsDigest(resolution, live),
    formerPorts(service, spec).length > 0 ? findPortUsers(observer, service, published) : undefined,
  ]);
  const isSetDue = due.some(({ resource }) => resource.kind === 'StatefulSet');
  const hasChange = lag !== undefined || isSetDue || mayRestartPods(rollout);
  return {
    ...resolution,
    ...members,
    workload,
    children,
    live,
    due,
    drifted: due.filter((child) => wasApplied(resolution, child)),
    obsolete: clientService && claimOn(clientService, service) === 'Own' ? clientService : undefined,
    published: published && decodeExports(published),
    rollout,
    rolloutLags: !rollout || lag !== undefined,
    storage,
    inputs,
    portUsers,
    inCycle,
    ahead: await findProvidersAhead(client, resolution, dependants, hasChange),
    now: client.transport.now(),
  };
}

async function findRefusal(
  observer: Observer,
  resolution: Resolution,
  storage: StorageView,
  inCycle: boolean,
): Promise<Wait | undefined> {
  const { service, spec, workload } = resolution;
  const turn = { tenant: service.metadata.namespace ?? '', signal: observer.client.signal };
  const actionProblem = await findActionProblem(actionsOf(spec), { ...observer, ...turn });
  if (actionProblem) return invalidSpec(actionProblem);
  const mayWaitForItself = inCycle && isWait(workload) && workload.reason === 'WaitingForProvider';
  if (mayWaitForItself) return findDeadlock(observer, service);
  if (isWait(workload)) return undefined;
  return storage.refusal ?? awaitAbsentSecrets(resolution, observer.client.transport.now());
}

async function readMembers(
  client: KubeClient,
  resolution: Resolution,
  storage: StorageView,
  rollout: StatefulRollout | undefined,
): Promise<Pick<Observation, 'pods' | 'revision'>> {
  const { service, spec, membership } = resolution;
  const next = nextToScale(service, membership.replicas, spec.replicas);
  const revision = newRevision(resolution, rollout);
  const needsPods = next || ownHold(service, rollout) === SCALING || storage.addsClaims || revision;
  return { revision, pods: needsPods ? await listPods(client, service) : [] };
}

function listPods(client: KubeClient, { metadata: { namespace, name } }: StatefulService): Promise<Pod[]> {
  return client.list(Pods, { namespace, labelSelector: { matchLabels: selectorLabels(name) } });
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

/** A rollout that stops at an obstacle has not compared its pods, so that it shows no change means nothing. */
function mayRestartPods(rollout: StatefulRollout | undefined): boolean {
  const { current, phase, reason } = rollout?.status ?? {};
  return (
    current !== undefined || phase === 'Stalled' || reason === 'StatefulSetChanging' || reason === 'StatefulSetMissing'
  );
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
  return (['beforeJoin', 'beforeRemove'] as const).flatMap((hook) =>
    (scaling[hook] ?? []).map((action, index) => ({
      field: `spec.scaling.${hook}[${index}]`,
      action,
      roles: ['pod'] as const,
    })),
  );
}
