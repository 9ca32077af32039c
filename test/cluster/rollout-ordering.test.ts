import { StatefulRollouts } from '../../src/api/rollout/resource.ts';
import { Pods, StatefulSets } from '../../src/kube/resources.ts';
import { until } from '../support/cluster.ts';
import { rollout, secret, statefulSet } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

const usingKey = (key) => ({ env: [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'auth', key } } }] });

test.concurrent('a burst of edits to a shared Secret restarts its users once each, five at a time', async ({
  stage,
  expect,
}) => {
  const names = Array.from({ length: 60 }, (_, index) => `w${index}`);
  const users = names.slice(0, 50);
  const workloads = names.flatMap((name) => [
    statefulSet({
      name,
      replicas: 1,
      container: usingKey(users.includes(name) ? 'a' : 'b'),
    }),
    rollout({ restartOn: { settle: '5s' } }, name),
  ]);
  const seen = await stage.open([secret({ a: '0', b: '0' }), ...workloads], { maxConcurrentRollouts: 5 });
  for (const a of ['1', '2', '3', '4', '5']) await stage.apply(secret({ a, b: '0' }));
  await until(() => seen.deletions.length >= 20);
  await stage.restartOperator({ maxConcurrentRollouts: 5 });
  await stage.allFinished();

  expect(await seen.restarts()).toEqual(
    seen.each(
      1,
      users.map((name) => `${name}-0`),
    ),
  );
  expect(seen.mostPodsDown).toBeLessThanOrEqual(5);
  expect(seen.mostPodsDown).toBeGreaterThan(1);
}, 240_000);

test.concurrent('rollouts that one list of pods answers do not take the same turn', async ({ stage, expect }) => {
  const names = Array.from({ length: 8 }, (_, index) => `w${index}`);
  const workloads = names.flatMap((name) => [statefulSet({ name, replicas: 1 }), rollout({}, name)]);
  const seen = await stage.open(workloads);
  await stage.stopOperator();
  for (const name of names) await stage.setImage('db:2', name);
  // The first to ask has a list to itself, so it takes a second turn to tempt the others.
  await stage.startOperator({ maxConcurrentRollouts: 2 });
  await until(() => seen.deletions.length >= names.length);
  expect(seen.mostPodsDown).toBeLessThanOrEqual(2);
});

test.concurrent('when one Secret changes both, a rollout waits for the one that it depends on', async ({
  stage,
  expect,
}) => {
  const quick = { restartOn: { settle: '0s' } };
  const sets = ['app', 'db'].map((name) => statefulSet({ name, container: usingKey('a') }));
  const rollouts = [
    rollout({ restartOn: { settle: '1s' } }, 'db'),
    rollout({ ...quick, dependsOn: [{ name: 'db' }] }, 'app'),
  ];
  const seen = await stage.open([secret({ a: '1' }), ...sets, ...rollouts], { maxConcurrentRollouts: 1 });
  await stage.apply(secret({ a: '2' }));
  await stage.finished('app');
  expect(seen.deleted().map((name) => name.split('-')[0])).toEqual(['db', 'db', 'db', 'app', 'app', 'app']);
  expect(seen.mostPodsDown).toBe(1);
});

test.concurrent.for(['statefulsets', 'secrets'])(
  "a dependant goes on when the watch of %s catches up with its dependency's Ready",
  async (lagging, { stage, expect }) => {
    const proxy = await stage.proxy();
    const sets = [statefulSet({ replicas: 1, container: usingKey('a') }), statefulSet({ name: 'app', replicas: 1 })];
    const rollouts = [rollout(), rollout({ dependsOn: [{ name: 'db' }] }, 'app')];
    const seen = await stage.open([secret({ a: '1' }), ...sets, ...rollouts], { via: proxy.client });
    await stage.setReady('db-0', false);
    await until(async () => !(await stage.get(StatefulSets, 'db')).status.readyReplicas);
    await stage.setImage('db:2', 'app');
    await stage.waitsFor('DependencyNotReady', 'app');

    proxy.holds = ({ resource }) => resource === lagging;
    await stage.apply(secret({ a: '1', unread: '1' }));
    await stage.setReady('db-0', true);
    // A read that began before the Secret changed may have found db-0 ready, and no held watch would correct it.
    await stage.reconcile('db');
    await stage.finished('db');
    expect(await stage.reconcile('app')).toMatchObject({ reason: 'DependencyNotReady' });
    // By the time that the operator has answered this, it has dealt with all earlier changes to rollouts.
    await stage.apply(rollout({}, 'marker'));
    await stage.waitsFor('NoStatefulSets', 'marker');
    proxy.release();
    await stage.finished('app');
    expect(await seen.restarts()).toEqual(seen.each(1, ['app-0']));
  },
);

