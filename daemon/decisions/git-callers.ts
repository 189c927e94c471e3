import { lineage, readArgv } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import { isGitProgram, type RunningProgram } from '../../policy/programs/git/own-steps.ts';

/** The process and its ancestors, as far up as each is a program of git's. */
export function gitCallers(pid: number): RunningProgram[] {
  const callers: RunningProgram[] = [];
  for (const each of isGitProgram(system.linkOf(pid, 'exe')) ? (lineage(pid) ?? []) : []) {
    const file = system.linkOf(each.pid, 'exe');
    if (!isGitProgram(file)) break;
    callers.push({ file, argv: readArgv(each.pid) });
  }
  return callers;
}
