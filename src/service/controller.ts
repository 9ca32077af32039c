import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../actions/kind.ts';
import { SERVICE_LABEL } from '../api/rollout/owner.ts';
import { type StatefulService, StatefulServices } from '../api/service/resource.ts';
import { entryOf } from '../base/collections.ts';
import { pause } from '../base/time.ts';
import { Reflector } from '../kube/cache/reflector.ts';
import { Index } from '../kube/cache/store.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { keyOf, refOfKey } from '../kube/objects.ts';
import { Services, StatefulSets } from '../kube/resources.ts';
import type { KubeObject, ObjectRef } from '../kube/types.ts';
import { renderer } from '../render/renderer.ts';
import { type Caches, tryToStart } from '../runtime/caches.ts';
import { Loop, type LoopOptions } from '../runtime/loop.ts';
import { type Pass, type Reconciler } from '../runtime/reconcile.ts';
import { trimToIdentity } from '../runtime/trim.ts';
import { letGo } from '../workload/ownership/orphaning.ts';
import { isReady } from '../workload/pod.ts';
import { ServiceCache } from './cache.ts';
import { freezeMark } from './expand/expand.ts';
import type { ServiceReader } from './inputs/reader.ts';
import { Reconcile, serviceController } from './reconcile.ts';

type ServiceOptions = LoopOptions & Omit<Caller, 'client'>;

const LOOK_AGAIN_MS = 30_000;

/**
 * Turns watch events into reconciles of the services that they concern. The caches only say when to look: a service is
 * made from Secrets and whole objects, which they do not keep, so each reconcile reads from the API server.
 */
export class ServiceController {
  readonly loop: Loop<StatefulService>;
  readonly #client: KubeClient;
  readonly #options: ServiceOptions;
  readonly #signal: AbortSignal;
  readonly #services: Reflector<StatefulService>;
  readonly #kubeServices: Reflector<KubeObject>;
  readonly #sets: Caches['sets'];
  readonly #caches = new Map<string, ServiceCache>();
  /** The services that have read each object, by `Kind/namespace/name`. */
  readonly #readers = new Index();
  #isWatching = false;

  constructor(client: KubeClient, caches: Caches, options: ServiceOptions, signal: AbortSignal) {
    const { namespace, log, watchSeconds } = options;
    this.#client = client;
    this.#options = options;
    this.#signal = signal;
    this.#sets = caches.sets;
    const watching = { namespace, log, watchSeconds, metadataOnly: true };
    this.#services = new Reflector(client, StatefulServices, { ...watching, trim: trimService });
    this.#kubeServices = new Reflector<KubeObject>(client, Services, {
      ...watching,
      labelSelector: SERVICE_LABEL,
      trim: trimToIdentity,
    });
    const controller = serviceController((pass) => this.#begin(pass));
    this.loop = new Loop(client, controller, options);
    this.#listen(caches);
  }

  /** Fills the caches. Nothing is written before `run`. A cluster without the CRD is no error: rollouts still work. */
  async start(): Promise<void> {
    const refusal = await this.#watch();
    if (!refusal) return;
    const remedy = refusal === 404 ? 'belay install --crds-only' : 'let the operator list and watch them, and Services';
    const cause = refusal === 404 ? 'their CRD is not installed' : 'the operator may not read them';
    this.#options.log.warn({ cause, remedy }, 'StatefulServices are not handled for now; rollouts are');
  }

  async run(): Promise<void> {
    for (const set of this.#sets.list().filter(isDepartingSet)) this.loop.queue.add(keyOf(set.metadata));
    await Promise.all([this.loop.run(this.#signal), this.#watchOnceAllowed()]);
  }

  async #watch(): Promise<number | undefined> {
    const refusal = await tryToStart([this.#services, this.#kubeServices], this.#signal, [403, 404]);
    this.#isWatching = !refusal;
    return refusal;
  }

  async #watchOnceAllowed(): Promise<void> {
    while (!this.#isWatching) {
      await pause(LOOK_AGAIN_MS, this.#signal);
      if (this.#signal.aborted) return;
      await this.#watch().catch(() => undefined);
      if (!this.#isWatching) continue;
      this.#options.log.info({}, 'StatefulServices are handled from now on');
      for (const { metadata } of this.#services.list()) this.loop.queue.add(keyOf(metadata));
    }
  }

  #begin(pass: Pass<StatefulService>): Reconciler<StatefulService> {
    const ref = refOfKey(pass.key);
    const cache = entryOf(this.#caches, pass.key, () => new ServiceCache(renderer(this.#signal)));
    // Interest is noted before each read, so no change can fall between the two.
    const read = new Set<string>();
    const reader: ServiceReader = {
      get: (resource, object) => {
        this.#readers.set(ref, [...read.add(`${resource.kind}/${keyOf(object)}`)]);
        return this.#client.get(resource, object);
      },
    };
    const steps = new Reconcile({ ...this.#options, client: this.#client, reader, cache }, pass);
    return {
      read: async () => {
        if (!pass.object) await this.#letGoOfSet(ref);
        return this.#isWatching && this.#services.get(ref) ? this.#client.get(StatefulServices, ref) : undefined;
      },
      step: (service) => steps.step(service),
      refused: (service, error) => steps.refused(service, error),
      rested: (status) => {
        if (status) return;
        this.#caches.delete(pass.key);
        this.#readers.set(ref, []);
      },
    };
  }

  /** A service that was deleted while its set was being replaced has taken the journal of that with it. */
  async #letGoOfSet(ref: ObjectRef): Promise<void> {
    const set = isDepartingSet(this.#sets.get(ref)) && (await this.#client.get(StatefulSets, ref));
    if (set) await letGo(this.#client, StatefulSets, set);
  }

  #listen({ rollouts, sets, pods, config }: Caches): void {
    const watched = {
      StatefulService: this.#services,
      Service: this.#kubeServices,
      StatefulRollout: rollouts,
      StatefulSet: sets,
      ...config,
    };
    for (const [kind, reflector] of Object.entries(watched)) {
      reflector.onChange((_current, _previous, metadata) => {
        for (const key of this.#readers.lookUp(`${kind}/${keyOf(metadata)}`)) this.loop.queue.add(key);
      });
    }
    this.#services.onChange((current, previous, metadata) => {
      const [now, before] = [current, previous].map((it) => [
        it?.metadata.uid,
        it?.metadata.generation,
        it?.metadata.annotations,
      ]);
      if (!isDeepStrictEqual(now, before)) this.loop.queue.add(keyOf(metadata));
    });
    sets.onChange((set) => {
      if (isDepartingSet(set)) this.loop.queue.add(keyOf(set.metadata));
    });
    pods.onChange((current, previous, { namespace, labels }) => {
      const name = labels?.[SERVICE_LABEL];
      const isNews = !current || isReady(current) !== (previous !== undefined && isReady(previous));
      if (name && isNews) this.loop.queue.add(keyOf({ namespace, name }));
    });
  }
}

function isDepartingSet(set: KubeObject | undefined): set is KubeObject {
  return set?.metadata.deletionTimestamp !== undefined && set.metadata.labels?.[SERVICE_LABEL] !== undefined;
}

function trimService(service: StatefulService): StatefulService {
  const { metadata } = trimToIdentity(service);
  return {
    metadata: { ...metadata, ...freezeMark(service), generation: service.metadata.generation },
  } as StatefulService;
}
