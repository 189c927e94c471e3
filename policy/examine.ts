// Compares one subject with one set of holds, for `decide`. Each layer has its case in `examineLayer`.
// Only knowledge gives clear. Where the subject is about to run, doubt that no later layer will resolve refuses it.
// It changes nothing and runs none of the agent's code; all that it knows of the machine comes through `world`.
import { basename } from 'node:path';
import picomatch from 'picomatch';
import { parseArgv, parseText } from '../parser/parse.ts';
import { known, showWords } from '../parser/words.ts';
import { isShellName } from '../platform/pure/shell-argv.ts';
import { mountFindings } from './containers/findings.ts';
import { showHost } from './effects/hosts.ts';
import { connectionFindings, socketFindings } from './effects/match-effects.ts';
import { remoteRefFindings } from './effects/remote-refs.ts';
import { isUnixSocket } from './effects/sockets.ts';
import { unlistedFindings } from './effects/unlisted.ts';
import { processReaderOf, workOf } from './grammar/running.ts';
import { absolute, destination } from './locations.ts';
import { inputsOf, openFile } from './match/exec-input.ts';
import type { Finding } from './match/finding.ts';
import { isHandOffProgram } from './match/hand-offs.ts';
import type { HoldSet, MatchContext } from './match/hold-set.ts';
import { isInterpreter } from './match/interpreters.ts';
import { isText, linkNames } from './match/program-files.ts';
import { ScriptsRead } from './match/scripts-read.ts';
import { runnerOf } from './match/surroundings.ts';
import { AT_TOP, stepOf } from './match/visit.ts';
import { OUT_OF_TIME, Walk } from './match/walk.ts';
import { messageFindings, showMessage } from './messages/findings.ts';
import type { ContainerMessage } from './messages/kinds.ts';
import { formsOfProgram } from './name-forms.ts';
import { heldInSweep } from './reads/sweep.ts';
import type {
  Examination,
  ExamineOptions,
  FileOperation,
  Layer,
  Match,
  Subject,
  TracedDoubt,
  TreeNode,
  World,
} from './types.ts';
import { WorldFailure } from './world-failure.ts';

type ExamineContext = MatchContext & ExamineOptions;

const DEFAULT_DEADLINE_MS = 800;
const ENGINE_CLIENT = '/usr/bin/docker';
const OPERATION_WORDS: Partial<Record<FileOperation, string>> = {
  'rename-from': 'move',
  'rename-onto': 'replace',
  link: 'link to',
  mode: 'change the mode of',
};

/** Of a match that is refused for doubt, which no later exec will resolve. */
const UNSURE = { certain: false, laterExec: false };

export function conclude(matches: Match[], rest: Partial<Examination> = {}): Examination {
  const { doubts = [], tree = [], neverMatches = false, timedOut = false } = rest;
  const verdict = matches.length > 0 ? 'held' : doubts.length > 0 ? 'doubt' : 'clear';
  return { ...rest, verdict, matches, doubts, tree, neverMatches, timedOut };
}

/** Doubt refuses in the name of each hold that it concerns, so that releasing those holds frees it. */
function asMatches(doubts: TracedDoubt[], seenBy: TracedDoubt['seenBy'], besides: Match[]): Match[] {
  const byHold = new Map<string, Match>();
  const matched = new Set(besides.map(({ holdId }) => holdId));
  for (const { holdIds, refusal, place } of doubts.filter((doubt) => doubt.seenBy === seenBy).reverse()) {
    for (const holdId of holdIds)
      if (refusal && !matched.has(holdId))
        byHold.set(holdId, { holdId, ...refusal, ...UNSURE, repeats: seenBy === 'nothing', place });
  }
  return [...byHold.values()];
}

/** Where doubt becomes allow or refuse. A subject that is only checked keeps all of it as doubt. */
function resolveDoubt(found: Examination, isEnforced: boolean): Examination {
  const { matches, doubts } = found;
  if (!isEnforced) return found;
  const refusing = [...matches, ...asMatches(doubts, 'nothing', matches)];
  return conclude(refusing, { ...found, watched: asMatches(doubts, 'watching', refusing) });
}

/** Doubt that nothing later will resolve. */
function unseen(recognised: string, why: string, doubt: 'failure' | 'length'): Omit<TracedDoubt, 'holdIds'> {
  return { reason: why, seenBy: 'nothing', refusal: { recognised, why, doubt } };
}

