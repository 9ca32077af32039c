import { isDeepStrictEqual } from 'node:util';
import { childName } from '../api/rollout/names.ts';
import { type StatefulRollout, StatefulRollouts } from '../api/rollout/resource.ts';
import { inParallel } from '../base/parallel.ts';
import { toTime } from '../base/time.ts';
import { digestValues } from '../config/hashes.ts';
import { KEY_FIELD } from '../config/view.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { tolerating } from '../kube/errors.ts';
import { isControlledBy, labelsOf } from '../kube/objects.ts';
import { ConfigMaps, PodDisruptionBudgets, type Resource, Secrets, StatefulSets } from '../kube/resources.ts';
import { formatSelector, matchesSelector } from '../kube/selector.ts';
import type { KubeObject, Manifest, Pod, PodDisruptionBudget, StatefulSet } from '../kube/types.ts';
import { lacksOfCluster, readSelectors } from '../runtime/abilities.ts';
import { liveReader, type Reader } from '../runtime/reader.ts';
import { isObserved } from '../workload/observed.ts';
import { isSameApartFromLabels, withLabels } from '../workload/ownership/relabel.ts';
import { REVISION_LABEL } from '../workload/pod.ts';
import { ControllerRevisions, revisionsAlike } from '../workload/revisions.ts';

/** One object as a plan would leave it. */
export interface Change {
  resource: Resource;
  namespace?: string;
  name: string;
  live?: KubeObject;
  /** Absent if there would be no such object. */
  after?: Manifest;
  strategy?: string;
}

export function changesTo(resource: Resource, changes: Change[]): Change[] {
  return changes.filter(
    (change) => change.resource.kind === resource.kind && change.resource.apiVersion === resource.apiVersion,
  );
}

/** A new selector's labels are put on the running pods, and those that were up to date stay so. */
export function isOnlyRelabelled({ strategy, live, after }: Change): boolean {
  if (strategy !== 'reselect') return false;
  return isSameApartFromLabels((live as StatefulSet).spec.template, (after as unknown as StatefulSet).spec.template);
}

/** Reads one namespace as it would be after its changes, once Kubernetes has seen them and before any pod has moved. */
export async function overlayReader(client: KubeClient, namespace: string, changes: Change[]): Promise<Reader> {
  const live = liveReader(client);
  const overlay = async <T extends KubeObject>(
    resource: Resource<T>,
    objects: T[],
    settle: (after: T, change: Change) => Promise<T> | T,
  ): Promise<T[]> => {
    const changed = changesTo(resource, changes);
    const kept = objects.filter(({ metadata }) => !changed.some(({ name }) => name === metadata.name));
    const settled = changed.flatMap((change) => (change.after ? [settle(asStored<T>(change), change)] : []));
    return [...kept, ...(await Promise.all(settled.map((object) => Promise.resolve(object))))];
  };
  const existing = (await tolerating([404], live.rollouts(namespace))) ?? [];
  const rollouts = await overlay(StatefulRollouts, existing, (after, change) => {
    return { ...after, status: (change.live as StatefulRollout | undefined)?.status };
  });
  const sets =
    rollouts.length === 0
      ? []
      : await overlay(StatefulSets, await client.list(StatefulSets, { namespace }), (after, change) =>
          settleSet(client, after, change),
        );

  return {
    ...live,
    explains: true,
    lacks: () => lacksOfCluster(client),
    selectors: () => readSelectors(client, namespace),
    rollouts: async () => rollouts,
    rollout: async ({ name }) => rollouts.find(({ metadata }) => metadata.name === name),
    setsOf({ spec }) {
      const selected = sets.filter(({ metadata }) => matchesSelector(spec.selector, metadata.labels));
      return inParallel(selected, async (set) =>
        isObserved(set) ? set : onceObserved(set, await findRevision(client, set, set)),
      );
    },
    // The pods still have the labels of the sets as they are.
    async pods(rollout, selected, vanished) {
      let pods = await live.pods(rollout, [], [...selected.map(({ metadata }) => metadata.name), ...vanished]);
      for (const change of changesTo(StatefulSets, changes).filter(({ strategy }) => strategy === 'reselect')) {
        const set = selected.find(({ metadata }) => metadata.name === change.name);
        if (set) pods = await withRevisionsCarried(client, pods, change.live as StatefulSet, set);
      }
      return pods;
    },
    userBudgets: async () => overlay(PodDisruptionBudgets, await live.userBudgets(namespace), settleBudget),
    async config(_namespace, source) {
      const change = changesTo(source.kind === 'Secret' ? Secrets : ConfigMaps, changes).find(
        ({ name }) => name === source.name,
      );
      const digests = change
        ? change.after && digestValues(source.kind, asStored(change))
        : await live.config(namespace, source);
      const isKey = source.kind === 'Secret' && rollouts.some((rollout) => childName(rollout) === source.name);
      if (!isKey || digests?.values.has(KEY_FIELD)) return digests;
      // For a key that is missing or damaged, the operator would make one and take a baseline. Any key predicts the same.
      return { resourceVersion: '', namedByContent: false, values: new Map([[KEY_FIELD, Buffer.alloc(32)]]) };
    },
  };
}

