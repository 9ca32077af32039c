import { expect, test } from 'vitest';
import { loadSimulator } from './bundle.ts';
import { MUTATIONS } from './mutations.ts';

test('without the rule of one zone at a time, a violation is found and shrunk, and its seed replays it', async () => {
  const { search } = await loadSimulator(MUTATIONS.find(({ rule }) => rule === 'one zone at a time'));
  const { failure } = await search({ seed: 1, histories: 500 });
  expect(failure.rule).toBe('promise 1');
  expect(failure.history.events.length).toBeLessThanOrEqual(2);
  expect((await search({ seed: failure.seed, histories: 1 })).failure).toEqual(failure);
});

// If a seed no longer shows its violation, find one that does with `npm run simulate -- --mutants TEXT`.
test.for(MUTATIONS)('without $rule, seed $seed breaks a promise', async (mutation) => {
  const { search } = await loadSimulator(mutation);
  const { failure } = await search({ seed: mutation.seed, histories: 1, shrink: false, passOver: 'error' });
  expect(failure?.rule).toBeDefined();
});

test('with every rule in place, those seeds break nothing', async () => {
  const { search } = await loadSimulator();
  for (const seed of new Set(MUTATIONS.map((mutation) => mutation.seed)))
    expect((await search({ seed, histories: 1, shrink: false })).failure).toBeUndefined();
});
