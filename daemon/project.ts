import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realOrGiven } from '../platform/files.ts';

export interface Place {
  /** Shared by all worktrees of a repository. */
  project: string;
  /** The working tree at hand. */
  root: string;
}

function projectAt(root: string): string | undefined {
  const marker = join(root, '.git');
  try {
    if (statSync(marker).isDirectory()) return existsSync(join(marker, 'HEAD')) ? root : undefined;
    const named = /^gitdir: (.+)/.exec(readFileSync(marker, 'utf8'))?.[1];
    if (!named) return undefined;
    const own = resolve(root, named);
    if (!existsSync(join(own, 'commondir'))) return root;
    const common = realOrGiven(resolve(own, readFileSync(join(own, 'commondir'), 'utf8').trim()));
    return basename(common) === '.git' ? dirname(common) : common;
  } catch {
    return undefined;
  }
}

/** Reads git's own files and never runs it, so that no configuration can change the answer. */
export function placeOf(cwd: string): Place {
  const start = realOrGiven(cwd);
  for (let root = start; ; root = dirname(root)) {
    const project = existsSync(join(root, '.git')) ? projectAt(root) : undefined;
    if (project) return { project, root };
    if (root === dirname(root)) return { project: start, root: start };
  }
}
