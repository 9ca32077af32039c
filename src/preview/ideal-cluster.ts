// A cluster in which all goes well at once: a deleted pod is back and ready, in its zone, on the newest revision.
import { CONFIG_ANNOTATION, PROGRESS_ANNOTATION } from '../api/rollout/names.ts';
import { formatStamp } from '../config/stamp.ts';
import { isControlledBy } from '../kube/objects.ts';
import { matchesSelector } from '../kube/selector.ts';
import type { Pod, PodDisruptionBudget, StatefulSet } from '../kube/types.ts';
import { headroomOf } from '../members/budgets.ts';
import { stampFor } from '../members/drift.ts';
import { isOutdated, isUpdated, listMembers } from '../members/member.ts';
import { fieldDigest, noted, progressOf } from '../members/progress.ts';
import { budgetSpecOf } from '../rollout/act.ts';
import type { BudgetSpec } from '../rollout/decide/decision.ts';
import type { Snapshot } from '../rollout/snapshot.ts';
import { withMetadata } from '../update/in-place.ts';
import type { Target, UpdateMethod } from '../update/method.ts';
import { READY_FOR_EVER, successorOf } from '../update/recreate.ts';

/** Does what the StatefulSet controller would: removes surplus pods, and brings back missing and departing ones. */
export function converge(snapshot: Snapshot, now: number): Snapshot {
  const members = listMembers(snapshot, now).filter(({ surplus }) => !surplus);
  const pods = members.map((member) =>
    member.pod && (isUpdated(member) || isOutdated(member)) ? asSettled(member.pod) : successorOf(member),
  );
  const others = snapshot.pods.filter((pod) => !snapshot.sets.some((set) => isControlledBy(pod, set)));
  return {
    ...snapshot,
    pods: [...pods.map(asRead), ...others],
    userBudgets: snapshot.userBudgets.map((budget) => withHeadroom(budget, pods)),
  };
}

/** Node 20 gives each object that a spread has made a hidden class of its own, which slows every loop over many. */
function asRead(pod: Pod): Pod {
  return JSON.parse(JSON.stringify(pod)) as Pod;
}

/** A change in place that is under way has gone well. */
function asSettled(pod: Pod): Pod {
  const plain = { ...pod, spec: { ...pod.spec, readinessGates: undefined } };
  if (!pod.metadata.annotations?.[PROGRESS_ANNOTATION]) return plain;
  const fields = progressOf(pod).fields?.map(({ path, digest = fieldDigest(pod, path) }) => ({ path, digest }));
  return withMetadata(plain, {
    annotations: noted(pod, { fields, sizes: undefined, restart: undefined, reload: undefined, repairedAt: undefined }),
  });
}

export function updatePods(snapshot: Snapshot, method: UpdateMethod, targets: Target[]): Snapshot {
  const successors = new Map(
    targets.map((target) => {
      const successor = withStamp(snapshot, target.member.set, method.simulate(snapshot, target));
      return [target.pod, asRead(successor)];
    }),
  );
  return { ...snapshot, pods: snapshot.pods.map((pod) => successors.get(pod) ?? pod) };
}

/** The operator would stamp a new pod next, which would take a whole decision more for each wave. */
function withStamp(snapshot: Snapshot, set: StatefulSet, pod: Pod): Pod {
  const stamp = stampFor(snapshot, set, pod);
  return stamp ? withMetadata(pod, { annotations: { [CONFIG_ANNOTATION]: formatStamp(stamp) } }) : pod;
}

export function healPods(snapshot: Snapshot): Snapshot {
  const nodes = new Map([...snapshot.nodes].map(([name, { metadata }]) => [name, { metadata }]));
  return { ...snapshot, nodes, pods: snapshot.pods.map((pod) => ({ ...pod, status: READY_FOR_EVER })) };
}

export function withOwnBudget(snapshot: Snapshot, budget: BudgetSpec | undefined): Snapshot {
  return { ...snapshot, ownBudget: budget && { metadata: snapshot.rollout.metadata, spec: budgetSpecOf(budget) } };
}

/** What a budget admits while all these pods are healthy. A live one may cover other pods too, and knows better. */
function withHeadroom(budget: PodDisruptionBudget, pods: Pod[]): PodDisruptionBudget {
  const covered = pods.filter(({ metadata }) => matchesSelector(budget.spec.selector, metadata.labels)).length;
  const disruptionsAllowed = Math.max(headroomOf(budget, covered), budget.status?.disruptionsAllowed ?? 0);
  return {
    ...budget,
    status: {
      ...budget.status,
      disruptedPods: undefined,
      observedGeneration: budget.metadata.generation,
      disruptionsAllowed,
    },
  };
}
