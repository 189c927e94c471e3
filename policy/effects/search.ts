// A walk through a folder that can stop and go on later, so that a big one keeps nobody else waiting.
import { join } from 'node:path';
import type { FileFacts, World } from '../types.ts';

const MAX_NAMES = 2_000_000;
const NAMES_PER_GLANCE = 256;

export class FolderSearch {
  /** What `pick` has returned so far. */
  readonly found = new Set<string>();
  names = 0;
  #endedAtMs: number | undefined;
  readonly #queue: { path: string; depth: number }[];
  readonly #world: World;
  readonly #depth: number;
  readonly #pick: (path: string, facts: FileFacts) => string | undefined;

  /** Looks at the folder, and at what is up to `depth` levels below it. Links are not followed. */
  constructor(
    folder: string,
    depth: number,
    world: World,
    pick: (path: string, facts: FileFacts) => string | undefined,
  ) {
    this.#queue = [{ path: folder, depth: 0 }];
    this.#depth = depth;
    this.#world = world;
    this.#pick = pick;
  }

  get isComplete(): boolean {
    return this.#queue.length === 0;
  }

  /** Undefined while it can go on. One that has ended at its cap is not complete. */
  get endedAtMs(): number | undefined {
    return this.#endedAtMs;
  }

  /** `deadline` is a `performance.now()` time. A question that fails is asked again at the next call. */
  advance(deadline: number): void {
    for (let next = this.#queue.at(-1); next && this.names < MAX_NAMES; next = this.#queue.at(-1)) {
      const { path, depth } = next;
      const facts = this.#world.lstat(path);
      const names = facts?.kind === 'folder' && depth < this.#depth ? this.#world.readFolder(path) : [];
      const picked = facts && this.#pick(path, facts);
      this.#queue.pop();
      if (picked !== undefined) this.found.add(picked);
      for (const name of names ?? []) this.#queue.push({ path: join(path, name), depth: depth + 1 });
      if (++this.names % NAMES_PER_GLANCE === 0 && performance.now() > deadline) return;
    }
    this.#endedAtMs ??= this.#world.now();
  }
}
