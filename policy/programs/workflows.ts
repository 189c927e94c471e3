// A GitHub workflow goes by its file's name, its path, or the name inside it.
import { posix } from 'node:path';
import type { Target } from '../grammar/action.ts';
import { readYaml, textField } from '../grammar/inputs.ts';
import { findUp, named, unknownFact, type Where } from '../grammar/targets.ts';

/** The workflow under each name that it has. A number is known only to GitHub. */
export function workflowNames(where: Where, given: Target): Target[] {
  if (given.kind !== 'name') return [given];
  if (/^\d+$/.test(given.value)) return [given, unknownFact('only GitHub knows which workflow has that number')];
  const root = where.cwd && findUp(where.world, where.cwd, '.github');
  const folder = root && posix.join(root, '.github/workflows');
  const isFile = /\.ya?ml$/.test(given.value);
  const wanted = isFile ? posix.basename(given.value) : given.value.toLowerCase();
  const files = folder ? (isFile ? [wanted] : (where.world.readFolder(folder) ?? [])) : [];
  const others = files.flatMap((file) => {
    const name = textField(readYaml(where, `${folder}/${file}`), 'name');
    return name !== undefined && (isFile || name.toLowerCase() === wanted) ? [file, name, name.toLowerCase()] : [];
  });
  return [...new Set([given.value, wanted, ...others])].map(named);
}
