import { EPOCH, metadataOf, podObject, setObject } from '../../support/rollout-objects.ts';
import { SECRET } from '../conduct-referee.ts';

const START_MS = 1500;
const STOP_MS = 800;
const ELECTION_MS = 400;

/**
 * The StatefulSet controller, the kubelets and the database's elections. Its records are the truth that the referee
 * judges by. The operator sees only the objects that are published from them.
 */
export class Workload {
  pods = new Map();
  /** The template and config that the user wants now. */
  template = { id: 1, flaw: 'none' };
  config = { id: 1, flaw: 'none' };
  /** The names of the pods whose nodes are lost. */
  lostNodes = new Set();
  /** The zones whose nodes are cordoned. */
  cordoned = new Set();
  refusedRevisions = new Set();
  images = new Set();
  leader;
  #world;
  #created = 0;
  #sync;
  #elect;

  constructor(world) {
    const { layout, clock } = world;
    const { zones, setPerZone, ordered, minReadySeconds, usesConfig, firstOrdinal: first } = layout;
    this.#world = world;
    this.template = world.inPlace?.first ?? this.template;
    this.#sync = clock.batched(layout.controllerMs, () => this.sets.forEach((set) => this.#control(set)));
    this.#elect = clock.batched(ELECTION_MS, () => {
      if (!this.leader?.ready) this.lead(this.readyPods()[0]);
    });
    const groups = setPerZone
      ? [...new Set(zones)].map((zone) => zones.replace(RegExp(`[^${zone}]`, 'g'), ''))
      : [zones];
    this.sets = groups.map((group) => {
      const common = {
        ordered,
        minReadySeconds,
        usesConfig,
        first,
        generation: 1,
        observed: 1,
        revision: `v${this.template.id}`,
      };
      return { ...common, name: setPerZone ? `db-${group[0]}` : 'db', zones: group, replicas: group.length };
    });
    for (const set of this.sets) this.#publishSet(set);
    this.setConfig(this.config);
    const longAgo = EPOCH - 3_600_000;
    for (const seat of this.seats()) {
      this.#add(seat, { isOriginal: true, started: true, ready: true, createdAt: longAgo, changedAt: longAgo });
    }
    this.lead(this.readyPods()[0]);
  }

  /** The ordinals that the sets should have, each with its pod if it has one. Volumes pin an ordinal to its zone. */
  seats(sets = this.sets) {
    const seats = [];
    for (const set of sets) {
      for (let index = 0; index < set.replicas; index++) {
        const name = `${set.name}-${set.first + index}`;
        seats.push({ name, set, zone: set.zones[index % set.zones.length], pod: this.pods.get(name) });
      }
    }
    return seats;
  }

  /** The truth, whether or not anyone has asked. A starving change shows on the leader, as when that counts its replicas. */
  failsGate(pod) {
    const starves = ({ template }) => template.flaw === 'starvesLeader';
    return pod.template.flaw === 'failsGate' || pod.isSick || (pod === this.leader && this.readyPods().some(starves));
  }

  readyPods() {
    return [...this.pods.values()].filter(({ ready }) => ready);
  }

  isAvailable(pod, at = this.#world.clock.now) {
    return (
      pod?.ready === true &&
      !pod.evicted &&
      !pod.isRestarting &&
      at - Math.max(pod.changedAt, pod.startedAt ?? 0) >= this.#world.layout.minReadySeconds * 1000
    );
  }

  setTemplate(template) {
    this.template = template;
    if (template.flaw === 'isRefused') this.refusedRevisions.add(`v${template.id}`);
    for (const set of this.sets) this.editSet(set, {});
  }

  setConfig(config) {
    this.config = config;
    const value = this.#world.layout.usesConfig === 'Secret' ? btoa(SECRET + config.id) : String(config.id);
    this.#world.store.put('config', { metadata: metadataOf('settings'), data: { value } });
  }

  editSet(set, fields) {
    this.#publishSet(Object.assign(set, fields, { generation: set.generation + 1 }));
    this.#sync();
  }

  lead(pod) {
    const former = this.leader;
    if (this.#world.layout.leader === 'none' || pod === former) return;
    this.leader = pod;
    this.leaderMovedAt = this.#world.clock.tick();
    for (const changed of [former, pod]) if (changed) this.update(changed);
  }

  /** Changes facts about a pod, and lets its kubelet work out whether it is ready. */
  update(pod, facts = {}) {
    if (this.pods.get(pod.name) !== pod) return;
    const { clock, store, layout } = this.#world;
    Object.assign(pod, facts);
    const flaws = [pod.template.flaw, pod.config.flaw];
    const isStopped = pod.terminating || this.lostNodes.has(pod.name) || !pod.started;
    const isFailing = pod.probeFails || pod.wedged || pod.outOfService || flaws.includes('neverReady');
    pod.crashing = pod.started && flaws.includes('crashes');
    const ready = !isStopped && !isFailing && !pod.crashing;
    if (ready !== pod.ready) Object.assign(pod, { ready, changedAt: clock.now });
    pod.leads = this.leader === pod && layout.leader === 'label';
    store.put('pods', this.#world.inPlace?.podObject(podObject(pod), pod) ?? podObject(pod));
    if (!this.leader?.ready) this.#elect();
    if (ready && layout.minReadySeconds > 0) clock.after(layout.minReadySeconds * 1000, this.#sync);
    if (pod.terminating) clock.after(STOP_MS, () => this.#remove(pod));
    this.#sync();
  }

  delete(pod) {
    if (!pod.terminating) this.update(pod, { terminating: true });
  }

  // A pod on a lost node stays terminating until the node is back.
  #remove(pod) {
    if (this.pods.get(pod.name) !== pod || this.lostNodes.has(pod.name)) return;
    this.pods.delete(pod.name);
    this.#world.store.remove('pods', pod.name);
    this.#sync();
  }

  /** One pass of the controller under OnDelete: a missing pod comes back on the newest revision. */
  #control(set) {
    if (set.observed !== set.generation) {
      this.#publishSet(Object.assign(set, { observed: set.generation, revision: `v${this.template.id}` }));
    }
    const seats = this.seats([set]);
    for (const seat of seats) {
      if (!seat.pod && this.template.flaw !== 'isRefused') this.#create(seat);
      if (set.ordered && !this.isAvailable(seat.pod)) return;
    }
    for (const pod of this.pods.values()) {
      if (pod.set === set && !seats.some(({ name }) => name === pod.name)) this.delete(pod);
    }
  }

  #create(seat) {
    const { clock, referee } = this.#world;
    const pod = this.#add(seat, { ready: false, createdAt: clock.now, changedAt: clock.now });
    referee.podCreated(pod);
    clock.after(START_MS, () => this.update(pod, { started: true }));
  }

  #add({ name, set, zone }, facts) {
    const { template, config } = this;
    const identity = { name, set, zone, uid: `pod-${++this.#created}`, tick: this.#world.clock.tick() };
    const pod = { ...identity, template, config, revision: `v${template.id}`, ...facts };
    this.pods.set(name, Object.assign(pod, this.#world.inPlace?.created(pod)));
    this.update(pod);
    return pod;
  }

  #publishSet(set) {
    this.images.add(`db:${set.revision}`);
    this.#world.store.put('sets', this.#world.inPlace?.setObject(setObject(set)) ?? setObject(set));
  }
}
