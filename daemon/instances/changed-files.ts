// Which files of a working tree have changed since a moment. Git names the candidates, and a baseline of what was
// uncommitted then, with the files' own times, tells them from what was there before.
// A path is its bytes as Latin-1 here, so that a name in any encoding leads back to its file.
import { hash } from 'node:crypto';
import { constants, lstatSync, readFileSync, type Stats } from 'node:fs';
import type { ChangedFiles, FileChange } from '../../client/views.ts';
import { parentsOf } from '../../platform/pure/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { recorded } from '../masking.ts';
import { paced } from '../pace.ts';
import { headOf, readOnlyGit, statusOf } from '../read-only-git.ts';

const MOST_LISTED = 1000;
/** Past this many uncommitted files, the rest are judged by their times alone. */
const MOST_REMEMBERED = 10_000;
const LARGEST_HASHED = 256 << 10;
const MOST_HASHED_BYTES = 16 << 20;
/** A file's time comes from a clock that may be one tick behind. */
const TICK_MS = 10;
const READ_NO_PIPE = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;

/** `stamp` changes with any write, and `digest` only with the content or the mode. A deleted file has neither. */
type FileState = { stamp?: string; digest?: string };

export interface Baseline {
  /** Absent before the first commit. */
  head?: string;
  uncommitted: [path: string, FileState][];
  isRough?: boolean;
}

const bytesOf = (root: string, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
const factsOf = (root: string, path: string): Stats | undefined =>
  orElse(undefined, () => lstatSync(bytesOf(root, path), { throwIfNoEntry: false }));
const stampOf = ({ ino, size, ctimeMs }: Stats): string => `${ino} ${size} ${ctimeMs}`;

function digestOf(root: string, path: string, facts: Stats): string | undefined {
  if (facts.isDirectory()) return 'folder';
  if (!facts.isFile() || facts.size > LARGEST_HASHED) return undefined;
  return orElse(undefined, () => {
    const content = readFileSync(bytesOf(root, path), { flag: READ_NO_PIPE as never });
    return `${facts.mode & constants.S_IXUSR} ${hash('sha256', content).slice(0, 16)}`;
  });
}

/** A missing file was deleted no later than the last change to the nearest folder above it. */
function lastChangeAbove(root: string, path: string): number {
  for (const folder of parentsOf(`/${path}`)) {
    const facts = factsOf(root, folder);
    if (facts) return facts.ctimeMs;
  }
  return Number.POSITIVE_INFINITY;
}

const entriesOf = (output: Buffer): string[] => output.toString('latin1').split('\0').slice(0, -1);

/** Each path that differs from HEAD, and whether HEAD has it. */
async function uncommittedIn(root: string): Promise<Map<string, boolean>> {
  const status = await statusOf(root, '-z', '--no-renames', '--untracked-files=all');
  const paths = new Map<string, boolean>();
  for await (const entry of paced(entriesOf(status))) {
    const path = entry.slice(3);
    paths.set(path, paths.get(path) || !/^(\?\?|A.| A)/.test(entry));
  }
  return paths;
}

/** Each path that differs between two commits, and whether the first has it. */
async function committedIn(root: string, from?: string, to?: string): Promise<Map<string, boolean>> {
  const paths = new Map<string, boolean>();
  if (from && to && from !== to) {
    const entries = entriesOf(
      await readOnlyGit(root, ['diff-tree', '-r', '-z', '--no-renames', '--name-status', from, to]),
    );
    for (let at = 0; at < entries.length; at += 2) paths.set(entries[at + 1] as string, entries[at] !== 'A');
  } else if (from !== to) {
    const only = (from ?? to) as string;
    for (const path of entriesOf(await readOnlyGit(root, ['ls-tree', '-r', '-z', '--name-only', only])))
      paths.set(path, !to);
  }
  return paths;
}

/** `isUntouched` says whether the agent is known to have changed nothing yet. What has changed `since` is left out. */
export async function takeBaseline(root: string, since: number, isUntouched: () => boolean): Promise<Baseline> {
  const [head, paths] = await Promise.all([headOf(root), uncommittedIn(root)]);
  const baseline: Baseline = { head, uncommitted: [] };
  let hashed = 0;
  for await (const path of paced(paths.keys())) {
    const facts = factsOf(root, path);
    if (!facts) {
      if (isUntouched() || lastChangeAbove(root, path) < since - TICK_MS) baseline.uncommitted.push([path, {}]);
      else baseline.isRough = true;
    } else if (baseline.uncommitted.length >= MOST_REMEMBERED) baseline.isRough = true;
    else if (facts.ctimeMs < since - (isUntouched() ? 0 : TICK_MS)) {
      const digest = hashed < MOST_HASHED_BYTES ? digestOf(root, path, facts) : undefined;
      if (digest) hashed += facts.size;
      baseline.uncommitted.push([path, { stamp: stampOf(facts), digest }]);
    }
  }
  return baseline;
}

/** The changed files, committed or not. A file that is as it was has not changed, whatever git now calls it. */
export async function changesSince(
  root: string,
  baseline: Baseline,
  since: number,
  until = Number.POSITIVE_INFINITY,
): Promise<ChangedFiles> {
  const [committed, uncommitted] = await Promise.all([
    headOf(root).then((head) => committedIn(root, baseline.head, head)),
    uncommittedIn(root),
  ]);
  const before = new Map(baseline.uncommitted);
  const changeOf = (path: string, facts: Stats | undefined): FileChange['change'] | undefined => {
    const seen = before.get(path);
    const existed = seen ? seen.stamp !== undefined : (committed.get(path) ?? uncommitted.get(path));
    if (!facts) return existed ? 'deleted' : undefined;
    if (!seen && facts.ctimeMs < since - TICK_MS && !(existed && facts.isDirectory())) return undefined;
    if (!existed) return 'added';
    const isSame = seen?.stamp === stampOf(facts) || (seen?.digest && seen.digest === digestOf(root, path, facts));
    return isSame ? undefined : 'modified';
  };
  const listed: FileChange[] = [];
  let { isRough } = baseline;
  let count = 0;
  for await (const path of paced(new Set([...committed.keys(), ...uncommitted.keys(), ...before.keys()]))) {
    const facts = factsOf(root, path);
    const change = changeOf(path, facts);
    if (!change) continue;
    // The folder above a missing file may have changed for another reason, so that file stays in the list.
    const isLater = Math.floor(facts?.ctimeMs ?? lastChangeAbove(root, path)) > until;
    if (isLater) isRough = true;
    if (!(isLater && facts) && count++ < MOST_LISTED)
      listed.push({ path: recorded(Buffer.from(path, 'latin1').toString()), change });
  }
  return { count, listed: listed.sort((a, b) => (a.path < b.path ? -1 : 1)), isRough };
}
