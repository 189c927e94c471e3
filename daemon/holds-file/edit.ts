// Changes to a holds document. Each leaves the other entries where and as they are, so that git can merge them.
import { type FileHold, type HoldsDocument, NEWEST_VERSION, type ReleaseMark } from './format.ts';

/** In the order of the ids, not at the end, where every branch's additions would collide. */
export function withEntry(document: HoldsDocument, entry: FileHold): HoldsDocument {
  const next = document.holds.findIndex(({ id }) => id > entry.id);
  const version = entry.kind === 'read' ? NEWEST_VERSION : document.version;
  return { ...document, version, holds: document.holds.toSpliced(next < 0 ? document.holds.length : next, 0, entry) };
}

/** The mark goes right after the id, away from the lines that a neighbour's arrival changes. */
export function withRelease(document: HoldsDocument, id: string, released: ReleaseMark): HoldsDocument {
  const mark = (entry: FileHold): FileHold => Object.assign({ id, released }, entry);
  return { ...document, holds: document.holds.map((entry) => (entry.id === id ? mark(entry) : entry)) };
}
