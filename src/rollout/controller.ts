import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../actions/kind.ts';
import { childName, OWNER_LABEL } from '../api/rollout/names.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { messageOf } from '../base/errors.ts';
import { sweepThrowaways } from '../checks/throwaway.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { controllerOf, keyOf, refOfKey } from '../kube/objects.ts';
import { matchesSelector } from '../kube/selector.ts';
import type { KubeObject } from '../kube/types.ts';
import { Caches, setKeyOfPod } from '../runtime/caches.ts';
import { Loop, type LoopOptions } from '../runtime/loop.ts';
import { isOnlyMarked } from '../runtime/pod-mirrors.ts';
import { configReferences } from '../workload/config-references.ts';
import { traceCause } from './cause/trace.ts';
import { ErrandRunner } from './errands/runner.ts';
import { type Meter, rolloutController } from './reconcile.ts';
import { Slots } from './slots.ts';

export interface RolloutOptions extends LoopOptions, Omit<Caller, 'client'> {
  maxConcurrentRollouts?: number;
  meter?: LoopOptions['meter'] & Meter;
}

/** How long a reconcile waits for a gate or hook, before it reports that it is waiting. */
const ERRAND_PATIENCE_MS = 2000;

/** Turns watch events into reconciles of the rollouts that they concern. */
export class RolloutController {
  readonly loop: Loop<StatefulRollout>;
  readonly #caches: Caches;
  readonly #slots: Slots;
  readonly #sweep: () => Promise<void>;

  /** The caches must be full. Nothing is written before `run`. */
  constructor(client: KubeClient, caches: Caches, options: RolloutOptions) {
    const wake = (key: string): void => this.loop.queue.add(key);
    const runners = new Map<string, ErrandRunner>();
    const errandsOf = (key: string): ErrandRunner => {
      const runner = runners.get(key) ?? new ErrandRunner(ERRAND_PATIENCE_MS, () => wake(key));
      runners.set(key, runner);
      return runner;
    };
    this.#caches = caches;
    this.#sweep = () =>
      sweepThrowaways(client, options.namespace).catch((error: unknown) =>
        options.log.warn({ error: messageOf(error) }, 'throwaway pods not removed'),
      );
    this.#slots = new Slots(options.maxConcurrentRollouts ?? Infinity, wake);
    const controller = rolloutController({
      ...options,
      client,
      readers: caches,
      slots: this.#slots,
      errandsOf,
      traceCause: (snapshot) => traceCause(client, caches.cached, snapshot),
      onGone: (key) => runners.delete(key),
    });
    // A cache that lacked our own status would send the next reconcile to the API server.
    controller.stored = (written, replaced) => caches.rollouts.assume(written, replaced);
    this.loop = new Loop(client, controller, options);
    this.#listen();
  }

  async run(signal: AbortSignal): Promise<void> {
    if (this.#caches.rollouts.list().length > 0) await this.#sweep();
    const newcomers: string[] = [];
    for (const { metadata, status } of this.#caches.rollouts.list()) {
      this.#slots.settle(keyOf(metadata), status);
      if (status?.phase) this.loop.queue.add(keyOf(metadata));
      else newcomers.push(keyOf(metadata));
    }
    await Promise.all([this.loop.run(signal), this.loop.queue.addGradually(newcomers)]);
  }

  #listen(): void {
    const { rollouts, sets, pods, budgets, nodes, config, createFailures } = this.#caches;
    const forEither =
      <T>(handle: (object: T) => void) =>
      (current: T | undefined, previous: T | undefined): void => {
        for (const object of [current, previous]) if (object) handle(object);
      };

    rollouts.onChange((current, previous) => {
      const { namespace, name } = (current ?? previous)?.metadata ?? { name: '' };
      this.loop.queue.add(keyOf({ namespace, name }));
      // A new selector or dependency can start or end an overlap or a cycle anywhere in the namespace.
      const specChanged = current?.metadata.generation !== previous?.metadata.generation;
      this.#enqueue(namespace, (rollout) => specChanged || dependsOnAny(rollout, [name]));
    });
    sets.onChange(forEither((set) => this.#enqueueWithDependants(set)));
    pods.onChange((current, previous) => {
      const pod = current ?? previous;
      if (pod && !isOnlyMarked(current, previous)) this.#enqueueForSet(setKeyOfPod(pod));
    });
    createFailures.onChange((event) => {
      if (event)
        this.#enqueueForSet(keyOf({ namespace: event.metadata.namespace, name: event.involvedObject?.name ?? '' }));
    });
    budgets.onChange(forEither((budget) => this.#enqueueForBudget(budget)));
    nodes.onChange((current, previous) => {
      const [now, before] = [current, previous].map((node) => [
        node?.metadata.labels,
        node?.spec?.unschedulable,
        node?.status,
      ]);
      if (isDeepStrictEqual(now, before)) return;
      const name = (current ?? previous)?.metadata.name;
      for (const pod of pods.list()) if (pod.spec.nodeName === name) this.#enqueueForSet(setKeyOfPod(pod));
    });
    for (const kind of ['ConfigMap', 'Secret'] as const) {
      config[kind].onChange((current, previous) => {
        const { namespace, name } = (current ?? previous)?.metadata ?? {};
        // Templates are asked, and not status, which may not list the object yet.
        for (const set of sets.list(namespace)) {
          const isUsed = configReferences(set.spec.template.spec).some(
            (used) => used.kind === kind && used.name === name,
          );
          if (isUsed) this.#enqueueWithDependants(set);
        }
        this.#enqueue(
          namespace,
          (rollout) =>
            (kind === 'Secret' && childName(rollout) === name) ||
            (rollout.status?.configSources ?? []).some((used) => used.kind === kind && used.name === name),
        );
      });
    }
  }

  /** A dependency's Ready counts only once its sets and config agree with it, and they can be the last to be seen. */
  #enqueueWithDependants({ metadata }: KubeObject): void {
    const names = this.#enqueueForSet(keyOf(metadata)).map((rollout) => rollout.metadata.name);
    if (names.length > 0) this.#enqueue(metadata.namespace, (rollout) => dependsOnAny(rollout, names));
  }

  #enqueueForSet(key: string): StatefulRollout[] {
    const ref = refOfKey(key);
    const set = this.#caches.sets.get(ref);
    return this.#enqueue(
      ref.namespace,
      ({ spec, status }) =>
        (status?.statefulSets ?? []).some(({ name }) => name === ref.name) ||
        (set !== undefined && matchesSelector(spec.selector, set.metadata.labels)),
    );
  }

  #enqueueForBudget(budget: KubeObject): void {
    const { namespace, labels } = budget.metadata;
    const owner = labels?.[OWNER_LABEL] && controllerOf(budget);
    if (owner) this.loop.queue.add(keyOf({ namespace, name: owner.name }));
    else this.#enqueue(namespace, () => true);
  }

  #enqueue(namespace: string | undefined, isConcerned: (rollout: StatefulRollout) => boolean): StatefulRollout[] {
    const concerned = this.#caches.rollouts.list(namespace).filter(isConcerned);
    for (const { metadata } of concerned) this.loop.queue.add(keyOf(metadata));
    return concerned;
  }
}

function dependsOnAny({ spec }: StatefulRollout, names: string[]): boolean {
  return spec.dependsOn?.some(({ name }) => names.includes(name)) ?? false;
}
