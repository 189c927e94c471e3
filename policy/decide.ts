// The one decision. Every layer, and `check` and `explain`, come here.
// It changes nothing and runs none of the agent's code; all that it knows of the machine comes through `world`.
import { basename } from 'node:path';
import picomatch from 'picomatch';
import { parseArgv, parseText } from '../parser/parse.ts';
import { isShellName } from '../parser/shells.ts';
import type { ParseContext, Stdin, Word } from '../parser/types.ts';
import { flatten, known, programName } from '../parser/words.ts';
import { showHost } from './effects/hosts.ts';
import { connectionFindings } from './effects/match-effects.ts';
import { absolute } from './locations.ts';
import { isHandOffProgram } from './match/hand-offs.ts';
import type { HoldSet } from './match/hold-set.ts';
import { isInterpreter } from './match/interpreters.ts';
import { isText, linkNames } from './match/program-files.ts';
import { Walk } from './match/walk.ts';
import { isGitsOwnStep } from './programs/git/grammar.ts';
import type { DecideOptions, Decision, Environment, Match, Step, Subject, World } from './types.ts';
import { WorldFailure } from './world-failure.ts';

type Layer<Name extends Subject['layer']> = Extract<Subject, { layer: Name }>;

const DEFAULT_DEADLINE_MS = 800;
/** Under the gate a script's commands are seen anyway, so a long one, such as `configure`, is not worth the wait. */
const MAX_GATED_SCRIPT_BYTES = 64 << 10;
const OPERATION_WORDS = {
  'rename-from': 'move',
  'rename-onto': 'replace',
  link: 'link to',
  mode: 'change the mode of',
};

function conclude(matches: Match[], rest: Partial<Decision> = {}): Decision {
  const { opaque = [], tree = [], neverMatches = false, timedOut = false } = rest;
  const verdict = matches.length > 0 ? 'held' : opaque.length > 0 ? 'opaque' : 'clear';
  return { verdict, matches, opaque, tree, neverMatches, timedOut };
}

function concludeWalk(walk: Walk, tree: Step[], options: DecideOptions, neverMatches = false): Decision {
  const opaque = [...new Map(walk.opaque.map((each) => [JSON.stringify(each.place) ?? each.reason, each])).values()];
  const rest = { opaque, tree: options.explain ? tree : [], timedOut: walk.timedOut, neverMatches };
  return { ...conclude(walk.matches, rest), reached: walk.reach.reached };
}

function direct(recognised: string, found: { holdId: string; why: string; certain?: boolean }[]): Decision {
  const byHold = new Map(found.map((each) => [each.holdId, each]));
  return conclude(
    [...byHold.values()].map(({ holdId, why, certain = true }) => ({
      holdId,
      recognised,
      why,
      certain,
      laterExec: false,
    })),
  );
}

function scriptReader(world: World, gated: boolean): ParseContext['readFile'] {
  return (path) =>
    !isText(path, world) || (gated && (world.stat(path)?.size ?? 0) > MAX_GATED_SCRIPT_BYTES)
      ? undefined
      : world.readText(path);
}

function byClues({ clues }: HoldSet): ParseContext['follows'] {
  return (text, path) => clues.areIn(text, path);
}

function decideText(subject: Layer<'text'>, set: HoldSet, world: World, options: DecideOptions): Decision {
  const { text, cwd, env, mode, file } = subject;
  const gated = mode === 'gate';
  const home: Environment = env.HOME === undefined ? {} : { HOME: env.HOME };
  const context = {
    cwd,
    env: mode === 'check' ? home : env,
    file,
    readFile: scriptReader(world, gated),
    follows: gated ? byClues(set) : undefined,
    deadline: options.deadline,
  };
  const walk = new Walk(set, world, { ...options, gated, context });
  const tree = walk.line(parseText(text, context), { env, branch: false, later: false, trail: [] });
  return concludeWalk(walk, tree, options);
}

function canNeverMatch(path: string, names: string[], set: HoldSet, world: World): boolean {
  if (names.some((name) => isShellName(name) || isHandOffProgram(name) || /^(busy|toy)box$/.test(name))) return false;
  if (set.isEmpty) return true;
  if (names.some(isInterpreter) || set.commands.find({ names, path }).length > 0) return false;
  // A script may source a held one, or become a copy of it.
  if (set.commands.scripts.length > 0 && isText(path, world)) return false;
  const grammar = set.grammars.find(names)?.grammar;
  return !grammar || (!set.commands.byFamily.has(grammar.family) && set.paths.roots.length + set.hosts.length === 0);
}

