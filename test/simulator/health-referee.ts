import { MONITOR_SECONDS } from './history.ts';
import { USER_BUDGET } from './model/budgets.ts';

/** Long enough for the slowest operator to have seen a cordon. */
const NOTICED_MS = 3500;

/** The referee's rules for scale-downs and for drains while the application is unwell. Nothing here is from src. */
export class HealthReferee {
  /** False once an operator has had a fault, after which nothing can be said of how soon it reacts. */
  isCalm = true;
  /** The pods that an operator has seen away, until they have passed the gate again. */
  unchecked = new Set();
  #world;
  #cordonedAt = new Map();
  #clearance;

  constructor(world) {
    this.#world = world;
  }

  reporting(status, startedAt) {
    const { workload, referee, rollout } = this.#world;
    const isUnwell = status.phase === 'Halted' || status.reason === 'GateFailed';
    if (isUnwell && !status.conditions.some(({ type }) => type === 'Degraded'))
      referee.fail('degraded', `${status.reason} is not Degraded`);
    if (isUnwell && this.#admitsDrains()) referee.fail('drains', `the budget is open at ${status.reason}`);
    for (const { name, state } of status.zones.flatMap(({ members }) => members)) {
      const isAway = ['Down', 'Restarting'].includes(state) && !workload.pods.get(name)?.ready;
      if (isAway && status.reason !== 'StatefulSetChanging') this.unchecked.add(name);
    }
    if (status.clearance?.clearedAt !== rollout.status?.clearance?.clearedAt)
      this.#clearance = { startedAt, wasReady: workload.pods.get(status.clearance?.pod)?.ready };
  }

  gatePassed(name) {
    this.unchecked.delete(name);
  }

  cordoning(zone) {
    this.#cordonedAt.set(zone, this.#world.clock.now);
  }

  /** A pod has been ready, and failed its gate, for this long. */
  recovering(pod, ms) {
    const { layout, referee, workload, rollout } = this.#world;
    const isDue = layout.monitor && this.isCalm && ms > (MONITOR_SECONDS + 4) * 1000;
    const isThere = workload.pods.get(pod.name) === pod && pod.isSick && pod.ready;
    if (isDue && isThere && rollout.status.reason !== 'StatefulSetChanging' && this.#admitsDrains()) {
      referee.fail('drains', `${pod.name} has failed its gate for ${ms} ms, and the budget is open`);
    }
  }

  /** The eviction of a ready pod has been admitted. */
  draining(pod) {
    const { layout, workload, referee } = this.#world;
    if (!layout.monitor || layout.userBudget || !this.isCalm) return;
    const seats = workload.seats();
    const back = seats.find(({ name, pod: other }) => other !== pod && this.unchecked.has(name));
    if (back) referee.fail('drains', `${pod.name} was evicted before ${back.name} had passed the gate again`);
    const hasHeir = seats.some(({ zone }) => !workload.cordoned.has(zone));
    const hasLedLong = workload.leader === pod && workload.leaderMovedAt < this.#world.cordonedAt;
    if (
      layout.leader === 'handover' &&
      hasLedLong &&
      hasHeir &&
      this.#world.clock.now - this.#cordonedAt.get(pod.zone) >= NOTICED_MS &&
      workload.cordoned.has(pod.zone)
    ) {
      referee.fail('drains', `${pod.name} was evicted from a cordoned node while it led`);
    }
  }

  /** A scale-down takes this pod away, on the operator's word. */
  removing(pod) {
    const { workload, layout, rollout, referee } = this.#world;
    if (!pod?.ready || pod.evicted || referee.wasSurprisedSince(this.#clearance.startedAt) || referee.hasHadRivals)
      return;
    if (referee.wasDrainedSince(this.#clearance.startedAt)) return;
    // It was cleared while it served nobody. A real owner looks at the pod again, as the histories of services check.
    if (!this.#clearance.wasReady) return;
    const staying = workload.seats().filter((seat) => seat.pod !== pod);
    const down = staying.find((seat) => !workload.isAvailable(seat.pod));
    const hasJustMoved = workload.leaderMovedAt > this.#clearance.startedAt;
    const unwell = staying.find((seat) => seat.pod && workload.failsGate(seat.pod));
    const isSick = workload.failsGate(pod) || this.#world.application.hasOutage('/gate', pod.name);
    const breaches = [
      down && `${down.name} is unavailable`,
      unwell && !hasJustMoved && `${unwell.name} fails its gate`,
      rollout.status.phase === 'Halted' && !isSick && 'the rollout is halted',
      layout.leader === 'handover' &&
        workload.leader === pod &&
        !hasJustMoved &&
        !this.#world.application.hasOutage('/leader', pod.name) &&
        'it leads',
      this.#admitsDrains() && 'a drain could take another',
    ];
    const breach = breaches.find(Boolean);
    if (breach) referee.fail('scaling', `${pod.name} was scaled away, though ${breach}`);
  }

  #admitsDrains() {
    const { store, referee } = this.#world;
    const own = store.list('budgets').find(({ metadata }) => metadata.name !== USER_BUDGET);
    return own && !referee.hasHadRivals && own.spec.minAvailable < own.spec.selector.matchExpressions[0].values.length;
  }
}
