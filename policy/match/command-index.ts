// Finds the few held commands that a run could be, without looking at the others.
import { basename, dirname, join, resolve } from 'node:path';
import type { Action } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import type { HeldCommand, WithHold } from '../holds/stored-hold.ts';
import { destination, entryOf } from '../locations.ts';
import { alsoDoneBy } from '../programs/forge.ts';
import type { World } from '../types.ts';
import { ActionIndex } from './action-index.ts';
import { Multimap } from './multimap.ts';
import { codeOf, codeOfFile, essenceOf, lastingIdentity, lineMarks } from './program-files.ts';
import type { Run } from './runs.ts';
import { isMostlyLinesOf } from './script-likeness.ts';

export type Held = WithHold<HeldCommand>;

export interface Candidate {
  held: Held;
  /** How the run is known to be its program, when that is not by name. */
  how?: string;
}

/** Held commands that were all found in one way. */
type Hits = { list: readonly Held[]; how?: string };

export const COPIED = 'a copy of';
export const EXTENDED = 'mostly the lines of';
/** With more held scripts than this, their current text is read once a second rather than for each run. */
const FEW_SCRIPTS = 16;
const REREAD_MS = 1000;

/** A script has no name but that of its file. */
export const programOf = ({ name, file, text }: HeldCommand): string => name ?? basename(file?.path ?? text);

/** `python`, `python3` and `python3.12` are one program. */
function plainName(name: string): string {
  return name.replace(/^(python|pypy|ruby|perl|php|lua)[\d.]+$/, '$1').replace(/^nodejs$/, 'node');
}

export const BUILT_IN_TABLE = GrammarTable.of([]);

/** Such a hold cannot lose its grammar, so an attempt's actions alone say whether it is met. */
function hasBuiltInGrammar({ name, actions }: Held): boolean {
  const family = actions?.[0]?.family;
  return name !== undefined && family !== undefined && BUILT_IN_TABLE.programsOf(family).includes(name);
}

/** The folder that a checkout shares with its other worktrees. */
export function sharedGitFolder(root: string, world: World): string | undefined {
  const link = world.readText(join(root, '.git'))?.match(/^gitdir: (.*)\/worktrees\/[^/]+$/m)?.[1];
  return world.realPath(link === undefined ? join(root, '.git') : resolve(root, link));
}

export class CommandIndex {
  readonly all: Held[];
  readonly scripts: Held[] = [];
  readonly scriptsByFileName = new Multimap<string, Held>();
  readonly byFamily = new Multimap<string, Held>();
  readonly #byName = new Multimap<string, Held>();
  readonly #byLine = new Multimap<string, Held>();
  /** One index for a file's path, identity, digest and essence: the four kinds of key cannot collide. */
  readonly #byMark = new Multimap<string, Held>();
  readonly #sizes = new Set<number>();
  readonly #world: World;
  readonly #actions = new Map<string, Action[]>();
  /** By the first of the lists. */
  readonly #merged = new WeakMap<readonly Held[], { parts: Hits[]; candidates: Candidate[] }>();
  #byAction: { index: ActionIndex<Held>; others: Set<Held> } | undefined;
  #current = { atMs: -Infinity, byEssence: new Multimap<string, Held>() };

  constructor(commands: readonly Held[], world: World) {
    this.#world = world;
    this.all = [...commands];
    for (const held of commands) {
      const { name, file, actions = [] } = held;
      for (const family of new Set(actions.flatMap((action) => [action.family, ...alsoDoneBy(action)])))
        this.byFamily.add(family, held);
      if (name === undefined) this.scripts.push(held);
      for (const each of [name ?? [], held.aliases ?? []].flat()) this.#byName.add(plainName(each), held);
      if (!file || held.multiCall) continue;
      if (name === undefined) this.scriptsByFileName.add(basename(file.path), held);
      for (const line of new Set(file.lines)) this.#byLine.add(line, held);
      if (file.size) this.#sizes.add(file.size);
      for (const mark of [file.path, file.entry, file.identity, file.digest, file.essence]) {
        if (mark !== undefined) this.#byMark.add(mark, held);
      }
    }
  }

  /** The held actions of one family. */
  actionsOf(family: string): Action[] {
    const found =
      this.#actions.get(family) ??
      this.byFamily.get(family).flatMap(({ actions = [] }) => actions.filter((each) => each.family === family));
    this.#actions.set(family, found);
    return found;
  }

