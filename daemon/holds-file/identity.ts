// Which of the daemon's holds an entry stands for. Ids are unique in a daemon, but two clones on one machine share a
// file's ids, and an edited entry keeps its id. Such an entry gets an alias, and the hold that it was stays as it is.

import { hash } from 'node:crypto';
import { pathsOf } from '../../model/projects.ts';
import { type Hold, isIdTaken, type State } from '../../model/state.ts';
import { type FileHold, type Substance, substanceOf } from './format.ts';
import { portableForm } from './portable.ts';

export function aliasOf(project: string, entry: Substance & { id: string }): string {
  return hash('sha256', JSON.stringify([project, entry.id, substanceOf(entry)])).slice(0, 20);
}

const projectsOf = ({ project, placed }: Hold): string[] => [...new Set([project, ...(placed.projects ?? [])])];

/** The ids that an export may have given the hold. An alias was made from the path that the project had then. */
export function aliasesOf(state: State, hold: Hold): string[] {
  const form = { id: hold.placed.id, ...portableForm(hold) };
  return projectsOf(hold).flatMap((project) => pathsOf(state, project).map((path) => aliasOf(path, form)));
}

export function isHoldFor(hold: Hold, project: string, entry: FileHold): boolean {
  return projectsOf(hold).includes(project) && substanceOf(portableForm(hold)) === substanceOf(entry);
}

export function localId(state: State, project: string, entry: FileHold): string {
  return isIdTaken(state, entry.id) ? aliasOf(project, entry) : entry.id;
}
