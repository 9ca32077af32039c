import { isDeepStrictEqual } from 'node:util';
import type { StatefulRollout } from '../../api/rollout.ts';
import type { KubeClient } from '../../kube/client.ts';
import { tolerating } from '../../kube/errors.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { StatefulSet } from '../../kube/types.ts';
import { isSameApartFromLabels } from '../../workload/relabel.ts';
import { isRollout, listRollouts } from '../rollouts.ts';
import { isWriting, type Step } from '../step.ts';
import { isStatefulSet } from './claim-safety.ts';

/** Says of each StatefulSet whose pods would be left as they are, because nothing is there to restart them. */
export function withCoverageNotes(client: KubeClient, steps: Step[]): Promise<Step[]> {
  return Promise.all(
    steps.map(async (step) => {
      if (!isStatefulSet(step.resource) || !isWriting(step) || !step.live || !step.after) return step;
      const [live, next] = [step.live as StatefulSet, step.after as unknown as StatefulSet];
      const note = leftBehind(live, next, step.strategy === 'reselect');
      if (!note || (isOnDelete(next) && (await isCovered(client, next, steps)))) return step;
      return { ...step, notes: [...step.notes, note] };
    }),
  );
}

function leftBehind(live: StatefulSet, next: StatefulSet, isRelabelled: boolean): string | undefined {
  const templates = ({ spec }: StatefulSet): string[] =>
    (spec.volumeClaimTemplates ?? []).map((it) => it.metadata.name);
  const uncovered = 'No StatefulRollout covers this set, so its pods will not be updated';
  if (templates(next).some((name) => !templates(live).includes(name))) {
    return `${uncovered}. Delete any that lack a claim yourself, one at a time from the lowest ordinal.`;
  }
  const isNewTemplate = !(isRelabelled ? isSameApartFromLabels : isDeepStrictEqual)(
    live.spec.template,
    next.spec.template,
  );
  const isNewIdentity =
    live.spec.serviceName !== next.spec.serviceName || templates(live).length !== templates(next).length;
  // Under RollingUpdate, a new template restarts them all, and they pick up the rest with it.
  const isLeft = isNewTemplate ? isOnDelete(next) : isNewIdentity;
  return isLeft ? `${uncovered} until you delete them.` : undefined;
}

function isOnDelete(set: StatefulSet): boolean {
  return set.spec.updateStrategy?.type === 'OnDelete';
}

async function isCovered(client: KubeClient, { metadata }: StatefulSet, steps: Step[]): Promise<boolean> {
  const planned = steps.filter((step) => isRollout(step.resource) && step.namespace === metadata.namespace);
  const existing = await tolerating([403], listRollouts(client, metadata.namespace));
  // Whoever may not look is not told that there is none.
  if (!existing) return true;
  const rollouts = [
    ...existing.filter((rollout) => !planned.some(({ name }) => name === rollout.metadata.name)),
    ...planned.flatMap(({ after }) => (after ? [after as unknown as StatefulRollout] : [])),
  ];
  return rollouts.some(({ spec }) => matchesSelector(spec?.selector, metadata.labels));
}
