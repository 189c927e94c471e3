// Resolves a hold's exceptions as its name is resolved, and refuses those that make no sense beside it.

import { isIP } from 'node:net';
import { dirname, join, relative } from 'node:path';
import type { CompiledHold, HoldException } from '../../model/hold.ts';
import { exceptOption } from '../../model/hold-command.ts';
import { showWords } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { quoteArgv, quoteWord } from '../../platform/pure/quote.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { connectionsOf } from '../effects/connections.ts';
import { EVERY_HOST, hostsReached, isExceptedHost, parseExceptedHost, showHost } from '../effects/hosts.ts';
import { withoutActions } from '../exceptions/actions.ts';
import { isAtOrBelow } from '../exceptions/paths.ts';
import { WORKING_PLACES, workingPlaces } from '../exceptions/working-places.ts';
import type { Action } from '../grammar/action.ts';
import { compareActions } from '../grammar/compare.ts';
import type { World } from '../types.ts';
import { reportingFailures } from '../world-failure.ts';
import { readsAsProse } from './dormancy.ts';
import type { VerdictOf } from './examples.ts';
import { type Gathered, gather } from './gather.ts';
import { ANY } from './placeholders.ts';
import { readName, type Setting } from './read-name.ts';
import {
  type ExceptedPath,
  type Exceptions,
  type HeldCommand,
  type HeldHost,
  type HeldPath,
  HoldError,
  type StoredHold,
} from './stored-hold.ts';

const WHOLE = 'it frees all that is held; name a part of that, or place no hold';
const NEVER = 'it can never apply, as it names nothing that this hold stops; name a part of that';
type Problem = typeof WHOLE | typeof NEVER | undefined;

/** The families whose actions are requests to a server. */
const REQUESTS = ['http', 'psql', 'mysql', 'redis-cli'];
const EVERYTHING = /^(\*\*\/)*\*{1,2}$/;

const optionOf = (exception: HoldException): string => maskSecrets(exceptOption(exception));

/** Only the command that is named. What it runs in its turn is free below it, and nowhere else. */
function namedCommands({ commands, named }: Gathered): HeldCommand[] {
  const texts = named.map(({ invocation }) => maskSecrets(showWords(invocation.argv)));
  return commands.filter(({ text, step }) => step === undefined || texts.includes(text));
}

function isApart(held: Action, excepted: Action): boolean {
  const shared = Object.entries(held.targets).filter(([role]) => excepted.targets[role]?.length);
  return (
    compareActions({ ...held, targets: Object.fromEntries(shared), qualifiers: [] }, excepted).result === 'different'
  );
}

function problemOfCommand(excepted: HeldCommand[], all: Gathered): Problem {
  const held = namedCommands(all);
  const isSwallowed = (command: HeldCommand): boolean =>
    excepted.some(({ actions, name, file, words, variables, under, on }) => {
      if (JSON.stringify([variables, under, on]) !== JSON.stringify([command.variables, command.under, command.on]))
        return false;
      if (actions && command.actions) return withoutActions(command.actions, actions).length === 0;
      const isSameProgram = name === command.name && (name !== undefined || file?.path === command.file?.path);
      return !actions && isSameProgram && words.every((word) => command.words.includes(word));
    });
  if (held.length > 0 && held.every(isSwallowed)) return WHOLE;
  // Any other command may run the held one in its turn.
  const actions = held.flatMap((each) => each.actions ?? []);
  const isBeside = (action: Action): boolean => {
    const alike = actions.filter(({ family, verb }) => family === action.family && verb === action.verb);
    return alike.length > 0 && alike.every((each) => isApart(each, action));
  };
  const runsOthers = all.commands.length > held.length;
  return !runsOthers && excepted.every((each) => each.actions?.every(isBeside)) ? NEVER : undefined;
}

function mayOverlap(held: HeldPath, excepted: ExceptedPath, world: World): boolean {
  const isFile = ({ path, glob }: ExceptedPath): boolean => glob === undefined && world.lstat(path)?.kind === 'file';
  if (isFile(held)) return isAtOrBelow(held.path, excepted);
  if (isFile(excepted)) return isAtOrBelow(excepted.path, { path: held.path, glob: held.glob });
  return isWithin(excepted.path, held.path) || isWithin(held.path, excepted.path);
}

