import type { RolloutStatus } from '../../api/rollout/status.ts';
import { isDown, isOutdated, listMembers, unavailable } from '../../members/member.ts';
import { brokenFrom, DOWN_GRACE_MS } from '../../members/state.ts';
import { inspectPod, troubles } from '../../members/words.ts';
import { BOOKING_RENEWAL_MS } from '../../update/restart.ts';
import type { Snapshot } from '../snapshot.ts';
import { isReadOnly } from '../errands/errand.ts';
import { type Decision, type Done, type Memory, type Step, type Wait, wait } from './decision.ts';
import { meanwhile } from './duties/duties.ts';
import { restBudget } from './guards/budget.ts';
import { awaitErrand } from './guards/errands.ts';
import { GATE_FAILED } from './guards/gates.ts';
import { finishPods, finishPodsWhileStopped } from './guards/hooks.ts';
import { stopAtObstacle } from './guards/obstacles.ts';
import { waitWhileConfigAbsent, waitWhilePaused, waitWhileSettling } from './guards/waits.ts';
import { annotatePods } from './run/annotations.ts';
import { enforceTimeout, failFast, reviewHalt, waitWhileHalted } from './run/halts.ts';
import {
  followChanges,
  noteGoodRevisions,
  noteOutsideChanges,
  notePause,
  takeApproval,
  takeStock,
  trackSets,
} from './run/runs.ts';
import { awaitStrayUpdates, awaitWave, trackWave, untouchedPart } from './run/wave-progress.ts';
import { after, inTurn, type Outset, type Rule, type Ruling } from './situation.ts';
import { callOffRestarts, completeUpdates, relabelPods, tendRestarts, tendUpdates } from './waves/in-place.ts';
import { graceEndsAt, replaceBroken, replaceDown } from './waves/repair.ts';
import { completeRun, rollNextWave } from './waves/roll.ts';
import { replaceSuspects } from './waves/suspects.ts';

/** What is done about a change, in order of precedence. */
const RUN_RULES: Rule[] = [
  takeApproval,
  reviewHalt,
  notePause,
  noteOutsideChanges,
  finishPodsWhileStopped,
  completeUpdates,
  waitWhilePaused,
  relabelPods,
  waitWhileSettling,
  waitWhileHalted,
  failFast,
  waitWhileConfigAbsent,
  replaceBroken,
  replaceDown,
  replaceSuspects,
  finishPods,
  awaitWave,
  awaitStrayUpdates,
  rollNextWave,
  completeRun,
];

/** The whole decision, from top to bottom. The first rule that gives a step ends it. */
const RULES: Rule<Outset>[] = [
  trackWave,
  trackSets,
  tendRestarts,
  stopAtObstacle,
  tendUpdates,
  annotatePods,
  takeStock,
  followChanges,
  advanceRun,
  noteGoodRevisions,
];

/** What to do next about a rollout. It is pure: the operator, `belay plan` and the tests all call this one function. */
export function decide(snapshot: Snapshot, now: number): Decision {
  const members = listMembers(snapshot, now);
  const interrupted = untouchedPart(snapshot, members);
  const outset = { snapshot, spec: snapshot.spec, members, now, interrupted, memory: recall(snapshot.rollout.status) };
  const { facts, step: chosen = { kind: 'Done' } } = inTurn(outset, RULES);
  const ruled = after(outset, facts);
  const work = awaitErrand(ruled, chosen) ?? chosen;
  const { end, step: next } =
    work.kind === 'Wait' || work.kind === 'Done'
      ? meanwhile(ruled, work)
      : { end: withoutClearance(ruled, work), step: work };
  const step = next.kind === 'Done' ? awaitHealth(end, next) : next;
  return { ...(callOffRestarts(end, step) ?? restBudget(end, step) ?? withWakeUp(end, step)), memory: end.memory };
}

/** What status remembers. */
export function recall({ statefulSets = [], ...status }: RolloutStatus = {}): Memory {
  const { current, history, serial, requests, health, clearance } = status;
  const sets = statefulSets.map(({ uid: _uid, generation: _generation, ...set }) => set);
  return { current, history, serial, requests, health, clearance, sets };
}

/** No clearance holds once pods are being changed. */
function withoutClearance(outset: Outset, step: Step): Outset {
  const changesPods = step.kind === 'Update' || (step.kind === 'Errand' && !isReadOnly(step.errand));
  return changesPods ? after(outset, [{ kind: 'StockTaken', stock: { clearance: undefined } }]) : outset;
}

function advanceRun(outset: Outset): Ruling | undefined {
  if (!outset.memory.current) return undefined;
  const situation = { ...outset, run: outset.memory.current };
  const { facts, step } = inTurn(situation, RUN_RULES);
  const timed = step && enforceTimeout(after(situation, facts), awaitErrand(situation, step) ?? step);
  return { facts: [...facts, ...(timed?.facts ?? [])], step: timed?.step };
}

function awaitHealth({ members, memory: { health } }: Outset, done: Done): Wait | Done {
  const down = unavailable(members);
  const { until, awaitsErrand } = done;
  if (down[0]) {
    const remedy = inspectPod(down[0]);
    return wait('PodsUnavailable', `Nothing needs a restart, but ${troubles(down)}.`, { remedy, until, awaitsErrand });
  }
  return health?.gateFailure
    ? wait('GateFailed', health.gateFailure, { remedy: GATE_FAILED.remedy, until, awaitsErrand })
    : done;
}

/** Time alone makes a pod available, ends a grace, or makes a failure due another try; no watch event says so. */
function withWakeUp({ snapshot, spec, members, memory: { current }, now }: Outset, step: Step): Step {
  if (step.kind !== 'Wait') return step;
  const moments = unavailable(members).flatMap((member) => {
    const { pod, state } = member;
    if (state.kind === 'Warming') return state.until;
    if (state.kind === 'Restarting') return now + BOOKING_RENEWAL_MS / 4;
    if (!pod || !isDown(member)) return [];
    return [brokenFrom(spec, pod), ...(isOutdated(member) ? [graceEndsAt(pod, current)] : [])];
  });
  if (current?.wave?.kind === 'Repair') moments.push(Date.parse(current.wave.startedAt) + DOWN_GRACE_MS);
  for (const { failure } of snapshot.evidence.values()) moments.push(failure?.retryAt ?? Infinity);
  const until = Math.min(step.until ?? Infinity, ...moments.filter((moment) => moment > now));
  return until === Infinity ? step : { ...step, until };
}
