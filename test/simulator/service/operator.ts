import { ConnectionError } from '../../../src/kube/errors.ts';
import { runJob } from '../../../src/render/run-job.ts';
import { StatefulServices } from '../../../src/api/service/resource.ts';
import { ErrandRunner } from '../../../src/rollout/errands/runner.ts';
import { rolloutController } from '../../../src/rollout/reconcile.ts';
import { Slots } from '../../../src/rollout/slots.ts';
import { liveReader } from '../../../src/runtime/reader.ts';
import { Pass } from '../../../src/runtime/reconcile.ts';
import { ServiceCache } from '../../../src/service/cache.ts';

import { Reconcile, serviceController } from '../../../src/service/reconcile.ts';
import { letGo } from '../../../src/workload/ownership/orphaning.ts';
import { StatefulSets } from '../../../src/kube/resources.ts';
import { NAMESPACE } from '../../support/rollout-objects.ts';
import { ModelClient, selected } from './client.ts';

const BACKOFF_MS = 500;

/** Liquid runs in this process, and not in a worker. */
async function render(job) {
  const reply = runJob(job, () => {});
  if (reply.kind === 'Failed') return reply;
  const filesOf = (files) => Object.fromEntries(files.map(([file, index]) => [file, reply.contents[index]]));
  return { kind: 'Rendered', instances: reply.instances.map(filesOf) };
}

const isReady = (pod) => pod?.status.conditions.at(-1).status === 'True';

/** One operator process, in which the real reconciles of all services and rollouts run side by side. */
export class Operator {
  #world;
  #life = new AbortController();
  signal = this.#life.signal;
  #cache = new Map();
  #lateUntil = new Map();
  #workers = new Map();
  #slots = new Slots(Infinity, () => {});

  constructor(world) {
    this.#world = world;
    for (const kind of [
      'StatefulService',
      'StatefulRollout',
      'StatefulSet',
      'Pod',
      'PodDisruptionBudget',
      'Secret',
      'ConfigMap',
      'Service',
      'Node',
    ]) {
      this.#cache.set(kind, new Map());
      for (const object of world.server.list(kind)) this.#hear(kind, object.metadata.name, object);
    }
    world.server.watchers.add(this.#watch);
  }

  kill() {
    this.#life.abort(new ConnectionError('killed'));
    this.#world.server.watchers.delete(this.#watch);
  }

  /** Gives the error that the request in hand ends with. */
  suffer({ kind, ms }) {
    if (kind === 'crash') this.#world.script.crash(ms);
    return new ConnectionError('no reply');
  }

  lag(kind, ms) {
    this.#lateUntil.set(kind, Math.max(this.#lateUntil.get(kind) ?? 0, this.#world.clock.now + ms));
  }

  #watch = (kind, ...event) => {
    const { clock } = this.#world;
    const lateMs = this.#lateUntil.get(kind) - clock.now;
    if (lateMs >= 0) clock.after(lateMs, () => this.#hear(kind, ...event));
    else if (this.#cache.has(kind)) this.#hear(kind, ...event);
  };

  /** It wakes a service for no more than the real watches do, so that one which relies on more is seen to hang. */
  #hear(kind, name, object, old) {
    if (object) this.#cache.get(kind).set(name, object);
    else this.#cache.get(kind).delete(name);
    for (const worker of this.#workers.values()) if (worker.read.has(`${kind}/${name}`)) worker.wake();
    const owner = (object ?? old).metadata.labels?.['belay.dev/service'];
    const isOwnNews = {
      StatefulService: object?.metadata.generation !== old?.metadata.generation,
      Pod: kind === 'Pod' && (!object || isReady(object) !== isReady(old)),
      StatefulSet: object?.metadata.deletionTimestamp,
    }[kind];
    if (isOwnNews) this.#worker('service', owner ?? name).wake();
    if (kind === 'StatefulService' || kind === 'Node') return;
    const rollout = owner ?? name.split('-')[0];
    if (kind === 'StatefulRollout' || this.#cache.get('StatefulRollout').has(rollout))
      this.#worker('rollout', rollout).wake();
  }

  #worker(type, name) {
    const key = `${type}/${name}`;
    if (this.#workers.has(key)) return this.#workers.get(key);
    const worker = {
      key,
      type,
      name,
      read: new Set(),
      turn: 0,
      cache: new ServiceCache(render),
      errands: new ErrandRunner(undefined, () => {}),
    };
    const react = this.#world.clock.batched(this.#world.layout.operatorMs, () =>
      this.#world.inTurn(() => this.#reconcile(worker)),
    );
    worker.wake = () => {
      worker.isDirty = true;
      react();
    };
    return this.#workers.set(key, worker).get(key);
  }

  async #reconcile(worker) {
    if (this.signal.aborted || worker.isBusy || !worker.isDirty) return;
    const { clock, referee, cluster } = this.#world;
    const turn = ++worker.turn;
    Object.assign(worker, { isBusy: true, isDirty: false });
    referee.reconciling();
    const client = new ModelClient(this.#world, this);
    const callPod = async (_, { http }, pod, parties) => {
      await client.travel();
      return cluster.answer(http.path, pod, parties.pod);
    };
    const environment = { client, callPod, events: referee.secrecy.events, log: referee.secrecy.log };
    const controller =
      worker.type === 'service' ? this.#forService(worker, environment) : this.#forRollout(worker, environment);
    const wakeAt = await new Pass(controller, environment, `${NAMESPACE}/${worker.name}`).run().catch((error) => {
      if (!(error instanceof ConnectionError))
        referee.fail('error', `a reconcile of ${worker.key} threw: ${error.stack}`);
      return clock.now + BACKOFF_MS;
    });
    worker.isBusy = false;
    if (worker.isDirty) worker.wake();
    if (wakeAt) clock.after(Math.max(10, wakeAt - clock.now), () => turn === worker.turn && worker.wake());
  }

  #forService(worker, environment) {
    const { client } = environment;
    const { name, cache } = worker;
    const read = new Set();
    const get = (resource, ref) => {
      worker.read = read.add(`${resource.kind}/${ref.name}`);
      return client.get(resource, ref);
    };
    return serviceController((pass) => {
      const steps = new Reconcile({ ...environment, reader: { get }, cache }, pass);
      return {
        read: async () => {
          const isDeparting = !pass.object && this.#cache.get('StatefulSet').get(name)?.metadata.deletionTimestamp;
          const set = isDeparting && (await client.get(StatefulSets, { name }));
          if (set) await letGo(client, StatefulSets, set);
          return this.#cache.get('StatefulService').has(name) ? client.get(StatefulServices, { name }) : undefined;
        },
        step: (service) => steps.step(service),
        refused: (service, error) => steps.refused(service, error),
      };
    });
  }

  #forRollout({ errands }, environment) {
    const live = liveReader(environment.client);
    const cached = liveReader({
      get: async ({ kind }, { name }) => this.#cache.get(kind).get(name),
      list: async ({ kind }, options) => selected([...this.#cache.get(kind).values()], options),
    });
    const template = async (_, revision) => this.#world.server.get('ControllerRevision', revision).data.spec.template;
    const readers = {
      cached: { ...cached, template },
      live: { ...live, template },
    };
    return rolloutController({ ...environment, readers, errandsOf: () => errands, slots: this.#slots });
  }
}
