// Goes through a line's commands in the order in which they would run, and judges each.
import { dirname } from 'node:path';
import { parseArgv, parseText } from '../../parser/parse.ts';
import type { Invocation, ParseContext, Parsed, Place } from '../../parser/types.ts';
import { flatten, known, programName, showWord, showWords, textOf } from '../../parser/words.ts';
import { placeAt } from '../../platform/pure/json.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import {
  commandEffectFindings,
  redirectedTo,
  redirectFindings,
  unknownWordFindings,
} from '../effects/match-effects.ts';
import type { Delegation, PlainEffect, ProgramCall, Reading } from '../grammar/action.ts';
import { Sessions } from '../grammar/sessions.ts';
import { absolute } from '../locations.ts';
import { holdsReadOnWire } from '../messages/clients.ts';
import { ReadFindings } from '../reads/findings.ts';
import type { ExamineOptions, Step, World } from '../types.ts';
import { reportingFailures, WorldFailure } from '../world-failure.ts';
import { BUILT_IN_HOLDS, BuiltInHolds } from './built-in-holds.ts';
import type { Held } from './command-index.ts';
import { below, Evidence, type Scope, stepOf, type Visit } from './evidence.ts';
import type { Finding } from './finding.ts';
import { isHandOffProgram } from './hand-offs.ts';
import { carriedBy } from './held-words.ts';
import type { HoldSet } from './hold-set.ts';
import { likelyEffectFindings } from './likely-effects.ts';
import { holdsExcepting, matchCommand, type TriedCommand } from './match-command.ts';
import { namedInWords } from './named-in-words.ts';
import { Reach } from './reach.ts';
import { environmentOf, isOnOtherFiles, type Run, runsOf } from './runs.ts';
import type { ScriptsRead } from './scripts-read.ts';
import { kindOf, runnersAmong, type Surroundings } from './surroundings.ts';
import { WrittenFiles } from './written-files.ts';

const MAX_DELEGATION_DEPTH = 16;
/** Waiting for a program's answers is no fault of the text, so this much of it does not count against the deadline. */
const MAX_EXCUSED_MS = 400;

export interface WalkSettings extends ExamineOptions {
  /** Whether the gate will see each exec and each change to a file. */
  gated: boolean;
  context: ParseContext;
  scripts: ScriptsRead;
  /** For the arguments of another program, which are only searched for a held command. */
  isCarried?: boolean;
}

interface Identified extends Pick<TriedCommand, 'run' | 'candidates'> {
  found: ReturnType<HoldSet['grammars']['find']>;
}

/** Where a package script stands in its package.json. */
function placeOfScript({ file, label }: Delegation, world: World): Place | undefined {
  const text = file === undefined ? '' : (world.readText(file) ?? '');
  const key = JSON.stringify(label.replace(/^the package script /, ''));
  const at = text.indexOf(`${key}:`, text.indexOf('"scripts"'));
  return at < 0 ? undefined : { file, ...placeAt(text, at) };
}

/** An exec shows a command's words, but not what a pipe or a heredoc feeds it. */
function isFed({ stdin, downstream }: Invocation): boolean {
  return stdin.from === 'text' || stdin.from === 'pipe' || (stdin.from === 'file' && downstream);
}

/** Inside an alias or a package script, findings get the place of that, unless they are in a file that it calls. */
const placeIn = (scope: Scope, place: Place | undefined): Place | undefined =>
  place?.file ? place : (scope.place ?? place);

export class Walk {
  readonly evidence: Evidence;
  readonly reach: Reach;
  timedOut = false;
  readonly #set: HoldSet;
  readonly #world: World;
  readonly #settings: WalkSettings;
  readonly #sessions: Sessions;
  readonly #written: WrittenFiles;
  readonly #builtIn: BuiltInHolds | undefined;
  readonly #reads: ReadFindings | undefined;
  readonly #scopes = new Map<Invocation, Scope>();
  #failure: WorldFailure | undefined;
  /** What stands around the command that is being visited. */
  #around: Surroundings = { under: [], into: [] };
  #hasReadText = false;

