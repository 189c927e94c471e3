// Walks a command that is started with an exec: a shell, a script, a wrapper or any other program.
import { basename } from 'node:path';
import { withoutGnuPrefix } from '../../platform/pure/gnu-names.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import type { Invocation, Redirect, Word } from '../types.ts';
import { isKnown, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { programName, showWord } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import { unwrap } from '../wrappers/unwrap.ts';
import type { Launch } from '../wrappers/wrapper.ts';
import { inside, record } from './invocations.ts';
import { outputOf, resolved } from './output.ts';
import { noteWritten } from './redirects.ts';
import { mktemp } from './scratch.ts';
import { readScript, runIfScript, runInNewShell, runShell } from './scripts.ts';
import { contentOf, resolvePath, Shell, type Status } from './shell.ts';
import { State } from './state.ts';
import { noteVirtualEnvironment } from './virtual-environments.ts';

const COPYING = /^(cp|mv|ln|install|rsync|scp)$/;
const FOREIGN_SHELL = /^(fish|t?csh|nu|xonsh|elvish)$/;

/** The files that a program plainly replaces, whose old text must not be taken for a script's. */
function filesReplaced(name: string, args: Word[]): Word[] {
  if (COPYING.test(name)) {
    const paths = readOptions(args, { anywhere: true }).rest.map(spelling);
    const target = paths.pop() ?? UNKNOWN;
    return [toWord(target), ...paths.map((path) => toWord(`${target}/${basename(path)}`))];
  }
  if (name === 'curl' || name === 'wget') {
    const options = name === 'curl' ? '-o --output' : '-O --output-document';
    return readOptions(args, { values: options, anywhere: true }).values(options);
  }
  const line = name === 'sed' || name === 'perl' ? readOptions(args, { anywhere: true }) : undefined;
  return line?.has(name === 'sed' ? '-i -I --in-place' : '-i') ? line.rest : [];
}

function stateFor({ elsewhere, fresh, cwd, env = [], unset = [], sets = [] }: Launch, parent: Shell): State {
  const state = fresh || elsewhere ? new State() : parent.state.inheritance();
  state.cwd = elsewhere?.sameFiles === false ? undefined : parent.state.cwd;
  if (cwd) state.cwd = resolvePath(state.cwd, valueIn(cwd));
  state.variables.delete('PWD');
  for (const name of unset) state.variables.set(spelling(name), { words: [], exported: true });
  for (const name of sets)
    state.variables.set(name, { words: [toWord(UNKNOWN, `$${name}`)], exported: true, inherited: true });
  for (const word of env) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(spelling(word)) ?? [];
    if (name) state.set(name, [toWord(value)], true);
  }
  return state;
}

function start(launch: Launch, name: string, parent: Shell): Status {
  const { frame } = parent;
  // What is handed on from another machine stays there.
  const elsewhere = launch.elsewhere && parent.seesLocalFiles ? launch.elsewhere : frame.elsewhere;
  const input = launch.stdin ? { stdin: launch.stdin } : frame.input;
  const path = launch.branch ? 'branch' : parent.path;
  const repeats = frame.repeats || launch.repeats;
  const shell = new Shell(parent.walk, stateFor(launch, parent), { ...frame, elsewhere, input, repeats }, path);
  if (launch.unknown) shell.unknown(launch.unknown.kind, launch.unknown.reason);
  if (launch.text !== undefined) return runInNewShell(launch.text, launch.argv ?? [], shell, name);
  return launch.argv?.length ? runProgram(launch.argv, shell) : 'unknown';
}

function runWrapper(name: string, invocation: Invocation, shell: Shell): boolean {
  const stdin = resolved(shell.frame.input.stdin, shell);
  const content = (file: Word): string => {
    const input = spelling(file) === '-' ? stdin : shell.opened(file);
    return input.from === 'file' ? (readScript(input.path, shell) ?? UNKNOWN) : contentOf(input);
  };
  const { walk, state } = shell;
  const unwrapped = unwrap(name, invocation.argv.slice(1), { stdin, content, budget: walk.budget, state });
  if (!unwrapped || unwrapped.launches.length === 0) return false;
  if (!unwrapped.acts) invocation.role = 'wrapper';
  inside(invocation, shell, () => {
    const output = unwrapped.transparent ? shell.frame.output : [];
    for (const launch of unwrapped.launches) shell.within({ output }, () => start(launch, name, shell));
    return unwrapped.transparent ? 'unknown' : shell.opaque();
  });
  shell.consume();
  return true;
}

function writtenFiles(args: Word[], shell: Shell): Invocation['written'] {
  if (shell.walk.written.size === 0) return undefined;
  return new Map(
    args.flatMap((word) => {
      const text = shell.writtenTo(word);
      return word.known && text !== undefined && isKnown(text) ? [[word.text, text] as const] : [];
    }),
  );
}

export function runProgram(argv: Word[], shell: Shell, redirects: Redirect[] = []): Status {
  const invocation = record(argv, shell, { redirects, written: writtenFiles(argv, shell) });
  const [program = toWord(UNKNOWN), ...args] = argv;
  const typed = programName(program.known && program.glob ? toWord(valueIn(program)) : program);
  const name = shell.walk.context.foldsNames ? typed?.toLowerCase() : typed;
  if (name === undefined) shell.unknown('expansion', `the program ${showWord(program)} is only known when it runs`);
  const status =
    runIfScript(invocation, shell) ?? (name && isShellName(name) ? runShell(invocation, shell) : undefined);
  // Whatever its text says, a program may fail to start.
  if (status)
    return invocation.role === 'wrapper' && (status === 'failed' || status === 'undecided') ? status : 'unknown';
  if (name === undefined) {
    shell.consume();
    return shell.opaque();
  }
  if (runWrapper(name, invocation, shell)) return 'unknown';
  if (FOREIGN_SHELL.test(name) && !args.some((word) => /^--(version|help)$/.test(spelling(word))))
    shell.unknown('unread', `the language of ${name} is not understood`);
  for (const file of filesReplaced(withoutGnuPrefix(name), args)) noteWritten(file, UNKNOWN, shell);
  noteVirtualEnvironment(name, args, shell);
  if (withoutGnuPrefix(name) === 'mktemp') shell.print(mktemp(args, shell));
  else shell.frame.output.push(outputOf(name, args, shell.consume(), shell));
  return name === 'dirname' || name === 'basename' ? 'assumed' : 'unknown';
}
