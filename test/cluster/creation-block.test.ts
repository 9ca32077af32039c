import { describe } from 'vitest';
import { managersOf } from '../../src/kube/managed-fields.ts';
import { clusterWide, Pods } from '../../src/kube/resources.ts';
import { ReplicaSets } from '../../src/workload/owners.ts';
import { finishReplacement, replaceOwner } from '../../src/workload/ownership/replace-owner.ts';
import { enforce } from '../support/admission.ts';
import { liveOf, podsAreUp, running, workload } from '../support/adoption.ts';
import { client, ownedByNamespace, until } from '../support/cluster.ts';
import { killAfter } from '../support/interruption.ts';
import { resourceOf, test } from '../support/stage.ts';

const PriorityClasses = clusterWide('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');

async function createPriorityClass(name) {
  const ownerReferences = await ownedByNamespace(name);
  await client.create(PriorityClasses, { metadata: { name, ownerReferences }, value: 0 });
  return name;
}

const replacing = (live) => ({ resource: resourceOf(live), live, successorOf: (it) => it });

describe.concurrent('a successor', () => {
  test.for([
    ['ReplicaSet', 'no class'],
    ['ReplicaSet', 'a class'],
    ['ReplicationController', 'no class'],
  ])('%s with %s makes no pod before it has adopted the others', async ([kind, has], { stage, namespace, expect }) => {
    const priorityClassName = has === 'a class' ? await createPriorityClass(namespace) : undefined;
    const source = workload(kind, { pod: { priorityClassName } });
    const pods = await running(namespace, [source], stage.signal);
    const live = await liveOf(namespace, source);
    let saved;
    const save = async (replacement) => (saved = replacement);
    await killAfter(/^POST /, client, (dying) => replaceOwner(dying, replacing(live), save));

    // To its controller, a pod that has gone is like one that its cache does not show yet.
    await stage.delete(Pods, pods.first[0].metadata.name);
    const { status } = await until(async () => {
      const successor = await liveOf(namespace, source);
      const hasTried = successor.status.conditions?.length > 0 || (await pods.tally()).created > 0;
      return hasTried && successor;
    });
    expect(await pods.tally()).toMatchObject({ created: 0, lost: 1 });
    expect(status.conditions).toMatchObject([{ type: 'ReplicaFailure', reason: 'FailedCreate' }]);

    const { object } = await finishReplacement(client, saved);
    await podsAreUp(namespace, 2, ({ spec }) => spec.priorityClassName === priorityClassName);
    expect(await pods.tally()).toEqual({ created: 1, lost: 1, orphaned: 0 });
    expect([object.spec, managersOf(object)]).toEqual([live.spec, managersOf(live)]);
  });

  test('is made all the same where a policy forbids other priority classes', async ({ stage, namespace, expect }) => {
    const source = workload('ReplicaSet');
    const pods = await running(namespace, [source], stage.signal);
    const probe = workload('ReplicaSet', { name: 'probe', metadata: { namespace }, pod: { priorityClassName: 'any' } });
    const rule = { apiGroups: ['apps'], resources: ['replicasets'], operations: ['CREATE'] };
    await enforce(
      stage,
      rule,
      ({ spec }) => !spec.template.spec.priorityClassName,
      () => client.create(ReplicaSets, probe, { dryRun: true }),
    );
    const live = await liveOf(namespace, source);
    const { object } = await replaceOwner(client, replacing(live), async () => {});
    const kept = await Promise.all(pods.first.map(({ metadata }) => stage.get(Pods, metadata.name)));
    expect(kept.map(({ metadata }) => metadata.ownerReferences[0].uid)).toEqual(Array(2).fill(object.metadata.uid));
    expect(object.spec).toEqual(live.spec);
  });
});
