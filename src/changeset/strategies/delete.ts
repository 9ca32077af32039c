import type { KubeClient } from '../../kube/client.ts';
import { tolerating } from '../../kube/errors.ts';
import { INTERIM_MANAGER } from '../../kube/managed-fields.ts';
import { inParallel } from '../../kube/parallel.ts';
import { awaitGone } from '../../kube/recreate.ts';
import { Namespaces, StatefulSets } from '../../kube/resources.ts';
import type { KubeObject } from '../../kube/types.ts';
import { waitFor } from '../../kube/wait.ts';
import { Claims } from '../../workload/claims.ts';
import { qualifiedKind, type Step } from '../step.ts';
import { DriftError, isStillThere, overLive, type Strategy } from './strategy.ts';

export const deletion: Strategy = {
  async take(step, { client }) {
    const isNamespace = qualifiedKind(step.resource) === Namespaces.kind;
    // A StatefulSet that was only just created may have made claims since the plan.
    if (isNamespace && (await client.list(Claims, { namespace: step.name })).length > 0) throw new DriftError();
    const live = step.write?.releaseClaims ? await releaseClaims(client, step.live as KubeObject) : step.live;
    await deleteLive(client, { ...step, live });
    return {};
  },
  async recover(step, client) {
    const current = await tolerating([404], client.get(step.resource, step));
    if (!step.live || isStillThere(step, current)) return undefined;
    await tolerating([404], awaitGone(client, step.resource, step.live.metadata));
    return {};
  },
};

/** Deletes the object as the plan saw it, and waits until it has gone. */
export async function deleteLive(client: KubeClient, step: Step): Promise<void> {
  const propagationPolicy = step.write?.cascade;
  await overLive(client, step, async ({ metadata }) => {
    const { uid, resourceVersion, deletionTimestamp } = metadata;
    if (!deletionTimestamp) await client.delete(step.resource, step, { uid, resourceVersion, propagationPolicy });
    await awaitGone(client, step.resource, metadata);
  });
}

/** The controller would in time do the second half itself, but only for pods that it gets as far as looking at. */
async function releaseClaims(client: KubeClient, { metadata }: KubeObject): Promise<KubeObject> {
  const { uid, namespace } = metadata;
  const patch = { metadata: { uid }, spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain' } } };
  const set = await client.patch(StatefulSets, metadata, patch, { fieldManager: INTERIM_MANAGER });
  const { generation = 0 } = set.metadata;
  await waitFor(client, StatefulSets, metadata, (it) => !it || (it.status?.observedGeneration ?? 0) >= generation);
  const claims = await client.list(Claims, { namespace });
  const owned = claims.filter((claim) => claim.metadata.ownerReferences?.some((owner) => owner.uid === uid));
  const release = { metadata: { ownerReferences: [{ $patch: 'delete', uid }] } };
  await inParallel(owned, (claim) => client.patch(Claims, claim.metadata, release, { type: 'strategic' }));
  return set;
}
