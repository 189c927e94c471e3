import { isIP, isIPv6 } from 'node:net';
import { type Exceptions, type HeldHost, HoldError } from '../holds/stored-hold.ts';
import type { World } from '../types.ts';

export const SCHEME_PORTS: Record<string, number> = {
  http: 80,
  https: 443,
  ws: 80,
  wss: 443,
  ftp: 21,
  ssh: 22,
  scp: 22,
  sftp: 22,
  rsync: 873,
  git: 9418,
  mysql: 3306,
  postgres: 5432,
  postgresql: 5432,
  redis: 6379,
  mongodb: 27017,
  amqp: 5672,
};
/** A connection to an unspecified address arrives at loopback, and one server usually answers on both loopbacks. */
const THIS_MACHINE = new Set(['127.0.0.1', '::1', '0.0.0.0', '::']);
/** As a held host: every one but this machine. */
export const EVERY_HOST = '*';
const FORMS = 'give HOST, HOST:PORT, [IPV6]:PORT or a URL';

/** One spelling for each name or address. Undefined when it is neither. */
export function canonicalHost(host: string): string | undefined {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const unzoned = bare.replace(/%.*/, '');
  if (isIPv6(unzoned)) {
    const address = new URL(`http://[${unzoned}]`).hostname.slice(1, -1);
    const mapped = /^::ffff:(\w{1,4}):(\w{1,4})$/.exec(address);
    if (!mapped) return address;
    const halves = mapped.slice(1).map((half) => Number.parseInt(half, 16));
    return halves.flatMap((half) => [half >> 8, half & 255]).join('.');
  }
  if (!/^[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*\.?$/u.test(bare) || !URL.canParse(`http://${bare}`)) return undefined;
  return new URL(`http://${bare}`).hostname.replace(/\.$/, '');
}

function percentDecoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    throw new HoldError(`the database ${JSON.stringify(name)} has a stray %; write that character as %25`);
  }
}

/** `postgres://HOST/NAME` and `mysql://HOST/NAME` name one database, also with a driver, as in `postgresql+asyncpg:`. */
export function parseHeldHost(value: string): HeldHost {
  const [, scheme, path] = /^(postgres|mysql|mariadb)[\w+]*:\/\/[^/?#]*\/([^?#]*)/i.exec(value) ?? [];
  const server = parseServer(value);
  const written = path?.replace(/\/$/, '');
  if (scheme === undefined || !written) return server;
  const name = percentDecoded(written);
  const [client, usual] = scheme.toLowerCase() === 'postgres' ? (['psql', 5432] as const) : (['mysql', 3306] as const);
  return { ...server, port: server.port ?? usual, database: { client, name } };
}

function parseServer(value: string): HeldHost {
  const [, scheme, authority = ''] = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:[^/?#]*@)?([^/?#]*)/i.exec(value) ?? [];
  if (scheme === undefined && /\/./.test(value)) {
    throw new HoldError(`a host hold has no path or address range; ${FORMS}`);
  }
  const [, name = '', portText] = isIPv6(authority)
    ? ['', authority]
    : (/^(\[.*\]|[^:]*)(?::(.*))?$/.exec(authority) ?? []);
  const host = name === EVERY_HOST ? name : name.startsWith('-') ? undefined : canonicalHost(name);
  if (host === undefined) throw new HoldError(`${JSON.stringify(name)} is not a host name or address; ${FORMS}`);
  if (portText === undefined)
    return { host, port: scheme === undefined ? undefined : SCHEME_PORTS[scheme.toLowerCase()] };
  const port = /^\d+$/.test(portText) ? Number(portText) : 0;
  if (port < 1 || port > 65535)
    throw new HoldError(`${JSON.stringify(portText)} is not a port; give one from 1 to 65535`);
  return { host, port };
}

export function parseExceptedHost(value: string): HeldHost {
  const plain = value.replace(/(?<=^|:\/\/)\*\./, '');
  const { host, port, database } = parseHeldHost(plain);
  if (database) throw new HoldError('it names a database, and only a whole server can be excepted; leave the name off');
  return { host: plain === value ? host : `*.${host}`, port };
}

export function showHost({ host, port }: HeldHost): string {
  if (port === undefined) return host;
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

function spellings(host: string, world: World): string[] {
  const name = canonicalHost(host) ?? host;
  return [name, ...world.addresses(name)].map((each) => {
    const spelling = canonicalHost(each) ?? each;
    return THIS_MACHINE.has(spelling) ? '127.0.0.1' : spelling;
  });
}

type Excepting = { exceptions?: Exceptions };
type BoundHost = HeldHost & Excepting;

/** A name is excepted by that name alone, since many share an address. An address is excepted by any name of it. */
export function isExceptedHost({ exceptions }: Excepting, host: string, port: number, world: World): boolean {
  const name = exceptions && (canonicalHost(host) ?? host);
  const isIt = (each: HeldHost): boolean => {
    if (name === undefined || (each.port ?? port) !== port) return false;
    if (each.host.startsWith('*')) return name.endsWith(each.host.slice(1));
    if (each.host === name || (isLoopback(name) && isLoopback(each.host))) return true;
    return (isIP(name) > 0 || isIP(each.host) > 0) && hostsReached([each], name, port, world).length > 0;
  };
  return exceptions?.hosts.some(isIt) ?? false;
}

export function hostsReached<T extends BoundHost>(held: readonly T[], host: string, port: number, world: World): T[] {
  const onPort = held.filter((each) => (each.port ?? port) === port && !isExceptedHost(each, host, port, world));
  if (onPort.length === 0) return [];
  const wanted = new Set(spellings(host, world));
  return onPort.filter((each) =>
    each.host === EVERY_HOST
      ? (port !== DNS_PORT || each.port === port) && ![...wanted].some(isLoopback)
      : spellings(each.host, world).some((spelling) => wanted.has(spelling)),
  );
}

const LOOPBACK = /^(127\.|::1?$|0\.0\.0\.0$)/;
const PRIVATE = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|f[cd]\w\w:)/;
const DNS_PORT = 53;

const isLoopback = (host: string): boolean => (isIP(host) ? LOOPBACK : /(^|\.)localhost$/).test(host);

/**
 * The held names with no address that this address may be. After a failed lookup, that is any other machine. A name
 * that does not exist here may exist in a private network.
 */
export function hostsInDoubt<T extends BoundHost>(held: readonly T[], host: string, port: number, world: World): T[] {
  const address = canonicalHost(host) ?? host;
  if (!isIP(address) || LOOPBACK.test(address)) return [];
  return held.filter(
    (each) =>
      each.host !== EVERY_HOST &&
      !isExceptedHost(each, host, port, world) &&
      (each.port === undefined ? port !== DNS_PORT : each.port === port) &&
      world.addresses(each.host).length === 0 &&
      (world.lookupFailed(each.host) || PRIVATE.test(address)),
  );
}
