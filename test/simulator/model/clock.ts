import { EPOCH } from '../../support/rollout-objects.ts';

/** Simulated time. Timers that are due together run in the order in which they were set. */
export class Clock {
  now = EPOCH;
  #ticks = 0;
  #timers = [];

  /** A number that orders things which happen in the same millisecond. */
  tick() {
    return ++this.#ticks;
  }

  after(ms, run) {
    const at = this.now + Math.ceil(ms);
    this.#timers.splice(this.#timers.findLastIndex((timer) => timer.at <= at) + 1, 0, { at, run });
  }

  /** A function that has `run` called after the delay, once for all the calls made meanwhile. */
  batched(ms, run) {
    let isPending = false;
    return () => {
      if (isPending) return;
      isPending = true;
      this.after(ms, () => {
        isPending = false;
        return run();
      });
    };
  }

  /** A timer may call this in turn, to let the world go on while it stands still. */
  async pass(ms, isDone = () => false) {
    const end = this.now + ms;
    while (this.#timers[0]?.at <= end) {
      if (isDone()) return;
      const { at, run } = this.#timers.shift();
      this.now = at;
      const running = run();
      if (running instanceof Promise) await running;
    }
    if (!isDone()) this.now = Math.max(this.now, end);
  }
}
