// A project is known by its present path. When its folder moves, the state follows; the records keep what they said.
import { isWithin, withFolderMoved } from '../../platform/pure/paths.ts';
import type { CompiledHold } from '../types.ts';
import type { JournalRecord, PlacedHold, RecordOf } from './records.ts';
import type { State } from './state.ts';

/** The key in `openHolds` of the holds that bind every project. No path is like it. */
export const EVERYWHERE = '*';

/** The keys in `openHolds` of a hold whose record is of `project`: the projects that it binds, and that one. */
export function listedIn({ projects = [], everywhere }: PlacedHold, project: string): string[] {
  return everywhere ? [EVERYWHERE] : [...new Set([...projects, project])];
}

/** The project's path, and those that its older records have. */
export function pathsOf(state: State, project: string): string[] {
  return [project, ...(state.projects.get(project)?.formerly ?? [])];
}

/** A command stays held as it was written too, since a path in it may be another machine's. */
function movedHold(placed: PlacedHold, from: string, to: string): PlacedHold {
  const moved = withFolderMoved(placed, from, to);
  const [before, after] = [placed.compiled, moved.compiled] as (CompiledHold & { commands?: unknown[] })[];
  if (!before?.commands || !after?.commands) return moved;
  const commands = new Map([...after.commands, ...before.commands].map((each) => [JSON.stringify(each), each]));
  after.commands = [...commands.values()];
  return moved;
}

function moveFolder(state: State, { from, to }: RecordOf<'moved'>): void {
  const moved = (path: string): string => (isWithin(path, from) ? to + path.slice(from.length) : path);
  for (const hold of state.holds.values()) {
    hold.placed = { ...movedHold(hold.placed, from, to), reason: hold.placed.reason };
    hold.project = moved(hold.project);
  }
  for (const [project, holds] of [...state.openHolds]) {
    if (!isWithin(project, from)) continue;
    state.openHolds.delete(project);
    state.openHolds.set(moved(project), new Set([...(state.openHolds.get(moved(project)) ?? []), ...holds]));
  }
  for (const move of state.moves.values()) move.made = { ...move.made, project: moved(move.made.project) };
  for (const task of state.tasks.values()) task.project = moved(task.project);
  for (const past of state.past.values()) Object.assign(past, { project: moved(past.project), cwd: moved(past.cwd) });
  for (const instance of state.instances.values()) {
    const { launch } = instance;
    const [project, root, cwd] = [moved(launch.project), moved(launch.root), moved(launch.cwd)];
    instance.launch = { ...launch, project, root, cwd, stateFolders: launch.stateFolders.map(moved) };
  }
  const { team } = state;
  team.members = new Map([...team.members].map(([project, member]) => [moved(project), member]));
  if (team.all) team.all.except = team.all.except.map(moved);
  for (const [project, { mark, formerly }] of [...state.projects]) {
    if (!isWithin(project, from)) continue;
    state.projects.delete(project);
    state.projects.set(moved(project), { mark, formerly: [...formerly, project] });
  }
}

export function applyToProjects(state: State, record: JournalRecord): void {
  if (record.kind === 'moved') moveFolder(state, record);
  else if ('mark' in record && record.mark && record.project) {
    const formerly = state.projects.get(record.project)?.formerly ?? [];
    state.projects.set(record.project, { mark: { ...record.mark }, formerly });
  }
}
