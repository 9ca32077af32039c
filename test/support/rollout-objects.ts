// Objects as an API server would return them, for tests of decisions that have no server.

export const NAMESPACE = 'data';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const EPOCH = Date.parse('2026-01-01T00:00:00Z');

/** Kubernetes keeps whole seconds. */
export const timestamp = (ms) => `${new Date(ms).toISOString().slice(0, 19)}Z`;

const LONG_AGO = timestamp(EPOCH - 86_400_000);

export function metadataOf(name, more = {}) {
  return { name, namespace: NAMESPACE, uid: `uid-${name}`, resourceVersion: '1', creationTimestamp: LONG_AGO, ...more };
}

export function setObject({ name, replicas, revision, first = 0, generation = 1, observed = generation, ...options }) {
  const source = options.usesConfig === 'Secret' ? 'secretRef' : 'configMapRef';
  const envFrom = options.usesConfig ? [{ [source]: { name: 'settings' } }] : undefined;
  return {
    metadata: metadataOf(name, {
      generation,
      labels: { app: 'db' },
      annotations: { note: 'not read', ...options.annotations },
    }),
    spec: {
      replicas,
      serviceName: 'db',
      selector: { matchLabels: { app: 'db', set: name } },
      podManagementPolicy: options.ordered ? 'OrderedReady' : 'Parallel',
      updateStrategy: { type: 'OnDelete' },
      minReadySeconds: options.minReadySeconds,
      ordinals: { start: first },
      template: {
        metadata: { labels: { app: 'db', set: name } },
        spec: { containers: [{ name: 'db', image: `db:${revision}`, envFrom }] },
      },
    },
    status: { observedGeneration: observed, updateRevision: revision },
  };
}

export function nodeObject(zone, ready = true) {
  const conditions = [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }];
  return { metadata: { name: `node-${zone}`, labels: { [ZONE_LABEL]: zone } }, status: { conditions } };
}

export function podObject({ name, uid, zone, revision, ready, createdAt, changedAt = createdAt, ...options }) {
  const set = name.slice(0, name.lastIndexOf('-'));
  const state = options.crashing ? { waiting: { reason: 'CrashLoopBackOff' } } : { running: { startedAt: LONG_AGO } };
  const identity = { 'controller-revision-hash': revision, 'statefulset.kubernetes.io/pod-name': name };
  return {
    metadata: metadataOf(name, {
      uid,
      creationTimestamp: timestamp(createdAt),
      deletionTimestamp: options.terminating ? timestamp(changedAt) : undefined,
      labels: { app: 'db', set, zone, role: options.leads ? 'primary' : 'replica', ...identity },
      annotations: options.annotations,
      ownerReferences: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: set, uid: `uid-${set}`, controller: true }],
    }),
    spec: { nodeName: zone && `node-${zone}`, subdomain: 'db', containers: [{ name: 'db', image: `db:${revision}` }] },
    status: {
      phase: 'Running',
      conditions: [
        { type: 'PodScheduled', status: 'True' },
        { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: timestamp(changedAt) },
      ],
      containerStatuses: [{ name: 'db', state, restartCount: options.restarts }],
    },
  };
}
