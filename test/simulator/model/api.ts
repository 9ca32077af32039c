import { memoize } from '../../../src/base/memoize.ts';
import { digestValues } from '../../../src/config/hashes.ts';
import { ApiError } from '../../../src/kube/errors.ts';
import { metadataOf, ZONE_LABEL } from '../../support/rollout-objects.ts';
import { USER_BUDGET } from './budgets.ts';

const refusal = (code, message) => new ApiError(code, { message }, '');
const merged = (map, patch) =>
  Object.fromEntries(Object.entries({ ...map, ...patch }).filter(([, value]) => value !== null));
/** A history aims its faults at `deletePod`, and a change of a pod's spec is the same moment. */
const requestFor = (patch) => (patch.spec ? 'deletePod' : 'patchPod');
const digestsOf = memoize((object, kind) => digestValues(kind, object));

/** As after a round trip through JSON. What is the very object that was stored before has had its own. */
function asStored(value, stored) {
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value !== 'object' || value === null || value === stored) return value ?? null;
  if (Array.isArray(value)) return value.map((item, index) => asStored(item, stored?.[index]));
  const copy = {};
  for (const key of Object.keys(value)) if (value[key] !== undefined) copy[key] = asStored(value[key], stored?.[key]);
  return copy;
}

/** A `Reader` over objects by resource and name. `request` stands between it and the reads that others can race. */
export function readerOf({ inPlace, workload }, objects, request = async (_, read) => read()) {
  const list = (resource) => [...objects[resource].values()];
  return {
    rollout: ({ name }) => request('getRollout', () => objects.rollouts.get(name)),
    pods: () => request('listPods', () => list('pods')),
    template: async (_, revision) => inPlace.templateAt(revision),
    rollouts: async () => list('rollouts'),
    setsOf: async () => list('sets'),
    ownBudget: async () => list('budgets').find(({ metadata }) => metadata.name !== USER_BUDGET),
    userBudgets: async () => list('budgets').filter(({ metadata }) => metadata.name === USER_BUDGET),
    async node(name) {
      const zone = name.slice('node-'.length);
      return {
        metadata: { name, labels: { [ZONE_LABEL]: zone } },
        spec: { unschedulable: workload.cordoned.has(zone) },
      };
    },
    async config(_, { kind, name }) {
      const object = objects.config.get(name);
      return object && digestsOf(object, kind);
    },
  };
}

