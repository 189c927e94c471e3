// Where a hub listens, and the address that it goes by.
import { BlockList, isIPv6 } from 'node:net';
import { EXIT, Failure } from '../../platform/failure.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** A name or an address, with or without the brackets of IPv6. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  return bare === 'localhost' || LOOPBACK.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4');
}

export interface AddressOptions {
  /** `HOST:PORT`. Port 0 takes a free one. */
  listen?: string;
  url?: string;
  /** Whether the hub has a certificate of its own. */
  hasTls?: boolean;
  /** Declares that a proxy in front ends TLS and sets X-Forwarded-For. An https `url` without a certificate implies it on loopback. */
  behindProxy?: boolean;
}

export interface Address {
  host: string;
  port: number;
  isBehindProxy: boolean;
  /** Given the port that was bound. */
  url(port: number): string;
}

export function readAddress({
  listen = '127.0.0.1:7420',
  url,
  hasTls = false,
  behindProxy = false,
}: AddressOptions): Address {
  const refuse = (message: string): never => {
    throw new Failure(message, EXIT.usage);
  };
  const [, bracketed, plain, digits] = /^(?:\[([^\]]+)\]|([^:\s/]+)):(\d{1,5})$/.exec(listen.trim()) ?? [];
  const [host, port] = [bracketed ?? plain, Number(digits)];
  if (host === undefined || port > 65_535)
    return refuse(`--listen cannot use '${listen}'; give HOST:PORT, such as 127.0.0.1:7420`);
  const given = url === undefined ? undefined : URL.parse(url);
  if (given === null || (given && (!/^https?:$/.test(given.protocol) || given.href !== `${given.origin}/`)))
    refuse(`--url cannot use '${url}'; give an address with no path, such as https://hub.example.com`);
  const isHttps = given?.protocol === 'https:';
  if (!isLoopback(host) && !hasTls && !(behindProxy && isHttps))
    refuse(
      `${host} is open to other machines, so it needs TLS; give --tls-cert and --tls-key, or --behind-proxy with the proxy's --url https://…`,
    );
  if (given && !isHttps && (hasTls || !isLoopback(given.hostname)))
    refuse(`--url ${url} would send secrets in the clear; give an https:// address`);
  if (!given && !isLoopback(host))
    refuse('the hub cannot tell its own name; give --url, such as https://hub.example.com');
  // Passkeys need a name, and `localhost` leads to these two.
  const name = ['127.0.0.1', '::1'].includes(host) ? 'localhost' : bracketed ? `[${host}]` : host;
  return {
    host,
    port,
    isBehindProxy: behindProxy || (isHttps && !hasTls),
    url: (bound) => given?.origin ?? `${hasTls ? 'https' : 'http'}://${name}:${bound}`,
  };
}
