import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { Failure } from './failure.ts';
import { isAlive } from './processes.ts';
import { system } from './system.ts';

/** With no gate binary there is no `flock`: each process appends its id, and the first that still runs has the lock. */
function queueIn(file: string, fd: number): 'locked' | 'taken' {
  writeSync(fd, `${process.pid} ${system.readProcess(process.pid)?.start}\n`);
  const waiting = readFileSync(file, 'latin1')
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  const [first] = waiting.find(([pid = 0, start = 0]) => pid > 0 && isAlive({ pid, start })) ?? [];
  return first === process.pid ? 'locked' : 'taken';
}

/** A descriptor that has the file's lock while it is open, or undefined when another process has it. */
export function takeLock(file: string, kernel = system.kernelCalls()): number | undefined {
  const fd = openSync(file, 'a+', 0o600);
  const status = kernel?.lock(fd) ?? queueIn(file, fd);
  if (status === 'locked') return fd;
  closeSync(fd);
  if (status === 'taken') return undefined;
  throw new Failure(`cannot lock ${file}; keep the state folder on a local disk, or reinstall agency-hold`);
}
