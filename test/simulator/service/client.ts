import { KubeClient } from '../../../src/kube/client/client.ts';
import { matchesSelector, parseSelector } from '../../../src/kube/selector.ts';

const parsed = new Map();

export function selected(objects, { labelSelector } = {}) {
  if (!labelSelector) return objects;
  if (typeof labelSelector === 'string' && !parsed.has(labelSelector))
    parsed.set(labelSelector, parseSelector(labelSelector));
  const selector = parsed.get(labelSelector) ?? labelSelector;
  return objects.filter(({ metadata }) => matchesSelector(selector, metadata.labels));
}

/** The client of one reconcile. Its requests can be slow, fail, or have an event of the history land ahead of them. */
export class ModelClient extends KubeClient {
  /** The tick at which it last listed StatefulSets, with which a rollout's look at the API server begins. */
  lookedAt;
  /** The same for pods. */
  sawPodsAt;
  #world;
  #operator;
  #isRetriedInRealTime = false;

  constructor(world, operator) {
    super({ now: () => world.clock.now }, operator.signal);
    this.#world = world;
    this.#operator = operator;
    this.begunAt = world.clock.now;
    for (const verb of ['create', 'update', 'apply', 'patch', 'delete'])
      this[verb] = ({ kind }, ...rest) => this.#write(verb, kind, rest);
  }

  withSignal() {
    return this;
  }

  async within(_ms, work) {
    this.#isRetriedInRealTime = true;
    try {
      return await work(this);
    } finally {
      this.#isRetriedInRealTime = false;
    }
  }

  async get({ kind }, { name }) {
    await this.travel();
    return this.#world.server.get(kind, name);
  }

  getMetadata(resource, ref) {
    return this.get(resource, ref);
  }

  async list({ kind }, options) {
    await this.travel();
    if (kind === 'StatefulSet') this.lookedAt = this.#world.clock.tick();
    if (kind === 'Pod') this.sawPodsAt = this.#world.clock.tick();
    return selected(this.#world.server.list(kind), options);
  }

  async travel(ms = this.#world.script.latency()) {
    if (ms > 0) await this.#world.sleep(ms);
    this.signal.throwIfAborted();
  }

  async #write(verb, kind, args) {
    const { server, script, referee } = this.#world;
    const carryOut = () => server[verb](kind, ...args);
    await this.travel();
    if (args.at(-1).dryRun) return carryOut();
    const fault = script.beforeWrite();
    if (fault?.kind === 'delayRequest') await this.travel(fault.ms);
    const isLost = fault && fault.kind !== 'delayRequest';
    if (!isLost) return referee.writing(this, carryOut);
    try {
      if (fault.applied) referee.writing(this, carryOut);
    } catch {
      // A refusal is lost like any other reply.
    }
    throw this.#operator.suffer(this.#isRetriedInRealTime ? { ms: 1000, ...fault, kind: 'crash' } : fault);
  }
}
