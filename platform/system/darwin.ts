// macOS, and any other system without /proc: only what `ps` and `lsof` tell.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { findProgram } from '../files.ts';
import { folderOf, isPeer, openConnections, openWrites, streamOf } from './darwin-descriptors.ts';
import { allRows, environmentOf, factsOf, type Row, rowOf, wordsOf } from './darwin-processes.ts';
import { together } from './darwin-tools.ts';
import { orElse, type System } from './facts.ts';

function about<T>(pid: number, read: (row: Row) => T): T | undefined {
  const row = rowOf(pid);
  return row && read(row);
}

/** A login shell's name begins with a dash. */
function calledAs(pid: number): string | undefined {
  return about(pid, wordsOf)?.[0]?.replace(/^-/, '');
}

/** By its name, since `lsof` would take a second for all of a user's processes. */
function programOf(pid: number): string | undefined {
  const name = calledAs(pid);
  if (!name || name.startsWith('/')) return name;
  return findProgram(name, process.env.PATH, name.includes('/') ? (folderOf(pid) ?? '/') : '/');
}

export const darwin: System = {
  supportsGate: false,
  foldsNames: true,
  kernelCalls: () => undefined,
  isPeer,
  together,

  readProcess: (pid) => about(pid, factsOf),
  allProcesses: () => together(() => [...allRows().values()].map(factsOf)),
  ownPids: () => [...allRows().values()].flatMap(({ pid, uid }) => (uid === process.geteuid?.() ? pid : [])),
  nameOf: (pid) => orElse(undefined, () => basename(calledAs(pid) ?? '') || undefined),
  readArgv: (pid) => about(pid, wordsOf) ?? [],
  readEnviron: (pid) => about(pid, environmentOf) ?? [],
  linkOf: (pid, name) => (name === 'cwd' ? folderOf(pid) : programOf(pid)) ?? '/',
  terminalOf: (pid) => rowOf(pid)?.terminal,
  namespacesOf: () => '',
  cannotFollowUsers: () => false,
  isInContainer: () => false,
  filterCount: () => undefined,

  processGroups: () =>
    about(process.pid, ({ group, foreground, terminal }) => ({ own: group, foreground: terminal ? foreground : -1 })),
  // Each core file is named by its pid.
  coreCouldReplaceChilds: () => false,

  bootId: () => String(rowOf(1)?.start),
  latestStart: () => Date.now() / 1000 + 1,

  descriptorFolder: () => undefined,
  streamOf,
  openWrites,
  openConnections,
  socketServer: () => undefined,
  listenerAt: () => undefined,
  listenersOf: () => [],
  ownDescriptors: () => orElse([], () => readdirSync('/dev/fd').map(Number)),
  descriptorsOf: () => [],
  accessMode: () => 0,
  pathOfDescriptor: () => undefined,
};
