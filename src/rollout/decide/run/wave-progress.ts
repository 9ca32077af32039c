import type { RolloutSpec } from '../../../api/rollout/spec.ts';
import type { Run, Wave } from '../../../api/rollout/status.ts';
import { listed } from '../../../base/phrases.ts';
import { instant } from '../../../base/time.ts';
import { isBehind, isOrderedReady } from '../../../members/limits.ts';
import { isAvailable, isOutdated, type Member, namesOf, unavailable } from '../../../members/member.ts';
import { hasWaveBegun } from '../../../members/progress.ts';
import { setsThatLeftPods } from '../../../members/roster.ts';
import { describeCause, describeWave, inspectPod, troubles } from '../../../members/words.ts';
import { pendingOn } from '../../../update/methods.ts';
import { isTerminating } from '../../../workload/pod.ts';
import type { Snapshot } from '../../snapshot.ts';
import { type Wait, wait } from '../decision.ts';
import { inTurn, type Outset, type Rule, type Situation } from '../situation.ts';
import type { Fact } from './record.ts';

/** The recorded wave's pods that are still untouched, as when the operator died between recording it and starting it. */
export function untouchedPart(snapshot: Snapshot, members: Member[]): Wave | undefined {
  const run = snapshot.rollout.status?.current;
  const wave = run?.wave;
  if (!wave) return undefined;
  const pods = wave.pods.filter(({ name, uid, taken, inPlace }) => {
    const pod = members.find((member) => member.name === name)?.pod;
    if (taken || pod?.metadata.uid !== uid || isTerminating(pod)) return false;
    return !inPlace || !hasWaveBegun(pod, waveName(run, wave));
  });
  return pods.length > 0 ? { ...wave, pods } : undefined;
}

export function waveName({ revision }: Run, { number }: Wave): string {
  return `${revision}/${number}`;
}

/** Notes which of the wave's pods have been touched, drops the untouched ones from it, and ends it once all are back. */
export const trackWave: Rule<Outset> = (outset) => {
  const { snapshot, spec, members, memory, interrupted, now } = outset;
  const wave = memory.current?.wave;
  // A set that is away for its replacement has no members to show that its pods are not back.
  if (!wave || setsThatLeftPods(snapshot).length > 0) return undefined;
  const taken = wave.pods.filter((entry) => !interrupted?.pods.includes(entry));
  const pods = namesOf(taken.filter((entry) => !entry.taken));
  const isNews = pods.length > 0;
  // The timeout runs from here, so that neither hooks nor an operator's absence use it up.
  const startedAt = isNews ? instant(now) : wave.startedAt;
  const narrowed = { ...wave, startedAt, pods: taken.map((entry) => ({ ...entry, taken: true })) };
  const wasPrepared = namesOf(interrupted?.pods).some((name) => memory.current?.afterPodDue?.includes(name));
  const isOver = awayMembers(outset, narrowed).length === 0;
  const method = wave.method ?? 'Recreate';
  // A wave in place may be only the first part of a pod's update, or come to nothing.
  const isTried = method === 'Recreate' ? isNews : isOver && areUpdated(namesOf(taken), members);
  return inTurn(outset, [
    isNews && { kind: 'PodsTaken', wave, pods },
    isTried && ['Canary', 'Regular'].includes(wave.kind) && { kind: 'ChangeTried', wave },
    ...checksDue(spec, wave, pods),
    { kind: 'WaveRecorded', wave: narrowed },
    isOver && { kind: 'WaveEnded' },
    wasPrepared && { kind: 'CalledOff', at: instant(now) },
  ]);
};

function areUpdated(names: string[], members: Member[]): boolean {
  return names.length > 0 && !members.some((member) => names.includes(member.name) && isOutdated(member));
}

function checksDue({ gates, hooks }: RolloutSpec, { gentle }: Wave, pods: string[]): (Fact | false)[] {
  return [
    Boolean(gates?.length) && { kind: 'GatesDue', pods },
    Boolean(hooks?.afterPod?.length) && !gentle && { kind: 'AfterPodDue', pods },
  ];
}

/** The wave's members that are not back. One that has been scaled away is not waited for. */
export function awayMembers({ snapshot, members }: Outset, wave: Wave | undefined): Member[] {
  const names = namesOf(wave?.pods);
  return members.filter(
    (member) => names.includes(member.name) && (!isAvailable(member) || pendingOn(snapshot, member)),
  );
}

export const awaitWave: Rule = (situation) => situation.run.wave && waitForWave(situation, situation.run.wave);

export function waitForWave(situation: Situation, wave: Wave): Wait {
  const { snapshot, members, spec } = situation;
  const away = awayMembers(situation, wave);
  const message = `${describeWave(wave)}: ${doingsOf(snapshot, away)}.${describeCause(wave)}`;
  const blocker = unavailable(members).find((member) => away.some((other) => isBehind(other, member)));
  if (blocker) {
    const cause = `Its set is OrderedReady, and does nothing while ${troubles([blocker])}.`;
    return wait('UpdatingPods', `${message} ${cause}`, { remedy: inspectPod(blocker) });
  }
  const slow = spec.maxUnavailable !== 1 && !wave.gentle && away.find(isOrderedReady);
  const remedy = slow
    ? `${slow.set.metadata.name} is OrderedReady, so it gets one pod per wave. \`belay apply\` can make it Parallel.`
    : inspectPod(away[0]);
  return wait('UpdatingPods', message, { remedy });
}

/** A pod can be changing with no wave on record: a deposed operator's last write may land after its wave was called off. */
export const awaitStrayUpdates: Rule = ({ snapshot, members }) => {
  const busy = members.filter((member) => isAvailable(member) && pendingOn(snapshot, member));
  if (busy.length === 0) return undefined;
  return wait('UpdatingPods', `Waiting, because ${doingsOf(snapshot, busy)}.`, {
    remedy: inspectPod(busy[0]),
    failing: true,
  });
};

function doingsOf(snapshot: Snapshot, members: Member[]): string {
  return listed(
    members.map((member) =>
      isAvailable(member) ? `${member.name} ${pendingOn(snapshot, member)?.phrase}` : troubles([member]),
    ),
  );
}
