import { mapLimited } from '../../src/base/concurrency.ts';
import { Reflector } from '../../src/kube/cache/reflector.ts';
import { ConfigMaps } from '../../src/kube/resources.ts';
import { client, eventually, until } from '../support/cluster.ts';
import { configMap } from '../support/manifests.ts';
import { test } from '../support/stage.ts';

async function reflect(stage, options) {
  const proxy = await stage.proxy();
  const reflector = new Reflector(proxy.client, ConfigMaps, {
    namespace: stage.namespace,
    labelSelector: 'mine',
    ...options,
  });
  const changes = [];
  reflector.onChange((current, previous) => changes.push([current?.metadata.name, previous?.metadata.name]));
  await reflector.start(stage.signal);
  return { proxy, reflector, changes };
}

const create = ({ namespace }, name) =>
  client.create(ConfigMaps, { ...configMap({}), metadata: { namespace, name, labels: { mine: '' } } });

test.concurrent('lists come in pages, and only trimmed objects are kept', async ({ stage, expect }) => {
  await mapLimited([...Array(501).keys()], 16, (index) => create(stage, `c${index}`));
  const { proxy, reflector } = await reflect(stage, {
    trim: ({ metadata }) => ({ metadata: { ...metadata, managedFields: undefined } }),
  });
  expect(reflector.list()).toHaveLength(501);
  expect(reflector.list().filter(({ metadata }) => metadata.managedFields)).toEqual([]);
  expect(proxy.requests.filter(({ isWatch }) => !isWatch).map(({ query }) => 'continue' in query)).toEqual([
    false,
    true,
  ]);
});

test.concurrent.for([
  ['a whole object', false, 'get'],
  ['metadata alone', true, 'getMetadata'],
])('%s is the same from a get, a list and a watch', async ([, metadataOnly, get], { stage, expect }) => {
  const listed = await create(stage, 'listed');
  const { reflector } = await reflect(stage, { metadataOnly });
  const watched = await create(stage, 'watched');
  await until(() => reflector.list().length === 2);

  const read = await Promise.all([listed, watched].map(({ metadata }) => client[get](ConfigMaps, metadata)));
  expect(reflector.list()).toEqual(read);
  expect(await client.list(ConfigMaps, { namespace: stage.namespace, labelSelector: 'mine', metadataOnly })).toEqual(
    read,
  );
});

test.concurrent('a write is assumed only over the version that it replaced', async ({ stage, expect }) => {
  const first = await create(stage, 'c');
  const { proxy, reflector } = await reflect(stage);
  proxy.holds = () => true;
  const second = await stage.patch(ConfigMaps, 'c', { data: { n: '2' } });
  const third = await stage.patch(ConfigMaps, 'c', { data: { n: '3' } });
  const after = (written, replaced) => {
    reflector.assume(written, replaced);
    return reflector.get(first.metadata);
  };
  expect([after(third, second), after(second, first), after(third, second)]).toEqual([first, second, third]);
  expect(after(second, first)).toEqual(third);
});

test.concurrent('a watch resumes from its last bookmark', async ({ stage, expect }) => {
  const { proxy } = await reflect(stage);
  const { resourceVersion } = (
    await client.create(ConfigMaps, { metadata: { namespace: stage.namespace, name: 'other' } })
  ).metadata;
  const [watch] = proxy.watches;
  expect(watch.query.allowWatchBookmarks).toBe('true');
  proxy.holds = () => true;
  watch.send({ type: 'BOOKMARK', object: { metadata: { resourceVersion } } });
  watch.send({ type: 'ERROR', object: { code: 500 } });
  await eventually((expect) => expect(proxy.requests.at(-1).query).toMatchObject({ watch: 'true', resourceVersion }));
});

test.concurrent.for([
  ['410', { type: 'ERROR', object: { code: 410 } }],
  [
    '"too large resource version"',
    { type: 'ERROR', object: { code: 504, message: 'Timeout: Too large resource version: 9, current: 1' } },
  ],
  ['a line that is no event', 'garbage'],
])('after %s it lists again, and reports what it missed', async ([, event], { stage, expect }) => {
  await Promise.all([create(stage, 'kept'), create(stage, 'removed')]);
  const { proxy, reflector, changes } = await reflect(stage);
  const [watch] = proxy.watches;
  proxy.holds = () => true;
  changes.length = 0;
  await stage.delete(ConfigMaps, 'removed');
  await create(stage, 'added');
  watch.send(event);

  await eventually((expect) =>
    expect(changes).toEqual([
      [undefined, 'removed'],
      ['added', undefined],
    ]),
  );
  expect(reflector.list().map(({ metadata }) => metadata.name)).toEqual(['added', 'kept']);
});

test.concurrent.for([
  ['fails', { code: 500, body: 'down' }],
  ['closes at once', { code: 200, body: '' }],
])('a watch that %s is retried ever more slowly, and recovers', async ([, answer], { stage, expect }) => {
  const { proxy, reflector } = await reflect(stage, { backoff: { firstMs: 20, maxMs: 1000 } });
  const attempts = [];
  proxy.intercept = () => (attempts.push(performance.now()) <= 6 ? answer : undefined);
  [...proxy.watches][0].reset();
  await create(stage, 'late');
  await eventually((expect) => expect(reflector.list()).toHaveLength(1));
  // The sixth delay is at least half of 20 ms × 2^5.
  expect(attempts[6] - attempts[5]).toBeGreaterThan(300);
});
