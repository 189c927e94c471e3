// Linux's tables of sockets.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { BoundedMap } from '../pure/bounded-map.ts';
import { orElse, type SocketEnd, type SocketServer } from './facts.ts';
import { descriptorsOf } from './linux-descriptors.ts';

const TCP_LISTEN = '0A';
/** Slot, references, protocol, the flag of a listener, type, state, inode and the name that it was bound to. */
const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;
const MOST_REMEMBERED = 4096;

const read = (path: string): string => orElse('', () => readFileSync(path, 'utf8'));

/** The kernel prints an address as little-endian 32-bit words. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (bytes.length === 4) return bytes.join('.');
  if (bytes.toString('hex', 0, 12) === '00000000000000000000ffff') return bytes.subarray(12).join('.');
  const full = bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  return new URL(`http://[${full}]`).hostname.slice(1, -1);
}

function endOf(column: string): SocketEnd {
  const [address = '', port = ''] = column.split(':');
  return { address: addressOf(address), port: Number.parseInt(port, 16) };
}

function rowsOf(pid: number, tables: string[]): Record<'local' | 'remote' | 'state' | 'uid' | 'inode', string>[] {
  return tables
    .flatMap((table) => read(`/proc/${pid}/net/${table}`).split('\n'))
    .map((line) => {
      const [, local = '', remote = '', state = '', , , , uid = '', , inode = ''] = line.trim().split(/\s+/);
      return { local, remote, state, uid, inode };
    });
}

const inodesOf = (pid: number): Set<string> =>
  new Set(descriptorsOf(pid).flatMap(({ target }) => /^socket:\[(\d+)]$/.exec(target)?.[1] ?? []));

export function openConnections(pid: number): SocketEnd[] {
  const inodes = inodesOf(pid);
  if (inodes.size === 0) return [];
  return rowsOf(pid, ['tcp', 'tcp6', 'udp', 'udp6'])
    .filter(({ inode, remote }) => inodes.has(inode) && !remote.endsWith(':0000'))
    .map(({ remote }) => endOf(remote));
}

/** An abstract socket has no file, so its name stands for it. */
function identityOf(socket: string): string | undefined {
  if (socket.startsWith('@')) return socket;
  const stats = orElse(undefined, () => statSync(socket, { bigint: true }));
  return stats && `${stats.dev}:${stats.ino}:${stats.ctimeNs}`;
}

function socketsServed(pid: number, inodes: Set<string>): string[] {
  return [...read(`/proc/${pid}/net/unix`).matchAll(UNIX_LISTENER)].flatMap(([, inode = '', name = '']) => {
    const base = name.startsWith('@') ? '' : `/proc/${pid}/${name.startsWith('/') ? 'root' : 'cwd/'}`;
    return inodes.has(inode) ? base + name : [];
  });
}

const listensAt = (pid: number, inodes: Set<string>, identity: string): boolean =>
  socketsServed(pid, inodes).some((socket) => identityOf(socket) === identity);

/** By pid. The tables of sockets are slow to read, and say the same while a process has the same sockets. */
const lastListeners = new BoundedMap<number, { sockets: string; ends: SocketEnd[]; until: number }>(MOST_REMEMBERED);

export function listenersOf(pid: number): SocketEnd[] {
  const inodes = inodesOf(pid);
  if (inodes.size === 0) return [];
  const [sockets, last] = [[...inodes].join(), lastListeners.get(pid)];
  if (last?.sockets === sockets && last.ends.length > 0 && performance.now() < last.until) return last.ends;
  const ports = rowsOf(pid, ['tcp', 'tcp6']).filter(({ state, inode }) => state === TCP_LISTEN && inodes.has(inode));
  const files = socketsServed(pid, inodes).map((address) => ({ address, port: 0 }));
  const ends = [...ports.map(({ local }) => endOf(local)), ...files];
  lastListeners.set(pid, { sockets, ends, until: performance.now() + SAME_LISTENER_MS });
  return ends;
}

/** Socket files that none of the programs serves. Finding that out takes a look at every process. */
const unserved = new BoundedMap<string, true>(MOST_REMEMBERED);

