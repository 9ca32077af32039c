import { describe } from 'vitest';
import { applyManifests } from '../../src/changeset/apply.ts';
import { planApply } from '../../src/changeset/plan/apply.ts';
import { checkAccepted } from '../../src/changeset/step.ts';
import { contentOf } from '../../src/kube/content.ts';
import { Pods, StatefulSets } from '../../src/kube/resources.ts';
import { previewRestarts } from '../../src/preview/restarts.ts';
import { Deployments, ReplicaSets } from '../../src/workload/owners.ts';
import {
  countPods,
  liveOf,
  podsAreUp,
  revertRun,
  running,
  runs,
  serviceFor,
  setImage,
  topOwners,
  UNDISTURBED,
  workload,
} from '../support/adoption.ts';
import { ownership, sourced, test } from '../support/changesets.ts';
import { client, until } from '../support/cluster.ts';
import { claimTemplate, databaseIsReady, survivors } from '../support/database.ts';
import { budget, configMap, rollout } from '../support/manifests.ts';

const labels = { 'app.kubernetes.io/name': 'shop' };
const apply = (namespace, manifests) => applyManifests(client, sourced(manifests), { namespace });

async function plan(namespace, manifests) {
  const steps = await planApply(client, sourced(manifests), { namespace });
  checkAccepted(steps);
  return steps;
}

