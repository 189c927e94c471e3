import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { Failure, messageOf } from '../failure.ts';
import { distFile, gateBinary } from '../paths.ts';
import { descriptorOf, type KernelCalls, orElse, type ProcessFacts, type System } from './facts.ts';
import { accessMode, descriptorsOf, openWrites, streamOf } from './linux-descriptors.ts';
import { listenerAt, listenersOf, openConnections, socketServer } from './linux-sockets.ts';

const TICKS_PER_SECOND = 100;
const CAP_SETUID = 7;
const CAP_SYS_PTRACE = 19;

let ticksAtZeroUptime: number | undefined;

/** The fields that follow the process's name, which is its own choice and may have parentheses. */
function statFields(pid: number | 'self'): [state: string, ...others: string[]] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ') as [string];
}

function readProcess(pid: number): ProcessFacts | undefined {
  // Most that are asked about have ended, and an error costs far more than this look.
  if (!existsSync(`/proc/${pid}`)) return undefined;
  return orElse(undefined, () => {
    const fields = statFields(pid);
    return { pid, state: fields[0], ppid: Number(fields[1]), sid: Number(fields[3]), start: Number(fields[19]) };
  });
}

/** shim/gate/addon/calls.c */
interface Addon {
  peer(fd: number): ReturnType<KernelCalls['peerOf']>;
  lock(fd: number): number;
  trim(): void;
}

let loaded: KernelCalls | undefined;

function loadKernelCalls(): KernelCalls | undefined {
  if (!existsSync(gateBinary())) return undefined;
  const addon = { exports: {} as Addon };
  try {
    process.dlopen(addon, distFile(`calls-${process.arch}.node`));
  } catch (error) {
    throw new Failure(`a file of its own cannot be loaded (${messageOf(error)}); reinstall agency-hold`);
  }
  return {
    peerOf: (socket) => addon.exports.peer(descriptorOf(socket) ?? -1),
    lock: (fd) => (['locked', 'taken'] as const)[addon.exports.lock(fd)] ?? 'failed',
    trim: addon.exports.trim,
  };
}

export const linux: System = {
  supportsGate: true,
  foldsNames: false,
  kernelCalls() {
    loaded ??= loadKernelCalls();
    return loaded;
  },
  isPeer: () => undefined,
  together: (work) => work(),

  readProcess,
  allProcesses: () =>
    readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (readProcess(Number(name)) ?? []) : [])),
  ownPids: () =>
    readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && orElse(false, () => statSync(`/proc/${pid}`).uid === process.geteuid?.())),
  nameOf: (pid) => orElse(undefined, () => readFileSync(`/proc/${pid}/comm`, 'utf8').trim()),
  readArgv: (pid) => orElse([], () => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0+$/, '').split('\0')),
  readEnviron: (pid) => orElse([], () => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0')),
  linkOf: (pid, name) => orElse('/', () => readlinkSync(`/proc/${pid}/${name}`)),
  terminalOf(pid) {
    const device = orElse('0', () => statFields(pid)[4]);
    return device === '0' ? undefined : device;
  },
  namespacesOf: (pid) =>
    ['root', 'ns/mnt', 'ns/user', 'ns/pid', 'ns/net']
      .map((name) => orElse('', () => readlinkSync(`/proc/${pid}/${name}`)))
      .join(' '),
  cannotFollowUsers(pid) {
    const status = orElse('', () => readFileSync(`/proc/${pid}/status`, 'latin1'));
    const capabilities = Number.parseInt(/^CapEff:\s*\w*(\w{7})$/m.exec(status)?.[1] ?? '0', 16);
    const has = (capability: number): boolean => (capabilities & (1 << capability)) !== 0;
    return has(CAP_SETUID) && !has(CAP_SYS_PTRACE);
  },
  isInContainer: (pid) => orElse(true, () => /^NSpid:\t\d+\t/m.test(readFileSync(`/proc/${pid}/status`, 'latin1'))),
  filterCount(pid) {
    const status = orElse('', () => readFileSync(`/proc/${pid}/status`, 'latin1'));
    const count = /^Seccomp_filters:\s*(\d+)/m.exec(status)?.[1];
    return count === undefined ? undefined : Number(count);
  },

  processGroups() {
    const [, , own, , , foreground] = statFields('self');
    return { own: Number(own), foreground: Number(foreground) };
  },
  coreCouldReplaceChilds: () => !/^Max core file size +0 /m.test(readFileSync('/proc/self/limits', 'latin1')),

  bootId: () =>
    orElse(undefined, () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()) ??
    String(readProcess(1)?.start),
  latestStart() {
    // Some containers show an uptime of their own, so start times are measured from this process's.
    ticksAtZeroUptime ??= (readProcess(process.pid)?.start ?? 0) - (uptime() - process.uptime()) * TICKS_PER_SECOND;
    return ticksAtZeroUptime + (uptime() + 1) * TICKS_PER_SECOND;
  },

  descriptorFolder: (pid) => `/proc/${pid}/fd`,
  streamOf,
  openWrites,
  openConnections,
  socketServer,
  listenerAt,
  listenersOf,
  ownDescriptors: () => readdirSync('/proc/self/fd').map(Number),
  descriptorsOf,
  accessMode,
  pathOfDescriptor: (fd) => `/proc/self/fd/${fd}`,
};
