// While instances run, notices at once that a project's folder has moved or that it has a new worktree.

import { closeSync, existsSync, type FSWatcher, openSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { liveInstances } from '../../model/state.ts';
import { realOrGiven } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import type { Ledger } from '../journal/ledger.ts';
import { worktreesFolderOf } from '../project.ts';
import type { Binding } from './binding.ts';

/** A new worktree's files come a moment after its folder does. */
const LOOK_AGAIN_MS = [0, 5, 25, 100];
/** The renaming of a folder above a project is not announced. */
const ROUND_MS = 1000;

interface Watched {
  /** Open on the folder, so that it is found wherever it goes. */
  fd: number | undefined;
  /** Another one means a new folder at the same path. */
  inode: string | undefined;
  watchers: Map<string, FSWatcher | undefined>;
}

export function watchProjects(ledger: Ledger, binding: Binding): void {
  const { projects } = binding;
  const watched = new Map<string, Watched>();
  const due = new Set<string>();

  projects.leads = (project) => {
    const fd = watched.get(project)?.fd;
    const path = fd === undefined ? undefined : system.pathOfDescriptor(fd);
    return path === undefined ? [] : [realOrGiven(path)];
  };

  function look(project: string): void {
    projects.follow([project]);
    binding.renew([project]);
    const watchers = watched.get(project)?.watchers;
    if (!watchers) return;
    const worktrees = worktreesFolderOf(project);
    for (const folder of [project, ...(worktrees ? [dirname(worktrees), worktrees] : [])]) {
      if (!existsSync(folder)) {
        watchers.get(folder)?.close();
        watchers.delete(folder);
      } else if (!watchers.has(folder)) {
        const listen = (): FSWatcher =>
          watch(folder, { persistent: false }, (_, name) => notice(project, folder, name)).on('error', () => {});
        // Without a watcher, as when the system has none left, the round still comes.
        watchers.set(folder, orElse(undefined, listen));
      }
    }
  }

  function notice(project: string, folder: string, name: string | null): void {
    const matters = folder.endsWith('/worktrees') || name === 'worktrees' || !existsSync(folder);
    if (!matters || due.has(project)) return;
    due.add(project);
    for (const delay of LOOK_AGAIN_MS) setTimeout(() => watched.has(project) && look(project), delay).unref();
    setImmediate(() => due.delete(project));
  }

  function round(): void {
    const live = liveInstances(ledger.state).map(({ launch }) => launch.project);
    // An open folder keeps its disk from being unmounted, so none is kept while no instance runs.
    const wanted = new Set(live.length > 0 ? [...live, ...projects.guarded()] : []);
    const markedInode = (project: string): string | undefined => ledger.state.projects.get(project)?.mark.inode;
    for (const [project, { fd, inode, watchers }] of watched) {
      if (wanted.has(project) && inode === markedInode(project)) continue;
      watched.delete(project);
      if (fd !== undefined) closeSync(fd);
      for (const watcher of watchers.values()) watcher?.close();
    }
    for (const project of wanted) {
      const entry = watched.get(project) ?? { fd: undefined, inode: markedInode(project), watchers: new Map() };
      entry.fd ??= orElse(undefined, () => openSync(`${project}/.`, 'r'));
      watched.set(project, entry);
      look(project);
    }
  }

  ledger.subscribe(({ kind }) => {
    if (['launch', 'end', 'hold', 'move', 'moved'].includes(kind)) setImmediate(round);
  });
  setInterval(round, ROUND_MS).unref();
  projects.follow(projects.guarded());
  round();
}