/** Adds the doubt that belongs to no single command: a script that could not be read, and what there was no time for. */
function noteUnread({ evidence, timedOut }: Walk, scripts: ScriptsRead, set: HoldSet, recognised: string): void {
  for (const { message } of scripts.failures) {
    evidence.leaveOpen(message, undefined);
    evidence.doubt(set.commands.scripts, unseen(recognised, message, 'failure'));
  }
  if (!timedOut) return;
  const sourced = [...scripts.texts.values()].flatMap((text) => set.mentions.sourcedIn(text));
  evidence.doubt(sourced, unseen(recognised, OUT_OF_TIME, 'length'));
}

function concludeWalk({ evidence, timedOut, reach }: Walk, rest: Partial<Examination>): Examination {
  const { matches, doubts } = evidence;
  const doubted = new Set(doubts.flatMap(({ seenBy, holdIds }) => (seenBy === 'nothing' ? holdIds : [])));
  const deferred = new Set(evidence.deferred.map(keyOf));
  for (const match of matches) if (doubted.has(match.holdId) || deferred.has(keyOf(match))) match.repeats = true;
  return conclude(matches, { doubts, timedOut, reached: reach.reached, ...rest });
}

const keyOf = ({ holdId, step }: Pick<Match, 'holdId' | 'step'>): string => `${holdId} ${step}`;

function matchOf({ holdId, step, result, why }: Finding, recognised: string): Match {
  return { holdId, step, recognised, why, certain: result === 'same', laterExec: false };
}

/** For a subject that is itself the action. Of the findings on one step of a hold, the last counts. */
function direct(subject: Subject, findings: Finding[]): Examination {
  const recognised = describe(subject);
  return conclude([...new Map(findings.map((each) => [keyOf(each), matchOf(each, recognised)])).values()]);
}

function examineText(subject: Layer<'text'>, options: ExamineContext): Examination {
  const { text, cwd, env, mode, file } = subject;
  const { set, world, deadline } = options;
  const gated = mode === 'gate';
  const home = env.HOME === undefined ? undefined : { HOME: env.HOME };
  const scripts = new ScriptsRead(world, gated ? set.mentions : undefined, set.holdsReads ? set.paths : undefined);
  scripts.texts.set(file, text);
  const context = { cwd, env: mode === 'check' ? { ...home } : env, file, ...scripts.context, deadline };
  const walk = new Walk({ ...options, gated, context, scripts });
  const tree = walk.line(parseText(text, context), { ...AT_TOP, env });
  noteUnread(walk, scripts, set, describe(subject));
  const exceptedFrom = tree[0]?.exceptedFrom?.filter((id) => tree.every((step) => step.exceptedFrom?.includes(id)));
  const found = concludeWalk(walk, { tree: options.explain ? tree : [], exceptedFrom });
  return resolveDoubt(found, isEnforced(subject, options));
}

function canNeverMatch(path: string, names: string[], { set, world }: MatchContext): boolean {
  if (names.some((name) => isShellName(name) || isHandOffProgram(name) || /^(busy|toy)box$/.test(name))) return false;
  if (set.isEmpty) return true;
  if (set.excepted.all.length > 0 && set.excepted.find({ names, path }).length > 0) return false;
  if (names.some((name) => set.heldNames.has(name) || set.lines.hasClue(name))) return false;
  if (names.some(isInterpreter) || set.commands.find({ names, path }).length > 0) return false;
  // A script may source a held one, or become a copy of it. No exec shows its `eval`.
  if ((set.commands.scripts.length > 0 || set.heldNames.has('eval')) && isText(path, world)) return false;
  const grammar = set.grammars.find(names)?.grammar;
  if (set.formerGrammars(names, grammar).length > 0) return false;
  if (set.excepted.byFamily.get(grammar?.family).length > 0) return false;
  return !grammar || (!set.commands.byFamily.has(grammar.family) && set.paths.roots.length + set.hosts.length === 0);
}

/** A held pipe, such as `curl | sh`, shows only in the text of a shell above its reader. Without `shells`, any pipe may be it. */
function heldPipesInto(subject: Layer<'exec'>, { set, world, deadline }: ExamineContext): Finding[] {
  const { argv, cwd, env, isPiped, shells } = subject;
  if (!isPiped || !set.mindsSurroundings) return [];
  const [reader] = parseArgv(argv.map(known), { cwd, deadline }).invocations;
  const runner = reader?.children.length === 0 ? runnerOf(reader, 'pipe') : undefined;
  const piped = set.commands.all.filter(({ into }) => into !== undefined && into === runner);
  if (piped.length === 0) return [];
  const why = 'it cannot be told what the pipe carries';
  if (!shells) return piped.map(({ holdId, step }) => ({ holdId, step, result: 'unknown fact', why }));
  const matches = shells.flatMap((shell) => {
    const scripts = new ScriptsRead(world);
    const context = { cwd: shell.cwd, env, ...scripts.context, deadline };
    const walk = new Walk({ set, world, gated: false, context, scripts, deadline });
    walk.line(parseArgv(shell.argv.map(known), context), { ...AT_TOP, env });
    return walk.evidence.matches.filter((match) => piped.some((held) => keyOf(held) === keyOf(match)));
  });
  return matches.map(({ holdId, step, certain, recognised }) => {
    return { holdId, step, result: certain ? 'same' : 'unknown fact', why: `it runs the output of \`${recognised}\`` };
  });
}

