import { firstOf } from '../../model/phrases.ts';
import type { GitState } from '../../model/records.ts';
import { headOf, linesOrNone, statusOf } from '../read-only-git.ts';

const MOST_CHANGES = 1000;

/** Undefined outside a repository. What git cannot tell is left out. */
export async function readGitState(root: string): Promise<GitState | undefined> {
  const [head, [branch]] = await Promise.all([
    headOf(root).catch(() => undefined),
    linesOrNone(root, ['symbolic-ref', '--quiet', '--short', 'HEAD']).catch(() => []),
  ]);
  if (!head && !branch) return undefined;
  const changes = (await statusOf(root).then(String, () => '')).split('\n').filter(Boolean);
  return { head, branch, changes: firstOf(changes, MOST_CHANGES) };
}
