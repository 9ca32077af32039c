import { describe } from 'vitest';
import { Changesets } from '../../src/api/changeset.ts';
import { ConfigMaps, Pods } from '../../src/kube/resources.ts';
import { isReady } from '../../src/workload/pod.ts';
import { failure } from '../support/api-proxy.ts';
import { asYaml, deployment, job, service, test } from '../support/changesets.ts';
import { belay } from '../support/cluster.ts';
import { database } from '../support/database.ts';
import { configMap, rollout, statefulSet } from '../support/manifests.ts';

describe.concurrent('--wait', () => {
  test('returns when the pods of each kind of workload are ready, and not before', async ({ cli, stage, expect }) => {
    const slow = (name) => {
      const manifest = deployment({ name });
      manifest.spec.template.metadata.annotations = { 'sandbox.belay.dev/startup': '1500' };
      return manifest;
    };
    const controller = { ...slow('rc'), apiVersion: 'v1', kind: 'ReplicationController' };
    controller.spec.selector = { app: 'rc' };
    const workloads = [
      slow('web'),
      { ...slow('agent'), kind: 'DaemonSet' },
      controller,
      { ...slow('db'), kind: 'StatefulSet' },
    ];
    await Promise.all(
      workloads.map(async (workload) => {
        await cli.apply(workload, '--wait');
        const pods = (await stage.list(Pods)).filter(({ metadata }) => metadata.labels.app === workload.metadata.name);
        expect(pods.map(isReady)).toEqual(Array(workload.kind === 'DaemonSet' ? 6 : 1).fill(true));
      }),
    );
  });

  test('an OnDelete set is not done while an old pod runs', async ({ cli, stage, expect }) => {
    const db = (image) => database({ image, replicas: 1, updateStrategy: { type: 'OnDelete' } });
    await cli.apply(db('db:1'), '--wait');
    const { code, output } = await cli.failing.apply(db('db:2'), '-c', 'next', '--wait', '--timeout', '3s');
    expect(code).toBe(3);
    expect(output).toContain('No StatefulRollout covers this set');
    expect((await cli.run('status', 'changeset/next')).stdout).toMatch(/Progressing +0 of 1 pods are updated/);
    await stage.delete(Pods, 'db-0');
    await cli.run('status', 'changeset/next', '--wait');
    expect(await stage.images()).toEqual(['db:2']);
  });

  test('includes the rollout that a ConfigMap sets off', async ({ cli, stage, expect }) => {
    await cli.apply(configMap({ a: '1' }));
    const pods = await stage.open([
      statefulSet({ container: { envFrom: [{ configMapRef: { name: 'cfg' } }] } }),
      rollout(),
    ]);
    await cli.apply(configMap({ a: '2' }), '--wait');
    expect(await pods.restarts()).toEqual(pods.each(1));
    expect((await stage.list(Pods)).map(isReady)).toEqual([true, true, true]);
  });
});

describe.concurrent('--atomic', () => {
  test('reverts when a Job fails', async ({ cli, stage, expect }) => {
    await cli.apply(configMap({ a: '1' }));
    const next = [configMap({ a: '2' }), job({ image: 'migrate:crash', backoffLimit: 0 })];
    const { code, stderr } = await cli.failing.apply(next, '--atomic');
    expect(code).toBe(1);
    expect(stderr).toMatch(/Job\/migrate: it has failed \(BackoffLimitExceeded\)\nChangeset \S+ was reverted\./);
    expect([(await stage.get(ConfigMaps, 'cfg')).data, await stage.list(Pods)]).toEqual([{ a: '1' }, []]);
  });

  test('reverts when a rollout halts, which leaves the other pods untouched', async ({ cli, stage, expect }) => {
    await cli.apply(statefulSet());
    const pods = await stage.open([rollout({ waveTimeout: '3s' })]);
    const { stderr } = await cli.failing.apply(statefulSet({ image: 'db:crash' }), '--atomic');
    expect(stderr).toMatch(/StatefulRollout\/db: Halted[^]*was reverted/);
    await stage.finished();
    expect(await stage.images()).toEqual(['db:1', 'db:1', 'db:1']);
    expect(new Set(pods.deleted()).size).toBe(1);
  });

  test('reverts the earlier steps when the server refuses a later one', async ({ stage, namespace, expect }) => {
    const proxy = await stage.proxy();
    const denial = failure(403, 'not today');
    proxy.intercept = ({ method, resource, query }) =>
      method === 'PATCH' && resource === 'deployments' && !query.dryRun && denial;
    const options = { input: asYaml([deployment(), configMap({}), service()]), kubeconfig: proxy.kubeconfig };
    const { stderr } = await belay(['apply', '-n', namespace, '-f', '-', '--atomic'], options);
    expect(stderr).toMatch(/stdin:1: Deployment\/web: not today\nChangeset \S+ was reverted\./);
    expect(await stage.get(ConfigMaps, 'cfg')).toBeUndefined();
    expect(await stage.list(Changesets)).toMatchObject([{ status: { phase: 'Reverted' } }]);
  });
});
