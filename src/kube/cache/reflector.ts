import { messageOf } from '../../base/errors.ts';
import { type Logger, silentLogger } from '../../base/logger.ts';
import { type Backoff, backoffDelay, pause, scoped } from '../../base/time.ts';
import type { KubeClient, ListOptions } from '../client/client.ts';
import { BACKOFF, firstRequest } from '../client/first-request.ts';
import { openWatch, type WatchEvent } from '../client/watch.ts';
import { ApiError, hasCode, isTransient } from '../errors.ts';
import type { Resource } from '../resources.ts';
import type { KubeObject, ObjectMeta, ObjectRef } from '../types.ts';
import { Store } from './store.ts';

export interface ReflectorOptions<T> extends ListOptions {
  /** An object that fails this counts as absent, as under a selector. */
  keep?: (object: T) => boolean;
  /** Cuts an object down to the fields that are read, before it is kept. */
  trim?: (object: T) => T;
  log?: Logger;
  /** A watch is ended and resumed about this often, so one that stays silent for longer has stalled. */
  watchSeconds?: number;
  backoff?: Backoff;
}

/** `current` is undefined for a deletion, and `previous` for an addition. `metadata` is the latest that is known. */
export type ChangeListener<T> = (current: T | undefined, previous: T | undefined, metadata: ObjectMeta) => void;

const STALL_MARGIN_MS = 5000;
// A watch that ends sooner than this counts as a failure, or a server that closes at once would be hammered.
const SHORTEST_HEALTHY_WATCH_MS = 1000;

