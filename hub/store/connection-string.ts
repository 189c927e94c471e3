// Where a PostgreSQL is, read as libpq reads it: a URL or `key=value` words, then a service, then the PG* variables.
// No message quotes a value, since a mistyped password can land in any of them.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../platform/failure.ts';

/** The keys that the hub acts on, each with its variable. */
const VARIABLES = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  passfile: 'PGPASSFILE',
  service: 'PGSERVICE',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  channel_binding: 'PGCHANNELBINDING',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
  gssencmode: 'PGGSSENCMODE',
  sslmode: 'PGSSLMODE',
  sslnegotiation: 'PGSSLNEGOTIATION',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslcertmode: 'PGSSLCERTMODE',
  sslkey: 'PGSSLKEY',
  sslpassword: undefined,
  sslcrl: 'PGSSLCRL',
  ssl_min_protocol_version: 'PGSSLMINPROTOCOLVERSION',
  ssl_max_protocol_version: 'PGSSLMAXPROTOCOLVERSION',
} as const;
/** Checks of the server that the hub cannot make. To go on without them would be less safe than what was asked for. */
const UNSUPPORTED = { require_auth: 'PGREQUIREAUTH', requirepeer: 'PGREQUIREPEER', sslcrldir: 'PGSSLCRLDIR' };
/** Tuning that the hub does in its own way. */
const IGNORED = `keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout client_encoding
  fallback_application_name sslcompression sslsni krbsrvname gsslib gssdelegation load_balance_hosts`.split(/\s+/);
const TLS_VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];
const CHOICES = {
  sslmode: ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
  sslnegotiation: ['postgres', 'direct'],
  sslcertmode: ['disable', 'allow'],
  channel_binding: ['disable', 'prefer', 'require'],
  gssencmode: ['disable', 'prefer'],
  target_session_attrs: ['any', 'read-write', 'primary', 'prefer-standby'],
  ssl_min_protocol_version: TLS_VERSIONS,
  ssl_max_protocol_version: TLS_VERSIONS,
};
const DEBIAN_SOCKETS = '/var/run/postgresql';
const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^@/]*(?:@[^@/?]*)*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;

type Pair = [key: string, value: string];

export interface Server {
  /** What its certificate and the password file call it. */
  name: string;
  /** A name, an address, or the folder of a socket. */
  host: string;
  port: number;
}

export type Settings = { [Key in keyof typeof VARIABLES]?: string } & {
  user: string;
  dbname: string;
  sslmode: string;
  servers: Server[];
};

const refusal = (problem: string): Failure => new Failure(`--database ${problem}`, 'usage');

function cut(text: string, mark: string): Pair {
  const [first = '', ...rest] = text.split(mark);
  return [first, rest.join(mark)];
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw refusal('has a % that starts no escape; write it as %25');
  }
}

function pairsOfUrl([, account = '', places = '', dbname = '', query = '']: string[]): Pair[] {
  const [user, password] = cut(account, ':');
  const servers = places.split(',').map((place) => /^\[(.*)\](?::(.*))?$/.exec(place)?.slice(1) ?? cut(place, ':'));
  const [host = '', port = ''] = [0, 1].map((part) => servers.map((server) => server[part]).join(','));
  const parameters = query.split('&').flatMap((word) => (word ? [cut(word, '=')] : []));
  return [...Object.entries({ user, password, host, port, dbname }).filter(([, value]) => value), ...parameters].map(
    ([key, value]) => (key === 'ssl' && value === 'true' ? ['sslmode', 'require'] : [decode(key), decode(value)]),
  );
}

function pairsOfWords(text: string): Pair[] {
  const words = [...text.matchAll(/\s*(\w+)\s*=\s*(?:'((?:\\.|[^\\'])*)'|(?!')((?:\\.|[^\\\s])*))/gsy)];
  if (words.length === 0 || words.map(([word]) => word).join('') !== text)
    throw refusal("is no PostgreSQL URL; give one such as postgres://USER@HOST/NAME, or 'host=HOST dbname=NAME'");
  return words.map(([, key = '', quoted, bare = '']) => [key, (quoted ?? bare).replace(/\\(.)/gs, '$1')]);
}

