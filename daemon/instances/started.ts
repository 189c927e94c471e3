// The programs that one process has been, each as it was started.
import { readFileSync } from 'node:fs';
import { sameProcess } from '../../platform/processes.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Exec } from '../../policy/callers/roles.ts';
import type { Environment, Layer } from '../../policy/types.ts';

const MOST_EXECS_OF_A_PROCESS = 16;

/** One exec of a process. `elders` are the children that it had before, which do not run below the new program. */
export interface Started extends Omit<Exec, 'caller'> {
  env?: Environment;
  elders: number[];
  subject?: Layer<'exec'>;
}

const childrenOf = (pid: number): number[] =>
  orElse('', () => readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1'))
    .split(' ')
    .filter(Boolean)
    .map(Number);

/**
 * `last` is what is known of the pid so far. An exec that was judged has its `env`, and its process still waits.
 * Only an excepted command needs more than the words.
 */
export function startedWith(
  exec: Exec & { env?: Environment },
  last: (Exec & { started: Started[] }) | undefined,
  mayBeExcepted: () => boolean,
): Started[] {
  const { caller, cwd, path, argv, env } = exec;
  const earlier = last && sameProcess(last.caller, caller) ? last.started.slice(1 - MOST_EXECS_OF_A_PROCESS) : [];
  const facts = env && mayBeExcepted() ? { env, elders: childrenOf(caller.pid) } : { elders: [] };
  return [...earlier, { cwd, path, argv, ...facts }];
}
