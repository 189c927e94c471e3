// Resolves a hold against the world at the moment when it is placed.
import { isIP } from 'node:net';
import { compilePath, describePath } from '../effects/held-paths.ts';
import { parseHeldHost, showHost } from '../effects/hosts.ts';
import type { Grammar } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { maskSecrets } from '../secrets.ts';
import type { CompiledHold, HoldOrigin, HoldSpec, World } from '../types.ts';
import { CommandCompiler } from './compile-command.ts';
import {
  type HeldCommand,
  type HeldHost,
  type HeldThings,
  HoldError,
  STORED_VERSION,
  type StoredHold,
} from './stored-hold.ts';

export { HoldError };

const MAX_HOLD_LENGTH = 64 << 10;
const MAX_LISTED_PATHS = 20;
const EXAMPLES = {
  command: 'git push origin main',
  path: 'config/prod.yml',
  host: 'example.com:443',
  tool: 'WebFetch',
};

function thingsOf(
  { kind, value }: HoldSpec,
  origin: HoldOrigin,
  world: World,
  userGrammars: readonly Grammar[],
): Partial<HeldThings> {
  if (kind === 'path') return { paths: compilePath(value, origin, world) };
  if (kind === 'host') return { hosts: [parseHeldHost(value.trim())] };
  if (kind === 'tool') {
    if (/\s/.test(value.trim()))
      throw new HoldError(`a tool's name has no spaces; give one name, such as ${EXAMPLES.tool}`);
    return { tools: [value.trim()] };
  }
  const compiler = new CommandCompiler(origin, world, new GrammarTable(userGrammars));
  compiler.compile(value);
  return { commands: compiler.commands, paths: compiler.paths };
}

function describeCommand({ text, name, actions, words, on }: HeldCommand): string {
  const where = on === undefined ? '' : ` on ${on}`;
  if (actions) return `${text}${where}, however it is spelled: ${actions.map(({ summary }) => summary).join('; ')}`;
  const what = name === undefined ? 'this script, however it is started' : `any run of ${name}`;
  return `${text}${where}: ${what}, ${words.length > 0 ? 'with these words among its arguments' : 'with any arguments'}`;
}

function describeHost(held: HeldHost): string {
  const ports = held.port === undefined ? ' on any port' : '';
  return `connections to ${showHost(held)}${ports}, and so to other names at its addresses; not those made through a proxy`;
}

export function compileHold(
  spec: HoldSpec,
  origin: HoldOrigin,
  world: World,
  userGrammars: readonly Grammar[] = [],
): CompiledHold {
  const { kind, value } = spec;
  if (value.trim() === '') throw new HoldError(`the hold is empty; give a ${kind}, such as \`${EXAMPLES[kind]}\``);
  if (value.includes('\0')) throw new HoldError(`the hold has a NUL byte, which no ${kind} can have; remove it`);
  if (value.length > MAX_HOLD_LENGTH)
    throw new HoldError(`the hold is longer than 64 KB; give only the ${kind} to hold`);

  const { commands = [], paths = [], hosts = [], tools = [] } = thingsOf(spec, origin, world, userGrammars);
  const unlisted = paths.length - MAX_LISTED_PATHS;
  const summary = [
    ...commands.map((command) => maskSecrets(describeCommand(command))),
    ...paths.slice(0, MAX_LISTED_PATHS).map((path) => describePath(path, origin.root, world)),
    ...(unlisted > 0 ? [`and likewise ${unlisted} more paths`] : []),
    ...hosts.map(describeHost),
    ...tools.map((name) => `calls of the tool ${name}`),
  ];
  const stored: StoredHold = {
    v: STORED_VERSION,
    summary: [...new Set(summary)],
    holdsFiles: paths.length > 0,
    hostnames: hosts.map(({ host }) => host).filter((host) => !isIP(host)),
    commands,
    paths,
    hosts,
    tools,
  };
  // What is enforced now must be what a replay of the journal gives.
  return JSON.parse(JSON.stringify(stored));
}
