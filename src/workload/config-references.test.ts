import { expect, test } from 'vitest';
import { configReferences } from './config-references.ts';

const withVolume = (configMap, ...mounts) =>
  configReferences({
    containers: [{ name: 'a', volumeMounts: mounts.map((mount) => ({ name: 'v', ...mount })) }],
    volumes: [{ name: 'v', configMap: { name: 'cfg', ...configMap } }],
  });

test('uses of one object merge, and optional ones require nothing', () => {
  const env = [
    { name: 'A', valueFrom: { secretKeyRef: { name: 's', key: 'b' } } },
    { name: 'B', valueFrom: { secretKeyRef: { name: 's', key: 'a', optional: true } } },
  ];
  const envFrom = [{ configMapRef: { name: 's', optional: true } }];
  expect(configReferences({ containers: [{ name: 'a', env }], initContainers: [{ name: 'i', envFrom }] })).toEqual([
    { kind: 'ConfigMap', name: 's', keys: 'all', required: false, requiredKeys: [] },
    { kind: 'Secret', name: 's', keys: ['a', 'b'], required: true, requiredKeys: ['b'] },
  ]);
});

test('a container sees only the files that it mounts', () => {
  const items = [
    { key: 'a', path: 'dir/a' },
    { key: 'b', path: 'b' },
  ];
  expect(withVolume({})).toEqual([]);
  expect(withVolume({}, { subPath: './my.conf' })[0].keys).toEqual(['my.conf']);
  expect(withVolume({}, { subPath: 'my.conf' }, {})[0].keys).toBe('all');
  expect(withVolume({}, { subPathExpr: '$(POD_NAME)' })[0].keys).toBe('all');
  expect(withVolume({ items }, { subPath: 'dir' })[0]).toMatchObject({ keys: ['a'], requiredKeys: ['a', 'b'] });
});
