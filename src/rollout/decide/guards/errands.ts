// How rules ask for errands, and read what those found.
import { digest } from '../../../api/rollout/names.ts';
import { listed } from '../../../base/phrases.ts';
import { type Member, namesOf } from '../../../members/member.ts';
import { readinessChangedAt } from '../../../workload/pod.ts';
import { type Errand, type Failure, isReadOnly } from '../../errands/errand.ts';
import { type Step, type Wait, wait } from '../decision.ts';
import { REASONS, type WaitReason } from '../reasons.ts';
import type { Outset } from '../situation.ts';

/** An id for an errand, which changes with the spec, its credentials, the revision and the pods. */
export function errandId({ snapshot, memory, standsMs }: Outset, name: string, pods: Member[]): string {
  // A success that stands must not outlast a lapse of any pod.
  const uids = pods.map(({ pod }) => pod && `${pod.metadata.uid}${standsMs ? `@${readinessChangedAt(pod)}` : ''}`);
  const { rollout, config } = snapshot;
  return `${name}:${digest([rollout.metadata.generation, memory.current?.revision, uids, config.credentials, standsMs])}`;
}

/** Nothing if the errand has succeeded; otherwise the step to run it, or the wait after its failure. */
export function requireSuccess(
  { snapshot, standsMs }: Outset,
  errand: Errand,
  onFailure: { reason: WaitReason; remedy: string },
): Step | undefined {
  const outcome = snapshot.evidence.get(errand.id);
  if (!outcome) return { kind: 'Errand', errand: { ...errand, standsMs }, onFailure };
  return outcome.failure && failedWait(outcome.failure, onFailure);
}

export function failedWait(failure: Failure, { reason, remedy }: { reason: WaitReason; remedy: string }): Wait {
  return wait(reason, failure.message, {
    remedy,
    failing: REASONS[reason].phase !== 'Stalled',
    until: failure.retryAt,
  });
}

/** The wait for an errand that is running already. */
export function awaitErrand({ snapshot, spec }: Outset, step: Step): Step | undefined {
  if (step.kind !== 'Errand' || step.errand.id !== snapshot.running?.id || !isReadOnly(step.errand)) return undefined;
  const { errand, onFailure } = step;
  const lastFailure = snapshot.lastFailureOf?.(errand.id);
  if (lastFailure && onFailure) return { ...failedWait(lastFailure, onFailure), until: undefined, awaitsErrand: true };
  if (errand.kind === 'Prepare') {
    return wait('PullingImage', `Pulling images for ${listed(namesOf(errand.pods))}.`, { awaitsErrand: true });
  }
  if (errand.kind === 'Preflight') {
    return wait('Preflight', `Running the preflight ${errand.part.toLowerCase()}.`, { awaitsErrand: true });
  }
  const gates = (spec.gates ?? []).map(({ name }) => `gate "${name}"`);
  const question = { Gates: listed(gates), FindLeaders: 'the leader check' }[errand.kind as string] ?? 'the zone query';
  return wait('Checking', `Waiting for ${listed(namesOf(errand.pods))} to answer ${question}.`, {
    remedy: 'It fails at its timeout. If the check itself is wrong, correct it, which takes effect at once.',
    awaitsErrand: true,
  });
}
