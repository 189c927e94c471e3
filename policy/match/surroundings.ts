// What stands around a command and may be the point of a hold: a wrapper above it, and a program that runs its output.

import type { Invocation } from '../../parser/types.ts';
import { programName, showWord, textOf } from '../../parser/words.ts';
import { isShellName, readShellOptions } from '../../platform/pure/shell-argv.ts';
import { isInterpreter } from './interpreters.ts';
import { NAMELESS } from './runs.ts';

export const RAISES_PRIVILEGE = ['sudo', 'doas', 'run0', 'pkexec'];
const SUBSTITUTION = /\$\(|`|<\(/;

export interface Surroundings {
  /** The wrappers above it, by `kindOf`, each with whether the gate will see that wrapper's own exec later. */
  under: { wrapper: string; later: boolean }[];
  /** The programs that run its output as code, by `kindOf`. */
  into: string[];
}

/** One name for the programs that do the same to a command or to code. */
export function kindOf(program: string): string {
  if (RAISES_PRIVILEGE.includes(program)) return 'sudo';
  return isShellName(program) ? 'sh' : program.replace(/[\d.]+$/, '');
}

/** The program, if it runs as code what a pipe or a substitution gives it. It may be behind wrappers. */
export function runnerOf({ argv, role, children }: Invocation, from: 'pipe' | 'substitution'): string | undefined {
  const program = programName(argv[0]) ?? NAMELESS;
  const args = argv.slice(1);
  const isBuiltin = /^(?:eval|source|\.)$/.test(program);
  if (!isBuiltin && !isShellName(program) && !isInterpreter(program))
    return role === 'wrapper' ? children.map((child) => runnerOf(child, from)).find(Boolean) : undefined;
  const { on, operands } = readShellOptions(args.map(textOf));
  const code = args[operands];
  const runs =
    from === 'pipe'
      ? !code || /^(?:-|\/dev\/stdin)$/.test(showWord(code)) || on.has('stdin') || textOf(args[0]) === '-'
      : !!code && !code.known && code.prefix.replace('/dev/fd/', '') === '' && SUBSTITUTION.test(code.source);
  if (!runs || on.has('noexec')) return undefined;
  return isBuiltin ? 'sh' : kindOf(program);
}

/** For each of a list of commands whose output is run as code, what runs it. A substitution comes before its command. */
export function runnersAmong(invocations: Invocation[]): Map<Invocation, string> {
  const runners = new Map<Invocation, string>();
  let runner: string | undefined;
  let pipelines = 0;
  for (const each of invocations.toReversed()) {
    if (runner !== undefined && pipelines > 0) {
      runners.set(each, runner);
      if (!each.downstream) pipelines--;
    }
    const found = runnerOf(each, 'substitution') ?? (each.downstream ? runnerOf(each, 'pipe') : undefined);
    if (found === undefined) continue;
    runner = found;
    pipelines = each.argv.filter((word) => !word.known && SUBSTITUTION.test(word.source)).length + +each.downstream;
  }
  return runners;
}
