// A walk through a folder that can stop and go on later, so that a big one keeps nobody else waiting.
import { entriesIn } from '../locations.ts';
import type { World } from '../types.ts';

const MAX_NAMES = 2_000_000;
const NAMES_PER_GLANCE = 256;

export class FolderSearch {
  /** What `pick` has returned so far. */
  readonly found = new Set<string>();
  names = 0;
  /** Undefined while it can go on. One that has ended at its cap is not complete. */
  endedAtMs: number | undefined;
  readonly #queue: { path: string; depth: number; isFolder: boolean }[];
  readonly #world: World;
  readonly #depth: number;
  readonly #pick: (path: string) => string[];

  /** Looks at the folder, and at what is up to `depth` levels below it. Links are not followed. */
  constructor(folder: string, depth: number, world: World, pick: (path: string) => string[]) {
    const facts = world.lstat(folder);
    this.#queue = facts ? [{ path: folder, depth: 0, isFolder: facts.kind === 'folder' }] : [];
    this.#depth = depth;
    this.#world = world;
    this.#pick = pick;
  }

  get isComplete(): boolean {
    return this.#queue.length === 0;
  }

  /** `deadline` is a `performance.now()` time. A question that fails is asked again at the next call. */
  advance(deadline: number): void {
    for (let next = this.#queue.at(-1); next && this.names < MAX_NAMES; next = this.#queue.at(-1)) {
      const { path, depth, isFolder } = next;
      const entries = isFolder && depth < this.#depth ? entriesIn(path, this.#world) : [];
      const picked = this.#pick(path);
      this.#queue.pop();
      for (const each of picked) this.found.add(each);
      for (const entry of entries) this.#queue.push({ ...entry, depth: depth + 1 });
      if (++this.names % NAMES_PER_GLANCE === 0 && performance.now() > deadline) return;
    }
    this.endedAtMs ??= this.#world.now();
  }
}
