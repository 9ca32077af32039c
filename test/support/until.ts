import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Waits for a value: repeats `read` until it gives something that is truthy and no empty list, and gives that.
 * An error also means "not yet". When time runs out it throws the last failure. For assertions, use `eventually`.
 * The timeout only names what a test hangs on. It is no measure of speed: on a busy machine a rollout takes minutes.
 */
export async function until(read, { timeout = 180_000, interval = 100 } = {}) {
  const deadline = performance.now() + timeout;
  const stillNothing = new Error(`Still nothing after ${timeout} ms: ${read}`);
  for (;;) {
    try {
      const value = await read();
      if (Array.isArray(value) ? value.length > 0 : value) return value;
      throw stillNothing;
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}
