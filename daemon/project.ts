// What the disk says about a project. It reads git's own files and never runs it, so no configuration changes an answer.
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { ProjectMark } from '../model/records.ts';
import { realOrGiven } from '../platform/files.ts';
import { parentsOf } from '../platform/pure/paths.ts';
import { orElse } from '../platform/system/facts.ts';

const MAX_GIT_FILE_BYTES = 1 << 20;
const LONGEST_CHECKOUT_MS = 600_000;

export interface WorkingTree {
  /** Shared by all worktrees of a repository. */
  project: string;
  /** Its top folder. */
  root: string;
}

/** A FIFO in the place of one of git's files must not stall the daemon. */
function textOf(file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  return orElse(undefined, () => {
    const facts = statSync(file, { throwIfNoEntry: false });
    return facts?.isFile() && facts.size < MAX_GIT_FILE_BYTES ? readFileSync(file, 'utf8').trim() : undefined;
  });
}

/** The git folder of the working tree at `root`. */
function ownGitFolder(root: string): string | undefined {
  const marker = join(root, '.git');
  if (!existsSync(marker)) return undefined;
  if (existsSync(join(marker, 'HEAD'))) return marker;
  const named = textOf(marker)?.match(/^gitdir: (.+)/)?.[1];
  return named === undefined ? undefined : resolve(root, named);
}

function projectAt(root: string): string | undefined {
  const own = ownGitFolder(root);
  const named = own && textOf(join(own, 'commondir'));
  if (!own || named === undefined) return own && root;
  const common = realOrGiven(resolve(own, named));
  return basename(common) === '.git' ? dirname(common) : common;
}

/** The repository around a folder that is free of links. */
export function repositoryAt(folder: string): WorkingTree | undefined {
  for (const root of [folder, ...parentsOf(folder)]) {
    const project = projectAt(root);
    if (project) return { project, root };
  }
  return undefined;
}

/** Undefined for a project without git. A bare repository with worktrees is its own git folder. */
export function gitFolderOf(project: string): string | undefined {
  const isBare = (): boolean => ['HEAD', 'worktrees'].every((name) => existsSync(join(project, name)));
  return ownGitFolder(project) ?? (isBare() ? project : undefined);
}

function inGitFolder(project: string, name: string): string | undefined {
  const git = gitFolderOf(project);
  return git && join(git, name);
}

export const worktreesFolderOf = (project: string): string | undefined => inGitFolder(project, 'worktrees');
export const tokenFileOf = (project: string): string | undefined => inGitFolder(project, 'agency-hold-id');

export function linkedWorktrees(project: string): string[] {
  const folder = worktreesFolderOf(project);
  if (!folder || !existsSync(folder)) return [];
  return orElse([], () => readdirSync(folder)).flatMap((name) => {
    const marker = textOf(join(folder, name, 'gitdir'));
    return marker ? realOrGiven(dirname(resolve(folder, name, marker))) : [];
  });
}

/** `git worktree add` locks the worktree until it has checked it out, and writes the index last. */
export function isBeingMade(worktree: string): boolean {
  const own = ownGitFolder(worktree);
  return own === undefined || (existsSync(join(own, 'locked')) && !existsSync(join(own, 'index')));
}

/** A clone's first checkout writes the holds file before the files that it holds. An old lock was left by a crash. */
export function isBeingCloned(root: string): boolean {
  const own = ownGitFolder(root);
  if (own === undefined || existsSync(join(own, 'index'))) return false;
  const lock = orElse(undefined, () => statSync(join(own, 'index.lock')));
  return lock !== undefined && Date.now() - lock.mtimeMs < LONGEST_CHECKOUT_MS;
}

/** Undefined when none is checked out. */
export function branchOf(root: string): string | undefined {
  const own = ownGitFolder(root);
  // With reftable, HEAD is a stub that names `.invalid`, and no real branch starts with a dot.
  return own && textOf(join(own, 'HEAD'))?.match(/^ref: refs\/heads\/([^.].*)/)?.[1];
}

/** Empty where the file system keeps no birth times, since an inode's number alone is soon another folder's. */
export function inodeOf(project: string): string | undefined {
  const facts = orElse(undefined, () =>
    statSync(gitFolderOf(project) ?? project, { bigint: true, throwIfNoEntry: false }),
  );
  if (!facts?.isDirectory()) return undefined;
  return facts.birthtimeNs === 0n ? '' : `${facts.ino}:${facts.birthtimeNs}`;
}

export function tokenOf(project: string): ProjectMark['token'] {
  return textOf(tokenFileOf(project));
}

export function originOf(project: string): ProjectMark['origin'] {
  const url = textOf(inGitFolder(project, 'config'))?.match(/^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.*)/m)?.[1];
  // A runner's URL has a new password for each job.
  const plain = url?.trim().replace(/\/\/[^/]*@/, '//');
  return plain && hash('sha256', plain).slice(0, 16);
}
