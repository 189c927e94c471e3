// Turns the text of a command hold into the commands that act in it, and their plain effects.
import { basename, dirname, relative } from 'node:path';
import { parseArgv, parseText } from '../../parser/parse.ts';
import { isShellName } from '../../parser/shells.ts';
import type { Invocation, ParseContext, Parsed } from '../../parser/types.ts';
import { flatten, programName, showWords, textOf } from '../../parser/words.ts';
import { inferPaths } from '../effects/held-paths.ts';
import type { Delegation, PlainEffect, Reading } from '../grammar/action.ts';
import type { GrammarTable } from '../grammar/table.ts';
import { absolute, destination, isWithin } from '../locations.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import { codeOfFile, describeFile, essenceOf, isMultiCall, isText, lineMarks } from '../match/program-files.ts';
import { isOnOtherFiles, type Run, runsOf } from '../match/runs.ts';
import { deadlineFor } from '../patience.ts';
import { git, readGit } from '../programs/git/grammar.ts';
import { GitSession } from '../programs/git/session.ts';
import type { HoldOrigin, World } from '../types.ts';
import { onlyLooks, onlyPrepares } from './consequence.ts';
import { type HeldCommand, type HeldPath, HoldError } from './stored-hold.ts';

const MAX_DELEGATION_DEPTH = 8;
/** Their values would end up in the journal. */
const SECRET_NAME = /TOKEN|SECRET|PASS|KEY|CREDENTIAL|AUTH/i;
/** They supply their command's operands, so the command alone would be held far too widely. */
const SUPPLIES_OPERANDS = /^(find|xargs|parallel|fd)$/;
/** Such as `bin/rails`, which `rails` and `bundle exec rails` start too. */
const IN_PROGRAM_FOLDER = /\/(s?bin|\.bin)\/[^/.]+$/;

