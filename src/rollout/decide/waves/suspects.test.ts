import { expect, test } from 'vitest';
import { ACTION, GATES, Scene } from '../../../../test/support/scene.ts';
import { PROGRESS_ANNOTATION } from '../../../api/rollout/names.ts';

/** A change that has reached db-0, where it fails the gates. */
function afterBadWave(spec = {}) {
  const scene = new Scene({ gates: GATES, ...spec }).change('db-2', { leads: true });
  scene.roll();
  return scene.change('db-0', { failsGates: true });
}

function revert(scene) {
  scene.sets[0].revision = 'v1';
  return scene;
}

test('a pod is rolled back even if the revert comes before any gate has seen it, but not for one failure', () => {
  const scene = revert(afterBadWave());
  expect([scene.next(), scene.after(10).roll(), scene.roll()]).toEqual(['GateFailed', 'Rollback db-0', 'Done']);
});

test('a pod that got the bad change by a drain is rolled back too', () => {
  const scene = afterBadWave();
  scene.next();
  expect(scene.after(5).recreate('db-1', { failsGates: true }).next()).toBe('GateFailed');
  revert(scene);
  expect([scene.roll(), scene.roll(), scene.roll()]).toEqual(['Rollback db-0', 'Rollback db-1', 'Done']);
});

test('a gate that also fails on a pod which never had the change rolls nothing back', () => {
  const scene = revert(afterBadWave().change('db-1', { failsGates: true }));
  expect([scene.next(), scene.after(10).next()]).toEqual(['GateFailed', 'GateFailed']);
});

test('a gate that starts to fail everywhere only after the next change blames no pod', () => {
  const scene = revert(afterBadWave());
  scene.failing.add('Gates');
  expect([scene.next(), scene.after(10).next()]).toEqual(['GateFailed', 'GateFailed']);
});

test('a pod that has just taken the lead is not rolled back', () => {
  const scene = afterBadWave({ leader: { check: ACTION } });
  expect(scene.next()).toBe('GateFailed');
  scene.change('db-2', { leads: false }).change('db-0', { leads: true });
  expect(revert(scene).next()).toBe('GateFailed');
});

test('a pod on which the gates have passed is not blamed when one fails there after the next change', () => {
  const scene = new Scene({ gates: GATES });
  expect([scene.roll(), scene.roll()]).toEqual(['Regular db-0', 'Regular db-1']);
  revert(scene.change('db-0', { failsGates: true }));
  expect([scene.next(), scene.after(10).next()]).toEqual(['GateFailed', 'GateFailed']);
});

test('a rollback that the limits refuse goes on saying so, and goes ahead once they allow it', () => {
  const scene = revert(afterBadWave());
  expect(scene.next()).toBe('GateFailed');
  scene.spec.minAvailable = 3;
  expect([scene.after(10).next(), scene.next()]).toEqual(['NoRoomToRoll', 'NoRoomToRoll']);
  scene.spec.minAvailable = 0;
  expect(scene.roll()).toBe('Rollback db-0');
});

test('a gate that fails on a leader which had the change too still blames the follower that had it', () => {
  const scene = new Scene({ gates: GATES, leader: { check: ACTION } }).change('db-2', { leads: true });
  expect([scene.roll(), scene.roll()]).toEqual(['Regular db-0', 'Regular db-1']);
  scene.change('db-2', { leads: false }).change('db-1', { leads: true, failsGates: true });
  expect(scene.next()).toBe('GateFailed');
  expect([revert(scene).roll(), scene.next()]).toEqual(['Rollback db-0', 'GateFailed']);
});

test('a pod is not rolled back while one of another zone is being resized', () => {
  const scene = afterBadWave();
  scene.next();
  const fields = [{ path: ['spec', 'containers', 'db', 'resources', 'requests', 'memory'] }];
  revert(scene).change('db-1', { annotations: { [PROGRESS_ANNOTATION]: JSON.stringify({ v: 1, fields }) } });
  const atRest = scene.snapshot.bind(scene);
  scene.snapshot = (evidence) => {
    const snapshot = atRest(evidence);
    snapshot.pods[1].status.conditions.push({ type: 'PodResizeInProgress', status: 'True' });
    return snapshot;
  };
  expect(scene.next()).toBe('UpdatingPods');
  scene.snapshot = atRest;
  expect(scene.next()).toBe('Rollback db-0');
});