/** A dry run's object, with the identity that it has or would get. */
function asStored<T extends KubeObject>({ live, after, namespace, name }: Change): T {
  const { uid = `planned-${name}`, creationTimestamp = toTime(0) } = live?.metadata ?? {};
  const metadata = { generation: 1, resourceVersion: '', ...after?.metadata, namespace, name, uid, creationTimestamp };
  return { ...after, metadata } as T;
}

async function settleSet(client: KubeClient, set: StatefulSet, change: Change): Promise<StatefulSet> {
  const live = change.live as StatefulSet | undefined;
  const revision = live && (await findRevision(client, live, isOnlyRelabelled(change) ? live : set));
  // A successor is younger than the pods that it adopts.
  const creationTimestamp =
    change.strategy === 'replace-owner' || change.strategy === 'reselect'
      ? toTime(client.transport.now() + 1000)
      : set.metadata.creationTimestamp;
  return onceObserved({ ...set, metadata: { ...set.metadata, creationTimestamp } }, revision);
}

function onceObserved(set: StatefulSet, updateRevision = 'planned'): StatefulSet {
  return { ...set, status: { observedGeneration: set.metadata.generation, updateRevision } };
}

/** The pods as a change of selector would leave their revisions. */
async function withRevisionsCarried(
  client: KubeClient,
  pods: Pod[],
  live: StatefulSet,
  set: StatefulSet,
): Promise<Pod[]> {
  const own = pods.filter((pod) => isControlledBy(pod, live));
  const latest = { revision: observedRevision(live), template: live.spec.template };
  const alike = await revisionsAlike(client, own, set.spec.template, latest);
  const carried = { [REVISION_LABEL]: set.status?.updateRevision ?? null };
  return pods.map((pod) => (alike.has(labelsOf(pod)[REVISION_LABEL] ?? '') ? withLabels(pod, carried) : pod));
}

/** The controller reuses a revision whose template is equal, so a revert finds pods that are up to date already. */
async function findRevision(client: KubeClient, live: StatefulSet, after: StatefulSet): Promise<string | undefined> {
  const latest = observedRevision(live);
  if (latest && isDeepStrictEqual(live.spec.template, after.spec.template)) return latest;
  const options = { namespace: live.metadata.namespace, labelSelector: formatSelector(live.spec.selector) };
  const wanted = { ...after.spec.template, $patch: 'replace' };
  const revisions = await client.list(ControllerRevisions, options);
  return revisions.find(
    (revision) => isControlledBy(revision, live) && isDeepStrictEqual(revision.data?.spec?.template, wanted),
  )?.metadata.name;
}

/** Until a set is observed, its status names the revision of an earlier template. */
function observedRevision(set: StatefulSet): string | undefined {
  return isObserved(set) ? set.status?.updateRevision : undefined;
}

/** The forecast works out what a budget admits from its spec, so its status only has to count as current. */
function settleBudget(budget: PodDisruptionBudget): PodDisruptionBudget {
  return { ...budget, status: undefined };
}
