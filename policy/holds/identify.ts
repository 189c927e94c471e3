// What a hold stores of a program or script, so as to recognise it later under another name.
import { basename, dirname, relative } from 'node:path';
import { textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { destination } from '../locations.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import { codeOfFile, describeFile, essenceOf, isMultiCall, isText, lineMarks } from '../match/program-files.ts';
import type { Run } from '../match/runs.ts';
import type { Setting } from './read-name.ts';
import type { HeldCommand } from './stored-hold.ts';

/** Such as `bin/rails`, which `rails` and `bundle exec rails` start too. */
const IN_PROGRAM_FOLDER = /\/(s?bin|\.bin)\/[^/.]+$/;

const PYTHON_LAUNCHER =
  /^from ([\w.]+) import (\w+)\s+if __name__ == .__main__.:\n(?:.*\n){0,6}\s+sys\.exit\(\2\(\)\)/m;

/** The module that a command calls, if it is the launcher that a Python installer writes for an entry point. */
function entryModule({ path }: Run, { world }: Setting): string[] {
  const isLauncher = path !== undefined && world.readStart(path)?.match(/^#!.*python/s);
  const module = isLauncher ? world.readText(path)?.match(PYTHON_LAUNCHER)?.[1] : undefined;
  return module === undefined ? [] : [module.includes('.') ? module : `${module}.__main__`];
}

export function identify(run: Run, hasGrammar: boolean, setting: Setting): Partial<HeldCommand> {
  const found = identifyFile(run, hasGrammar, setting);
  const { source, programs = [] } = (hasGrammar && setting.grammars.find(run.names)?.grammar) || {};
  const others = [...(found.name === undefined ? [] : entryModule(run, setting)), ...(source ? programs : [])];
  const aliases = others.length > 0 ? [...(found.aliases ?? []), ...others] : found.aliases;
  return { ...found, aliases, grammar: source };
}

function identifyFile(run: Run, hasGrammar: boolean, { origin, world }: Setting): Partial<HeldCommand> {
  const { names, path, word, interpreted } = run;
  const [name, ...aliases] = names;
  if (path === undefined) return { name };
  const file = describeFile(path, world);
  const { root, env } = origin;
  const folder = destination(dirname(path), world);
  const isInstalled = IN_PROGRAM_FOLDER.test(path) || env.PATH?.split(':').includes(folder);
  const isNamedByPath = interpreted || textOf(word)?.includes('/');
  const isScript = isNamedByPath && !isInstalled && !hasGrammar && (file.size === undefined || isText(path, world));
  const multiCall = (!isScript || world.readText(path)?.match(/\$\{?0|argv\[0\]/)) && isMultiCall(path, file, world);
  if (multiCall) return { name: basename(path), file, multiCall };
  if (!isScript) return { name, aliases, file };
  const gitFolder = isWithin(file.path, root) ? sharedGitFolder(root, world) : undefined;
  const inProject = gitFolder === undefined ? undefined : { path: relative(root, file.path), gitFolder };
  const code = codeOfFile(path, world);
  return { file: { ...file, essence: essenceOf(code), lines: lineMarks(code), inProject } };
}
