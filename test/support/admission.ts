import { once } from 'node:events';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { clusterWide, Pods } from '../../src/kube/resources.ts';
import { selfSigned } from './certificates.ts';
import { client, ownedByNamespace, until } from './cluster.ts';

const hooksOf = (kind) =>
  clusterWide(
    'admissionregistration.k8s.io/v1',
    `${kind}WebhookConfiguration`,
    `${kind.toLowerCase()}webhookconfigurations`,
  );

const probePod = (namespace) => ({
  metadata: { namespace, name: 'probe' },
  spec: { containers: [{ name: 'db', image: 'db:1' }] },
});

/** Starts a webhook for the stage's namespace, and gives the function that removes it. */
async function startWebhook({ namespace, signal }, kind, rules, answer) {
  const tls = selfSigned('127.0.0.1');
  const review = async (incoming, response) => {
    const { request, ...envelope } = await json(incoming);
    const body = JSON.stringify({ ...envelope, response: { uid: request.uid, ...answer(request) } });
    response.setHeader('content-type', 'application/json').end(body);
  };
  const server = https.createServer(tls, (incoming, response) => void review(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  signal.addEventListener('abort', () => server.close().closeAllConnections());

  const webhook = {
    name: 'test.belay.dev',
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(tls.cert) },
    rules,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    failurePolicy: 'Ignore',
  };
  const { metadata } = await client.create(hooksOf(kind), {
    metadata: { name: namespace, ownerReferences: await ownedByNamespace(namespace) },
    webhooks: [webhook],
  });
  return () => client.delete(hooksOf(kind), metadata, { uid: metadata.uid });
}

/**
 * Refuses what `allows` does not, such as `attempt`, and gives the function that lifts that. It answers as an admission
 * policy does, which the oldest supported Kubernetes lacks.
 */
export async function enforce(stage, rule, allows, attempt) {
  const status = { code: 422, reason: 'Invalid', message: 'refused by the test' };
  const lift = await startWebhook(stage, 'Validating', [{ apiVersions: ['v1'], ...rule }], ({ object }) =>
    allows(object) ? { allowed: true } : { allowed: false, status },
  );
  await until(() =>
    attempt().then(
      () => false,
      ({ message }) => message.includes(status.message),
    ),
  );
  return lift;
}

/** Refuses to CREATE or DELETE the stage's pods, until the function that it gives is called. */
export async function refuse(stage, operation) {
  const [pod] = await stage.list(Pods);
  return enforce(
    stage,
    { apiGroups: [''], resources: ['pods'], operations: [operation] },
    () => false,
    () =>
      operation === 'CREATE'
        ? client.create(Pods, probePod(stage.namespace), { dryRun: true })
        : client.delete(Pods, pod.metadata, { uid: pod.metadata.uid, dryRun: true }),
  );
}

/**
 * Starts a webhook for the stage's namespace. `patchFor` is given each admission request, and gives a JSON patch.
 * It is in force once `isInForce` resolves to true.
 */
export async function mutate(stage, rules, patchFor, isInForce) {
  await startWebhook(stage, 'Mutating', rules, (request) => {
    return { allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(patchFor(request))) };
  });
  await until(isInForce);
}

/** Starts a webhook that rewrites the CPU request of the stage's pods and StatefulSets, differently for each. */
export function rewriteCpuRequests(stage) {
  const rules = [
    { apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] },
    { apiGroups: ['apps'], apiVersions: ['v1'], resources: ['statefulsets'], operations: ['CREATE', 'UPDATE'] },
  ];
  const patchFor = (request) => {
    const [path, cpu] = request.kind.kind === 'Pod' ? ['/spec', '7m'] : ['/spec/template/spec', '3m'];
    return [{ op: 'add', path: `${path}/containers/0/resources`, value: { requests: { cpu } } }];
  };
  return mutate(stage, rules, patchFor, async () => {
    const pod = await client.create(Pods, probePod(stage.namespace), { dryRun: true });
    return pod.spec.containers[0].resources.requests?.cpu === '7m';
  });
}
