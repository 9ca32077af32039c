import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isBootstrap, isSettled } from './bootstrap.ts';
import { indexOf } from './identity.ts';

/** `started` is in seconds; without it the container is still being created. */
function pod(ordinal, { started, images = ['db:1'], restartCount = 0 } = {}) {
  const isRunning = started !== undefined;
  const state = isRunning ? { running: { startedAt: new Date(started * 1000).toISOString() } } : { waiting: {} };
  return {
    metadata: { name: `db-${ordinal}` },
    spec: { nodeName: 'node', containers: images.map((image) => ({ image })) },
    status: {
      containerStatuses: images.map((image) => ({ imageID: isRunning ? `id-${image}` : '', restartCount, state })),
    },
  };
}
const bootstrappers = (...group) => group.filter((it) => isBootstrap(it, group)).map((it) => it.metadata.name);

test('the first pod on a set of images bootstraps, whatever the order of its containers', () => {
  const old = [pod(0, { started: 1, images: ['a', 'b'] }), pod(1, { started: 9, images: ['b', 'a'] })];
  expect(bootstrappers(...old, pod(2, { started: 99, images: ['a', 'c'] }))).toEqual(['db-0', 'db-2']);
});

test('a pod with no statuses bootstraps', () => {
  const fresh = { ...pod(1), status: {} };
  expect(isBootstrap(fresh, [pod(0, { started: 1 }), fresh])).toBe(true);
});

test('of replicas that start together, exactly one bootstraps', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(2), { minLength: 1, maxLength: 12 }), (starts) => {
      const group = starts.map((started, ordinal) => pod(ordinal, { started }));
      expect(bootstrappers(...group)).toEqual([`db-${starts.indexOf(Math.min(...starts))}`]);
    }),
    { seed: 7 },
  );
});

test.for([
  ['recreated', pod(0, { started: 50 })],
  ['restarted', pod(0, { started: 1, restartCount: 1 })],
  ['still initialising', pod(0)],
])('a pod that is %s does not bootstrap beside a running peer', ([, own]) => {
  expect(isBootstrap(own, [own, pod(1, { started: 5 })])).toBe(false);
});

test('a new pod does not bootstrap beside a peer that has since restarted', () => {
  expect(bootstrappers(pod(0, { started: 5 }), pod(1, { started: 9, restartCount: 1 }))).toEqual([]);
});

test('the decision waits for its own status, and for a peer that may have started unreported', () => {
  const own = pod(1, { started: 5 });
  expect(isSettled(pod(1), [pod(1)])).toBe(false);
  expect(isSettled(own, [own, pod(0)])).toBe(false);
  expect(isSettled(own, [own, pod(0, { images: ['db:0'] })])).toBe(true);
  expect(isSettled(own, [own, pod(0), pod(2, { started: 1 })])).toBe(true);
});

test("a pod's index is its ordinal, or its random suffix in base 30", () => {
  expect(['a-b-12', 'job-c', 'job-cb', 'job-z9'].map(indexOf)).toEqual([12n, 1n, 30n, 19n * 30n + 29n]);
});
