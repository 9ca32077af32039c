export const ZONE_LABEL = 'topology.kubernetes.io/zone';

const DATA_CLAIM = {
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};

/** A patch by which a simulated pod takes this long to shut down. */
export const linger = (ms) => ({ metadata: { annotations: { 'sandbox.belay.dev/shutdown': String(ms) } } });

/** An OnDelete, Parallel StatefulSet, spread evenly over the zones or pinned to one. */
export function statefulSet({
  name = 'db',
  app = name,
  replicas = 3,
  image = 'db:1',
  zone,
  claim = false,
  spec,
  pod,
  container,
  annotations,
  labels,
} = {}) {
  const selector = { matchLabels: { app, set: name } };
  const placement = zone
    ? { nodeSelector: { [ZONE_LABEL]: zone } }
    : {
        topologySpreadConstraints: [
          { maxSkew: 1, topologyKey: ZONE_LABEL, whenUnsatisfiable: 'DoNotSchedule', labelSelector: selector },
        ],
      };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name, labels: { app } },
    spec: {
      replicas,
      serviceName: app,
      podManagementPolicy: 'Parallel',
      updateStrategy: { type: 'OnDelete' },
      selector,
      template: {
        metadata: { labels: { ...selector.matchLabels, ...labels }, annotations },
        spec: { containers: [{ name: 'db', image, ...container }], ...placement, ...pod },
      },
      volumeClaimTemplates: claim ? [DATA_CLAIM] : undefined,
      ...spec,
    },
  };
}

export function setPerZone(options = {}) {
  return ['a', 'b', 'c'].map((letter) =>
    statefulSet({ name: `db-${letter}`, app: 'db', zone: `zone-${letter}`, replicas: 1, ...options }),
  );
}

export function rollout(spec = {}, name = 'db') {
  return {
    apiVersion: 'belay.dev/v1alpha1',
    kind: 'StatefulRollout',
    metadata: { name },
    spec: { selector: { matchLabels: { app: name } }, ...spec },
  };
}

export function configMap(data, name = 'cfg') {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

export function secret(stringData, name = 'auth') {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

export function budget(spec, name = 'mine') {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name },
    spec: { selector: { matchLabels: { app: 'db' } }, ...spec },
  };
}
