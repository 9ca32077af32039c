import type { Party } from '../actions/placeholders.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { groupBy, range } from '../base/collections.ts';
import { memoize } from '../base/memoize.ts';
import { controllerOf } from '../kube/objects.ts';
import type { Pod, StatefulSet } from '../kube/types.ts';
import { faultOf, parsePodName } from '../workload/pod.ts';
import { isEvicted } from './budgets.ts';
import { type Drift, driftOf } from './drift.ts';
import { progressOf } from './progress.ts';
import type { Roster } from './roster.ts';
import { type MemberState, stateOf, whyMissing } from './state.ts';
import { zoneOf } from './zones.ts';

/** One ordinal of a StatefulSet, whether or not its pod exists. */
export interface Member {
  name: string;
  set: StatefulSet;
  ordinal: number;
  pod?: Pod;
  /** Undefined while it is unknown. */
  zone?: string;
  /** Outside `spec.replicas`, so Kubernetes is about to remove it. */
  surplus: boolean;
  state: MemberState;
  /** Empty for a pod that is up to date, missing or on its way out. */
  drift: Drift[];
}

/** Over all of a rollout's sets. Its status lists each, and must fit in one object. */
export const MAX_MEMBERS = 5000;
/** From an eviction's entry in a budget, whose time is rounded down, to its deletion. */
const EVICTION_LAG_MS = 3000;

export function wantedMembers(sets: StatefulSet[]): number {
  return sets.reduce((sum, { spec }) => sum + (spec.replicas ?? 1), 0);
}

/**
 * Lists the members by set and ordinal. Pods are judged one by one, whatever the set's status says.
 * A decision and its status share one list.
 */
export const listMembers = memoize((roster: Roster, now: number): Member[] => {
  const { nodes } = roster;
  const disrupted = doomedPods(roster);
  const isTooLarge = wantedMembers(roster.sets) > MAX_MEMBERS;
  const podsByOwner = groupBy(roster.pods, (pod) => controllerOf(pod)?.uid);
  const members: Member[] = [];
  for (const set of roster.sets) {
    const first = set.spec.ordinals?.start ?? 0;
    const length = set.spec.replicas ?? 1;
    const isWanted = (ordinal: number): boolean => ordinal >= first && ordinal < first + length;
    const pods = byOrdinal(podsByOwner.get(set.metadata.uid));
    const present = [...pods.keys()];
    // Past the limit the rollout stalls, and the only missing pods that matter are those that its wave waits for.
    const ordinals = isTooLarge
      ? [...new Set([...waveOrdinals(roster, set).filter(isWanted), ...present])]
      : [...range(first, length), ...present.filter((ordinal) => !isWanted(ordinal))];
    for (const ordinal of ordinals.sort((a, b) => a - b)) {
      const pod = pods.get(ordinal);
      const surplus = !isWanted(ordinal);
      const name = `${set.metadata.name}-${ordinal}`;
      if (!pod) {
        const state: MemberState = { kind: 'Missing', cause: whyMissing(roster, set, name) };
        members.push({ name, set, ordinal, surplus, state, drift: [] });
        continue;
      }
      const { minReadySeconds } = set.spec;
      const notBefore = mayBeEvictedUntil(roster, pod);
      const state = stateOf(pod, { nodes, disrupted, surplus, minReadySeconds, notBefore }, now);
      const drift = state.kind === 'Leaving' ? [] : driftOf(roster, set, pod);
      members.push({ name, set, ordinal, surplus, pod, zone: zoneOf(roster, pod), state, drift });
    }
  }
  return members;
});

function byOrdinal(pods: Pod[] = []): Map<number, Pod> {
  const found = new Map<number, Pod>();
  for (const pod of pods) {
    const ordinal = parsePodName(pod.metadata.name)?.ordinal;
    if (ordinal !== undefined) found.set(ordinal, pod);
  }
  return found;
}

export function isAvailable({ state }: Member): boolean {
  return state.kind === 'Available';
}

export function unavailable(members: Member[]): Member[] {
  return members.filter((member) => !isAvailable(member));
}

export function isOutdated({ drift }: Member): boolean {
  return drift.length > 0;
}

/** Whether its pod exists, is staying, and runs what it should. */
export function isUpdated({ state, drift }: Member): boolean {
  return state.kind !== 'Missing' && state.kind !== 'Leaving' && drift.length === 0;
}

/** Whether its pod exists and is staying, but is not ready. */
export function isDown({ state }: Member): boolean {
  return state.kind === 'Unready';
}

/** Whether it is more than slow to start. */
export function isFaulty({ pod }: Member): boolean {
  return pod !== undefined && faultOf(pod) !== undefined;
}

export function namesOf(members: readonly { name: string }[] = []): string[] {
  return members.map(({ name }) => name);
}

function waveOrdinals({ rollout }: Roster, set: StatefulSet): number[] {
  const names = (rollout.status?.current?.wave?.pods ?? []).map(({ name }) => parsePodName(name));
  return names.flatMap((name) => (name?.setName === set.metadata.name ? name.ordinal : []));
}

/** The UIDs of pods that a wave or an eviction has doomed, though they may not show it yet. */
function doomedPods({ rollout, pods, ownBudget, userBudgets }: Roster): Set<string> {
  const taken = (rollout.status?.current?.wave?.pods ?? []).filter((entry) => entry.taken && !entry.inPlace);
  const budgets = [ownBudget, ...userBudgets];
  const evicted = pods.filter((pod) => isEvicted(pod, budgets) && !mayBeBooked(rollout, pod));
  return new Set([...taken.map(({ uid }) => uid), ...evicted.map(({ metadata }) => metadata.uid)]);
}

/** Whether a budget that lists this pod as disrupted does so for a restart in place, which the pod outlives. */
export function mayBeBooked({ status }: StatefulRollout, pod: Pod): boolean {
  const wave = status?.current?.wave;
  const isInWave = !wave?.gentle && wave?.pods.some(({ uid, inPlace }) => inPlace && uid === pod.metadata.uid);
  return isInWave || progressOf(pod).restart !== undefined;
}

/** A budget's entry for a pod that restarts in place looks the same if it is an eviction's, until that shows on the pod. */
export function mayBeEvictedUntil({ rollout, ownBudget, userBudgets }: Roster, pod: Pod): number {
  // Status ends the wave only after the pod's own note of its restart has gone.
  const isTaken = rollout.status?.current?.wave?.pods.some(({ uid, taken }) => taken && uid === pod.metadata.uid);
  if (!progressOf(pod).restart && !(isTaken && mayBeBooked(rollout, pod))) return 0;
  const entries = [ownBudget, ...userBudgets].flatMap((it) => it?.status?.disruptedPods?.[pod.metadata.name] ?? []);
  return Math.max(0, ...entries.map((at) => Date.parse(at) + EVICTION_LAG_MS));
}

/** A member as actions name it. */
export function partyOf(member: Member | undefined): Party | undefined {
  if (!member) return undefined;
  const { name, ordinal, pod, zone = '' } = member;
  return { name, ordinal, address: pod?.status?.podIP ?? '', zone };
}
