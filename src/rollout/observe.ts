import type { Grants } from '../actions/kind.ts';
import { findSpecProblem } from '../actions/spec-check.ts';
import { INSTANCE_DIGESTS_ANNOTATION } from '../api/rollout/names.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { parseRolloutSpec, type RolloutSpec } from '../api/rollout/spec.ts';
import { connectionsName, credentialsOf } from '../checks/connections.ts';
import { viewConfig } from '../config/view.ts';
import { isControlledBy } from '../kube/objects.ts';
import type { Pod, PodTemplate, StatefulSet } from '../kube/types.ts';
import { namesOf } from '../members/member.ts';
import { hasGate, progressOf } from '../members/progress.ts';
import { type Reader, readNodes } from '../runtime/reader.ts';
import { findUnmetDependencies } from '../view/freshness.ts';
import { REVISION_LABEL } from '../workload/pod.ts';
import type { Snapshot } from './snapshot.ts';

/** A snapshot, but for what only the running operator knows. */
export type Observation = Omit<Snapshot, 'mayRoll' | 'evidence' | 'running'>;

// A cached rollout is observed anew for every event of its pods.
const parsedSpecs = new WeakMap<object, RolloutSpec>();

/** Gathers what a decision about this rollout depends on. */
export async function observe(
  reader: Reader,
  rollout: StatefulRollout,
  { allowExec, prometheus, client }: Grants & { client?: { signal?: AbortSignal } },
): Promise<Observation> {
  const { namespace, name } = rollout.metadata;
  const spec = parsedSpecs.get(rollout.spec) ?? parseRolloutSpec(rollout.spec);
  parsedSpecs.set(rollout.spec, spec);
  const [sets, ownBudget, userBudgets, rollouts, unmetDependencies, specProblem] = await Promise.all([
    reader.setsOf(rollout),
    reader.ownBudget(rollout),
    reader.userBudgets(namespace),
    reader.rollouts(namespace),
    findUnmetDependencies(reader, namespace, namesOf(spec.dependsOn ?? [])),
    findSpecProblem(spec, { allowExec, prometheus, tenant: namespace ?? '', signal: client?.signal }),
  ]);
  sets.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  // Only the operator keeps connections, and the user of `belay plan` may have no right to their credentials.
  const credentials = reader.hasSecret ? credentialsOf(spec) : [];
  const config = await viewConfig({ rollout, spec, sets }, (source) => reader.config(namespace, source), credentials);
  const kept = reader.hasSecret && connectionsName({ rollout, spec, config });

  // Pods are read last. Any eviction that the budgets no longer list then shows on its pod, and any pod that is not in
  // this list is younger than the config above.
  const known = (rollout.status?.statefulSets ?? []).map((set) => set.name);
  const vanished = known.filter((setName) => !sets.some(({ metadata }) => metadata.name === setName));
  const pods = await reader.pods(rollout, sets, vanished);
  const [nodes, templates] = await Promise.all([readNodes(reader, pods), readTemplates(reader, spec, sets, pods)]);
  const createFailures = reader.createFailures?.(namespace);
  const isGated = [...sets.map((set) => set.spec.template), ...pods].some(hasGate);
  const peers = rollouts.filter(({ metadata }) => metadata.name !== name && !metadata.deletionTimestamp);
  return {
    ...((templates.size > 0 || isGated) && (await readProspects(reader, namespace, spec, isGated))),
    rollout,
    spec,
    specProblem,
    sets,
    pods,
    nodes,
    templates,
    createFailures,
    allNodes: reader.allNodes,
    connections: kept ? { name: kept, isKept: reader.hasSecret?.({ namespace, name: kept }) === true } : undefined,
    ownBudget,
    userBudgets,
    config,
    peers,
    unmetDependencies,
  };
}

/** Revisions are read only where it matters how a pod's template differs, and not just that it does. */
export async function readTemplates(
  reader: Reader,
  spec: RolloutSpec,
  sets: StatefulSet[],
  pods: Pod[],
): Promise<Map<string, PodTemplate>> {
  const reads = sets.flatMap((set) => {
    const wanted = set.status?.updateRevision;
    const own = pods.filter((pod) => isControlledBy(pod, set));
    const isTouched = own.some((pod) => progressOf(pod).fields);
    const matters =
      reader.explains || spec.update || set.spec.template.metadata?.annotations?.[INSTANCE_DIGESTS_ANNOTATION];
    const revisions = new Set([wanted, ...own.map(({ metadata }) => metadata.labels?.[REVISION_LABEL])]);
    const names = isTouched || (matters && revisions.size > 1) ? [...revisions].flatMap((name) => name ?? []) : [];
    return names.map(async (name) => [name, await reader.template(set, name)] as const);
  });
  return new Map((await Promise.all(reads)).flatMap(([name, template]) => (template ? [[name, template]] : [])));
}

/** What decides whether pods can be changed in place. It is read only while that may matter. */
async function readProspects(
  reader: Reader,
  namespace: string | undefined,
  { update }: RolloutSpec,
  isGated: boolean,
): Promise<Pick<Snapshot, 'lacks' | 'selectors'>> {
  const needsSelectors = reader.explains || update?.relabel?.labels?.length;
  const [lacks, selectors] = await Promise.all([
    isGated || update?.resize || update?.image === 'InPlace' ? reader.lacks?.(namespace) : {},
    needsSelectors ? reader.selectors?.(namespace) : undefined,
  ]);
  const isUnread = typeof selectors === 'string';
  // What the user of `belay plan` may not read, the operator may.
  return isUnread ? { lacks: reader.explains ? lacks : { ...lacks, selectors } } : { lacks, selectors };
}
