// Which project a folder belongs to. A project whose folder has moved is followed, and the move is journaled.

import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { EVERYWHERE } from '../../model/projects.ts';
import type { ProjectMark } from '../../model/records.ts';
import { openMoves } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { realOrGiven } from '../../platform/files.ts';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { HOLDS_FILE } from '../holds-file/format.ts';
import type { Ledger } from '../journal/ledger.ts';
import {
  gitFolderOf,
  inodeOf,
  linkedWorktrees,
  originOf,
  repositoryAt,
  tokenFileOf,
  tokenOf,
  type WorkingTree,
} from '../project.ts';

const MOST_SIBLINGS = 2000;
/** Unrelated work lies below these, so a hold there does not make it all one project. */
const COMMON_FOLDERS = [homedir(), tmpdir()].map(realOrGiven);

const isFolderItself = (path: string): boolean => existsSync(path) && realOrGiven(path) === path;

function foldersByInode(parent: string): Map<string | undefined, string> {
  const folders = orElse([], () => readdirSync(parent, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  return new Map(folders.slice(0, MOST_SIBLINGS).map(({ name }) => [inodeOf(join(parent, name)), join(parent, name)]));
}

/** The highest folder that moved: renaming a parent moves a local remote beside the project too. */
function movedFolder(from: string, to: string): { from: string; to: string } {
  const isAbove = basename(from) === basename(to) && dirname(to) !== '/' && !isFolderItself(dirname(from));
  return isAbove ? movedFolder(dirname(from), dirname(to)) : { from, to };
}

export class Projects {
  /** Where else a project's folder may be now. */
  leads: (project: string) => string[] = () => [];
  private readonly ledger: Ledger;
  /** Marks that were looked for beside their old path in vain. Such a project is found when something goes there. */
  private readonly lost = new WeakSet<ProjectMark>();

  constructor(ledger: Ledger) {
    this.ledger = ledger;
    ledger.subscribe(({ kind }) => {
      if (kind === 'hold' || kind === 'move') for (const project of this.guarded()) this.remember(project);
    });
  }

  /** The projects that have an open hold, or a move that waits for a person. */
  guarded(): Set<string> {
    const { openHolds } = this.ledger.state;
    const held = [...openHolds].flatMap(([project, holds]) =>
      holds.size > 0 && project !== EVERYWHERE ? project : [],
    );
    return new Set([...held, ...openMoves(this.ledger.state).map(({ made }) => made.project)]);
  }

  placeOf(cwd: string): WorkingTree {
    const start = realOrGiven(cwd);
    const repository = repositoryAt(start);
    if (repository) return { project: this.identify(repository.project), root: repository.root };
    const around = parentsOf(start).filter((folder) => !COMMON_FOLDERS.some((common) => isWithin(common, folder)));
    for (const root of [start, ...around]) {
      const project = this.identify(root);
      if (this.guarded().has(project) || existsSync(join(root, HOLDS_FILE))) return { project, root };
    }
    return { project: start, root: start };
  }

  /** Its own folder, its worktrees, and a new clone that stands where it once did. */
  treesOf(project: string): string[] {
    const formerly = this.ledger.state.projects.get(project)?.formerly ?? [];
    const clones = [project, ...formerly.filter((path) => this.succeeds(path, project))];
    return [...new Set(clones.flatMap((clone) => [clone, ...linkedWorktrees(clone)]))];
  }

  /** For the record of a launch or a hold. Undefined when the journal has it already. */
  newMark(project: string): ProjectMark | undefined {
    const inode = inodeOf(project);
    if (inode === undefined || this.isAt(project, project)) return undefined;
    return { inode, token: gitFolderOf(project) && newId(), origin: originOf(project) };
  }

  /** Follows each of these that is no longer where it was, as far as it can be found. */
  follow(projects: Iterable<string>): void {
    const listings = new Map<string, Map<string | undefined, string>>();
    for (const project of projects) {
      const found = this.isAt(project, project) ? undefined : this.search(project, listings);
      if (found) this.move(project, found);
      this.remember(found ?? project);
    }
  }

  /** Whether the folder at `path` is the one that the project's mark was taken of. */
  private isAt(project: string, path: string): boolean {
    const mark = this.ledger.state.projects.get(project)?.mark;
    if (!mark || inodeOf(path) !== mark.inode || !isFolderItself(path)) return false;
    return mark.inode !== '' || path === project;
  }

  private search(project: string, listings = new Map<string, Map<string | undefined, string>>()): string | undefined {
    const real = realOrGiven(project);
    const mark = this.ledger.state.projects.get(project)?.mark;
    // A link at the old path is all that there is to go by for a project from before marks.
    if (!mark) return real === project ? undefined : real;
    const isThere = (path: string | undefined): boolean =>
      path !== undefined && path !== project && this.isAt(project, path);
    const lead = [real, ...this.leads(project)].find(isThere);
    if (lead !== undefined || this.lost.has(mark)) return lead;
    const listing = listings.get(dirname(project)) ?? foldersByInode(dirname(project));
    listings.set(dirname(project), listing);
    if (isThere(listing.get(mark.inode))) return listing.get(mark.inode);
    this.lost.add(mark);
    return undefined;
  }

  private succeeds(path: string, project: string): boolean {
    const origin = this.ledger.state.projects.get(project)?.mark.origin;
    return origin !== undefined && originOf(path) === origin && isFolderItself(path) && !this.isAt(path, path);
  }

  /** The path by which the state knows the project at this folder. */
  private identify(folder: string): string {
    const { projects } = this.ledger.state;
    if (projects.size === 0 || this.isAt(folder, folder)) return folder;
    if (projects.has(folder)) {
      const found = this.search(folder);
      if (found) this.move(folder, found);
    }
    const [inode, token] = [inodeOf(folder), tokenOf(folder)];
    for (const [project, { mark, formerly }] of projects) {
      if (project === folder) continue;
      const isSameFolder = Boolean(inode) && mark.inode === inode;
      if (isSameFolder || (token !== undefined && mark.token === token)) return this.claim(project, folder);
      if (formerly.includes(folder) && this.guarded().has(project) && this.succeeds(folder, project)) return project;
    }
    if (this.guarded().has(folder)) this.remember(folder);
    return folder;
  }

  /** The folder has the project's inode or token: it is the project moved, a second mount of it, or a copy. */
  private claim(project: string, folder: string): string {
    const isSameFolder = this.isAt(project, folder);
    const original = this.isAt(project, project) ? project : isSameFolder ? undefined : this.search(project);
    if (original === undefined) {
      this.move(project, folder);
      this.remember(folder);
    } else if (isSameFolder) return project;
    // A copy must not pass for the project once the original is gone.
    else {
      const file = tokenFileOf(folder);
      if (file !== undefined) orElse(undefined, () => rmSync(file));
    }
    return folder;
  }

  private move(from: string, to: string): void {
    this.ledger.note({ kind: 'moved', project: to, ...movedFolder(from, to) });
  }

  /** Marks a folder that has none, or is new at this path. Only a guarded project gets a file in its git folder. */
  private remember(project: string): void {
    const { projects } = this.ledger.state;
    if (projects.has(project) && !this.isAt(project, project) && this.search(project)) return;
    const mark = isFolderItself(project) ? this.newMark(project) : undefined;
    if (mark) this.ledger.note({ kind: 'project', project, mark });
    const [file, token] = [tokenFileOf(project), projects.get(project)?.mark.token];
    if (!file || !token || tokenOf(project) === token || !this.guarded().has(project)) return;
    // In a read-only repository the inode has to do.
    orElse(undefined, () => {
      rmSync(file, { force: true });
      writeFileSync(file, `${token}\n`, { flag: 'wx' });
    });
  }
}
