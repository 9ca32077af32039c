import { type Errand, type Evidence, type Failure, type Finding, isReadOnly } from './errand.ts';

const REMEMBERED_FAILURES = 8;

/**
 * The outcomes of errands within one reconcile. A success is not carried into the next unless it says so.
 * A failure is carried until it is due to be tried again, so that a burst of events does not hammer the pods.
 */
export class EvidenceLog {
  readonly #entries = new Map<string, { kind: Errand['kind'] | undefined; outcome: Finding }>();
  /** The errands that failed at their last try, however long ago, oldest first. */
  readonly #failures = new Map<string, Failure>();

  get evidence(): Evidence {
    return new Map([...this.#entries].map(([id, { outcome }]) => [id, outcome]));
  }

  lastFailureOf(id: string): Failure | undefined {
    return this.#failures.get(id);
  }

  record(id: string, outcome: Finding, errand?: Errand): void {
    if (errand && !isReadOnly(errand)) {
      // These change the system, so what was found before them no longer holds. The gates stand across beforePod, whose
      // very purpose may be to take the pod out of service.
      const keepsGates = errand.kind === 'Hook' && errand.hook === 'beforePod';
      this.#drop(({ kind, outcome: earlier }) => !earlier.failure && !(keepsGates && kind === 'Gates'));
    }
    if (errand?.kind === 'Preflight' || errand?.kind === 'Prepare') {
      // These can take minutes, in which the lead can move.
      this.#drop(
        ({ kind, outcome: earlier }) =>
          !earlier.failure && !earlier.until && (kind === 'Gates' || kind === 'FindLeaders'),
      );
    }
    if (outcome.failure && errand?.kind === 'Gates') this.#drop((entry) => entry.outcome.until !== undefined);
    this.#entries.set(id, { kind: errand?.kind, outcome });
    this.#failures.delete(id);
    if (outcome.failure) this.#failures.set(id, outcome.failure);
    for (const old of [...this.#failures.keys()].slice(0, -REMEMBERED_FAILURES)) this.#failures.delete(old);
  }

  startReconcile(now: number): void {
    this.#drop(({ outcome }) => (outcome.failure?.retryAt ?? outcome.until ?? 0) <= now);
  }

  #drop(isVoid: (entry: { kind: Errand['kind'] | undefined; outcome: Finding }) => boolean): void {
    for (const [id, entry] of this.#entries) if (isVoid(entry)) this.#entries.delete(id);
  }
}
