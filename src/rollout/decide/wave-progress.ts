import type { RolloutSpec } from '../../api/rollout-spec.ts';
import type { Run, Wave } from '../../api/rollout-status.ts';
import { isAvailable, isOutdated, isUpdated, type Member, namesOf } from '../members.ts';

/**
 * Brings the recorded wave up to date: notes which pods have gone down, and closes it once they are all back.
 * Pods that are still untouched are taken out of it and returned, because they may go only after a new decision.
 */
export function trackWave(run: Run, members: Member[], spec: RolloutSpec): Wave | undefined {
  const { wave } = run;
  if (!wave) return undefined;
  const memberOf = (name: string): Member | undefined => members.find((member) => member.name === name);
  const untouched = wave.pods.filter(({ name, uid }) => {
    const member = memberOf(name);
    return member?.pod?.metadata.uid === uid && (isOutdated(member) || isUpdated(member));
  });
  const taken = wave.pods.filter((pod) => !untouched.includes(pod));

  const fresh = namesOf(taken.filter((pod) => !pod.taken));
  if (fresh.length > 0) {
    run.waves = Math.max(run.waves, wave.number);
    run.handoverAt = undefined;
    run.restarted = including(run.restarted, fresh);
    if (wave.kind === 'Canary' || wave.kind === 'Regular') run.underWay = true;
    if (spec.hooks?.afterPod?.length) run.afterPodDue = including(run.afterPodDue, fresh);
  }

  run.wave = { ...wave, pods: taken.map((pod) => ({ ...pod, taken: true })) };
  if (awayMembers(run, members).length === 0) {
    run.wave = undefined;
    if (taken.length > 0) noteReturn(run, wave, members);
  }
  return untouched.length > 0 ? { ...wave, pods: untouched } : undefined;
}

/** The wave's members that are not back. One that has been scaled away is not waited for. */
export function awayMembers({ wave }: Run, members: Member[]): Member[] {
  const names = namesOf(wave?.pods ?? []);
  return members.filter((member) => names.includes(member.name) && !isAvailable(member));
}

export function including(list: string[] | undefined, names: string[]): string[] {
  return [...new Set([...(list ?? []), ...names])];
}

function noteReturn(run: Run, wave: Wave, members: Member[]): void {
  if (wave.kind === 'Canary' && run.underWay) run.soak = {};
  if (wave.kind === 'Repair' || wave.kind === 'Rollback') run.soak = { zone: wave.zone };
  // With nothing left to restart, a late last wave leaves nothing for a person to decide.
  if (!members.some(isOutdated)) run.halt = undefined;
}
