import { expect } from 'vitest';
import { selfSigned } from '../support/certificates.ts';
import { kubectl } from '../support/cluster.ts';
import { rollout, secret, statefulSet } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

const ready = (port) => ({ tcpSocket: { port }, periodSeconds: 1 });

test('real containers roll a zone at a time, each exactly once, behind an exec and an http gate', async ({
  stage,
  spawnBelay,
}) => {
  const container = { command: ['httpd', '-f', '-p', '8080', '-h', '/etc'], readinessProbe: ready(8080) };
  const set = statefulSet({
    replicas: 6,
    image: 'lab.invalid/busybox:1',
    container,
    pod: { terminationGracePeriodSeconds: 1 },
  });
  const gates = [
    { name: 'serving', http: { port: 8080, path: '/image' }, expect: 'body.startsWith("lab.invalid/busybox")' },
    { name: 'named', exec: { command: ['sh', '-c', 'hostname; exit 3'] }, expect: 'exitCode == 3 && body == pod.name' },
  ];
  await stage.belay(['install', '--crds-only']);
  spawnBelay(['operator', '-n', stage.namespace, '--allow-exec']);
  await stage.apply([set, rollout({ maxUnavailable: '100%', gates })]);
  await stage.finished();
  const seen = await stage.observe();

  await stage.setImage('lab.invalid/busybox:2');
  expect((await stage.belay(['status', 'rollout/db', '--wait', '--timeout', '5m'])).code).toBe(0);
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.zoneOrder()).toEqual(['zone-a', 'zone-b', 'zone-c']);
  expect([seen.mostZonesDown, seen.mostPodsDown]).toEqual([1, 2]);
  expect((await kubectl(['-n', stage.namespace, 'exec', 'db-0', '--', 'cat', '/etc/image'])).stdout).toContain(
    'busybox:2',
  );

  const failures = [
    [{ http: { port: 8081 }, expect: 'status >= 500' }, 'the API server cannot reach it'],
    [{ http: { port: 8081, headers: [{ name: 'Authorization', value: 'x' }] } }, /port 8081|connection failed/],
    [{ exec: { command: ['cat', '/dev/zero'] } }, 'larger than 1 MiB'],
    [{ exec: { command: ['sleep', '60'] }, timeout: '1s' }, 'no answer within 1s'],
    [{ exec: { command: ['no-such-program'] } }, /could not be started|exited with/],
  ];
  for (const [action, cause] of failures) {
    await stage.setSpec({ gates: [{ name: 'closed', ...action }] });
    await stage.setImage('lab.invalid/busybox:1');
    expect((await stage.waitsFor('GateFailed')).message).toMatch(cause);
  }
  expect(await seen.restarts()).toEqual(seen.each(1));
});

test('from outside the cluster, mutual TLS reaches the pod end to end', async ({ stage, spawnBelay }) => {
  const { cert, key } = selfSigned('db.example');
  const flags = [
    '--cert-file=/tls/tls.crt',
    '--key-file=/tls/tls.key',
    '--trusted-ca-file=/tls/ca.crt',
    '--client-cert-auth',
  ];
  const container = {
    command: [
      'etcd',
      '--listen-client-urls=https://0.0.0.0:2379',
      '--advertise-client-urls=https://db.example:2379',
      ...flags,
    ],
    volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
    readinessProbe: ready(2379),
  };
  const pod = { volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] };
  const gate = (secretName) => ({
    name: 'healthy',
    http: { port: 2379, path: '/health', tls: { secretName, serverName: 'db.example' } },
  });
  await stage.belay(['install', '--crds-only']);
  spawnBelay(['operator', '-n', stage.namespace]);
  await stage.apply([
    secret({ 'ca.crt': cert, 'tls.crt': cert, 'tls.key': key }, 'tls'),
    secret({ 'ca.crt': cert }, 'anonymous'),
    statefulSet({ replicas: 1, image: 'lab.invalid/etcd:1', container, pod }),
    rollout({ gates: [gate('anonymous')] }),
  ]);
  await stage.finished();
  const seen = await stage.observe();

  await stage.belay(['restart', 'rollout/db']);
  await stage.waitsFor('GateFailed');
  await stage.setSpec({ gates: [gate('tls')] });
  await stage.finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
});
