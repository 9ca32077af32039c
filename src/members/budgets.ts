import { matchesSelector } from '../kube/selector.ts';
import type { Pod, PodDisruptionBudget, StatefulSet } from '../kube/types.ts';
import type { Roster } from './roster.ts';

/** The user's budgets over a member. One without a pod is judged by the labels that its pod will have. */
export function userBudgetsOver(
  { userBudgets }: Roster,
  { pod, set }: { pod?: Pod; set: StatefulSet },
): PodDisruptionBudget[] {
  const labels = (pod ?? set.spec.template).metadata?.labels;
  return userBudgets.filter(({ spec }) => matchesSelector(spec.selector, labels));
}

/** How many evictions a budget admits. None, while its status is older than its spec. */
export function disruptionsAllowed({ metadata, status }: PodDisruptionBudget): number {
  return status?.observedGeneration === metadata.generation ? (status?.disruptionsAllowed ?? 0) : 0;
}

/** How many evictions a budget admits while it covers this many pods, and all are healthy. */
export function headroomOf({ spec: { minAvailable, maxUnavailable } }: PodDisruptionBudget, covered: number): number {
  const scaled = (value: number | string): number =>
    typeof value === 'number' ? value : Math.ceil((covered * parseInt(value, 10)) / 100);
  return maxUnavailable === undefined ? covered - scaled(minAvailable ?? 0) : scaled(maxUnavailable);
}

/** A budget lists evictions by name, and may still list one after the successor has come. */
export function isBooked({ status }: PodDisruptionBudget, { metadata: { name, creationTimestamp } }: Pod): boolean {
  const at = status?.disruptedPods?.[name];
  return at !== undefined && Date.parse(at) >= Date.parse(creationTimestamp);
}

/** Whether its eviction has been admitted, though it may not show that yet. */
export function isEvicted(pod: Pod, budgets: (PodDisruptionBudget | undefined)[]): boolean {
  return budgets.some((budget) => budget && isBooked(budget, pod));
}

/** The pods that Belay's own budget names. */
export function coveredPods({ spec }: PodDisruptionBudget): string[] {
  return (!spec.selector?.matchLabels && spec.selector?.matchExpressions?.[0]?.values) || [];
}

export function isLocked(own: PodDisruptionBudget): boolean {
  return own.spec.minAvailable === (coveredPods(own).length || NaN);
}
