// `check --diff`: asks `decide` about each file that a branch changes.
import { basename, dirname, join } from 'node:path';
import type { HoldView, Verdict } from '../../client/views.ts';
import { Failure } from '../../platform/failure.ts';
import { realOrGiven } from '../../platform/files.ts';
import type { Subject } from '../../policy/types.ts';
import { branchChanges } from '../holds-file/changes.ts';
import type { Actor } from '../projects/hold-sets.ts';
import type { RequestContext } from './context.ts';
import { holdView } from './views.ts';

/** Each carries its hold, so the reply grows by about a kilobyte with each. */
const MAX_MATCHES = 50_000;
const UNLISTED_FIX = 'check out that submodule with its history';

export async function checkDiff(call: RequestContext, actor: Actor, root: string, ref: string): Promise<Verdict> {
  const found: Pick<Verdict, 'matches' | 'opaque'> = { matches: [], opaque: [] };
  const views = new Map<string, HoldView>();
  const realFolders = new Map<string, string>();
  const fromRoot = (text: string): string => text.replaceAll(`${root}/`, '');
  for await (const { path, operations, isUnlisted } of branchChanges(root, ref)) {
    if (call.peer.socket.destroyed) throw new Failure('the caller has gone');
    const file = join(root, path);
    const folder = realFolders.get(dirname(file)) ?? realOrGiven(dirname(file));
    realFolders.set(dirname(file), folder);
    // If the branch has made a held glob's folder a link, the hold has followed that link.
    const names = [...new Set([file, join(folder, basename(file))])];
    const subjects = names.flatMap((name) =>
      operations.map((operation): Subject => ({ layer: 'file', operation, path: name, isUnlisted })),
    );
    const { refused } = await call.core.binding.decide(actor, { layer: 'foresight', subjects: () => subjects });
    const place = { file, line: 1, column: 1 };
    for (const match of new Map(refused.toReversed().map((each) => [each.holdId, each])).values()) {
      const hold = call.state.holds.get(match.holdId);
      if (!hold) throw new Error(`hold ${match.holdId} is unknown`);
      if (found.matches.length === MAX_MATCHES)
        return { verdict: 'held', ...found, warnings: [`only the first ${MAX_MATCHES} held changes are listed`] };
      const view = views.get(match.holdId) ?? holdView(hold);
      views.set(match.holdId, view);
      const [recognised, why] = [fromRoot(match.recognised), fromRoot(match.why)];
      if (isUnlisted && !match.certain) found.opaque.push({ reason: `${why}; ${UNLISTED_FIX}`, place });
      else found.matches.push({ ...match, recognised, why, hold: view, path, place });
    }
  }
  return { verdict: found.matches.length > 0 ? 'held' : found.opaque.length > 0 ? 'opaque' : 'clear', ...found };
}
