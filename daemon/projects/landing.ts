// Which projects a new hold belongs to: those that its steps act in or on.

import type { PlacedHold } from '../../model/records.ts';
import { parseText } from '../../parser/parse.ts';
import { flatten } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { HeldCommand, StoredHold } from '../../policy/holds/stored-hold.ts';
import type { Environment } from '../../policy/types.ts';
import { gitFolderOf } from '../project.ts';
import type { Projects } from './projects.ts';

/** A program is not the subject of its command, though a script is. */
function pathsNamedBy({ name, file, actions = [], wordPaths = {} }: HeldCommand): string[] {
  const targets = actions.flatMap((action) => Object.values(action.targets).flat());
  return [
    ...(name === undefined && file ? [file.path] : []),
    ...Object.values(wordPaths),
    ...targets.flatMap((target) => (target.kind === 'path' ? target.value : [])),
  ];
}

function foldersRunIn({ kind, value, cwd, compiled }: PlacedHold, env: Environment): string[] {
  const texts = (compiled.readAs ?? [{ kind, value }]).filter((spec) => spec.kind === 'command');
  const steps = texts.flatMap((spec) => flatten(parseText(spec.value, { cwd, env }).invocations));
  return steps.filter(({ role }) => role === 'program' || role === 'script').map((step) => step.cwd ?? cwd);
}

/** `home` is the project that the record will be of. */
export function landed(placed: PlacedHold, env: Environment, home: string, projects: Projects): PlacedHold {
  const { commands = [], paths = [] } = placed.compiled as Partial<StoredHold>;
  const isProject = (project: string): boolean => projects.guarded().has(project) || gitFolderOf(project) !== undefined;
  const projectAt = (path: string): string[] => [projects.placeOf(path).project].filter(isProject);
  const given = projectAt(placed.cwd)[0] ?? home;
  const running = foldersRunIn(placed, env).map((folder) => projectAt(folder)[0] ?? given);
  const named = [...commands.flatMap(pathsNamedBy), ...paths.map(({ path }) => path)]
    .flatMap(projectAt)
    .filter((project) => !isWithin(given, project));
  const elsewhere = [...running, ...named].filter((project) => project !== given);
  const staysToo = running.length === 0 || running.includes(given);
  const bound = [...new Set([...elsewhere, ...(staysToo ? [given] : [])])];
  return bound.length === 1 && bound[0] === home ? placed : { ...placed, projects: bound };
}
