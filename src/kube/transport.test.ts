import { getEventListeners, once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { KubeClient } from './client.ts';
import { ConnectionError } from './errors.ts';
import { Transport } from './transport.ts';

/** A loopback server that misbehaves in ways that an API server cannot be made to. */
async function transportTo(handle) {
  const server = http.createServer((_request, response) => handle(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return new Transport({ server: new URL(`http://127.0.0.1:${server.address().port}`), cluster: {}, user: {} });
}

const post = { method: 'POST', path: '/' };

test('a timeout ends a request that gets no answer, or half of one', async () => {
  const silent = await transportTo(() => {});
  await expect(silent.send({ ...post, timeoutMs: 20 })).rejects.toThrow('timed out');
  const stalling = await transportTo((response) => response.write('{'));
  await expect(stalling.send({ ...post, timeoutMs: 200 }).then(text)).rejects.toThrow(/aborted|timed out/);
});

test('an answer that is cut short is a failure, even if it would parse', async () => {
  const transport = await transportTo((response) => response.write('{}', () => response.destroy()));
  await expect(new KubeClient(transport).request(post)).rejects.toThrow(ConnectionError);
});

test("a signal ends its client's requests, which leave no listener on it", async () => {
  const lifetime = new AbortController();
  let answers = 3;
  const transport = await transportTo((response) => (answers-- > 0 ? response.end('{}') : lifetime.abort('stop')));
  const client = new KubeClient(transport, lifetime.signal);
  await Promise.all([1, 2, 3].map(() => client.request(post)));
  await expect.poll(() => getEventListeners(lifetime.signal, 'abort')).toEqual([]);
  await expect(client.request(post)).rejects.toBe('stop');
  await expect(client.request(post)).rejects.toBe('stop');
  expect(answers).toBe(-1);
});
