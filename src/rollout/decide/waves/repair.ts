import { isLeaving } from '../../../api/rollout/owner.ts';
import type { Run } from '../../../api/rollout/status.ts';
import type { Pod } from '../../../kube/types.ts';
import { isBehind, isOrderedReady, replaceable } from '../../../members/limits.ts';
import { isAvailable, isDown, isFaulty, isUpdated, type Member, namesOf } from '../../../members/member.ts';
import { fallbackOf, progressOf, restartOf } from '../../../members/progress.ts';
import { DOWN_GRACE_MS } from '../../../members/state.ts';
import { type Subject, subjectsOf } from '../../../update/method.ts';
import { alike, courseOf, pendingOn } from '../../../update/methods.ts';
import { readinessChangedAt } from '../../../workload/pod.ts';
import { awayMembers } from '../run/wave-progress.ts';
import type { Rule, Situation } from '../situation.ts';
import { launch } from './launch.ts';

/** A pod that a beforePod hook made unready gets the whole grace to come back once its wave is called off. */
export function graceEndsAt(pod: Pod, run: Run | undefined): number {
  return Math.max(readinessChangedAt(pod), run?.calledOffAt ? Date.parse(run.calledOffAt) : 0) + DOWN_GRACE_MS;
}

/** Replaces pods that an overtaken change broke. They serve nobody, so no gate, budget or approval protects them. */
export const replaceBroken: Rule = (situation) => {
  const { snapshot, run, interrupted } = situation;
  const inWave = namesOf([...(run.wave?.pods ?? []), ...(interrupted?.kind === 'Repair' ? interrupted.pods : [])]);
  const failedSinceChange = ({ member, pod }: Subject): boolean => {
    const since = Date.parse(run.pendingSince) - 1000;
    if (isFaulty(member) && Date.parse(pod.metadata.creationTimestamp) > since) return true;
    // A pod that was changed in place is as old as ever. Changing it back costs nothing, unless that restarts it.
    const wasChanged = progressOf(pod).wave !== undefined && run.restartedEarlier?.includes(member.name);
    return (
      Boolean(wasChanged) &&
      readinessChangedAt(pod) > since &&
      (isFaulty(member) || courseOf(snapshot, member).isGentle)
    );
  };
  const broken = subjectsOf(repairable(situation)).filter(
    (it) => inWave.includes(it.member.name) || failedSinceChange(it),
  );
  const { course, pods } = alike(
    snapshot,
    broken.map(({ member }) => member),
  );
  return pods[0] && launch(situation, { victims: 'Broken', kind: 'Repair', course, first: pods[0], pods });
};

/** Replaces other outdated pods that are down, before any healthy one, and one zone at a time. */
export const replaceDown: Rule = (situation) => {
  const { run, now } = situation;
  const overdue = repairable(situation).filter(
    (member) =>
      member.pod !== undefined &&
      now >= graceEndsAt(member.pod, run) &&
      !isProtected(situation, member) &&
      (isWaveOutOfTheWay(situation) || holdsUpWave(situation, member)),
  );
  const [first] = overdue;
  if (!first || !isChangeTrusted(situation)) return undefined;
  const pods = first.zone === undefined ? [first] : overdue.filter(({ zone }) => zone === first.zone);
  return launch(situation, { victims: 'Down', kind: 'Repair', first, ...alike(situation.snapshot, pods) });
};

/** If the change has cost the cluster its quorum, the old leader holds the last good state. */
export function isKeptAsLeader({ spec, run }: Situation, { name }: Member): boolean {
  return spec.leader?.handover !== undefined && run.underWay === true && name === run.leader;
}

function repairable(situation: Situation): Member[] {
  const { members, snapshot } = situation;
  if (!members.some(isDown)) return [];
  const isFree = (member: Member): boolean => isFaulty(member) || !pendingOn(snapshot, member);
  return replaceable(members).filter(
    (member) =>
      isDown(member) &&
      !isLeaving(snapshot.rollout, member.name) &&
      courseOf(snapshot, member).method &&
      isFree(member) &&
      !isStartingUp(situation, member),
  );
}

/**
 * A container that this change has restarted has read its config, though that stays in doubt until it is back.
 * One that an overtaken change restarted could not answer a reload at first.
 */
function isStartingUp({ snapshot, run, now }: Situation, member: Member): boolean {
  const { pod, set } = member;
  if (!pod || restartOf(pod)?.stage !== 'Starting' || fallbackOf(snapshot, set, pod)) return false;
  if (progressOf(pod).wave?.startsWith(`${run.revision}/`)) return true;
  return courseOf(snapshot, member).isGentle && now < graceEndsAt(pod, run);
}

function isProtected(situation: Situation, member: Member): boolean {
  const { members, interrupted } = situation;
  const preparedByHook = interrupted?.kind !== 'Repair' && namesOf(interrupted?.pods).includes(member.name);
  const behindLowerOrdinal =
    isOrderedReady(member) &&
    members.some((other) => other.set === member.set && other.ordinal < member.ordinal && !isAvailable(other));
  return preparedByHook || isKeptAsLeader(situation, member) || behindLowerOrdinal;
}

/** A pod that is down may yet recover on what it has, so it is not given a change that seems to break pods. */
function isChangeTrusted({ members, run }: Situation): boolean {
  const sick = members.filter((member) => isUpdated(member) && isDown(member));
  return run.underWay ? sick.length === 0 : !sick.some(isFaulty);
}

function holdsUpWave(situation: Situation, member: Member): boolean {
  return awayMembers(situation, situation.run.wave).some((away) => isBehind(away, member));
}

function isWaveOutOfTheWay(situation: Situation): boolean {
  const { run, now } = situation;
  if (!run.wave) return true;
  // When all are down, none may turn ready until a quorum has the change, so a repair need not be back for the next.
  const recreated = awayMembers(situation, run.wave).every(isUpdated);
  return run.wave.kind === 'Repair' && recreated && now >= Date.parse(run.wave.startedAt) + DOWN_GRACE_MS;
}
