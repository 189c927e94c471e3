// What the product asks of an operating system. A fact about one process that cannot be read is absent or empty.
// When the system cannot be asked at all, the question throws: no answer is not the same as no process.
import type { Socket } from 'node:net';

/** A pid may be reused; a pid with its start time names one process. */
export interface ProcessId {
  pid: number;
  start: number;
}

export interface ProcessFacts extends ProcessId {
  ppid: number;
  sid: number;
  /** The letter that `ps` prints. */
  state: string;
}

export interface OpenFile {
  path: string;
  /** Device and inode. */
  identity: string;
}

/** The program that listens at a Unix socket. */
export interface SocketServer {
  /** False when it may not be looked at, so that it is known only as a process of the socket's owner. */
  isCertain: boolean;
  /** Its TCP listeners, or else those of the owner. */
  listeners: SocketEnd[];
}

export interface SocketEnd {
  address: string;
  port: number;
}

/** The calls that Node lacks, which an addon makes for it. */
export interface KernelCalls {
  /** Who is at the other end, as the kernel recorded it at connect. */
  peerOf(socket: Socket): { pid: number; uid: number } | undefined;
  /** Takes an exclusive lock, which lasts while the descriptor is open. */
  lock(fd: number): 'locked' | 'taken' | 'failed';
  /** Gives the system the freed memory that the C library has kept. */
  trim(): void;
}

export interface System {
  /** Whether the kernel can run the gate. */
  supportsGate: boolean;
  /** Whether its usual volumes take names that differ only in case, or in Unicode form, for the same name. */
  foldsNames: boolean;
  /** Undefined where there is no gate binary. Once made, they work even if the install is removed. */
  kernelCalls(): KernelCalls | undefined;
  /** Without those calls: whether this process has the socket's other end. Undefined where nothing can tell. */
  isPeer(socket: Socket, pid: number): boolean | undefined;
  /**
   * Runs synchronous work that asks about many processes, which may all be answered from one look at them.
   * `pids` are those whose descriptors or folders it may ask about.
   */
  together<T>(work: () => T, pids?: number[]): T;

  readProcess(pid: number): ProcessFacts | undefined;
  allProcesses(): ProcessFacts[];
  /** This user's processes, where their folders can be read. */
  ownPids(): number[];
  /** The name that `killall` goes by. */
  nameOf(pid: number): string | undefined;
  /** On macOS an argument that has a space may come as several. */
  readArgv(pid: number): string[];
  /** `NAME=value` entries, as they were at the process's last exec. macOS shows none for its own programs. */
  readEnviron(pid: number): string[];
  /** A process's folder or program. It is `/` when that cannot be read. */
  linkOf(pid: number, name: 'cwd' | 'exe'): string;
  /** Equal for two processes that have the same controlling terminal, and undefined for one that has none. */
  terminalOf(pid: number): string | undefined;
  /** Equal for two processes that have the same root, mounts, users, pids and network. */
  namespacesOf(pid: number): string;
  /** Whether its children may become other users, whom it may not read: so it is for root in a default container. */
  cannotFollowUsers(pid: number): boolean;
  /** Whether it is in a PID namespace below this process's own, as a container's processes are. */
  isInContainer(pid: number): boolean;
  /** How many seccomp filters a process has. */
  filterCount(pid: number): number | undefined;

  /** This process's group, and the one that has its terminal, which is -1 when it has no terminal. */
  processGroups(): { own: number; foreground: number } | undefined;
  /** Whether a core dump of this process could replace its child's. */
  coreCouldReplaceChilds(): boolean;

  /** Differs after each restart of the machine. */
  bootId(): string;
  /** A start time that no process alive now has reached. */
  latestStart(): number;

  /** A folder in which each of a process's descriptors can be opened by its number. */
  descriptorFolder(pid: number): string | undefined;
  /** What a descriptor is open on: a path, or a name such as `pipe:[123]`. */
  streamOf(pid: number, fd: number): string;
  /** The files that a process can write with no further call that the gate would see. */
  openWrites(pid: number): OpenFile[];
  openConnections(pid: number): SocketEnd[];
  /** Undefined unless one of the programs with these names listens there. An abstract socket is `@NAME`. */
  socketServer(socket: string, programs: readonly string[]): SocketServer | undefined;
  /** Which of the programs with these names takes connections to an address of this machine. The port of a Unix socket is 0. */
  listenerAt(end: SocketEnd, programs: readonly string[]): string | undefined;
  /** Where a process takes connections. A Unix socket has port 0, and the path that it was bound to. */
  listenersOf(pid: number): SocketEnd[];
  ownDescriptors(): number[];
  /** A process's descriptors, each with what `streamOf` gives. */
  descriptorsOf(pid: number): { fd: number; target: string }[];
  /** `O_RDONLY`, `O_WRONLY` or `O_RDWR`. */
  accessMode(pid: number, fd: number): number;
  /** A short name for a folder that this process has open, which stays true if the folder is moved. */
  pathOfDescriptor(fd: number): string | undefined;
}

export function descriptorOf(socket: Socket): number | undefined {
  const fd = (socket as unknown as { _handle?: { fd: number } })._handle?.fd;
  return fd !== undefined && fd >= 0 ? fd : undefined;
}

export function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
