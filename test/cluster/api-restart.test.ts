import { expect, onTestFinished } from 'vitest';
import { installCrds } from '../../src/api/install.ts';
import { Pods } from '../../src/kube/resources.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { startApiProxy } from '../support/api-proxy.ts';
import { belay, kubectl, test, until } from '../support/cluster.ts';
import { rollout, statefulSet } from '../support/manifests.ts';
import { observePods } from '../support/observer.ts';

test('if the API server is killed between two deletions of a wave, the rollout finishes under its successor', async ({
  spawnBelay,
}) => {
  const sandbox = await startSandbox({ prepare: installCrds });
  onTestFinished(() => sandbox.stop());
  const { client, kubeconfig, signal } = sandbox;
  const roll = async (image) => {
    const items = [statefulSet({ replicas: 6, image }), rollout({ maxUnavailable: '100%' })];
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    expect(await kubectl(['apply', '-f', '-'], { kubeconfig, input })).toMatchObject({ code: 0 });
  };
  const finished = async () =>
    expect(await belay(['status', 'rollout/db', '--wait', '--timeout', '3m'], { kubeconfig })).toMatchObject({
      code: 0,
    });
  const proxy = await startApiProxy(client, signal);
  // With election it would rightly exit if the outage outlasted its lease, and be restarted by its Deployment.
  const operator = spawnBelay(['operator', '--no-leader-elect'], { kubeconfig: proxy.kubeconfig });
  await operator.printed('operator ready');
  await roll('db:1');
  await finished();
  const seen = await observePods(client, 'default', signal);

  let deletions = 0;
  let outage;
  const restart = async () => {
    await until(() => seen.deletions.length === 1);
    await sandbox.restartApi(() => operator.printed('watch interrupted'));
    // The operator is let back in only once the observer is watching again.
    const marker = { metadata: { annotations: { marker: 'back' } } };
    const marked = await client.patch(Pods, { namespace: 'default', name: seen.podsIn('zone-c')[0] }, marker);
    await until(() => seen.pod(marked.metadata.name)?.metadata.annotations?.marker);
    proxy.intercept = () => undefined;
  };
  proxy.intercept = ({ method, resource }) => {
    if (method === 'DELETE' && resource === 'pods' && ++deletions === 2) outage = restart();
    return outage && { code: 502, body: '' };
  };
  await roll('db:2');
  await until(() => outage !== undefined);
  await outage;

  await finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.mostZonesDown).toBe(1);
});
