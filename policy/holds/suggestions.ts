// Names from the project itself, for the author of a dormant hold to choose from. None of them is ever placed unasked.

import { basename, extname, join, relative } from 'node:path';
import type { HoldSpec } from '../../model/hold.ts';
import { shellLine, shellWord } from '../../platform/pure/quote.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { field, readJson } from '../grammar/inputs.ts';
import { listBelow } from '../locations.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import { readMakefile } from '../programs/make/makefile.ts';
import type { World } from '../types.ts';
import { isScript, type Setting, startsWithProgram } from './read-name.ts';

const MOST_FILES = 5000;
const MOST_BRANCHES = 50;
const MOST_SUGGESTIONS = 5;
const LONGEST_SUGGESTION = 200;
const NOT_THE_PROJECTS = /^(?:\.git|node_modules|\.?venv|vendor|target|__pycache__)$/;
const SAYS_NOTHING = /^(?:the|an?|to|of|on|in|any|and|not|never|run|sh|py|js|ts)$/;
const INTERPRETERS: Record<string, string> = {
  py: 'python3',
  js: 'node',
  mjs: 'node',
  cjs: 'node',
  rb: 'ruby',
  sh: 'sh',
};

function projectPaths({ origin, world }: Setting): string[] {
  return listBelow(origin.root, world, MOST_FILES, NOT_THE_PROJECTS).paths;
}

/** The project's paths that end as this one does, whatever the case. */
export function namesakes(name: string, setting: Setting): string[] {
  const plain = (path: string): string => `/${path}`.toLowerCase().replace(/\.yaml$/, '.yml');
  const paths = projectPaths(setting).map((path) => relative(setting.origin.root, path));
  return paths.filter((path) => plain(path).endsWith(plain(name)));
}

/** `isOpenEnded` when the makefile may have targets that its text does not spell out. */
export function makeTargets(cwd: string, world: World): { path: string; names: string[]; isOpenEnded: boolean } {
  const paths = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => join(cwd, name));
  const path = paths.find((each) => world.stat(each)) ?? join(cwd, 'Makefile');
  const text = world.readText(path);
  if (text === undefined) return { path, names: [], isOpenEnded: false };
  const names = [...readMakefile(text, new Map(), new Map()).rules.keys()].filter((name) => !name.startsWith('.'));
  return { path, names, isOpenEnded: /^(?:-?include|if|define|[^\t#=\n]*[%$][^=\n]*:)/m.test(text) };
}

function pushes({ origin: { root, env }, world }: Setting): string[] {
  const config = world.readText(join(sharedGitFolder(root, world) ?? root, 'config'));
  const remotes = config?.match(/(?<=^\[remote ").+(?="\])/gm);
  if (!remotes) return [];
  const query = ['for-each-ref', '--sort=-committerdate', `--count=${MOST_BRANCHES}`, '--format=%(refname:short)'];
  const branches = world.git([...query, 'refs/heads'], root, env)?.match(/.+/g) ?? [];
  return remotes.flatMap((remote) => branches.map((branch) => shellLine(['git', 'push', remote, branch])));
}

function scriptCommand(path: string, { origin, world }: Setting): string {
  const given = relative(origin.cwd, path);
  const interpreter = INTERPRETERS[extname(path).slice(1)];
  const isExecutable = ((world.stat(path)?.mode ?? 0) & 0o111) !== 0;
  return interpreter && !isExecutable ? shellLine([interpreter, given]) : shellWord(`./${given}`);
}

/** Five letters make `migration` and `migrate` one word. */
function stemsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return new Set(
    words.filter((word) => !SAYS_NOTHING.test(word)).map((word) => word.replace(/(?:ing|e?s)$/, '').slice(0, 5)),
  );
}

/** Allows for a typing slip in a stem of four letters or more: letters in the wrong order, or a wrong last one. */
function isAlike(a: string, b: string): boolean {
  if (a.length < 4 || b.length < 4) return a === b;
  return a.slice(0, 4) === b.slice(0, 4) || [...a].sort().join() === [...b].sort().join();
}

/** `recent` are the commands that the instance ran last, the latest first. */
export function suggestionsFor({ kind, value }: HoldSpec, setting: Setting, recent: readonly string[]): HoldSpec[] {
  const { origin, world } = setting;
  const wanted = [...stemsOf(value)];
  const shared = (text: string): number =>
    [...stemsOf(text)].filter((stem) => wanted.some((each) => isAlike(each, stem))).length;
  const paths = projectPaths(setting);
  const isNear = (path: string): boolean => shared(basename(path).replace(/(?<=.)\.\w+$/, '')) > 0;
  const scripts = paths.filter((path) => isNear(path) && isScript(path, world));
  const packageScripts = (): unknown => field(readJson({ cwd: origin.root, world }, 'package.json'), 'scripts');
  const commands = (): string[] => [
    ...recent.filter((line) => startsWithProgram(line, setting)),
    ...scripts.map((path) => scriptCommand(path, setting)),
    ...Object.keys(packageScripts() ?? {}).map((name) => shellLine(['npm', 'run', name])),
    ...makeTargets(origin.cwd, world).names.map((name) => shellLine(['make', name])),
    ...pushes(setting),
  ];
  const nearPaths = paths.filter((path) => isNear(path) && (kind === 'path' || !scripts.includes(path)));
  const candidates = [
    ...(kind === 'path' ? [] : commands()).map((each): HoldSpec => ({ kind: 'command', value: each })),
    ...nearPaths.map((path): HoldSpec => ({ kind: 'path', value: relative(origin.cwd, path) })),
  ].filter(
    (each) => each.value !== value && each.value.length <= LONGEST_SUGGESTION && maskSecrets(each.value) === each.value,
  );
  const distinct = [...new Map(candidates.map((each) => [each.value, each])).values()];
  const scores = distinct.map((each) => shared(each.value));
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return distinct.filter((_, at) => scores[at] === best).slice(0, MOST_SUGGESTIONS);
}