function problemOfPath(excepted: ExceptedPath[], { paths, commands, tools }: Gathered, world: World): Problem {
  const isSwallowed = (held: HeldPath): boolean =>
    excepted.some(
      (each) =>
        isAtOrBelow(held.path, each) ||
        (each.glob !== undefined && held.path === each.path && (each.glob === held.glob || EVERYTHING.test(each.glob))),
    );
  if (paths.length === 0) return tools.length > 0 || commands.some(({ actions }) => actions) ? undefined : NEVER;
  if (paths.every(isSwallowed)) return WHOLE;
  return paths.some((held) => excepted.some((each) => mayOverlap(held, each, world))) ? undefined : NEVER;
}

function problemOfHost(excepted: HeldHost, { hosts, commands, tools, named }: Gathered, world: World): Problem {
  if (hosts.length === 0) {
    const connects =
      commands.some(({ actions }) => actions?.some(({ family }) => REQUESTS.includes(family))) ||
      named.some(({ run }) => connectionsOf(run.names, run.call, world));
    return connects || tools.length > 0 ? undefined : NEVER;
  }
  const exceptions = { commands: [], paths: [], hosts: [excepted] };
  const isSwallowed = ({ host, port = 0 }: HeldHost): boolean =>
    host === EVERY_HOST
      ? excepted.host === host && (excepted.port ?? port) === port
      : isExceptedHost({ exceptions }, host, port, world);
  if (hosts.every(isSwallowed)) return WHOLE;
  // A name may be at a held address, now or later.
  const meets = (held: HeldHost): boolean =>
    hostsReached([held], excepted.host, excepted.port ?? held.port ?? 0, world).length > 0 ||
    (isIP(held.host) > 0 && !isIP(excepted.host));
  return hosts.some(meets) ? undefined : NEVER;
}

interface ExceptionsSetting extends Setting {
  /** The exceptions that have been read already, by kind and value. */
  exceptionsRead: Map<string, Gathered>;
  /** For a hold from a holds file or a hub, which must bind even where one of its exceptions is of no use. */
  isLenient: boolean;
}

/** A reading during which a question to the world failed is not kept, since the question may be answered next time. */
function readException(exception: HoldException, given: ExceptionsSetting): Gathered {
  const key = `${exception.kind} ${exception.value}`;
  const earlier = given.exceptionsRead.get(key);
  if (earlier) return earlier;
  let hasFailed = false;
  const world = reportingFailures(given.world, () => {
    hasFailed = true;
  });
  const setting = { ...given, world };
  const read = gather(readName(exception, setting), setting);
  if (!hasFailed) given.exceptionsRead.set(key, read);
  return read;
}

function add(exception: HoldException, into: Exceptions, all: Gathered, setting: ExceptionsSetting): void {
  const { kind, value } = exception;
  const { world } = setting;
  const refuse = (problem: Problem): void => {
    if (problem) throw new HoldError(problem);
  };
  if (value.trim() === '' || value.includes('\0')) throw new HoldError(`it names no ${kind}; give one`);
  if (kind === 'host') {
    const host = parseExceptedHost(value.trim());
    refuse(problemOfHost(host, all, world));
    into.hosts.push(host);
    return;
  }
  if (kind === 'command' && readsAsProse(value)) throw new HoldError('it reads as prose; give it as you would type it');
  const read = readException(exception, setting);
  if (kind === 'path') {
    const paths = read.paths.map(({ path, glob }) => ({ path, glob }));
    refuse(problemOfPath(paths, all, world));
    into.paths.push(...paths);
    return;
  }
  const commands = namedCommands(read);
  if (commands.length === 0)
    throw new HoldError('it names no program to run; give a command, or use --except-path or --except-host');
  if (read.steps.length > 1 || commands.some((each) => each.into))
    throw new HoldError('it has several commands; give each an --except of its own');
  refuse(problemOfCommand(commands, all));
  into.commands.push(...commands);
}

