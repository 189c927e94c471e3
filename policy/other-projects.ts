// Examines a subject once for the actor's own holds, and once for each other project that it acts in or on.
import { dirname } from 'node:path';
import { isWithin } from '../platform/pure/paths.ts';
import type { Attempt, Case, Holds, IndexedHolds } from './attempt.ts';
import { treeAround } from './effects/worktrees.ts';
import { conclude } from './examine.ts';
import type { StoredHold } from './holds/stored-hold.ts';
import { namedPaths } from './match/reach.ts';
import type { Examination, Layer, Match, ProjectArea, Reached, Subject } from './types.ts';

const NOWHERE: ProjectArea = { roots: [], places: new Map(), takesUnknown: false };
/** The programs that some holds may match. The gate keeps the other answer, with the file's identity. */
const mayMatch = new WeakMap<IndexedHolds, Set<string>>();

export async function examineEverywhere(subject: Subject, given: Case): Promise<Examination> {
  const { layer, explain, inside, process, hasWire, missesReads, refusesDoubt } = given.attempt;
  const { own, others, examine } = given.holds;
  const { places } = given;
  // With nothing held, a launch does not wait for the parser.
  if (subject.layer === 'exec' && subject.launch && own.holds.length + others.size === 0) return conclude([]);
  const options = { explain, missesReads, enforces: layer === 'tool' };
  let found = await examine(own, subject, { ...options, inside, hasWire: hasWire && !refusesDoubt });
  const reached = found.reached ?? reachedBy(subject, others.size > 0 ? process : undefined);
  const located = await places.locate(reached, others.size > 0);
  for (const [project, holds] of others) {
    const roots = places.treesOf(project);
    const within: ProjectArea = { roots, places: new Map(), takesUnknown: false };
    const isIn = new Map<string, boolean>();
    for (const [path, place] of located) {
      const answer = isIn.get(place.project) ?? places.withEnclosing(place.project).includes(project);
      isIn.set(place.project, answer);
      within.places.set(place.root, answer).set(path, answer);
    }
    const isThere = [...within.places.values()].includes(true);
    const isSwept = reached.swept.some((folder) => roots.some((root) => isWithin(root, folder)));
    if (isThere || isSwept || (subject.layer === 'file' && isOnHeldPath(subject.path, holds, roots, given))) {
      // A path in a tree is the project's even where no command has named it.
      for (const root of roots) if (!within.places.has(root)) within.places.set(root, true);
      found = joined(found, await examine(holds, subject, { ...options, within }));
    } else if (found.neverMatches && subject.layer === 'exec') {
      found = { ...found, neverMatches: await canNeverMatch(subject, holds, examine) };
    }
    // With no gate behind it, `cd "$repo" && git push` from above a project may be that project's held push.
    if (!reached.isUnknown || subject.layer !== 'text' || subject.mode === 'gate' || found.verdict === 'held') continue;
    const below = roots.find((root) => isWithin(dirname(root), subject.cwd));
    if (below === undefined) continue;
    const ifThere = await examine(holds, subject, { within: { ...within, takesUnknown: true } });
    found = joined(found, asDoubt(ifThere, below));
  }
  return found;
}

/** Where a subject acts when no command was read from it. */
function reachedBy(subject: Subject, process: Attempt['process']): Reached {
  const folders = process ? [process.cwd()] : 'cwd' in subject ? [subject.cwd] : [];
  const named =
    subject.layer === 'exec' ? namedPaths([subject.path, ...subject.argv.slice(1)], subject.cwd, subject.env) : [];
  return { folders, named, swept: [], isUnknown: false };
}

function joined(first: Examination, second: Examination): Examination {
  const isNew = ({ holdId, recognised }: Match): boolean =>
    !first.matches.some((match) => match.holdId === holdId && match.recognised === recognised);
  return conclude([...first.matches, ...second.matches.filter(isNew)], {
    ...first,
    tree: first.matches.length === 0 && second.matches.length > 0 ? second.tree : first.tree,
    watched: [...(first.watched ?? []), ...(second.watched ?? [])],
    doubts: [...first.doubts, ...second.doubts],
    neverMatches: first.neverMatches && second.neverMatches,
  });
}

function asDoubt(found: Examination, tree: string): Examination {
  const doubts = found.matches.map(({ holdId, recognised, place }) => ({
    reason: `\`${recognised}\` is held by ${holdId} if it acts in ${tree}, and where it acts is unknown`,
    place,
    holdIds: [holdId],
    seenBy: 'later layer' as const,
  }));
  return { ...found, matches: [], doubts: [...found.doubts, ...doubts] };
}

/** A path that is held outside its project binds only those who act from within the project. */
function isOnHeldPath(path: string, { set, holds }: IndexedHolds, trees: string[], { places, world }: Case): boolean {
  const isLinked = set.watch.links && (world.lstat(path)?.links ?? 0) > 1;
  const paths = holds.flatMap(({ compiled }) => (compiled as Partial<StoredHold>).paths ?? []);
  return paths.some(({ kind, path: held }) => {
    if (treeAround(held, trees) === undefined) return false;
    if (!isWithin(path, held)) return isLinked || isWithin(held, path);
    // A held delete of a folder leaves the work inside the repositories below it free.
    const root = kind === 'removal' ? places.repositoryAt(dirname(path))?.root : undefined;
    return root === undefined || isWithin(held, root);
  });
}

/** The gate may stop asking about a program only if no project's holds could match it. */
async function canNeverMatch(subject: Layer<'exec'>, holds: IndexedHolds, examine: Holds['examine']): Promise<boolean> {
  const known = mayMatch.get(holds) ?? new Set<string>();
  const key = [subject.file, subject.path, subject.argv[0]].join('\0');
  if (known.has(key)) return false;
  const { neverMatches } = await examine(holds, subject, { within: NOWHERE });
  if (!neverMatches) mayMatch.set(holds, known.add(key));
  return neverMatches;
}