describe.concurrent('changing a selector', () => {
  test.for([
    ['Deployment', 'kubectl'],
    ['StatefulSet', 'helm'],
  ])('a %s from %s keeps its pods, there and back', async ([kind, manager], { stage, namespace, expect }) => {
    const pods = await running(namespace, [workload(kind)], stage.signal, manager);
    await until(async () => (await liveOf(namespace, workload(kind))).status.readyReplicas === 2);
    const before = await liveOf(namespace, workload(kind));
    const moved = workload(kind, { labels });
    expect(await previewRestarts(client, await plan(namespace, moved))).toMatchObject({ rollouts: [], warnings: [] });

    await apply(namespace, moved);
    await until(async () => (await liveOf(namespace, moved)).status.updatedReplicas === 2);
    expect((await liveOf(namespace, moved)).spec).toEqual({
      ...before.spec,
      selector: { matchLabels: labels },
      template: { ...before.spec.template, metadata: { ...before.spec.template.metadata, labels } },
    });
    expect(await topOwners(namespace, 'app.kubernetes.io/name=shop,!app')).toEqual([`${kind}/web`, `${kind}/web`]);
    expect((await apply(namespace, moved)).changeset).toBeUndefined();

    await revertRun(client, namespace, 'apply');
    const after = await liveOf(namespace, moved);
    expect([contentOf(after), ownership(after)]).toEqual([contentOf(before), ownership(before)]);
    expect((await stage.list(Pods)).map(({ metadata }) => metadata.labels)).toEqual(
      pods.first.map(({ metadata }) => metadata.labels),
    );
    expect(await pods.tally()).toEqual(UNDISTURBED);
  });

  test('a set under a rollout is predicted to restart nothing, restarts nothing, and keeps its claims', async ({
    stage,
    cli,
    namespace,
    expect,
  }) => {
    const db = (options) =>
      workload('StatefulSet', {
        name: 'db',
        metadata: { labels: { app: 'db' } },
        updateStrategy: { type: 'OnDelete' },
        container: { envFrom: [{ configMapRef: { name: 'cfg' } }] },
        volumeClaimTemplates: [claimTemplate()],
        persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete', whenScaled: 'Delete' },
        ...options,
      });
    await stage.apply([configMap({ a: '1' }), db()], 'kubectl');
    const seen = await stage.open([rollout({ restartOn: { settle: '0s' } })]);
    const before = await survivors(namespace);
    const restarts = async (manifest) =>
      (await previewRestarts(client, await plan(namespace, manifest))).rollouts.flatMap(({ waves }) => waves);
    expect(await restarts(db({ labels }))).toEqual([]);
    expect(await restarts(db({ labels, image: 'web:2' }))).toHaveLength(2);

    await cli.apply(db({ labels, replicas: undefined }), '--wait');
    expect(await stage.reconcile()).toMatchObject({ phase: 'Ready', updated: 2 });
    expect(await survivors(namespace)).toEqual(before);

    await apply(namespace, db({ image: 'web:2' }));
    await stage.finished();
    expect([await seen.restarts(), seen.mostPodsDown]).toEqual([seen.each(1), 1]);
  });

  test('pods that run the new template already are predicted to stay', async ({ stage, namespace, expect }) => {
    const set = (options) =>
      workload('StatefulSet', {
        replicas: 1,
        metadata: { labels: { app: 'web' } },
        updateStrategy: { type: 'OnDelete' },
        ...options,
      });
    await running(namespace, [set(), rollout({}, 'web')], stage.signal);
    await setImage(namespace, set(), 'web:2');
    const restarts = async (image) => {
      const steps = await planApply(client, sourced(set({ labels, image })), { namespace, forceConflicts: true });
      return (await previewRestarts(client, steps)).rollouts.flatMap(({ waves }) => waves).length;
    };
    expect([await restarts('web:1'), await restarts('web:3')]).toEqual([0, 1]);
  });

  test('pods that a partition holds back stay outdated, and the others stay updated', async ({
    stage,
    namespace,
    expect,
  }) => {
    const set = (options) =>
      workload('StatefulSet', { name: 'db', updateStrategy: { rollingUpdate: { partition: 1 } }, ...options });
    await running(namespace, [set()], stage.signal);
    await apply(namespace, set({ image: 'web:2' }));
    await podsAreUp(namespace, 2, (pod) => pod.metadata.name === 'db-0' || runs('web:2')(pod));
    const pods = await countPods(namespace, stage.signal);
    await apply(namespace, set({ labels, image: 'web:2' }));
    expect((await databaseIsReady(namespace)).status.updatedReplicas).toBe(1);
    expect(await pods.tally()).toEqual(UNDISTURBED);
    await stage.patch(StatefulSets, 'db', { spec: { updateStrategy: { rollingUpdate: { partition: 0 } } } });
    await podsAreUp(namespace, 2, runs('web:2'));
    expect(await pods.tally()).toEqual({ created: 1, lost: 1, orphaned: 0 });
  });

  test('a Deployment in mid-rollout keeps both revisions, and can still be rolled back', async ({
    stage,
    cli,
    namespace,
    expect,
  }) => {
    await running(namespace, [workload('Deployment')], stage.signal);
    await apply(namespace, workload('Deployment', { image: 'web:unready' }));
    await until(async () => (await stage.get(Deployments, 'web')).status.replicas === 3);
    const pods = await countPods(namespace, stage.signal);
    await apply(namespace, workload('Deployment', { labels, image: 'web:unready' }));
    expect(await topOwners(namespace)).toEqual(Array(3).fill('Deployment/web'));
    expect(await stage.list(ReplicaSets)).toHaveLength(2);
    await cli.kubectl(['rollout', 'undo', 'deployment/web']);
    await podsAreUp(namespace, 2, runs('web:1'));
    expect(await pods.tally()).toEqual({ created: 0, lost: 1, orphaned: 0 });
  });

  test('plan names each Service and budget that would stop matching, and no other', async ({
    stage,
    cli,
    namespace,
    expect,
  }) => {
    const selector = { matchLabels: { app: 'web' } };
    const services = [
      serviceFor({ app: 'web' }),
      serviceFor({ tier: 'front' }, 'front'),
      serviceFor({ app: 'x' }, 'x'),
    ];
    await running(
      namespace,
      [workload('Deployment', { extra: { tier: 'front' } }), budget({ selector, minAvailable: 1 }), ...services],
      stage.signal,
    );
    const moved = workload('Deployment', { labels, extra: { tier: 'front' } });
    expect((await cli.plan(moved)).stdout.match(/\S+ selects \S+ and would stop matching/g)).toEqual([
      'Service/web selects app=web and would stop matching',
      'PodDisruptionBudget/mine selects app=web and would stop matching',
    ]);
    const steps = await plan(namespace, [
      moved,
      serviceFor(labels),
      budget({ selector: { matchLabels: labels }, minAvailable: 1 }),
    ]);
    expect(steps.flatMap(({ notes }) => notes).join()).not.toContain('stop matching');
    expect(steps.map(({ strategy }) => strategy)).toEqual(['apply', 'bridge', 'reselect', 'repoint']);
  });

  test("a selector is narrowed beside an overlapping canary, and refused where another owner's pods are at stake", async ({
    stage,
    namespace,
    expect,
  }) => {
    const canary = (track) => workload('Deployment', { name: 'canary', labels: { app: 'web', track }, replicas: 1 });
    const pods = await running(namespace, [workload('Deployment'), canary('canary')], stage.signal);
    const theirs = () => client.list(Pods, { namespace, labelSelector: 'track=canary' });
    const before = await theirs();
    await expect(apply(namespace, canary('beta'))).rejects.toThrow(
      'Deployment/web selects app=web, so it would take these pods',
    );
    await apply(namespace, workload('Deployment', { labels: { app: 'web', track: 'stable' } }));
    expect(await theirs()).toEqual(before);
    expect(await topOwners(namespace, 'track=stable')).toEqual(['Deployment/web', 'Deployment/web']);
    expect(await pods.tally()).toEqual(UNDISTURBED);

    const { uid } = (await stage.get(Deployments, 'web')).metadata;
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid, controller: true }];
    const owned = (app) => workload('StatefulSet', { labels: { app }, replicas: 0, metadata: { ownerReferences } });
    await apply(namespace, owned('a'));
    await expect(apply(namespace, owned('b'))).rejects.toThrow('Deployment/web controls it');

    await stage.apply(workload('ReplicaSet', { name: 'bare', labels, replicas: 0, metadata: { labels } }));
    await expect(apply(namespace, workload('Deployment', { labels }))).rejects.toThrow(
      'it would adopt the ReplicaSet bare',
    );
  });
});
