// Plans the end of a rollout: its sets go back to what they were, and it is deleted.
import type { Changeset } from '../api/changeset.ts';
import {
  CONFIG_ANNOTATION,
  MARK_ANNOTATION,
  PROGRESS_ANNOTATION,
  RESTART_ANNOTATION,
  UPDATING_GATE,
  ZONE_ANNOTATION,
} from '../api/rollout/names.ts';
import { StatefulRollouts } from '../api/rollout/resource.ts';
import { inParallel } from '../base/parallel.ts';
import { deletedBy } from '../changeset/apply.ts';
import { restartWarning } from '../changeset/plan/checks/restart-notes.ts';
import { deletionStep } from '../changeset/plan/delete.ts';
import { Planner } from '../changeset/plan/planner.ts';
import { identityOf, type Target } from '../changeset/step.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { tolerating } from '../kube/errors.ts';
import { dig } from '../kube/field-set.ts';
import { Pods, StatefulSets } from '../kube/resources.ts';
import type { StatefulSet } from '../kube/types.ts';
import { hasGate } from '../members/progress.ts';
import { podsOf } from '../workload/owners.ts';
import { absence, objectionTo, type Proposal } from './eligibility.ts';
import { disowned, planEdit } from './marks.ts';
import { sourceOf } from './source.ts';

const POD_ANNOTATIONS = [CONFIG_ANNOTATION, RESTART_ANNOTATION, ZONE_ANNOTATION, PROGRESS_ANNOTATION, MARK_ANNOTATION];

/** The advice is what the user must hear before any step is taken. */
export async function planDisown(client: KubeClient, target: Target, changesets: Changeset[]): Promise<Proposal> {
  const rollout = await client.get(StatefulRollouts, target);
  if (!rollout) return deletedBy(changesets).has(identityOf(target)) ? { steps: [], advice: [] } : absence(target);
  const objection = objectionTo(target, rollout);
  if (objection) return objection;
  const planner = new Planner(client, {});
  const sets = await client.list(StatefulSets, { namespace: target.namespace, labelSelector: rollout.spec.selector });
  const returns = await inParallel(sets, (set) => planReturn(planner, set));
  const gated = sets
    .filter(({ spec }) => hasGate(spec.template))
    .map(
      ({ metadata }) =>
        `Remove the readiness gate ${UPDATING_GATE} from StatefulSet/${metadata.name}, or no new pod will be Ready.`,
    );
  const { tool } = sourceOf(rollout) ?? {};
  const comeback = tool
    ? [`${tool} manages rollout/${target.name}. Remove it at the source too, or it will return.`]
    : [];
  return {
    // The rollout goes last, since only its selector leads a resumed run to the sets.
    steps: [
      ...returns.flatMap(({ steps }) => steps),
      await deletionStep(planner, target, rollout, { cascade: 'Background' }),
    ],
    advice: [...returns.flatMap(({ advice }) => advice), ...gated, ...comeback],
  };
}

/** Removes what the operator noted on pods. Left behind, it would do no harm, so no changeset records this. */
export async function clearPods(client: KubeClient, set: StatefulSet): Promise<void> {
  const annotations = Object.fromEntries(POD_ANNOTATIONS.map((key) => [key, null]));
  const pods = await podsOf(client, StatefulSets, set);
  const noted = pods.filter(({ metadata }) => POD_ANNOTATIONS.some((key) => metadata.annotations?.[key] !== undefined));
  await inParallel(noted, ({ metadata }) =>
    tolerating([403, 404], client.patch(Pods, metadata, { metadata: { annotations } })),
  );
}

async function planReturn(planner: Planner, set: StatefulSet): Promise<Proposal> {
  const { name } = set.metadata;
  const wanted = disowned(set);
  const warning = await restartWarning(planner.client, set, dig(wanted, 'spec', 'updateStrategy'));
  const steps = await planEdit(planner, set, wanted);
  if (dig(wanted ?? set, 'spec', 'updateStrategy', 'type') !== 'OnDelete')
    return { steps, advice: warning ? [warning] : [] };
  const { tool, place } = sourceOf(set) ?? {};
  const stays =
    `StatefulSet/${name} stays OnDelete, which Belay did not set, so nothing will update its pods. To have Kubernetes ` +
    `do so, set updateStrategy to RollingUpdate${tool ? ` for ${tool}, in ${place}` : ''}.`;
  const then = await restartWarning(planner.client, set, { type: 'RollingUpdate' });
  return { steps, advice: then ? [stays, then] : [stays] };
}
