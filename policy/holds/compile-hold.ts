// Resolves a hold against the world at the moment when it is placed.

import { isIP } from 'node:net';
import type { CompiledHold, HoldException, HoldSpec } from '../../model/hold.ts';
import { BEFORE_VARIANTS } from '../../model/phrases.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { compilePath, describePath, requireUtf8 } from '../effects/held-paths.ts';
import { EVERY_HOST, parseHeldHost, showHost } from '../effects/hosts.ts';
import { examine } from '../examine.ts';
import type { Grammar } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { createHoldSet, type HoldSet } from '../match/hold-set.ts';
import { readBareSql } from '../programs/sql/session.ts';
import type { Examination, HoldOrigin, World } from '../types.ts';
import { reportingFailures } from '../world-failure.ts';
import { CommandCompiler } from './compile-command.ts';
import { compileExceptions, examplesAround } from './compile-exceptions.ts';
import { AS_PROSE, type Lack, lackOfCommand, lackOfPath, readsAsProse } from './dormancy.ts';
import { examplesOf } from './examples.ts';
import { exceptionsOfRules, isSql, type NamedSpec, readName, type Setting } from './read-name.ts';
import { readOffer } from './read-offer.ts';
import { withEarlierFacts } from './reread.ts';
import {
  asStored,
  type HeldCommand,
  type HeldHost,
  type HeldLine,
  type HeldThings,
  HoldError,
  STORED_VERSION,
  type StoredHold,
} from './stored-hold.ts';
import { suggestionsFor } from './suggestions.ts';

export { HoldError };

const MAX_HOLD_LENGTH = 64 << 10;
const MAX_LISTED_PATHS = 20;
const EXAMPLES = {
  command: 'git push origin main',
  path: 'config/prod.yml',
  host: 'example.com:443',
  tool: 'WebFetch',
  read: '.env',
};
/** The kinds of hold that name a path, and what each forbids there. */
const PATH_KINDS: Partial<Record<HoldSpec['kind'], 'change' | 'read'>> = { path: 'change', read: 'read' };

export interface CompileOptions {
  /** The commands that the author's instance ran last, the latest first. */
  recent?: readonly string[];
  /** For a hold from a holds file or a hub, which nobody is waiting to read examples of. */
  withoutExamples?: boolean;
  /** What the name was stored as, when it is read again. */
  earlier?: StoredHold;
  /** The exceptions that other holds of one batch, from the same origin, have had read. It must not outlive the batch. */
  exceptionsRead?: Map<string, Gathered>;
}

/** What a name holds, before it is described. */
interface Gathered extends HeldThings {
  compiler: CommandCompiler;
  lines: HeldLine[];
  /** The steps of its line that stay free. */
  free: string[];
}

function gather(specs: NamedSpec[], setting: Setting): Gathered {
  const { origin, world } = setting;
  const compiler = new CommandCompiler(setting);
  const { commands, paths, lines } = compiler;
  const all: Gathered = { commands, paths, lines, hosts: [], tools: [], compiler, free: [] };
  for (const { kind, value, line, widens } of specs) {
    if (value.trim() === '') throw new HoldError(`the hold is empty; give a ${kind}, such as \`${EXAMPLES[kind]}\``);
    const forbids = PATH_KINDS[kind];
    if (line) lines.push(line);
    else if (forbids)
      paths.push(...compilePath(value, origin, world).map(({ path, glob }) => ({ kind: forbids, path, glob })));
    else if (kind === 'host') all.hosts.push(parseHeldHost(value.trim()));
    else if (kind === 'tool') {
      if (/\s/.test(value.trim()))
        throw new HoldError(`a tool's name has no spaces; give one name, such as ${EXAMPLES.tool}`);
      all.tools.push(value.trim());
    } else if (isSql(value))
      commands.push({ text: maskSecrets(value), name: 'psql', words: [value], actions: readBareSql(value, world) });
    else if (widens)
      compiler.widen(
        value,
        specs.some((each) => each.line),
      );
    else all.free.push(...compiler.compile(value));
  }
  return all;
}

