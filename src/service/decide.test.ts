import { expect, test } from 'vitest';
import { Secrets, StatefulSets } from '../kube/resources.ts';
import { decide } from './decide.ts';

const set = { resource: StatefulSets, manifest: { metadata: { name: 'app' } } };
const exports = { resource: Secrets, manifest: { metadata: { name: 'app-exports' } } };

function decideWith({ hold, labels, status = { phase: 'Ready' }, replicas = 1, ...more }) {
  const annotations = hold ? { 'belay.dev/hold': hold } : {};
  const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  return decide({
    service: { metadata: { name: 'app' } },
    spec: { replicas, rollout: {} },
    membership: { replicas: 1 },
    liveSet: { spec: { replicas: 1 } },
    pods: [{ metadata: { name: 'app-0' }, status: ready }],
    rollout: { metadata: { name: 'app', annotations, labels }, status },
    workload: { set },
    storage: { growth: [] },
    live: new Map(),
    due: [],
    drifted: [],
    lackingClaims: [],
    ahead: [],
    affectedBy: [],
    ...more,
  });
}

const FOR_DB = 'statefulservice/app, which is waiting for db';
const FOR_SCALING = 'statefulservice/app, which is scaling';
const REMOVING = { 'belay.dev/leaving': 'app-0', 'belay.dev/lock-budget': 'true' };
const inWave = { phase: 'Progressing', reason: 'UpdatingPods', current: { wave: {} } };

test.each([
  ['the hold comes before a new template', { ahead: ['db'], due: [set] }, { kind: 'Hold', purpose: 'waiting for db' }],
  [
    "the template with the provider's change comes before the hold goes",
    { hold: FOR_DB, due: [set] },
    { kind: 'Apply' },
  ],
  ['and then the hold goes', { hold: FOR_DB }, { kind: 'Hold', purpose: undefined }],
  ["someone else's hold stays", { hold: 'maintenance' }, { kind: 'Done' }],
  ['and scaling waits for it', { hold: 'maintenance', replicas: 0 }, { reason: 'Held' }],
  ['no member leaves before the hold is taken', { replicas: 0 }, { kind: 'Hold', purpose: 'scaling' }],
  ['under the hold it does', { replicas: 0, hold: FOR_SCALING, labels: REMOVING }, { kind: 'Scale', ordinal: 0 }],
  [
    'but not during a repair, which no hold stops',
    { replicas: 0, hold: FOR_SCALING, status: inWave },
    { kind: 'Hold' },
  ],
  ['changed exports wait for the rollout', { due: [exports], status: inWave }, { reason: 'UpdatingPods' }],
  ['and for its status to be current', { due: [exports], rolloutLags: true }, { reason: 'Applying' }],
  ['and are then published', { due: [exports] }, { kind: 'Apply', children: [exports] }],
])('%s', (_claim, observation, step) => {
  expect(decideWith(observation)).toMatchObject(step);
});
