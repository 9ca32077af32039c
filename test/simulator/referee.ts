import { ConductReferee } from './conduct-referee.ts';
import { HealthReferee } from './health-referee.ts';
import { findBreach, findDelay, findGentleBreach } from './rules.ts';

const RECONCILES_PER_POD = 1000;
/** A gate that has failed is not asked again for this long, so the failure stands. */
const GATE_RETRY_MS = 2000;

/**
 * Watches all that happens, and keeps the first violation.
 *
 * No precondition spans two objects, so what happens between an operator's last read from the API server and its
 * deletion cannot stop that deletion. Such a surprise excuses a breach, which is then counted as a race.
 */
export class Referee {
  violation;
  counts = { reconciles: 0, disruptions: 0, races: 0 };
  writes = 0;
  hasHadRivals = false;
  approvedZones = new Set();
  /** Zones between their beforeZone and afterZone, and the UIDs of pods between their beforePod and afterPod. */
  openZones = new Set();
  preparedPods = new Set();
  /** Those of the zones whose last beforeZone came from an operator that another had overtaken. */
  lateZones = new Set();
  /** The names of the pods that have yet to get their afterPod. */
  owedAfterPod = new Set();
  lastRestart;
  /** The nodes that have been found to have the wanted images. */
  pulledOn = new Set();
  /** Each zone, which has one node, with each template that a pod has been created from there. */
  createdFrom = new Set();
  /** Since the last change. */
  restartedPods = new Set();
  #world;
  #passes = new Map();
  #surprisedAt = 0;
  #editedAt = 0;
  /** Under a user's budget. A change that takes no pod down spends none of it, so it cannot keep a drain out. */
  #drainedAt = 0;
  #configChangedAt = 0;
  #restartRequestedAt = 0;
  #recordedAt = 0;
  /** The healthy pods that operators have taken down, by name, until they are available again. */
  #away = new Map();
  #restarting = new Set();
  /** When each pod, by UID, last failed its gate. */
  #failedGateAt = new Map();

