import { parseDuration } from '../../../base/duration.ts';
import { admit, replaceable } from '../../../members/limits.ts';
import { isAvailable, isUpdated, type Member } from '../../../members/member.ts';
import { alike, pendingOn } from '../../../update/methods.ts';
import { gatesErrand, passGates } from '../guards/gates.ts';
import { findLeaders, leadersOf } from '../guards/leader.ts';
import { including } from '../run/pod-lists.ts';
import { inTurn, type Rule, type Situation, withoutWaiting } from '../situation.ts';
import { launch } from './launch.ts';

/** How long a pod has to pass its first gate, so that one lost answer does not restart it. */
const PROOF_MS = 10_000;
const LONGEST_PATIENCE_MS = 300_000;

/**
 * Replaces ready pods that have an overtaken change under which a gate fails, since that gate would block its own cure.
 * Only the gates and the checks of a new change are waived: the limits on availability hold, and no leader goes.
 */
export const replaceSuspects: Rule = (situation) => {
  const suspects = findSuspects(situation);
  if (suspects.length === 0) return undefined;
  const gates = passGates(situation);
  if (!gates.step) return { facts: [...gates.facts, { kind: 'SuspectsCleared' }] };
  return inTurn(situation, [
    () => withoutWaiting(gates),
    (present) => {
      const blamed = blame(present, suspects);
      return blamed[0] && inTurn(present, [() => withoutWaiting(findLeaders(present)), replaceFollowers(blamed)]);
    },
  ]);
};

function replaceFollowers(blamed: Member[]): Rule {
  return (situation) => {
    const { snapshot, members, run } = situation;
    // The bad change may be why no leader is found. Then the last one seen is spared.
    const leaders = leadersOf(situation) ?? members.filter(({ name }) => name === run.leader);
    const [first, ...others] = blamed.filter((member) => !leaders.includes(member));
    if (!first || members.some((other) => other.zone !== first.zone && pendingOn(snapshot, other))) return undefined;
    const { course, pods } = alike(snapshot, [first, ...others.filter(({ zone }) => zone === first.zone)]);
    const admitted = admit(snapshot, members, pods, course);
    const { facts, step } = launch(situation, { victims: 'Suspect', kind: 'Rollback', course, first, ...admitted });
    // The blame can rest on how long the gate has failed, so this wait must not start that time again.
    return { facts, step: step?.kind === 'Wait' ? { ...step, delaysCure: true } : step };
  };
}

/** The available pods on an overtaken change that either was failing a gate or had yet to pass one, the latest first. */
function findSuspects({ snapshot, run, members, now }: Situation): Member[] {
  const isStuck = !run.wave && run.blockedSince !== undefined && now >= Date.parse(run.blockedSince) + PROOF_MS;
  const names = including(run.suspects, isStuck ? run.unproven : []);
  if (!names) return [];
  const eligible = replaceable(members).filter((member) => isAvailable(member) && !pendingOn(snapshot, member));
  return names.toReversed().flatMap((name) => eligible.filter((member) => member.name === name));
}

function blame(situation: Situation, suspects: Member[]): Member[] {
  const { run, snapshot, members } = situation;
  const failing = snapshot.evidence.get(gatesErrand(situation).id)?.failure?.pods ?? [];
  const placed = suspects.filter(({ name, zone }) => zone !== undefined && name !== run.leader);
  const accused = placed.filter(({ name }) => failing.includes(name));
  // A leader cannot be replaced, so once no follower is left to accuse, its failure tells only against the others.
  const isExempt = (member: Member): boolean =>
    !suspects.includes(member) || (member.name === run.leader && accused.length === 0);
  const others = members.filter((member) => failing.includes(member.name) && isExempt(member));
  const isEverywhere = failing.length >= members.filter(isAvailable).length;
  if (others.length === 0 && (!isEverywhere || accused.every(({ name }) => run.suspects?.includes(name))))
    return accused;

  // The gate fails on a pod that is not to blame, so it may be about the others: as when a primary counts its
  // replicas. That is the likely cause if the pod leads, or has nothing left to update, or if all fail alike.
  const isWitness = (member: Member): boolean => isUpdated(member) || member.name === run.leader;
  if (!isEverywhere && !others.every(isWitness)) return [];
  return placed
    .filter(({ name }) => run.suspects?.includes(name) && hasHadTime(situation, name))
    .slice(0, isEverywhere ? undefined : 1);
}

/** After one suspect has gone, the gate may be failing only because that is catching up. */
function hasHadTime({ run, spec, now }: Situation, suspect: string): boolean {
  if (run.waves === 0) return true;
  const patienceMs = run.unproven?.includes(suspect)
    ? PROOF_MS
    : parseDuration(spec.waveTimeout) / 2 || LONGEST_PATIENCE_MS;
  return !run.wave && run.blockedSince !== undefined && now >= Date.parse(run.blockedSince) + patienceMs;
}
