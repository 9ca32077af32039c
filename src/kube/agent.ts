import http from 'node:http';
import https from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';
import { BlockList, isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { InputError } from './errors.ts';
import type { Connection } from './kubeconfig.ts';

const POOL = { keepAlive: true, maxFreeSockets: 32, timeout: 60_000 };

/** One pool of kept-alive connections, through the cluster's proxy if it has one. */
export async function createAgent(connection: Connection): Promise<http.Agent> {
  const agent: http.Agent & { options?: https.AgentOptions } = await openPool(
    connection.server,
    connection.cluster['proxy-url'],
  );
  const serverName = connection.cluster['tls-server-name'] ?? bareHost(connection.server);
  // Through a proxy, Node would check a certificate for an IP address against the name localhost. The check is the
  // pool's, because Node 26 gives a request that has its own a new connection. HttpsProxyAgent drops what it is given.
  agent.options = {
    ...agent.options,
    checkServerIdentity: (_host, certificate) => checkServerIdentity(serverName, certificate),
  };
  return agent;
}

export async function openPool(server: URL, proxy = proxyFromEnvironment(server)): Promise<http.Agent> {
  if (!proxy) return server.protocol === 'http:' ? new http.Agent(POOL) : new https.Agent(POOL);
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
  const host = bareHost(server);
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

function bareHost(server: URL): string {
  return server.hostname.replace(/^\[|\]$/g, '');
}

function family(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