/** The fields of the stored hold that its exceptions change. */
export function compileExceptions(
  given: HoldException[],
  all: Gathered,
  stored: StoredHold,
  setting: ExceptionsSetting,
): Partial<StoredHold> {
  const exceptions: Exceptions = { commands: [], paths: [], hosts: [] };
  const notes = given.flatMap((exception) => {
    try {
      add(exception, exceptions, all, setting);
      return [];
    } catch (error) {
      if (!(error instanceof HoldError)) throw error;
      if (setting.isLenient) return `${optionOf(exception)} is left out: ${error.message}`;
      throw new HoldError(`${optionOf(exception)} is no exception to this hold: ${error.message}`);
    }
  });
  const { origin, world } = setting;
  const isFence = (held: HeldPath): boolean =>
    held.kind === 'change' &&
    held.glob === undefined &&
    held.path !== origin.root &&
    isWithin(origin.root, held.path) &&
    exceptions.paths.some(({ path }) => isWithin(path, origin.root) || isWithin(origin.root, path));
  const paths = stored.paths.map((held) => (isFence(held) ? { ...held, isFence: true } : held));
  if (stored.paths.some(isFence)) {
    const { free, kept } = workingPlaces(origin, world);
    const isHeld = (path: string): boolean => stored.paths.some((held) => isWithin(path, held.path));
    const staying = kept.filter((path) => isHeld(path) && !exceptions.paths.some((each) => isAtOrBelow(path, each)));
    paths.push(...staying.map((path) => ({ kind: 'change' as const, path, isFence: true })));
    exceptions.paths.push(...free.filter(({ path }) => isHeld(path)));
    notes.push(`not ${WORKING_PLACES}`);
  }
  const names = exceptions.hosts.map(({ host }) => host).filter((host) => !isIP(host) && !host.includes('*'));
  return { exceptions, paths, summary: [...stored.summary, ...notes], hostnames: [...stored.hostnames, ...names] };
}

const concrete = (text: string): string => text.replaceAll(ANY, 'example').replace(/\*+(?:\/\*+)*/g, 'example');

/** A line on each side of the first exception that has one. */
export function examplesAround(
  given: HoldException[],
  { paths, hosts, exceptions }: StoredHold,
  name: string,
  { origin: { cwd, root, env }, world }: Setting,
  verdictOf: VerdictOf,
): NonNullable<CompiledHold['examples']> {
  const onPath = (path: string): string[] => {
    const file = quoteWord(isWithin(path, dirname(root)) ? relative(cwd, path) || '.' : path);
    return [`echo > ${file}`, `cat ${file}`, `${name} ${file}`, `rm -r ${file}`];
  };
  const filesAt = ({ path, glob }: ExceptedPath): string[] => {
    const place = join(path, concrete(glob ?? '.'));
    const ends = [...paths, { glob: '*' }].map((held) => concrete(held.glob ?? '*').replace(/.*\//, ''));
    return world.lstat(place)?.kind === 'file' || glob?.includes('.') ? [place] : ends.map((end) => join(place, end));
  };
  const onHost = (held: HeldHost): string[] => {
    const url = `https://${concrete(showHost(held))}`;
    return [quoteArgv(['curl', url]), `${name} ${url}`];
  };
  const commands = given.filter(({ kind }) => kind === 'command').map(({ value }) => concrete(value));
  const inside = [
    ...(exceptions?.paths.flatMap(filesAt).flatMap(onPath) ?? []),
    ...(exceptions?.hosts.flatMap(onHost) ?? []),
  ];
  const allows =
    commands.find((line) => verdictOf(line, true) !== 'held') ??
    inside.find((line) => verdictOf(line, true) === 'clear' && verdictOf(line, false) === 'held');
  const outside = [
    ...(paths.some((held) => 'isFence' in held) ? [dirname(root), env.HOME ?? '/'] : []).flatMap((folder) =>
      onPath(join(folder, 'example')),
    ),
    ...hosts.flatMap((held) => (held.host === EVERY_HOST ? onHost({ ...held, host: 'other.example' }) : [])),
    ...(paths.length === 0 && exceptions?.paths.length ? [`${name} other`] : []),
    ...commands.slice(0, 1).map((line) => line.replace(/\S+$/, 'main')),
  ];
  const stops = outside.find((line) => verdictOf(line, true) === 'held');
  return { ...(stops && { stops: maskSecrets(stops) }), ...(allows && { allows: maskSecrets(allows) }) };
}
