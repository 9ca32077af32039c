import { childMetadata } from '../api/rollout/children.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { mapLimited } from '../base/concurrency.ts';
import { createKey } from '../config/key.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { ApiError, tolerating } from '../kube/errors.ts';
import { PodDisruptionBudgets } from '../kube/resources.ts';
import type { PodDisruptionBudget } from '../kube/types.ts';
import type { Roster } from '../members/roster.ts';
import { patchMetadata } from '../update/in-place.ts';
import type { Target } from '../update/method.ts';
import { methodNamed } from '../update/methods.ts';
import { POD_NAME_LABEL } from '../workload/pod.ts';
import type { BudgetSpec, Step } from './decide/decision.ts';
import type { Failure } from './errands/errand.ts';
import type { Snapshot } from './snapshot.ts';

// Every write here has a precondition, so that one decided from a view that has since changed fails with a conflict.

type StepOf<Kind> = Extract<Step, { kind: Kind }>;

const MAX_PARALLEL_WRITES = 16;
const REFUSAL_RETRY_MS = 5000;

export function createRolloutKey(client: KubeClient, rollout: StatefulRollout): Promise<void> {
  return createKey(client, childMetadata(rollout));
}

export async function annotate(
  client: KubeClient,
  { spec }: Snapshot,
  { pods }: StepOf<'Annotate' | 'Relabel'>,
): Promise<void> {
  await mapLimited(pods, MAX_PARALLEL_WRITES, async ({ member: { pod }, annotations, labels }) => {
    if (!pod) return;
    // Written late, it would undo the record of a later update in place. Other pods' stamps hold for life.
    const resourceVersion = spec.update || labels ? pod.metadata.resourceVersion : undefined;
    await tolerating([409], patchMetadata(client, pod, { annotations, labels, resourceVersion }));
  });
}

export async function doChores(client: KubeClient, { chores }: StepOf<'Chores'>): Promise<void> {
  // A chore that meets a conflict is due again at the next look, if it is still due at all.
  await mapLimited(chores, MAX_PARALLEL_WRITES, ({ resource, ref, patch, options }) =>
    tolerating([404, 409], client.patch(resource, ref, patch, options)),
  );
}

export async function setBudget(
  client: KubeClient,
  { rollout, ownBudget }: Snapshot,
  budget?: BudgetSpec,
): Promise<PodDisruptionBudget | undefined> {
  if (!budget) {
    if (ownBudget) await client.delete(PodDisruptionBudgets, ownBudget.metadata, { uid: ownBudget.metadata.uid });
    return undefined;
  }
  const spec = budgetSpecOf(budget);
  const metadata = { ...childMetadata(rollout), resourceVersion: ownBudget?.metadata.resourceVersion };
  return ownBudget
    ? client.update(PodDisruptionBudgets, { metadata, spec })
    : client.create(PodDisruptionBudgets, { metadata, spec });
}

export function budgetSpecOf(budget: BudgetSpec): PodDisruptionBudget['spec'] {
  return {
    // By name, since no one label selector need cover several sets.
    selector: { matchExpressions: [{ key: POD_NAME_LABEL, operator: 'In', values: budget.podNames }] },
    minAvailable: budget.minAvailable,
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
  };
}

/** Starts a wave's updates, or with `dryRun` only asks whether they would be admitted. A refusal is tried again. */
export async function startUpdates(
  client: KubeClient,
  roster: Roster,
  { method, targets }: StepOf<'Update'>,
  options: { dryRun: boolean },
): Promise<{ started: Target[]; failure?: Failure }> {
  const started: Target[] = [];
  const refusals: Failure[] = [];
  // Pods under one budget would only contend for it, so they go in turn.
  await mapLimited(targets, targets.some(({ budget }) => budget) ? 1 : MAX_PARALLEL_WRITES, async (target) => {
    if (refusals.length > 0) return;
    try {
      await methodNamed(method).start(client, roster, target, options);
      started.push(target);
    } catch (error) {
      if (!(error instanceof ApiError) || (error.code === 409 && options.dryRun)) throw error;
      if (error.code === 409) return;
      const what =
        method !== 'Recreate' ? `The ${method.toLowerCase()} update` : target.budget ? 'Eviction' : 'Deletion';
      const message = `${what} of ${target.member.name} was refused: ${error.message}`;
      refusals.push({ message, pods: [target.member.name], retryAt: client.transport.now() + REFUSAL_RETRY_MS });
    }
  });
  return { started: targets.filter((target) => started.includes(target)), failure: refusals[0] };
}
