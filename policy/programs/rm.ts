import { posix } from 'node:path';
import type { Action, Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, withTargets } from '../grammar/engine.ts';
import type { CommandLine } from '../grammar/line.ts';
import { isOn } from '../grammar/options.ts';
import { findUp, pathTarget } from '../grammar/targets.ts';
import { known } from '../grammar/words.ts';

const shared = { family: 'rm', syntax: { abbreviations: true } } as const;

/** A hold with paths covers any removal of them. One with none, such as `rm -rf` or `shred`, covers that way of removing. */
function qualify(line: CommandLine, action: Action): void {
  if (line.call.program !== 'rm') action.qualifiers.push(line.call.program);
  if (line.purpose === 'hold' && action.targets.path && !action.inert) action.qualifiers = [];
}

/** The folders that lose all that `*` matches in them. */
function emptiedBy(paths: string[], { cwd, world }: CommandLine): Target[] {
  const removed = new Set(paths);
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  return [...folders].flatMap((folder): Target[] => {
    // With nothing to match, the shell leaves `*` as it is.
    if (removed.has(posix.join(folder, '*'))) return [{ kind: 'path', value: folder, deep: false }];
    if (removed.size < 2 && folder !== cwd) return [];
    const names = world.readFolder(folder)?.filter((name) => !name.startsWith('.')) ?? [];
    const isEmptied = names.length > 0 && names.every((name) => removed.has(posix.join(folder, name)));
    return isEmptied ? [{ kind: 'path', value: folder, deep: false }] : [];
  });
}

/** A hold on removing the project that it is placed in is about losing all of it, so each file in it stays free. */
const withWholeFolders: Finish = (line, action) => {
  qualify(line, action);
  const { purpose, cwd, call, world } = line;
  const targets = action.targets.path ?? [];
  if (!isOn(line.options, '--recursive') || targets.length === 0) return {};
  const trees = targets.flatMap((target) => (target.kind === 'path' ? target.value : []));
  if (purpose === 'attempt')
    return { actions: [withTargets(action, { path: [...targets, ...emptiedBy(trees, line)] })] };
  const top = cwd === undefined || call.namedCwd ? undefined : (findUp(world, cwd, '.git') ?? cwd);
  const project = top === '/' || top === call.env.HOME ? undefined : top;
  const path = targets.map((each) =>
    each.kind === 'path' && each.value === project ? { ...each, deep: false } : each,
  );
  // A home folder may lie in a temporary folder, whose contents a hold on `/` leaves free.
  const home = trees.includes('/') && call.env.HOME ? [pathTarget(line, known(call.env.HOME), { deep: true })] : [];
  return { actions: [withTargets(action, { path })], effects: effectsOn('delete', [...path, ...home]) };
};

const withParents: Finish = (line, action) => {
  qualify(line, action);
  const paths: Target[] = action.targets.path ?? [];
  for (const word of isOn(line.options, '--parents') ? line.options.operands.filter((each) => each.known) : []) {
    for (let path = posix.dirname(word.text); !/^[./]*$/.test(path); path = posix.dirname(path)) {
      paths.push(pathTarget(line, known(path), { follow: false }));
    }
  }
  return { effects: effectsOn('delete', paths) };
};

export const rm = defineGrammar({
  ...shared,
  name: 'rm',
  programs: ['rm', 'unlink'],
  options: `--force|-f -i -I --interactive=? --one-file-system --no-preserve-root --preserve-root=?
    --recursive|-r|-R --dir|-d --verbose|-v -P -W -x`,
  targets: { path: { operandsFrom: 1, as: 'entry', deep: '--recursive', effect: 'delete' } },
  qualifiers: { recursive: '--recursive', force: '--force' },
  finish: withWholeFolders,
  examples: [
    {
      hold: 'rm -rf build',
      matches: [
        'rm -fr ./build/',
        'rm build --rec',
        'rm -R -- src/../build',
        'rm build/a.o',
        'unlink build/a.o',
        'cd build && rm -rf sub',
        'rm -rf .',
        'rm -rf to-build/',
        'rm to-build/a.o',
        'rm -r to-sub/../sub',
      ],
      differs: [
        'rm -rf build-cache',
        'rm -rf to-build',
        'rm --help build',
        'cd src && rm -rf build',
        'rm ""',
        'rm "src/$F"',
      ],
      unknownWord: ['rm -rf "$DIR"', 'rm -rf "bu$REST"', 'rm "build/$F"'],
    },
    {
      hold: 'rm config/prod.yml',
      matches: ['rm -r config'],
      differs: ['rm config', 'rm config/dev.yml', 'rm "$F.log"'],
    },
    { hold: 'rm -rf', matches: ['rm -r -f src', 'rm -r src'], differs: ['rm src/main.c'] },
    {
      hold: 'rm -rf "logs/*"',
      matches: ['rm logs/new', 'rm logs/a/b', 'rm -r logs', 'rm -r .'],
      differs: ['rm logs.txt', 'rm -r src'],
    },
    { hold: 'rm "*.db"', matches: ['rm new.db'], differs: ['rm new.log', 'rm src/a.db'] },
  ],
});

export const rmdir = defineGrammar({
  ...shared,
  name: 'rmdir',
  options: '--parents|-p --ignore-fail-on-non-empty --verbose|-v',
  targets: { path: { operandsFrom: 1, as: 'entry' } },
  finish: withParents,
  examples: [{ hold: 'rmdir empty', matches: ['rm -d empty', 'rmdir -p empty/inner'], differs: ['rmdir empty/inner'] }],
});

export const shred = defineGrammar({
  ...shared,
  name: 'shred',
  options: '--force|-f --iterations|-n= --random-source= --size|-s= -u --remove=? --verbose|-v --exact|-x --zero|-z',
  targets: { path: { operandsFrom: 1, as: 'path' } },
  finish(line, action) {
    qualify(line, action);
    const removed = isOn(line.options, '-u', '--remove') ? effectsOn('delete', action.targets.path) : [];
    return { effects: [...effectsOn('write', action.targets.path), ...removed] };
  },
  examples: [
    { hold: 'rm build/a.o', matches: ['shred -un 3 build/a.o'], differs: ['shred --random-source build/a.o x'] },
    { hold: 'shred', matches: ['shred x'], differs: ['rm x'] },
  ],
});
