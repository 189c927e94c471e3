// Turns the text of a command hold into the commands that act in it, and their plain effects.
import { parseArgv, parseText } from '../../parser/parse.ts';
import type { Invocation, ParseContext, Parsed, Word } from '../../parser/types.ts';
import { flatten, programName, showWords, textOf } from '../../parser/words.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import { inferPaths } from '../effects/held-paths.ts';
import { remoteFoldersOf } from '../effects/remote-refs.ts';
import type { Delegation, PlainEffect, ProgramCall, Reading } from '../grammar/action.ts';
import { Sessions } from '../grammar/sessions.ts';
import { spellingsOf } from '../grammar/spellings.ts';
import { absolute, destination } from '../locations.ts';
import { isOnOtherFiles, NAMELESS, type Run, runsOf } from '../match/runs.ts';
import { kindOf, RAISES_PRIVILEGE, runnersAmong } from '../match/surroundings.ts';
import { deadlineFor } from '../patience.ts';
import type { Environment } from '../types.ts';
import { type Weight, weightOf } from './consequence.ts';
import { identify } from './identify.ts';
import { neededVariables, neededWords } from './narrowing.ts';
import { readWithPatterns, unexpanded } from './patterns.ts';
import { isAnything } from './placeholders.ts';
import type { Setting } from './read-name.ts';
import { linesOf } from './shell-rules.ts';
import { isThePoint, namesItsCommand, singledOut } from './singled-out.ts';
import { type HeldCommand, type HeldLine, type HeldPath, HoldError, placeName } from './stored-hold.ts';

const MAX_DELEGATION_DEPTH = 8;
/** Variables whose values must not reach the journal. */
const SECRET_NAME = /TOKEN|SECRET|PASS|KEY|CREDENTIAL|AUTH/i;
/** Wrappers that supply their command's operands. Holding that command alone would hold every use of it. */
const SUPPLIES_OPERANDS = /^(g?find|g?xargs|parallel|fd)$/;
/** Wrappers that find their command where the caller would. Any other wrapper may bring programs of its own. */
const KEEPS_PATH = /^(env|sudo|time|timeout|nice|nohup|command|exec|watch|xargs|(ba|da|z)?sh)$/;

/** One command of the name that is held. */
export interface NamedCommand {
  invocation: Invocation;
  run: Run;
  reading: Reading | undefined;
  /** Whether a runner or another machine finds its program. */
  isProvided: boolean;
}

interface Way {
  /** How many package scripts or recipes lie between the name and here. */
  depth: number;
  isProvided: boolean;
  /** The variables that the name sets for the commands that lead here. */
  env: Invocation['env'];
  step?: number;
  /** Whether the name comes from a host's rule, every word of which its author chose. */
  isRule?: boolean;
  under?: string;
  into?: string;
}

const knownTexts = (words: Word[]): string[] => words.flatMap((word) => textOf(word) ?? []);

/** The holds of a batch share an environment. */
const publicParts = new WeakMap<Environment, Environment>();

export class CommandCompiler {
  readonly commands: HeldCommand[] = [];
  readonly paths: HeldPath[] = [];
  readonly lines: HeldLine[] = [];
  readonly named: NamedCommand[] = [];
  /** The text of each step that is held. */
  readonly steps: string[] = [];
  /** The steps that are held only if the line has nothing weightier. */
  readonly #lighter: { weight: Weight; text: string; hold: () => void }[] = [];
  readonly #stepOf = new Map<Invocation, number>();
  readonly #setting: Setting;
  readonly #context: ParseContext;
  readonly #sessions: Sessions;

  constructor(setting: Setting) {
    const { origin, world } = setting;
    this.#setting = setting;
    this.#sessions = new Sessions(world);
    const env =
      publicParts.get(origin.env) ??
      Object.fromEntries(Object.entries(origin.env).filter(([name]) => !SECRET_NAME.test(name)));
    publicParts.set(origin.env, env);
    this.#context = { cwd: origin.cwd, env, foldsNames: world.foldsNames };
  }

