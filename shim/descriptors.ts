// Node closes inherited descriptors on exec, but make's jobserver and `3<file` are meant for the agent.
import type { StdioOptions } from 'node:child_process';
import { system } from '../platform/system.ts';

export type Stdio = Exclude<StdioOptions, string>;

const NODES_OWN = /^anon_inode:\[(eventpoll|eventfd|io_uring)\]$/;

/** The agent's descriptors, each at its own number. Call it before this process opens anything. */
export function inheritedStdio(): Stdio {
  const files = system
    .descriptorsOf(process.pid)
    .filter(({ fd, target }) => fd > 2 && target !== '' && !NODES_OWN.test(target));
  const parents = new Set(system.descriptorsOf(process.ppid).map(({ target }) => target));
  const accessMode = (fd: number): number => system.accessMode(process.pid, fd);
  const jobserver = process.env.MAKEFLAGS?.match(/--jobserver-(?:auth|fds)=(\d+),(\d+)/)?.slice(1) ?? [];
  // Node holds both ends of its own pipes, and shares them with nobody.
  const isNodesPipe = (fd: number, target: string): boolean =>
    target.startsWith('pipe:') &&
    !parents.has(target) &&
    !jobserver.includes(String(fd)) &&
    files.some((other) => other.target === target && accessMode(other.fd) !== accessMode(fd));
  let stdio: Stdio = [0, 1, 2];
  for (const { fd, target } of files) if (!isNodesPipe(fd, target)) stdio = withSlot(stdio, fd, fd);
  return stdio;
}

export function withSlot(stdio: Stdio, fd: number, source: Stdio[number]): Stdio {
  const length = Math.max(stdio.length, fd + 1);
  return Array.from({ length }, (_, slot) => (slot === fd ? source : (stdio[slot] ?? 'ignore')));
}
