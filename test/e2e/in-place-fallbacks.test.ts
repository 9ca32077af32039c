// Changes that a method would appear to make, though the process would never get them. Every method is turned on.
import { beforeAll } from 'vitest';
import { parseQuantity } from '../../src/kube/quantity.ts';
import { ConfigMaps, Nodes, Pods } from '../../src/kube/resources.ts';
import { enforce } from '../support/admission.ts';
import { client, kubectl, until } from '../support/cluster.ts';
import { budget } from '../support/manifests.ts';
import { answers, MiB, prepareLab, test } from '../support/real-pods.ts';
import { IMAGES, RELOAD_SETTINGS, reloadingSet, settings } from '../support/reloading-app.ts';

const update = { relabel: { labels: ['*'] }, reload: [RELOAD_SETTINGS], resize: true, image: 'InPlace' };

beforeAll(prepareLab);

const single = (options) => reloadingSet({ replicas: 1, ...options });
const valueFrom = (source) => ({ env: [{ name: 'VALUE', valueFrom: source }] });
const CONFIG = { name: 'db', configMap: { name: 'db' } };
const CONFIG_MOUNT = { name: 'db', mountPath: '/etc/db' };
const VALUE_MOUNT = { name: 'value', mountPath: '/value' };

/** Options for a process whose VALUE is what the file `value` of this volume held as it started. */
const valueIn = (volume, pod) => ({
  container: {
    command: ['sh', '-c', 'VALUE=$(cat /value/value) exec node /server.mjs'],
    volumeMounts: [CONFIG_MOUNT, VALUE_MOUNT],
  },
  pod: { volumes: [CONFIG, { name: 'value', ...volume }], ...pod },
});

function copiedByInit(file, image = IMAGES[0]) {
  const init = {
    name: 'copy',
    image,
    command: ['cp', file, '/value/value'],
    volumeMounts: [CONFIG_MOUNT, VALUE_MOUNT],
  };
  return valueIn({ emptyDir: {} }, { initContainers: [init] });
}

async function expectRecreated({ stage, expect }, before, why, taken) {
  expect((await stage.finished()).history[0]).toMatchObject({ restarted: 1, methods: { Recreate: 1 } });
  // Without a probe, Ready comes before the server listens.
  const [after] = await until(async () => (await answers(stage)).filter(({ process }) => process));
  expect(after).toMatchObject(taken);
  expect(after.uid).not.toBe(before.uid);
  await until(async () => (await stage.events('UpdatingPods')).some(({ message }) => message.includes(why)));
}

const VERSION = { fieldRef: { fieldPath: "metadata.labels['version']" } };
const versionIn = (pod) => valueIn({ downwardAPI: { items: [{ path: 'value', ...VERSION }] } }, pod);
const hasVersion = { matchExpressions: [{ key: 'version', operator: 'Exists' }] };
const peers = { topologyKey: 'kubernetes.io/hostname', labelSelector: hasVersion };

test.concurrent.for([
  ['reaches the variable VALUE', valueFrom(VERSION)],
  ['PodDisruptionBudget/mine selects by it', versionIn(), budget({ maxUnavailable: 1, selector: hasVersion })],
  [
    'an affinity rule selects by it',
    versionIn({ affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [peers] } } }),
  ],
  [
    'a spread rule selects by it',
    versionIn({ topologySpreadConstraints: [{ ...peers, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }] }),
  ],
])('a label gets to the process: %s', async ([why, options, ...others], { stage, open, expect }) => {
  const setOf = (version) => single({ ...options, labels: { version } });
  const [before] = await open([settings({}), setOf('1'), ...others], { update });
  await stage.apply(setOf('2'));
  await expectRecreated({ stage, expect }, before, why, { env: '2' });
});

const bySubPath = { container: { volumeMounts: [{ name: 'db', mountPath: '/etc/db/db.conf', subPath: 'db.conf' }] } };

