import type { Whereabouts } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import { branchOf, repositoryAt } from '../project.ts';

/**
 * Where an instance works now. Some hosts enter a worktree after their launch, so `cwd`, the folder of what the agent
 * is doing, counts if it is in the same project.
 */
export function whereaboutsOf({ launch, lastSeen }: Instance, cwd?: string): Whereabouts {
  const place = cwd === undefined ? undefined : repositoryAt(cwd);
  const worktree = place?.project === launch.project ? place.root : (lastSeen?.worktree ?? launch.root);
  return { worktree, branch: branchOf(worktree) };
}