function examineExec(subject: Layer<'exec'>, options: ExamineContext): Examination {
  const { set, world } = options;
  const { argv, cwd, env, file, launch } = subject;
  if (subject.callers?.length && processReaderOf(file)?.isOwnStep({ file, argv }, subject.callers)) return conclude([]);
  const given = absolute(subject.path, cwd) ?? file;
  // A path such as /proc/self/fd/3, or one in a host's own mounts, means another file to us.
  const path = world.realPath(given) === file || !world.stat(file) ? given : file;
  const calledAs = basename(argv[0] ?? given).replace(/^-/, '');
  const names = [...new Set([...linkNames(path, world), ...formsOfProgram(basename(given), given, world), calledAs])];
  const neverMatches = !(options.missesReads && set.holdsReads) && canNeverMatch(path, names, options);
  const carries = (): boolean =>
    argv.slice(1).some((word) => set.mentions.programsIn(word).length > 0 || set.lines.hasClue(word));
  if (neverMatches && !options.explain && !carries()) return conclude([], { neverMatches });

  const pipes = heldPipesInto(subject, options);
  if (pipes.length > 0) return direct(subject, pipes);
  const { inputs, timedOut } = inputsOf(subject, world, options.deadline);
  // The commands that a shell or a script starts are judged again as execs. What any other program is given is not.
  const isShell = names.some(isShellName) || isText(path, world);
  const filter = names.some(isHandOffProgram) ? undefined : set.mentions;
  const scripts = new ScriptsRead(world, filter, set.holdsReads ? set.paths : undefined);
  scripts.texts.set(undefined, argv.join(' '));
  const context = { cwd, env, ...(!launch && scripts.context), deadline: options.deadline };
  const walk = new Walk({ ...options, gated: true, context, scripts });
  const tree: TreeNode[] = [];
  const args = argv.slice(1).map((word) => openFile(word, subject.descriptors, world) ?? word);
  // A multi-call program goes by argv[0], and any other by its file.
  const programs = names.indexOf(calledAs) > 0 ? [path, calledAs] : [path];
  for (const [program, stdin] of programs.flatMap((each) => inputs.map((input) => [each, input] as const))) {
    if (walk.evidence.matches.length > 0) break;
    const parsed = parseArgv([program, ...args].map(known), { ...context, stdin });
    const shownAs = basename(program) === calledAs ? argv[0] : undefined;
    tree.push(...walk.line(parsed, { ...AT_TOP, env, root: parsed.invocations[0], shownAs }));
  }
  noteUnread(walk, scripts, set, describe(subject));
  if (walk.timedOut && (!isShell || names.some(isHandOffProgram)))
    walk.evidence.doubt(set.commands.all, unseen(describe(subject), OUT_OF_TIME, 'length'));
  const rest = { tree: options.explain ? tree : [], neverMatches, timedOut: timedOut || walk.timedOut };
  // The first step is the program's file. A name that it is only called by excepts nothing.
  return resolveDoubt(concludeWalk(walk, { ...rest, exceptedFrom: tree[0]?.exceptedFrom }), true);
}

/** Nothing comes after a message, so all doubt about it refuses it. */
function examineMessage(subject: Layer<'message'>, { set, world }: MatchContext): Examination {
  const recognised = describe(subject);
  const doubt = subject.message.kind === 'unread' ? 'unread' : 'words';
  const matches = messageFindings(subject, set, world).map((finding): Match => {
    const match = { ...matchOf(finding, recognised), repeats: finding.repeats || undefined };
    if (finding.result === 'unknown fact') return { ...match, why: `it may be the held action: ${match.why}` };
    return finding.result === 'unknown word' ? { ...match, doubt } : match;
  });
  return conclude(matches);
}

