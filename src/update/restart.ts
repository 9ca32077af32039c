// A container that restarts in its pod is invisible to budgets and endpoints at first. This makes it visible.
import { UPDATING_GATE } from '../api/rollout/names.ts';
import { pause, toTime } from '../base/time.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { isSameJson } from '../kube/content.ts';
import { ApiError, tolerating } from '../kube/errors.ts';
import { isConditionTrue } from '../kube/objects.ts';
import { PodDisruptionBudgets, Pods } from '../kube/resources.ts';
import type { ObjectRef, Pod, PodDisruptionBudget } from '../kube/types.ts';
import { disruptionsAllowed, isBooked, userBudgetsOver } from '../members/budgets.ts';
import { mayBeBooked, mayBeEvictedUntil } from '../members/member.ts';
import { hasGate, progressOf, restartOf } from '../members/progress.ts';
import type { Roster } from '../members/roster.ts';
import { containerStatusOf, isReady, isTerminating } from '../workload/pod.ts';
import type { Chore, Objection, Subject, Target } from './method.ts';

/** The disruption controller forgets an entry after two minutes. */
export const BOOKING_RENEWAL_MS = 60_000;
const MAX_BOOKING_TRIES = 5;
const UNREADY_POLL_MS = 100;
const MAX_UNREADY_POLLS = 30;

/** Why this pod's containers cannot be restarted in place, for want of a right. */
export function restartObjection(roster: Roster, { member, pod }: Subject): Objection | undefined {
  const why =
    (userBudgetsOver(roster, member).length > 0 && roster.lacks?.book) || (hasGate(pod) && roster.lacks?.gate);
  return why ? { why } : undefined;
}

export function containerIds(pod: Pod, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, containerStatusOf(pod, name)?.containerID ?? '']));
}

/** Spends the user's budget and takes the pod out of its Services. It gives the target as it is afterwards. */
export async function withdraw(client: KubeClient, target: Target): Promise<Target> {
  const { pod, budget } = target;
  if (budget && !isBooked(budget, pod)) await book(client, budget.metadata, pod);
  if (!hasGate(pod)) return target;
  const { ref, patch, options } = gateChore(pod, 'False');
  let latest = isConditionTrue(pod.status?.conditions, UPDATING_GATE)
    ? await client.patch(Pods, ref, patch, options)
    : pod;
  for (let polls = 0; polls < MAX_UNREADY_POLLS && isReady(latest); polls++) {
    await pause(UNREADY_POLL_MS, client.signal);
    const seen = await client.get(Pods, pod.metadata);
    // A pod that has gone, or that another operator has begun on, then fails the next write's precondition.
    if (
      seen?.metadata.uid !== pod.metadata.uid ||
      isTerminating(seen) ||
      !isSameJson(progressOf(seen), progressOf(pod))
    )
      break;
    latest = seen;
  }
  return { ...target, pod: latest };
}

/** Does to the budget what an eviction does, under the same precondition, so that only one of the two gets the room. */
async function book(client: KubeClient, ref: ObjectRef, pod: Pod): Promise<void> {
  for (let tries = 1; ; tries++) {
    const budget = await client.get(PodDisruptionBudgets, ref);
    if (!budget || (isReady(pod) && disruptionsAllowed(budget) < 1)) {
      throw new ApiError(409, { message: `the disruption budget ${ref.name} has no room any more` }, '');
    }
    const { patch, options } = bookingChore(budget, pod, toTime(client.transport.now()));
    const booking = client.patch(PodDisruptionBudgets, ref, patch, options);
    if (await tolerating(tries < MAX_BOOKING_TRIES ? [409] : [], booking)) return;
  }
}

/** Whether the pod is staying, and can have a booking or a gate to look after. */
export function mayNeedChores({ rollout }: Roster, pod: Pod): boolean {
  return !isTerminating(pod) && (hasGate(pod) || mayBeBooked(rollout, pod));
}

/** Keeps the booking while the pod may look ready and is not, and raises the gate once no restart is under way. */
export function restartChores(roster: Roster, { member, pod }: Subject, now: number): Chore[] {
  const stage = restartOf(pod)?.stage;
  const isRestarting = stage === 'Stopping' || stage === 'Starting';
  const isHidden = stage === 'Stopping' || (isRestarting && isReady(pod));
  const budgets = mayBeBooked(roster.rollout, pod) && !roster.lacks?.book ? userBudgetsOver(roster, member) : [];
  const bookings = budgets.flatMap((budget) => {
    const at = budget.status?.disruptedPods?.[member.name];
    if (!isHidden) return at && now >= mayBeEvictedUntil(roster, pod) ? [bookingChore(budget, pod, null)] : [];
    return at && now < Date.parse(at) + BOOKING_RENEWAL_MS ? [] : [bookingChore(budget, pod, toTime(now))];
  });
  const isLowered = hasGate(pod) && !roster.lacks?.gate && !isConditionTrue(pod.status?.conditions, UPDATING_GATE);
  return [...bookings, ...(isLowered && !isRestarting ? [gateChore(pod, 'True')] : [])];
}

function bookingChore(budget: PodDisruptionBudget, pod: Pod, at: string | null): Chore {
  const { metadata, status: { disruptionsAllowed: room = 0 } = {} } = budget;
  const spends = at !== null && isReady(pod) && !isBooked(budget, pod);
  const status = {
    disruptedPods: { [pod.metadata.name]: at },
    disruptionsAllowed: spends ? Math.max(0, room - 1) : room,
  };
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status };
  return { resource: PodDisruptionBudgets, ref: metadata, patch, options: { subresource: 'status' } };
}

function gateChore({ metadata }: Pod, status: 'True' | 'False'): Chore {
  const patch = {
    metadata: { resourceVersion: metadata.resourceVersion },
    status: { conditions: [{ type: UPDATING_GATE, status }] },
  };
  return { resource: Pods, ref: metadata, patch, options: { type: 'strategic', subresource: 'status' } };
}