/** The methods of `KubeClient` that a reconcile uses, with the API server's preconditions. Any other write is a violation. */
export function clientOf(world, operator) {
  const { store, workload, budgets, referee, clock } = world;
  const write = (name, apply) =>
    operator.request(name, () => {
      referee.wrote(name);
      return apply();
    });

  function existing(resource, name, { uid, resourceVersion }) {
    const object = store.get(resource, name);
    if (!object) throw refusal(404, `${name} not found`);
    const { metadata } = object;
    const isSame = (uid ?? metadata.uid) === metadata.uid;
    if (isSame && (resourceVersion ?? metadata.resourceVersion) === metadata.resourceVersion) return object;
    throw refusal(409, `${name} has changed`);
  }

  function create(resource, object) {
    const { name } = object.metadata;
    if (store.get(resource, name)) throw refusal(409, `${name} exists`);
    store.put(resource, { ...object, metadata: metadataOf(name, { labels: object.metadata.labels, generation: 1 }) });
  }

  function deletePod(name, preconditions, by) {
    const pod = workload.pods.get(name);
    if (!pod) return;
    if (by === 'eviction' && !budgets.admit(pod, preconditions)) throw refusal(429, 'the budget admits no eviction');
    existing('pods', name, preconditions);
    if (preconditions.dryRun || pod.terminating) return;
    referee.takingDown(operator, pod, by);
    workload.delete(pod);
  }

  function patchPod(name, patch, dryRun) {
    const { uid, resourceVersion, annotations } = patch.metadata;
    const pod = workload.pods.get(name);
    if (!pod || pod.uid !== (uid ?? pod.uid))
      throw refusal(pod ? 422 : 404, `${name} has another metadata.uid, or is gone`);
    const stored = existing('pods', name, { resourceVersion });
    if (dryRun) return { ...stored, spec: { ...stored.spec, ...patch.spec } };
    const isReloading = (notes) => notes?.['belay.dev/config']?.includes('"?"');
    if (resourceVersion && isReloading(annotations)) referee.changingGently(operator, pod, 'reload');
    referee.conduct.secrecy.inspect('a pod', patch);
    pod.annotations = merged(pod.annotations, annotations);
    if (world.inPlace) world.inPlace.patch(operator, pod, patch);
    else workload.update(pod);
    return store.get('pods', name);
  }

  const reads = {
    Secret: (name) => store.get('config', name),
    PodDisruptionBudget: (name) => store.get('budgets', name),
    // Every node has every image, so looking is all that a pull takes.
    Node(name) {
      referee.pulledOn.add(name);
      return { status: { images: [{ names: world.inPlace?.images ?? [...workload.images] }] } };
    },
  };

  const verbs = {
    create: {
      // Only ever a dry run.
      async Pod(pod) {
        const template = pod.metadata.labels['controller-revision-hash'];
        if (workload.refusedRevisions.has(template)) throw refusal(403, 'a policy forbids it');
        return pod;
      },
      // A fixed key, or digests would differ between two runs of one seed.
      Secret: (secret) => write('writeKey', () => create('config', { ...secret, data: { key: 'a2V5' } })),
      PodDisruptionBudget: (budget) => write('writeBudget', () => create('budgets', budget)),
    },
    update: {
      StatefulRollout: ({ metadata, status }) =>
        write('writeStatus', () => {
          const rollout = existing('rollouts', metadata.name, metadata);
          referee.reporting(operator, status, metadata.resourceVersion !== undefined);
          store.put('rollouts', { ...rollout, status: asStored(status, rollout.status) });
          return store.get('rollouts', metadata.name);
        }),
      PodDisruptionBudget: ({ metadata, spec }) =>
        write('writeBudget', () => {
          const old = existing('budgets', metadata.name, metadata);
          if (spec.minAvailable < old.spec.minAvailable) referee.undoing(operator);
          store.put('budgets', {
            ...old,
            spec,
            metadata: { ...old.metadata, generation: old.metadata.generation + 1 },
          });
        }),
    },
    patch: {
      Pod: ({ name }, patch, { dryRun } = {}) =>
        write(dryRun ? 'dryRun' : requestFor(patch), () => patchPod(name, patch, dryRun)),
      PodDisruptionBudget: ({ name }, { metadata, status }) =>
        write('writeBudget', () => {
          const old = existing('budgets', name, metadata);
          const disruptedPods = merged(old.status.disruptedPods, status.disruptedPods);
          store.put('budgets', { ...old, status: { ...old.status, ...status, disruptedPods } });
          budgets.awaitLapse();
          return store.get('budgets', name);
        }),
    },
    delete: {
      Pod: ({ name }, options) => write('deletePod', () => deletePod(name, options, 'deletion')),
      PodDisruptionBudget: ({ name }) => write('writeBudget', () => store.remove('budgets', name)),
    },
  };
  const byKind = Object.entries({ ...verbs, apply: {} }).map(([verb, kinds]) => [
    verb,
    ({ kind }, ...rest) => (kinds[kind] ? kinds[kind](...rest) : referee.conduct.overstepping(verb, kind)),
  ]);
  return {
    ...Object.fromEntries(byKind),
    transport: { now: () => clock.now },
    withSignal() {
      return this;
    },
    list: async () => [],
    get: async ({ kind }, { name }) => reads[kind](name),
    evict: ({ name }, options) =>
      write(options.dryRun ? 'dryRun' : 'deletePod', () => deletePod(name, options, 'eviction')),
  };
}
