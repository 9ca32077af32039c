import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Repeats `check` until it neither throws nor returns false, and gives its result. Undefined counts as success, so
 * that a block of assertions will do. When time runs out it throws the last failure.
 */
export async function eventually(check, { timeout = 60_000, interval = 100 } = {}) {
  const deadline = performance.now() + timeout;
  const stillFalse = new Error(`Still false after ${timeout} ms: ${check}`);
  for (;;) {
    try {
      const result = await check();
      if (result === false) throw stillFalse;
      return result;
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}
