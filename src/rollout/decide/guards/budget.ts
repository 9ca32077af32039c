// Belay's own disruption budget, which keeps drains out while a wave is under way or the application is unwell.
import { requestOn } from '../../../api/rollout/clearance.ts';
import { isSameJson } from '../../../kube/content.ts';
import { coveredPods, isLocked, userBudgetsOver } from '../../../members/budgets.ts';
import { type Member, namesOf } from '../../../members/member.ts';
import type { Snapshot } from '../../snapshot.ts';
import type { Step } from '../decision.ts';
import type { Outset, Situation } from '../situation.ts';

/**
 * The step that makes Belay's own budget admit one eviction, or none while `locked`.
 * It gives way to any budget of the user's, because a pod under two budgets cannot be evicted at all.
 */
export function alignBudget(snapshot: Snapshot, members: Member[], locked: boolean): Step | undefined {
  const { ownBudget } = snapshot;
  const podNames = namesOf(members.filter(({ surplus }) => !surplus));
  if (podNames.length === 0 || members.some((member) => userBudgetsOver(snapshot, member).length > 0)) {
    return ownBudget && { kind: 'SetBudget' };
  }
  // An integer minAvailable stays right while a set is empty or orphaned, where maxUnavailable does not.
  const budget = { podNames, minAvailable: locked ? podNames.length : podNames.length - 1 };
  const isAsWanted =
    ownBudget?.spec.minAvailable === budget.minAvailable && isSameJson(coveredPods(ownBudget), podNames);
  return isAsWanted ? undefined : { kind: 'SetBudget', budget };
}

/** Locking comes first and the decision is then made again, so that an eviction which slipped in is seen. */
export function lockBudget({ snapshot, members }: Situation): Step | undefined {
  return alignBudget(snapshot, members, true);
}

/** Whether no ready pod may be evicted. A pause, an approval or a soak is no reason. */
export function keepsDrainsOut({ snapshot, members, memory: { current, health, clearance }, now }: Outset): boolean {
  const removal = clearance?.clearedAt ? requestOn(snapshot.rollout, now)?.remove : undefined;
  return [
    current?.wave,
    current?.halt,
    health?.gateFailure,
    health?.unchecked,
    health?.cordon,
    removal && !removal.admitsDrains,
    members.some(({ surplus }) => surplus),
  ].some(Boolean);
}

/** Whether a wait says that it is not even clear which pods belong to the rollout. */
export function doubtsMembers(step: Step): boolean {
  return step.kind === 'Wait' && ['StatefulSetChanging', 'OverlappingSelectors', 'InvalidSpec'].includes(step.reason);
}

/** Before a rollout rests, its budget is put right. It then decides again, so a clearance sees an eviction that slipped in. */
export function restBudget(outset: Outset, step: Step): Step | undefined {
  if (step.kind !== 'Wait' && step.kind !== 'Done') return undefined;
  const { snapshot, members } = outset;
  const locked = keepsDrainsOut(outset);
  const reason = step.kind === 'Wait' ? step.reason : undefined;
  const membersInDoubt = doubtsMembers(step);
  if (reason === 'StatefulSetMissing' || (membersInDoubt && !locked)) return unlockBudget(snapshot);
  return membersInDoubt ? undefined : alignBudget(snapshot, members, locked);
}

/** It leaves the budget's pods as they are, for when the members are in doubt. */
function unlockBudget({ ownBudget }: Snapshot): Step | undefined {
  if (!ownBudget || !isLocked(ownBudget)) return undefined;
  const podNames = coveredPods(ownBudget);
  return { kind: 'SetBudget', budget: { podNames, minAvailable: podNames.length - 1 } };
}
