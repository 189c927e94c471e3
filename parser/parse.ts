import { LimitReached } from './limits.ts';
import { runProcess } from './shell/process.ts';
import { runProgram } from './shell/programs.ts';
import { Shell, type Status, Walk } from './shell/shell.ts';
import { State } from './shell/state.ts';
import { execute } from './shell/statements.ts';
import { readProgram } from './syntax/read.ts';
import { type Source, sourceOf } from './syntax/source.ts';
import type { ParseContext, Parsed, Stdin, Word } from './types.ts';

function walk(source: Source, context: ParseContext & { stdin?: Stdin }, work: (shell: Shell) => Status): Parsed {
  const shared = new Walk(source, context, execute);
  const { parsed } = shared;
  const state = Object.assign(new State(), { cwd: context.cwd, base: context.env ?? {} });
  if (context.positionals) state.positionals = context.positionals;
  if (context.file && context.positionals) state.set('BASH_SOURCE', context.positionals.slice(0, 1));
  const input = { stdin: context.stdin ?? { from: 'inherited' } };
  const frame = { into: parsed.invocations, input, output: [], downstream: false, wrappers: 0 };
  const shell = new Shell(shared, state, frame, 'main');
  try {
    runProcess(shell, work);
  } catch (error) {
    if (!(error instanceof LimitReached || error instanceof RangeError)) throw error;
    shell.path = 'main';
    shell.unknown('unread', error instanceof LimitReached ? error.message : 'the text is too large to follow');
    parsed.timedOut = shared.budget.timedOut;
  }
  return parsed;
}

/** Every command that shell text would start. Decode bytes that are not UTF-8 to U+FFFD, as Node does by default. */
export function parseText(text: string, context: ParseContext): Parsed {
  const source = sourceOf(text.replaceAll('\0', ''), context.file);
  return walk(source, context, (shell) => shell.run(readProgram(source, shell.walk.budget)));
}

/** The same for an argv that is handed to exec, where no builtin or function applies. */
export function parseArgv(argv: Word[], context: ParseContext & { stdin?: Stdin }): Parsed {
  return walk(sourceOf('', context.file), context, (shell) => (argv.length > 0 ? runProgram(argv, shell) : 'ok'));
}
