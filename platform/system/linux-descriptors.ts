// What a Linux process has open.
import { constants, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { type Connection, type OpenFile, orElse } from './facts.ts';

const ACCESS_MODES = constants.O_WRONLY | constants.O_RDWR;

export function descriptorsOf(pid: number): { fd: number; target: string }[] {
  const folder = `/proc/${pid}/fd`;
  return orElse([], () => readdirSync(folder)).map((fd) => ({
    fd: Number(fd),
    target: orElse('', () => readlinkSync(`${folder}/${fd}`)),
  }));
}

export function accessMode(pid: number, fd: number): number {
  const flags = /^flags:\s*(\d+)/m.exec(orElse('', () => readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'latin1')))?.[1];
  return Number.parseInt(flags ?? '0', 8) & ACCESS_MODES;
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

/** The kernel prints an address as little-endian 32-bit words. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (bytes.length === 4) return bytes.join('.');
  if (bytes.toString('hex', 0, 12) === '00000000000000000000ffff') return bytes.subarray(12).join('.');
  const full = bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  return new URL(`http://[${full}]`).hostname.slice(1, -1);
}

export function openConnections(pid: number): Connection[] {
  const inodes = new Set(descriptorsOf(pid).flatMap(({ target }) => /^socket:\[(\d+)]$/.exec(target)?.[1] ?? []));
  if (inodes.size === 0) return [];
  return ['tcp', 'tcp6', 'udp', 'udp6']
    .flatMap((table) => orElse('', () => readFileSync(`/proc/${pid}/net/${table}`, 'latin1')).split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((columns) => inodes.has(columns[9] ?? '') && !columns[2]?.endsWith(':0000'))
    .map(([, , remote = '']) => {
      const [address = '', port = ''] = remote.split(':');
      return { address: addressOf(address), port: Number.parseInt(port, 16) };
    });
}

export function streamOf(pid: number, fd: number): string {
  return orElse('', () => readlinkSync(`/proc/${pid}/fd/${fd}`));
}
