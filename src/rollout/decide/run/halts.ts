// A halt is a verdict on one change under one set of checks. It stands until either differs, or someone retries.
import { digest, INTENT_ANNOTATION } from '../../../api/rollout/names.ts';
import { openRequests } from '../../../api/rollout/requests.ts';
import type { RolloutSpec } from '../../../api/rollout/spec.ts';
import { parseDuration } from '../../../base/duration.ts';
import { counted } from '../../../base/phrases.ts';
import type { Pod, StatefulSet } from '../../../kube/types.ts';
import { claimTemplateNames } from '../../../members/drift.ts';
import { isAvailable, isDown, isOutdated, isUpdated, type Member, namesOf } from '../../../members/member.ts';
import { troubles } from '../../../members/words.ts';
import { restartCountOf } from '../../../workload/pod.ts';
import type { Snapshot } from '../../snapshot.ts';
import { type Step, type Wait, wait } from '../decision.ts';
import { after, inTurn, type Rule, type Ruling, type Situation } from '../situation.ts';
import { including, updatedByWaves } from './pod-lists.ts';
import type { Fact } from './record.ts';
import { waitForWave } from './wave-progress.ts';

const CHECK_FAILURES = [
  'GateFailed',
  'HookFailed',
  'HandoverFailed',
  'LeaderUnknown',
  'ReloadFailed',
  'ZoneUnknown',
  'CheckTimedOut',
];

/** Times a wave, or a check that keeps failing, and turns the wait into a halt once `waveTimeout` has passed. */
export function enforceTimeout(situation: Situation, step: Step): Ruling {
  if (step.kind !== 'Wait' || (step.delaysCure && !step.failing)) return { facts: [], step };
  const { spec, now } = situation;
  const isBlocked = step.failing === true || step.reason === 'Checking' || step.reason === 'PullingImage';
  const facts: Fact[] = [{ kind: isBlocked ? 'Blocked' : 'Unblocked' }];
  if (step.failing) facts.push({ kind: 'Soaking', since: undefined });

  const { run } = after(situation, facts);
  const since = step.reason === 'UpdatingPods' && run.wave ? run.wave.startedAt : run.blockedSince;
  const timeoutMs = parseDuration(spec.waveTimeout);
  if (!since || timeoutMs === 0) return { facts, step };
  // A correction inherits the wave that timed out, and must not halt on that wave's clock.
  const deadline = Math.max(Date.parse(since), Date.parse(run.retriedAt ?? run.startedAt)) + timeoutMs;
  if (now < deadline)
    return { facts, step: { ...step, haltsAt: deadline, until: Math.min(step.until ?? Infinity, deadline) } };
  const reason =
    { UpdatingPods: 'WaveTimedOut', Checking: 'CheckTimedOut', PullingImage: 'PullFailed' }[step.reason as string] ??
    step.reason;
  return inTurn(situation, [...facts, { kind: 'Unblocked' }, () => halt(situation, reason, timedOut(spec, step))]);
}

export function halt({ snapshot }: Situation, reason: string, message: string): Ruling {
  const stored = {
    reason,
    message,
    generation: snapshot.rollout.metadata.generation ?? 0,
    ...groundsOf(snapshot, reason),
  };
  return { facts: [{ kind: 'Halted', halt: stored }], step: wait('Halted', message) };
}

/** Editing the checks counts as `belay retry`. A halt that an earlier release stored gets its grounds here. */
export const reviewHalt: Rule = ({ snapshot, run, members }) => {
  const present = run.halt && { ...run.halt, ...groundsOf(snapshot, run.halt.reason) };
  const isEdited = (['checks', 'credentials'] as const).some(
    (ground) => run.halt?.[ground] !== undefined && run.halt[ground] !== present?.[ground],
  );
  if (!isEdited && !openRequests(snapshot.rollout).retry) return { facts: [{ kind: 'Halted', halt: present }] };
  const retried: Fact = { kind: 'Retried', outdated: namesOf(members.filter(isOutdated)) };
  return { facts: [retried, ...countRestarts(snapshot.spec, members, restartCountOf)] };
};

export function countRestarts({ failFast }: RolloutSpec, members: Member[], count: (pod: Pod) => number): Fact[] {
  if (!failFast) return [];
  const counts = members.flatMap(({ name, pod }) => (pod ? [[name, count(pod)] as const] : []));
  return [{ kind: 'RestartsCounted', counts: Object.fromEntries(counts) }];
}

/** A pod that this change has put into a crash loop will not be back in time. */
export const failFast: Rule = (situation) => {
  const { spec, run, members } = situation;
  if (!spec.failFast) return undefined;
  const { restarts } = spec.failFast;
  const touched = including(run.restarted, ...updatedByWaves(run)) ?? [];
  const looping = members.filter(isDown).filter((member) => {
    const { name, pod } = member;
    const hasChange = isUpdated(member) || namesOf(run.wave?.pods).includes(name);
    const crashes = pod ? restartCountOf(pod) - (run.restartCounts?.[name] ?? 0) : 0;
    return crashes >= restarts && touched.includes(name) && hasChange;
  });
  if (looping.length === 0) return undefined;
  return halt(
    situation,
    'CrashLooping',
    `Halted after ${counted(restarts, 'restart')} of a container: ${troubles(looping)}.`,
  );
};

export const waitWhileHalted: Rule = (situation) => {
  const {
    run: { halt: stored, wave },
    members,
    spec,
  } = situation;
  if (!stored) return undefined;
  // A pod's cause can show only after the timeout, as when an image pull fails slowly.
  const message =
    stored.reason === 'WaveTimedOut' && wave ? timedOut(spec, waitForWave(situation, wave)) : stored.message;
  const hasPassed = ['WaveTimedOut', 'PodsUnavailable'].includes(stored.reason) && members.every(isAvailable);
  const past = 'Halted, because pods were unavailable for longer than waveTimeout. They have since come back.';
  return {
    facts: [{ kind: 'Halted', halt: { ...stored, message } }],
    step: wait('Halted', hasPassed ? past : message),
  };
};

/** Stored, so a new field of a check must have no default, or an upgrade would lift halts. */
export function groundsOf(snapshot: Snapshot, reason = ''): { checks: string; change: string; credentials?: string } {
  const { gates, hooks, leader, zones, waveTimeout, update } = snapshot.spec;
  const changes = snapshot.sets.map((set) =>
    targetOf(snapshot, set, set.metadata.annotations?.[INTENT_ANNOTATION] ?? set.status?.updateRevision, 'intent'),
  );
  return {
    checks: digest([gates, hooks, leader, zones, waveTimeout, ...(update?.reload ?? [])]),
    change: digest(changes),
    // A certificate that is renewed must not lift a halt that it has no part in.
    credentials: CHECK_FAILURES.includes(reason) ? snapshot.config.credentials : undefined,
  };
}

/** All that a set's pods should run, with `template` standing for its template, and one of its config's hashes for that. */
export function targetOf(
  { config }: Snapshot,
  set: StatefulSet,
  template: string | undefined,
  hash: 'fingerprint' | 'intent',
): unknown[] {
  return [template, set.spec.serviceName, claimTemplateNames(set), config.hashes.get(set.metadata.name)?.[hash]];
}

function timedOut({ waveTimeout }: RolloutSpec, { message }: Wait): string {
  return `Halted after ${waveTimeout}. ${message}`;
}
