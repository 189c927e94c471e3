// What a stored hold that cannot be read means to the instances of other projects.
import type { PlacedHold } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import { readStoredHold, STORED_VERSION, type StoredHold } from '../../policy/holds/stored-hold.ts';

/** Undefined for a hold that can be read. */
export function whyUnreadable({ id, compiled }: PlacedHold): string | undefined {
  try {
    readStoredHold(id, compiled);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The hold itself if it can be read. Otherwise nobody knows what it names, so it holds all that is done in `trees`. */
export function readableOrWhole(placed: PlacedHold, trees: string[]): PlacedHold {
  const why = whyUnreadable(placed);
  if (why === undefined) return placed;
  const text = `anything in ${placed.root}, because ${why}`;
  const compiled: StoredHold = {
    v: STORED_VERSION,
    summary: [text],
    holdsFiles: true,
    hostnames: [],
    commands: [],
    hosts: [],
    tools: [],
    paths: trees.map((path) => ({ kind: 'change', path })),
    lines: [{ text, parts: [], clue: '' }],
  };
  return { ...placed, compiled };
}
