// Which packages of a JavaScript project a command acts on, and their scripts.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { field, listField, readJson, readYaml, textField } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn, optionValues } from '../../grammar/options.ts';
import { findUp, pathOf } from '../../grammar/targets.ts';
import { known, textOf } from '../../grammar/words.ts';

export interface Package {
  folder: string;
  manifest: unknown;
}

const MOST_FOLDERS = 2000;
const LONGEST_PATTERN = 512;
const PNPM_WORKSPACE = 'pnpm-workspace.yaml';

export function packageAt(line: CommandLine, folder: string): Package {
  return { folder, manifest: readJson(line, posix.join(folder, 'package.json')) };
}

export function scriptOf({ manifest }: Package, name: string): string | undefined {
  return textField(manifest, 'scripts', name);
}

function workspacePatterns(line: CommandLine, folder: string): string[] {
  const workspaces = field(packageAt(line, folder).manifest, 'workspaces');
  const pnpm = readYaml(line, posix.join(folder, PNPM_WORKSPACE));
  return [...listField(workspaces), ...listField(workspaces, 'packages'), ...listField(pnpm, 'packages')]
    .filter((pattern): pattern is string => typeof pattern === 'string' && pattern.length <= LONGEST_PATTERN)
    .map((pattern) => pattern.replace(/^(!?)\.\//, '$1').replace(/\/$/, ''));
}

function workspaceRoot(line: CommandLine, start: string): string | undefined {
  for (let folder = start; ; folder = posix.dirname(folder)) {
    if (workspacePatterns(line, folder).length > 0) return folder;
    if (folder === '/') return undefined;
  }
}

function members(line: CommandLine, root: string): Package[] | undefined {
  const patterns = workspacePatterns(line, root);
  const wanted = patterns.filter((pattern) => pattern !== '' && !pattern.startsWith('!'));
  const isMember = picomatch(wanted, { ignore: patterns.flatMap((each) => (/^!./.test(each) ? each.slice(1) : [])) });
  const ways = wanted.flatMap((pattern) => pattern.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/')));
  const leadsToMember = picomatch(ways.filter(Boolean));
  const folders = [''];
  for (const at of folders) {
    if (folders.length > MOST_FOLDERS) return undefined;
    for (const name of line.world.readFolder(posix.join(root, at)) ?? []) {
      const path = posix.join(at, name);
      const leads = name !== 'node_modules' && leadsToMember(path);
      if (leads && line.world.lstat(posix.join(root, path))?.kind === 'folder') folders.push(path);
    }
  }
  const found = folders.filter((path) => path && isMember(path)).map((path) => packageAt(line, posix.join(root, path)));
  return found.filter(({ manifest }) => manifest !== undefined);
}

function isChosen(line: CommandLine, { folder, manifest }: Package, selector: string): boolean {
  const name = textField(manifest, 'name');
  const path = pathOf(line, known(selector.replace(/^\{(.*)\}$/, '$1')));
  const byName = picomatch(selector);
  if (name && (byName(name) || (line.call.program === 'pnpm' && byName(name.replace(/^@.*\//, ''))))) return true;
  return path !== undefined && (folder === path || picomatch([path, `${path}/*`])(folder));
}

/** Undefined when that cannot be told, as for a selector that follows dependencies or git history. */
export function chosenPackages(line: CommandLine): Package[] | undefined {
  if (line.cwd === undefined) return undefined;
  const nearest = findUp(line.world, line.cwd, 'package.json') ?? line.cwd;
  const selectors = optionValues(line.options, '--workspace').map(textOf);
  const inRoot = isOn(line.options, '--workspace-root', '--include-workspace-root');
  const several = selectors.length > 0 || isOn(line.options, '--workspaces');
  if (!several && !isOn(line.options, '--workspace-root')) return [packageAt(line, nearest)];
  const root = workspaceRoot(line, nearest);
  if (root === undefined) return [packageAt(line, nearest)];
  if (selectors.some((selector) => !selector || selector.length > LONGEST_PATTERN || /^!|\.\.\.|\[/.test(selector)))
    return undefined;
  const chosen = (several ? members(line, root) : [])?.filter(
    (member) => selectors.length === 0 || selectors.some((selector) => selector && isChosen(line, member, selector)),
  );
  return chosen && (inRoot ? [packageAt(line, root), ...chosen] : chosen);
}
