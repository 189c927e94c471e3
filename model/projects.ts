// A project is known by its present path. When its folder moves, the state follows; the records keep what they said.
import { isWithin, withFolderMoved } from '../platform/pure/paths.ts';
import type { CompiledHold } from './hold.ts';
import type { JournalRecord, PlacedHold, RecordOf } from './records.ts';
import { KINDS, type Kind, type Relocation, type State, type Things } from './state.ts';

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

function movedPath(path: string, { from, to }: Relocation): string {
  return isWithin(path, from) ? to + path.slice(from.length) : path;
}

/** The path, and every one that may have become it. */
export function earlierPaths({ relocations }: State, path: string): string[] {
  const paths = new Set([path]);
  for (const { from, to } of relocations.toReversed())
    for (const each of [...paths]) paths.add(movedPath(each, { from: to, to: from }));
  return [...paths];
}

export const RELOCATE: { [K in Kind]: (thing: Things[K], how: Relocation) => void } = {
  holds(hold, how) {
    hold.placed = { ...movedHold(hold.placed, how.from, how.to), reason: hold.placed.reason };
    hold.project = movedPath(hold.project, how);
  },
  moves(move, how) {
    const { project, worktree } = move.made;
    move.made = { ...move.made, project: movedPath(project, how), worktree: worktree && movedPath(worktree, how) };
  },
  instances(instance, how) {
    const { launch, lastSeen } = instance;
    const moved = (path: string): string => movedPath(path, how);
    const [project, root, cwd] = [moved(launch.project), moved(launch.root), moved(launch.cwd)];
    instance.launch = { ...launch, project, root, cwd, stateFolders: launch.stateFolders.map(moved) };
    if (lastSeen?.worktree) instance.lastSeen = { ...lastSeen, worktree: moved(lastSeen.worktree) };
  },
  tasks(task, how) {
    task.project = movedPath(task.project, how);
  },
};

function moveFolder(state: State, { from, to }: RecordOf<'moved'>): void {
  const how = { from, to };
  const moved = (path: string): string => movedPath(path, how);
  const relocate = <K extends Kind>(kind: K): void => {
    for (const thing of state[kind].kept.values()) RELOCATE[kind](thing as Things[K], how);
  };
  KINDS.forEach(relocate);
  state.relocations.push(how);
  for (const [project, holds] of [...state.openHolds]) {
    if (!isWithin(project, from)) continue;
    state.openHolds.delete(project);
    state.openHolds.set(moved(project), new Set([...(state.openHolds.get(moved(project)) ?? []), ...holds]));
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
