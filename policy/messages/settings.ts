// Where a library would look for each kind of server, going by the settings that its users already have.

import { resolve } from 'node:path';
import { getOrMake, oncePer } from '../../platform/pure/memo.ts';
import { addressIn, urlsIn } from '../effects/connections.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import { clustersOf } from '../programs/kubernetes/files.ts';
import type { Environment, World } from '../types.ts';
import { WorldFailure } from '../world-failure.ts';

/** A host and a port, or a Unix socket's path with the port 0. With no `host`, it is that port of any host. */
export interface Server {
  host?: string;
  port: number;
}

/** A process, and the working tree of its instance. */
export interface Settings {
  root: string;
  cwd: string;
  env: Environment;
  world: World;
}

export type Database = 'postgres' | 'mysql' | 'redis';

const DATABASES: Record<Database, { port: number; scheme: RegExp; hosts: string[]; ports: string[] }> = {
  postgres: {
    port: 5432,
    scheme: /^(postg|pgsql)/,
    hosts: ['PGHOST', 'PGHOSTADDR', 'POSTGRES_HOST'],
    ports: ['PGPORT', 'POSTGRES_PORT'],
  },
  mysql: { port: 3306, scheme: /^(mysql|mariadb)/, hosts: ['MYSQL_HOST'], ports: ['MYSQL_TCP_PORT', 'MYSQL_PORT'] },
  redis: { port: 6379, scheme: /^(redis|valkey)/, hosts: ['REDIS_HOST'], ports: ['REDIS_PORT'] },
};
const DOTENV_FILES = ['.env', '.env.local', '.env.development', '.env.test', '.env.production'];
const WEB_PORTS = [443, 80];

const textsRead = oncePer((_: Settings) => new Map<string, string[]>());

/** A file that cannot be read gives the library no server either. */
function readOrSkip({ world, cwd }: Settings, path: string): string[] {
  try {
    return [world.readText(resolve(cwd, path)) ?? []].flat();
  } catch (error) {
    if (error instanceof WorldFailure) return [];
    throw error;
  }
}

function textOf(settings: Settings, path: string | undefined): string[] {
  return path ? getOrMake(textsRead(settings), path, () => readOrSkip(settings, path)) : [];
}

const inProject = (settings: Settings, names: string[]): string[] =>
  [...new Set([settings.root, settings.cwd])].flatMap((folder) =>
    names.flatMap((name) => textOf(settings, `${folder}/${name}`)),
  );

const inHome = (settings: Settings, name: string): string[] =>
  textOf(settings, settings.env.HOME && `${settings.env.HOME}/${name}`);

const captured = (texts: string[], pattern: RegExp): string[] =>
  texts.flatMap((text) => [...text.matchAll(pattern)].flatMap(([, value]) => value ?? []));

