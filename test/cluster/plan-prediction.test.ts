import { StatefulSets } from '../../src/kube/resources.ts';
import { configMap, rollout, secret, statefulSet } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

const env = [{ name: 'A', valueFrom: { secretKeyRef: { name: 'auth', key: 'a' } } }];
const db = (options) => statefulSet({ replicas: 6, claim: true, container: { env }, ...options });
const stream = (manifests) => ({ input: manifests.map((manifest) => JSON.stringify(manifest)).join('\n---\n') });

async function plan(stage, manifests, options) {
  const { code, stdout, stderr } = await stage.belay(['plan', '-f', '-', '-o', 'json'], {
    ...stream(manifests),
    ...options,
  });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Plans, applies, and gives the planned waves beside those seen from outside. */
async function planAndApply(stage, seen, manifests) {
  const [predicted = { waves: [] }] = (await plan(stage, manifests)).rollouts;
  const start = seen.deletions.length;
  const { code, stderr } = await stage.belay(['apply', '-f', '-', '--wait'], stream(manifests));
  if (code !== 0) throw new Error(stderr);
  const actual = [];
  for (const { name, alreadyDown } of seen.deletions.slice(start)) {
    if (alreadyDown.length === 0) actual.push([]);
    actual.at(-1).push(name);
  }
  const byName = (names) => names.toSorted((a, b) => a.localeCompare(b));
  return {
    planned: predicted.waves.map(({ pods }) => byName(pods.map(({ name }) => name))),
    actual: actual.map(byName),
    reasons: [...new Set(predicted.waves.flatMap(({ pods }) => pods.flatMap(({ reasons }) => reasons)))],
  };
}

const slow = { annotations: { 'sandbox.belay.dev/startup': '700' } };

test.concurrent.for([
  { what: 'a template', change: [db({ ...slow, image: 'db:2' })], reasons: ['template'], waves: 4 },
  { what: 'a Secret', change: [secret({ a: '2', b: '1' })], reasons: ['Secret/auth'], waves: 4 },
  { what: 'an unused key', change: [secret({ a: '1', b: '2' })], reasons: [], waves: 0 },
  {
    what: 'the service name',
    change: [db({ ...slow, spec: { serviceName: 'other' } })],
    reasons: ['serviceName'],
    waves: 4,
  },
  {
    what: 'the pod management policy',
    change: [db({ ...slow, spec: { podManagementPolicy: 'OrderedReady' } })],
    reasons: [],
    waves: 0,
  },
])('what plan predicts for $what is what restarts', async ({ change, reasons, waves }, { stage, expect }) => {
  const spec = { maxUnavailable: '100%', canary: { pods: 1 }, restartOn: { settle: '0s' } };
  await stage.belay(['apply', '-f', '-'], stream([secret({ a: '1', b: '1' }), db(slow), rollout(spec)]));
  const seen = await stage.open([]);
  const result = await planAndApply(stage, seen, change);
  expect(result.actual).toEqual(result.planned);
  expect(result).toMatchObject({ reasons, planned: { length: waves } });
});

test.concurrent('taking back a half-done change is predicted to restart only the pods that got it', async ({
  stage,
  expect,
}) => {
  await stage.belay(['apply', '-f', '-'], stream([statefulSet(), rollout({ soak: '10m' })]));
  const seen = await stage.open([]);
  await stage.belay(['apply', '-f', '-'], stream([statefulSet({ image: 'db:2' })]));
  await stage.waitsFor('Soaking');
  const { planned, actual } = await planAndApply(stage, seen, [statefulSet()]);
  expect(planned).toEqual([seen.podsIn('zone-a')]);
  expect(actual).toEqual(planned);
});

test.concurrent('a claim template that is added goes out singly, in ascending order, as planned', async ({
  stage,
  expect,
}) => {
  const before = statefulSet({ claim: true });
  const [data] = before.spec.volumeClaimTemplates;
  const after = statefulSet({ spec: { volumeClaimTemplates: [data, { ...data, metadata: { name: 'wal' } }] } });
  await stage.belay(['apply', '-f', '-'], stream([before, rollout({ maxUnavailable: '100%' })]));
  const seen = await stage.open([]);
  const { stdout } = await stage.belay(['plan', '-f', '-', '--allow-new-claims'], stream([after]));
  expect(stdout).toMatch(/db-0 \(volumeClaimTemplates\)\n.*db-1 .*\n.*db-2 /);
  expect((await stage.belay(['apply', '-f', '-', '--allow-new-claims', '--wait'], stream([after]))).code).toBe(0);
  expect(seen.deleted()).toEqual(['db-0', 'db-1', 'db-2']);
  expect(seen.mostPodsDown).toBe(1);
});

test.concurrent('plan writes nothing, and warns of weak checks and of what would stop the rollout', async ({
  stage,
  expect,
}) => {
  await stage.belay(['apply', '-f', '-'], stream([configMap({ a: '1' }), statefulSet(), rollout({ paused: true })]));
  await stage.open([]);
  const proxy = await stage.proxy();
  const probed = (readinessProbe) => statefulSet({ container: { readinessProbe } });

  const { stdout } = await stage.belay(['plan', '-f', '-'], {
    ...stream([probed({ tcpSocket: { port: 1 } })]),
    kubeconfig: proxy.kubeconfig,
  });
  expect(stdout).toMatch(/rollout\/db restarts 3 pods in 3 waves:\n {2}Wave 1 in zone-a +db-\d \(template\)/);
  expect(stdout).toContain('It is paused');
  expect(stdout).toContain('Warning: It has no gate');
  expect(proxy.writes().filter(({ query }) => query.dryRun !== 'All')).toEqual([]);

  expect((await plan(stage, [probed({ httpGet: { port: 1 } })])).rollouts[0].warnings).toEqual([]);
  const [missing] = (await plan(stage, [statefulSet({ container: { env } })])).rollouts;
  expect(missing).toMatchObject({ waves: [], blocked: { reason: 'MissingConfig', pods: { length: 3 } } });
});

test.concurrent('plan names what an object lacks where no dry run could', async ({ stage, expect }) => {
  const name = `${stage.namespace}-new`;
  const batch = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
    rollout(),
    statefulSet({ spec: { template: {} } }),
  ];
  const { stdout } = await stage.belay(['plan', '-f', '-', '-n', name], stream(batch));
  expect(stdout).toContain('cannot be predicted: StatefulSet/db has no spec.template.spec.containers');
});