/** Keeps a copy of one kind of object in step with the cluster, with exactly one watch open. */
export class Reflector<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #options: ReflectorOptions<T>;
  readonly #listeners: ChangeListener<T>[] = [];
  #store = new Store<T>();
  /** Where to resume. Undefined means that the copy may have a gap, and must be listed again. */
  #resourceVersion: string | undefined;

  constructor(client: KubeClient, resource: Resource<T>, options: ReflectorOptions<T> = {}) {
    this.#client = client;
    this.#resource = resource;
    this.#options = options;
  }

  get(ref: ObjectRef): T | undefined {
    return this.#store.get(ref);
  }

  list(namespace?: string): T[] {
    return this.#store.list(namespace);
  }

  /** Takes in a write of our own before the watch brings it, if the copy is still the version that it replaced. */
  assume(written: T, replaced: T): void {
    const previous = this.get(replaced.metadata);
    if (previous?.metadata.resourceVersion === replaced.metadata.resourceVersion) this.#put(written, previous);
  }

  /** Listeners run after the copy has changed, and hear of each object of the first list too. */
  onChange(listener: ChangeListener<T>): void {
    this.#listeners.push(listener);
  }

  /**
   * Resolves after the first list, and keeps the copy up until the signal aborts.
   * A lasting failure to list or to start watching is the caller's to report; all later ones are retried.
   */
  async start(signal: AbortSignal): Promise<void> {
    await this.#firstList(signal);
    await new Promise<void>((opened, failed) => {
      const reject = (error: unknown): void => (hasCode(error, 403) ? failed(error) : opened());
      void this.#follow(signal, opened, reject).finally(() => {
        this.#report('stopped');
        opened();
      });
    });
  }

  #firstList(signal: AbortSignal): Promise<void> {
    const { log, backoff } = this.#options;
    return firstRequest(() => this.#relist(signal), {
      signal,
      backoff,
      mayPass: (error) => isTransient(error) || needsRelist(error),
      onRetry: (error) => log?.warn({ resource: this.#resource.plural, error: messageOf(error) }, 'list failed'),
    });
  }

  async #follow(signal: AbortSignal, onOpen: () => void, onFailure: (error: unknown) => void): Promise<void> {
    const { log = silentLogger, backoff = BACKOFF } = this.#options;
    let failures = 0;
    while (!signal.aborted) {
      let openedAt = Infinity;
      try {
        if (this.#resourceVersion === undefined) await this.#relist(signal);
        await this.#watch(signal, () => {
          openedAt = performance.now();
          this.#report('open');
          onOpen();
        });
      } catch (error) {
        if (signal.aborted) return;
        this.#report('failed');
        onFailure(error);
        if (needsRelist(error)) this.#resourceVersion = undefined;
        log.warn({ resource: this.#resource.plural, error: messageOf(error) }, 'watch interrupted');
        if (error instanceof ApiError && error.retryAfterMs) await pause(error.retryAfterMs, signal);
      }
      failures = performance.now() - openedAt < SHORTEST_HEALTHY_WATCH_MS ? failures + 1 : 0;
      if (failures > 0) await pause(backoffDelay(backoff, failures), signal);
    }
  }

  /** Fills a new store and swaps it in, so that readers never see half a list. */
  async #relist(signal: AbortSignal): Promise<void> {
    const [before, after] = [this.#store, new Store<T>()];
    let resourceVersion: string | undefined;
    for await (const page of this.#client.withSignal(signal).pages(this.#resource, this.#options)) {
      for (const object of page.items) if (this.#keeps(object)) after.set(this.#trim(object));
      resourceVersion = page.metadata.resourceVersion;
    }
    this.#store = after;
    this.#resourceVersion = resourceVersion;
    for (const previous of before.list()) {
      if (!after.get(previous.metadata)) this.#notify(undefined, previous);
    }
    for (const current of after.list()) {
      const previous = before.get(current.metadata);
      if (previous?.metadata.resourceVersion !== current.metadata.resourceVersion) this.#notify(current, previous);
    }
  }

  async #watch(parent: AbortSignal, onOpen: () => void): Promise<void> {
    // The jitter spreads out the reconnections of watches that started together.
    const timeoutSeconds = Math.ceil((this.#options.watchSeconds ?? 120) * (0.75 + Math.random() / 4));
    await scoped({ parent, timeoutMs: timeoutSeconds * 1000 + STALL_MARGIN_MS }, async (signal) => {
      const resourceVersion = this.#resourceVersion ?? '';
      const options = { ...this.#options, resourceVersion, timeoutSeconds, signal };
      const events = await openWatch(this.#client, this.#resource, options);
      onOpen();
      for await (const event of events) this.#record(event);
    });
  }

  #record({ type, object }: WatchEvent<T>): void {
    this.#resourceVersion = object.metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    const previous = this.#store.get(object.metadata);
    if (type !== 'DELETED' && this.#keeps(object)) this.#put(object, previous);
    else if (previous?.metadata.uid === object.metadata.uid) {
      // The UID check keeps a late event about an earlier object from removing its namesake.
      this.#store.delete(object.metadata);
      this.#notify(undefined, previous);
    }
  }

  #put(object: T, previous: T | undefined): void {
    const current = this.#trim(object);
    this.#store.set(current);
    this.#notify(current, previous);
  }

  #report(state: 'open' | 'failed' | 'stopped'): void {
    this.#client.transport.monitor?.watch(this, this.#resource.plural, state);
  }

  #keeps(object: T): boolean {
    return this.#options.keep?.(object) ?? true;
  }

  #trim(object: T): T {
    return this.#options.trim?.(object) ?? object;
  }

  #notify(current: T | undefined, previous: T | undefined): void {
    for (const listener of this.#listeners) {
      try {
        listener(current, previous, ((current ?? previous) as T).metadata);
      } catch (error) {
        // One odd object must not cost the others their events.
        this.#options.log?.error({ resource: this.#resource.plural, error: messageOf(error) }, 'listener failed');
      }
    }
  }
}

/** The server has forgotten our position, or (after a restore from backup) has not reached it. */
function needsRelist(error: unknown): boolean {
  return error instanceof ApiError && (error.code === 410 || /too large resource version/i.test(error.message));
}
