import { StatefulSets } from '../../src/kube/resources.ts';
import { failure } from '../support/api-proxy.ts';
import { until } from '../support/cluster.ts';
import { rollout, statefulSet } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

const large = (spec) => [statefulSet({ replicas: 21 }), rollout(spec)];
const isMark = ({ method, body }) => method === 'PATCH' && body.includes('belay.dev/mark');
const isPodList = ({ method, path, isWatch }) => method === 'GET' && path.endsWith('/pods') && !isWatch;

test.concurrent('a large rollout lists its pods at its start, and not for each wave', async ({ stage, expect }) => {
  const proxy = await stage.proxy();
  const seen = await stage.open(large(), { via: proxy.client });
  const watches = proxy.watchesOf('pods').length;
  expect(proxy.requests.filter(isMark)).toEqual([]);
  proxy.requests.length = 0;

  await stage.setImage('db:2');
  await stage.finished();
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.mostPodsDown).toBe(1);
  expect(proxy.requests.filter(isMark).length).toBeGreaterThan(21);
  expect(proxy.requests.filter(isPodList).length).toBeLessThan(21);
  await until(() => proxy.watchesOf('pods').length === watches);
});

test.concurrent('its watch is not trusted until a mark has come back on it', async ({ stage, expect }) => {
  const proxy = await stage.proxy();
  const seen = await stage.open(large({ maxUnavailable: '100%', approval: 'PerZone' }), { via: proxy.client });
  await stage.setImage('db:2');
  await stage.waitsFor('AwaitingApproval');
  await stage.belay(['approve', 'rollout/db']);
  await stage.status(({ reason, updated }) => reason === 'AwaitingApproval' && updated > 0);
  expect(proxy.requests.some(isMark)).toBe(true);
  const deleted = seen.deleted();

  proxy.holds = ({ resource }) => resource === 'pods';
  const [sick] = deleted;
  await stage.setReady(sick, false);
  await stage.belay(['approve', 'rollout/db']);
  expect((await stage.status(({ message }) => message.includes(`${sick} is not ready`))).phase).not.toBe('Ready');
  expect(seen.deleted()).toEqual(deleted);
});

test.concurrent('where marks are refused, it lists', async ({ stage, expect }) => {
  const proxy = await stage.proxy();
  proxy.intercept = (request) => (isMark(request) ? failure(403) : undefined);
  const seen = await stage.open(large({ maxUnavailable: '100%' }), { via: proxy.client });
  await stage.setImage('db:2');
  await stage.finished();
  expect(proxy.requests.some(isMark)).toBe(true);
  expect(await seen.restarts()).toEqual(seen.each(1));
  expect(seen.mostZonesDown).toBe(1);
});

test.concurrent('a first start takes up new rollouts thirty at a time, on few lists', async ({ stage, expect }) => {
  const names = Array.from({ length: 40 }, (_, index) => `w${index}`);
  await stage.apply(names.flatMap((name) => [statefulSet({ name, replicas: 0 }), rollout({}, name)]));
  await until(async () => (await stage.list(StatefulSets)).every(({ status }) => status.updateRevision));
  const proxy = await stage.proxy();
  await stage.startOperator({ via: proxy.client });
  await stage.allFinished();

  const requests = proxy.requests.filter(({ resource }) => resource === 'statefulrollouts');
  const readsOfLast = requests.map(({ path }) => path.endsWith(`/${names.toSorted().at(-1)}`));
  expect(readsOfLast.indexOf(true)).toBeGreaterThan(requests.findIndex(({ method }) => method === 'PUT'));
  expect(proxy.requests.filter(isPodList).length).toBeLessThan(names.length);
});
