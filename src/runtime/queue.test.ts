import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue } from './queue.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const takes = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function start(work) {
  const runs = [];
  const stop = new AbortController();
  const queue = new WorkQueue((key) => {
    runs.push({ key, at: Date.now() });
    return work(key, runs.length);
  });
  return { queue, runs, stop, stopped: queue.run(stop.signal) };
}

test('a key that is added while it runs is run once more, afterwards', async () => {
  const { queue, runs } = start(() => takes(100));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(10);
  for (let count = 0; count < 5; count++) queue.add('a');
  await vi.advanceTimersByTimeAsync(1000);
  expect(runs.map(({ at }) => at - runs[0].at)).toEqual([0, 100]);
});

test('keys that hang hold up no other', async () => {
  const { queue, runs } = start(() => new Promise(() => {}));
  for (let key = 0; key < 100; key++) queue.add(String(key));
  await vi.advanceTimersByTimeAsync(1);
  expect(runs).toHaveLength(100);
});

test('failures back off up to the limit, and stop with the first success', async () => {
  const { queue, runs } = start((_key, count) => (count <= 11 ? Promise.reject(new Error('no')) : takes(0)));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(120_000);
  const gaps = runs.slice(1).map(({ at }, index) => at - runs[index].at);
  expect(gaps).toHaveLength(11);
  for (const [index, ceiling] of [100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000].entries()) {
    expect(gaps[index]).toBeGreaterThanOrEqual(ceiling / 2 - 1);
    expect(gaps[index]).toBeLessThanOrEqual(ceiling + 2);
  }
});

test('an event comes before a timer, and replaces it', async () => {
  const { queue, runs } = start(async (_key, count) => (count === 1 ? 5000 : undefined));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(100);
  queue.add('a');
  await vi.advanceTimersByTimeAsync(10_000);
  expect(runs).toHaveLength(2);
});

test('stopping awaits the work in hand, and starts no more', async () => {
  const { queue, runs, stop, stopped } = start(() => takes(100));
  const onStopped = vi.fn();
  void stopped.then(onStopped);
  queue.add('a');
  await vi.advanceTimersByTimeAsync(10);
  queue.add('a');
  stop.abort();
  await vi.advanceTimersByTimeAsync(50);
  expect(onStopped).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(onStopped).toHaveBeenCalled();
  expect(runs).toHaveLength(1);
});

test('keys that are added gradually go thirty at a time, and all of them go', async () => {
  const { queue, runs } = start(() => takes(100));
  const added = queue.addGradually(Array.from({ length: 100 }, (_, key) => String(key)));
  await vi.advanceTimersByTimeAsync(50);
  expect(runs).toHaveLength(30);
  await vi.advanceTimersByTimeAsync(400);
  await added;
  expect(new Set(runs.map(({ key }) => key)).size).toBe(100);
});
