import type { Invocation, Redirect, Word } from '../types.ts';
import { joined, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { programName, spells, textOf } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import { testWords } from './conditions.ts';
import { record, wrapping } from './invocations.ts';
import { echo, located, printf } from './output.ts';
import { runText } from './process.ts';
import { runProgram } from './programs.ts';
import { runInput, source } from './scripts.ts';
import { type Builtin, resolvePath, type Shell, type Status } from './shell.ts';
import { VARIABLE_BUILTINS } from './variables.ts';

function moveTo(folder: string | undefined, { state }: Shell): Status {
  state.variables.set('OLDPWD', { words: [toWord(state.cwd ?? UNKNOWN)], exported: true, inherited: true });
  state.variables.delete('PWD');
  state.cwd = folder;
  return 'assumed';
}

function cd(args: Word[], shell: Shell): Status {
  const { state } = shell;
  const [operand] = readOptions(args, {}).rest;
  const written = operand ? valueIn(operand) : (state.value('HOME') ?? UNKNOWN);
  const folder = written === '-' ? (state.value('OLDPWD') ?? UNKNOWN) : written;
  const searchPath = state.variables.has('CDPATH') ? state.value('CDPATH') : state.base.CDPATH;
  const searched = Boolean(searchPath) && !/^(\/|\.\.?(\/|$))/.test(folder);
  if (written === '-' || searched) shell.print(UNKNOWN);
  return moveTo(searched ? undefined : resolvePath(state.cwd, folder), shell);
}

function pushd(args: Word[], shell: Shell): Status {
  const { state } = shell;
  const plain = args.length === 1 && !args.some((word) => /^[-+]/.test(spelling(word)));
  state.folders = plain ? [...state.folders, state.cwd] : [];
  shell.print(UNKNOWN);
  return plain ? cd(args, shell) : moveTo(undefined, shell);
}

function popd(args: Word[], shell: Shell): Status {
  const folders = args.length === 0 ? shell.state.folders : [];
  shell.state.folders = folders.slice(0, -1);
  shell.print(UNKNOWN);
  return moveTo(folders.at(-1), shell);
}

function statusFrom([code]: Word[], shell: Shell): Status {
  if (!code) return shell.status;
  return code.known ? (Number(code.text) % 256 === 0 ? 'ok' : 'failed') : 'unknown';
}

function leaving(landing: 'breaks' | 'continues'): Builtin {
  return ([count], shell) => {
    const loop = shell.loops.at(-Math.min(Number(textOf(count)) || 1, shell.loops.length));
    if (loop) shell.jump(loop[landing]);
    return 'ok';
  };
}

function command(args: Word[], shell: Shell, invocation: Invocation): Status {
  const line = readOptions(args, {});
  if (line.has('-v -V')) return asking(line.has('-v') ? located(line.rest) : UNKNOWN, shell);
  return line.rest.length === 0 ? 'ok' : wrapping(invocation, shell, () => runCommand(line.rest, shell));
}

function exec(args: Word[], shell: Shell, invocation: Invocation): Status {
  const line = readOptions(args, { values: '-a' });
  if (line.rest.length === 0) return 'ok';
  const [name, program] = [line.value('-a'), programName(line.rest[0])];
  // These programs choose what to be by the name that they are given.
  const renamed = name && (program?.match(/^(busy|toy)box$/) || programName(name)?.startsWith(`${program}-`));
  const rest = renamed ? [name, ...line.rest.slice(1)] : line.rest;
  const status = wrapping(invocation, shell, () => runProgram(rest, shell));
  shell.state.traps.clear();
  shell.jump(shell.exits);
  return status;
}

function withoutDashes(args: Word[]): Word[] {
  return textOf(args[0]) === '--' ? args.slice(1) : args;
}

function trap(args: Word[], shell: Shell): Status {
  const [action, ...signals] = withoutDashes(args).map(spelling);
  if (action === undefined || /^-[lp]/.test(action)) return shell.opaque();
  for (const signal of signals.length > 0 ? signals : [action]) {
    const name = /^(0|(sig)?exit)$/i.test(signal) ? 'EXIT' : signal;
    // A signal may have come before its trap was changed.
    const earlier = name === 'EXIT' ? [] : (shell.state.traps.get(name) ?? []);
    const text = action === '-' || signals.length === 0 ? undefined : action;
    shell.state.traps.set(name, [...new Set([...earlier, text])]);
  }
  return 'ok';
}

function alias(args: Word[], shell: Shell): Status {
  for (const word of args) {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(spelling(word)) ?? [];
    if (name) shell.state.aliases.set(name, [text]);
    else shell.print(UNKNOWN);
  }
  return 'assumed';
}

function asking(answer: string, shell: Shell): Status {
  shell.print(answer);
  return 'unknown';
}

function printing(output: string, shell: Shell): Status {
  shell.print(output);
  return 'ok';
}

const TABLE: Record<string, Builtin> = {
  ...VARIABLE_BUILTINS,
  cd,
  pushd,
  popd,
  command,
  builtin: command,
  exec,
  trap,
  alias,
  source,
  '.': source,
  ':': () => 'ok',
  true: () => 'ok',
  false: () => 'failed',
  test: testWords,
  '[': (args) => testWords(args.slice(0, -1)),
  break: leaving('breaks'),
  continue: leaving('continues'),
  eval: (args, shell, invocation) => {
    const file = args.length === 1 && args[0] ? shell.walk.contents.get(args[0]) : undefined;
    if (file) return runInput(file, shell.state.positionals.slice(1), invocation, shell);
    return wrapping(invocation, shell, () => runText(joined(withoutDashes(args)), shell, 'eval'));
  },
  exit: (args, shell) => {
    shell.jump(shell.exits);
    return statusFrom(args, shell);
  },
  return: (args, shell) => {
    const call = shell.calls.at(-1);
    if (call) shell.jump(call.returns);
    return call ? statusFrom(args, shell) : 'unknown';
  },
  pwd: (args, shell) => printing(`${(args.length === 0 && shell.state.cwd) || UNKNOWN}\n`, shell),
  echo: (args, shell) => printing(echo(args, shell), shell),
  printf: (args, shell) => {
    const line = readOptions(args, { values: '-v' });
    const [variable] = line.values('-v');
    if (!variable) return printing(printf(line.rest, shell), shell);
    shell.state.set(spelling(variable), [toWord(printf(line.rest, shell))]);
    return 'ok';
  },
  shopt: (args, shell) => {
    const line = readOptions(args, {});
    if (line.has('-s')) for (const word of line.rest) shell.state.options.add(spelling(word));
    return line.has('-s -u') ? 'assumed' : shell.opaque();
  },
  type: (args, shell) => asking(spells(args[0], /^-[pP]$/) ? located(args.slice(1)) : UNKNOWN, shell),
  hash: (args, shell) => {
    const line = readOptions(args, { values: '-p' });
    const [path] = line.values('-p');
    if (path) for (const name of line.rest) shell.state.aliases.set(spelling(name), [spelling(path)]);
    return shell.opaque();
  },
  kill: (_args, shell, invocation) => {
    invocation.role = 'program';
    return shell.opaque();
  },
};

const QUERIES =
  'bg bind caller compgen complete dirs disown enable fg help history jobs setopt times ulimit umask unalias unsetopt wait';

const BUILTINS = new Map<string, Builtin>([
  ...Object.entries(TABLE),
  ...QUERIES.split(' ').map((name): [string, Builtin] => [name, (_args, shell) => shell.opaque()]),
]);

/** Runs a builtin or a program, as `command` does. */
export function runCommand(argv: Word[], shell: Shell, redirects: Redirect[] = []): Status {
  const builtin = argv[0]?.known && BUILTINS.get(argv[0].text);
  if (!builtin) return runProgram(argv, shell, redirects);
  return builtin(argv.slice(1), shell, record(argv, shell, { redirects, role: 'builtin', inProcess: true }));
}
