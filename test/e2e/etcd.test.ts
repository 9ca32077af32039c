import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { ConfigMaps, StatefulSets } from '../../src/kube/resources.ts';
import { apply } from '../support/cluster.ts';
import { useEtcd } from '../support/etcd.ts';
import { test } from '../support/stage.ts';
import { createVolumes } from '../support/volumes.ts';

const example = (name) => readFile(new URL(`../../examples/etcd/${name}`, import.meta.url), 'utf8');

test('five-member etcd keeps its quorum and its writes through good changes and a bad one', {
  timeout: 600_000,
}, async ({ stage, spawnBelay }) => {
  await stage.belay(['install', '--crds-only']);
  spawnBelay(['operator', '-n', stage.namespace, '--allow-exec']);
  await createVolumes(stage.namespace, { statefulSet: 'etcd', replicas: 5 });
  for (const file of ['etcd.yaml', 'rollout.yaml']) await apply(stage.namespace, await example(file));
  await stage.finished('etcd');
  const seen = await stage.observe();
  const user = useEtcd(stage, 'etcd-client');
  await user.canWrite();
  const setConfig = (data) => stage.patch(ConfigMaps, 'etcd', { data });

  const changes = [
    () => setConfig({ ETCD_SNAPSHOT_COUNT: '20000' }),
    () => stage.patch(StatefulSets, 'etcd', { spec: { template: { spec: { terminationGracePeriodSeconds: 20 } } } }),
  ];
  for (const [index, change] of changes.entries()) {
    await change();
    await stage.finished('etcd');
    expect(await seen.restarts()).toEqual(seen.each(index + 1));
    expect(seen.deletions.at(-1)).toMatchObject({ name: user.leaders.at(-2), alreadyDown: [] });
  }

  const leader = user.leaders.at(-1);
  await setConfig({ ETCD_LISTEN_PEER_URLS: 'http://0.0.0.0:2390' });
  await stage.waitsFor('HandoverFailed', 'etcd');
  await stage.setSpec({ waveTimeout: '1s' }, 'etcd');
  const halted = await stage.belay(['status', 'rollout/etcd', '--wait']);
  expect(halted).toMatchObject({ code: 1, stderr: expect.stringContaining('Halted') });
  expect(await seen.restarts()).toEqual({ ...seen.each(3), [leader]: 2 });
  await user.canWrite();

  await setConfig({ ETCD_LISTEN_PEER_URLS: 'http://0.0.0.0:2380' });
  await stage.setSpec({ waveTimeout: '5m' }, 'etcd');
  await stage.finished('etcd');
  expect(await seen.restarts()).toEqual({ ...seen.each(4), [leader]: 2 });

  await user.canWrite();
  expect(await user.lostWrites()).toEqual([]);
  expect(seen.mostPodsDown).toBeLessThanOrEqual(2);
  expect(seen.mostZonesDown).toBe(1);
  console.log(`etcd: ${user.acknowledged.length} writes acknowledged, none lost; ${user.failed} failed`);
});
