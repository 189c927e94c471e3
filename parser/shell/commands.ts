// Finds what a simple command is: an alias, a function, a builtin or a program.

import { MAX_WRAPPERS } from '../limits.ts';
import type { Simple, Statement, WordSyntax } from '../syntax/nodes.ts';
import { placeOf } from '../syntax/source.ts';
import type { Invocation, Redirect, Word } from '../types.ts';
import { requoted, spelling, toWord, UNKNOWN } from '../values.ts';
import { textOf } from '../words.ts';
import { expandBraces } from './braces.ts';
import { BUILTINS } from './builtins.ts';
import { expandAssignment, expandWords } from './expand.ts';
import { runText } from './process.ts';
import { runProgram } from './programs.ts';
import { openStreams, withStreams } from './redirects.ts';
import type { Shell, Status } from './shell.ts';
import type { Variable } from './state.ts';
import { DECLARED } from './variables.ts';

const MAX_RECURSION = 3;

export function record(argv: Word[], shell: Shell, details: Partial<Invocation> = {}): Invocation {
  const { frame, state, walk } = shell;
  walk.budget.check();
  const invocation: Invocation = {
    argv,
    cwd: shell.seesLocalFiles ? state.cwd : undefined,
    env: state.environment(),
    redirects: [],
    stdin: shell.stdin,
    path: shell.path,
    place: placeOf(walk.span),
    role: 'program',
    downstream: frame.downstream,
    inProcess: false,
    ...(frame.elsewhere && { elsewhere: frame.elsewhere }),
    children: [],
    ...details,
  };
  frame.into.push(invocation);
  return invocation;
}

/** Walks what an invocation starts. `body` names a function or script, which may start itself. */
export function inside(invocation: Invocation, shell: Shell, work: () => Status, body?: Statement | string): Status {
  const { active, span } = shell.walk;
  const wrappers = shell.frame.wrappers + 1;
  const recursive = body !== undefined && active.filter((other) => other === body).length >= MAX_RECURSION;
  if (wrappers > MAX_WRAPPERS || recursive) {
    shell.unknown(
      'unread',
      recursive ? 'a function or script keeps calling itself' : `wrappers are nested over ${MAX_WRAPPERS} deep`,
    );
    shell.print(UNKNOWN);
    return 'unknown';
  }
  active.push(body ?? '');
  const status = shell.within({ into: invocation.children, within: invocation, wrappers }, work);
  active.pop();
  shell.walk.span = span;
  return status;
}

function restore(saved: Map<string, Variable | undefined>, { state }: Shell): void {
  for (const [name, variable] of saved) {
    if (variable) state.variables.set(name, variable);
    else state.variables.delete(name);
  }
}

/** Walks a function or a sourced script, which `return` ends. Only a function has `shadowed` variables. */
export function call(
  args: Word[] | undefined,
  shell: Shell,
  work: () => Status,
  shadowed?: Map<string, Variable | undefined>,
): Status {
  const { positionals } = shell.state;
  const frame = { returns: [], shadowed };
  if (args) shell.state.positionals = [...positionals.slice(0, 1), ...args];
  return shell.rejoining(() => {
    shell.calls.push(frame);
    // A function cannot break its caller's loop.
    const loops = shadowed ? shell.loops.splice(0) : [];
    const status = work();
    shell.loops.push(...loops);
    shell.calls.pop();
    const ways = frame.returns.length + (shell.state.dead ? 0 : 1);
    shell.land(frame.returns);
    if (args) shell.state.positionals = positionals;
    if (shadowed) restore(shadowed, shell);
    return ways > 1 ? 'undecided' : status;
  });
}

/** Runs a builtin or a program, as `command` does. */
export function runCommand(argv: Word[], shell: Shell, redirects: Redirect[] = []): Status {
  const builtin = BUILTINS.get(textOf(argv[0]) ?? '');
  if (!builtin) return runProgram(argv, shell, redirects);
  return builtin(argv.slice(1), shell, record(argv, shell, { redirects, role: 'builtin', inProcess: true }));
}

function oneOf<T>(choices: T[], shell: Shell, run: (choice: T | undefined) => Status): Status {
  if (choices.length <= 1) return run(choices[0]);
  shell.either(choices.map((choice) => () => run(choice)));
  return 'unknown';
}

function runNamed(argv: Word[], shell: Shell, redirects: Redirect[]): Status {
  return oneOf(shell.state.functions.get(textOf(argv[0]) ?? '') ?? [], shell, (body) => {
    if (!body) return runCommand(argv, shell, redirects);
    const invocation = record(argv, shell, { redirects, role: 'wrapper', defined: true, inProcess: true });
    return inside(invocation, shell, () => call(argv.slice(1), shell, () => shell.run(body), new Map()), body);
  });
}

/** Whether an alias is expanded depends on the shell and on the line that defined it, so both readings are branches. */
function runAliased(name: string, argv: Word[], shell: Shell, redirects: Redirect[]): Status {
  const texts = shell.walk.active.includes(`alias ${name}`) ? [] : (shell.state.aliases.get(name) ?? []);
  return oneOf([...new Set([...texts, undefined])], shell, (text) => {
    if (text === undefined) return runNamed(argv, shell, redirects);
    const invocation = record(argv, shell, { redirects, role: 'wrapper', defined: true, inProcess: true });
    return inside(
      invocation,
      shell,
      () => runText(`${text} ${requoted(argv.slice(1))}`, shell, 'an alias'),
      `alias ${name}`,
    );
  });
}

function expandArgument(word: WordSyntax, shell: Shell): Word[] {
  if (!word.assigns) return expandWords([word], shell);
  // Unlike a plain assignment, this one has its braces expanded, and the last word wins.
  const choices = expandBraces(word.parts, shell.walk.budget);
  const words = choices.map((parts) => expandAssignment({ ...word, parts }, shell)).at(-1) ?? [];
  const argument = toWord(`${word.assigns.name}=${words.map(spelling).join(' ')}`, word.source);
  DECLARED.set(argument, words);
  return [argument];
}

export function runSimple({ words, assignments, redirects, span }: Simple, shell: Shell): Status {
  shell.walk.span = span;
  const argv = words.flatMap((word) => expandArgument(word, shell));
  const streams = openStreams(redirects, shell);
  const saved = new Map<string, Variable | undefined>();
  for (const assignment of assignments) {
    const name = assignment.assigns?.name ?? '';
    const value = expandAssignment(assignment, shell);
    if (argv.length > 0 && !saved.has(name)) saved.set(name, shell.state.variables.get(name));
    shell.state.set(name, value, argv.length > 0);
  }
  const status = withStreams(streams, shell, () => {
    if (argv.length > 0) return runAliased(words[0]?.source ?? '', argv, shell, streams.redirects);
    if (streams.redirects.length > 0)
      record([], shell, { redirects: streams.redirects, role: 'builtin', inProcess: true });
    // `$(<file)` is the file's text.
    if (streams.stdin) shell.frame.output.push(streams.stdin.from === 'file' ? streams.stdin : { from: 'pipe' });
    return [...assignments, ...words].some(({ source }) => /\$\(|`/.test(source)) ? 'unknown' : 'ok';
  });
  if (streams.stdin && argv.length === 1 && textOf(argv[0]) === 'exec') shell.frame.input.stdin = streams.stdin;
  restore(saved, shell);
  return status;
}
