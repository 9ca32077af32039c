import { Pods } from '../../src/kube/resources.ts';
import { rollout, statefulSet } from '../support/manifests.ts';
import { startMockApp } from '../support/mock-app.ts';
import { test } from '../support/stage.ts';

async function openWithLeader(stage, { replicas = 3, handover = false, ...spec } = {}) {
  const app = await startMockApp(stage.signal);
  const leader = { check: app.action('role', { expect: 'body.leads' }) };
  if (handover)
    leader.handover = app.action('handover', { http: { path: '/handover/$(leader.name)/$(successor.name)' } });
  const seen = await stage.open([statefulSet({ replicas }), rollout({ leader, maxUnavailable: '100%', ...spec })]);
  const system = { leader: seen.podsIn('zone-a')[0], yields: true };
  app.answer = ({ what, pod, rest }) => {
    if (what === 'handover' && system.yields) [system.leader] = rest;
    return { leads: pod === system.leader };
  };
  return { app, seen, system };
}

test.concurrent("the leader's zone goes last, and the leader alone", async ({ stage, expect }) => {
  const { seen, system } = await openWithLeader(stage, { replicas: 6 });
  await stage.setImage('db:2');
  await stage.finished();
  expect(seen.zoneOrder()).toEqual(['zone-b', 'zone-c', 'zone-a']);
  expect(seen.deletions.at(-1)).toMatchObject({ name: system.leader, alreadyDown: [] });
});

test.concurrent('a leader that moves in mid-rollout still goes last', async ({ stage, expect }) => {
  const { seen, system } = await openWithLeader(stage, { soak: '10m' });
  await stage.setImage('db:2');
  await stage.waitsFor('Soaking');
  [system.leader] = seen.podsIn('zone-c');
  await stage.setSpec({ soak: '0s' });
  await stage.finished();
  expect(seen.zoneOrder()).toEqual(['zone-b', 'zone-a', 'zone-c']);
});

test.concurrent('with no leader to be found, nothing restarts', async ({ stage, expect }) => {
  const seen = await stage.open([
    statefulSet(),
    rollout({ leader: { podSelector: { matchLabels: { role: 'primary' } } } }),
  ]);
  await stage.setImage('db:2');
  expect((await stage.waitsFor('LeaderUnknown')).message).toContain('role=primary');
  expect(seen.deleted()).toEqual([]);

  const [primary] = seen.podsIn('zone-b');
  await stage.patch(Pods, primary, { metadata: { labels: { role: 'primary' } } });
  await stage.finished();
  expect(seen.zoneOrder()).toEqual(['zone-a', 'zone-c', 'zone-b']);
});

test.concurrent('a pod that cannot say whether it leads is not taken for a follower', async ({ stage, expect }) => {
  const { app, seen } = await openWithLeader(stage);
  app.answer = ({ pod }) => (pod === 'db-1' ? 500 : { leads: pod === 'db-0' });
  await stage.setImage('db:2');
  expect((await stage.waitsFor('LeaderUnknown')).message).toContain('failed on db-1');
  expect(seen.deleted()).toEqual([]);
});

test.concurrent('the leader restarts only after handing over to an updated pod', async ({ stage, expect }) => {
  const { app, seen, system } = await openWithLeader(stage, { handover: true });
  const oldLeader = system.leader;
  await stage.setImage('db:2');
  await stage.finished();
  expect(app.callsTo('handover')).toMatchObject([{ pod: oldLeader, rest: [system.leader] }]);
  expect(seen.deleted().indexOf(system.leader)).toBeLessThan(2);
  expect(seen.deleted().at(-1)).toBe(oldLeader);
});

test.concurrent('if the lead does not move, the rollout halts with the leader alive', async ({ stage, expect }) => {
  const { seen, system } = await openWithLeader(stage, { handover: true });
  system.yields = false;
  await stage.setImage('db:2');
  await stage.status(({ message }) => message.includes('still leads'));
  await stage.setSpec({ waveTimeout: '1s' });
  expect((await stage.halted()).message).toContain(`${system.leader} was asked to hand over`);
  expect(seen.deleted()).not.toContain(system.leader);

  await stage.setImage('db:1');
  await stage.setSpec({ waveTimeout: '10m' });
  await stage.finished();
  expect(await seen.restarts()).toEqual({ ...seen.each(2), [system.leader]: 0 });
});
