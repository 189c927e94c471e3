// The files that earlier commands of a line write. What is on disk now says nothing about them.
import { basename, dirname } from 'node:path';
import type { Invocation } from '../../parser/types.ts';
import { parentsOf } from '../../platform/pure/paths.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { textOf } from '../grammar/words.ts';
import { absolute, destination } from '../locations.ts';
import type { World } from '../types.ts';
import type { Run } from './runs.ts';

export class WrittenFiles {
  readonly #world: World;
  /** For each path, whether a redirect writes it, in which case the parser follows what it will hold. */
  readonly #paths = new Map<string, boolean>();
  readonly #links = new Set<string>();

  constructor(world: World) {
    this.#world = world;
  }

  add(path: string, byRedirect = false): void {
    this.#paths.set(destination(path, this.#world), byRedirect);
  }

  /** `ln` and `install` give a program a new name. */
  addNamesMadeBy({ program, args, cwd }: ProgramCall): void {
    if (program !== 'ln' && program !== 'install') return;
    const operands = args.flatMap((word) => textOf(word) ?? []).filter((text) => !text.startsWith('-'));
    const target = absolute((operands.length > 1 ? operands.pop() : undefined) ?? '.', cwd);
    if (target === undefined) return;
    const isFolder = this.#world.stat(target)?.kind === 'folder';
    for (const path of isFolder ? operands.map((source) => `${target}/${basename(source)}`) : [target]) {
      this.add(path);
      if (program === 'ln') this.#links.add(destination(path, this.#world));
    }
  }

  /** Whether the path is one of these, or lies below one. */
  #isAmong(path: string, paths: ReadonlySet<string> | ReadonlyMap<string, boolean>): boolean {
    if (paths.size === 0) return false;
    const real = destination(path, this.#world);
    return [real, ...parentsOf(real)].some((each) => paths.has(each));
  }

  isRedirected(path: string): boolean {
    return this.#paths.get(destination(path, this.#world)) === true;
  }

  /** The written file that a run starts, also when PATH will only find it once it is written. */
  startedBy({ path, word, call, interpreted }: Run): string | undefined {
    if (path !== undefined) return this.#isAmong(path, this.#paths) ? path : undefined;
    if (this.#paths.size === 0 || word?.known === false) return undefined;
    const asModule = interpreted ? [`${call.program.replaceAll('.', '/')}.py`] : [];
    const names = word ? (call.env.PATH?.split(':') ?? []).map((folder) => `${folder}/${word.text}`) : asModule;
    const candidates = names.flatMap((name) => absolute(name, call.cwd) ?? []);
    return candidates.find((each) => this.#paths.has(destination(each, this.#world)));
  }

  /** A script that the line itself spells out is that text, whatever is on disk. */
  asWritten(run: Run, { written }: Invocation): Run {
    const text = run.word?.known ? written?.get(run.word.text) : undefined;
    return text === undefined ? run : { ...run, text };
  }

  /** Whether the way to a path leads through a link that an earlier command makes. */
  isBehindNewLink(path: string): boolean {
    return this.#isAmong(path, this.#links);
  }

  /** A world that reports each written file whose text is asked for, and lists it in its folder. */
  watching(report: (path: string) => void): World {
    if (this.#paths.size === 0) return this.#world;
    const readText = (path: string): string | undefined => {
      if (this.#isAmong(path, this.#paths)) report(path);
      return this.#world.readText(path);
    };
    const readFolder = (path: string): string[] | undefined => {
      const folder = destination(path, this.#world);
      const names = this.#world.readFolder(path);
      const added = [...this.#paths.keys()].flatMap((each) => (dirname(each) === folder ? basename(each) : []));
      return added.length > 0 ? [...new Set([...(names ?? []), ...added])] : names;
    };
    return { ...this.#world, readText, readFolder };
  }
}
