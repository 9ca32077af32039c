// Races that seeded histories hit too rarely for the few that `npm test` plays.
import { expect, test } from 'vitest';
import { playServices } from './service/play.ts';

const TRAITS = { replicas: 3, maxUnavailable: 1, minAvailable: 0 };
const LAYOUT = { links: { a: '', b: 'a' }, traits: [TRAITS, TRAITS], zones: 'xyzxy', neighbour: 'none' };
const PACE = { controllerMs: 700, operatorMs: 50, slowMs: 0, dice: 1 };

const after = (afterMs, event) => ({ afterMs, event });

test.for([
  {
    claim: 'a dependant stays held while Kubernetes has yet to process its new template',
    start: { kind: 'changeImage', service: 0, flaw: 'none' },
    events: [after(4000, { kind: 'changeImage', service: 1, flaw: 'none' })],
  },
  {
    claim: 'a member does not leave on a clearance from before another failed',
    start: { kind: 'scale', service: 0, by: -1 },
    events: [
      { afterMs: 0, writes: 6, event: { kind: 'crash', applied: false, ms: 5000 } },
      after(1500, { kind: 'failProbe', service: 0, pod: 0, ms: 15_000 }),
    ],
  },
  {
    claim: 'nor on one from before it recovered itself',
    start: { kind: 'failProbe', service: 0, pod: 2, ms: 5000 },
    events: [
      after(0, { kind: 'failProbe', service: 0, pod: 0, ms: 45_000 }),
      after(1000, { kind: 'scale', service: 0, by: -1 }),
      { afterMs: 0, writes: 6, event: { kind: 'crash', applied: false, ms: 5000 } },
    ],
  },
])('$claim', async ({ start, events }) => {
  const { violation } = await playServices({ layout: { ...LAYOUT, ...PACE }, start, events, correction: 'revert' });
  expect(violation).toBeUndefined();
});
