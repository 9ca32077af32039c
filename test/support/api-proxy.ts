import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { KubeClient } from '../../src/kube/client/client.ts';
import { pluralInPath } from '../../src/kube/resources.ts';
import { selfSigned } from './certificates.ts';

/**
 * A loopback proxy to a test cluster's API server, for seeing and disturbing what a client does.
 * Set `intercept(request)` to answer in the server's place, with `{code, headers, body}`, or to act before a request goes on.
 * Set `holds(watch)` to keep back a watch's events until `release()`.
 * Clients send credentials only to one that is `secure`.
 */
export async function startApiProxy(cluster, signal, { secure = false } = {}) {
  const proxy = {
    /** Every request: `{method, path, query, resource, isWatch, body, authorization, at}`. */
    requests: [],
    /** The bytes of all bodies so far, in both directions, by `METHOD resource`. A watch's method is WATCH. */
    bytes: new Map(),
    /** The open watches, each with `send(event)`, `reset()` and `lines`, which is all that the server has sent on it. */
    watches: new Set(),
    intercept: () => undefined,
    holds: () => false,
    release() {
      proxy.holds = () => false;
      for (const watch of proxy.watches) watch.flush();
    },
    watchesOf: (resource) => [...proxy.watches].filter((watch) => watch.resource === resource),
    writes: () => proxy.requests.filter(({ method, resource }) => method !== 'GET' && resource !== 'leases'),
  };

  // A TLS socket cannot be reset, only the one beneath it.
  const tcpSockets = new Map();

  const relayWatch = async (request, upstream, response) => {
    const held = [];
    const watch = {
      ...request,
      lines: [],
      send: (event) => response.write(`${JSON.stringify(event)}\n`),
      reset: () => tcpSockets.get(response.socket?.remotePort)?.resetAndDestroy(),
      flush: () => response.write(held.splice(0).join('')),
    };
    proxy.watches.add(watch);
    response.on('close', () => proxy.watches.delete(watch)).flushHeaders();
    for await (const line of createInterface(upstream)) {
      watch.lines.push(line);
      held.push(`${line}\n`);
      if (!proxy.holds(watch)) watch.flush();
    }
    if (!proxy.holds(watch)) response.end();
  };

  const handle = async (incoming, response) => {
    const url = new URL(incoming.url, 'http://proxy');
    const query = Object.fromEntries(url.searchParams);
    const request = {
      method: incoming.method,
      path: url.pathname,
      query,
      resource: pluralInPath(url.pathname),
      isWatch: query.watch === 'true',
      body: await text(incoming),
      authorization: incoming.headers.authorization,
      at: performance.now(),
    };
    proxy.requests.push(request);
    const answer = await proxy.intercept(request);
    if (answer) return response.writeHead(answer.code, answer.headers).end(answer.body);

    const ended = new AbortController();
    response.on('close', () => ended.abort());
    const headers = {
      accept: incoming.headers.accept ?? '*/*',
      'content-type': incoming.headers['content-type'] ?? '',
    };
    const upstream = await cluster.transport.send({
      method: incoming.method,
      path: incoming.url,
      headers,
      body: request.body || undefined,
      signal: ended.signal,
    });
    const kind = `${request.isWatch ? 'WATCH' : request.method} ${request.resource}`;
    const count = (chunk) => proxy.bytes.set(kind, (proxy.bytes.get(kind) ?? 0) + Buffer.byteLength(chunk));
    count(request.body);
    upstream.on('error', () => response.destroy()).on('data', count);
    response.writeHead(upstream.statusCode, { 'content-type': 'application/json' });
    return request.isWatch && upstream.statusCode === 200
      ? relayWatch(request, upstream, response)
      : upstream.pipe(response);
  };

  const tls = secure ? selfSigned('127.0.0.1') : undefined;
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('connection', (socket) => tcpSockets.set(socket.remotePort, socket));
  server.on('request', (incoming, response) => void handle(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.server = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  proxy.cluster = { server: proxy.server, 'certificate-authority-data': tls && btoa(tls.cert) };
  proxy.kubeconfig = await writeKubeconfig(proxy.cluster, {}, signal);
  proxy.client = KubeClient.connect({ kubeconfig: proxy.kubeconfig });
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  return proxy;
}

/** An answer for `intercept`, as the API server would word a failure. */
export function failure(code, message = `injected ${code}`) {
  return { code, body: JSON.stringify({ kind: 'Status', code, message }) };
}

/** Writes a kubeconfig that is removed when the signal aborts. */
export async function writeKubeconfig(clusterEntry, user, signal) {
  const folder = await mkdtemp(path.join(tmpdir(), 'belay-test-'));
  signal.addEventListener('abort', () => void rm(folder, { recursive: true, force: true }));
  const config = {
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    clusters: [{ name: 'test', cluster: clusterEntry }],
    users: [{ name: 'test', user }],
  };
  await writeFile(path.join(folder, 'kubeconfig'), JSON.stringify(config));
  return path.join(folder, 'kubeconfig');
}
