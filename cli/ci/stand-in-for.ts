// Node cannot exec, so this process stays as the shell's parent and is as little in the way as it can be.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';

const RELAYED: NodeJS.Signals[] = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

function openFiles(): Map<number, string> {
  const files = new Map<number, string>();
  for (const name of existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd') : []) {
    try {
      files.set(Number(name), readlinkSync(`/proc/self/fd/${name}`));
    } catch {
      // The listing's own descriptor is closed by now.
    }
  }
  return files;
}

function isWriteOnly(fd: number): boolean {
  return /^flags:\s*\d*1$/m.test(readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1'));
}

/** Node closes what it inherited when it spawns. Its own are event descriptors, and pipes of which it has both ends. */
function inheritedDescriptors(): Set<number> {
  const files = [...openFiles()];
  const hasOtherEnd = (fd: number, pipe: string): boolean =>
    files.some(([other, target]) => target === pipe && isWriteOnly(other) !== isWriteOnly(fd));
  const inherited = files
    .filter(
      ([fd, target]) => !target.startsWith('anon_inode:') && !(target.startsWith('pipe:') && hasOtherEnd(fd, target)),
    )
    .map(([fd]) => fd);
  // Both ends of make's jobserver come from outside. Make names them even when it has closed them.
  const jobserver = /--jobserver-(?:auth|fds)=(\d+),(\d+)/.exec(process.env.MAKEFLAGS ?? '')?.slice(1) ?? [];
  const ends = files.filter(([fd, target]) => jobserver.includes(String(fd)) && target.startsWith('pipe:'));
  const isJobserver = ends.length === 2 && ends[0]?.[1] === ends[1]?.[1];
  return new Set([0, 1, 2, ...inherited, ...(isJobserver ? ends.map(([fd]) => fd) : [])]);
}

/** A terminal sends Ctrl-C to the whole foreground group, so the shell has it already. */
function inForeground(): boolean {
  if (!existsSync('/proc/self/stat')) return process.stdin.isTTY;
  const stat = readFileSync('/proc/self/stat', 'latin1');
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return group === foregroundGroup;
}

export async function standInFor([program = '', ...args]: string[]): Promise<void> {
  const passed = inheritedDescriptors();
  const stdio = Array.from({ length: Math.max(...passed) + 1 }, (_, fd) => (passed.has(fd) ? fd : 'ignore'));
  for (const signal of RELAYED) {
    process.on(signal, () => (FROM_KEYBOARD.includes(signal) && inForeground()) || child.kill(signal));
  }
  const child = spawn(program, args, { stdio });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
  if (signal) {
    // Removing a signal's last listener restores its default action, also for those that Node ignores.
    if (signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(signal ? 128 + constants.signals[signal] : code);
}
