import { readdirSync, readFileSync } from 'node:fs';
import type { ProcessId } from '../policy/state/records.ts';

export type { ProcessId };

export interface ProcessFacts extends ProcessId {
  ppid: number;
  sid: number;
  state: string;
}

const HAS_PROC = process.platform === 'linux';

/** Loads child_process only here, which saves every command on Linux a few milliseconds. */
function ps(args: string[], env?: NodeJS.ProcessEnv): string {
  return process.getBuiltinModule('node:child_process').execFileSync('/bin/ps', args, { encoding: 'utf8', env }).trim();
}

function fromPs(selection: string[]): ProcessFacts[] {
  return ps([...selection, '-o', 'pid=,ppid=,pgid=,state=,lstart='], { LC_ALL: 'C' })
    .split('\n')
    .map((line) => {
      const [pid, ppid, group, state = '', ...started] = line.trim().split(/\s+/);
      const start = Date.parse(started.join(' ')) / 1000;
      return { pid: Number(pid), ppid: Number(ppid), sid: Number(group), state: state.charAt(0), start };
    });
}

export function readProcess(pid: number): ProcessFacts | undefined {
  try {
    if (!HAS_PROC) return fromPs(['-p', String(pid)])[0];
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name before the last parenthesis is the process's own choice.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { pid, state: fields[0] ?? '', ppid: Number(fields[1]), sid: Number(fields[3]), start: Number(fields[19]) };
  } catch {
    return undefined;
  }
}

export function allProcesses(): ProcessFacts[] {
  if (!HAS_PROC) return fromPs(['-ax']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (readProcess(Number(name)) ?? []) : []));
}

export function readArgv(pid: number): string[] {
  try {
    if (!HAS_PROC) return [ps(['-p', String(pid), '-o', 'command='])];
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0+$/, '').split('\0');
  } catch {
    return [];
  }
}

/** `NAME=value` entries, as they were at the process's last exec. */
export function readEnviron(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

export function isAlive(id: ProcessId): boolean {
  const facts = readProcess(id.pid);
  return facts?.start === id.start && facts.state !== 'Z';
}

export function sameProcess(a: ProcessId, b: ProcessId | undefined): boolean {
  return a.pid === b?.pid && a.start === b.start;
}

/** The process and its ancestors, nearest first. Undefined when it is gone. */
export function lineage(pid: number): ProcessFacts[] | undefined {
  const ATTEMPTS = 20;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const first = readProcess(pid);
    if (!first) return undefined;
    const line = [first];
    for (let last = first; ; ) {
      if (last.ppid === 0) return line;
      const parent = readProcess(last.ppid);
      // Under hidepid, another user's process is unreadable but still there.
      if (!parent && readProcess(last.pid)?.ppid === last.ppid) return line;
      // An ancestor ended under the walk: its children have a new parent now.
      if (!parent || parent.start > last.start) break;
      line.push(parent);
      last = parent;
    }
  }
  return undefined;
}
