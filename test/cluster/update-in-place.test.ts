import { PodDisruptionBudgets, Pods, StatefulSets } from '../../src/kube/resources.ts';
import { failure } from '../support/api-proxy.ts';
import { client, eventually, lacksResize, until } from '../support/cluster.ts';
import { containers, members, memory, plan, PROBE, restartCounts, test } from '../support/in-place.ts';
import { budget, linger, rollout, statefulSet } from '../support/manifests.ts';
import { startMockApp } from '../support/mock-app.ts';

const ALL = { relabel: { labels: ['version'], annotations: ['checksum/*'] }, resize: true, image: 'InPlace' };
const withResize = test.skipIf(lacksResize).concurrent;
const allUpdated = (stage) => until(async () => (await stage.get(StatefulSets, 'db')).status.updatedReplicas === 3);

test.concurrent('labels and annotations are copied with no wave, and Kubernetes counts the pods as updated', async ({
  stage,
  open,
  expect,
}) => {
  const seen = await open([
    statefulSet({ labels: { version: '1' }, annotations: { 'checksum/old': 'a' } }),
    rollout({ update: ALL }),
  ]);
  const next = statefulSet({ labels: { version: '2' }, annotations: { 'checksum/new': 'b' } });
  expect((await plan(stage, next)).stdout).toMatch(/rollout\/db restarts no pod.\n +It relabels db-0, db-1 and db-2/);
  await stage.apply(next);
  expect((await stage.finished()).history).toMatchObject([{ waves: 0, restarted: 0, methods: { Relabel: 3 } }]);
  for (const { metadata } of await members(stage)) {
    expect([metadata.labels.version, metadata.annotations]).toEqual(['2', { 'checksum/new': 'b' }]);
  }
  await allUpdated(stage);
  expect(await seen.restarts()).toEqual(seen.each(0));
});

withResize(
  'a label, a size and an image together cost one restart, and plan foretells it',
  async ({ stage, open, expect }) => {
    const app = await startMockApp(stage.signal);
    const setOf = (version, size) =>
      statefulSet({ image: `db:${version}`, labels: { version }, container: memory(size, PROBE) });
    const spec = { update: ALL, canary: { pods: 1 }, hooks: { beforePod: [app.action('before')] } };
    const seen = await open([setOf('1', '64Mi'), rollout(spec)]);
    const [{ waves }] = JSON.parse((await plan(stage, setOf('2', '96Mi'), '-o', 'json')).stdout).rollouts;
    expect(waves.map(({ kind, method }) => `${kind} ${method}`)).toEqual(
      ['Canary', 'Regular', 'Regular'].flatMap((kind) => [`${kind} Resize`, `${kind} Image`]),
    );

    await stage.apply(setOf('2', '96Mi'));
    expect((await stage.finished()).history).toMatchObject([
      { waves: 6, restarted: 3, methods: { Resize: 3, Image: 3 } },
    ]);
    expect(await containers(stage)).toMatchObject(
      Array(3).fill({ image: 'db:2', restartCount: 1, resources: { requests: { memory: '96Mi' } } }),
    );
    expect(app.callsTo('before')).toHaveLength(3);
    await allUpdated(stage);
    expect([await seen.restarts(), seen.mostZonesDown <= 1]).toEqual([seen.each(0), true]);
    expect(await stage.list(Pods)).toHaveLength(3);
    await eventually(async (expect) =>
      expect(await stage.events('UpdatingPods')).toContainEqual(
        expect.objectContaining({
          message: expect.stringMatching(/^Wave 1 \(canary, resize\) in zone-a: resizing db-/),
        }),
      ),
    );
  },
);

test.concurrent.for([
  ["Belay's", []],
  ["the user's", [budget({ maxUnavailable: 1 })]],
])(
  'while an old container still looks Ready, %s budget admits no eviction',
  async ([, budgets], { stage, open, expect }) => {
    const setOf = (image) => statefulSet({ image, container: PROBE });
    await open([setOf('db:1'), ...budgets, rollout({ update: ALL })]);
    for (const { metadata } of await members(stage)) await stage.patch(Pods, metadata.name, linger(600_000));
    await stage.apply(setOf('db:2'));
    const status = await stage.status(({ message }) => message.includes('is restarting a container'));
    const [stopping] = status.current.wave.pods;
    const pods = await members(stage);
    expect(pods.map((pod) => pod.status.conditions.find(({ type }) => type === 'Ready').status)).toEqual([
      'True',
      'True',
      'True',
    ]);
    expect([status.available, (await stage.images()).filter((image) => image === 'db:2').length]).toEqual([2, 1]);
    for (const { metadata } of pods.filter((pod) => pod.metadata.name !== stopping.name)) {
      await expect(client.evict(metadata, { uid: metadata.uid, dryRun: true })).rejects.toMatchObject({ code: 429 });
    }

    for (const { metadata } of pods) await stage.patch(Pods, metadata.name, linger(0));
    await stage.finished();
    expect(await restartCounts(stage)).toEqual([1, 1, 1]);
    await until(async () => (await stage.list(PodDisruptionBudgets))[0].status.disruptionsAllowed === 1);
  },
);

