// macOS, and any other system without /proc: only what `ps` tells.
import { readdirSync } from 'node:fs';
import { orElse, type ProcessFacts, type System } from './facts.ts';

/** Loads child_process only here, which saves every command on Linux a few milliseconds. */
function ps(args: string[], env?: NodeJS.ProcessEnv): string {
  return process.getBuiltinModule('node:child_process').execFileSync('/bin/ps', args, { encoding: 'utf8', env }).trim();
}

/** The process group stands in for the session. Start times are seconds since the epoch. */
function listProcesses(selection: string[]): ProcessFacts[] {
  return ps([...selection, '-o', 'pid=,ppid=,pgid=,state=,lstart='], { LC_ALL: 'C' })
    .split('\n')
    .map((line) => {
      const [pid, ppid, group, state = '', ...started] = line.trim().split(/\s+/);
      const start = Date.parse(started.join(' ')) / 1000;
      return { pid: Number(pid), ppid: Number(ppid), sid: Number(group), state: state.charAt(0), start };
    });
}

function readProcess(pid: number): ProcessFacts | undefined {
  return orElse(undefined, () => listProcesses(['-p', String(pid)])[0]);
}

export const darwin: System = {
  supportsGate: false,
  kernelCalls: () => undefined,

  readProcess,
  allProcesses: () => listProcesses(['-ax']),
  ownPids: () => [],
  nameOf: (pid) =>
    orElse(undefined, () =>
      ps(['-p', String(pid), '-o', 'comm='])
        .split('/')
        .at(-1),
    ),
  readArgv: (pid) => orElse([], () => [ps(['-p', String(pid), '-o', 'command='])]),
  readEnviron: () => [],
  linkOf: () => '/',
  namespacesOf: () => '',
  filterCount: () => undefined,

  processGroups: () => undefined,
  // Each core file is named by its pid.
  coreCouldReplaceChilds: () => false,

  bootId: () => String(readProcess(1)?.start),
  latestStart: () => Date.now() / 1000 + 1,

  descriptorFolder: () => undefined,
  streamOf: () => '',
  openWrites: () => [],
  openConnections: () => [],
  ownDescriptors: () => readdirSync('/dev/fd').map(Number),
  descriptorsOf: () => [],
  accessMode: () => 0,
  pathOfDescriptor: () => undefined,
};
