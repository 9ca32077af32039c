import { fork } from 'node:child_process';
import { once } from 'node:events';

const BATCH = 50;
/** Nearly all that a history allocates is soon garbage, and other jobs need the other cores. */
const V8_FLAGS = ['--min-semi-space-size=32', '--max-semi-space-size=32', '--single-threaded-gc'];

/**
 * As `search`, but in `jobs` processes, which take the seeds batch by batch. However many there are, the failure is
 * that of the lowest seed, and the totals end with it. A failure comes with its `description`.
 */
export async function searchInJobs({ jobs, seed: first, histories, onProgress, onViolation }) {
  const end = first + histories;
  const totals = { histories: 0, cpuSeconds: 0 };
  const finished = new Map();
  let [next, summedTo, failure] = [first, first, undefined];

  // In order of seed, so that the totals are always those of an unbroken range.
  function sum() {
    for (; !failure && finished.has(summedTo); summedTo += BATCH) {
      const result = finished.get(summedTo);
      finished.delete(summedTo);
      for (const [name, count] of Object.entries(result.totals)) totals[name] = (totals[name] ?? 0) + count;
      for (const violation of result.violations) onViolation(violation);
      failure = result.failure;
      onProgress?.(totals);
    }
  }

  async function work() {
    const job = fork(new URL('job.ts', import.meta.url), { execArgv: [...process.execArgv, ...V8_FLAGS] });
    const death = new AbortController();
    job.once('exit', (code, signal) => death.abort(new Error(`A job ended with ${signal ?? `exit code ${code}`}.`)));
    const answer = async () => (await once(job, 'message', { signal: death.signal }))[0];
    try {
      await answer();
      while (next < end && !failure) {
        const seed = next;
        next += BATCH;
        job.send({ seed, histories: Math.min(BATCH, end - seed), keepGoing: Boolean(onViolation) });
        finished.set(seed, await answer());
        sum();
      }
    } finally {
      job.kill();
    }
  }

  await Promise.all(Array.from({ length: Math.min(jobs, Math.ceil(histories / BATCH)) }, work));
  return { totals, failure };
}
