// Goes through a line's commands in the order in which they would run, and judges each.
import { dirname } from 'node:path';
import { parseArgv, parseText } from '../../parser/parse.ts';
import type { Invocation, ParseContext, Parsed, Place } from '../../parser/types.ts';
import { known, showWord, showWords } from '../../parser/words.ts';
import {
  commandEffectFindings,
  hiddenEffectFindings,
  redirectedTo,
  redirectFindings,
} from '../effects/match-effects.ts';
import type { Delegation, PlainEffect, ProgramCall, Reading } from '../grammar/action.ts';
import { absolute } from '../locations.ts';
import { git, readGit } from '../programs/git/grammar.ts';
import { GitSession } from '../programs/git/session.ts';
import type { DecideOptions, Doubt, Environment, Match, Step, World } from '../types.ts';
import { BuiltInHolds } from './built-in-holds.ts';
import type { HoldSet } from './hold-set.ts';
import { type Attempt, type Finding, matchCommand } from './match-command.ts';
import { Reach } from './reach.ts';
import { environmentOf, isOnOtherFiles, type Run, runsOf } from './runs.ts';
import { WrittenFiles } from './written-files.ts';

const MAX_DELEGATION_DEPTH = 16;
const MAX_SHOWN_LENGTH = 2000;
/** Waiting for git is no fault of the text, so this much of it does not count against the deadline. */
const MAX_EXCUSED_MS = 400;

export interface Scope {
  env: Environment;
  /** Whether it may not be reached. */
  branch: boolean;
  /** Whether an exec that shows all of it lies between the subject and here. */
  later: boolean;
  /** The invocation that is the exec being judged, if any. */
  root?: Invocation;
  /** The root's program as its caller wrote it. */
  shownAs?: string;
  elsewhere?: Invocation['elsewhere'];
  /** Why what is found here may be out of date by the time that it runs. */
  stale?: string;
  /** Stands in for places inside text that has none of its own, such as an alias. */
  place?: Place;
  /** The package scripts and aliases that led here. */
  trail: string[];
}

export interface WalkSettings extends DecideOptions {
  /** Whether the gate will see each exec and each change to a file. */
  gated: boolean;
  context: ParseContext;
}

/** One invocation while it is judged. */
interface Visit {
  invocation: Invocation;
  scope: Scope;
  step: Step;
  place: Place | undefined;
}

function stepOf(text: string): Step {
  return { text: text.slice(0, MAX_SHOWN_LENGTH), notes: [], actions: [], matches: [], children: [] };
}

