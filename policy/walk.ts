// Goes through a line's commands in the order in which they would run, and judges each.
import { parseArgv, parseText } from '../parser/parse.ts';
import type { Invocation, ParseContext, Parsed, Place } from '../parser/types.ts';
import { known, showWord, showWords, textOf } from '../parser/words.ts';
import type { Call, Delegation, Reading } from './action.ts';
import {
  isPersonCommand,
  mentionsPersonCommand,
  OWN_TERMINAL,
  PERSON_COMMAND,
  typesIntoOwnPane,
} from './built-in-holds.ts';
import {
  connectionFindings,
  effectFindings,
  hiddenEffectFindings,
  redirectedTo,
  redirectFindings,
} from './effects/match-effects.ts';
import { git, readGit } from './git/grammar.ts';
import { GitSession } from './git/session.ts';
import { written } from './grammar/words.ts';
import { isHandOffProgram } from './hand-offs.ts';
import type { HoldSet } from './hold-set.ts';
import { absolute, destination, parentsOf } from './locations.ts';
import { type Attempt, type Finding, matchCommand } from './match-command.ts';
import { environmentOf, isOnOtherFiles, type Run, runsOf } from './runs.ts';
import type { DecideOptions, Environment, Match, Opacity, Step, World } from './types.ts';

const MAX_DELEGATION_DEPTH = 16;
const MAX_SHOWN_LENGTH = 2000;

export interface Scope {
  env: Environment;
  /** Whether it may not be reached. */
  branch: boolean;
  /** Whether an exec lies between the subject and here. */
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

export class Walk {
  readonly matches: Match[] = [];
  readonly opaque: Opacity[] = [];
  timedOut = false;
  readonly #set: HoldSet;
  readonly #world: World;
  readonly #settings: WalkSettings;
  readonly #git: GitSession;
  /** Paths that earlier commands of the line write. */
  readonly #written = new Set<string>();
  #mentionedPersonCommand = false;

  constructor(set: HoldSet, world: World, settings: WalkSettings) {
    this.#set = set;
    this.#world = world;
    this.#settings = settings;
    this.#git = new GitSession(world, settings.explain || set.commands.byFamily.has(git.family));
  }

  line(parsed: Parsed, scope: Scope): Step[] {
    const steps = this.#each(parsed.invocations, scope);
    this.timedOut ||= parsed.timedOut;
    for (const { reason, place } of parsed.blindspots) this.#hide(reason, scope.place ?? place);
    if (parsed.syntaxError && parsed.blindspots.length === 0) {
      this.#hide(`it is not valid shell: ${parsed.syntaxError.message}`, scope.place ?? parsed.syntaxError.place);
    }
    return steps;
  }

  #hide(reason: string, place: Place | undefined): void {
    if (!this.#set.isEmpty) this.opaque.push({ reason, place });
  }

