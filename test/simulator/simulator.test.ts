import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadSimulator } from './bundle.ts';
import { HEALTH_SEEDS, IN_PLACE_SEEDS, LARGE_SEEDS, SERVICE_SEEDS } from './history.ts';

test.for([
  { histories: 400, seed: 1, kind: 'that recreate pods' },
  { histories: 150, seed: IN_PLACE_SEEDS + 1, kind: 'that update pods in place' },
  { histories: 150, seed: HEALTH_SEEDS + 1, kind: 'that scale, drain and roll back' },
  { histories: 15, seed: LARGE_SEEDS + 1, kind: 'of up to 30 pods, with windows and freezes' },
  { histories: 6, seed: SERVICE_SEEDS + 1, kind: 'of linked services' },
])('$histories histories $kind break no promise, and finish once the faults stop', async ({ seed, histories }) => {
  const { search, describeFailure } = await loadSimulator();
  const { totals, failure } = await search({ seed, histories });
  if (failure) expect.fail(describeFailure(failure));
  expect(totals.disruptions).toBeGreaterThan(totals.histories * 2);
  // Races excuse a breach, so they must stay the exception.
  expect(totals.races).toBeLessThan(totals.disruptions / 20);
});

// To see what differs, compare `npm run simulate -- --transcript --seed N` before and after. If it is meant, use `--pin`.
test('the operator decides and reports as it is pinned to', async () => {
  const { pins } = await loadSimulator();
  expect(await pins()).toBe(readFileSync(new URL('pinned.txt', import.meta.url), 'utf8'));
});

test('over twenty waves of reloads within one reconcile do not pass for an endless loop', async () => {
  const { search } = await loadSimulator();
  expect((await search({ seed: LARGE_SEEDS + 2_000_356, histories: 1, shrink: false })).failure).toBeUndefined();
});