  constructor(set: HoldSet, given: World, settings: WalkSettings) {
    const world = reportingFailures(given, (failure) => {
      this.#failure = failure;
    });
    this.#set = set;
    this.#world = world;
    this.#settings = settings;
    this.reach = new Reach(settings.within);
    this.evidence = new Evidence(set, this.reach, settings.gated);
    this.#sessions = new Sessions(world, (family) => ({
      actions: set.commands.actionsOf(family).concat(set.excepted.actionsOf(family)),
      explains: settings.explain === true,
      roots: set.paths.roots,
      writes: set.paths.mayForbid('write', '/', '') !== undefined,
    }));
    const watch = settings.missesReads ? 'nothing' : settings.gated ? 'trap' : 'check';
    this.#reads =
      set.holdsReads && !settings.isCarried ? new ReadFindings(set, world, this.evidence, watch) : undefined;
    this.#written = new WrittenFiles(world);
    this.#builtIn = settings.inside && new BuiltInHolds(settings.inside, world);
  }

  line(parsed: Parsed, scope: Scope): Step[] {
    const steps = this.#each(parsed.invocations, scope);
    this.timedOut ||= parsed.timedOut;
    const invocations = parsed.unknown.length > 0 ? flatten(parsed.invocations) : [];
    for (const unknown of parsed.unknown) {
      const inner = (unknown.within && this.#scopes.get(unknown.within)) ?? scope;
      const text = this.#settings.scripts.texts.get(unknown.place.file) ?? '';
      const setting = { text, invocations, sender: inner.later ? undefined : inner.sender };
      this.evidence.reportUnknown(unknown, setting, placeIn(scope, unknown.place));
    }
    if (parsed.syntaxError && parsed.unknown.length === 0) {
      const { message, place } = parsed.syntaxError;
      this.evidence.leaveOpen(`it is not valid shell: ${message}`, placeIn(scope, place));
    }
    return steps;
  }

  get #deadline(): number {
    return (this.#settings.deadline ?? Infinity) + Math.min(this.#sessions.waitedMs, MAX_EXCUSED_MS);
  }

  /** Does work that asks the world. If a question fails, `about` are the holds that only this work could have matched. */
  #asking(about: () => readonly { holdId: string }[], visit: Visit, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof WorldFailure) || this.#settings.isCarried) throw error;
      this.#failure = error;
    }
    if (this.#failure && !this.#world.willRepeat?.())
      this.evidence.reportFailure(this.#failure.message, about(), visit);
    this.#failure = undefined;
  }

  #each(invocations: Invocation[], scope: Scope): Step[] {
    const steps: Step[] = [];
    const around = this.#around;
    const runners = this.#set.mindsSurroundings ? runnersAmong(invocations) : undefined;
    for (const invocation of invocations) {
      // The exec itself is judged however late it is: nothing comes after it.
      if (invocation !== scope.root && performance.now() > this.#deadline) {
        this.#runOutOfTime(invocation.place);
        break;
      }
      const runner = runners?.get(invocation);
      this.#around = runner === undefined ? around : { ...around, into: [...around.into, runner] };
      steps.push(this.reach.at(invocation, scope.env, () => this.#visit(invocation, scope)));
    }
    this.#around = around;
    return steps;
  }

  #visit(given: Invocation, outer: Scope): Step {
    const { argv, children, inProcess } = given;
    const isRoot = given === outer.root;
    const elsewhere = given.elsewhere ?? outer.elsewhere;
    const invocation = { ...given, elsewhere };
    const later = outer.later || (!isRoot && !inProcess && !elsewhere && argv.length > 0);
    const branch = outer.branch || given.path === 'branch';
    const repeats = outer.repeats || given.repeats;
    const scope: Scope = { ...outer, elsewhere, branch, repeats, later, sender: elsewhere ? outer.sender : given };
    const step = stepOf(showWords(isRoot && outer.shownAs ? [known(outer.shownAs), ...argv.slice(1)] : argv));
    const visit = { invocation, scope, step, place: isRoot ? undefined : placeIn(scope, given.place) };
    if (scope.branch) step.notes.push('may not be reached');
    if (elsewhere) step.notes.push(`run by ${elsewhere.service}${elsewhere.target ? ` on ${elsewhere.target}` : ''}`);
    const opening = { ...visit, scope: { ...scope, later: outer.later } };
    if (!isOnOtherFiles(invocation))
      this.#asking(
        () => [],
        visit,
        () => this.#redirect(opening),
      );

    const isUnseen = isFed(given) && !elsewhere && children.some((child) => child.elsewhere);
    const inner = { ...scope, later: later && !isUnseen };
    const everyCommand = (): Held[] => this.#set.commands.all;
    this.#asking(everyCommand, visit, () => {
      const runs = runsOf(invocation, scope.env, this.#world).map((run) => this.#written.asWritten(run, invocation));
      if (argv[0] && runs[0]?.names.length === 0 && children.length === 0) {
        this.evidence.leaveOpen(`the program is hidden in ${showWord(argv[0])}`, visit.place);
      }
      const reasons = runs.map((run) => this.#whyNotOnDisk(run, visit));
      inner.unknownBecause ??= reasons.find(Boolean);
      for (const run of runs) this.#judge(run, visit);
      if (this.#set.lines.all.length > 0) this.#matchLines(runs[0], visit);
      const last = runs.at(-1);
      const isAccountedFor = inProcess || (given.role !== 'script' && children.length + step.children.length > 0);
      if (last && !isAccountedFor) this.#search(last, visit);
    });
    this.#scopes.set(given, inner);
    if (this.#set.mindsSurroundings && children.length > 0) {
      const wrapper = kindOf(programName(argv[0]) ?? '');
      this.#around = { ...this.#around, under: [...this.#around.under, { wrapper, later }] };
    }
    step.children = step.children.concat(this.#each(children, below(inner, step)));
    return step;
  }

  #matchLines(run: Run | undefined, visit: Visit): void {
    const { lines } = this.#set;
    const { scripts, isCarried } = this.#settings;
    const { invocation, scope } = visit;
    const isShell = isShellName(programName(invocation.argv[0]) ?? '');
    const whole = this.#hasReadText || isCarried || scope.root ? undefined : scripts.texts.get(undefined);
    this.#hasReadText = true;
    const given = isShell && !isOnOtherFiles(invocation) ? invocation.argv.slice(1).map(textOf) : [];
    for (const text of [whole, ...given])
      if (text !== undefined) this.evidence.report(lines.inText(text), visit, stepOf(text).text);
    if (run) this.evidence.report(lines.inCommand(invocation, run.names), visit);
  }

  #search(run: Run, visit: Visit): void {
    if (this.#set.commands.all.length === 0 || this.#settings.isCarried) return;
    const { scripts, deadline, context: outer } = this.#settings;
    const context = { cwd: visit.invocation.cwd ?? outer.cwd, env: outer.env, deadline };
    for (const { carried, elsewhere } of carriedBy(run, this.#set)) {
      const parsed = 'text' in carried ? parseText(carried.text, context) : parseArgv(carried.argv, context);
      const walk = new Walk(this.#set, this.#world, { gated: false, context, scripts, deadline, isCarried: true });
      walk.line(parsed, { env: visit.scope.env, branch: false, later: false, elsewhere, trail: [] });
      this.evidence.reportCarried(walk.evidence, run.call.program, visit);
      if (walk.timedOut) return void this.#runOutOfTime(visit.place);
    }
  }

  #runOutOfTime(place: Place | undefined): void {
    if (!this.timedOut) this.evidence.leaveOpen('there was no time to judge the rest', place);
    this.timedOut = true;
  }

  #redirect(visit: Visit): void {
    const { invocation, step } = visit;
    this.#reads?.ofShell(visit);
    for (const target of redirectedTo(invocation, this.#world)) {
      step.actions.push(`write ${showWord(target)}`);
      const findings = redirectFindings(target, invocation.cwd, this.#set, this.#world);
      this.evidence.report(findings, visit, `${step.text} > ${showWord(target)}`.trim());
      const path = target.known ? absolute(target.text, invocation.cwd) : undefined;
      if (path !== undefined) this.#noteChange(path, 'redirect', visit.place);
    }
  }

  /** Why the run's file may not be what is on disk now. */
  #whyNotOnDisk(run: Run, { invocation, place }: Visit): string | undefined {
    const path = isOnOtherFiles(invocation) ? undefined : this.#written.startedBy(run);
    if (path === undefined || run.text !== undefined) return undefined;
    const reason = `an earlier command writes ${path}`;
    const isFollowed = this.#written.isRedirected(path) && invocation.script !== undefined;
    const isOnlyAScript = isFollowed || (run.interpreted && invocation.script === undefined);
    if (!isOnlyAScript || this.#set.commands.scripts.length > 0) this.evidence.leaveOpen(reason, place);
    return isFollowed ? undefined : reason;
  }

  #judge(run: Run, visit: Visit): void {
    const { commands, grammars } = this.#set;
    const candidates = commands.find(run);
    const found = grammars.find(run.names) ?? grammars.find(candidates.flatMap(({ held }) => held.name ?? []));
    const onFiles = found?.grammar.mustNotStopHalfway ? this.#set.paths.mayForbid('delete', '/', '') : undefined;
    const near = (): { holdId: string }[] => [
      ...candidates.map(({ held }) => held),
      ...commands.byFamily.get(found?.grammar.family),
      ...(onFiles ? [{ holdId: onFiles }] : []),
    ];
    this.#asking(near, visit, () => this.#compare({ run, candidates, found }, visit));
    const builtIn = this.#builtIn;
    if (!builtIn) return;
    const about = isHandOffProgram(run.call.program) ? Object.keys(BUILT_IN_HOLDS).map((holdId) => ({ holdId })) : [];
    this.#asking(
      () => about,
      visit,
      () => this.evidence.report(builtIn.findings(visit.invocation, run), visit),
    );
  }

  #compare({ run, candidates, found }: Identified, visit: Visit): void {
    const [set, world] = [this.#set, this.#world];
    const { invocation, scope, step, place } = visit;
    // What runs elsewhere is judged by its text: as what it would be if it ran here.
    const cwd = run.call.cwd ?? (scope.elsewhere && this.#settings.context.cwd);
    const call = { ...run.call, cwd, program: found?.program ?? run.call.program };
    let { unknownBecause } = scope;
    const watched = this.#written.watching((path) => {
      unknownBecause ??= `an earlier command writes ${path}`;
      if (/\/package\.json$/.test(path) || (found && set.commands.byFamily.has(found.grammar.family)))
        this.evidence.leaveOpen(unknownBecause, place);
    });
    const hasSession = found?.grammar.openSession !== undefined;
    const read = (each: ProgramCall): Reading | undefined =>
      hasSession ? undefined : found?.grammar.read(each, watched, 'attempt');
    const reading = found && this.#sessions.read(found.grammar, call, watched, scope.branch);
    if (!isOnOtherFiles(invocation)) this.reach.noteEffects(reading?.effects ?? []);
    const attempt: TriedCommand = { invocation, run, candidates, reading, around: this.#around };
    const current = { ...visit, scope: { ...scope, unknownBecause } };
    step.actions.push(...(reading?.actions.map(({ summary }) => summary) ?? []));
    if (run.interpreted && run.path !== undefined) step.actions.push(`run the script ${run.path}`);

    const excepting = unknownBecause === undefined ? holdsExcepting(attempt, set, world) : [];
    if (excepting.length > 0) this.evidence.noteExcepted(excepting, step);
    let findings = matchCommand(attempt, set, world);
    for (const { grammar, program } of set.formerGrammars.find(run.names, found?.grammar)) {
      const former = this.#sessions.read(grammar, { ...call, program }, watched, scope.branch);
      const isPlacedWith = (held: Held): boolean => held.grammar === grammar.source;
      findings.unshift(...matchCommand({ ...attempt, reading: former }, set, world, isPlacedWith));
    }
    let inPipe: Finding[] = [];
    if (findings.length > 0 && isFed(invocation) && !hasSession) {
      const unfed = { ...attempt, reading: read({ ...call, stdin: { from: 'inherited' } }) };
      const isTheInput =
        run.interpreted && !invocation.argv.some((word) => run.word && showWord(word) === showWord(run.word));
      const shown = isTheInput ? [] : matchCommand(unfed, set, world).map(({ holdId }) => holdId);
      for (const finding of findings) if (!shown.includes(finding.holdId)) finding.seenBy = 'nothing';
      if (invocation.stdin.from === 'pipe') inPipe = findings.filter(({ holdId }) => !shown.includes(holdId));
    }
    if (findings.length > 0 && this.#settings.hasWire && !scope.elsewhere && run.path !== undefined) {
      // What a database's client may send is no doubt where the relay will read it.
      const { always, ifPiped } = holdsReadOnWire(run.path, set, world);
      const isReadLater = (each: Finding): boolean => (inPipe.includes(each) ? ifPiped : always).includes(each.holdId);
      findings = findings.filter((each) => each.result === 'same' || !isReadLater(each));
    }
    this.evidence.report(findings, current);
    this.evidence.report(namedInWords(run, invocation, set, world), current);

    if (!isOnOtherFiles(invocation)) {
      const effects = reading ? commandEffectFindings(reading, set, world) : [];
      if (invocation.role === 'program') effects.push(...likelyEffectFindings(run, found !== undefined, set, world));
      this.evidence.report([...effects, ...unknownWordFindings(call, read, set, world)], current);
      if (!invocation.inProcess) this.#reads?.ofRun(run, current);
      for (const { kind, path } of reading?.effects ?? []) this.#noteChange(path, kind, place);
      this.#written.addNamesMadeBy(call);
    }
    const inner = { ...below(current.scope, step), env: environmentOf(invocation, scope.env).env, place };
    for (const delegation of reading?.delegations ?? [])
      step.children.push(this.#follow(delegation, inner, call.stdin));
  }

  #follow(delegation: Delegation, outer: Scope, stdin: Invocation['stdin']): Step {
    const step = stepOf(delegation.label);
    const key = JSON.stringify(delegation);
    if (outer.trail.includes(key)) return step;
    if (outer.trail.length >= MAX_DELEGATION_DEPTH) {
      this.evidence.leaveOpen(`${delegation.label} is nested too deeply`, outer.place);
      return step;
    }
    const context = { ...this.#settings.context, cwd: delegation.cwd, file: undefined, deadline: this.#deadline };
    const parsed =
      'text' in delegation ? parseText(delegation.text, context) : parseArgv(delegation.argv, { ...context, stdin });
    const branch = outer.branch || delegation.path === 'branch';
    const later = outer.later || !outer.elsewhere;
    const place = placeOfScript(delegation, this.#world) ?? outer.place;
    step.children = this.line(parsed, { ...outer, branch, later, place, trail: [...outer.trail, key] });
    return step;
  }

  #noteChange(path: string, kind: PlainEffect['kind'] | 'redirect', place: Place | undefined): void {
    const followed = kind === 'delete' || kind === 'move' ? dirname(path) : path;
    if (this.#set.paths.roots.length > 0 && this.#written.isBehindNewLink(followed)) {
      this.evidence.leaveOpen(`an earlier command makes a link on the way to ${path}`, place);
    }
    if (kind !== 'write' && kind !== 'redirect') return;
    this.#written.add(path, kind === 'redirect');
    this.#sessions.noteWritten(path);
  }
}
