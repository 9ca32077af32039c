// The cluster of the tests: the shared sandbox in the `cluster` project, and real containers in `e2e`.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { inject, test as base } from 'vitest';
import { KubeClient } from '../../src/kube/client/client.ts';
import { controllerReference } from '../../src/kube/objects.ts';
import { Namespaces } from '../../src/kube/resources.ts';
import { namespaceIsUsable } from '../../src/sandbox/namespace.ts';
import { BELAY, startProcess } from './process.ts';
import { toolPath } from './tools.ts';

export { eventually } from './eventually.ts';
export { until } from './until.ts';

export const kubeconfig = inject('kubeconfig') ?? process.env.BELAY_E2E_KUBECONFIG;
if (!kubeconfig) throw new Error('These tests have no cluster. Run them with `npm run test:e2e`.');

export const client = KubeClient.connect({ kubeconfig });

const { minor } = await client.request({ method: 'GET', path: '/version' });
/** For tests of what the oldest supported Kubernetes lacks. */
export const isBefore = (version) => Number(minor) < Number(version.split('.')[1]);
export const lacksResize = isBefore('1.33');

/**
 * Vitest's `test` with two fixtures, which are safe in concurrent tests and are cleaned up afterwards:
 *
 *     test.concurrent('...', async ({ namespace, spawnBelay, expect }) => { ... });
 */
export const test = base.extend<{ namespace: string; spawnBelay: typeof spawnBelay }>({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern.
  namespace: async ({}, use) => {
    const namespace = await createNamespace();
    await use(namespace);
    // Emptying a namespace costs more than most tests do, and a sandbox is thrown away whole.
    if (!inject('kubeconfig')) await deleteNamespace(namespace);
  },
  // oxlint-disable-next-line no-empty-pattern
  spawnBelay: async ({}, use) => {
    const started = [];
    await use((args, options) => {
      started.push(spawnBelay(args, options));
      return started.at(-1);
    });
    await Promise.all(started.map((running) => running.stop('SIGKILL')));
  },
});

/** Gives the name of a new namespace that is ready for pods. */
export async function createNamespace() {
  const name = `test-${randomBytes(5).toString('hex')}`;
  await client.create(Namespaces, { metadata: { name } });
  await namespaceIsUsable(client, name);
  return name;
}

/** The owner references by which a cluster-wide object goes with this namespace. */
export async function ownedByNamespace(name) {
  return [controllerReference(Namespaces, await client.get(Namespaces, { name }))];
}

/** Does not wait for the contents to go. */
export async function deleteNamespace(name) {
  const namespace = await client.get(Namespaces, { name });
  if (!namespace || namespace.metadata.deletionTimestamp) return;
  await client.delete(Namespaces, { name }, { uid: namespace.metadata.uid });
}

// `belay`, `kubectl` and `helm` take `{input, env, cwd, kubeconfig}` and give `{code, stdout, stderr}`. None of them
// throws for a failure: check the code.

export function belay(args, options) {
  return spawnBelay(args, options).exited;
}

/** Leaves dist/belay.js running; see `startProcess`. The fixture of the same name also stops it. */
export function spawnBelay(args, options) {
  return startOnCluster([process.execPath, BELAY], args, options);
}

export async function kubectl(args, options) {
  return (await spawnKubectl(args, options)).exited;
}

export async function spawnKubectl(args, options) {
  return startOnCluster([await toolPath('kubectl')], args, options);
}

/** Helm 4, unless `major` is 3. */
export async function helm(args, options) {
  return startOnCluster([await toolPath(options?.major === 3 ? 'helm3' : 'helm')], args, options).exited;
}

/** `kubectl apply` of YAML text or of objects, for setting a test up. It throws if that fails. */
export async function apply(namespace, manifests) {
  const input =
    typeof manifests === 'string'
      ? manifests
      : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [manifests].flat() });
  const { code, stderr } = await kubectl(['apply', '--namespace', namespace, '--filename', '-'], { input });
  if (code !== 0) throw new Error(`kubectl apply failed: ${stderr}`);
}

function startOnCluster([file, ...leading], args, options = {}) {
  const chosen = options.kubeconfig ?? kubeconfig;
  // Caches and settings stay out of the user's home, and go when the cluster does.
  const home = path.join(path.dirname(kubeconfig), 'belay-test-home');
  const env = {
    KUBECONFIG: chosen,
    KUBECACHEDIR: path.join(home, 'kubectl'),
    KUBERC: 'off',
    HELM_CACHE_HOME: path.join(home, 'helm/cache'),
    HELM_CONFIG_HOME: path.join(home, 'helm/config'),
    HELM_DATA_HOME: path.join(home, 'helm/data'),
    ...options.env,
  };
  return startProcess(file, [...leading, '--kubeconfig', chosen, ...args], { ...options, env });
}
