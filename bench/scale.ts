import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { StatefulRollouts } from '../src/api/rollout/resource.ts';
import { mapLimited } from '../src/base/concurrency.ts';
import { Reflector } from '../src/kube/cache/reflector.ts';
import { PodDisruptionBudgets, Pods, StatefulSets } from '../src/kube/resources.ts';
import { rollout, secret, statefulSet } from '../test/support/manifests.ts';
import { until } from '../test/support/until.ts';
import { cpuMsOf, median, medianAndRange, memoryOf, printTable } from './figures.ts';
import { applyTo, createNamespace } from './objects.ts';
import { startOperator, WRITES } from './operator.ts';
import { prepareWaves } from './waves.ts';

const SIZES = [100, 1000, 3000];
const SETS_PER_NAMESPACE = 10;
const PODS_PER_SET = 10;
const SECRETS_PER_SET = 5;
const STARTS = 3;
const REST_MS = 30_000;

/** Grows one sandbox to each number of StatefulSets, each with a rollout, and measures the operator there. */
export async function scale(sandbox) {
  const namespaces = [];
  const columns = [];
  let roll;
  let made = 0;
  for (const size of SIZES) {
    console.error(`Growing the cluster to ${size} StatefulSets.`);
    while (namespaces.length * SETS_PER_NAMESPACE < size) namespaces.push(await createNamespace(sandbox.client));
    const indexes = Array.from({ length: size - made }, (_, offset) => made + offset);
    await mapLimited(indexes, 8, (index) => addSet(sandbox, namespaces[Math.floor(index / SETS_PER_NAMESPACE)], index));
    made = size;
    roll ??= await prepareWaves(sandbox, namespaces[0]);
    await allSetsAreReady(sandbox);
    await renewRollouts(sandbox);
    columns.push({ StatefulSets: size, ...(await measure(sandbox, size, roll)) });
    console.error(columns.at(-1));
  }
  console.log(
    `Each set has a rollout, ${PODS_PER_SET} pods and ${SECRETS_PER_SET} unrelated 20 kB Secrets; a namespace has ${SETS_PER_NAMESPACE} sets`,
  );
  console.log(
    '(aims at 1,000: 200 MiB, a first start in 30 s, ready in 10 s, no write at rest, and reactions within twice those at 100)',
  );
  printTable(Object.keys(columns[0]).map((label) => [label, ...columns.map((column) => column[label])]));
}

async function addSet({ client }, namespace, index) {
  const name = `set-${index}`;
  const secrets = Array.from({ length: SECRETS_PER_SET }, (_, each) =>
    secret({ value: randomBytes(10_000).toString('hex') }, `${name}-${each}`),
  );
  const set = statefulSet({ name, replicas: PODS_PER_SET, pod: { topologySpreadConstraints: undefined } });
  for (const manifest of [set, rollout({}, name), ...secrets]) await applyTo(client, namespace, manifest);
}

/** So that a first start finds every rollout without a status and a budget. */
async function renewRollouts({ client }) {
  const known = (await client.list(StatefulRollouts)).filter(({ status }) => status?.phase);
  await mapLimited(known, 4, async ({ metadata, spec }) => {
    await client.delete(StatefulRollouts, metadata, { uid: metadata.uid });
    await applyTo(client, metadata.namespace, rollout(spec, metadata.name));
  });
  await until(async () => (await client.list(PodDisruptionBudgets)).length === 0, { timeout: 600_000, interval: 1000 });
}

async function allSetsAreReady({ client }) {
  const watching = new AbortController();
  const sets = new Reflector(client, StatefulSets);
  await sets.start(watching.signal);
  const isReady = ({ spec, status }) => status.readyReplicas === spec.replicas;
  await until(() => sets.list().every(isReady), { timeout: 3_600_000, interval: 1000 });
  watching.abort();
}

/** A wave's pods are listed by label within their namespace. This is that read, were the whole cluster one namespace. */
async function timeListingAmongAll(client) {
  const times = [];
  while (times.length < 5) {
    const startedAt = performance.now();
    await client.list(Pods, { labelSelector: 'app=db' });
    times.push(performance.now() - startedAt);
  }
  return median(times);
}

async function measure({ client, kubeconfig }, size, roll) {
  const withOperator = async (work, newcomers = 0) => {
    const startedAt = performance.now();
    const seconds = () => (performance.now() - startedAt) / 1000;
    const operator = await startOperator(kubeconfig);
    try {
      const ready = seconds();
      // Asking for its metrics meanwhile would take a tenth of its time.
      await until(() => operator.stdout.split('status changed').length > newcomers, {
        timeout: 3_600_000,
        interval: 200,
      });
      await operator.idle();
      const start = { ready, caughtUp: seconds(), cpu: cpuMsOf(operator.pid) / 1000 };
      return { ...start, ...(await work?.(operator)), peak: memoryOf(operator.pid).peak };
    } finally {
      await operator.stop();
    }
  };
  const first = await withOperator(async (operator) => {
    const left = (await client.list(StatefulRollouts)).filter(({ status }) => status?.phase !== 'Ready');
    if (left.length > 0) throw new Error(`The operator is idle, but ${left.length} rollouts are not Ready.`);
    await roll(1);
    await operator.idle();
  }, size);
  const starts = [];
  while (starts.length < STARTS - 1) starts.push(await withOperator());
  const last = await withOperator(async (operator) => {
    await sleep(REST_MS);
    return { writes: await operator.metric(WRITES), ...(await roll(10)) };
  });
  starts.push(last);
  const across = (name, digits) =>
    medianAndRange(
      starts.map((start) => start[name]),
      digits,
    );
  return {
    'First start: all rollouts taken up, s': first.caughtUp.toFixed(1),
    'First start: CPU of the operator, s': first.cpu.toFixed(1),
    'First start: peak memory, MiB': first.peak.toFixed(0),
    'Restart: ready, s': across('ready', 1),
    'Restart: all rollouts checked, s': across('caughtUp', 1),
    'Restart: peak memory, MiB': across('peak', 0),
    [`Writes but the lease, from a restart to ${REST_MS / 1000} s at rest`]: last.writes,
    'From a change to the first deletion, median ms': median(last.firsts).toFixed(0),
    'From a last Ready to the next deletion, median ms': median(last.gaps).toFixed(0),
    "Finding one set's pods among all pods, median ms": (await timeListingAmongAll(client)).toFixed(0),
  };
}