test.concurrent.for([
  ['reaches a variable', 'setting', valueFrom({ configMapKeyRef: { name: 'db', key: 'db.conf' } }), '{"setting":2}'],
  ['reaches a subPath mount', 'setting', bySubPath],
  ['reaches an init container', 'setting', copiedByInit('/etc/db/db.conf'), '{"setting":2}'],
  ['the restartIf of reload "settings" passes', 'fixed', {}],
])('a setting gets to the process: %s', async ([why, key, options, env], { stage, open, expect }) => {
  const [before] = await open([settings({ [key]: 1 }), single(options)], { update });
  await stage.apply(settings({ [key]: 2 }));
  await expectRecreated({ stage, expect }, before, why, { config: { [key]: 2 }, ...(env && { env }) });
});

test.concurrent('a setting gets to the process: it is immutable', async ({ stage, open, expect }) => {
  const immutable = (setting) => ({ ...settings({ setting }), immutable: true });
  const [before] = await open([immutable(1), single()], { update });
  await stage.delete(ConfigMaps, 'db');
  await stage.apply(immutable(2));
  await expectRecreated({ stage, expect }, before, 'it is immutable', { config: { setting: 2 } });
});

test.concurrent.for([
  ['an init container does not run again', (image) => copiedByInit('/etc/image', image), { env: IMAGES[1] }],
  [
    'no readiness or startup probe',
    (image) => ({ image, container: { readinessProbe: undefined } }),
    { image: IMAGES[1] },
  ],
])('an image gets to the process: %s', async ([why, optionsOf, taken], { stage, open, expect }) => {
  const [before] = await open([settings({}), single(optionsOf(IMAGES[0]))], { update });
  await stage.apply(single(optionsOf(IMAGES[1])));
  await expectRecreated({ stage, expect }, before, why, taken);
});

test.concurrent('a size gets to the process: it reaches a variable', async ({ stage, open, expect }) => {
  const setOf = (memory) => single({ memory, ...valueFrom({ resourceFieldRef: { resource: 'limits.memory' } }) });
  const [before] = await open([settings({}), setOf('128Mi')], { update });
  await stage.apply(setOf('192Mi'));
  const taken = { memory: 192 * MiB, env: String(192 * MiB) };
  await expectRecreated({ stage, expect }, before, 'reaches the variable VALUE', taken);
});

// Each of these gets in the way of a resize, and gives the size in MiB to ask for.

async function forbidResizing(stage, { metadata }) {
  const rule = { apiGroups: [''], resources: ['pods/resize'], operations: ['UPDATE'] };
  await enforce(
    stage,
    rule,
    () => false,
    () => client.patch(Pods, metadata, {}, { subresource: 'resize', dryRun: true }),
  );
  return 192;
}

/** It leaves room on each node for the tests that run beside this one. */
async function crowdNode({ namespace }, { spec: { nodeName } }) {
  const { status } = await client.get(Nodes, { name: nodeName });
  const size = Math.ceil(0.51 * Number(parseQuantity(status.allocatable.memory) / parseQuantity('1Mi')));
  const idle = { name: 'idle', image: 'lab.invalid/pause:1', resources: { requests: { memory: `${size}Mi` } } };
  const spec = { nodeName, terminationGracePeriodSeconds: 0, containers: [idle] };
  const { metadata } = await client.create(Pods, {
    metadata: { namespace, name: 'neighbour', labels: { app: 'other' } },
    spec,
  });
  await until(async () => (await client.get(Pods, metadata)).status.phase === 'Running');
  return size;
}

async function useMoreThanTheNewLimit({ namespace }) {
  const fill = ['dd', 'if=/dev/zero', 'of=/dev/shm/ballast', 'bs=1M', 'count=62'];
  const { code, stderr } = await kubectl(['-n', namespace, 'exec', 'db-0', '--', ...fill]);
  if (code !== 0) throw new Error(stderr);
  return 60;
}

test.concurrent.for([
  ['the resize is refused', forbidResizing],
  ['the resize is deferred', crowdNode],
  ['the resize failed', useMoreThanTheNewLimit],
])('a size gets to the process: %s', async ([why, obstruct], { stage, open, expect }) => {
  const [before] = await open([settings({}), single()], { update });
  const size = await obstruct(stage, await stage.get(Pods, 'db-0'));
  await stage.apply(single({ memory: `${size}Mi` }));
  await expectRecreated({ stage, expect }, before, why, { memory: size * MiB });
});
