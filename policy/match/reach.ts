// Where a line's commands act. Another project's holds bind a command only if it acts in or on that project.
import { dirname, resolve } from 'node:path';
import type { Invocation } from '../../parser/types.ts';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import type { PlainEffect } from '../grammar/action.ts';
import { absolute } from '../locations.ts';
import type { Environment, ProjectArea, Reached } from '../types.ts';

const LONGEST_NAME = 4096;
const CHOOSES_REPOSITORY = ['GIT_DIR', 'GIT_WORK_TREE'];

/** The words that may be paths: operands, and values as in `--git-dir=x`, `-Cx` and `file:///x`. */
export function namedPaths(words: readonly string[], cwd: string | undefined, env: Environment): string[] {
  const values = words.flatMap((word) => {
    if (word.length > LONGEST_NAME || word.includes('\n')) return [];
    const assigned = /^[\w-]+=(.*)/.exec(word)?.[1];
    if (!word.startsWith('-')) return [word.replace(/^file:\/\//, ''), assigned];
    return assigned ?? (word.startsWith('--') ? [] : word.slice(2));
  });
  // Running an installed program is no work on the project that its file lies in.
  const installed = env.PATH?.split(':').filter((folder) => folder.startsWith('/'));
  return [...values, ...CHOOSES_REPOSITORY.map((name) => env[name])].flatMap((value) =>
    !value || installed?.includes(dirname(value)) ? [] : (absolute(value, cwd) ?? []),
  );
}

export class Reach {
  readonly #folders = new Set<string>();
  readonly #named = new Set<string>();
  readonly #swept = new Set<string>();
  readonly #within: ProjectArea | undefined;
  #isUnknown = false;
  /** Whether the holds bind the command at hand. */
  binds = true;

  /** Without the area of the holds' project, the holds bind every command. */
  constructor(within: ProjectArea | undefined) {
    this.#within = within;
  }

  get reached(): Reached {
    const [folders, named, swept] = [[...this.#folders], [...this.#named], [...this.#swept]];
    return { folders, named, swept, isUnknown: this.#isUnknown };
  }

  /** Runs `judge` with this invocation as the command at hand. */
  at<T>(invocation: Invocation, env: Environment, judge: () => T): T {
    const outer = this.binds;
    // What runs on other files acts where the command that sends it there does.
    if (!invocation.elsewhere || invocation.elsewhere.sameFiles) this.binds = this.#enter(invocation, env);
    const result = judge();
    this.binds = outer;
    return result;
  }

  /** An effect on a whole folder reaches the projects below it too. */
  noteEffects(effects: readonly PlainEffect[]): void {
    for (const { kind, path, deep } of effects) {
      this.#named.add(path);
      if (this.#contains(path)) this.binds = true;
      if (!deep && kind !== 'move') continue;
      this.#swept.add(path);
      if (this.#within?.roots.some((root) => isWithin(root, path))) this.binds = true;
    }
  }

  #enter({ argv, cwd, env, redirects }: Invocation, outer: Environment): boolean {
    const written = redirects.flatMap(({ mode, target }) => (mode === 'read' ? [] : target));
    const words = [...argv.slice(1), ...written, ...Object.values(env)];
    const [program] = argv;
    if (program?.known && program.text.includes('/')) words.push(program);
    const texts = words.map((word) => (word.known ? word.text : word.prefix.replace(/[^/]*$/, '')));
    const named = namedPaths(texts, cwd, outer);
    for (const path of named) this.#named.add(path);
    if (cwd !== undefined) this.#folders.add(cwd);
    const isUnknown = cwd === undefined || words.some((word) => !word.known && word.prefix === '');
    this.#isUnknown ||= isUnknown;
    if (this.#within === undefined || (isUnknown && this.#within.takesUnknown)) return true;
    return [...named, ...(cwd === undefined ? [] : [cwd])].some((path) => this.#contains(path));
  }

  #contains(path: string): boolean {
    const places = this.#within?.places;
    if (!places) return false;
    const plain = resolve(path);
    return places.get([path, plain, ...parentsOf(plain)].find((each) => places.has(each)) ?? path) ?? false;
  }
}
