import { EVERYWHERE } from '../../model/projects.ts';
import { type Hold, lookUp, type State } from '../../model/state.ts';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import { repositoryAt } from '../project.ts';

/** The project, and for a folder without git those above it that have holds: such a project takes in all below it. */
export function withEnclosing(state: State, project: string): string[] {
  const above = parentsOf(project).filter((folder) => state.openHolds.get(folder)?.size);
  return above.length > 0 && !repositoryAt(project) ? [project, ...above] : [project];
}

/** The open holds that bind the project's instances, or were placed by them. */
export function openHolds(state: State, project: string): Hold[] {
  const keys = [...withEnclosing(state, project), EVERYWHERE];
  return lookUp(state.holds, new Set(keys.flatMap((key) => [...(state.openHolds.get(key) ?? [])])));
}

/** The open holds, and those of the projects below the folder, which bind an instance where it acts in them. */
export function holdsAround(state: State, project: string, folder: string): Hold[] {
  const below = allOpenHolds(state).filter((hold) => projectsBoundBy(hold).some((each) => isWithin(each, folder)));
  const own = new Set(openHolds(state, project));
  // A list that is cut short keeps its end.
  return [...below.filter((hold) => !own.has(hold)), ...own];
}

/** A hold may be listed in several projects. */
export function allOpenHolds(state: State): Hold[] {
  return lookUp(state.holds, new Set([...state.openHolds.values()].flatMap((holds) => [...holds])));
}

export function projectsBoundBy({ placed, project }: Hold): string[] {
  return placed.projects ?? [project];
}
