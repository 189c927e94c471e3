import type { GitState } from '../../model/records.ts';
import { readOnlyGit, withoutFilters } from './read-only-git.ts';

const MOST_CHANGES = 1000;

const git = (...args: Parameters<typeof readOnlyGit>): Promise<string> => readOnlyGit(...args).catch(() => '');
const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** Undefined outside a repository. The agent controls the repository's filters and monitor, so none of them runs. */
export async function readGitState(root: string): Promise<GitState | undefined> {
  const [head, branch] = await Promise.all([
    git(root, ['rev-parse', '--verify', '--quiet', 'HEAD']),
    git(root, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
  ]);
  if (!head && !branch) return undefined;
  const changes = await withoutFilters(root)
    .then((settings) => git(root, ['status', '--porcelain', '--ignore-submodules=dirty'], settings))
    .then(linesOf, () => []);
  const more = changes.length > MOST_CHANGES ? [`and ${changes.length - MOST_CHANGES} more`] : [];
  return {
    head: head.trim() || undefined,
    branch: branch.trim() || undefined,
    changes: [...changes.slice(0, MOST_CHANGES), ...more],
  };
}
