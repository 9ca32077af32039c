import { describe } from 'vitest';
import { Changesets } from '../../src/api/changeset.ts';
import { ConfigMaps, namespaced, Pods, Services, StatefulSets } from '../../src/kube/resources.ts';
import { Claims } from '../../src/workload/claims.ts';
import { deployment, job, service, test } from '../support/changesets.ts';
import { claimSizes, claimTemplate, database, databaseIsReady, podsOf, survivors } from '../support/database.ts';
import { configMap, rollout, statefulSet } from '../support/manifests.ts';

const Jobs = namespaced('batch/v1', 'Job', 'jobs');
const withClaim = (options, spec) => database({ volumeClaimTemplates: [claimTemplate(options)], ...spec });

describe.concurrent("a StatefulSet's immutable fields", () => {
  test('a version label in a claim template changes and reverts with no restart', async ({
    cli,
    stage,
    namespace,
    expect,
  }) => {
    await cli.kubectl(['apply', '-f', '-'], [withClaim({ labels: { version: '1' } }), service()]);
    const original = await databaseIsReady(namespace);
    const before = await survivors(namespace);
    const next = [withClaim({ labels: { version: '2' } }), service({ port: 81 })];
    expect((await cli.plan(next)).stdout).toMatch(
      /replace-owner +StatefulSet\/db\s+To change volumeClaimTemplates.*orphaned/,
    );

    await cli.apply(next, '-c', 'upgrade', '--wait');
    const upgraded = await databaseIsReady(namespace);
    expect(upgraded.spec.volumeClaimTemplates[0].metadata.labels).toEqual({ version: '2' });
    expect(await podsOf(upgraded)).toHaveLength(3);
    await cli.kubectl(['apply', '-f', '-'], next);

    await cli.run('revert', 'upgrade', '--wait');
    expect((await stage.get(StatefulSets, 'db')).spec).toEqual(original.spec);
    expect((await stage.get(Services, 'db')).spec.ports).toMatchObject([{ port: 80 }]);
    expect(await survivors(namespace)).toEqual(before);
  });

  test('policy and service name change with the live replica count', async ({ cli, stage, namespace, expect }) => {
    const persistentVolumeClaimRetentionPolicy = { whenScaled: 'Delete' };
    const common = { replicas: undefined, persistentVolumeClaimRetentionPolicy };
    await cli.apply(database({ ...common, podManagementPolicy: 'OrderedReady' }), '-c', 'install');
    await cli.kubectl(['scale', 'statefulset/db', '--replicas=2']);
    await databaseIsReady(namespace);
    const before = await survivors(namespace);
    const { stdout } = await cli.apply(database({ ...common, serviceName: 'peers' }), '-c', 'change', '--wait');
    expect(stdout).toContain('No StatefulRollout covers this set, so its pods will not be updated');
    const { spec } = await stage.get(StatefulSets, 'db');
    expect(spec).toMatchObject({ replicas: 2, serviceName: 'peers', podManagementPolicy: 'Parallel' });
    expect(await survivors(namespace)).toEqual(before);

    // The set has a new UID each time, and is still the one that the first changeset made.
    await cli.run('revert', 'change');
    await cli.run('revert', 'install');
    expect(await stage.list(Pods)).toEqual([]);
    expect(await stage.list(Claims)).toHaveLength(2);
  });

  test.for(['Parallel', 'OrderedReady'])(
    'under %s, an added claim reaches every pod, with one down at most',
    async (podManagementPolicy, { cli, stage, expect }) => {
      const set = statefulSet({ spec: { podManagementPolicy, volumeClaimTemplates: [claimTemplate()] } });
      const pods = await stage.open([set, rollout({ maxUnavailable: '100%' })]);
      const next = structuredClone(set);
      next.spec.volumeClaimTemplates.push(claimTemplate({ name: 'wal' }));
      expect((await cli.failing.apply(next, '--force-conflicts')).stderr).toMatch(/lack wal.*--allow-new-claims/);

      const { stdout } = await cli.apply(next, '--force-conflicts', '--allow-new-claims', '--wait');
      expect(stdout).not.toContain('No StatefulRollout');
      for (const { spec } of await stage.list(Pods)) expect(spec.volumes.map(({ name }) => name)).toContain('wal');
      expect(await pods.restarts()).toEqual(pods.each(1));
      expect([pods.deleted(), pods.mostPodsDown]).toEqual([['db-0', 'db-1', 'db-2'], 1]);
    },
  );

  test('growth on a class that cannot expand is refused before any write', async ({
    cli,
    stage,
    namespace,
    expect,
  }) => {
    await cli.kubectl(['apply', '-f', '-'], withClaim({ storageClassName: 'fixed' }, { replicas: 1 }));
    const { metadata } = await databaseIsReady(namespace);
    const grown = withClaim({ storageClassName: 'fixed', size: '15Gi' }, { replicas: 1 });
    expect((await cli.failing.apply([configMap({}), grown])).stderr).toMatch(/data-db-0 cannot grow .* fixed/);
    expect((await stage.get(StatefulSets, 'db')).metadata.uid).toBe(metadata.uid);
    expect([await stage.list(Changesets), await stage.get(ConfigMaps, 'cfg')]).toEqual([[], undefined]);
  });

  test('a revert leaves grown claims grown, says so, and undoes the rest', async ({
    cli,
    stage,
    namespace,
    expect,
  }) => {
    await cli.apply([database(), configMap({ a: '1' })], '--wait');
    const before = await survivors(namespace);
    await cli.apply([withClaim({ size: '15Gi' }), configMap({ a: '2' })], '-c', 'grow', '--wait');
    expect((await stage.list(Claims)).map(({ status }) => status.capacity.storage)).toEqual(['15Gi', '15Gi', '15Gi']);

    expect((await cli.run('revert', 'grow')).stdout).toMatch(/data-db-0\s+It stays grown, at 15Gi/);
    expect(await claimSizes(namespace)).toEqual(['15Gi', '15Gi', '15Gi']);
    expect((await stage.get(StatefulSets, 'db')).spec.volumeClaimTemplates).toMatchObject([
      { spec: { resources: { requests: { storage: '10Gi' } } } },
    ]);
    expect((await stage.get(ConfigMaps, 'cfg')).data).toEqual({ a: '1' });
    expect(await survivors(namespace)).toEqual(before);
  });

  test("a ReplicaSet's new selector, or an invalid successor, is refused with the workload untouched", async ({
    cli,
    stage,
    expect,
  }) => {
    await cli.apply([database({ replicas: 1 }), { ...deployment(), kind: 'ReplicaSet' }]);
    const { metadata } = await stage.get(StatefulSets, 'db');
    const moved = { ...deployment({ name: 'other' }), kind: 'ReplicaSet', metadata: { name: 'web' } };
    expect((await cli.failing.apply(moved, '--allow-replace')).stderr).toContain('spec.selector: with another');
    expect(await cli.failing.apply(database({ podManagementPolicy: 'Sideways' }))).toMatchObject({ code: 2 });
    expect((await stage.get(StatefulSets, 'db')).metadata.uid).toBe(metadata.uid);
  });
});

