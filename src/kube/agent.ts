import http from 'node:http';
import https from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';
import { BlockList, isIP } from 'node:net';
import { InputError } from './errors.ts';
import type { Connection } from './kubeconfig.ts';

const POOL = { keepAlive: true, maxFreeSockets: 32, timeout: 60_000 };

/** One pool of kept-alive connections, through the cluster's proxy if it has one. */
export async function createAgent(connection: Connection): Promise<http.Agent> {
  const proxy = connection.cluster['proxy-url'] ?? proxyFromEnvironment(connection.server);
  if (!proxy) return connection.server.protocol === 'http:' ? new http.Agent(POOL) : new https.Agent(POOL);
  if (!URL.canParse(proxy) || !/^(https?|socks5h?):/.test(proxy)) {
    throw new InputError('The proxy in proxy-url or HTTPS_PROXY must be an http://, https:// or socks5:// URL.');
  }
  if (proxy.startsWith('socks5')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // As in Go, the proxy resolves the name.
    return new SocksProxyAgent(proxy.replace('socks5:', 'socks5h:'), POOL);
  }
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  return new HttpsProxyAgent(proxy, POOL);
}

/** Go adds two rules to the usual ones: loopback is never proxied, and NO_PROXY may hold address ranges. */
export function proxyFromEnvironment(server: URL): string | undefined {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const direct = new BlockList();
  const ranges = (process.env.NO_PROXY ?? process.env.no_proxy ?? '').split(',');
  for (const range of ['127.0.0.0/8', '::1/128', ...ranges]) {
    const [, address = '', bits] = /^\s*(.+)\/(\d+)\s*$/.exec(range) ?? [];
    const maxBits = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) && Number(bits) <= maxBits) direct.addSubnet(address, Number(bits), family(address));
  }
  if (host === 'localhost' || (isIP(host) && direct.check(host, family(host)))) return undefined;
  return getProxyForUrl(server.href) || undefined;
}

function family(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
