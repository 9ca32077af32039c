// What pods that are updated in place need between waves. None of it takes a pod down.
import { PROGRESS_ANNOTATION } from '../../../api/rollout/names.ts';
import { isDown, isOutdated, isUpdated, type Member, namesOf } from '../../../members/member.ts';
import { hasSizes, progressOf } from '../../../members/progress.ts';
import { DOWN_GRACE_MS } from '../../../members/state.ts';
import { beginning, fallingBack, noting } from '../../../update/in-place.ts';
import { type Chore, subjectsOf } from '../../../update/method.ts';
import { courseOf, METHODS, pendingOn } from '../../../update/methods.ts';
import { mayNeedChores, restartChores } from '../../../update/restart.ts';
import type { Errand } from '../../errands/errand.ts';
import type { Step } from '../decision.ts';
import { errandId, requireSuccess } from '../guards/errands.ts';
import type { Outset, Rule } from '../situation.ts';

/** Whatever else holds a rollout up, a booking must not lapse, and a new pod's readiness gate must be raised. */
export function tendRestarts(outset: Outset): Step | undefined {
  const interrupted = namesOf(outset.interrupted?.pods);
  return restartChoresOf(outset, ({ name }) => !interrupted.includes(name));
}

/** A pod that was withdrawn for a wave that was cut short stays so while the wave may go on, and is put back if it does not. */
export function callOffRestarts(outset: Outset, step: Step): Step | undefined {
  if (step.kind !== 'Wait' && step.kind !== 'Done' && step.kind !== 'Update') return undefined;
  const goingOn = step.kind === 'Update' && step.method !== 'Recreate' ? step.targets.map(({ member }) => member) : [];
  const interrupted = namesOf(outset.interrupted?.pods);
  return restartChoresOf(outset, (member) => interrupted.includes(member.name) && !goingOn.includes(member));
}

function restartChoresOf(
  { snapshot, members, now }: Outset,
  isConcerned: (member: Member) => boolean,
): Step | undefined {
  const staying = subjectsOf(
    members.filter((member) => member.pod && mayNeedChores(snapshot, member.pod) && isConcerned(member)),
  );
  return doing(staying.flatMap((subject) => restartChores(snapshot, subject, now)));
}

export function tendUpdates({ snapshot, members, now }: Outset): Step | undefined {
  const touched = members.filter(
    ({ pod, state }) => state.kind !== 'Leaving' && pod?.metadata.annotations?.[PROGRESS_ANNOTATION],
  );
  return doing(
    subjectsOf(touched).flatMap((subject) => {
      // A reload or a resize may not be enough for a pod that is down. One that has been restarted has had its chance.
      const { repairedAt, restart } = progressOf(subject.pod);
      const isOverdue = repairedAt && !restart && now >= Date.parse(repairedAt) + DOWN_GRACE_MS;
      if (isOverdue && hasSizes(subject.pod) && isDown(subject.member) && isUpdated(subject.member)) {
        return noting(
          subject.pod,
          fallingBack(snapshot, subject, 'it has not recovered in place', { whileDown: true }),
        );
      }
      return METHODS.flatMap((method) => method.chores?.(snapshot, subject) ?? []);
    }),
  );
}

/** A wave that has begun ends, even under a pause. */
export const completeUpdates: Rule = (situation) => {
  const { snapshot, members, run } = situation;
  const methods = members.map((member) => (run.halt ? undefined : pendingOn(snapshot, member)?.method));
  const method = methods.find((candidate) => candidate?.complete);
  if (!method) return undefined;
  const pods = members.filter((_, index) => methods[index] === method);
  const errand: Errand = { kind: 'Complete', method: method.name, id: errandId(situation, method.name, pods), pods };
  const remedy =
    'It is tried again. Correct or revert the change, or if the reload itself is wrong, correct spec.update.reload.';
  return requireSuccess(situation, errand, { reason: 'ReloadFailed', remedy });
};

export const relabelPods: Rule = ({ snapshot, spec, members, run }) => {
  if (!spec.update?.relabel || run.halt) return undefined;
  const due = members.filter((member) => isOutdated(member) && !courseOf(snapshot, member).method);
  const pods = subjectsOf(due).map((subject) => ({
    member: subject.member,
    ...beginning(snapshot, subject, {}).metadata,
  }));
  if (pods.length === 0) return undefined;
  return {
    facts: [{ kind: 'Relabelled', pods: namesOf(due) }],
    step: { kind: 'Relabel', pods },
  };
};

function doing(chores: Chore[]): Step | undefined {
  return chores.length > 0 ? { kind: 'Chores', chores } : undefined;
}
