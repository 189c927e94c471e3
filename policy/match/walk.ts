// Goes through a line's commands in the order in which they would run, and judges each.
import { dirname } from 'node:path';
import { parseArgv, parseText } from '../../parser/parse.ts';
import type { Invocation, ParseContext, Parsed, Place } from '../../parser/types.ts';
import { flatten, known, programName, showWord, showWords, textOf } from '../../parser/words.ts';
import { placeAt } from '../../platform/pure/json.ts';
import {
  type CallReader,
  commandEffectFindings,
  redirectFindings,
  unknownWordFindings,
} from '../effects/match-effects.ts';
import type { Delegation, PlainEffect } from '../grammar/action.ts';
import { Sessions } from '../grammar/sessions.ts';
import { absolute } from '../locations.ts';
import { holdsReadOnWire } from '../messages/clients.ts';
import { type ReadWatch, reportProgramReads, reportShellReads } from '../reads/findings.ts';
import type { ExamineOptions, TreeNode, World } from '../types.ts';
import { reportingFailures, WorldFailure } from '../world-failure.ts';
import { BUILT_IN_HOLDS, type BuiltInFindings, builtInFindingsFor } from './built-in-holds.ts';
import { Evidence } from './evidence.ts';
import type { Finding } from './finding.ts';
import type { FoundGrammar } from './former-grammars.ts';
import { expandGlobs } from './globs.ts';
import { isHandOffProgram } from './hand-offs.ts';
import { carriedBy } from './held-words.ts';
import type { HoldSet, MatchContext } from './hold-set.ts';
import { likelyEffectFindings } from './likely-effects.ts';
import { holdsExcepting, matchCommand } from './match-command.ts';
import { namedHosts } from './named-hosts.ts';
import { namedInCode } from './named-in-code.ts';
import { Reach } from './reach.ts';
import { environmentOf, isOnOtherFiles, isShell, type Run, runsOf } from './runs.ts';
import type { ScriptsRead } from './scripts-read.ts';
import { sqliteInCode } from './sqlite-in-code.ts';
import { kindOf, runnersAmong } from './surroundings.ts';
import { AT_TOP, below, type Scope, stepOf, type TriedCommand, type Visit } from './visit.ts';
import { WrittenFiles } from './written-files.ts';

export const OUT_OF_TIME = 'there was no time to judge the rest';
const MAX_DELEGATION_DEPTH = 16;
/** Waiting for a program's answers is no fault of the text, so this much of it does not count against the deadline. */
const MAX_EXCUSED_MS = 400;

interface WalkSettings extends ExamineOptions, MatchContext {
  /** Whether the gate will see each exec and each change to a file. */
  gated: boolean;
  context: ParseContext;
  scripts: ScriptsRead;
  /** For the arguments of another program, which are only searched for a held command. */
  isCarried?: boolean;
}