test.concurrent('the readiness gate is raised on new pods, and lowered before their image changes', async ({
  stage,
  open,
  expect,
}) => {
  const pod = { readinessGates: [{ conditionType: 'belay.dev/updating' }] };
  const setOf = (image) => statefulSet({ replicas: 1, image, pod, container: PROBE });
  const seen = await open([setOf('db:1'), rollout({ update: ALL })]);
  await stage.patch(Pods, 'db-0', linger(600_000));
  await stage.apply(setOf('db:2'));
  await until(async () => (await members(stage))[0].spec.containers[0].image === 'db:2');
  expect((await members(stage))[0].status.conditions).toContainEqual(
    expect.objectContaining({ type: 'Ready', status: 'False' }),
  );
  await stage.patch(Pods, 'db-0', linger(0));
  await stage.finished();
  expect([await restartCounts(stage), await seen.restarts()]).toEqual([[1], seen.each(0)]);
});

test.concurrent('an image that cannot be pulled touches no pod, and one that crashes is put back in place', async ({
  stage,
  open,
  expect,
}) => {
  const seen = await open([statefulSet({ container: PROBE }), rollout({ update: ALL })]);
  await stage.setImage('db:missing');
  expect((await stage.waitsFor('PullFailed')).message).toMatch(/The image db:missing cannot be pulled on the node/);
  expect((await containers(stage)).map(({ image, ready }) => [image, ready])).toEqual(Array(3).fill(['db:1', true]));

  await stage.setImage('db:crash');
  await stage.status(({ message }) => message.includes('keeps crashing'));
  await stage.setImage('db:1');
  expect((await stage.finished()).history[0]).toMatchObject({ methods: { Image: 1 } });
  expect(await stage.images()).toEqual(['db:1', 'db:1', 'db:1']);
  expect([await seen.restarts(), seen.mostPodsDown]).toEqual([seen.each(0), 1]);
});

withResize('a resize that restarts its container waits its turn as a restart does', async ({ stage, open, expect }) => {
  const resizePolicy = [{ resourceName: 'memory', restartPolicy: 'RestartContainer' }];
  const setOf = (size) => statefulSet({ container: memory(size, { resizePolicy, ...PROBE }) });
  const seen = await open([setOf('64Mi'), budget({ maxUnavailable: 1 }), rollout({ update: ALL, maxUnavailable: 3 })]);
  await stage.apply(setOf('96Mi'));
  expect((await stage.finished()).history).toMatchObject([{ restarted: 3, methods: { Resize: 3 } }]);
  expect([await restartCounts(stage), await seen.restarts()]).toEqual([[1, 1, 1], seen.each(0)]);
  expect(seen.mostPodsDown).toBeLessThanOrEqual(1);
});

withResize.for(['Deferred', 'Error'])(
  'a resize that ends in %s is taken back, and the pod recreated',
  async (fault, { stage, open, expect }) => {
    const setOf = (size) => statefulSet({ replicas: 1, container: memory(size) });
    const seen = await open([setOf('64Mi'), rollout({ update: ALL })]);
    await stage.patch(Pods, 'db-0', {
      metadata: { annotations: { 'sandbox.belay.dev/resize-fault': fault, 'sandbox.belay.dev/shutdown': '600000' } },
    });
    await stage.apply(setOf('96Mi'));
    const { message } = await stage.status((status) => status.message.includes('is terminating'));
    expect(message).toMatch(/Recreated for this: the resize (is deferred|failed) on its node/);
    expect((await members(stage))[0].spec.containers[0].resources.requests.memory).toBe('64Mi');
    await stage.patch(Pods, 'db-0', linger(0));
    await stage.finished();
    expect([await seen.restarts(), (await containers(stage))[0].resources.requests.memory]).toEqual([
      seen.each(1),
      '96Mi',
    ]);
  },
);

