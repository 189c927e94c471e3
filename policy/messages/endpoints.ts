// Which connections an open hold concerns. Only these go through the relay.

import { isIP } from 'node:net';
import { basename } from 'node:path';
import { oncePer } from '../../platform/pure/memo.ts';
import { EVERY_HOST, hostsReached } from '../effects/hosts.ts';
import type { Action } from '../grammar/action.ts';
import type { HeldCommand } from '../holds/stored-hold.ts';
import { isOnlyLookup } from '../match/held-words.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { World } from '../types.ts';
import type { Endpoint, Protocol } from './message.ts';
import {
  clusterServers,
  type Database,
  databaseServers,
  engineServers,
  forgeServers,
  npmUrls,
  proxyServers,
  pypiUrls,
  remoteServers,
  type Server,
  type Settings,
  s3Servers,
  webServers,
} from './settings.ts';

export type ServiceName = Database | 'web' | 'forge' | 'npm' | 'pypi' | 'engine' | 'cluster' | 's3';

interface Service {
  protocol: Protocol;
  /** Whether it also serves everyone's downloads, so that what cannot be read there is let through. */
  isPublic?: boolean;
  /** Whether it can be asked to do a held action. */
  does(action: Action): boolean;
  /** `urls` are those among the hold's own words. */
  servers(action: Action, settings: Settings, urls: string[]): Server[];
}

/** One server that one hold concerns. */
export interface HeldEndpoint extends Server {
  holdId: string;
  service: ServiceName | 'host' | 'proxy';
  protocol: Protocol;
  ifUnread: 'refuse' | 'pass';
}

/** As a `host`: whichever port or Unix socket of this machine has a server of that kind. */
const LOCAL = '(local)';
/** The ports at which a client names the host that it wants, so that the others at its address can be told from it. */
const NAMING_PORTS = [443, 80];
/** Kerberos, LDAP and the like, which a client may ask before it connects to its server. */
const LOGIN_PORTS = [80, 88, 389, 443, 636];
const LOGIN_SOCKET = /\/(sss|systemd|dbus|winbindd?|nslcd|\.heim_[^/]*)(\/|$)/;
/** How a server of this machine is known: by its program, or by the name of its socket. */
const LOCAL_SERVERS: { service: ServiceName; programs: string[]; socket: RegExp }[] = [
  { service: 'postgres', programs: ['postgres', 'postmaster', 'pgbouncer'], socket: /^\.s\.PGSQL\.\d+$/ },
  { service: 'mysql', programs: ['mysqld', 'mariadbd'], socket: /^(mysqld?|mariadbd?)\.sock$/ },
  { service: 'redis', programs: ['redis-server', 'valkey-server'], socket: /^(redis|valkey)(-server)?\.sock$/ },
  { service: 'engine', programs: [], socket: /^(docker(\.raw)?|podman)\.sock$/ },
];
export const DATABASE_PROGRAMS = LOCAL_SERVERS.flatMap(({ programs }) => programs);

const namesIn = ({ targets }: Action, role: string): string[] =>
  targets[role]?.flatMap((target) => (target.kind === 'name' ? target.value : [])) ?? [];

const isThisMachine = (host: string): boolean => /^(localhost|127\.[\d.]+|::1)$/.test(host);

/** A hold that names its server concerns that one alone. */
function database(name: Database, family: string): Service {
  return {
    protocol: name,
    does: (action) => action.family === family || (name !== 'redis' && action.losesTables === true),
    servers(action, settings) {
      const [hosts, ports] = [namesIn(action, 'host'), namesIn(action, 'port').map(Number)];
      const usual = ports.length > 0 ? ports.map((port): Server => ({ port })) : databaseServers(name, settings);
      const local = hosts.length === 0 || hosts.some(isThisMachine) ? [{ host: LOCAL, port: ports[0] ?? 0 }] : [];
      const named = hosts.flatMap((host) => usual.flatMap(({ port }) => (port === 0 ? [] : { host, port })));
      return [...(hosts.length > 0 ? named : usual), ...local];
    },
  };
}