/** Where a package script stands in its package.json. */
function placeOfScript({ file, label }: Delegation, world: World): Place | undefined {
  const text = file === undefined ? undefined : world.readText(file);
  if (text === undefined) return undefined;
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
  readonly #builtIn: BuiltInFindings | undefined;
  /** Absent where held reads are not looked for. */
  readonly #readWatch: ReadWatch | undefined;
  readonly #scopes = new Map<Invocation, Scope>();
  #failure: WorldFailure | undefined;
  #hasReadText = false;

  constructor(settings: WalkSettings) {
    const { set } = settings;
    const world = reportingFailures(settings.world, (failure) => {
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
      writes: set.paths.mayForbid('write') !== undefined,
    }));
    const watch = settings.missesReads ? 'nothing' : settings.gated ? 'trap' : 'check';
    this.#readWatch = set.holdsReads && !settings.isCarried ? watch : undefined;
    this.#written = new WrittenFiles(world);
    this.#builtIn = settings.inside && builtInFindingsFor(settings.inside, world);
  }

  line(parsed: Parsed, scope: Scope): TreeNode[] {
    const steps = this.#each(parsed.invocations, scope);
    this.timedOut ||= parsed.timedOut;
    const invocations = parsed.unknown.length > 0 ? flatten(parsed.invocations) : [];
    for (const unknown of parsed.unknown) {
      const inner = (unknown.within && this.#scopes.get(unknown.within)) ?? scope;
      const text = this.#settings.scripts.texts.get(unknown.place.file);
      const around = { text, invocations, sender: inner.later ? undefined : inner.sender };
      this.evidence.reportUnknown(unknown, around, placeIn(scope, unknown.place));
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
  #asking(visit: Visit, work: () => void, about?: () => readonly { holdId: string }[]): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof WorldFailure) || this.#settings.isCarried) throw error;
      this.#failure = error;
    }
    if (this.#failure && !this.#world.willRepeat?.())
      this.evidence.reportFailure(this.#failure.message, about?.() ?? [], visit);
    this.#failure = undefined;
  }

  #each(invocations: Invocation[], scope: Scope): TreeNode[] {
    const steps: TreeNode[] = [];
    const runners = this.#set.mindsSurroundings ? runnersAmong(invocations) : undefined;
    for (const invocation of invocations) {
      // The exec itself is judged however late it is: nothing comes after it.
      if (invocation !== scope.root && performance.now() > this.#deadline) {
        this.#runOutOfTime(invocation.place);
        break;
      }
      const runner = runners?.get(invocation);
      const own = runner === undefined ? scope : { ...scope, into: [...scope.into, runner] };
      steps.push(this.reach.at(invocation, scope.env, () => this.#visit(invocation, own)));
    }
    return steps;
  }

  #visit(given: Invocation, outer: Scope): TreeNode {
    const { argv, children, inProcess } = given;
    const isRoot = given === outer.root;
    const elsewhere = given.elsewhere ?? outer.elsewhere;
    const invocation = { ...given, elsewhere };
    const later = outer.later || (!isRoot && !inProcess && !elsewhere && argv.length > 0);
    const branch = outer.branch || given.path === 'branch';
    const repeats = outer.repeats || given.repeats;
    const scope: Scope = { ...outer, elsewhere, branch, repeats, later, sender: elsewhere ? outer.sender : given };
    const step = stepOf(showWords(isRoot && outer.shownAs ? [known(outer.shownAs), ...argv.slice(1)] : argv));
    const place = isRoot ? undefined : placeIn(scope, given.place);
    const visit: Visit = { invocation, scope, step, place, set: this.#set, world: this.#world };
    if (scope.branch) step.notes.push('may not be reached');
    if (elsewhere) step.notes.push(`run by ${elsewhere.service}${elsewhere.target ? ` on ${elsewhere.target}` : ''}`);
    const opening = { ...visit, scope: { ...scope, later: outer.later } };
    if (!isOnOtherFiles(invocation)) this.#asking(visit, () => this.#redirect(opening));

    const isUnseen = isFed(given) && !elsewhere && children.some((child) => child.elsewhere);
    const inner = { ...scope, later: later && !isUnseen };
    const judgeRuns = (): void => {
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
    };
    this.#asking(visit, judgeRuns, () => this.#set.commands.all);
    this.#scopes.set(given, inner);
    const wrapper = this.#set.mindsSurroundings ? programName(argv[0]) : undefined;
    const under = wrapper === undefined ? scope.under : [...scope.under, { wrapper: kindOf(wrapper), later }];
    step.children = step.children.concat(this.#each(children, below({ ...inner, under }, step)));
    return step;
  }

  #matchLines(run: Run | undefined, visit: Visit): void {
    const { scripts, isCarried } = this.#settings;
    const { invocation, scope, set } = visit;
    const whole = this.#hasReadText || isCarried || scope.root ? undefined : scripts.texts.get(undefined);
    this.#hasReadText = true;
    const given = isShell(invocation) && !isOnOtherFiles(invocation) ? invocation.argv.slice(1).map(textOf) : [];
    for (const text of [whole, ...given])
      if (text !== undefined) this.evidence.report(set.lines.inText(text), visit, stepOf(text).text);
    if (run) this.evidence.report(set.lines.inCommand(invocation, run.names), visit);
  }

  #search(run: Run, visit: Visit): void {
    const { set, world } = visit;
    if (set.commands.all.length === 0 || this.#settings.isCarried) return;
    const { scripts, deadline, context: outer } = this.#settings;
    const context = { cwd: visit.invocation.cwd ?? outer.cwd, env: outer.env, deadline };
    for (const { carried, elsewhere } of carriedBy(run, set)) {
      const parsed = 'text' in carried ? parseText(carried.text, context) : parseArgv(carried.argv, context);
      const walk = new Walk({ set, world, gated: false, context, scripts, deadline, isCarried: true });
      walk.line(parsed, { ...AT_TOP, env: visit.scope.env, elsewhere });
      this.evidence.reportCarried(walk.evidence, run.call.program, visit);
      if (walk.timedOut) return void this.#runOutOfTime(visit.place);
    }
  }

  #runOutOfTime(place: Place | undefined): void {
    if (!this.timedOut) this.evidence.leaveOpen(OUT_OF_TIME, place);
    this.timedOut = true;
  }

  #redirect(visit: Visit): void {
    const { invocation, step } = visit;
    if (this.#readWatch) reportShellReads(visit, this.#readWatch, this.evidence);
    const written = invocation.redirects.flatMap(({ mode, target }) => (mode === 'read' ? [] : target));
    for (const target of expandGlobs(written, invocation.cwd, this.#world)) {
      step.actions.push(`write ${showWord(target)}`);
      const findings = redirectFindings(target, { ...visit, cwd: invocation.cwd });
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
    const onFiles = found?.grammar.mustNotStopHalfway ? this.#set.paths.mayForbid('delete') : undefined;
    const near = (): { holdId: string }[] => [
      ...candidates.map(({ held }) => held),
      ...commands.byFamily.get(found?.grammar.family),
      ...(onFiles ? [{ holdId: onFiles }] : []),
    ];
    this.#asking(visit, () => this.#compare({ ...visit, run, candidates }, found), near);
    const builtIn = this.#builtIn;
    const about = (): { holdId: string }[] =>
      isHandOffProgram(run.call.program) ? Object.keys(BUILT_IN_HOLDS).map((holdId) => ({ holdId })) : [];
    if (builtIn) this.#asking(visit, () => this.evidence.report(builtIn(visit.invocation, run), visit), about);
  }

  #compare(unread: Omit<TriedCommand, 'reading'>, found: FoundGrammar | undefined): void {
    const { invocation, scope, step, place, run, set, world } = unread;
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
    const read: CallReader = (each) => (hasSession ? undefined : found?.grammar.read(each, watched, 'attempt'));
    const reading = found && this.#sessions.read(found.grammar, call, watched, scope.branch);
    if (!isOnOtherFiles(invocation)) this.reach.noteEffects(reading?.effects ?? []);
    const tried: TriedCommand = { ...unread, reading, scope: { ...scope, unknownBecause } };
    step.actions.push(...(reading?.actions.map(({ summary }) => summary) ?? []));
    if (run.interpreted && run.path !== undefined) step.actions.push(`run the script ${run.path}`);

    const excepting = unknownBecause === undefined ? holdsExcepting(tried) : [];
    if (excepting.length > 0) {
      step.exceptedFrom = [...(step.exceptedFrom ?? []), ...excepting];
      step.notes.push(`excepted by ${excepting.join(', ')}, with all that it runs`);
    }
    let findings = matchCommand(tried);
    for (const { grammar, program } of set.formerGrammars(run.names, found?.grammar)) {
      const former = this.#sessions.read(grammar, { ...call, program }, watched, scope.branch);
      findings.unshift(...matchCommand({ ...tried, reading: former }, (held) => held.grammar === grammar.source));
    }
    let inPipe: Finding[] = [];
    if (findings.length > 0 && isFed(invocation) && !hasSession) {
      const unfed = { ...tried, reading: read({ ...call, stdin: { from: 'inherited' } }) };
      const isTheInput =
        run.interpreted && !invocation.argv.some((word) => run.word && showWord(word) === showWord(run.word));
      const shown = isTheInput ? [] : matchCommand(unfed).map(({ holdId }) => holdId);
      for (const finding of findings) if (!shown.includes(finding.holdId)) finding.seenBy = 'nothing';
      if (invocation.stdin.from === 'pipe') inPipe = findings.filter(({ holdId }) => !shown.includes(holdId));
    }
    if (findings.length > 0 && this.#settings.hasWire && !scope.elsewhere && run.path !== undefined) {
      // What a database's client may send is no doubt where the relay will read it.
      const { always, ifPiped } = holdsReadOnWire(run.path, set, world);
      const isReadLater = (each: Finding): boolean => (inPipe.includes(each) ? ifPiped : always).includes(each.holdId);
      findings = findings.filter((each) => each.result === 'same' || !isReadLater(each));
    }
    this.evidence.report(findings, tried);
    this.evidence.report(namedInCode(tried), tried);

    if (!isOnOtherFiles(invocation)) {
      this.evidence.report([...namedHosts(tried), ...sqliteInCode(tried)], tried);
      const effects = reading ? commandEffectFindings(reading, tried) : [];
      if (invocation.role === 'program') effects.push(...likelyEffectFindings(tried, found !== undefined));
      this.evidence.report([...effects, ...unknownWordFindings(call, read, tried)], tried);
      if (this.#readWatch && !invocation.inProcess) reportProgramReads(tried, this.#readWatch, this.evidence);
      for (const { kind, path } of reading?.effects ?? []) this.#noteChange(path, kind, place);
      this.#written.addNamesMadeBy(call);
    }
    const inner = { ...below(tried.scope, step), env: environmentOf(invocation, scope.env).env, place };
    for (const delegation of reading?.delegations ?? [])
      step.children.push(this.#follow(delegation, inner, call.stdin));
  }

  #follow(delegation: Delegation, outer: Scope, stdin: Invocation['stdin']): TreeNode {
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
