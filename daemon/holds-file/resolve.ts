// Resolves a merge conflict in the holds file, by keeping every hold and every release of both sides.
import { join } from 'node:path';
import { Failure } from '../../platform/failure.ts';
import { withEntry, withRelease } from './edit.ts';
import { HOLDS_FILE, substanceOf } from './format.ts';
import { parseHoldsFile } from './parse.ts';
import { readHoldsText, writeHoldsFile } from './store.ts';

const CONFLICT = /^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?/gms;

export function resolveConflict(root: string): void {
  const text = readHoldsText(root);
  if (text === undefined || text.search(CONFLICT) < 0) return;
  const name = join(root, HOLDS_FILE);
  const ours = parseHoldsFile(text.replace(CONFLICT, '$1'), `${name} (our side)`);
  const theirs = parseHoldsFile(text.replace(CONFLICT, '$2'), `${name} (their side)`);
  let merged = { ...theirs, ...ours };
  if (theirs.version > ours.version) merged.version = theirs.version;
  for (const entry of theirs.holds) {
    const own = merged.holds.find(({ id }) => id === entry.id);
    if (!own) merged = withEntry(merged, entry);
    else if (substanceOf(own) !== substanceOf(entry)) {
      throw new Failure(`${name}: the two sides differ on what ${entry.id} holds; resolve the conflict by hand`);
    } else if (entry.released) merged = withRelease(merged, entry.id, entry.released);
  }
  writeHoldsFile(root, merged);
}