withResize(
  'a size that no node has leaves the pod running, and a revert needs nothing',
  async ({ stage, open, expect }) => {
    const setOf = (size) => statefulSet({ container: memory(size) });
    const seen = await open([setOf('64Mi'), rollout({ update: ALL })]);
    await stage.apply(setOf('200Ti'));
    await stage.waitsFor('NoNodeFits');
    expect((await members(stage)).map(({ spec }) => spec.containers[0].resources.requests.memory)).toEqual(
      Array(3).fill('64Mi'),
    );
    await stage.apply(setOf('64Mi'));
    await stage.finished();
    expect([await seen.restarts(), seen.mostPodsDown]).toEqual([seen.each(0), 0]);
  },
);

test.concurrent.for([
  ['the cluster has no pods/resize', /^\/api\/v1$/, { resources: [] }, 'this cluster has no pods/resize'],
  [
    'the operator lacks the right',
    /selfsubjectaccessreviews/,
    { status: { allowed: false } },
    lacksResize ? 'this cluster has no pods/resize' : 'may not patch pods/resize',
  ],
  ['it may not read revisions', /controllerrevisions/, undefined, 'may not read ControllerRevisions'],
])('where %s, it recreates and says why', async ([, path, answer, why], { stage, open, expect }) => {
  const proxy = await stage.proxy();
  proxy.intercept = (request) =>
    path.test(request.path) ? (answer ? { code: 200, body: JSON.stringify(answer) } : failure(403)) : undefined;
  const setOf = (size) => statefulSet({ replicas: 1, container: memory(size) });
  const seen = await open([setOf('64Mi'), rollout({ update: ALL })], { kubeconfig: proxy.kubeconfig });
  await stage.apply(setOf('96Mi'));
  await stage.finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect((await until(() => stage.events('UpdatingPods')))[0].message).toContain(why);
});

test.concurrent('plan names the field that forces a pod to be recreated, and the setting that would spare it', async ({
  stage,
  open,
  expect,
}) => {
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'blue' },
    spec: { selector: { track: 'blue' }, ports: [{ port: 80 }] },
  };
  const setOf = (more) => statefulSet({ replicas: 1, labels: { track: 'blue' }, container: PROBE, ...more });
  await open([service, setOf(), rollout({ update: { relabel: { labels: ['*'] } } })]);
  expect((await plan(stage, setOf({ image: 'db:2' }))).stdout).toContain(
    'Recreating db-0 is forced by spec.containers[db].image. To keep the pods, give the rollout update.image: InPlace.',
  );
  expect((await plan(stage, setOf({ image: 'db:2', labels: { track: 'green' } }))).stdout).toContain(
    'Recreating db-0 is forced by metadata.labels[track]: Service/blue selects by it.\n',
  );
});

test.concurrent('stopped after every single write, it still restarts each container once', async ({
  stage,
  expect,
}) => {
  const pod = { readinessGates: [{ conditionType: 'belay.dev/updating' }] };
  const setOf = (version, size) =>
    statefulSet({ replicas: 2, image: `db:${version}`, labels: { version }, pod, container: memory(size, PROBE) });
  const seen = await stage.open([setOf('1', '64Mi'), budget({ maxUnavailable: 1 }), rollout({ update: ALL })]);
  await stage.stopOperator();
  const size = lacksResize ? '64Mi' : '96Mi';
  await stage.apply(setOf('2', size));

  // Each operator gets one write through, besides those of a pull. Its next is never answered, and it is stopped.
  const proxy = await stage.proxy();
  let finished = false;
  let lives = 0;
  const ending = stage.finished().finally(() => (finished = true));
  while (!finished) {
    let writes = 0;
    proxy.intercept = ({ method, resource, path, query, body }) => {
      const isFree =
        ['leases', 'events', 'selfsubjectaccessreviews'].includes(resource) || (path + body).includes('belay-pull');
      return method !== 'GET' && !query.dryRun && !isFree && ++writes > 1 ? new Promise(() => {}) : undefined;
    };
    await stage.restartOperator({ via: proxy.client });
    await Promise.race([ending, until(() => writes > 1 || finished, { interval: 10 })]);
    lives++;
  }
  await ending;

  expect(lives).toBeGreaterThan(15);
  expect(await containers(stage)).toMatchObject(
    Array(2).fill({
      image: 'db:2',
      restartCount: 1,
      ...(!lacksResize && { resources: { requests: { memory: size } } }),
    }),
  );
  expect([await seen.restarts(), seen.mostPodsDown]).toEqual([seen.each(0), 1]);
  await eventually(async (expect) => expect(await stage.list(Pods)).toHaveLength(2));
});