export function socketServer(socket: string, programs: readonly string[]): SocketServer | undefined {
  const identity = identityOf(socket);
  const key = `${identity} ${programs}`;
  if (identity === undefined || unserved.has(key)) return undefined;
  const servers = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && programs.includes(read(`/proc/${pid}/comm`).trim()))
    .map((pid) => ({ pid, inodes: inodesOf(pid) }));
  const listeners = (isIts: (row: { uid: string; inode: string }) => boolean): SocketEnd[] =>
    rowsOf(process.pid, ['tcp', 'tcp6'])
      .filter((row) => row.state === TCP_LISTEN && isIts(row))
      .map(({ local }) => endOf(local));

  const server = servers.find(({ pid, inodes }) => inodes.size > 0 && listensAt(pid, inodes, identity));
  if (server) return { isCertain: true, listeners: listeners(({ inode }) => server.inodes.has(inode)) };
  if (socket.startsWith('@')) return undefined;
  // Root's listeners are every system service's.
  const owner = String(orElse(0, () => statSync(socket).uid));
  const userOf = (pid: number): string | undefined => /^Uid:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1];
  if (owner !== '0' && servers.some(({ pid, inodes }) => inodes.size === 0 && userOf(pid) === owner))
    return { isCertain: false, listeners: listeners(({ uid }) => uid === owner) };
  unserved.set(key, true);
  return undefined;
}

/** A port that has been seen to have a listener is taken to have the same one for this long. */
const SAME_LISTENER_MS = 1000;
const listeners = new BoundedMap<string, { program: string | undefined; until: number }>(MOST_REMEMBERED);
const programsByInode = new BoundedMap<string, string | undefined>(MOST_REMEMBERED);

/** Another user's descriptors cannot be read. An account that runs one program alone is taken for that program's. */
function programOwning(isIts: (pid: number) => boolean, uid: string, programs: readonly string[]): string | undefined {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const nameOf = (pid: number): string => read(`/proc/${pid}/comm`).trim();
  const servers = pids.filter((pid) => programs.includes(nameOf(pid)));
  const server = servers.find(isIts);
  if (server !== undefined) return nameOf(server);
  const isOwners = (pid: number): boolean => /^Uid:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1] === uid;
  if (uid === '0' || !servers.some((pid) => isOwners(pid) && inodesOf(pid).size === 0)) return undefined;
  const [name, other] = new Set(pids.filter(isOwners).map(nameOf));
  return other === undefined ? name : undefined;
}

export function listenerAt({ address, port }: SocketEnd, programs: readonly string[]): string | undefined {
  const identity = port === 0 ? identityOf(address) : `${address} ${port}`;
  if (identity === undefined) return undefined;
  const key = `${identity} ${programs}`;
  const known = listeners.get(key);
  if (known && performance.now() < known.until) return known.program;
  const remember = (program: string | undefined, forMs: number): string | undefined => {
    listeners.set(key, { program, until: performance.now() + forMs });
    return program;
  };
  if (port === 0) {
    const isAbstract = address.startsWith('@');
    const owner = String(isAbstract ? 0 : orElse(0, () => statSync(address).uid));
    const program = programOwning((pid) => listensAt(pid, inodesOf(pid), identity), owner, programs);
    return remember(program, isAbstract ? SAME_LISTENER_MS : Infinity);
  }
  const rows = rowsOf(process.pid, ['tcp', 'tcp6']).filter(({ state, local }) => {
    const end = state === TCP_LISTEN ? endOf(local) : undefined;
    return end?.port === port && [address, '0.0.0.0', '::'].includes(end.address);
  });
  if (!rows[0]) return undefined;
  const { inode, uid } = rows[0];
  const isIts = (pid: number): boolean => inodesOf(pid).has(inode);
  // Looking at every process is the slow part, and a socket keeps its program.
  const program = programsByInode.has(inode) ? programsByInode.get(inode) : programOwning(isIts, uid, programs);
  programsByInode.set(inode, program);
  return remember(program, SAME_LISTENER_MS);
}