/** The regular file that a word such as `/dev/fd/3` means to the caller. */
function openFile(word: string, descriptors: string | undefined, world: World): string | undefined {
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(word)?.[1];
  const path = `${descriptors}/${number}`;
  return number !== undefined && descriptors !== undefined && world.stat(path)?.kind === 'file' ? path : undefined;
}

/** What the shell's text feeds to each of its commands that could be this exec. */
function inputsFromShell({ shell, argv, env }: Layer<'exec'>, world: World, { deadline }: DecideOptions): Stdin[] {
  if (!shell) return [{ from: 'inherited' }];
  const context = { cwd: shell.cwd, env, readFile: scriptReader(world, true), deadline };
  const { invocations, timedOut } = parseArgv(shell.argv.map(known), context);
  const fits = (word: Word, index: number): boolean =>
    index === 0 ? programName(word) === basename(argv[0] ?? '') : !word.known || word.text === argv[index];
  const inputs = flatten(invocations)
    .filter((each) => each.argv.length === argv.length && each.argv.every(fits))
    .map(({ stdin }) => stdin);
  return inputs.length > 0 && !timedOut ? inputs : [{ from: 'inherited' }];
}

function decideExec(subject: Layer<'exec'>, set: HoldSet, world: World, options: DecideOptions): Decision {
  const { argv, cwd, env, file, stdinFile, launch } = subject;
  if (isGitsOwnStep(argv, env)) return conclude([]);
  const given = absolute(subject.path, cwd) ?? file;
  // A path such as /proc/self/fd/3, or one in a host's own mounts, means another file to us.
  const path = world.realPath(given) === file || !world.stat(file) ? given : file;
  const calledAs = basename(argv[0] ?? '').replace(/^-/, '');
  const names = [...new Set([...linkNames(path, world), basename(given), calledAs])];
  const neverMatches = canNeverMatch(path, names, set, world);
  if (neverMatches && !options.explain) return conclude([], { neverMatches });

  const inputs: Stdin[] =
    stdinFile === undefined ? inputsFromShell(subject, world, options) : [{ from: 'file', path: known(stdinFile) }];
  const context = {
    cwd,
    env,
    readFile: launch ? undefined : scriptReader(world, true),
    follows: byClues(set),
    deadline: options.deadline,
  };
  const walk = new Walk(set, world, { ...options, gated: true, context });
  const tree: Step[] = [];
  const args = argv.slice(1).map((word) => openFile(word, subject.descriptors, world) ?? word);
  // A multi-call program goes by argv[0], and any other by its file.
  const programs = names.indexOf(calledAs) > 0 ? [path, calledAs] : [path];
  for (const [program, stdin] of programs.flatMap((each) => inputs.map((input) => [each, input] as const))) {
    if (walk.matches.length > 0) break;
    const parsed = parseArgv([program, ...args].map(known), { ...context, stdin });
    const shownAs = basename(program) === calledAs ? argv[0] : undefined;
    tree.push(
      ...walk.line(parsed, { env, branch: false, later: false, root: parsed.invocations[0], shownAs, trail: [] }),
    );
  }
  return concludeWalk(walk, tree, options, neverMatches);
}

export function decide(subject: Subject, set: HoldSet, world: World, given: DecideOptions = {}): Decision {
  const options = { ...given, deadline: given.deadline ?? performance.now() + DEFAULT_DEADLINE_MS };
  try {
    return decideLayer(subject, set, world, options);
  } catch (error) {
    if (!(error instanceof WorldFailure) || subject.layer !== 'text' || subject.mode === 'gate') throw error;
    return conclude([], { opaque: [{ reason: error.message }] });
  }
}

function decideLayer(subject: Subject, set: HoldSet, world: World, options: DecideOptions): Decision {
  switch (subject.layer) {
    case 'text':
      return decideText(subject, set, world, options);
    case 'exec':
      return decideExec(subject, set, world, options);
    case 'file': {
      const { operation, path } = subject;
      const verb =
        operation in OPERATION_WORDS ? OPERATION_WORDS[operation as keyof typeof OPERATION_WORDS] : operation;
      return direct(`${verb} ${path}`, set.paths.hits({ operation, path, deep: false }));
    }
    case 'connect': {
      const { address, port } = subject;
      return direct(`connect to ${showHost({ host: address, port })}`, connectionFindings(address, port, set, world));
    }
    case 'tool': {
      const held = set.tools.filter(({ name }) =>
        picomatch.isMatch(subject.name, name, { nocase: true, nonegate: true, bash: true }),
      );
      return direct(
        `the tool ${subject.name}`,
        held.map(({ holdId, name }) => ({ holdId, why: `calls of ${name} are held` })),
      );
    }
  }
}
