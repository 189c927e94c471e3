// A ref that goes from one object to another, as the `git push` that would do it.
import type { Action, Target } from '../../grammar/action.ts';
import { actionsOf } from '../../grammar/summary.ts';
import { named } from '../../grammar/targets.ts';

export interface RefUpdate {
  ref: string;
  /** Object ids. Zeros stand for no ref, and undefined for an id that is not known. */
  from: string | undefined;
  to: string | undefined;
}

/** Runs a query in a repository that may have the objects. */
type Git = (...args: string[]) => string | undefined;

/** Telling a force takes up to three runs of git. Past this many updates it is not told. */
const MOST_COMPARED = 32;

const isNone = (id: string | undefined): boolean => id !== undefined && /^0+$/.test(id);

function kindOf({ ref, from, to }: RefUpdate, git: () => Git | undefined): 'plain' | 'delete' | 'force' | 'unclear' {
  if (isNone(to)) return 'delete';
  if (isNone(from) || (to !== undefined && from === to)) return 'plain';
  if (ref.startsWith('refs/tags/')) return 'force';
  const ask = git();
  if (!ask || from === undefined || to === undefined) return 'unclear';
  if (ask('merge-base', '--is-ancestor', from, to) !== undefined) return 'plain';
  // A repository that has the new commit has all its ancestors, unless it is shallow.
  const facts = ask('rev-parse', '--is-shallow-repository', '--verify', '--quiet', `${to}^{commit}`);
  return facts?.startsWith('false') ? 'force' : 'unclear';
}

/** One action for each kind of change. Where a force cannot be told, that is doubt only for a hold on forcing. */
export function pushesOf(updates: RefUpdate[], remote: Target[], git: Git): Action[] {
  let compared = 0;
  const kinds = updates.map((update) => kindOf(update, () => (compared++ < MOST_COMPARED ? git : undefined)));
  const push = (wanted: typeof kinds, flags: Record<string, boolean>, rest?: Partial<Action>): Action[] => {
    const ref = updates.filter((_, at) => wanted.some((kind) => kind === kinds[at])).map((each) => named(each.ref));
    return ref.length > 0 ? [actionsOf('git')('push', { remote, ref }, flags, rest)] : [];
  };
  return [
    ...push(['plain', 'unclear'], {}),
    ...push(['delete'], { delete: true }),
    ...push(['force'], { force: true }),
    ...push(['unclear'], { force: true }, { assumes: 'it drops commits' }),
  ];
}
