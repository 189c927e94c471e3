// Node closes inherited descriptors on exec, but make's jobserver and `3<file` are meant for the agent.
import type { StdioOptions } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export type Stdio = Exclude<StdioOptions, string>;

const NODES_OWN = /^anon_inode:\[(eventpoll|eventfd|io_uring)\]$/;
const ACCESS_MODE = 3;

function openFiles(pid: number | 'self'): Map<number, string> {
  const files = new Map<number, string>();
  try {
    for (const fd of readdirSync(`/proc/${pid}/fd`)) {
      try {
        files.set(Number(fd), readlinkSync(`/proc/${pid}/fd/${fd}`));
      } catch {
        // The listing's own descriptor.
      }
    }
  } catch {
    // No /proc, or another user's process.
  }
  return files;
}

function accessMode(fd: number): number {
  const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1'))?.[1];
  return Number.parseInt(flags ?? '0', 8) & ACCESS_MODE;
}

/** The agent's descriptors, each at its own number. Call it before this process opens anything. */
export function inheritedStdio(): Stdio {
  const files = [...openFiles('self')].filter(([fd, target]) => fd > 2 && !NODES_OWN.test(target));
  const parents = new Set(openFiles(process.ppid).values());
  const jobserver = /--jobserver-(?:auth|fds)=(\d+),(\d+)/.exec(process.env.MAKEFLAGS ?? '')?.slice(1) ?? [];
  // Node holds both ends of its own pipes, and shares them with nobody.
  const isNodesPipe = (fd: number, target: string): boolean =>
    target.startsWith('pipe:') &&
    !parents.has(target) &&
    !jobserver.includes(String(fd)) &&
    files.some(([other, same]) => same === target && accessMode(other) !== accessMode(fd));
  let stdio: Stdio = [0, 1, 2];
  for (const [fd, target] of files) if (!isNodesPipe(fd, target)) stdio = withSlot(stdio, fd, fd);
  return stdio;
}

export function withSlot(stdio: Stdio, fd: number, source: Stdio[number]): Stdio {
  const length = Math.max(stdio.length, fd + 1);
  return Array.from({ length }, (_, slot) => (slot === fd ? source : (stdio[slot] ?? 'ignore')));
}
