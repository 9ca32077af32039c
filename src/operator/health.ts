/** A restart cannot mend an API server, so only a watch that has been broken for long counts against liveness. */
const MAX_BROKEN_MS = 300_000;

/** The operator is only as good as its watches, so they are its health. */
export class WatchHealth {
  readonly #broken = new Map<object, { resource: string; since: number }>();
  isSynced = false;

  note(watcher: object, resource: string, isBroken: boolean, now = performance.now()): void {
    if (isBroken) this.#broken.set(watcher, this.#broken.get(watcher) ?? { resource, since: now });
    else this.#broken.delete(watcher);
  }

  /** Why the operator is not ready, if it is not. A standby is ready. */
  readinessProblem(): string | undefined {
    return this.isSynced ? this.#brokenSince(Infinity) : 'the caches are not full yet';
  }

  livenessProblem(now = performance.now()): string | undefined {
    return this.#brokenSince(now - MAX_BROKEN_MS);
  }

  #brokenSince(moment: number): string | undefined {
    const resources = [...this.#broken.values()].filter(({ since }) => since <= moment).map(({ resource }) => resource);
    return resources.length > 0 ? `cannot watch ${resources.sort().join(', ')}` : undefined;
  }
}