  constructor(world) {
    this.#world = world;
    this.health = new HealthReferee(world);
    this.conduct = new ConductReferee(world);
    world.store.watchers.add((resource, name) => {
      if (resource !== 'pods' || !this.#away.has(name) || !world.workload.pods.get(name)?.ready) return;
      const noteIfBack = () => world.workload.isAvailable(world.workload.pods.get(name)) && this.#away.delete(name);
      if (!noteIfBack()) world.clock.after(world.layout.minReadySeconds * 1000, noteIfBack);
    });
  }

  fail(rule, detail) {
    this.violation ??= { rule, detail };
    this.#world.note(() => `VIOLATION of ${rule}: ${detail}`);
  }

  surprise() {
    this.#surprisedAt = this.#world.clock.tick();
  }

  wasSurprisedSince(tick) {
    return this.#surprisedAt > tick;
  }

  /** Unlike other surprises, an edit of the rollout is caught up to the write that records the wave. */
  rolloutEdited() {
    this.#editedAt = this.#world.clock.tick();
  }

  wasDrainedSince(tick) {
    return this.#drainedAt > tick;
  }

  changed() {
    this.surprise();
    this.lastRestart = undefined;
    this.restartedPods.clear();
  }

  /** A pod that has been scaled away is owed nothing, even if its name comes back. */
  scaled() {
    const names = this.#world.workload.seats().map(({ name }) => name);
    for (const owed of [this.#away, this.#restarting, this.owedAfterPod, this.health.unchecked]) {
      for (const name of owed.keys()) if (!names.includes(name)) owed.delete(name);
    }
  }

  /** What a pod started with cannot be read off it. The manual states both of these allowances. */
  configChanged(isRevert) {
    this.changed();
    this.#configChangedAt = this.#surprisedAt;
    for (const pod of this.#world.workload.pods.values()) {
      pod.mayHaveReadConfig ||= pod.isRestarting;
      pod.mayKeepConfig ||= isRevert && pod.isRestarting;
      if (pod.annotations?.['belay.dev/config']) continue;
      pod.mayRestart = true;
      pod.mayKeepConfig ||= isRevert;
    }
  }

  restartRequested() {
    this.changed();
    this.#restartRequestedAt = this.#surprisedAt;
    for (const pod of this.#world.workload.pods.values()) pod.mustRestart = true;
  }

  podCreated(pod) {
    this.createdFrom.add(`${pod.zone} ${pod.template.id}`);
    pod.followsRestart = this.#restarting.delete(pod.name);
    pod.mayRestart = this.#recordedAt < Math.max(this.#configChangedAt, this.#restartRequestedAt);
  }

  reconciling(operator) {
    const most = Math.max(5, this.#world.layout.zones.length) * RECONCILES_PER_POD;
    if (++this.counts.reconciles > most) this.fail('progress', `no rest after ${most} reconciles`);
    this.#passes.set(operator, {
      startedAt: this.#world.clock.tick(),
      begunAt: this.#world.clock.now,
      heard: new Map(),
    });
  }

  rested(operator, status, hasRoom) {
    this.conduct.rested(status, this.#passes.get(operator).startedAt, hasRoom);
  }

  /** The operator begins to read afresh from the API server. */
  looking(operator) {
    const { clock, rollout } = this.#world;
    // It may carry out a wave that another operator has recorded, with no write of its own.
    const wave = rollout.status?.current?.wave?.pods.flatMap(({ uid, taken }) => (taken ? [] : uid));
    this.#passes.get(operator).look = { tick: clock.tick(), at: clock.now, wave };
  }

  listingPods(operator) {
    this.#passes.get(operator).listedAt = this.#world.clock.tick();
  }

  wrote(request) {
    if (request !== 'dryRun') this.writes++;
  }

  /** An operator unlocks the budget or calls an after hook, which may undo what a second one has just relied on. */
  undoing(operator) {
    for (const [other, { look }] of this.#passes) if (other !== operator && look) look.isUndone = true;
  }

  reporting(operator, status, isGuarded) {
    const { workload, note } = this.#world;
    note(() => `${operator.name} reports ${status.reason}: ${status.message}`);
    const { look, startedAt, begunAt } = this.#passes.get(operator);
    this.health.reporting(status, startedAt);
    this.conduct.reporting(status, begunAt);
    const isRetrying = status.reason === 'HookFailed' && status.message.endsWith('Trying again.');
    if (status.reason === 'RunningHook' || isRetrying) this.#preparing(this.#passes.get(operator), status.current);
    const wave = (status.current?.wave?.pods ?? []).map(({ uid }) => uid);
    for (const [other, pass] of this.#passes) {
      const isCalledOff = other !== operator && isGuarded && pass.look?.wave?.some((uid) => !wave.includes(uid));
      if (isCalledOff) pass.look.isOvertaken = true;
      if (other !== operator && pass.look) pass.look.isOutdated = true;
    }
    if (look) Object.assign(look, { wave, reportedAt: this.#world.clock.tick() });
    if (look && status.reason !== 'StatefulSetChanging') this.#recordedAt = look.tick;

    const isOfNow = status.statefulSets.every(({ generation }, index) => generation === this.#generations()[index]);
    const stale = workload.seats().find(({ pod }) => pod && pod.template !== workload.template);
    if (status.phase === 'Ready' && isOfNow && stale) this.fail('status', `Ready, while ${stale.name} is outdated`);
  }

  called(operator, path, { name, uid, zone }, verdict) {
    this.#world.note(() => `${operator.name} calls ${path} on ${name}: ${verdict}`);
    const pass = this.#passes.get(operator);
    pass.heard.set(`${path} ${uid}`, verdict);
    this.conduct.answered(path, uid, verdict);
    if (path === '/gate' && verdict !== 'Passed') this.#failedGateAt.set(uid, this.#world.clock.now);
    if (verdict !== 'Passed') return;
    if (path === '/gate') this.health.gatePassed(name);
    // A hook has no precondition, so one that is already on its way outlasts the end of its wave.
    if (path === '/beforePod' && pass.look?.isOutdated) this.#world.workload.pods.get(name).isHookedLate = true;
    if (path === '/beforeZone') this.#openZone(zone, pass.look);
    if (path === '/afterZone') this.#closeZone(zone, pass.look);
    if (path === '/beforePod') this.preparedPods.add(uid);
    if (path === '/beforePod' && !pass.look?.isOutdated) this.#owe(name);
    if (path === '/afterPod') this.preparedPods.delete(uid);
    if (path === '/afterPod') this.owedAfterPod.delete(name);
    if (path.startsWith('/after')) this.undoing(operator);
  }

  draining(pod) {
    const { budgets, layout } = this.#world;
    const budget = budgets.over(pod);
    if (budget && pod.ready) this.health.draining(pod);
    // A user's budget is never locked. It keeps a drain and a wave apart only if it admits one pod, counts pods as Belay
    // does, and is asked before the pod goes out of service.
    const isLoose =
      layout.userBudget > 1 || layout.minReadySeconds > 0 || layout.setPerZone || layout.hooks === 'unreadying';
    if (!budget || (layout.userBudget > 0 && isLoose)) this.surprise();
    if (layout.userBudget > 0) this.#drainedAt = this.#world.clock.tick();
    const hidden = [...this.#world.workload.pods.values()].find(
      (other) => other !== pod && other.isRestarting && other.wasServing,
    );
    // Kubernetes counts a pod that is yet to be scaled away as healthy, so the budget then admits one more.
    const hasSurplus = this.#world.workload.pods.size > this.#world.workload.seats().length;
    if (hidden && layout.userBudget === 1 && !isLoose && !hasSurplus && pod.ready && !this.hasHadRivals) {
      this.fail('drains', `${pod.name} was evicted while a container of ${hidden.name} was restarting`);
    }
    if (!budget || layout.userBudget || !pod.ready || this.hasHadRivals) return;
    const [name] = [...this.#away].find(([, zone]) => zone !== pod.zone) ?? [];
    if (name) this.fail('drains', `${pod.name} was evicted while ${name} of another zone was being restarted`);
  }

  /** While its old container stops a pod looks ready, so only an entry in the user's budget keeps a drain out. */
  requireBooking(pod) {
    const { layout, budgets, workload } = this.#world;
    const isHidden = layout.userBudget && pod.ready && pod.wasServing && workload.pods.get(pod.name) === pod;
    if (isHidden && !this.hasHadRivals && !budgets.over(pod).status.disruptedPods[pod.name])
      this.fail('drains', `the budget counts ${pod.name} as healthy while its container stops`);
  }

  /** A resize or a reload that leaves the pod running. */
  changingGently(operator, pod, by = 'resize') {
    const pass = this.#passes.get(operator);
    const [rule, reason] = findGentleBreach(this.#factsAbout(pod, pass, by)) ?? [];
    this.#world.note(() => `${operator.name} begins a ${by} of ${pod.name}`);
    if (rule && pass.look && (this.#hasRaced(pass.look) || this.wasDrainedSince(pass.look.tick))) this.counts.races++;
    else if (rule) this.fail(rule, `${pod.name} had a ${by}, though ${reason}`);
    Object.assign(pod, { isOriginal: false, followsRestart: !pass.look?.isOvertaken, wasChangedGently: true });
  }

  /** `by` is `deletion`, `eviction`, `image`, `resize`, or `hook` for a beforePod that makes the pod unready. */
  takingDown(operator, pod, by) {
    const { clock, layout, note } = this.#world;
    note(() => `${operator.name} takes down ${pod.name} by ${by}`);
    const pass = this.#passes.get(operator);
    const { look } = pass;
    const facts = this.#factsAbout(pod, pass, by);
    const [rule, reason] = findBreach(facts) ?? [];
    const isRace = look !== undefined && this.#hasRaced(look);
    if (pod.tick > pass.listedAt) this.fail('promise 3', `${pod.name} was taken down in place of its predecessor`);
    else if (rule && isRace) this.counts.races++;
    else if (rule) this.fail(rule, `${pod.name} was taken down by ${by}, though ${reason}`);

    if (look?.isOvertaken || look?.isUndone) this.surprise();
    if (by === 'hook') return;
    this.counts.disruptions++;
    const isInPlace = by === 'image' || by === 'resize';
    // Status has no record of a wave that another operator has called off.
    const followsRestart = !look?.isOvertaken;
    if (isInPlace)
      Object.assign(pod, { isOriginal: false, followsRestart, wasChangedGently: false, wasServing: pod.ready });
    else if (followsRestart) this.#restarting.add(pod.name);
    if (isInPlace) pod.mayHaveReadConfig = this.#configChangedAt > look?.tick;
    if (isInPlace) this.requireBooking(pod);
    if (pod.ready && !isRace) this.restartedPods.add(pod.name);
    if (layout.hooks !== 'none' && !look?.isOvertaken) this.#owe(pod.name);
    if (!pod.ready || isRace) return;
    this.#away.set(pod.name, pod.zone);
    this.lastRestart = facts.isRollback ? undefined : { zone: pod.zone, at: clock.now };
  }

  /** Status records the pods of a wave before their beforePod runs, and from then on the wave has begun. */
  #preparing(pass, { afterPodDue = [] } = {}) {
    const { workload, rollout } = this.#world;
    const name = afterPodDue.find((due) => !rollout.status.current?.afterPodDue?.includes(due));
    const pod = workload.pods.get(name);
    const delay = pod?.ready && findDelay(this.#factsAbout(pod, pass, 'hook'));
    if (delay && !(pass.look && this.#hasRaced(pass.look)))
      this.fail('delays', `the wave of ${name} began, though ${delay}`);
  }

  #hasRaced({ tick, reportedAt = tick, isUndone, isOvertaken }) {
    return this.#surprisedAt > tick || this.#editedAt > reportedAt || isUndone || isOvertaken;
  }

  #openZone(zone, look) {
    this.openZones.add(zone);
    if (look?.isOutdated) this.lateZones.add(zone);
    else this.lateZones.delete(zone);
  }

  /** A late call may or may not be the last word on the zone, and no operator can tell. */
  #closeZone(zone, look) {
    if (look?.isOutdated) this.lateZones.add(zone);
    else this.openZones.delete(zone);
  }

  #owe(name) {
    if (this.#world.workload.seats().some((seat) => seat.name === name)) this.owedAfterPod.add(name);
  }

  #generations() {
    return this.#world.workload.sets.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map((set) => set.generation);
  }

  #factsAbout(pod, { heard, look, startedAt, begunAt }, by) {
    const { workload, layout, rollout, clock } = this.#world;
    const seats = workload.seats();
    // Timestamps are in whole seconds, so an operator counts minReadySeconds up to a second late.
    // One that a budget lists as evicted counts as gone, even if that eviction failed.
    const isListed = (other) => this.#world.budgets.over(other)?.status?.disruptedPods?.[other.name];
    const isSettled = (other) => workload.isAvailable(other, (look?.at ?? clock.now) - 1001) && !isListed(other);
    const failsGate = ({ uid }) => {
      const verdict = heard.get(`/gate ${uid}`);
      return verdict ? verdict !== 'Passed' : begunAt - this.#failedGateAt.get(uid) <= GATE_RETRY_MS;
    };
    return {
      pod,
      by,
      seats,
      heard,
      layout,
      workload,
      referee: this,
      inPlace: this.#world.inPlace,
      spec: rollout.spec,
      isFrozen: rollout.metadata.annotations?.['belay.dev/frozen'] !== undefined,
      lookedAt: look?.at ?? clock.now,
      now: clock.now,
      othersDown: seats.filter((seat) => seat.pod !== pod && !workload.isAvailable(seat.pod)),
      settledPods: seats.map((seat) => seat.pod).filter(isSettled),
      leaderHasMoved: workload.leaderMovedAt > startedAt,
      // The one exception to the gates: a pod on a change that has been overtaken, while they fail.
      isRollback: !pod.isOriginal && [...workload.pods.values()].some(failsGate),
    };
  }
}