  #each(invocations: Invocation[], scope: Scope): Step[] {
    const steps: Step[] = [];
    for (const invocation of invocations) {
      // The exec itself is judged however late it is: nothing comes after it.
      if (invocation !== scope.root && performance.now() > (this.#settings.deadline ?? Infinity)) {
        if (!this.timedOut) this.#hide('there was no time to judge the rest', invocation.place);
        this.timedOut = true;
        break;
      }
      steps.push(this.#visit(invocation, scope));
    }
    return steps;
  }

  #visit(given: Invocation, outer: Scope): Step {
    const elsewhere = given.elsewhere ?? outer.elsewhere;
    const invocation = elsewhere === given.elsewhere ? given : { ...given, elsewhere };
    const isOwnExec = given !== outer.root && !invocation.inProcess && !elsewhere && invocation.argv.length > 0;
    const branch = outer.branch || invocation.path === 'branch';
    const scope: Scope = { ...outer, elsewhere, branch, later: outer.later || isOwnExec };
    const { argv } = invocation;
    const shown = given === outer.root && outer.shownAs ? [known(outer.shownAs), ...argv.slice(1)] : argv;
    const step: Step = {
      text: showWords(shown).slice(0, MAX_SHOWN_LENGTH),
      notes: [],
      actions: [],
      matches: [],
      children: [],
    };
    const place = given === outer.root ? undefined : (scope.place ?? invocation.place);
    if (branch) step.notes.push('may not be reached');
    if (elsewhere) step.notes.push(`run by ${elsewhere.service}${elsewhere.target ? ` on ${elsewhere.target}` : ''}`);

    for (const target of isOnOtherFiles(invocation) ? [] : redirectedTo(invocation, this.#world)) {
      const findings = redirectFindings(target, invocation.cwd, this.#set, this.#world);
      const text = `${step.text} > ${showWord(target)}`.trim();
      step.actions.push(`write ${showWord(target)}`);
      this.#report(findings, { ...scope, later: outer.later }, step, { text, place, isEffect: true });
      this.#noteWritten(target.known ? absolute(target.text, invocation.cwd) : undefined);
    }

    const runs = runsOf(invocation, scope.env, this.#world);
    const rewritten = runs.find(({ path }) => this.#wasWritten(path));
    const stale = rewritten && `an earlier command writes ${rewritten.path}`;
    if (stale) this.#hide(stale, place);
    if (runs[0]?.names.length === 0 && invocation.children.length === 0) this.#hideProgram(invocation, place);
    for (const run of runs) this.#judge(invocation, run, scope, step, place);
    step.children.push(...this.#each(invocation.children, { ...scope, stale: scope.stale ?? stale }));
    return step;
  }

  #hideProgram({ argv }: Invocation, place: Place | undefined): void {
    if (argv[0]) this.#hide(`the program is hidden in ${showWord(argv[0])}`, place);
  }

  #judge(invocation: Invocation, run: Run, scope: Scope, step: Step, place: Place | undefined): void {
    const [set, world] = [this.#set, this.#world];
    const candidates = set.commands.find(run);
    const found = set.grammars.find([...run.names, ...candidates.flatMap(({ held }) => held.name ?? [])]);
    const read = (call: Call): Reading | undefined =>
      found?.grammar.read({ ...call, program: found.program }, world, 'attempt');
    const isGit = found?.grammar === git;
    const reading = isGit
      ? readGit({ ...run.call, program: found.program }, this.#git, 'attempt', scope.branch)
      : read(run.call);
    const attempt: Attempt = { invocation, run, candidates, reading };
    const shown = { text: step.text, place, isEffect: false };
    step.actions.push(...(reading?.actions.map(({ summary }) => summary) ?? []));
    if (run.interpreted && run.path !== undefined) step.actions.push(`run the script ${run.path}`);
    this.#report([...matchCommand(attempt, set, world), ...this.#builtIn(invocation, run)], scope, step, shown);
    if (!reading) return;

    if (!isOnOtherFiles(invocation)) {
      const effects = [
        ...reading.effects.flatMap((effect) => effectFindings(effect, set, world)),
        ...(isGit ? [] : hiddenEffectFindings(run.call, read, set, world)),
        ...reading.connections.flatMap(({ host, port }) => connectionFindings(host, port, set, world)),
      ];
      this.#report(effects, scope, step, { ...shown, isEffect: true });
      for (const { kind, path } of reading.effects) if (kind === 'write') this.#noteWritten(path);
    }
    const inner = { ...scope, env: environmentOf(invocation, scope.env).env, place };
    for (const delegation of reading.delegations) step.children.push(this.#follow(delegation, inner));
  }

  #follow(delegation: Delegation, outer: Scope): Step {
    const { label, cwd, file } = delegation;
    const step: Step = { text: label, notes: [], actions: [], matches: [], children: [] };
    const key = JSON.stringify(delegation);
    if (outer.trail.includes(key)) return step;
    if (outer.trail.length >= MAX_DELEGATION_DEPTH) {
      this.#hide(`${label} is nested too deeply`, outer.place);
      return step;
    }
    const rewritten = this.#wasWritten(file) ? `an earlier command writes ${file}` : undefined;
    if (rewritten) this.#hide(rewritten, outer.place);
    const context = { ...this.#settings.context, cwd, file: undefined };
    const parsed = 'text' in delegation ? parseText(delegation.text, context) : parseArgv(delegation.argv, context);
    const branch = outer.branch || delegation.path === 'branch';
    const later = outer.later || !outer.elsewhere;
    step.children = this.line(parsed, {
      ...outer,
      branch,
      later,
      stale: outer.stale ?? rewritten,
      trail: [...outer.trail, key],
    });
    return step;
  }

  #builtIn({ elsewhere, children }: Invocation, run: Run): Finding[] {
    const { inside } = this.#settings;
    if (!inside) return [];
    if (typesIntoOwnPane(run, inside, this.#world)) {
      return [{ holdId: OWN_TERMINAL, result: 'same', why: 'it types into the pane that this instance runs in' }];
    }
    const { args, stdin, cwd } = run.call;
    const mentions = mentionsPersonCommand(
      [...args, ...(stdin.from === 'text' ? [stdin.text] : [])].map(written).join(' '),
    );
    this.#mentionedPersonCommand ||= mentions;
    let handsOver = elsewhere !== undefined && isPersonCommand(run);
    if (children.length === 0 && run.names.some(isHandOffProgram)) {
      const takesFiles = /^(at|batch|crontab)$/.test(run.call.program);
      const files = [...(takesFiles ? args : []), ...(stdin.from === 'file' ? [stdin.path] : [])];
      const texts = files.map((word) => this.#world.readText(absolute(textOf(word) ?? '', cwd) ?? '') ?? '');
      handsOver ||=
        mentions || texts.some(mentionsPersonCommand) || (stdin.from === 'pipe' && this.#mentionedPersonCommand);
    }
    const why = `${elsewhere?.service ?? run.call.program} would run it outside the instance`;
    return handsOver ? [{ holdId: PERSON_COMMAND, result: 'same', why }] : [];
  }

  #report(
    findings: Finding[],
    scope: Scope,
    step: Step,
    shown: { text: string; place?: Place; isEffect: boolean },
  ): void {
    const { text, place, isEffect } = shown;
    const { gated } = this.#settings;
    const seenAgain = gated && (scope.later || (isEffect && !scope.elsewhere));
    // Under the gate, what no later layer will see is settled here, and doubt holds it.
    const isLastChance = gated && !seenAgain;
    for (const { holdId, result, why } of findings) {
      if (step.matches.some((match) => match.holdId === holdId)) continue;
      if (scope.stale !== undefined || (result === 'hidden' && !isLastChance)) {
        this.opaque.push({ reason: `\`${text}\` may be held by ${holdId}: ${scope.stale ?? why}`, place });
      } else if (scope.branch && seenAgain) {
        step.notes.push(`held by ${holdId} if it is reached`);
      } else {
        const certain = result === 'same';
        const doubt =
          certain || why.includes('cannot be told') ? '' : '; it cannot be told whether this is the held action';
        const match = {
          holdId,
          recognised: text,
          why: why + doubt + (certain ? '' : ', so it is held'),
          certain,
          laterExec: scope.later,
          place,
        };
        step.matches.push(match);
        this.matches.push(match);
      }
    }
  }

  #noteWritten(path: string | undefined): void {
    if (path === undefined) return;
    this.#written.add(destination(path, this.#world));
    this.#git.noteWritten(path);
  }

  #wasWritten(path: string | undefined): boolean {
    if (path === undefined || this.#written.size === 0) return false;
    const real = destination(path, this.#world);
    return [real, ...parentsOf(real)].some((each) => this.#written.has(each));
  }
}
