// What a branch changes, as the changes to files that would bring it about.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, Failure } from '../../platform/failure.ts';
import type { FileOperation } from '../../policy/types.ts';
import { paced } from '../pace.ts';
import { commitOf, git } from './at-ref.ts';

/** Room for about a million changed files. */
const LIMITS = { timeout: 60_000, maxBuffer: 200 * 1024 * 1024 };
/** A record of `git diff-tree -z`: both modes, both objects and the path. */
const RECORD = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g;
const ABSENT = /^0+$/;
const SUBMODULE = '160000';

export interface BranchChange {
  /** From the root of the repository. */
  path: string;
  operations: FileOperation[];
  /** Set for a submodule whose commits are not here. */
  isUnlisted?: boolean;
}

async function answer(root: string, ...args: string[]): Promise<string | undefined> {
  return (await git(root, args, LIMITS)).output?.toString().trim();
}

async function mergeBase(root: string, ref: string): Promise<string> {
  const commit = await commitOf(root, ref);
  if (!(await answer(root, 'rev-parse', '-q', '--verify', 'HEAD^{commit}')))
    throw new Failure(`this branch has no commit to compare with ${ref}; commit first`, EXIT.usage);
  const base = await answer(root, 'merge-base', commit, 'HEAD');
  if (base === commit) return base;
  if ((await answer(root, 'rev-parse', '--is-shallow-repository')) === 'false') {
    if (base) return base;
    throw new Failure(`HEAD has no history in common with ${ref}; name the branch that it goes into`, EXIT.usage);
  }
  // A nearer common commit may lie behind a place where the history is cut off.
  if (base && (await answer(root, 'rev-list', '--max-parents=0', commit, 'HEAD', `^${base}`, '--')) === '') return base;
  const fix = 'run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`';
  throw new Failure(`this clone is too shallow to show where HEAD left ${ref}; ${fix}`, EXIT.usage);
}

/** Renames are not looked for, so that each is a deletion and a new file. No setting hides a submodule. */
function listChanges(root: string, from: string, to: string): ReturnType<typeof git> {
  return git(root, ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to, '--'], LIMITS);
}

async function listSubmodule(folder: string, from?: string, to?: string): Promise<Buffer | undefined> {
  if (!existsSync(join(folder, '.git'))) return undefined;
  const empty = await answer(folder, 'hash-object', '-t', 'tree', '/dev/null');
  return empty === undefined ? undefined : (await listChanges(folder, from ?? empty, to ?? empty)).output;
}

function operationsOf(oldMode: string, newMode: string, isSameContent: boolean): FileOperation[] {
  if (ABSENT.test(oldMode)) return ['create'];
  if (ABSENT.test(newMode)) return ['delete'];
  if (oldMode.slice(0, 2) !== newMode.slice(0, 2)) return ['delete', 'create'];
  if (oldMode === newMode) return ['write'];
  return isSameContent ? ['mode'] : ['write', 'mode'];
}

async function* changesIn(listing: Buffer, root: string, prefix: string): AsyncGenerator<BranchChange> {
  for await (const record of paced(listing.toString().matchAll(RECORD))) {
    const [oldMode, newMode, oldId, newId, name] = record.slice(1) as [string, string, string, string, string];
    const path = prefix + name;
    const operations = operationsOf(oldMode, newMode, oldId === newId);
    const [from, to] = [oldMode === SUBMODULE ? oldId : undefined, newMode === SUBMODULE ? newId : undefined];
    const isSubmodule = (from ?? to) !== undefined;
    const inner = isSubmodule ? await listSubmodule(join(root, path), from, to) : undefined;
    yield { path, operations, isUnlisted: isSubmodule && !inner };
    if (inner) yield* changesIn(inner, root, `${path}/`);
  }
}

/** The changes from the merge base with `ref` to HEAD, those within submodules included. */
export async function* branchChanges(root: string, ref: string): AsyncGenerator<BranchChange> {
  const { output, complaint } = await listChanges(root, await mergeBase(root, ref), 'HEAD');
  if (output) return yield* changesIn(output, root, '');
  const fix = complaint ? `in a partial clone, fetch them with \`git diff --raw ${ref}...HEAD\`` : 'name a nearer ref';
  throw new Failure(`cannot list the changes since ${ref} (${complaint || 'too many'}); ${fix}`, EXIT.usage);
}
