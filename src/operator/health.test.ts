import { expect, test } from 'vitest';
import { WatchHealth } from './health.ts';

test('only a watch that has been broken for five minutes on end fails liveness', () => {
  const health = new WatchHealth();
  const watcher = {};
  health.note(watcher, 'pods', true, 0);
  health.note(watcher, 'pods', true, 200_000);
  expect([health.livenessProblem(299_000), health.livenessProblem(301_000)]).toEqual([undefined, 'cannot watch pods']);
  health.note(watcher, 'pods', false);
  expect(health.livenessProblem(301_000)).toBeUndefined();
});

test('it is not ready before the caches are full', () => {
  expect(new WatchHealth().readinessProblem()).toContain('caches');
});
