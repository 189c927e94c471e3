// Where well-known clients connect, going by their words.

import { spells, textOf } from '../../parser/words.ts';
import { anyOf } from '../../platform/pure/text.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { commandAt, isOn, optionTable, optionValue, optionValues, readOptions } from '../grammar/options.ts';
import { placeOfUrl } from '../grammar/repository-urls.ts';
import { builtInGrammars } from '../grammar/table.ts';
import { startOf } from '../grammar/words.ts';
import type { World } from '../types.ts';
import { SCHEME_PORTS } from './hosts.ts';

export interface HostAndPort {
  host: string;
  /** Absent when the words do not tell. */
  port?: number;
}

type Client = (call: ProgramCall, world: World) => HostAndPort[];

const URLS = /(?<![a-z\d+.-])([a-z][a-z\d+.-]{0,30}):\/\/(?:[^\s/?#]{0,512}@)?((?:[\w.,:-]|\[[\da-f:.]+\]){1,1024})/gi;
const ADDRESS = /^(?:[^\s/]*@)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?$/i;
const REMOTE_FILE = /^(?:[^\s/:]*@)?(\[[\da-f:.]+\]|[\w.-]+):(:?)/i;
const SSH_PORT = 22;

const portIn = (text: string | undefined): number | undefined => (text?.match(/^\d+$/) ? Number(text) : undefined);
const valued = (letters: string): string => [...letters].map((letter) => `-${letter}=`).join(' ');

/** `HOST`, `USER@HOST` or `HOST:PORT`. */
export function addressIn(text: string, usualPort?: number): HostAndPort[] {
  const [, host, port] = ADDRESS.exec(text) ?? [];
  return host === undefined ? [] : [{ host, port: portIn(port) ?? usualPort }];
}

/** A database's URL may list several hosts, and its scheme may name a driver, as `postgresql+psycopg` does. */
export function urlsIn(text: string, givenPort?: number): HostAndPort[] {
  return [...text.matchAll(URLS)].flatMap(([, scheme = '', hosts = '']) => {
    const parts = scheme.toLowerCase().split('+');
    const port = givenPort ?? parts.map((part) => SCHEME_PORTS[part]).find(Number.isInteger);
    return hosts.split(',').flatMap((host) => addressIn(host.replace(/:$/, ''), port));
  });
}

function behindAlias({ host, port }: HostAndPort, { env }: ProgramCall, world: World): HostAndPort {
  const config = (): string | undefined => world.readText(`${env.HOME}/.ssh/config`);
  return { host: placeOfUrl(`ssh://${host}/`, config, () => undefined)?.slice(0, -1) ?? host, port };
}

/** A URL, `HOST:PATH`, or rsync's `HOST::MODULE`. */
function remoteFile(text: string, call: ProgramCall, world: World, port?: number): HostAndPort[] {
  if (/^[\w+.-]+:\/\//.test(text)) return urlsIn(text, port);
  const [, host, module] = REMOTE_FILE.exec(text) ?? [];
  if (host === undefined) return [];
  if (module) return [{ host, port: port ?? SCHEME_PORTS.rsync }];
  return [behindAlias({ host, port: port ?? SSH_PORT }, call, world)];
}

function sshClient(letters: string, portOption: string, operands: 'host' | 'files' | 'either'): Client {
  const table = optionTable(`${valued(letters)} --port=`);
  return (call, world) => {
    // ssh takes options on both sides of its destination, up to the remote command.
    const hostAt = commandAt(call.args, table);
    const end = operands === 'host' ? hostAt + 1 + commandAt(call.args.slice(hostAt + 1), table) : undefined;
    const options = readOptions(call.args.slice(0, end), table);
    if (isOn(options, '-G', '-V', '-Q')) return [];
    const setting = (name: string): string | undefined =>
      optionValues(options, '-o')
        .map((word) => startOf(word).split(/[= ]+/))
        .find(([key]) => key?.toLowerCase() === name)?.[1];
    const port = portIn(textOf(optionValue(options, portOption)) ?? setting('port'));
    const jumps = (textOf(optionValue(options, '-J')) ?? setting('proxyjump'))?.split(',') ?? [];
    const given = operands === 'files' ? options.operands : options.operands.slice(0, 1).filter((word) => word.known);
    const reached = given
      .map(startOf)
      .flatMap((text) =>
        operands === 'files' || text.includes(':')
          ? remoteFile(text, call, world, port)
          : addressIn(setting('hostname') ?? text, port ?? SSH_PORT),
      );
    const hops = [...jumps.flatMap((jump) => addressIn(jump, SSH_PORT)), ...reached];
    return hops.map((hop) => behindAlias(hop, call, world));
  };
}

const RSYNC_OPTIONS = optionTable(`--rsh|-e= --filter|-f= --exclude= --include= --chown= --usermap= --groupmap= --port=
  --copy-as= --out-format= --log-file-format= --stop-at= --remote-option|-M= --rsync-path=`);

function rsync(call: ProgramCall, world: World): HostAndPort[] {
  const options = readOptions(call.args, RSYNC_OPTIONS);
  const port = portIn(textOf(optionValue(options, '--rsh'))?.match(/(?:-p ?|\bPort[= ])(\d+)/)?.[1]);
  const daemonPort = portIn(textOf(optionValue(options, '--port')));
  const portFor = (text: string): number | undefined => (/^rsync:\/\/|^[^/[]*::/.test(text) ? daemonPort : port);
  return options.operands.map(startOf).flatMap((text) => remoteFile(text, call, world, portFor(text)));
}

/**
 * `statements` are the options whose value may have any text in it. An option ends in `=~` if it takes no value in some
 * programs of the family, as in `mysqldump -d -e` and `dropdb -f`.
 */
function databaseClient(usualPort: number, portLetter: string, statements: string, variables: string[] = []): Client {
  const table = optionTable(`--host|-h= --port|${portLetter}= --dbname|-d|--uri|--url=~ ${statements}`);
  return ({ args, env, program }) => {
    const options = readOptions(args, table);
    const operands = program.startsWith('redis') ? optionValues(options, '-u') : options.operands;
    const sources = [...optionValues(options, '--dbname'), ...operands].map(startOf);
    const urls = sources.filter((text) => /^[\w+]+:\/\//.test(text));
    const keyword = (name: string): string | undefined =>
      new RegExp(`(?:^|\\s)${name} ?= ?'?([^\\s']+)`).exec(sources.join(' '))?.[1];
    const [hostVariable, portVariable] = variables.map((name) => env[name]);
    const port = portIn(keyword('port') ?? textOf(optionValue(options, '--port')) ?? portVariable);
    if (urls.length > 0) return urls.flatMap((url) => urlsIn(url, port));
    const given = optionValue(options, '--host');
    const inOperand = program.startsWith('mongo') ? sources[0]?.match(/^([^/]+)\/\w+$/)?.[1] : undefined;
    const hosts = keyword('host') ?? (given ? textOf(given) : (inOperand ?? hostVariable));
    return hosts?.split(',').flatMap((host) => addressIn(host, port ?? usualPort)) ?? [];
  };
}

const CLIENTS: [RegExp, Client][] = [
  [/^ssh$/, sshClient('BbcDEeFIiJLlmOoPpQRSWw', '-p', 'host')],
  [/^scp$/, sshClient('cDFiJloPSX', '-P', 'files')],
  [/^sftp$/, sshClient('BbcDFiJloPRSsX', '-P', 'either')],
  [/^rsync$/, rsync],
  ...builtInGrammars.flatMap(({ name, remotes }): [RegExp, Client][] => {
    if (!remotes) return [];
    return [[anyOf(name), (call, world) => remotes(call, world).flatMap((url) => remoteFile(url, call, world))]];
  }),
  [
    /^(psql|pg_(dump|dumpall|restore|isready|basebackup)|pgbench|pgcli|(create|drop)(db|user)|(vacuum|reindex)db)$/,
    databaseClient(5432, '-p', '--command= --username|-U= --file|-f=~ --set|--variable|-v=~', ['PGHOST', 'PGPORT']),
  ],
  [
    /^(mysql(dump|admin|import|check|show)?|mariadb(-(dump|admin|import|check|show))?|mycli)$/,
    databaseClient(3306, '-P', '--execute|-e=~ --user|-u= -p=?', ['MYSQL_HOST', 'MYSQL_TCP_PORT']),
  ],
  [/^redis-(cli|benchmark)$/, databaseClient(6379, '-p', '-u= -a=')],
  [/^mongo(sh|dump|restore|export|import)?$/, databaseClient(27017, '--port', '--eval= --username|-u= --password|-p=')],
];

/** Undefined for a program that is no known client. */
export function connectionsOf(names: string[], call: ProgramCall, world: World): HostAndPort[] | undefined {
  const client = CLIENTS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1];
  if (!client) return undefined;
  return call.args.some((word) => spells(word, /^--(help|version)$/)) ? [] : client(call, world);
}
