import { ConnectionError } from '../../src/kube/errors.ts';
import { ErrandRunner } from '../../src/rollout/errands/runner.ts';
import { rolloutController } from '../../src/rollout/reconcile.ts';
import { Slots } from '../../src/rollout/slots.ts';
import { Pass } from '../../src/runtime/reconcile.ts';
import { trimBudget, trimPod, trimRollout, trimStatefulSet } from '../../src/runtime/trim.ts';
import { NAMESPACE } from '../support/rollout-objects.ts';
import { clientOf, readerOf } from './model/api.ts';
import { RESOURCES } from './model/store.ts';

const EVENT_GAP_MS = 100;
const BACKOFF_MS = 1000;
const TRIM = { rollouts: trimRollout, sets: trimStatefulSet, pods: trimPod, budgets: trimBudget, config: (it) => it };

/** One operator process: caches, a queue of one key, and the real reconcile. It runs only when something wakes it. */
export class Operator {
  isAlive = true;
  hasLagged = false;
  /** Set by a fault, for the request in hand or else the next one: `{ applied, afterwards }`. */
  mishap;
  #world;
  #environment;
  #errands = new ErrandRunner(undefined, () => {});
  #cache = Object.fromEntries(RESOURCES.map((resource) => [resource, new Map()]));
  #lags = {};
  #requests = Promise.resolve();
  #isBusy = false;
  #isDirty = false;
  #reconciles = 0;
  #react;

  constructor(world, name) {
    const { store, clock } = world;
    this.name = name;
    this.#world = world;
    this.#react = clock.batched(world.layout.operatorMs, () => this.#reconcile());
    this.#environment = {
      client: clientOf(world, this),
      readers: {
        cached: readerOf(world, this.#cache),
        live: readerOf(world, store.objects, (...args) => this.request(...args)),
      },
      callPod: (_, { http }, pod, parties) => this.#call(http.path, pod, parties),
      pause: async () => world.inPlace.refreshMounts(),
      errandsOf: () => this.#errands,
      events: world.referee.conduct.secrecy.events,
      slots: new Slots(1, () => {}),
      log: world.referee.conduct.secrecy.log,
    };
    for (const resource of RESOURCES) this.#relist(resource);
    store.watchers.add(this.#watch);
    world.referee.conduct.operatorsChanged();
  }

  wake() {
    this.#isDirty = true;
    this.#react();
  }

  kill() {
    this.isAlive = false;
    this.#world.store.watchers.delete(this.#watch);
    this.#world.referee.conduct.operatorsChanged();
  }

  /** Holds back a watch's events. They then come late, one by one, or if `gapped` are lost and a list makes up for it. */
  lag(resource, ms, gapped) {
    if (this.#lags[resource]) return;
    const { clock } = this.#world;
    const backlog = [];
    this.hasLagged = true;
    this.#lags[resource] = backlog;
    const catchUp = () => {
      if (gapped || backlog.length === 0) {
        this.#lags[resource] = undefined;
        return this.#relist(resource);
      }
      this.#remember(resource, ...backlog.shift());
      clock.after(EVENT_GAP_MS, catchUp);
    };
    clock.after(ms, catchUp);
  }

  /** Requests take effect one at a time, and the history's events can land between any two. */
  request(name, apply) {
    const result = this.#requests.then(async () => {
      const interruption = this.isAlive && this.#world.script.before(name, this);
      if (interruption) await interruption;
      if (!this.isAlive) throw new ConnectionError('killed');
      if (name === 'getRollout') this.#world.referee.looking(this);
      if (name === 'listPods') this.#world.referee.listingPods(this);
      const { mishap } = this;
      if (!mishap) return apply();
      this.mishap = undefined;
      try {
        if (mishap.applied) apply();
      } finally {
        mishap.afterwards?.();
      }
      if (name === 'call' && this.isAlive) return undefined;
      throw new ConnectionError('no reply');
    });
    this.#requests = result.catch(() => {});
    return result;
  }

  async #call(path, pod, parties) {
    const { application, referee } = this.#world;
    const verdict = await this.request('call', () => application.answer(this, path, pod, parties));
    if (!verdict) referee.called(this, path, pod.metadata, 'Failed');
    return verdict ?? { kind: 'Failed', cause: 'the connection was reset' };
  }

  #watch = (resource, name, object) => {
    if (this.#lags[resource]) this.#lags[resource].push([name, object]);
    else this.#remember(resource, name, object);
  };

  #remember(resource, name, object) {
    if (object) this.#cache[resource].set(name, TRIM[resource](object));
    else this.#cache[resource].delete(name);
    this.wake();
  }

  #relist(resource) {
    this.#cache[resource].clear();
    for (const [name, object] of this.#world.store.objects[resource]) this.#remember(resource, name, object);
    this.wake();
  }

  async #reconcile() {
    if (!this.isAlive || this.#isBusy) return;
    const { clock, referee } = this.#world;
    const turn = ++this.#reconciles;
    this.#isBusy = true;
    this.#isDirty = false;
    referee.reconciling(this);
    const pass = new Pass(rolloutController(this.#environment), this.#environment, `${NAMESPACE}/db`);
    const rested = (time) => {
      referee.rested(this, pass.object?.status, this.#environment.slots.hasRoomFor('other/db'));
      return time;
    };
    const wakeAt = await pass.run().then(rested, async (error) => {
      if (!(error instanceof ConnectionError)) referee.fail('error', `a reconcile threw: ${error.stack}`);
      // Reads that began beside the failed one go on, and simulated time must not move until they are queued.
      await new Promise(setImmediate);
      return clock.now + BACKOFF_MS;
    });
    const afterMs = Math.max(10, wakeAt - clock.now);
    await this.#requests;
    this.#isBusy = false;
    if (this.#isDirty) this.#react();
    if (wakeAt) clock.after(afterMs, () => turn === this.#reconciles && this.wake());
  }
}
