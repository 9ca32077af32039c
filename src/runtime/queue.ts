import { mapLimited } from '../base/concurrency.ts';
import { backoffDelay, pause, scoped, timerDelay, untilAborted } from '../base/time.ts';

/** Reads the present state itself, and gives the delay until it should run again, if any. If it throws, it is retried. */
type Work = (key: string) => Promise<number | undefined>;
type OnFailure = (key: string, error: unknown) => void;

const BACKOFF = { firstMs: 100, maxMs: 30_000 };
/** A key that is slow holds up the next batch for `patienceMs` at most. */
const BATCHES = { size: 10, atOnce: 3, patienceMs: 5000 };

/**
 * Runs `work` for keys. A key has at most one worker; added again meanwhile, however often, it runs once more.
 * Keys share no pool of workers, so one that is slow never holds up another.
 */
export class WorkQueue {
  readonly #work: Work;
  readonly #onFailure: OnFailure | undefined;
  readonly #dirty = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #open = false;

  constructor(work: Work, onFailure?: OnFailure) {
    this.#onFailure = onFailure;
    this.#work = work;
  }

  /** How many keys are waiting or being worked on. */
  get depth(): number {
    return new Set([...this.#dirty, ...this.#running.keys()]).size;
  }

  add(key: string): void {
    this.#dirty.add(key);
    if (!this.#open || this.#running.has(key)) return;
    this.#running.set(key, this.#drain(key));
  }

  /**
   * Adds many keys a few at a time, since all at once they would each open a connection and hold their reads in memory.
   * Neighbours go together, and so can share their lists.
   */
  async addGradually(keys: string[]): Promise<void> {
    const { size, atOnce, patienceMs } = BATCHES;
    const batches = Array.from({ length: Math.ceil(keys.length / size) }, (_, index) =>
      keys.slice(index * size, (index + 1) * size),
    );
    await mapLimited(batches, atOnce, (batch) => {
      for (const key of batch) this.add(key);
      const done = Promise.all(batch.flatMap((key) => this.#running.get(key) ?? []));
      return scoped({}, (signal) => Promise.race([done, pause(patienceMs, signal)]));
    });
  }

  /** Starts on the keys added so far. Resolves once the signal has aborted and the work in hand has ended. */
  async run(signal: AbortSignal): Promise<void> {
    this.#open = !signal.aborted;
    for (const key of this.#dirty) this.add(key);
    await untilAborted(signal);
    this.#open = false;
    await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  async #drain(key: string): Promise<void> {
    // Events that arrived together are all in the caches before the work starts.
    await new Promise((resolve) => setImmediate(resolve));
    while (this.#open && this.#dirty.delete(key)) {
      clearTimeout(this.#timers.get(key));
      this.#timers.delete(key);
      const afterMs = await this.#attempt(key);
      if (afterMs === undefined) continue;
      const timer = setTimeout(() => this.add(key), timerDelay(afterMs));
      this.#timers.set(key, timer);
    }
    this.#running.delete(key);
  }

  async #attempt(key: string): Promise<number | undefined> {
    try {
      const afterMs = await this.#work(key);
      this.#failures.delete(key);
      return afterMs;
    } catch (error) {
      if (this.#open) this.#onFailure?.(key, error);
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      return backoffDelay(BACKOFF, failures);
    }
  }
}