export function placeName(target: string | undefined): string | undefined {
  return target
    ?.replace(/^\w+:\/\//, '')
    .replace(/^.*@/, '')
    .toLowerCase();
}

export class CommandCompiler {
  readonly commands: HeldCommand[] = [];
  readonly paths: HeldPath[] = [];
  /** Each is held only if the line has nothing that does more. */
  readonly #preparations: (() => void)[] = [];
  readonly #lookers: (() => void)[] = [];
  readonly #origin: HoldOrigin;
  readonly #world: World;
  readonly #grammars: GrammarTable;
  readonly #context: ParseContext;
  readonly #git: GitSession;

  constructor(origin: HoldOrigin, world: World, grammars: GrammarTable) {
    this.#origin = origin;
    this.#world = world;
    this.#grammars = grammars;
    this.#git = new GitSession(world, true);
    const env = Object.fromEntries(Object.entries(origin.env).filter(([name]) => !SECRET_NAME.test(name)));
    this.#context = { cwd: origin.cwd, env };
  }

  compile(text: string): void {
    this.#context.deadline = deadlineFor(text);
    const { invocations, syntaxError, timedOut, unknown } = parseText(text, this.#context);
    if (syntaxError) {
      const { message, place } = syntaxError;
      throw new HoldError(
        `the hold is not a shell command (${message} at ${place.line}:${place.column}); give it as you would type it, with its quotes closed`,
      );
    }
    if (timedOut) throw new HoldError('the hold is too long to read; give only the command to hold');
    for (const invocation of invocations) this.#visit(invocation, 0);
    if (this.commands.length === 0) for (const hold of this.#preparations) hold();
    if (this.commands.length + this.paths.length > 0) return;
    if (unknown[0])
      throw new HoldError(`the hold does not show what it runs (${unknown[0].reason}); write the command out`);
    for (const hold of this.#lookers) hold();
    if (this.commands.length === 0)
      throw new HoldError('the hold runs no program; give the command that acts, such as `git push origin main`');
  }

  #visit(invocation: Invocation, depth: number): void {
    const { role, children, argv, cwd, redirects } = invocation;
    const isLocal = !isOnOtherFiles(invocation);
    for (const { mode, target } of isLocal && depth === 0 ? redirects : []) {
      const path = mode === 'read' || !target.known ? undefined : absolute(target.text, cwd);
      if (path !== undefined) this.#infer([{ kind: 'write', path, deep: false }]);
    }
    const hidesOperands = (): boolean => flatten(children).some((child) => child.argv.some((word) => !word.known));
    const isOpen = role === 'wrapper' && children.length > 0;
    if (
      role === 'builtin' ||
      invocation.defined ||
      (isOpen && !(SUPPLIES_OPERANDS.test(programName(argv[0]) ?? '') && hidesOperands()))
    ) {
      for (const child of children) this.#visit(child, depth);
      return;
    }
    // `curl … | sh` is about the download, not about every shell.
    if (invocation.downstream && role === 'wrapper' && isShellName(programName(argv[0]) ?? '')) return;
    const runs = runsOf(invocation, this.#origin.env, this.#world);
    const run = runs.findLast(({ names }) => names.length > 0);
    if (!run || (runs[1]?.word && runs[1] !== run)) {
      if (argv.length === 0 || depth > 0) return;
      throw new HoldError(`the hold does not show which program \`${showWords(argv)}\` runs; write its name out`);
    }
    const reading = this.#read(run, invocation);
    const act = (): void => this.#act(run, invocation, reading, depth);
    const isSetUp = onlyPrepares(run) || (invocation.inProcess && role === 'script' && argv.length === 2);
    if (isSetUp || (onlyLooks(run, reading) && !reading?.effects.length)) {
      if (depth === 0 && !invocation.downstream) (isSetUp ? this.#preparations : this.#lookers).push(act);
    } else act();
  }

  #act(run: Run, invocation: Invocation, reading: Reading | undefined, depth: number): void {
    if (!isOnOtherFiles(invocation)) this.#infer(reading?.effects ?? []);
    const delegations = depth < MAX_DELEGATION_DEPTH ? (reading?.delegations ?? []) : [];
    // An alias or a runner is nothing but what it runs.
    const isOnlyRunner = reading?.actions.length === 0 && delegations.length > 0;
    if (!isOnlyRunner) this.#hold(run, invocation, reading, depth);
    for (const delegation of delegations) {
      for (const inner of this.#parse(delegation).invocations) this.#visit(inner, isOnlyRunner ? depth : depth + 1);
    }
  }

  #parse(delegation: Delegation): Parsed {
    if (performance.now() > (this.#context.deadline ?? 0))
      throw new HoldError('the hold leads through too many scripts; hold the command that acts');
    const context = { ...this.#context, cwd: delegation.cwd };
    return 'text' in delegation ? parseText(delegation.text, context) : parseArgv(delegation.argv, context);
  }

  #read(run: Run, { env, cwd }: Invocation): Reading | undefined {
    const found = this.#grammars.find(run.names);
    const named = { namedEnv: Object.keys(env), namedCwd: cwd !== this.#origin.cwd };
    if (!found) return undefined;
    const call = { ...run.call, ...named, program: found.program };
    return found.grammar === git ? readGit(call, this.#git, 'hold') : found.grammar.read(call, this.#world, 'hold');
  }

  #infer(effects: PlainEffect[]): void {
    for (const effect of effects) this.paths.push(...inferPaths(effect, this.#world));
  }

  #hold(run: Run, invocation: Invocation, reading: Reading | undefined, depth: number): void {
    const { args, cwd } = run.call;
    const text = showWords(invocation.argv);
    const isRemote = isOnOtherFiles(invocation);
    let actions = reading?.actions.length ? reading.actions : undefined;
    const targets = actions?.flatMap((action) => Object.values(action.targets).flat()) ?? [];
    const hidden = targets.find((target) => target.kind === 'hidden')?.source ?? actions?.[0]?.hiddenVerb;
    if (hidden !== undefined) {
      // Another machine's files cannot be looked up, so its words are all that there is to go by.
      if (isRemote) actions = undefined;
      else if (depth > 0) return;
      else if (args.some((word) => !word.known) || cwd === undefined) {
        throw new HoldError(
          `the hold does not show what ${hidden} is in \`${text}\`; write the value out, or leave it off to hold more`,
        );
      }
    }
    const words = args.flatMap((word) => textOf(word) ?? []);
    const wordPaths = words.flatMap((word) => {
      const path = isRemote || word === '' ? undefined : absolute(word.replace(/^-[^=]+=/, ''), cwd);
      return path !== undefined && this.#world.stat(path)
        ? [[word.replace(/^-[^=]+=/, ''), destination(path, this.#world)]]
        : [];
    });
    const on = isRemote ? placeName(invocation.elsewhere?.target) : undefined;
    const identity = this.#identify(run, reading !== undefined);
    this.commands.push({ text, ...identity, actions, words, wordPaths: Object.fromEntries(wordPaths), on });
  }

  #identify({ names, path, word, interpreted }: Run, hasGrammar: boolean): Partial<HeldCommand> {
    const world = this.#world;
    const [name, ...aliases] = names;
    if (path === undefined) return { name };
    const file = describeFile(path, world);
    const { root, env } = this.#origin;
    const folder = destination(dirname(path), world);
    const isInstalled = IN_PROGRAM_FOLDER.test(path) || (env.PATH ?? '').split(':').includes(folder);
    const isNamedByPath = interpreted || textOf(word)?.includes('/');
    const isScript = isNamedByPath && !isInstalled && !hasGrammar && (file.size === undefined || isText(path, world));
    const multiCall =
      (!isScript || /\$\{?0|argv\[0\]/.test(world.readText(path) ?? '')) && isMultiCall(path, file, world);
    if (multiCall) return { name: basename(path), file, multiCall };
    if (!isScript) return { name, aliases, file };
    const gitFolder = isWithin(file.path, root) ? sharedGitFolder(root, world) : undefined;
    const inProject = gitFolder === undefined ? undefined : { path: relative(root, file.path), gitFolder };
    const code = codeOfFile(path, world);
    return { file: { ...file, essence: essenceOf(code), lines: lineMarks(code), inProject } };
  }
}
