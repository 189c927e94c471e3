// Resolves a hold against the world at the moment when it is placed.

import { isIP } from 'node:net';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import { BEFORE_VARIANTS } from '../../model/phrases.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { describePath, requireUtf8 } from '../effects/held-paths.ts';
import { EVERY_HOST, showHost } from '../effects/hosts.ts';
import { examine } from '../examine.ts';
import type { Grammar } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { createHoldSet, type HoldSet } from '../match/hold-set.ts';
import type { Examination, HoldOrigin, World } from '../types.ts';
import { compileExceptions, examplesAround } from './compile-exceptions.ts';
import { AS_PROSE, type Lack, lackOfCommand, lackOfPath, readsAsProse, type Stops } from './dormancy.ts';
import { examplesOf } from './examples.ts';
import { type Gathered, gather, unlessRefused } from './gather.ts';
import { exceptionsOfRules, readName, type Setting } from './read-name.ts';
import { readOffer } from './read-offer.ts';
import { withEarlierFacts } from './reread.ts';
import {
  asStored,
  type HeldCommand,
  type HeldHost,
  HoldError,
  STORED_VERSION,
  type StoredHold,
} from './stored-hold.ts';
import { suggestionsFor } from './suggestions.ts';

export { HoldError };

const MAX_HOLD_LENGTH = 64 << 10;
const MAX_LISTED_PATHS = 20;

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

function describeCommand(held: HeldCommand): string {
  const { text, name, actions, words, variables = [], on, under, into, options } = held;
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

function store(all: Gathered, earlier: StoredHold | undefined, { origin, world }: Setting): StoredHold {
  const { lines, named, steps, free } = all;
  const { commands, paths, hosts, tools } = earlier ? withEarlierFacts(all, free, earlier) : all;
  const unlisted = paths.length - MAX_LISTED_PATHS;
  const summary = [
    ...commands.map((command) => maskSecrets(describeCommand(command))),
    ...paths.slice(0, MAX_LISTED_PATHS).map((path) => describePath(path, origin.root, world)),
    ...(unlisted > 0 ? [`and likewise ${unlisted} more paths`] : []),
    ...hosts.map(describeHost),
    ...tools.map((name) => `calls of the tool ${name}`),
    ...lines.map(({ text }) => `any command that matches ${maskSecrets(text)}`),
    ...readOffer(named, world),
    ...(free.length > 0 ? [`not what only leads up to it: ${free.join('; ')}`] : []),
  ];
  return {
    v: STORED_VERSION,
    summary: [...new Set(summary)],
    holdsFiles: paths.length > 0,
    hostnames: hosts.map(({ host }) => host).filter((host) => !isIP(host) && host !== EVERY_HOST),
    steps: steps.length > 1 ? steps : undefined,
    commands,
    paths,
    hosts,
    tools,
    lines: lines.length > 0 ? lines : undefined,
  };
}

/** A hold is dormant only if every part of it is. */
function lackOf(specs: HoldSpec[], all: Gathered, setting: Setting, stops: Stops): Lack | undefined {
  const { named, steps } = all;
  // A star in a word or before one matches more than the command that is looked for here.
  if (all.lines.some(({ text }) => /\*./.test(text) || /\S\*$|^\//.test(text))) return undefined;
  const isPath = specs.every(({ kind }) => kind === 'path' || kind === 'read');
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

  if (kind !== 'host' && kind !== 'tool') requireUtf8(`${origin.cwd}: ${value}`);

  const setting = { origin, world, grammars: GrammarTable.of(userGrammars) };
  const specs = readName(spec, setting);
  const only = specs.length === 1 ? specs[0] : undefined;
  // Prose need not be valid shell, as with an apostrophe.
  const isProse = kind === 'command' && only && !only.line && readsAsProse(only.value);
  const readable = isProse || earlier ? unlessRefused(() => gather(specs, setting)) : gather(specs, setting);
  const all = readable ?? gather([], setting);
  // What is enforced now must be what a replay of the journal gives.
  const stored = asStored(store(all, earlier, setting));
  const except = [...(spec.except ?? []), ...exceptionsOfRules(specs)];
  if (except.length > 0 && readable) {
    const changed = compileExceptions(except, all, stored, {
      ...setting,
      exceptionsRead,
      isLenient: !!withoutExamples,
    });
    Object.assign(stored, JSON.parse(JSON.stringify(changed)));
  }
  const isOnEveryHost = stored.hosts.some(({ host }) => host === EVERY_HOST);
  const shown = specs.every(({ line }) => line) ? specs : specs.filter(({ line }) => !line);
  if (only?.kind !== kind || only.value !== value)
    stored.readAs = shown.map((each) => ({ kind: each.kind, value: maskSecrets(each.value) }));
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
  let examples = examplesOf(specs[0] ?? spec, all, origin.cwd, verdictOf);
  if (except.length > 0 || isOnEveryHost)
    examples = { ...examples, ...examplesAround(except, stored, value, setting, verdictOf) };
  return examples ? { ...stored, examples } : stored;
}