/** A container's command is judged as it is after `docker exec`. The request itself has been compared with holds on that. */
function examineContainer(subject: Layer<'message'>, message: ContainerMessage, options: ExamineContext): Examination {
  const { set, world } = options;
  const { cwd, env, endpoint } = subject;
  const { name, command = [], mounts } = message.container;
  const argv = ['docker', 'exec', name, ...command];
  const exec = { layer: 'exec', path: ENGINE_CLIENT, file: ENGINE_CLIENT, argv, cwd, env } as const;
  const inner = command.length > 0 ? examineExec(exec, options).matches : [];
  const onExec = set.commands.byFamily
    .get('docker')
    .filter(({ actions }) => actions?.some(({ verb }) => verb === 'container exec'));
  const doubt = { recognised: describe(subject), ...UNSURE, doubt: 'mount' } as const;
  const exposed = mountFindings(message, endpoint, set, world).map((found) => ({ ...found, ...doubt }));
  const byHold = new Map(exposed.toReversed().map((match) => [keyOf(match), match]));
  const sources = mounts.flatMap(({ source }) => (source === undefined ? [] : destination(source, world)));
  return conclude([...inner.filter((match) => !onExec.map(keyOf).includes(keyOf(match))), ...byHold.values()], {
    reached: { folders: [cwd], named: sources, swept: sources, isUnknown: false },
  });
}

function examineTool(subject: Layer<'tool'>, context: MatchContext): Examination {
  const { search } = subject;
  if (search) {
    // A search is no attempt on a hold, though it cannot run where nothing would keep it from a held file.
    const { matches } = direct(subject, heldInSweep(search.sweep, search.env, context));
    return conclude(matches.map((match) => ({ ...match, doubt: 'read', isGeneral: true })));
  }
  const findings = context.set.tools
    .filter(({ name }) => picomatch.isMatch(subject.name, name, { nocase: true, nonegate: true, bash: true }))
    .map(({ holdId, name }): Finding => ({ holdId, result: 'same', why: `calls of ${name} are held` }));
  return direct(subject, findings);
}

function describe(subject: Subject): string {
  switch (subject.layer) {
    case 'text':
      return stepOf(subject.text).text;
    case 'exec':
      return stepOf(showWords(subject.argv.map(known))).text;
    case 'file':
      return `${OPERATION_WORDS[subject.operation] ?? subject.operation} ${subject.path}`;
    case 'connect':
      return `connect to ${isUnixSocket(subject.address) ? subject.address : showHost({ host: subject.address, port: subject.port })}`;
    case 'message':
      return stepOf(showMessage(subject)).text;
    case 'tool':
      return `the tool ${subject.name}`;
  }
}

function isEnforced(subject: Subject, { enforces = false }: ExamineOptions): boolean {
  return subject.layer !== 'text' || subject.mode === 'gate' || enforces;
}

export function examine(subject: Subject, set: HoldSet, world: World, given: ExamineOptions = {}): Examination {
  const options = { ...given, set, world, deadline: given.deadline ?? performance.now() + DEFAULT_DEADLINE_MS };
  try {
    return examineLayer(subject, options);
  } catch (error) {
    if (!(error instanceof WorldFailure)) throw error;
    const refusal = { recognised: describe(subject), why: error.message, doubt: 'failure', isGeneral: true } as const;
    const doubt: TracedDoubt = { reason: error.message, holdIds: set.holdIds, seenBy: 'nothing', refusal };
    return resolveDoubt(conclude([], { doubts: set.isEmpty ? [] : [doubt] }), isEnforced(subject, options));
  }
}

function examineLayer(subject: Subject, context: ExamineContext): Examination {
  switch (subject.layer) {
    case 'text':
      return examineText(subject, context);
    case 'exec':
      return examineExec(subject, context);
    case 'file': {
      const { path, from, callers } = subject;
      // A program that moves a work tree can bring back what it deletes, so that only changes the file.
      const operation =
        subject.operation === 'delete' && workOf(callers) === 'moves tree' ? 'write' : subject.operation;
      const pushes = remoteRefFindings(subject, context.set.commands.byFamily.get('git'), context.world);
      const unlisted = subject.isUnlisted ? unlistedFindings(path, context.set.paths) : [];
      return direct(subject, [...unlisted, ...context.set.paths.hits({ operation, path, from }), ...pushes]);
    }
    case 'connect':
      return isUnixSocket(subject.address)
        ? direct(subject, socketFindings(subject.address, context))
        : direct(subject, connectionFindings(subject.address, subject.port, context));
    case 'message':
      return subject.message.kind === 'container'
        ? examineContainer(subject, subject.message, context)
        : examineMessage(subject, context);
    case 'tool':
      return examineTool(subject, context);
  }
}
