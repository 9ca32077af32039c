import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

/**
 * Answers for the sandbox's pods, which all have the address 127.0.0.1. Actions tell it which pod they mean by path:
 * `/WHAT/POD/...`. `app.answer({what, pod, rest, request, response})` gives a status, a body, or `{status, body}`;
 * or null, having taken over the response.
 */
export async function startMockApp(signal, tls) {
  const app = { calls: [], answer: () => 200 };
  const handle = async (request, response) => {
    const [what, pod, ...rest] = request.url.slice(1).split('/');
    const call = { what, pod, rest, method: request.method, headers: request.headers, body: await text(request) };
    app.calls.push(call);
    const result = await app.answer({ ...call, request, response });
    if (result === null) return;
    const { status = 200, body = '' } =
      typeof result === 'number' ? { status: result } : result?.status ? result : { body: result };
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  };
  const listener = (request, response) => void handle(request, response).catch(() => response.destroy());
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  app.port = server.address().port;
  app.action = (what, { http: more, ...rest } = {}) => ({
    http: { port: app.port, path: `/${what}/$(pod.name)`, ...more },
    ...rest,
  });
  app.callsTo = (what) => app.calls.filter((call) => call.what === what);
  return app;
}