function pairsOfService(name: string, env: NodeJS.ProcessEnv): Pair[] {
  const own = env.PGSERVICEFILE ?? join(homedir(), '.pg_service.conf');
  for (const file of [own, join(env.PGSYSCONFDIR ?? '/etc/postgresql-common', 'pg_service.conf')].filter(existsSync)) {
    const sections = readFileSync(file, 'utf8').split(/^\s*\[/m);
    const lines = sections.find((section) => section.startsWith(`${name}]`))?.split('\n');
    if (lines) return lines.slice(1).flatMap((line) => (/^\s*[^\s#]/.test(line) ? [cut(line.trim(), '=')] : []));
  }
  throw refusal(`or PGSERVICE names a service that ${own} lacks; add it there, or set PGSERVICEFILE`);
}

function serversOf(given: Record<string, string | undefined>): Server[] {
  const [names = [], addresses = [], ports = []] = [given.host, given.hostaddr, given.port].map((list) =>
    list?.split(','),
  );
  const length = Math.max(names.length, addresses.length, 1);
  if (ports.length > 1 && ports.length !== length) throw refusal('must have one port, or one for each host');
  return Array.from({ length }, (_, index) => {
    const port = Number(ports[ports.length > 1 ? index : 0] || 5432);
    if (!Number.isInteger(port) || port < 1 || port > 65_535)
      throw refusal('has a port that is no number from 1 to 65535; in a URL, write a / of the password as %2F');
    const host = addresses[index] || names[index] || (existsSync(DEBIAN_SOCKETS) ? DEBIAN_SOCKETS : '/tmp');
    return { name: names[index] || addresses[index] || 'localhost', host, port };
  });
}

export function readConnectionString(text: string, env = process.env): Settings {
  const url = URL_PARTS.exec(text.trim());
  const own = url ? pairsOfUrl(url) : pairsOfWords(text.trim());
  const service = Object.fromEntries(own).service ?? env.PGSERVICE;
  const variables = Object.entries({ ...VARIABLES, ...UNSUPPORTED }).map(([key, name]) => [key, name && env[name]]);
  const merged = Object.fromEntries([...variables, ...(service ? pairsOfService(service, env) : []), ...own]);
  const given = Object.fromEntries(Object.entries<string | undefined>(merged).filter(([, value]) => value));
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(VARIABLES, key) || IGNORED.includes(key)) continue;
    throw refusal(`has ${/^[a-z_]+$/.test(key) ? key : 'a key'}, which the hub does not support; leave it out`);
  }
  for (const [key, choices] of Object.entries(CHOICES)) {
    if (given[key] === undefined || choices.includes(given[key])) continue;
    throw refusal(`or a PG variable sets ${key} to what the hub cannot use; give one of ${choices.join(', ')}`);
  }
  const trustsSystem = given.sslrootcert === 'system';
  const { user = userInfo().username, dbname = user, sslmode = trustsSystem ? 'verify-full' : 'prefer' } = given;
  if (trustsSystem && sslmode !== 'verify-full') throw refusal('has sslrootcert=system; give sslmode=verify-full too');
  return { ...given, user, dbname, sslmode, servers: serversOf(given) };
}

/** The password file is read for each connection, so a new password needs no restart. */
export function passwordFor(settings: Settings, { name, port }: Server): string {
  const { password, passfile = join(homedir(), '.pgpass'), dbname, user } = settings;
  if (password !== undefined) return password;
  const isPrivate = existsSync(passfile) && (statSync(passfile).mode & 0o077) === 0;
  const wanted = [name === DEBIAN_SOCKETS ? 'localhost' : name, String(port), dbname, user];
  for (const line of isPrivate ? readFileSync(passfile, 'utf8').split(/\r?\n/) : []) {
    const fields = [...line.matchAll(/((?:\\.|[^\\:])*)(?::|$)/gy)].map(([, field = '']) =>
      field.replace(/\\(.)/g, '$1'),
    );
    if (fields[4] && wanted.every((value, index) => fields[index] === '*' || fields[index] === value)) return fields[4];
  }
  throw new Failure(`it asks for a password; give one in the URL, in PGPASSWORD, or in ${passfile} with mode 600`);
}
