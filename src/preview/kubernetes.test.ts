import { expect, test } from 'vitest';
import { StatefulSets } from '../kube/resources.ts';
import { disruptionsByKubernetes } from './kubernetes.ts';

const set = ({ type = 'OnDelete', replicas = 3, template = 'old', updatedReplicas = 3 } = {}) => ({
  spec: { replicas, template, updateStrategy: { type } },
  status: { replicas: 3, updatedReplicas },
});
const warnings = (live, after) =>
  disruptionsByKubernetes({ resource: StatefulSets, name: 'db', live: set(live), after: set(after) }).join();

test('scaling down is warned of, and scaling up is not', () => {
  expect(warnings({}, { replicas: 1 })).toContain('scales StatefulSet/db down from 3 to 1');
  expect(warnings({}, { replicas: 5 })).toBe('');
});

test('leaving OnDelete is warned of if any pod is outdated, or is about to be', () => {
  const type = 'RollingUpdate';
  expect(warnings({ updatedReplicas: 1 }, { type })).toContain('restarts the pods');
  expect(warnings({}, { type, template: 'new' })).toContain('restarts the pods');
  expect(warnings({}, { type })).toBe('');
  expect(warnings({ updatedReplicas: 1 }, { template: 'new' })).toBe('');
});
