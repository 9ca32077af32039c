import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { proxyFromEnvironment } from './agent.ts';
import { InputError } from './errors.ts';
import { loadConnection } from './kubeconfig.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'belay-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function save(name, content) {
  const file = path.join(folder, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

const config = (name, extra = '') => `current-context: ${name}
contexts: [{name: ${name}, context: {cluster: shared, user: ${name}, namespace: ns-${name}}}]
clusters: [{name: shared, cluster: {server: "https://${name}.example"${extra}}}]
users: [{name: ${name}, user: {token: token-${name}}}]
`;

test('of the files in KUBECONFIG, the first to define a name wins, and missing ones are skipped', () => {
  const env = {
    KUBECONFIG: [path.join(folder, 'absent'), save('a', config('a')), save('b', config('b'))].join(path.delimiter),
  };
  expect(loadConnection({ env })).toMatchObject({ namespace: 'ns-a', user: { token: 'token-a' } });
  const other = loadConnection({ env, context: 'b' });
  expect([other.server.host, other.user.token]).toEqual(['a.example', 'token-b']);
});

test('--kubeconfig beats KUBECONFIG, and any kubeconfig beats the service account', () => {
  const env = { KUBECONFIG: save('a', config('a')), KUBERNETES_SERVICE_HOST: 'in-cluster.example' };
  expect(loadConnection({ env, kubeconfig: save('b', config('b')) }).server.host).toBe('b.example');
  expect(loadConnection({ env }).server.host).toBe('a.example');
});

test('paths are relative to the file that holds them', () => {
  const kubeconfig = save('deep/config', config('a', ', certificate-authority: ../ca.crt'));
  expect(loadConnection({ kubeconfig }).cluster['certificate-authority']).toBe(path.join(folder, 'ca.crt'));
});

test.for([
  ['a byte order mark', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['UTF-16, as PowerShell saves it', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('%s makes no difference', ([, vary]) => {
  const clean = loadConnection({ kubeconfig: save('clean', config('a')) });
  expect(loadConnection({ kubeconfig: save('varied', vary(config('a'))) })).toEqual(clean);
});

test.for([
  ['', /current-context is not set/],
  ['clusters: 5', /clusters: .*expected array/],
  ['users: [{name: a, user: {token: "hunter2}}]', /broken:1/],
  [config('a').replace('current-context: a', 'current-context: z'), /no context named "z".*defined: a/],
  [config('a').replace('server: "https://a.example"', ''), /needs a server/],
])('a broken file is refused by name, without quoting it: %#', ([content, message]) => {
  const load = () => loadConnection({ kubeconfig: save('broken', content) });
  expect(load).toThrow(InputError);
  expect(load).toThrow(message);
  expect(load).not.toThrow(/hunter2/);
});

test('with no kubeconfig, or an empty flag, no other cluster is chosen', () => {
  expect(() => loadConnection({ env: { HOME: folder } })).toThrow(/There is no kubeconfig at/);
  expect(() => loadConnection({ env: { KUBECONFIG: save('a', config('a')) }, kubeconfig: '' })).toThrow(/is empty/);
});

test('HTTPS_PROXY applies, but not to loopback or to what NO_PROXY lists', () => {
  for (const name of ['npm_config_https_proxy', 'npm_config_no_proxy', 'https_proxy', 'no_proxy'])
    vi.stubEnv(name, undefined);
  vi.stubEnv('HTTPS_PROXY', 'http://proxy.example:3128');
  vi.stubEnv('NO_PROXY', '.internal.example,192.0.2.0/24');
  const hosts = ['api.example', '198.51.100.1', 'api.internal.example', '192.0.2.7', '127.0.0.1', '[::1]', 'localhost'];
  expect(hosts.filter((host) => proxyFromEnvironment(new URL(`https://${host}:6443`)))).toEqual(hosts.slice(0, 2));
});
