import { describe } from 'vitest';
import { waitFor, waitForList } from '../../src/kube/cache/wait.ts';
import { findCondition, isConditionTrue } from '../../src/kube/objects.ts';
import { ConfigMaps, Events, namespaced, Nodes, Pods, Secrets } from '../../src/kube/resources.ts';
import { apply, client, eventually, helm, kubectl, lacksResize, test } from '../support/cluster.ts';

const isReady = (pod) => isConditionTrue(pod?.status.conditions, 'Ready');
const waitingReason = (pod) => pod.status.containerStatuses?.[0].state.waiting?.reason;

async function createPod(namespace, { annotations, container, spec } = {}) {
  const pod = await client.create(Pods, {
    metadata: { namespace, name: 'app', annotations },
    spec: { containers: [{ name: 'app', image: 'app:1', ...container }], ...spec },
  });
  return {
    until: (isDone) => waitFor(client, Pods, pod.metadata, isDone),
    patch: (patch) => client.patch(Pods, pod.metadata, patch, { type: 'strategic' }),
    resize: (memory) =>
      client.patch(
        Pods,
        pod.metadata,
        { spec: { containers: [{ name: 'app', resources: { requests: { memory } } }] } },
        { type: 'strategic', subresource: 'resize' },
      ),
    remove: () => client.delete(Pods, pod.metadata, { uid: pod.metadata.uid }),
  };
}

