import { isSameJson } from '../../../src/kube/content.ts';
import { metadataOf, timestamp } from '../../support/rollout-objects.ts';

const DISRUPTION_MS = 120_000;
export const USER_BUDGET = 'theirs';

/** The disruption controller, whose status lags, and the eviction handler, which trusts that status. */
export class Budgets {
  #world;

  constructor(world) {
    const { store, clock, layout } = world;
    this.#world = world;
    this.sync = clock.batched(layout.controllerMs, () => store.list('budgets').forEach((it) => this.#control(it)));
    store.watchers.add((resource) => resource !== 'rollouts' && this.sync());
    const spec = { selector: { matchLabels: { app: 'db' } }, maxUnavailable: layout.userBudget };
    if (layout.userBudget) store.put('budgets', { metadata: metadataOf(USER_BUDGET, { generation: 1 }), spec });
  }

  over(pod) {
    return this.#world.store.list('budgets').find((budget) => covers(budget, pod));
  }

  /** Whether an eviction is admitted. If it is, it spends the budget, whatever then becomes of the deletion. */
  admit(pod, { dryRun = false } = {}) {
    const { store, clock } = this.#world;
    const budget = this.over(pod);
    if (!budget || pod.terminating) return true;
    const { metadata, spec, status = {} } = budget;
    const isSpare = spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' || status.currentHealthy >= status.desiredHealthy;
    if (!pod.ready && isSpare) return true;
    if (status.observedGeneration !== metadata.generation || status.disruptionsAllowed <= 0) return false;
    if (dryRun) return true;
    const disruptedPods = { ...status.disruptedPods, [pod.name]: timestamp(clock.now) };
    const disruptionsAllowed = status.disruptionsAllowed - 1;
    store.put('budgets', { ...budget, status: { ...status, disruptedPods, disruptionsAllowed } });
    this.awaitLapse();
    return true;
  }

  awaitLapse() {
    this.#world.clock.after(DISRUPTION_MS, this.sync);
  }

  #control(budget) {
    const { workload, store, clock } = this.#world;
    const { metadata, spec } = budget;
    const isAwaited = ([name, at]) =>
      workload.pods.has(name) && !workload.pods.get(name).terminating && clock.now < Date.parse(at) + DISRUPTION_MS;
    const disruptedPods = Object.fromEntries(Object.entries(budget.status?.disruptedPods ?? {}).filter(isAwaited));
    // Budgets ignore minReadySeconds.
    const currentHealthy = workload.readyPods().filter((pod) => covers(budget, pod) && !disruptedPods[pod.name]).length;
    // The controller finds the sets through their pods, so one that has none is not counted.
    const counted = workload.sets.filter((set) => [...workload.pods.values()].some((pod) => pod.set === set));
    const desiredHealthy = spec.minAvailable ?? workload.seats(counted).length - spec.maxUnavailable;
    const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
    const observedGeneration = metadata.generation;
    const status = { observedGeneration, currentHealthy, desiredHealthy, disruptionsAllowed, disruptedPods };
    if (!isSameJson(status, budget.status)) store.put('budgets', { ...budget, status });
    for (const pod of workload.pods.values()) if (pod.isRestarting) this.#world.referee.requireBooking(pod);
  }
}

function covers({ spec }, { name }) {
  return spec.selector.matchExpressions?.[0].values.includes(name) ?? true;
}
