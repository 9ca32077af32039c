import type { RolloutSpec } from '../../api/rollout/spec.ts';
import { scoped } from '../../base/time.ts';
import { isSameJson } from '../../kube/content.ts';
import type { KubeObject } from '../../kube/types.ts';
import { type Errand, type Finding, isReadOnly, type RunningErrand } from './errand.ts';
import { EvidenceLog } from './evidence-log.ts';

/**
 * Runs one rollout's errands, one at a time. A reconcile waits only briefly for one. A slow one then goes on by itself,
 * so that status can show it, a timeout can count it, and a correction can cancel it.
 */
export class ErrandRunner {
  readonly log = new EvidenceLog();
  /** The throwaway pod of a failed preflight. */
  kept: KubeObject | undefined;
  readonly #patienceMs: number | undefined;
  readonly #wake: () => void;
  #running?: RunningErrand & { errand: Errand; spec: RolloutSpec; cancel: () => void };
  #hasNews = false;

  /** Without `patienceMs`, every errand is waited out. `wake` is called when a slow one has ended. */
  constructor(patienceMs: number | undefined, wake: () => void) {
    this.#patienceMs = patienceMs;
    this.#wake = wake;
  }

  get running(): RunningErrand | undefined {
    return this.#running;
  }

  /** A reconcile that a slow errand cut short is carried on by the next, with all that it had found. */
  startReconcile(now: number): void {
    if (!this.#running && !this.#hasNews) this.log.startReconcile(now);
    this.#hasNews = false;
  }

  /** A hook, handover or reload that is cut off may leave its work half done, so only an edit of those ends one early. */
  mustFinishUnder({ hooks, leader, update }: RolloutSpec): boolean {
    if (!this.#running || isReadOnly(this.#running.errand)) return false;
    const { spec } = this.#running;
    return isSameJson([spec.hooks, spec.leader, spec.update], [hooks, leader, update]);
  }

  cancel(): void {
    this.#running?.cancel();
    this.#running = undefined;
  }

  /** Resolves once the outcome is in the log, or the errand has turned out to be slow. */
  run(errand: Errand, spec: RolloutSpec, parent: AbortSignal | undefined, work: Work): Promise<void> {
    this.cancel();
    return new Promise((resolve, reject) => {
      let isSlow = false;
      const leave = (): void => {
        isSlow = true;
        resolve();
      };
      const timer = this.#patienceMs === undefined ? undefined : setTimeout(leave, this.#patienceMs);
      const attempt = async (signal: AbortSignal, cancel: () => void): Promise<void> => {
        this.#running = { id: errand.id, errand, spec, cancel };
        try {
          const outcome = await work(signal);
          this.kept = outcome.kept ?? this.kept;
          if (!signal.aborted) this.log.record(errand.id, outcome, errand);
        } finally {
          clearTimeout(timer);
          if (this.#running?.errand === errand) this.#end(isSlow);
        }
      };
      scoped({ parent }, attempt).then(resolve, reject);
    });
  }

  #end(wasSlow: boolean): void {
    this.#running = undefined;
    this.#hasNews = wasSlow;
    if (wasSlow) this.#wake();
  }
}

type Work = (signal: AbortSignal) => Promise<Finding>;