test.concurrent('a plan is the same whether or not Kubernetes has seen the latest template', async ({
  stage,
  expect,
}) => {
  const reselected = (image) => {
    const set = db({ image });
    set.spec.selector = { matchLabels: { ...set.spec.selector.matchLabels, tier: 'data' } };
    set.spec.template.metadata.labels = set.spec.selector.matchLabels;
    return set;
  };
  await stage.belay(['apply', '-f', '-'], stream([secret({ a: '1' }), db({ image: 'db:1' }), rollout()]));
  await stage.open([]);
  await stage.stopOperator();
  const { status } = await stage.get(StatefulSets, 'db');
  await stage.belay(['apply', '-f', '-'], stream([db({ image: 'db:2' })]));

  const lagging = await stage.proxy();
  lagging.intercept = async ({ method, resource, path }) => {
    if (method !== 'GET' || resource !== 'statefulsets') return undefined;
    const set = { ...(await stage.get(StatefulSets, 'db')), status };
    return { code: 200, body: JSON.stringify(path.endsWith('/db') ? set : { metadata: {}, items: [set] }) };
  };
  const restarts = [];
  for (const change of [reselected('db:1'), reselected('db:2'), secret({ a: '2' })]) {
    const [{ waves, blocked }] = (await plan(stage, [change], { kubeconfig: lagging.kubeconfig })).rollouts;
    restarts.push(blocked?.reason ?? waves.flatMap(({ pods }) => pods).length);
  }
  expect(restarts).toEqual([0, 6, 6]);
});
