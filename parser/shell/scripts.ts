// Shells that are started as programs, and the scripts that they read.

import { isShellName, readShellOptions } from '../../platform/pure/shell-argv.ts';
import type { Invocation, Stdin, Word } from '../types.ts';
import { isKnown, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { known, showWord, textOf } from '../words.ts';
import { call, inside, wrapping } from './invocations.ts';
import { readOnce, runProcess, runText } from './process.ts';
import { contentOf, Shell, type Status } from './shell.ts';

const SYSTEM_PROGRAM = /^\/(usr\/)?(s?bin|lib\w*)\//;

/** The text has UNKNOWN where an earlier command has changed the file in a way that is not known. */
export function readScript(file: Word, shell: Shell): string | undefined {
  const path = shell.localPath(file);
  if (path === '/dev/null') return '';
  return path === undefined ? undefined : (shell.walk.written.get(path) ?? shell.walk.context.readFile?.(path));
}

function unreadScript(file: Word, why: string, invocation: Invocation, shell: Shell): void {
  const kind = invocation.inProcess || invocation.script === undefined ? 'sourced' : 'script';
  const path = shell.localPath(file);
  const more = { file: path === undefined ? file : known(path), within: invocation };
  shell.unknown(kind, `the script ${showWord(file)} ${why}`, more);
}

function runFile(file: Word, text: string | undefined, invocation: Invocation, shell: Shell): Status {
  const path = shell.localPath(file);
  if (path === undefined || text === undefined || text === UNKNOWN) {
    const why = text === UNKNOWN ? 'is written by an earlier command' : 'cannot be read';
    if (text === UNKNOWN || shell.walk.context.readFile || !file.known) unreadScript(file, why, invocation, shell);
    shell.state.forgetAll();
    return shell.opaque();
  }
  const work = (): Status => {
    if (shell.walk.written.has(path)) return runText(text, shell, showWord(file));
    return shell.run(readOnce(text.replaceAll('\0', ''), path, shell.walk));
  };
  const before = shell.state.get('BASH_SOURCE');
  shell.state.set('BASH_SOURCE', [file]);
  const status = inside(invocation, shell, work, path);
  shell.state.variables.set('BASH_SOURCE', before);
  return status;
}

/** A script that is a process of its own changes nothing in its caller, so the caller of the parser may skip it. */
function isSkipped(file: Word, args: Word[], invocation: Invocation, shell: Shell): boolean {
  const { context, written } = shell.walk;
  const path = shell.localPath(file);
  if (!context.follows || path === undefined || written.has(path)) return false;
  const text = readScript(file, shell);
  if (text === undefined || context.follows([text, ...args.map(spelling)].join(' '), path)) return false;
  Object.assign(invocation, { role: 'script', script: { file: shell.fromHere(file), args } });
  unreadScript(file, 'was not followed', invocation, shell);
  return true;
}

/** Walks the commands that a shell reads from a file or a stream. */
export function runInput(input: Stdin, args: Word[], invocation: Invocation, shell: Shell): Status {
  if (input.from === 'file') {
    const file = shell.fromHere(input.path);
    Object.assign(invocation, { role: 'script', script: { file, args } });
    return runFile(input.path, readScript(input.path, shell), invocation, shell);
  }
  const runner = showWord(invocation.argv[0] ?? known('sh'));
  if (input.from === 'inherited') {
    shell.unknown('input', `${runner} runs whatever comes on its standard input`, { within: invocation });
    return 'unknown';
  }
  return wrapping(invocation, shell, () => runText(contentOf(input).replaceAll('\0', ''), shell, runner, 'input'));
}

function newShell(program: string, positionals: Word[], parent: Shell): Shell {
  const state = Object.assign(parent.state.inheritance(), { positionals });
  state.variables.delete('IFS');
  if (!/bash[^/]*$/.test(program)) state.options.add('xpg_echo');
  return new Shell(parent.walk, state, parent.frame, parent.path);
}

/** Walks text in a shell of its own, as `ssh` or `watch` has it run. */
export function runInNewShell(text: string, args: Word[], parent: Shell, runner: string): Status {
  return runProcess(newShell('sh', [toWord(UNKNOWN, '$0'), ...args], parent), (shell) => runText(text, shell, runner));
}

export function runShell(invocation: Invocation, parent: Shell): Status {
  const [program = known('sh'), ...args] = invocation.argv;
  const { on, operands } = readShellOptions(args.map(textOf));
  const [first, ...rest] = args.slice(operands);
  if (on.has('noexec') || (on.has('command') && !first)) return parent.opaque();
  const fromStdin = !first || (on.has('stdin') && !on.has('command'));
  const named = on.has('command') ? (rest.length > 0 ? rest : [program]) : args.slice(operands);
  const positionals = fromStdin ? [program, ...args.slice(operands)] : named;
  const child = newShell(spelling(program), positionals, parent);
  for (const option of on) child.state.options.add(option);
  return runProcess(child, (shell) => {
    const startup = shell.state.variables.get('BASH_ENV')?.words[0];
    if (startup && spelling(startup) !== '') runFile(startup, readScript(startup, shell), invocation, shell);
    if (fromStdin) return runInput(shell.consume(), positionals.slice(1), invocation, shell);
    if (!on.has('command')) {
      const script = shell.opened(first);
      if (script.from === 'file' && isSkipped(script.path, rest, invocation, shell)) return shell.opaque();
      return runInput(script, rest, invocation, shell);
    }
    const file = shell.walk.contents.get(first);
    if (file) return runInput(file, rest.slice(1), invocation, shell);
    return wrapping(invocation, shell, () => runText(valueIn(first), shell, `${showWord(program)} -c`));
  });
}

export function source(words: Word[], shell: Shell, invocation: Invocation): Status {
  const [file, ...args] = textOf(words[0]) === '--' ? words.slice(1) : words;
  if (!file) return 'failed';
  const seen = args.length > 0 ? args : shell.state.positionals.slice(1);
  return call(args.length > 0 ? args : undefined, shell, () => runInput(shell.opened(file), seen, invocation, shell));
}

/** The shell that runs a file, or undefined when it is no shell script. */
function interpreterOf(text: string): string | undefined {
  const start = text.slice(0, 256);
  if (!start.startsWith('#!')) return /[\0\ufffd]/.test(start) ? undefined : 'sh';
  const words = start.slice(2).replace(/\n.*/s, '').trim().split(/\s+/);
  const program = words.find((word) => !/(^|\/)(env|busybox)$|^-|=/.test(word));
  return program !== undefined && isShellName(program) ? program : undefined;
}

/** Follows a program that is given by its path, if it is a shell script. */
export function runIfScript(invocation: Invocation, parent: Shell): Status | undefined {
  const [file, ...args] = invocation.argv;
  if (!file?.known || !file.text.includes('/') || SYSTEM_PROGRAM.test(file.text)) return undefined;
  const text = readScript(file, parent);
  const interpreter = text === undefined ? undefined : interpreterOf(text);
  if (text === undefined || !interpreter) return undefined;
  if (isSkipped(file, args, invocation, parent)) return parent.opaque();
  if (isKnown(text)) Object.assign(invocation, { role: 'script', script: { file, args } });
  return runProcess(newShell(interpreter, invocation.argv, parent), (shell) => runFile(file, text, invocation, shell));
}