/** Undefined for text that is no hold. */
function gatherIfReadable(...given: Parameters<typeof gather>): Gathered | undefined {
  try {
    return gather(...given);
  } catch (error) {
    if (error instanceof HoldError) return undefined;
    throw error;
  }
}

/** A reading during which a question to the world failed is not kept, since the question may be answered next time. */
function readException(exception: HoldException, given: Setting, known: Map<string, Gathered>): Gathered {
  const key = `${exception.kind} ${exception.value}`;
  const earlier = known.get(key);
  if (earlier) return earlier;
  let hasFailed = false;
  const world = reportingFailures(given.world, () => {
    hasFailed = true;
  });
  const setting = { ...given, world };
  const read = gather(readName(exception, setting), setting);
  if (!hasFailed) known.set(key, read);
  return read;
}

function describeCommand({
  text,
  name,
  actions,
  words,
  variables = [],
  on,
  under,
  into,
  options,
}: HeldCommand): string {
  const needs = variables.map((each) => ` with ${each.name}${each.target === undefined ? '' : `=${each.target}`}`);
  if (options) needs.push(` with ${quoteArgv(options)}`);
  if (under) needs.push(` only under ${under}`);
  if (into) needs.push(` only when ${into === 'sh' ? 'a shell' : into} runs its output`);
  const where = (on === undefined ? '' : ` on ${on}`) + needs.join('');
  if (actions) return `${text}${where}${BEFORE_VARIANTS}${actions.map(({ summary }) => summary).join('; ')}`;
  const what = name === undefined ? 'this script, however it is started' : `any run of ${name}`;
  return `${text}${where}: ${what}, ${words.length > 0 ? `with ${quoteArgv(words)} among its arguments` : 'with any arguments'}`;
}

function describeHost(held: HeldHost): string {
  if (held.host === EVERY_HOST)
    return `connections to every host but this machine${held.port ? ` on port ${held.port}` : ''}; not name look-ups, or the agent's own connection to its model`;
  if (held.database)
    return `the database ${held.database.name} at ${showHost(held)}: entering, reaching into or dropping it; not the other databases there`;
  const ports = held.port === undefined ? ' on any port' : '';
  return `connections to ${showHost(held)}${ports}, directly or through an HTTP proxy`;
}

function summaryOf({ commands, paths, hosts, tools }: HeldThings, { origin, world }: Setting): string[] {
  const unlisted = paths.length - MAX_LISTED_PATHS;
  return [
    ...commands.map((command) => maskSecrets(describeCommand(command))),
    ...paths.slice(0, MAX_LISTED_PATHS).map((path) => describePath(path, origin.root, world)),
    ...(unlisted > 0 ? [`and likewise ${unlisted} more paths`] : []),
    ...hosts.map(describeHost),
    ...tools.map((name) => `calls of the tool ${name}`),
  ];
}

function store(all: Gathered, earlier: StoredHold | undefined, setting: Setting): StoredHold {
  const { compiler, free } = all;
  const { commands, paths, hosts, tools } = earlier ? withEarlierFacts(all, free, earlier) : all;
  const summary = summaryOf({ commands, paths, hosts, tools }, setting);
  summary.push(...all.lines.map(({ text }) => `any command that matches ${maskSecrets(text)}`));
  summary.push(...readOffer(compiler.named, setting.world));
  if (free.length > 0) summary.push(`not what only leads up to it: ${free.join('; ')}`);
  return {
    v: STORED_VERSION,
    summary: [...new Set(summary)],
    holdsFiles: paths.length > 0,
    hostnames: hosts.map(({ host }) => host).filter((host) => !isIP(host) && host !== EVERY_HOST),
    steps: compiler.steps.length > 1 ? compiler.steps : undefined,
    commands,
    paths,
    hosts,
    tools,
    lines: all.lines.length > 0 ? all.lines : undefined,
  };
}

const asJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** A hold is dormant only if every part of it is. */
function lackOf(
  specs: HoldSpec[],
  all: Gathered,
  setting: Setting,
  stops: (line: string) => boolean,
): Lack | undefined {
  const { named, steps } = all.compiler;
  // A star in a word or before one matches more than the command that is looked for here.
  if (all.lines.some(({ text }) => /\*./.test(text) || /\S\*$|^\//.test(text))) return undefined;
  const isPath = specs.every(({ kind }) => kind in PATH_KINDS);
  const lacks = isPath
    ? all.paths.map((path) => lackOfPath(path, setting))
    : named.map((each) => lackOfCommand(each, setting, stops));
  const found = lacks.filter((lack) => lack !== undefined);
  if (!found[0] || found.length < lacks.length || named.length < steps.length) return undefined;
  return { why: found[0].why, awaits: found.flatMap(({ awaits }) => awaits) };
}

export function compileHold(
  spec: HoldSpec,
  origin: HoldOrigin,
  world: World,
  userGrammars: readonly Grammar[] = [],
  { recent = [], withoutExamples, earlier, exceptionsRead = new Map() }: CompileOptions = {},
): CompiledHold {
  const { kind, value } = spec;
  if (value.includes('\0')) throw new HoldError(`the hold has a NUL byte, which no ${kind} can have; remove it`);
  if (value.length > MAX_HOLD_LENGTH)
    throw new HoldError(`the hold is longer than 64 KB; give only the ${kind} to hold`);

  if (kind === 'command' || kind in PATH_KINDS) requireUtf8(`${origin.cwd}: ${value}`);

  const setting = { origin, world, grammars: GrammarTable.of(userGrammars) };
  const specs = readName(spec, setting);
  const isAsGiven = specs.length === 1 && specs[0]?.kind === kind && specs[0].value === value;
  // Prose need not be valid shell, as with an apostrophe.
  const isProse = kind === 'command' && specs.length === 1 && !specs[0]?.line && readsAsProse(specs[0]?.value ?? '');
  const readable = isProse || earlier ? gatherIfReadable(specs, setting) : gather(specs, setting);
  const all = readable ?? gather([], setting);
  // What is enforced now must be what a replay of the journal gives.
  const stored = asStored(store(all, earlier, setting));
  const except = [...(spec.except ?? []), ...exceptionsOfRules(specs)];
  const read = (exception: HoldException): Gathered => readException(exception, setting, exceptionsRead);
  if (except.length > 0 && readable)
    Object.assign(
      stored,
      asJson(compileExceptions(except, all, stored, { ...setting, read, isLenient: !!withoutExamples })),
    );
  const isOnEveryHost = stored.hosts.some(({ host }) => host === EVERY_HOST);
  const shown = specs.every(({ line }) => line) ? specs : specs.filter(({ line }) => !line);
  if (!isAsGiven) stored.readAs = shown.map((each) => ({ kind: each.kind, value: maskSecrets(each.value) }));
  if (earlier) return { ...stored, dormancy: earlier.dormancy };

  const sets = new Map<boolean, HoldSet>();
  const verdictOf = (text: string, isExcepting = true): Examination['verdict'] => {
    const compiled = isExcepting ? stored : { ...stored, exceptions: undefined };
    const set = sets.get(isExcepting) ?? createHoldSet([{ id: 'new', compiled }], world, userGrammars);
    sets.set(isExcepting, set);
    return examine({ layer: 'text', text, cwd: origin.cwd, env: origin.env, mode: 'check' }, set, world).verdict;
  };
  const lack = readable ? lackOf(specs, all, setting, (line) => verdictOf(line, false) === 'held') : AS_PROSE;
  if (lack) return { ...stored, dormancy: { ...lack, suggestions: suggestionsFor(specs[0] ?? spec, setting, recent) } };
  if (withoutExamples) return stored;
  const usual = examplesOf(specs[0] ?? spec, all, all.compiler.named, origin.cwd, verdictOf);
  const examples =
    except.length > 0 || isOnEveryHost
      ? { ...usual, ...examplesAround(except, stored, value, setting, verdictOf) }
      : usual;
  return examples ? { ...stored, examples } : stored;
}