const SERVICES: Record<ServiceName, Service> = {
  postgres: database('postgres', 'psql'),
  mysql: database('mysql', 'mysql'),
  redis: database('redis', 'redis-cli'),
  web: {
    protocol: 'http',
    does: ({ family, targets }) => family === 'http' && targets.url !== undefined,
    servers: (action) => namesIn(action, 'url').flatMap(webServers),
  },
  forge: {
    protocol: 'http',
    isPublic: true,
    does: ({ family, verb }) => family === 'gh' || family === 'glab' || (family === 'git' && /^(push|$)/.test(verb)),
    servers: (action, settings, urls) => [
      ...remoteServers(settings),
      ...[...urls, ...namesIn(action, 'remote').filter((place) => /^[^/]+\//.test(place))].flatMap(forgeServers),
      ...(action.family === 'git' ? [] : forgeServers(`https://${action.family === 'gh' ? 'github' : 'gitlab'}.com`)),
    ],
  },
  npm: {
    protocol: 'http',
    isPublic: true,
    does: ({ family, verb }) => family === 'npm' && /^((un)?publish|deprecate|dist-tag|owner|access)/.test(verb),
    servers: (_, settings, urls) => [...npmUrls(settings), ...urls].flatMap(webServers),
  },
  pypi: {
    protocol: 'http',
    isPublic: true,
    does: ({ family }) => family === 'pypi',
    servers: (action, settings, urls) =>
      [...pypiUrls(settings), ...urls, ...namesIn(action, 'repository')].flatMap(webServers),
  },
  engine: {
    protocol: 'http',
    does: ({ family }) => family === 'docker',
    servers: (_, settings, urls) => [...engineServers(settings, urls), { host: LOCAL, port: 0 }],
  },
  cluster: {
    protocol: 'http',
    does: ({ family }) => family === 'kubectl' || family === 'helm',
    servers: (_, settings) => clusterServers(settings),
  },
  s3: {
    protocol: 'http',
    isPublic: true,
    does: ({ family, verb }) => family === 'aws' && /^(s3|$)/.test(verb),
    servers(action, settings, urls) {
      const names = Object.keys(action.targets).flatMap((role) => namesIn(action, role));
      const buckets = [
        ...names.flatMap((name) => /^s3:\/\/([\w.-]+)/.exec(name)?.[1] ?? []),
        ...namesIn(action, 'bucket'),
      ];
      return [...s3Servers(settings, buckets), ...urls.filter((url) => url.startsWith('http')).flatMap(webServers)];
    },
  },
};

interface Concern {
  holdId: string;
  service: ServiceName;
  action: Action;
  urls: string[];
}

/** A hold that names a wrapper, a pipe, another machine or a program's option is about a way to run a command. */
export function isComparable({ under, into, on, options }: HeldCommand): boolean {
  return (under ?? into ?? on ?? options) === undefined;
}

const concernsOf = oncePer(({ commands }: HoldSet): Concern[] => {
  const concerns = new Map<string, Concern>();
  for (const { holdId, actions = [], words } of commands.all.filter(isComparable)) {
    const urls = words.flatMap((word) => /\b[a-z]+:\/\/\S+/.exec(word)?.[0] ?? []);
    for (const action of actions) {
      for (const service of (Object.keys(SERVICES) as ServiceName[]).filter((name) => SERVICES[name].does(action))) {
        // A held file of SQL has thousands of actions, all on one server.
        const { protocol } = SERVICES[service];
        const place =
          protocol === 'http' ? [action.family, action.targets] : [action.targets.host, action.targets.port];
        concerns.set(JSON.stringify([holdId, service, urls, place]), { holdId, service, action, urls });
      }
    }
  }
  return [...concerns.values()];
});

/** The services at which these holds have connections read. */
export function servicesOf(set: HoldSet): ServiceName[] {
  return [...new Set(concernsOf(set).map(({ service }) => service))];
}

/** Whether any connection may have to go through the relay. */
export function mindsWire(set: HoldSet): boolean {
  return set.hosts.length > 0 || concernsOf(set).length > 0;
}

/** Whether these holds may have HTTPS read. */
export function mindsHttp(set: HoldSet): boolean {
  return set.hosts.length > 0 || servicesOf(set).some((service) => SERVICES[service].protocol === 'http');
}

/** A held name may share its address with others, which only the wire can tell from it. */
function hostEndpoints({ holdId, host, port, exceptions }: HoldSet['hosts'][number]): HeldEndpoint[] {
  const names = [host, ...(exceptions?.hosts.map((each) => each.host) ?? [])];
  const hasName = names.some((name) => !isIP(name) && name !== 'localhost' && name !== EVERY_HOST);
  const ports = hasName ? NAMING_PORTS.filter((each) => each === (port ?? each)) : [];
  return ports.map((each) => ({ holdId, host, port: each, service: 'host', protocol: 'http', ifUnread: 'refuse' }));
}

/** Every server that these holds concern, for a process with these settings. */
export function endpointsOf(set: HoldSet, settings: Settings): HeldEndpoint[] {
  const direct = concernsOf(set).flatMap(({ holdId, service, action, urls }) => {
    const { protocol, isPublic, servers } = SERVICES[service];
    const ifUnread = isPublic ? 'pass' : 'refuse';
    return servers(action, settings, urls).map(
      (server): HeldEndpoint => ({ ...server, holdId, service, protocol, ifUnread }),
    );
  });
  const proxied = [
    ...set.hosts,
    ...direct.filter(({ protocol, host, port }) => protocol === 'http' && host && port !== 0),
  ];
  const proxies = [...new Set(proxied.map(({ holdId }) => holdId))].flatMap((holdId) =>
    proxyServers(settings).map(
      (server): HeldEndpoint => ({ ...server, holdId, service: 'proxy', protocol: 'http', ifUnread: 'pass' }),
    ),
  );
  const all = [...direct, ...set.hosts.flatMap(hostEndpoints), ...proxies];
  return [...new Map(all.map((each) => [`${each.holdId} ${each.service} ${each.host} ${each.port}`, each])).values()];
}

/** The names that must have been looked up before `endpointsAt` is asked about this port. */
export function namesOnPort(endpoints: HeldEndpoint[], wanted: number): string[] {
  return endpoints.flatMap(({ host, port }) =>
    host && host !== LOCAL && host !== EVERY_HOST && port === wanted && port !== 0 && !isIP(host) ? host : [],
  );
}

/** `listener` gives which of `DATABASE_PROGRAMS` listens there, and is called only if that matters. */
export function endpointsAt(
  endpoints: HeldEndpoint[],
  { address, port, serverName }: Endpoint,
  world: World,
  listener: () => string | undefined,
): HeldEndpoint[] {
  const listed = endpoints.filter(({ host, port: its }) => {
    if (host === LOCAL || its !== port) return false;
    if (host === undefined) return true;
    if (port === 0) return world.realPath(host) === address;
    // A client that names another host at the same address wants that one. On this machine all names are one server's.
    const isOtherName = serverName !== undefined && !isIP(host) && host.toLowerCase() !== serverName.toLowerCase();
    return (!isOtherName || isThisMachine(host)) && hostsReached([{ host }], address, port, world).length > 0;
  });
  const local = endpoints.filter((each) => each.host === LOCAL && (each.port === 0 || port === 0));
  if (local.length === 0 || (port !== 0 && !isThisMachine(address))) return listed;
  const byName = port === 0 ? LOCAL_SERVERS.find(({ socket }) => socket.test(basename(address))) : undefined;
  const program = byName || local.every(({ service }) => service === 'engine') ? undefined : listener();
  const found = byName ?? LOCAL_SERVERS.find(({ programs }) => program && programs.includes(program));
  return [...listed, ...local.filter(({ service }) => service === found?.service)];
}

/** A database's own client may be told of any server, as by a service file or `\connect`. */
export function reachedByClient(
  endpoints: HeldEndpoint[],
  service: Database,
  { address, port }: Endpoint,
): HeldEndpoint[] {
  const isForLogin = LOGIN_PORTS.includes(port) || LOGIN_SOCKET.test(address) || isOnlyLookup(address, port);
  return isForLogin ? [] : endpoints.filter((each) => each.service === service);
}

/** For a person: where the endpoints are, each once. */
export function showEndpoints(endpoints: HeldEndpoint[]): string[] {
  const shown = endpoints
    .filter(({ service }) => service !== 'host')
    .map(({ host, port, service }) => {
      if (host === LOCAL)
        return service === 'engine' ? "this machine's engine sockets" : `this machine's ${service} servers`;
      if (host === undefined) return `port ${port}`;
      return port === 0 || NAMING_PORTS.includes(port) ? host : `${host}:${port}`;
    });
  return [...new Set(shown)];
}
