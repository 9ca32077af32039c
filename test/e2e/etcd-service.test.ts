import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { Pods } from '../../src/kube/resources.ts';
import { apply } from '../support/cluster.ts';
import { useEtcd } from '../support/etcd.ts';
import { changeService, serviceStatus } from '../support/services.ts';
import { test } from '../support/stage.ts';
import { createVolumes } from '../support/volumes.ts';

test('etcd bootstraps, grows to five and shrinks back, with no write lost and no founder restarted', async ({
  stage,
  spawnBelay,
}) => {
  await stage.belay(['install', '--crds-only']);
  spawnBelay(['operator', '-n', stage.namespace, '--allow-exec']);
  await createVolumes(stage.namespace, { statefulSet: 'etcd', replicas: 5 });
  await apply(
    stage.namespace,
    await readFile(new URL('../../examples/etcd-service/etcd.yaml', import.meta.url), 'utf8'),
  );
  const ready = () => serviceStatus(stage, 'UpToDate', 'etcd', { timeout: 180_000, interval: 300 });
  const containerRestarts = async () =>
    (await stage.list(Pods)).map(({ status }) => status.containerStatuses[0].restartCount);
  await ready();
  const seen = await stage.observe();
  const atFirst = await containerRestarts();
  const user = useEtcd(stage, 'etcd');
  await user.canWrite();

  for (const replicas of [5, 3]) {
    await changeService(stage, { replicas }, 'etcd');
    await ready();
    await user.canWrite();
    expect(new Set(await user.members())).toEqual(new Set(Array.from({ length: replicas }, (_, n) => `etcd-${n}`)));
  }
  expect(await user.lostWrites()).toEqual([]);
  expect(await seen.restarts()).toEqual({ 'etcd-0': 0, 'etcd-1': 0, 'etcd-2': 0 });
  expect(await containerRestarts()).toEqual(atFirst);
  console.log(`etcd service: ${user.acknowledged.length} writes acknowledged, none lost; ${user.failed} failed`);
});