/** Where a package script stands in its package.json. */
function placeOfScript({ file, label }: Delegation, world: World): Place | undefined {
  const text = file === undefined ? '' : (world.readText(file) ?? '');
  const key = JSON.stringify(label.replace(/^the package script /, ''));
  const at = text.indexOf(`${key}:`, text.indexOf('"scripts"'));
  if (at < 0) return undefined;
  const lines = text.slice(0, at).split('\n');
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** An exec shows a command's words, but not what a pipe or a heredoc feeds it. */
function isFed({ stdin, downstream }: Invocation): boolean {
  return stdin.from === 'text' || stdin.from === 'pipe' || (stdin.from === 'file' && downstream);
}

/** A script that such text calls has places of its own again. */
const placeIn = (scope: Scope, place: Place | undefined): Place | undefined =>
  place?.file ? place : (scope.place ?? place);

export class Walk {
  readonly matches: Match[] = [];
  readonly opaque: Doubt[] = [];
  readonly reach: Reach;
  timedOut = false;
  readonly #set: HoldSet;
  readonly #world: World;
  readonly #settings: WalkSettings;
  readonly #git: GitSession;
  readonly #written: WrittenFiles;
  readonly #builtIn: BuiltInHolds | undefined;

  constructor(set: HoldSet, world: World, settings: WalkSettings) {
    this.#set = set;
    this.#world = world;
    this.#settings = settings;
    this.reach = new Reach(settings.within);
    this.#git = new GitSession(world, settings.explain || set.commands.byFamily.has(git.family));
    this.#written = new WrittenFiles(world);
    this.#builtIn = settings.inside && new BuiltInHolds(settings.inside, world);
  }

  line(parsed: Parsed, scope: Scope): Step[] {
    const steps = this.#each(parsed.invocations, scope);
    this.timedOut ||= parsed.timedOut;
    for (const { reason, place } of parsed.unknown) this.#hide(reason, placeIn(scope, place));
    if (parsed.syntaxError && parsed.unknown.length === 0) {
      this.#hide(`it is not valid shell: ${parsed.syntaxError.message}`, placeIn(scope, parsed.syntaxError.place));
    }
    return steps;
  }

  get #deadline(): number {
    return (this.#settings.deadline ?? Infinity) + Math.min(this.#git.waitedMs, MAX_EXCUSED_MS);
  }

  #hide(reason: string, place: Place | undefined): void {
    if (!this.#set.isEmpty && this.reach.binds) this.opaque.push({ reason, place });
  }

  #each(invocations: Invocation[], scope: Scope): Step[] {
    const steps: Step[] = [];
    for (const invocation of invocations) {
      // The exec itself is judged however late it is: nothing comes after it.
      if (invocation !== scope.root && performance.now() > this.#deadline) {
        if (!this.timedOut) this.#hide('there was no time to judge the rest', invocation.place);
        this.timedOut = true;
        break;
      }
      steps.push(this.reach.at(invocation, scope.env, () => this.#visit(invocation, scope)));
    }
    return steps;
  }

  #visit(given: Invocation, outer: Scope): Step {
    const { argv, children, inProcess } = given;
    const isRoot = given === outer.root;
    const elsewhere = given.elsewhere ?? outer.elsewhere;
    const invocation = { ...given, elsewhere };
    const later = outer.later || (!isRoot && !inProcess && !elsewhere && argv.length > 0);
    const scope: Scope = { ...outer, elsewhere, branch: outer.branch || given.path === 'branch', later };
    const step = stepOf(showWords(isRoot && outer.shownAs ? [known(outer.shownAs), ...argv.slice(1)] : argv));
    const visit = { invocation, scope, step, place: isRoot ? undefined : placeIn(scope, given.place) };
    if (scope.branch) step.notes.push('may not be reached');
    if (elsewhere) step.notes.push(`run by ${elsewhere.service}${elsewhere.target ? ` on ${elsewhere.target}` : ''}`);
    if (!isOnOtherFiles(invocation)) this.#redirect({ ...visit, scope: { ...scope, later: outer.later } });

    const runs = runsOf(invocation, scope.env, this.#world);
    if (argv[0] && runs[0]?.names.length === 0 && children.length === 0) {
      this.#hide(`the program is hidden in ${showWord(argv[0])}`, visit.place);
    }
    const stale = runs.map((run) => this.#staleness(run, visit)).find(Boolean);
    for (const run of runs) this.#judge(run, visit);
    const isUnseen = isFed(given) && !elsewhere && children.some((child) => child.elsewhere);
    const inner = { ...scope, later: later && !isUnseen, stale: scope.stale ?? stale };
    step.children = step.children.concat(this.#each(children, inner));
    return step;
  }

  #redirect(visit: Visit): void {
    const { invocation, step } = visit;
    for (const target of redirectedTo(invocation, this.#world)) {
      step.actions.push(`write ${showWord(target)}`);
      const findings = redirectFindings(target, invocation.cwd, this.#set, this.#world);
      this.#report(findings, visit, `${step.text} > ${showWord(target)}`.trim());
      const path = target.known ? absolute(target.text, invocation.cwd) : undefined;
      if (path !== undefined) this.#noteChange(path, 'redirect', visit.place);
    }
  }

  /** Why the run's file may not be what is on disk now. */
  #staleness(run: Run, { invocation, place }: Visit): string | undefined {
    const path = isOnOtherFiles(invocation) ? undefined : this.#written.startedBy(run);
    if (path === undefined) return undefined;
    const reason = `an earlier command writes ${path}`;
    const isFollowed = this.#written.isRedirected(path) && invocation.script !== undefined;
    const isOnlyAScript = isFollowed || (run.interpreted && invocation.script === undefined);
    if (!isOnlyAScript || this.#set.commands.scripts.length > 0) this.#hide(reason, place);
    return isFollowed ? undefined : reason;
  }

  #judge(run: Run, visit: Visit): void {
    const [set, world] = [this.#set, this.#world];
    const { invocation, scope, step, place } = visit;
    const candidates = set.commands.find(run);
    const found = set.grammars.find([...run.names, ...candidates.flatMap(({ held }) => held.name ?? [])]);
    // What runs elsewhere is judged by its text: as what it would be if it ran here.
    const cwd = run.call.cwd ?? (scope.elsewhere && this.#settings.context.cwd);
    const call = { ...run.call, cwd, program: found?.program ?? run.call.program };
    let { stale } = scope;
    const watched = this.#written.watching((path) => {
      stale ??= `an earlier command writes ${path}`;
      if (/\/package\.json$/.test(path) || set.commands.byFamily.has(found?.grammar.family ?? ''))
        this.#hide(stale, place);
    });
    const isGit = found?.grammar === git;
    const read = (each: ProgramCall): Reading | undefined =>
      isGit ? undefined : found?.grammar.read(each, watched, 'attempt');
    const reading = isGit ? readGit(call, this.#git, 'attempt', scope.branch) : read(call);
    if (!isOnOtherFiles(invocation)) this.reach.noteEffects(reading?.effects ?? []);
    const attempt: Attempt = { invocation, run, candidates, reading };
    const current = { ...visit, scope: { ...scope, stale } };
    step.actions.push(...(reading?.actions.map(({ summary }) => summary) ?? []));
    if (run.interpreted && run.path !== undefined) step.actions.push(`run the script ${run.path}`);

    const findings = matchCommand(attempt, set, world);
    if (findings.length > 0 && isFed(invocation) && !isGit) {
      const unfed = { ...attempt, reading: read({ ...call, stdin: { from: 'inherited' } }) };
      const isTheInput =
        run.interpreted && !invocation.argv.some((word) => run.word && showWord(word) === showWord(run.word));
      const shown = isTheInput ? [] : matchCommand(unfed, set, world).map(({ holdId }) => holdId);
      for (const finding of findings) if (!shown.includes(finding.holdId)) finding.seenBy = 'nothing';
    }
    this.#report([...findings, ...(this.#builtIn?.findings(invocation, run) ?? [])], current);

    if (!isOnOtherFiles(invocation)) {
      const effects = reading ? commandEffectFindings(reading, set, world) : [];
      this.#report([...effects, ...hiddenEffectFindings(call, read, set, world)], current);
      for (const { kind, path } of reading?.effects ?? []) this.#noteChange(path, kind, place);
      this.#written.addNamesMadeBy(call);
    }
    const inner = { ...current.scope, env: environmentOf(invocation, scope.env).env, place };
    for (const delegation of reading?.delegations ?? []) step.children.push(this.#follow(delegation, inner));
  }

  #follow(delegation: Delegation, outer: Scope): Step {
    const step = stepOf(delegation.label);
    const key = JSON.stringify(delegation);
    if (outer.trail.includes(key)) return step;
    if (outer.trail.length >= MAX_DELEGATION_DEPTH) {
      this.#hide(`${delegation.label} is nested too deeply`, outer.place);
      return step;
    }
    const context = { ...this.#settings.context, cwd: delegation.cwd, file: undefined, deadline: this.#deadline };
    const parsed = 'text' in delegation ? parseText(delegation.text, context) : parseArgv(delegation.argv, context);
    const branch = outer.branch || delegation.path === 'branch';
    const later = outer.later || !outer.elsewhere;
    const place = placeOfScript(delegation, this.#world) ?? outer.place;
    step.children = this.line(parsed, { ...outer, branch, later, place, trail: [...outer.trail, key] });
    return step;
  }

  #report(findings: Finding[], { invocation, scope, step, place }: Visit, recognised = step.text): void {
    if (!this.reach.binds) return;
    const { gated } = this.#settings;
    for (const { holdId, result, why, seenBy, isGuess } of findings) {
      if (step.matches.some((match) => match.holdId === holdId)) continue;
      const laterExec = scope.later && seenBy !== 'nothing';
      const seenAgain = gated && (laterExec || (seenBy === 'kernel' && !scope.elsewhere));
      // Under the gate, what no later layer will see is settled here, and doubt holds it.
      const isLastChance = gated && !seenAgain && !isGuess && !isOnOtherFiles(invocation);
      if (scope.stale !== undefined || (result === 'hidden' && !isLastChance)) {
        this.opaque.push({ reason: `\`${recognised}\` may be held by ${holdId}: ${scope.stale ?? why}`, place });
      } else if (scope.branch && seenAgain) {
        step.notes.push(`held by ${holdId} if it is reached`);
      } else {
        const certain = result === 'same';
        const doubt =
          certain || why.includes('cannot be') ? '' : ', so it cannot be told whether it is the held action';
        const match = { holdId, recognised, why: why + doubt, certain, laterExec, place };
        step.matches.push(match);
        this.matches.push(match);
      }
    }
  }

  #noteChange(path: string, kind: PlainEffect['kind'] | 'redirect', place: Place | undefined): void {
    const followed = kind === 'delete' || kind === 'move' ? dirname(path) : path;
    if (this.#set.paths.roots.length > 0 && this.#written.isBehindNewLink(followed)) {
      this.#hide(`an earlier command makes a link on the way to ${path}`, place);
    }
    if (kind !== 'write' && kind !== 'redirect') return;
    this.#written.add(path, kind === 'redirect');
    this.#git.noteWritten(path);
  }
}
