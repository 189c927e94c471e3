// What a Linux process has open.
import { constants, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { type OpenFile, orElse } from './facts.ts';

export function descriptorsOf(pid: number): { fd: number; target: string }[] {
  const fds = orElse([], () => readdirSync(`/proc/${pid}/fd`)).map(Number);
  return fds.map((fd) => ({ fd, target: streamOf(pid, fd) }));
}

/** The link's own mode says how the file was opened. */
export function accessMode(pid: number, fd: number): number {
  const mode = orElse(0, () => lstatSync(`/proc/${pid}/fd/${fd}`).mode);
  if (!(mode & constants.S_IWUSR)) return constants.O_RDONLY;
  return mode & constants.S_IRUSR ? constants.O_RDWR : constants.O_WRONLY;
}

function writeTo(path: string, through: string): OpenFile[] {
  const stats = orElse(undefined, () => statSync(through, { bigint: true }));
  return stats?.isFile() && stats.nlink > 0 ? [{ path, identity: `${stats.dev}:${stats.ino}` }] : [];
}

export function openWrites(pid: number): OpenFile[] {
  const maps = orElse('', () => readFileSync(`/proc/${pid}/maps`, 'utf8'));
  const mapped = [...maps.matchAll(/^\S+ .w.s \S+ \S+ \S+ +(\/.*)$/gm)].flatMap(([, path = '']) => writeTo(path, path));
  const opened = descriptorsOf(pid).filter(
    ({ fd, target }) => target.startsWith('/') && accessMode(pid, fd) !== constants.O_RDONLY,
  );
  return [...opened.flatMap(({ fd, target }) => writeTo(target, `/proc/${pid}/fd/${fd}`)), ...mapped];
}

export function streamOf(pid: number, fd: number): string {
  return orElse('', () => readlinkSync(`/proc/${pid}/fd/${fd}`));
}