  /** A test that fails only for a held command that is surely none of these actions. */
  mayBeDoneBy(actions: Action[]): (held: Held) => boolean {
    this.#byAction ??= {
      index: new ActionIndex(this.all.filter(hasBuiltInGrammar)),
      others: new Set(this.all.filter((held) => !hasBuiltInGrammar(held))),
    };
    const { index, others } = this.#byAction;
    const alike = index.find(actions);
    return (held) => alike.has(held) || others.has(held);
  }

  find({ names, path, text, module }: Pick<Run, 'names' | 'path' | 'text' | 'module'>): readonly Candidate[] {
    const parts: Hits[] = names.map((name) => ({ list: this.#byName.get(plainName(name)) }));
    if (path !== undefined) parts.push(...this.#byFile(path));
    else if (module !== undefined) parts.push({ list: this.#inPackage(module) });
    if (this.scripts.length > 0 && text !== undefined) parts.push(...this.#byCode(codeOf(text)));
    else if (this.scripts.length > 0 && path !== undefined) parts.push(...this.#byCode(codeOfFile(path, this.#world)));
    return this.#merge(parts.filter(({ list }) => list.length > 0));
  }

  /** Each run of a program finds the same lists, and merging thousands of holds again would take milliseconds. */
  #merge(parts: Hits[]): readonly Candidate[] {
    if (!parts[0]) return [];
    const last = this.#merged.get(parts[0].list);
    const isAsLast = ({ list, how }: Hits, at: number): boolean =>
      list === last?.parts[at]?.list && how === last.parts[at].how;
    if (last?.parts.length === parts.length && parts.every(isAsLast)) return last.candidates;
    const found = new Map<Held, Candidate>();
    for (const { list, how } of parts) for (const held of list) if (!found.has(held)) found.set(held, { held, how });
    const candidates = [...found.values()];
    this.#merged.set(parts[0].list, { parts, candidates });
    return candidates;
  }

  /** Held scripts that an installed package has as this module. A lone `build.py` is not what `python -m build` finds. */
  #inPackage(module: string): Held[] {
    const stem = `/${module.replaceAll('.', '/')}`;
    const endings = [`${stem}/__main__.py`, ...(module.includes('.') ? [`${stem}.py`] : [])];
    return endings.flatMap((ending) =>
      this.scriptsByFileName.get(basename(ending)).filter(({ file }) => file?.path.endsWith(ending)),
    );
  }

  *#byFile(path: string): Generator<Hits> {
    const world = this.#world;
    const real = destination(path, world);
    yield { list: this.#byMark.get(real), how: basename(real) === basename(path) ? undefined : 'a link to' };
    yield { list: this.#byMark.get(entryOf(path, world)) };
    const namesakes = this.scriptsByFileName.get(basename(real));
    yield { list: namesakes.filter((held) => this.#isInOtherWorktree(held, real)), how: "another worktree's" };
    const facts = world.stat(real);
    if (facts?.kind !== 'file') return;
    yield { list: this.#byMark.get(lastingIdentity(facts)), how: 'another name for' };
    if (this.#sizes.has(facts.size)) yield { list: this.#byMark.get(world.digest(real)), how: COPIED };
  }

  *#byCode(code: string[]): Generator<Hits> {
    const essence = essenceOf(code);
    if (essence === undefined) return;
    yield { list: [...this.#byMark.get(essence), ...this.#byCurrentEssence().get(essence)], how: COPIED };
    const marks = lineMarks(code);
    const sharing = [...new Set(marks.flatMap((mark) => this.#byLine.get(mark)))];
    yield { list: sharing.filter(({ file }) => isMostlyLinesOf(file, code, marks, this.#world)), how: EXTENDED };
  }

  #isInOtherWorktree({ file }: Held, path: string): boolean {
    if (!file?.inProject || !path.endsWith(`/${file.inProject.path}`)) return false;
    const root = dirname(`${path.slice(0, -file.inProject.path.length)}.git`);
    return sharedGitFolder(root, this.#world) === file.inProject.gitFolder;
  }

  /** A held script may have been edited, or first written, since the hold, and then copied. */
  #byCurrentEssence(): Multimap<string, Held> {
    const atMs = this.#world.now();
    if (this.scripts.length <= FEW_SCRIPTS || Math.abs(atMs - this.#current.atMs) > REREAD_MS) {
      const byEssence = new Multimap<string, Held>();
      for (const held of this.scripts) {
        const essence = held.file && !held.multiCall && essenceOf(codeOfFile(held.file.path, this.#world));
        if (essence) byEssence.add(essence, held);
      }
      this.#current = { atMs, byEssence };
    }
    return this.#current.byEssence;
  }
}
