import { lineage, readArgv, readProcess } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import type { Attempt } from '../../policy/attempt.ts';
import { processReaderOf } from '../../policy/grammar/running.ts';
import type { RunningProgram } from '../../policy/types.ts';

/** The process and its ancestors, as far up as they belong to one program whose grammar reads processes. */
export function callersOf(pid: number): RunningProgram[] {
  const callers: RunningProgram[] = [];
  const reader = processReaderOf(system.linkOf(pid, 'exe'));
  for (const each of (reader && lineage(pid)) ?? []) {
    const file = system.linkOf(each.pid, 'exe');
    if (processReaderOf(file) !== reader) break;
    callers.push({ file, argv: readArgv(each.pid) });
  }
  return callers;
}

export function processFacts(pid: number): Attempt['process'] {
  const [file, cwd] = [() => system.linkOf(pid, 'exe'), () => system.linkOf(pid, 'cwd')];
  const parent = (): RunningProgram | undefined => {
    const above = readProcess(pid)?.ppid;
    return above === undefined ? undefined : { file: system.linkOf(above, 'exe'), argv: readArgv(above) };
  };
  return { file, cwd, parent, argv: () => readArgv(pid), callers: () => callersOf(pid) };
}
