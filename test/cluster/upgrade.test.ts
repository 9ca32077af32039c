// The built command carries on from what each earlier release stored. See test/upgrade for how that is recorded.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { StatefulRollouts } from '../../src/api/rollout/resource.ts';
import { StatefulServices } from '../../src/api/service/resource.ts';
import { ConfigMaps, Pods, StatefulSets } from '../../src/kube/resources.ts';
import { isBefore } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { linger } from '../support/manifests.ts';
import { observePods } from '../support/observer.ts';
import { BELAY, startProcess } from '../support/process.ts';
import { asInput, edited } from '../upgrade/manifests.ts';
import { startSandboxOf } from '../upgrade/sandbox.ts';
import { loadState, namespaceOf, readState, recordedReleases, restoreState } from '../upgrade/stored-state.ts';

// The records are of Kubernetes 1.34. An older controller spells a revision differently, and would make them all anew.
describe.skipIf(isBefore('1.34')).each(recordedReleases())('after an upgrade from %s', (release) => {
  const namespace = namespaceOf(release);
  const stored = loadState(release);
  const storedPods = stored.filter(({ kind }) => kind === 'Pod').map(({ metadata }) => metadata);
  const lifetime = new AbortController();
  let sandbox;
  let client;
  let operator;
  let seen;

  const get = (resource, name) => client.get(resource, { namespace, name });
  const start = (args, options) => startProcess(process.execPath, [...sandbox.args, ...args], options);
  const succeed = async (args, options) => {
    const { code, stderr } = await start(args, options).exited;
    expect(code, stderr).toBe(0);
  };
  const waitFor = (name) => ['status', name, '--wait', '--timeout', '2m'];
  /** By pod UIDs: how often each pod of a set has been replaced since the upgrade. */
  const restartsOf = async (set) =>
    Object.fromEntries(Object.entries(await seen.restarts()).filter(([name]) => name.startsWith(`${set}-`)));

  beforeAll(async () => {
    // Not the shared one, which may have had these UIDs before: the garbage collector remembers owners that are gone.
    sandbox = await startSandboxOf(BELAY, namespace);
    client = sandbox.client;
    await restoreState(sandbox.kubeconfig, stored);
    const uidsOf = (objects) => objects.map(({ metadata }) => metadata.uid);
    await eventually(async (expect) => expect(uidsOf(await readState(client, namespace))).toEqual(uidsOf(stored)));
    seen = await observePods(client, namespace, lifetime.signal);
    operator = start(['operator', '--no-leader-elect']);
    await operator.printed('operator ready');
  });

  afterAll(async () => {
    lifetime.abort();
    await operator?.stop();
    await sandbox?.stop();
  });

  test.concurrent('a rollout in mid-wave finishes, with one restart for each pod in all', async () => {
    const { current, configSources } = stored.find(
      ({ kind, metadata }) => kind === 'StatefulRollout' && metadata.name === 'midway',
    ).status;
    const leaving = storedPods.find(({ deletionTimestamp }) => deletionTimestamp).name;
    const [done] = current.restarted.filter((name) => name !== leaving);
    const untouched = ['midway-0', 'midway-1', 'midway-2'].find((name) => name !== done && name !== leaving);
    // The new operator must meet the wave while it is still under way.
    await eventually(async (expect) =>
      expect((await get(StatefulRollouts, 'midway')).status.configSources).not.toEqual(configSources),
    );
    await client.patch(Pods, { namespace, name: leaving }, linger(0));
    await succeed(waitFor('rollout/midway'));

    expect(await restartsOf('midway')).toEqual({ [done]: 0, [leaving]: 1, [untouched]: 1 });
    expect(seen.deletions.find(({ name }) => name === untouched).alreadyDown).not.toContain(leaving);
    const { history } = (await get(StatefulRollouts, 'midway')).status;
    expect(history).toMatchObject([{ revision: current.revision, result: 'Completed', waves: 3 }]);
  });

  test.concurrent('a halted rollout stays halted', async () => {
    const { code, stderr } = await start(waitFor('rollout/halted')).exited;
    expect(code, stderr).toBe(1);
    expect((await get(StatefulRollouts, 'halted')).status).toMatchObject({ phase: 'Halted', reason: 'WaveTimedOut' });
    expect(await restartsOf('halted')).toEqual({ 'halted-0': 0, 'halted-1': 0 });
  });

  test.concurrent('linked services keep their objects, and a change still reaches only who reads it', async () => {
    const contentOf = (objects) =>
      objects
        .filter(({ metadata }) => /^(provider|consumer)/.test(metadata.name))
        .map(({ kind, metadata: { name, uid }, spec, data }) => ({ kind, name, uid, spec, data }));
    await succeed(waitFor('statefulservice/provider'));
    await succeed(waitFor('statefulservice/consumer'));
    // A later Kubernetes may default more fields.
    expect(contentOf(await readState(client, namespace))).toMatchObject(contentOf(stored));

    await client.patch(StatefulServices, { namespace, name: 'provider' }, { spec: { properties: { limit: 2 } } });
    await succeed(waitFor('statefulservice/provider'));
    await succeed(waitFor('statefulservice/consumer'));
    expect(await restartsOf('provider')).toEqual({ 'provider-0': 0, 'provider-1': 0 });
    expect(await restartsOf('consumer')).toEqual({ 'consumer-0': 1 });
  });

  test.concurrent('an open changeset is continued, and reverted to before its first run', async () => {
    await succeed(['apply', '-f', '-', '-c', 'open'], asInput(edited('third', 'Parallel')));
    expect((await get(ConfigMaps, 'edited')).data).toEqual({ value: 'third' });

    await succeed(['revert', 'open', '--wait']);
    expect((await get(ConfigMaps, 'edited')).data).toEqual({ value: 'first' });
    expect(await get(ConfigMaps, 'created')).toBeUndefined();
    expect((await get(StatefulSets, 'edited')).spec.podManagementPolicy).toBe('OrderedReady');
    expect(await restartsOf('edited')).toEqual({ 'edited-0': 0 });
  });

  test.concurrent('an adopted set stays at rest, and is disowned to what it was', async () => {
    await succeed(waitFor('rollout/adopted'));
    await succeed(['disown', 'rollout/adopted']);
    const { spec } = await get(StatefulSets, 'adopted');
    expect(spec.updateStrategy).toEqual({ type: 'RollingUpdate', rollingUpdate: { partition: 1 } });
    // The garbage collector removes the rollout's budget and key, once it has discovered the CRD.
    await eventually(async (expect) => {
      const left = (await readState(client, namespace)).filter(({ metadata }) => metadata.name.startsWith('adopted'));
      const marks = left.flatMap(({ metadata }) => Object.keys({ ...metadata.labels, ...metadata.annotations }));
      expect(marks.filter((key) => key.startsWith('belay.dev/'))).toEqual([]);
    });
    expect(await restartsOf('adopted')).toEqual({ 'adopted-0': 0 });
  });
});