describe.concurrent('simulated nodes', () => {
  test('are Ready, two in each of three zones', async ({ expect }) => {
    const nodes = await client.list(Nodes, { labelSelector: 'node-role.kubernetes.io/simulated' });
    const zones = nodes.map(({ metadata }) => metadata.labels['topology.kubernetes.io/zone']);
    expect(zones).toEqual(['zone-a', 'zone-a', 'zone-b', 'zone-b', 'zone-c', 'zone-c']);
    expect(nodes.every(isReady)).toBe(true);
  });

  test('start a pod, and finish it when it is deleted', async ({ namespace, expect }) => {
    const pod = await createPod(namespace);
    const { status } = await pod.until(isReady);
    expect(status).toMatchObject({ phase: 'Running', podIP: '127.0.0.1', startTime: expect.any(String) });
    expect(status.containerStatuses).toMatchObject([{ ready: true, imageID: expect.stringMatching(/^app@sha256:/) }]);
    await pod.remove();
    await pod.until((gone) => gone === undefined);
  });

  test.for([
    ['app:2-missing', 'Pending', 'ImagePullBackOff'],
    ['app:crash', 'Running', 'CrashLoopBackOff'],
    ['app:unready', 'Running', undefined],
  ])('hold %s in %s until its image is changed', async ([image, phase, reason], { namespace, expect }) => {
    const pod = await createPod(namespace, { container: { image } });
    const broken = await pod.until(({ status }) => status.podIP);
    expect([broken.status.phase, waitingReason(broken), isReady(broken)]).toEqual([phase, reason, false]);
    await pod.patch({ spec: { containers: [{ name: 'app', image: 'app:3' }] } });
    await pod.until(isReady);
  });

  test.skipIf(lacksResize)(
    'resize a pod, and then change its image behind a stale Ready',
    async ({ namespace, expect }) => {
      const container = { resources: { requests: { memory: '1Gi' } }, readinessProbe: { tcpSocket: { port: 80 } } };
      const pod = await createPod(namespace, { annotations: { 'sandbox.belay.dev/shutdown': '3600000' }, container });
      const app = ({ status }) => status.containerStatuses[0];
      const { containerID } = app(await pod.until(isReady));

      await pod.resize('200Ti');
      await pod.until(({ status }) => findCondition(status.conditions, 'PodResizePending')?.reason === 'Infeasible');
      await pod.resize('2Gi');
      const resized = await pod.until((current) => app(current).resources.requests.memory === '2Gi');
      expect(resized.status.conditions.filter(({ type }) => type.startsWith('PodResize'))).toEqual([]);

      const { metadata } = await pod.patch({ spec: { containers: [{ name: 'app', image: 'app:2' }] } });
      const stale = await pod.until(({ status }) => status.observedGeneration === metadata.generation);
      expect(app(stale)).toMatchObject({ containerID, image: 'app:1', allocatedResources: { memory: '2Gi' } });
      expect(findCondition(stale.status.conditions, 'Ready')).toMatchObject({
        status: 'True',
        observedGeneration: metadata.generation,
      });
      await pod.patch({ metadata: { annotations: { 'sandbox.belay.dev/shutdown': '0' } } });
      const changed = await pod.until((current) => isReady(current) && app(current).containerID !== containerID);
      expect(app(changed)).toMatchObject({ image: 'app:2', restartCount: 1 });
    },
  );

  test('make a pod unready for as long as it has the annotation', async ({ namespace, expect }) => {
    const pod = await createPod(namespace);
    const first = await pod.until(isReady);
    await pod.patch({ metadata: { annotations: { 'sandbox.belay.dev/ready': 'false' } } });
    await pod.until((current) => !isReady(current));
    await pod.patch({ metadata: { annotations: { 'sandbox.belay.dev/ready': null } } });
    expect((await pod.until(isReady)).status.containerStatuses).toEqual(first.status.containerStatuses);
  });

  test('hold a start and a shutdown for their delays, which can be shortened', async ({ namespace, expect }) => {
    const hour = '3600000';
    const annotations = { 'sandbox.belay.dev/startup': hour, 'sandbox.belay.dev/shutdown': '700' };
    const pod = await createPod(namespace, { annotations });
    expect(waitingReason(await pod.until(waitingReason))).toBe('ContainerCreating');
    await pod.patch({ metadata: { annotations: { 'sandbox.belay.dev/startup': '0' } } });
    await pod.until(isReady);
    const deletedAt = performance.now();
    await pod.remove();
    await pod.until((gone) => gone === undefined);
    expect(performance.now() - deletedAt).toBeGreaterThanOrEqual(700);
  });

  test('warn of a delay that is not a number', async ({ namespace, expect }) => {
    await createPod(namespace, { annotations: { 'sandbox.belay.dev/startup': '2s' } });
    const only = { namespace, fieldSelector: 'reason=InvalidAnnotation' };
    const [event] = await waitForList(client, Events, only, (events) => events.length > 0);
    expect(event.message).toMatch(/sandbox.belay.dev\/startup.*milliseconds/);
  });

  test('hold a pod until its volumes and then its environment exist', async ({ namespace, expect }) => {
    const pod = await createPod(namespace, {
      container: {
        volumeMounts: [{ name: 'config', mountPath: '/config' }],
        env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'auth', key: 'password' } } }],
        envFrom: [{ configMapRef: { name: 'absent', optional: true } }],
      },
      spec: { volumes: [{ name: 'config', configMap: { name: 'config' } }] },
    });
    expect(waitingReason(await pod.until(waitingReason))).toBe('ContainerCreating');
    await client.create(Secrets, { metadata: { namespace, name: 'auth' }, stringData: { user: 'x' } });
    await client.create(ConfigMaps, { metadata: { namespace, name: 'config' } });
    const { status } = await pod.until((current) => waitingReason(current) === 'CreateContainerConfigError');
    expect(status.containerStatuses[0].state.waiting.message).toBe("couldn't find key password in Secret auth");
    await client.patch(Secrets, { namespace, name: 'auth' }, { stringData: { password: 'x' } });
    await pod.until(isReady);
  });

  test.for([
    ['work:1', 'Complete'],
    ['work:crash', 'Failed'],
  ])('end a Job of %s as %s', async ([image, outcome], { namespace, expect }) => {
    const Jobs = namespaced('batch/v1', 'Job', 'jobs');
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'work', image }] } };
    const job = await client.create(Jobs, {
      metadata: { namespace, name: 'work' },
      spec: { backoffLimit: 0, template },
    });
    const endOf = ({ status }) => ['Complete', 'Failed'].find((type) => findCondition(status.conditions, type));
    expect(endOf(await waitFor(client, Jobs, job.metadata, endOf))).toBe(outcome);
  });

  test('run the pods of every kind of controller', async ({ namespace }) => {
    const workload = (apiVersion, kind) => {
      const labels = { kind };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app:1' }] } };
      const selector = apiVersion === 'v1' ? labels : { matchLabels: labels };
      const serviceName = kind === 'StatefulSet' ? 'app' : undefined;
      return { apiVersion, kind, metadata: { name: kind.toLowerCase() }, spec: { selector, template, serviceName } };
    };
    const kinds = ['DaemonSet', 'Deployment', 'StatefulSet'];
    await apply(namespace, [
      ...kinds.map((kind) => workload('apps/v1', kind)),
      workload('v1', 'ReplicationController'),
    ]);
    await eventually(async (expect) => {
      const ready = (await client.list(Pods, { namespace })).filter(isReady).map((pod) => pod.metadata.labels.kind);
      expect(new Set(ready)).toEqual(new Set([...kinds, 'ReplicationController']));
    });
  });
});

describe.concurrent('the control plane', () => {
  test('accepts the token of a service account and holds it to RBAC', async ({ namespace, expect }) => {
    const token = (await kubectl(['create', 'token', 'default', '-n', namespace])).stdout.trim();
    const { stderr } = await kubectl(['get', 'pods', '-n', namespace, '--token', token]);
    expect(stderr).toContain(`User "system:serviceaccount:${namespace}:default" cannot list`);
  });

  test('answers Helm', async ({ namespace, expect }) => {
    expect(await helm(['list', '-n', namespace, '-o', 'json'])).toMatchObject({ code: 0, stdout: '[]\n' });
  });
});