/** The values of these variables, in the environment and in the files that libraries load into it. */
function variables(settings: Settings, name: RegExp): string[] {
  const loaded = inProject(settings, DOTENV_FILES).flatMap((text) =>
    [...text.matchAll(/^[ \t\ufeff]*(?:export +)?(\w+) *= *["']?([^\s"']+)/gm)].map(([, key, value]) => [key, value]),
  );
  return [...Object.entries(settings.env), ...loaded].flatMap(([key, value]) =>
    key && value && name.test(key) ? value : [],
  );
}

/** From a URL, or from `HOST[:PORT]` with or without a path. */
export function webServers(text: string): Server[] {
  const found = text.includes('://') ? urlsIn(text) : addressIn(text.replace(/[/?].*/s, ''));
  return found.flatMap(({ host, port }) =>
    (port === undefined ? WEB_PORTS : [port]).map((each) => ({ host, port: each })),
  );
}

export function databaseServers(database: Database, settings: Settings): Server[] {
  const { port: usual, scheme, hosts, ports } = DATABASES[database];
  const named = (names: string[]): string[] =>
    variables(settings, new RegExp(`^(${names.join('|')})$`)).flatMap((value) => value.split(','));
  const inUrls = variables(settings, /./)
    .map((value) => value.replace(/^jdbc:/, ''))
    .flatMap((value) => (scheme.test(value) ? urlsIn(value) : []))
    .map(({ host, port = usual }) => ({ host, port }));
  const givenHosts = named(hosts).filter((host) => !host.startsWith('/'));
  const inVariables = named(ports)
    .map(Number)
    .filter(Boolean)
    .flatMap((port) => ['localhost', ...givenHosts].map((host) => ({ host, port })));
  const sockets = database === 'mysql' ? named(['MYSQL_UNIX_PORT']).map((host) => ({ host, port: 0 })) : [];
  return [{ port: usual }, ...inUrls, ...inVariables, ...sockets];
}

/** A forge's own web server, and those of its API. `place` is a URL, `HOST:PATH` as scp has it, or `HOST/PATH`. */
export function forgeServers(place: string): Server[] {
  const overSsh = /^(?:[\w+]*ssh[\w+]*|git):\/\/(?:[^/]*@)?([\w.-]+)|^(?:[^/@:]*@)?([\w.-]+):(?!\/\/|\d+\/)/.exec(
    place,
  );
  return webServers(overSsh?.[1] ?? overSsh?.[2] ?? place).flatMap((server) =>
    /(^|\.)github\.com$/.test(server.host ?? 'any')
      ? ['github.com', 'api.github.com', 'uploads.github.com'].map((host) => ({ ...server, host }))
      : server,
  );
}

export function remoteServers(settings: Settings): Server[] {
  const { root, cwd, world } = settings;
  const folders = [...new Set([root, cwd])].flatMap((folder) => sharedGitFolder(folder, world) ?? []);
  const configs = [
    ...folders.flatMap((folder) => textOf(settings, `${folder}/config`)),
    ...inHome(settings, '.gitconfig'),
  ];
  const urls = captured(configs, /^\s*(?:(?:push)?url\s*=\s*"?|\[url ")([^\s"]*:[^\s"]*)/gim);
  const named = variables(settings, /^(GH_HOST|GITHUB_(API|GRAPHQL)_URL|GITLAB_(HOST|URL)|CI_API_V4_URL)$/);
  return [...urls, ...named].flatMap(forgeServers);
}

export function npmUrls(settings: Settings): string[] {
  const names = ['.npmrc', '.yarnrc', '.yarnrc.yml'];
  const files = [
    ...inProject(settings, [...names, 'package.json']),
    ...names.flatMap((name) => inHome(settings, name)),
  ];
  return [
    'https://registry.npmjs.org',
    'https://registry.yarnpkg.com',
    ...variables(settings, /^(npm_config_|yarn_).*registry/i),
    ...captured(files, /registry(?:Server)?["\s:=]+(https?:[^\s"']+)/gi),
  ];
}

export function pypiUrls(settings: Settings): string[] {
  const files = [...inHome(settings, '.pypirc'), ...inProject(settings, ['pyproject.toml'])];
  return [
    'https://upload.pypi.org',
    'https://test.pypi.org',
    ...variables(settings, /^(TWINE_REPOSITORY_URL|UV_PUBLISH_URL|FLIT_INDEX_URL|POETRY_REPOSITORIES_\w+_URL)$/),
    ...captured(files.slice(0, -1), /^\s*repository\s*[:=]\s*(https?:\S+)/gm),
    ...captured(files, /^\s*publish-url\s*=\s*["'](https?:[^\s"']+)/gm),
  ];
}

/** `urls` are those that a hold gives. */
export function engineServers(settings: Settings, urls: string[]): Server[] {
  const given = [...variables(settings, /^(DOCKER|CONTAINER)_HOST$/), ...urls].flatMap((url): Server[] => {
    if (url.startsWith('unix://')) return [{ host: url.slice('unix://'.length), port: 0 }];
    return /^(tcp|https?):/.test(url) ? urlsIn(url).map(({ host, port = 2375 }) => ({ host, port })) : [];
  });
  return [{ port: 2375 }, { port: 2376 }, ...given];
}

export function clusterServers(settings: Settings): Server[] {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = settings.env;
  const urls = clustersOf(settings, settings.env).map(({ server }) => server);
  return [...urls.flatMap(webServers), ...(host ? [{ host, port: Number(port) }] : [])];
}

export function s3Servers(settings: Settings, buckets: string[]): Server[] {
  const { AWS_CONFIG_FILE } = settings.env;
  const config = AWS_CONFIG_FILE ? textOf(settings, AWS_CONFIG_FILE) : inHome(settings, '.aws/config');
  const regions = [...variables(settings, /^AWS_(DEFAULT_)?REGION$/), ...captured(config, /^\s*region\s*=\s*(\S+)/gm)];
  const hosts = ['s3.amazonaws.com', ...regions.map((region) => `s3.${region}.amazonaws.com`)];
  return [
    ...variables(settings, /^(AWS_ENDPOINT(_URL(_S3)?)?|(AWS_)?S3_ENDPOINT(_URL)?)$/),
    ...captured(config, /^\s*endpoint_url\s*=\s*(\S+)/gm),
    ...hosts.flatMap((host) => [host, ...buckets.map((bucket) => `${bucket}.${host}`)]),
  ].flatMap(webServers);
}

/** The HTTP proxies. A SOCKS proxy cannot be read. */
export function proxyServers({ env }: Settings): Server[] {
  return Object.entries(env)
    .filter(([name, value]) => /^(npm_config_)?((https?|all)_)?proxy$/i.test(name) && !/^socks/i.test(value))
    .flatMap(([name, value]) => (/^proxy$/i.test(name) ? [] : webServers(value)));
}