  /** Gives the steps that only lead up to the held ones, and stay free. */
  compile(text: string, isRule = false): string[] {
    this.#context.deadline = deadlineFor(text);
    const { invocations, syntaxError, timedOut, unknown } = parseText(text, this.#context);
    if (syntaxError) {
      const { message, place } = syntaxError;
      throw new HoldError(
        `the hold is not a shell command (${message} at ${place.line}:${place.column}); give it as you would type it, with its quotes closed`,
      );
    }
    if (timedOut) throw new HoldError('the hold is too long to read; give only the command to hold');
    const [commands, paths, lines] = [this.commands.length, this.paths.length, this.lines.length];
    const runners = runnersAmong(invocations);
    for (const [at, invocation] of invocations.entries()) {
      const [into, isRunner] = [runners.get(invocation), runners.has(invocations[at - 1] ?? invocation)];
      if (into === undefined && isRunner) continue;
      if (invocations.length === 1 && this.#holdWhole(invocation, isRule)) continue;
      this.#visit(invocation, { depth: 0, isProvided: false, env: {}, isRule, into });
    }
    const lighter = this.#lighter.splice(0);
    const free: string[] = [];
    for (const weight of ['records', 'prepares', 'looks']) {
      const isLooking = weight === 'looks';
      const hasHeld = this.commands.length > commands || (isLooking && this.paths.length > paths);
      if (isLooking && !hasHeld && this.lines.length === lines && unknown[0])
        throw new HoldError(`the hold does not show what it runs (${unknown[0].reason}); write the command out`);
      for (const step of lighter.filter((each) => each.weight === weight)) {
        if (!hasHeld) step.hold();
        else if (!isLooking) free.push(step.text);
      }
    }
    if (this.commands.length === commands && this.paths.length === paths && this.lines.length === lines)
      throw new HoldError('the hold runs no program; give the command that acts, such as `git push origin main`');
    return lighter.map((step) => step.text).filter((step) => free.includes(step));
  }

  /** Holds every use of a wrapper or builtin that is named with no command to run. */
  #holdWhole(invocation: Invocation, isRule: boolean): boolean {
    const { argv, role, redirects } = invocation;
    const [program, ...args] = argv.map(textOf).filter((text) => !isAnything(text));
    if (program === undefined || args.length > 0 || redirects.length > 0) return false;
    const isWrapper = role === 'wrapper' || RAISES_PRIVILEGE.includes(program);
    const isBuiltin = role === 'builtin' || (invocation.inProcess && !invocation.script);
    if (!(isWrapper || isBuiltin) || this.#setting.grammars.find([program])) return false;
    // A rule's own pattern says which uses it means: `Bash(env)` is about printing the environment.
    if (!isRule || RAISES_PRIVILEGE.includes(program)) this.lines.push(...linesOf({ words: [program] }));
    return true;
  }

  #step(invocation: Invocation, way: Way): number {
    const step = way.step ?? this.#stepOf.get(invocation) ?? this.steps.push(maskSecrets(showWords(invocation.argv)));
    this.#stepOf.set(invocation, step);
    return step;
  }

  #visit(invocation: Invocation, way: Way): void {
    const { role, children, argv, cwd, redirects } = invocation;
    const { origin, world, grammars } = this.#setting;
    const { depth } = way;
    const program = programName(argv[0]) ?? NAMELESS;
    for (const { mode, target } of !isOnOtherFiles(invocation) && depth === 0 ? redirects : []) {
      const path = mode === 'read' || !target.known ? undefined : absolute(target.text, cwd);
      if (path !== undefined) this.#infer([{ kind: 'write', path, deep: false }], () => this.#step(invocation, way));
    }
    const hasUnknownOperands = (): boolean => flatten(children).some((child) => child.argv.some((word) => !word.known));
    const isOpen =
      role === 'wrapper' &&
      children.length > 0 &&
      (depth > 0 || namesItsCommand(invocation)) &&
      !(SUPPLIES_OPERANDS.test(program) && hasUnknownOperands());
    if ((role === 'builtin' && !grammars.find([program])) || invocation.defined || isOpen) {
      const isProvided = way.isProvided || (isOpen && !KEEPS_PATH.test(program));
      const under = isOpen && depth === 0 && isThePoint(invocation, way.isRule) ? kindOf(program) : undefined;
      // A wrapper's file may be a script that does not show what it starts.
      const words = knownTexts(argv).filter((text) => !isAnything(text));
      if (under && !way.isRule && !way.into && !invocation.elsewhere) this.lines.push(...linesOf({ words }));
      for (const child of children) this.#visit(child, { ...way, isProvided, under: way.under ?? under });
      return;
    }
    // `curl … | sh` is about the download, not about every shell.
    if (invocation.downstream && role === 'wrapper' && isShellName(program)) return;
    const env = { ...way.env, ...invocation.env };
    const runsIn = (each: Invocation): Run[] => runsOf({ ...each, env }, origin.env, world);
    const runs = runsIn(unexpanded(invocation));
    // To bun and node, a word may be a command of theirs as well as a script.
    const isOwnCommand = runs[0] && runs[1] && this.#read(runs[0].call, runs[0], env);
    const at = isOwnCommand ? 0 : runs.findLastIndex(({ names }) => names.length > 0);
    const run = runs[at];
    if (!run || (runs[1]?.word && at !== 1 && !isOwnCommand)) {
      if (argv.length === 0 || depth > 0) return;
      throw new HoldError(`the hold does not show which program \`${showWords(argv)}\` runs; write its name out`);
    }
    const expanded = runsIn(invocation)[at]?.call ?? run.call;
    const { call, reading } = readWithPatterns(run.call, expanded, (each) => this.#read(each, run, env));
    const named = { invocation, run: { ...run, call }, reading, isProvided: way.isProvided };
    const hold = (): void => this.#act(named, { ...way, env });
    const weight = weightOf(invocation, run, reading);
    if (weight === 'acts') hold();
    else if (depth === 0 && !invocation.downstream)
      this.#lighter.push({ weight, hold, text: maskSecrets(showWords(argv)) });
  }

  #act(named: NamedCommand, way: Way): void {
    const { invocation, reading } = named;
    const { depth } = way;
    if (!isOnOtherFiles(invocation) && !way.under && !way.into)
      this.#infer(reading?.effects ?? [], () => this.#step(invocation, way));
    const delegations = depth < MAX_DELEGATION_DEPTH ? (reading?.delegations ?? []) : [];
    // An alias or a runner is nothing but what it runs.
    const isOnlyRunner = reading?.actions.length === 0 && delegations.length > 0;
    const inner = isOnlyRunner
      ? { ...way, isProvided: true }
      : { ...way, depth: depth + 1, step: this.#step(invocation, way) };
    if (!isOnlyRunner) this.#hold(named, { ...inner, depth });
    for (const delegation of delegations) {
      for (const each of this.#parse(delegation).invocations) this.#visit(each, inner);
    }
  }

  #parse(delegation: Delegation): Parsed {
    if (performance.now() > (this.#context.deadline ?? 0))
      throw new HoldError('the hold leads through too many scripts; hold the command that acts');
    const context = { ...this.#context, cwd: delegation.cwd };
    return 'text' in delegation ? parseText(delegation.text, context) : parseArgv(delegation.argv, context);
  }

  #read(given: ProgramCall, { names }: Run, env: Invocation['env']): Reading | undefined {
    const { origin, grammars } = this.#setting;
    const found = grammars.find(names);
    if (!found) return undefined;
    const call = { ...given, namedEnv: Object.keys(env), namedCwd: given.cwd !== origin.cwd, program: found.program };
    return this.#sessions.read(found.grammar, call);
  }

  #infer(effects: PlainEffect[], step: () => number): void {
    const { world, origin } = this.#setting;
    const paths = effects.flatMap((effect) => inferPaths(effect, world, origin.root));
    for (const path of paths) this.paths.push({ ...path, step: step() });
  }

  #hold(named: NamedCommand, { depth, env, step, isRule, under, into }: Way): void {
    const { invocation, run, reading } = named;
    const { call } = run;
    const { world } = this.#setting;
    const text = maskSecrets(showWords(invocation.argv));
    const isRemote = isOnOtherFiles(invocation);
    let actions = reading?.actions.length ? reading.actions : undefined;
    const targets = actions?.flatMap((action) => Object.values(action.targets).flat()) ?? [];
    const unknown = targets.find((target) => target.kind === 'unknown word')?.source ?? actions?.[0]?.unknownVerb;
    if (unknown !== undefined) {
      // Another machine's files cannot be looked up, so its words are all that there is to go by.
      if (isRemote) actions = undefined;
      else if (depth > 0) return;
      else if (call.args.some((word) => !word.known) || call.cwd === undefined) {
        throw new HoldError(
          `the hold does not show what ${unknown} is in \`${text}\`; write the value out, or leave it off to hold more`,
        );
      }
    }
    const words = neededWords(knownTexts(call.args), call.program);
    const wordPaths = words.flatMap((word) => {
      const value = word.replace(/^-[^=]+=/, '');
      const path = isRemote || value === '' ? undefined : absolute(value, call.cwd);
      const isPath = path !== undefined && (/^[^:]*\/|^[^-].*\.\w+$/.test(value) || world.stat(path));
      return isPath ? [[value, destination(path, world)]] : [];
    });
    const readWithout = (name: string): Reading | undefined =>
      this.#read(call, run, Object.fromEntries(Object.entries(env).filter(([each]) => each !== name)));
    const variables = neededVariables(call, Object.keys(env), reading, readWithout);
    const remoteFolders = isRemote ? [] : remoteFoldersOf(actions ?? [], call.cwd, call.env, world);
    const held: HeldCommand = {
      text,
      ...identify(run, reading !== undefined, this.#setting),
      actions,
      remoteFolders: remoteFolders.length > 0 ? remoteFolders : undefined,
      words,
      wordPaths: Object.fromEntries(wordPaths),
      spellings: actions ? undefined : spellingsOf(call.program, words, world),
      variables: variables.length > 0 ? variables : undefined,
      on: isRemote ? placeName(invocation.elsewhere?.target) : undefined,
      options:
        isRule && depth === 0 ? singledOut(call, words, reading, (each) => this.#read(each, run, env)) : undefined,
      under,
      into,
      step,
    };
    this.commands.push(held);
    // Whatever is downloaded, it is the same to run it whichever program fetched it.
    if (into && words.length === 0 && /^(?:curl|wget)$/.test(call.program))
      for (const name of ['curl', 'wget']) this.commands.push({ text: name, name, words, under, into, step });
    if (depth === 0) this.named.push(named);
  }
}