describe.concurrent('other immutable objects', () => {
  test('a finished Job is replaced, pods and all, and comes back on revert', async ({ cli, stage, expect }) => {
    await cli.apply(job(), '--wait');
    const { stdout } = await cli.apply(job({ image: 'migrate:2' }), '-c', 'next', '--wait');
    expect(stdout).toMatch(/replace +Job\/migrate/);
    expect(await stage.images()).toEqual(['migrate:2']);
    await cli.run('revert', 'next', '--wait');
    expect(await stage.images()).toEqual(['migrate:1']);
    expect((await cli.apply(job())).stdout).toContain('Nothing to change');
  });

  test('a running Job is replaced only with the flag, and never by one that cannot start', async ({
    cli,
    stage,
    expect,
  }) => {
    await cli.apply(job({ image: 'migrate:unready' }));
    const { metadata } = await stage.get(Jobs, 'migrate');
    expect((await cli.failing.apply(job())).stderr).toMatch(/stops its running pods.*--allow-replace/);
    const homeless = job({ pod: { serviceAccountName: 'nobody' } });
    expect((await cli.failing.apply(homeless, '--allow-replace')).stderr).toContain('no such ServiceAccount');
    expect((await stage.get(Jobs, 'migrate')).metadata.uid).toBe(metadata.uid);
    await cli.apply(job(), '--allow-replace', '--wait');
    expect(await stage.images()).toEqual(['migrate:1']);
  });

  test('an immutable ConfigMap needs no flag, and a Service does', async ({ cli, stage, expect }) => {
    const frozen = (data) => ({ ...configMap(data), immutable: true });
    await cli.apply([frozen({ a: '1' }), service({ type: 'NodePort' })]);
    const original = await stage.get(Services, 'db');
    const next = [frozen({ b: '2' }), service({ clusterIP: 'None' })];
    expect((await cli.failing.apply(next)).stderr).toMatch(/^error: .*Service\/db.*--allow-replace.*\n$/);
    await cli.apply(next, '--allow-replace', '-c', 'next');
    expect((await stage.get(ConfigMaps, 'cfg')).data).toEqual({ b: '2' });
    expect((await stage.get(Services, 'db')).spec.clusterIP).toBe('None');
    await cli.run('revert', 'next');
    expect((await stage.get(ConfigMaps, 'cfg')).data).toEqual({ a: '1' });
    expect((await stage.get(Services, 'db')).spec).toEqual(original.spec);
  });

  test('no flag replaces a claim', async ({ cli, expect }) => {
    const claim = (options) => ({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', ...claimTemplate(options) });
    await cli.apply(claim(), '--wait');
    const { stderr } = await cli.failing.apply(claim({ storageClassName: 'fixed' }), '--allow-replace');
    expect(stderr).toContain('would lose its data, and no flag allows that');
  });
});
