// Which of the daemon's holds an entry stands for. Ids are unique in a daemon, but two clones on one machine share a
// file's ids, and an edited entry keeps its id. Such an entry gets an alias, and the hold that it was stays as it is.

import { createHash } from 'node:crypto';
import { pathsOf } from '../../policy/state/projects.ts';
import type { Hold, State } from '../../policy/state/state.ts';
import { type FileHold, substanceOf } from './format.ts';
import { portableForm } from './portable.ts';

export function aliasOf(project: string, entry: Pick<FileHold, 'id' | 'kind' | 'value' | 'cwd'>): string {
  return createHash('sha256')
    .update(JSON.stringify([project, entry.id, substanceOf(entry)]))
    .digest('hex')
    .slice(0, 20);
}

/** A snapshot: take a new one after the state has changed. */
export function holdFinder(state: State, project: string): (entry: FileHold) => Hold | undefined {
  const known = new Map<string, Hold>();
  // An alias was made from the path that the project had then.
  const aliases = (entry: Parameters<typeof aliasOf>[1]): string[] =>
    pathsOf(state, project).map((path) => aliasOf(path, entry));
  for (const hold of state.holds.values()) {
    if (hold.project !== project && !hold.placed.projects?.includes(project)) continue;
    const form = { id: hold.placed.id, ...portableForm(hold) };
    for (const id of [form.id, ...aliases(form)]) known.set(id + substanceOf(form), hold);
  }
  return (entry) => [entry.id, ...aliases(entry)].map((id) => known.get(id + substanceOf(entry))).find(Boolean);
}

export function localId(state: State, project: string, entry: FileHold): string {
  const { id } = entry;
  const isTaken =
    [state.holds, state.moves, state.instances, state.past].some((things) => things.has(id)) ||
    id.startsWith('built-in');
  return isTaken ? aliasOf(project, entry) : id;
}
