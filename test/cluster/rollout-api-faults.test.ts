import fc from 'fast-check';
import { PodDisruptionBudgets } from '../../src/kube/resources.ts';
import { startApiProxy } from '../support/api-proxy.ts';
import { client, eventually } from '../support/cluster.ts';
import { configMap, rollout, statefulSet } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

const failure = (code) => ({ code, body: JSON.stringify({ kind: 'Status', code, message: `injected ${code}` }) });

async function openBehindProxy(stage) {
  const proxy = await startApiProxy(stage.signal);
  const set = statefulSet({ replicas: 6, container: { envFrom: [{ configMapRef: { name: 'cfg' } }] } });
  const spec = { maxUnavailable: '100%', restartOn: { settle: '0s' } };
  return { proxy, seen: await stage.open([configMap({ a: '1' }), set, rollout(spec)], { via: proxy.client }) };
}

async function expectCleanFinish({ stage, expect }, seen) {
  await stage.finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.mostZonesDown).toBe(1);
  expect(await stage.list(PodDisruptionBudgets)).toMatchObject([{ spec: { minAvailable: 5 } }]);
}

test.concurrent('throttling, server errors and lost replies break no promise', async ({ stage, expect }) => {
  const { proxy, seen } = await openBehindProxy(stage);
  const dice = fc.sample(fc.integer({ min: 0, max: 19 }), { seed: 9, numRuns: 1000, unbiased: true });
  const injected = new Set();
  proxy.intercept = async ({ method, path, body, resource }) => {
    const roll = dice.pop();
    const isWrite = method !== 'GET';
    if (resource === 'leases' || roll > (isWrite ? 5 : 0)) return undefined;
    const fault = isWrite ? ['throttled', 'failed', 'lost'][roll % 3] : 'throttled';
    injected.add(fault);
    // The write happens, and only its reply is lost.
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : undefined;
    if (fault === 'lost') await client.request({ method, path, contentType, body: JSON.parse(body) }).catch(() => {});
    return failure({ throttled: 429, failed: 500, lost: 504 }[fault]);
  };
  await stage.apply(configMap({ a: '2' }));
  await expectCleanFinish({ stage, expect }, seen);
  expect(injected.size).toBeGreaterThan(1);
});

test.concurrent.for([
  ['the API server is away', 503],
  ['the token has expired', 401],
])('if %s in mid-wave, the rollout finishes afterwards', async ([, code], { stage, expect }) => {
  const { proxy, seen } = await openBehindProxy(stage);
  let refused = 0;
  let isOut = false;
  proxy.intercept = ({ method, resource }) => {
    if (isOut && ++refused <= 30) return failure(code);
    if (!isOut && method === 'DELETE' && resource === 'pods') {
      isOut = true;
      for (const watch of proxy.watches) watch.reset();
    }
    return undefined;
  };
  await stage.apply(configMap({ a: '2' }));
  await eventually(() => refused > 30);
  await expectCleanFinish({ stage, expect }, seen);
});
