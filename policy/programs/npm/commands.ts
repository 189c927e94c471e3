// What npm, pnpm and yarn have in common: one family of actions, and the scripts and programs that they run.

import { posix } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import { shellWord } from '../../../platform/pure/quote.ts';
import type { Action, Delegation, ProgramCall, Reading, Target } from '../../grammar/action.ts';
import { type Finish, withTargets } from '../../grammar/engine.ts';
import { textField } from '../../grammar/inputs.ts';
import { type CommandLine, namesFolder, variable } from '../../grammar/line.ts';
import { isOn, lastOption, optionValue } from '../../grammar/options.ts';
import { EVERY, folderAt, named, nameTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { addArguments, addWords } from '../../grammar/undescribed.ts';
import { known, lookUp, textOf, unknown, written } from '../../grammar/words.ts';
import { ANY_PACKAGE } from '../any-package.ts';
import { chosenPackages, type Package, packageAt, scriptOf } from './workspaces.ts';

const SCRIPT_COMMANDS = ['test', 'start', 'stop', 'restart'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const LIFECYCLES: Record<string, string[]> = {
  publish: ['prepublishOnly', 'prepack', 'prepare', 'postpack', 'publish', 'postpublish'],
  pack: ['prepack', 'prepare', 'postpack'],
  version: ['preversion', 'version', 'postversion'],
  install: INSTALL_SCRIPTS,
  ci: INSTALL_SCRIPTS,
};
const ON_PACKAGES = ['install', 'uninstall', 'update', 'unpublish', 'deprecate'];

/** `name@version` as its halves. */
function splitSpec(spec: string): [string, string | undefined] {
  const [, name, version] = /^(@?[^@:]+)@(.+)$/s.exec(spec) ?? [];
  return [name ?? spec, version];
}

function scriptsRun(
  line: CommandLine,
  packages: Package[],
  names: string[],
  main?: string,
  args: Word[] = [],
): Delegation[] {
  const passed = args.map((word) => ` ${word.known ? shellWord(word.text) : '"$unknown_argument"'}`).join('');
  return packages.flatMap((each) =>
    names.flatMap((name): Delegation[] => {
      const body = scriptOf(each, name);
      const isMain = name === main;
      if (body === undefined || (!isMain && (line.purpose === 'hold' || isOn(line.options, '--ignore-scripts'))))
        return [];
      const file = posix.join(each.folder, 'package.json');
      const path = main === undefined ? 'branch' : 'main';
      return [
        { label: `the package script ${name}`, cwd: each.folder, file, path, text: body + (isMain ? passed : '') },
      ];
    }),
  );
}

function runProgram(
  line: CommandLine,
  action: Action,
  [program, ...args]: Word[],
  folders = [line.cwd],
): Partial<Reading> {
  const exec = withTargets({ ...action, verb: 'exec' }, {});
  const label = `the command that ${line.call.program} runs`;
  const shellText = isOn(line.options, '--shell-mode') ? line.options.operands.map(written).join(' ') : undefined;
  const call = optionValue(line.options, '--call') ?? (shellText === undefined ? undefined : known(shellText));
  const name = program?.known ? known(posix.basename(splitSpec(program.text)[0])) : program;
  const argv = call ? [known('sh'), known('-c'), call] : name && [name, ...args];
  if (!argv) return { actions: [exec] };

  // A hold is about the program, whichever runner starts it.
  const actions = line.purpose === 'hold' ? [] : [exec];
  return { actions, delegations: folders.map((cwd) => ({ label, cwd, path: 'main', argv })) };
}

function runScript(
  line: CommandLine,
  action: Action,
  packages: Package[] | undefined,
  words: Word[],
): Partial<Reading> {
  const [script, ...rest] = words;
  const run = withTargets({ ...action, verb: 'run' }, {});
  if (!script) return { actions: [run] };
  const args = rest[0] && textOf(rest[0]) === '--' && line.call.program !== 'npm' ? rest.slice(1) : rest;
  const name = textOf(script);
  const has = (each: string): boolean => packages?.some((one) => scriptOf(one, each) !== undefined) ?? false;
  const isReadable = packages?.some(({ manifest }) => manifest !== undefined);
  // pnpm and yarn run an installed program when no script has the name.
  if (name !== undefined && line.call.program !== 'npm' && isReadable && !has(name))
    return runProgram(line, action, words);
  const names = name === undefined ? [] : [`pre${name}`, name, `post${name}`];
  const around = line.purpose === 'hold' || isOn(line.options, '--ignore-scripts') ? [] : names;
  run.targets.script = [nameTarget(script), ...around.filter((each) => each !== name && has(each)).map(named)];
  addArguments(line, run, args);
  return { actions: [run], delegations: scriptsRun(line, packages ?? [], names, name, args) };
}

function packageName({ folder, manifest }: Package): Word {
  const name = textField(manifest, 'name');
  return name === undefined ? unknown(`the package in ${folder}`) : known(name);
}

function onPackages(line: CommandLine, action: Action, packages: Package[] | undefined): Action[] {
  const { operands } = line.options;
  const own = action.verb === 'unpublish' && line.purpose === 'attempt' && operands.length === 0;
  const specs = own
    ? (packages ?? []).map(packageName)
    : operands.slice(0, action.verb === 'deprecate' ? 1 : undefined);
  // Each package manager spells this option its own way. A hold that names a package is about that package.
  const isDev = action.verb === 'install' && isOn(line.options, '--save-dev', '--dev', '-D');
  if (isDev && (line.purpose === 'attempt' || operands.length === 0 || holdsAnyPackage(line)))
    action.qualifiers.push('for development');
  if (holdsAnyPackage(line)) return [withTargets(action, { package: EVERY })];
  if (specs.length === 0) return [withTargets(action, { package: own || isBareUpdate(line) ? EVERY : undefined })];
  const anyVersion = action.verb === 'install' ? unknownFact('it does not say which version it installs') : EVERY;
  return specs.map((spec) => {
    if (!spec.known)
      return withTargets(action, { package: unknownWord(spec.source), version: unknownWord(spec.source) });
    const [name, version] = splitSpec(spec.text);
    const unnamed = line.purpose === 'hold' ? undefined : anyVersion;
    return withTargets(action, { package: named(name), version: version ? named(version) : unnamed });
  });
}

/** `npm install <pkg>`, and `pnpm add`, which needs a package. */
function holdsAnyPackage({ verb, purpose, options: { operands }, call }: CommandLine): boolean {
  if (purpose !== 'hold' || verb !== 'install') return false;
  if (operands.length === 0) return call.args.some((word) => textOf(word) === 'add');
  return operands.some((word) => textOf(word) === ANY_PACKAGE);
}

function isBareUpdate({ verb, purpose }: CommandLine): boolean {
  return verb === 'update' && purpose === 'attempt';
}

/** `publish FOLDER` publishes that folder. A tarball does not say where it came from. */
function packagesOf(line: CommandLine): Package[] | undefined {
  const [operand] = line.verb === 'publish' ? line.options.operands : [];
  if (!operand) return chosenPackages(line);
  const folder = folderAt(line, operand);
  return folder ? [packageAt(line, folder)] : undefined;
}

function folderRole(line: CommandLine, packages: Package[] | undefined): Target[] {
  const chosen =
    namesFolder(line) ||
    lastOption(line.options, '--workspace') ||
    (line.verb === 'publish' && line.options.operands[0]);
  if (!chosen || (!packages && line.purpose === 'hold')) return [];
  if (!packages) return [unknownFact('it cannot be told which package it acts on')];
  return packages.map(({ folder }) => ({ kind: 'path', value: folder, deep: false }));
}

export const finishPackageCommand: Finish = (line, given) => {
  const { verb, options, purpose, call } = line;
  const packages = packagesOf(line);
  const action = withTargets(given, { folder: folderRole(line, packages) });
  // A hold on the bare program is about that program, not about its relatives.
  if (purpose === 'attempt' || verb === '') action.qualifiers.push(`with ${call.program}`);
  if (call.program === 'npm' && verb === 'publish' && !lastOption(options, '--dry-run')) {
    action.inert ||= textOf(variable(line, 'npm_config_dry_run', 'NPM_CONFIG_DRY_RUN')) === 'true';
  }
  if (verb === 'run') return runScript(line, action, packages, options.operands);
  if (SCRIPT_COMMANDS.includes(verb)) return runScript(line, action, packages, [known(verb), ...options.operands]);
  if (verb === 'exec' || verb === 'dlx') {
    const elsewhere = lastOption(options, '--workspace', '--workspaces')
      ? (packages?.map(({ folder }) => folder) ?? [undefined])
      : undefined;
    return runProgram(line, action, options.operands, elsewhere);
  }
  if (verb === 'version') addWords(action, options.operands);
  const runsScripts = options.operands.length === 0 ? verb !== 'version' : verb !== 'install';
  const delegations = runsScripts ? scriptsRun(line, packages ?? [], lookUp(LIFECYCLES, verb) ?? []) : [];
  return { actions: ON_PACKAGES.includes(verb) ? onPackages(line, action, packages) : [action], delegations };
};

/** pnpm and yarn take any word that is no command of theirs for a script. `at` is that word's place. */
export function withImplicitRun(call: ProgramCall, at: number, commands: string): ProgramCall {
  const name = textOf(call.args[at]);
  if (name === undefined || commands.split(/\s+/).includes(name)) return call;
  return { ...call, args: call.args.toSpliced(at, 0, known('run')) };
}
