// What a macOS process has open, as `lsof` tells it.
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { errorCode } from '../failure.ts';
import { batchedPids, oncePerBatch, runTool } from './darwin-tools.ts';
import { descriptorOf, type OpenFile, orElse, type SocketEnd } from './facts.ts';

/** By lsof's letters for them: descriptor, access, type, device and name. */
type LsofFile = Partial<Record<'f' | 'a' | 't' | 'd' | 'n', string>>;

/** The name of a pipe, or of a socket that is not bound, is the kernel's handle for its other end. */
const OTHER_END = /^->(0x[0-9a-f]+)/;

/** In the C locale, lsof writes each byte above ASCII as `\xNN`. */
function unescaped(name: string): string {
  const bytes = name.replace(/\\(?:x([0-9a-f]{2})|\\)/g, (_, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '\\',
  );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Undefined when lsof does not finish. It exits with 1 if any of the processes has ended, so its status is no guide. */
function listFiles(pids: number[]): Map<number, LsofFile[]> | undefined {
  const { stdout, error } = runTool('lsof', ['-nPw', '-F', 'fatdn', '-p', pids.join(',')], { LC_ALL: 'C' });
  if (error && errorCode(error) !== 'ENOENT') return undefined;
  const byPid = new Map<number, LsofFile[]>();
  let files: LsofFile[] = [];
  for (const line of (stdout ?? '').split('\n')) {
    const [letter, value] = [line.charAt(0), line.slice(1)];
    if (letter === 'p') {
      files = [];
      byPid.set(Number(value), files);
    } else if (letter === 'f') files.push({ f: value });
    else Object.assign(files.at(-1) ?? {}, { [letter]: unescaped(value) });
  }
  return byPid;
}

function filesOf(pid: number): LsofFile[] {
  const batched = batchedPids();
  const pids = batched?.includes(pid) ? batched : [pid];
  return oncePerBatch(pids === batched ? 'files' : `files ${pid}`, () => listFiles(pids))?.get(pid) ?? [];
}

export function folderOf(pid: number): string | undefined {
  return filesOf(pid).find(({ f, n }) => f === 'cwd' && n?.startsWith('/'))?.n;
}

export function streamOf(pid: number, fd: number): string {
  const { t, d = '', n = '' } = filesOf(pid).find(({ f }) => f === String(fd)) ?? {};
  // Each end of a pipe has a handle of its own.
  return t === 'PIPE' ? `pipe:[${[d, OTHER_END.exec(n)?.[1]].sort().join(' ')}]` : n;
}

export function openWrites(pid: number): OpenFile[] {
  return filesOf(pid).flatMap(({ t, a, n: path = '' }) => {
    const isWritten = t === 'REG' && (a === 'w' || a === 'u');
    const stats = isWritten ? orElse(undefined, () => statSync(path, { bigint: true })) : undefined;
    return stats ? [{ path, identity: `${stats.dev}:${stats.ino}` }] : [];
  });
}

export function openConnections(pid: number): SocketEnd[] {
  return filesOf(pid).flatMap(({ t, n = '' }) => {
    const [, address, port] = (t?.startsWith('IPv') && /->\[?([^\]]+)\]?:(\d+)$/.exec(n)) || [];
    return address ? [{ address, port: Number(port) }] : [];
  });
}

export function isPeer(socket: Socket, pid: number): boolean | undefined {
  const files = listFiles([process.pid, pid]);
  if (!files) return false;
  const socketsOf = (owner: number): LsofFile[] => (files.get(owner) ?? []).filter(({ t }) => t === 'unix');
  // This process reads lsof's answer from a pair of sockets, so an lsof that can show an other end shows at least one.
  if (!socketsOf(process.pid).some(({ n = '' }) => OTHER_END.test(n))) return undefined;
  const handle = socketsOf(process.pid).find(({ f }) => f === String(descriptorOf(socket)))?.d;
  return handle !== undefined && socketsOf(pid).some(({ n = '' }) => OTHER_END.exec(n)?.[1] === handle);
}
