// How many healthy pods may be down together. Every wave that takes one down passes through `admit`.
import type { RolloutSpec } from '../api/rollout/spec.ts';
import { isReady } from '../workload/pod.ts';
import { disruptionsAllowed, headroomOf, isBooked, userBudgetsOver } from './budgets.ts';
import { lacksClaims } from './drift.ts';
import { isAvailable, isOutdated, type Member, unavailable } from './member.ts';
import type { Roster } from './roster.ts';

/** Why `next` may not go. */
export type Refusal = { next: Member } & (
  | { kind: 'PodsUnavailable'; pods: Member[] }
  | { kind: 'BelowMinAvailable'; pods: Member[]; minimum: number }
  | { kind: 'NoRoom'; minimum: number; total: number }
  | { kind: 'SeveralBudgets' | 'BudgetSpent' | 'BudgetNeverAdmits' }
);

/** A wave that has `next` as its last pod. */
interface Trial {
  roster: Roster;
  members: Member[];
  /** How many members are not surplus, in all and in the wave's zone. */
  total: number;
  zoneSize: number;
  wave: Member[];
  next: Member;
  othersDown: Member[];
}

type Limit = (trial: Trial) => Refusal | undefined;

const behind = (next: Member, pods: Member[]): Refusal | undefined =>
  pods.length > 0 ? { kind: 'PodsUnavailable', next, pods } : undefined;

const oneZoneAtATime: Limit = ({ next, othersDown }) =>
  behind(
    next,
    othersDown.filter(({ zone }) => zone === undefined || zone !== next.zone),
  );

const maxUnavailable: Limit = ({ roster, zoneSize, wave, next, othersDown }) => {
  const setting = roster.spec.maxUnavailable;
  const limit =
    typeof setting === 'number' ? setting : Math.max(1, Math.floor((zoneSize * parseInt(setting, 10)) / 100));
  return othersDown.length + wave.length > limit ? { kind: 'PodsUnavailable', next, pods: othersDown } : undefined;
};

const minAvailable: Limit = ({ roster, members, total, wave, next, othersDown }) => {
  const minimum = minimumOf(roster.spec, total);
  if (members.length - othersDown.length - wave.length >= minimum) return undefined;
  return minimum >= total
    ? { kind: 'NoRoom', next, minimum, total }
    : { kind: 'BelowMinAvailable', next, minimum, pods: othersDown };
};

// Such a set recreates a pod only while all lower ordinals are ready, so two deletions at once can deadlock it.
const orderedReady: Limit = ({ members, wave, next }) => {
  const blocks = (member: Member): boolean =>
    wave.includes(member) || (member.ordinal < next.ordinal && !isAvailable(member));
  const siblings = isOrderedReady(next) ? members.filter((member) => member.set === next.set && member !== next) : [];
  return behind(next, siblings.filter(blocks));
};

const userBudget: Limit = ({ roster, members, wave, next }) => {
  const [budget, ...others] = userBudgetsOver(roster, next);
  if (!budget) return undefined;
  if (others.length > 0) return { kind: 'SeveralBudgets', next };
  const isCovered = (member: Member): boolean => userBudgetsOver(roster, member).includes(budget);
  const spending = wave.filter(
    (member) => member.pod && isReady(member.pod) && isCovered(member) && !isBooked(budget, member.pod),
  );
  if (spending.length <= disruptionsAllowed(budget)) return undefined;
  // Why it refuses is told only of a wave's first pod.
  if (wave.length > 1) return { kind: 'BudgetSpent', next };
  // A budget that covers other pods too may have room once those are healthy.
  const covered = Math.max(members.filter(isCovered).length, budget.status?.expectedPods ?? 0);
  return { kind: headroomOf(budget, covered) < 1 ? 'BudgetNeverAdmits' : 'BudgetSpent', next };
};

/** An update that takes no pod down can still break one. So it keeps to the same zones and sizes, but one pod may go. */
const GENTLE_LIMITS: Limit[] = [
  (trial) => oneZoneAtATime(trial) ?? maxUnavailable(trial),
  (trial) => (trial.wave.length + trial.othersDown.length > 1 ? minAvailable(trial) : undefined),
];

const LIMITS = [oneZoneAtATime, maxUnavailable, minAvailable, orderedReady, userBudget];

/** As many of the candidates, which share a zone, as may be down together. If that is none, it says why. */
export function admit(
  roster: Roster,
  members: Member[],
  candidates: Member[],
  { size = Infinity, isGentle = false } = {},
): { pods: Member[]; refusal?: Refusal } {
  const limits = isGentle ? GENTLE_LIMITS : LIMITS;
  const down = unavailable(members);
  const staying = members.filter(({ surplus }) => !surplus);
  const zoneSize = staying.filter(({ zone }) => zone === candidates[0]?.zone).length;
  const pods: Member[] = [];
  let firstRefusal: Refusal | undefined;
  for (const next of candidates) {
    if (pods.length >= size) break;
    const wave = [...pods, next];
    const othersDown = down.filter((member) => !wave.includes(member));
    const trial = { roster, members, total: staying.length, zoneSize, wave, next, othersDown };
    const refusal = limits.reduce<Refusal | undefined>((found, limit) => found ?? limit(trial), undefined);
    if (!refusal) pods.push(next);
    firstRefusal ??= refusal;
  }
  return { pods, refusal: pods.length === 0 ? firstRefusal : undefined };
}

/** How many of `total` pods must stay available. */
export function minimumOf({ minAvailable: setting = 0 }: Pick<RolloutSpec, 'minAvailable'>, total: number): number {
  return typeof setting === 'number' ? setting : Math.min(total, Math.floor(total / 2) + 1);
}

/**
 * The outdated members whose pods would come back if deleted. After a claim template is added, the controller gives up
 * at the lowest pod that lacks the claim, and never recreates a higher one.
 */
export function replaceable(members: Member[]): Member[] {
  const lacking = members.filter(({ set, pod }) => pod && lacksClaims(set, pod));
  return members.filter(
    (member) =>
      isOutdated(member) && !lacking.some(({ set, ordinal }) => set === member.set && ordinal < member.ordinal),
  );
}

export function isOrderedReady({ set }: Member): boolean {
  return set.spec.podManagementPolicy !== 'Parallel';
}

/** An OrderedReady set neither recreates nor scales away a pod while a lower ordinal is unavailable. */
export function isBehind({ pod, surplus, set, ordinal }: Member, lower: Member): boolean {
  return isOrderedReady(lower) && (!pod || surplus) && set === lower.set && ordinal > lower.ordinal;
}
