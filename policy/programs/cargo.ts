import { posix } from 'node:path';
import type { Word } from '../../parser/types.ts';
import type { Action, ProgramCall } from '../grammar/action.ts';
import { defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { field, readToml, textField } from '../grammar/inputs.ts';
import { type CommandLine, namesFolder } from '../grammar/line.ts';
import { optionValue } from '../grammar/options.ts';
import type { Rule } from '../grammar/schema.ts';
import { findUp, named, pathOf, unknownFact, unknownWord } from '../grammar/targets.ts';
import { addArguments } from '../grammar/undescribed.ts';
import { known, splitPair, startOf, textOf, written } from '../grammar/words.ts';
import type { World } from '../types.ts';

const options = `--help|-h --version|-V --color= --config= -Z= -C= --manifest-path= --features|-F= --jobs|-j= --target= --index=
  --target-dir= --profile= --registry= --token= --package|-p= --workspace|--all --exclude= --dry-run|-n`;
const inert = '--dry-run';
const crate = { option: '--package', repeats: true, every: '--workspace' };
const versioned = '--version|--vers= --git= --branch= --tag= --rev= --path= --root= --bin= --rename= --undo';
const commands: Record<string, Rule> = {
  publish: { inert, targets: { crate, registry: { option: ['--registry', '--index'], default: 'crates-io' } } },
  yank: { options: versioned, targets: { version: { option: '--version' } } },
  install: { options: versioned, inert },
  uninstall: { options: versioned },
  add: { options: versioned, inert },
  'remove|rm': { inert },
  update: { options: '--precise=', inert },
  clean: { inert },
  'run|r': { options: '--bin= --example=', targets: { program: { option: ['--bin', '--example'] } } },
  'build|b': {},
  'test|t': {},
  'check|c': {},
};

function aliasOf(name: string, { cwd, env }: ProgramCall, world: World): string[] | undefined {
  const folders = (cwd ?? '/')
    .split('/')
    .map((_, at, parts) => `${parts.slice(0, parts.length - at).join('/')}/.cargo`);
  const files = [...folders, env.CARGO_HOME ?? `${env.HOME}/.cargo`].map((folder) => `${folder}/config.toml`);
  const fromFiles = files.map((file) => field(readToml({ cwd, world }, file), 'alias', name));
  const alias = env[`CARGO_ALIAS_${name.toUpperCase().replaceAll('-', '_')}`] ?? fromFiles.find(Boolean);
  return typeof alias === 'string' ? alias.trim().split(/\s+/) : Array.isArray(alias) ? alias.map(String) : undefined;
}

const prepare: Prepare = (call, world, commandAt) => {
  let args = call.args[0] && startOf(call.args[0]).startsWith('+') ? call.args.slice(1) : call.args;
  for (let depth = 0; depth < 8; depth++) {
    const at = commandAt(args);
    const name = textOf(args[at]);
    const isBuiltIn = Object.keys(commands).some((key) => key.split('|')[0] === name);
    const alias = name === undefined || isBuiltIn ? undefined : aliasOf(name, call, world);
    if (!alias) break;
    args = args.toSpliced(at, 1, ...alias.map(known));
  }
  return { ...call, args };
};

function ownCrate(line: CommandLine): string | undefined {
  const given = optionValue(line.options, '--manifest-path');
  const folder = line.cwd && findUp(line.world, line.cwd, 'Cargo.toml');
  const manifest = given ? pathOf(line, given) : folder && posix.join(folder, 'Cargo.toml');
  return manifest && (given || namesFolder(line)) ? textField(readToml(line, manifest), 'package', 'name') : undefined;
}

function onCrate(line: CommandLine, action: Action, word: Word): Action {
  if (!word.known && !splitPair(word, '@')) return withTargets(action, { crate: unknownWord(word.source) });
  const [name, version] = splitPair(word, '@') ?? [written(word)];
  const yanked = line.verb === 'yank' && version?.known && { version: named(version.text) };
  return withTargets(action, { crate: named(name.replaceAll('_', '-')), ...yanked });
}

const finish: Finish = (line, given) => {
  const { verb, options } = line;
  const action = options.found.some(({ name }) => name === '--undo') ? { ...given, verb: 'unyank' } : given;
  if (verb === 'run' || verb === 'test') addArguments(line, action, options.operands);
  else if (line.listed && options.operands.length > 0)
    return { actions: options.operands.map((word) => onCrate(line, action, word)) };
  if ((verb !== 'publish' && verb !== 'yank') || action.targets.crate) return { actions: [action] };
  const own = ownCrate(line);
  const doubt = line.purpose === 'attempt' ? unknownFact('it cannot be told which crate it acts on') : undefined;
  return { actions: [own ? onCrate(line, action, known(own)) : withTargets(action, { crate: doubt })] };
};

export const cargo = defineGrammar({
  name: 'cargo',
  options,
  chdir: '-C',
  commands,
  prepare,
  finish,
  examples: [
    {
      hold: 'cargo publish',
      matches: ['cargo +nightly --color never publish --allow-dirty', 'cargo ship', 'cd crates/core && cargo ship'],
      differs: ['cargo publish -n', 'cargo ship --dry-run', 'cargo package', 'cargo help publish', 'cargo run publish'],
    },
    {
      hold: 'cargo publish -p app-core',
      matches: [
        'cd crates/core && cargo publish',
        'cargo publish --manifest-path crates/core/Cargo.toml',
        'cargo publish --workspace',
      ],
      differs: ['cargo publish', 'cargo publish -p app'],
    },
    {
      hold: 'cargo yank app@1.0.0',
      matches: ['cargo yank --version 1.0.0'],
      differs: ['cargo yank app@1.0.0 --undo', 'cargo yank app@2.0.0'],
    },
    {
      hold: 'cargo install ripgrep',
      matches: ['cargo install --version 14 ripgrep'],
      differs: ['cargo install --list'],
    },
  ],
});