test.concurrent('cycles and overlapping selectors stall by name, and hold up nobody else', async ({
  stage,
  expect,
}) => {
  const names = ['a', 'b', 'c', 'db'];
  const seen = await stage.open([
    ...names.map((name) => statefulSet({ name, replicas: 1 })),
    ...names.map((name) => rollout({}, name)),
  ]);
  await stage.setSpec({ dependsOn: [{ name: 'b' }] }, 'a');
  await stage.setSpec({ dependsOn: [{ name: 'a' }] }, 'b');
  await stage.apply(rollout({ selector: { matchLabels: { app: 'c' } } }, 'rival'));
  expect((await stage.waitsFor('DependencyCycle', 'a')).message).toContain('a -> b -> a');
  expect((await stage.waitsFor('OverlappingSelectors', 'c')).message).toContain('rollout/rival');
  await stage.setImage('db:2', ...names);
  await stage.finished('db');
  expect(seen.deleted()).toEqual(['db-0']);

  await stage.delete(StatefulRollouts, 'rival');
  await stage.setSpec({ dependsOn: null }, 'b');
  for (const name of names) await stage.finished(name);
  expect(await seen.restarts()).toEqual(seen.each(1));
});

test.concurrent('each zone needs its own approval, which a later change does not inherit', async ({
  stage,
  expect,
}) => {
  const seen = await stage.open([statefulSet(), rollout({ approval: 'PerZone' })]);
  const awaiting = (zone) => stage.status(({ awaitingApproval }) => awaitingApproval?.zone === zone);
  expect((await stage.belay(['approve', 'rollout/db'])).stderr).toContain('is not waiting for approval');
  await stage.setImage('db:2');
  const { revision } = (await awaiting('zone-a')).awaitingApproval;
  expect((await stage.belay(['approve', 'rollout/db'])).stdout).toContain(`zone-a at revision ${revision}`);
  await awaiting('zone-b');
  expect(seen.zoneOrder()).toEqual(['zone-a']);

  await stage.setImage('db:3');
  await awaiting('zone-a');
  expect(await stage.belay(['approve', 'rollout/db', '--revision', revision])).toMatchObject({ code: 1 });
  expect(seen.deletions).toHaveLength(1);
  for (const zone of ['zone-a', 'zone-b', 'zone-c']) {
    await awaiting(zone);
    await stage.belay(['approve', 'rollout/db', '--zone', zone]);
  }
  await stage.finished();
  expect(await stage.images()).toEqual(['db:3', 'db:3', 'db:3']);
});

test.concurrent('belay restart restarts each pod once, and a restored rollout does not repeat it', async ({
  stage,
  expect,
}) => {
  const seen = await stage.open([statefulSet(), rollout()]);
  expect((await stage.belay(['restart', 'rollout/db'])).code).toBe(0);
  expect((await stage.belay(['status', 'rollout/db', '--wait'])).code).toBe(0);
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.mostPodsDown).toBe(1);

  const { annotations } = (await stage.get(StatefulRollouts, 'db')).metadata;
  await stage.delete(StatefulRollouts, 'db');
  await stage.apply({ ...rollout(), metadata: { name: 'db', annotations } });
  await stage.finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(await stage.list(Pods)).toHaveLength(3);
});
