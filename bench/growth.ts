import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { startApiProxy } from '../test/support/api-proxy.ts';
import { configMap, rollout, statefulSet } from '../test/support/manifests.ts';
import { BELAY, run } from '../test/support/process.ts';
import { until } from '../test/support/until.ts';
import { cpuMsOf, medianAndRange, printTable } from './figures.ts';
import { applyTo, createNamespace, rolloutFinished } from './objects.ts';
import { startOperator } from './operator.ts';
import { watchPods } from './timeline.ts';

const SIZES = [30, 300];
const PLANS = 5;
/** The first waves of a run pay what the run pays once. */
const [FROM_WAVE, WAVES] = [4, 25];
const REPORT_CPU = `process.on('exit', () => console.error('cpu', Object.values(process.cpuUsage()).join(' ')))`;

const set = (replicas, image) =>
  statefulSet({
    replicas,
    image,
    annotations: { 'sandbox.belay.dev/startup': '200' },
    container: { envFrom: [{ configMapRef: { name: 'cfg' } }] },
  });

/** What a plan, and a wave of one pod, cost as their set grows. */
export async function growth(sandbox) {
  const columns = [];
  for (const size of SIZES) columns.push({ Pods: size, ...(await measure(sandbox, size)) });
  console.log(`One set that uses a ConfigMap gets a new image. A wave's cost is the mean of ${WAVES}`);
  console.log('(aims at 300 pods: a plan in 2 s of CPU, and a wave for at most twice the bytes and CPU of one at 30)');
  const cell = (value) => (typeof value === 'number' ? value.toFixed(0) : (value ?? 0));
  const labels = new Set(columns.flatMap((column) => Object.keys(column)));
  printTable([...labels].map((label) => [label, ...columns.map((column) => cell(column[label]))]));
}

async function measure({ client, signal }, size) {
  const namespace = await createNamespace(client);
  for (const manifest of [configMap({ a: '1' }), set(size, 'db:1')]) await applyTo(client, namespace, manifest);
  const { up } = await watchPods(client, { namespace, app: 'db', count: size }, signal);
  await applyTo(client, namespace, rollout());
  const proxy = await startApiProxy(client, signal);
  const operator = await startOperator(proxy.kubeconfig, ['--namespace', namespace, '--no-leader-elect']);
  try {
    await rolloutFinished(client, namespace);
    const plans = await timePlans(proxy.kubeconfig, namespace, set(size, 'db:2'));
    await applyTo(client, namespace, set(size, 'db:2'));
    const updated = (count) =>
      until(() => up().filter(({ spec }) => spec.containers[0].image === 'db:2').length >= count, {
        timeout: 600_000,
        interval: 10,
      });
    await updated(FROM_WAVE);
    proxy.bytes.clear();
    const before = cpuMsOf(operator.pid);
    await updated(FROM_WAVE + WAVES);
    const kilobytes = [...proxy.bytes].map(([kind, bytes]) => [`  ${kind}`, bytes / 1000 / WAVES]);
    return {
      'CPU of `belay plan`, s': medianAndRange(plans, 2),
      'CPU of a wave, ms': (cpuMsOf(operator.pid) - before) / WAVES,
      'kB of a wave, sent and received': kilobytes.reduce((sum, [, each]) => sum + each, 0),
      ...Object.fromEntries(kilobytes.filter(([, each]) => each >= 1).toSorted(([, a], [, b]) => b - a)),
    };
  } finally {
    await operator.stop();
  }
}

async function timePlans(kubeconfig, namespace, manifest) {
  const folder = await mkdtemp(path.join(tmpdir(), 'belay-bench-'));
  const file = path.join(folder, 'set.json');
  await writeFile(file, JSON.stringify(manifest));
  const plan = ['--kubeconfig', kubeconfig, '-n', namespace, 'plan', '-f', file, '--force-conflicts'];
  const seconds = [];
  while (seconds.length < PLANS) {
    const { stderr } = await run(process.execPath, ['--import', `data:text/javascript,${REPORT_CPU}`, BELAY, ...plan]);
    const [, user, system] = /^cpu (\d+) (\d+)$/m.exec(stderr);
    seconds.push((Number(user) + Number(system)) / 1e6);
  }
  await rm(folder, { recursive: true });
  return seconds;
}
