// Which held paths a change to a file touches. Every path here is absolute and free of links.
import { relative } from 'node:path';
import picomatch from 'picomatch';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination, listBelow, parentsOf } from '../locations.ts';
import { Multimap } from '../match/multimap.ts';
import type { FileOperation, World } from '../types.ts';
import { showPath } from './held-paths.ts';

const MAX_SEARCHED_NAMES = 20_000;
const FEW_NAMES = 100;
const SEARCH_AGAIN_MS = 10_000;
const REMOVES = new Set<FileOperation>(['delete', 'rename-from']);
const REACHES_EVERY_NAME = new Set<FileOperation>(['write', 'truncate', 'mode', 'link']);

export interface PathHit {
  holdId: string;
  why: string;
  certain: boolean;
}

export interface FileChange {
  operation: FileOperation;
  path: string;
  /** Whether it is done to everything below the path too. */
  deep: boolean;
}

interface IndexedPath {
  held: WithHold<HeldPath>;
  forbids(operation: FileOperation): boolean;
  /** For a path at or below the held one. */
  covers(path: string): boolean | 'unsure';
  files?: { atMs: number; identities: Set<string | undefined> };
}

function coverage(held: HeldPath, world: World): IndexedPath['covers'] {
  if (held.kind === 'mode') return (path) => held.deep || path === held.path;
  if (held.kind === 'removal') {
    const names = new Set(['', ...held.names]);
    return (path) => {
      if (names.has(relative(held.path, path))) return true;
      const facts = held.bornBeforeMs === undefined ? undefined : world.lstat(path);
      if (!facts) return false;
      return facts.bornMs === 0 ? 'unsure' : facts.bornMs <= (held.bornBeforeMs ?? 0);
    };
  }
  if (held.kind === 'content' || held.glob === undefined) return () => true;
  const isMatch = picomatch(held.glob, { dot: true });
  return (path) => {
    const rest = relative(held.path, path);
    return rest !== '' && [rest, ...parentsOf(rest).slice(0, -1)].some((each) => isMatch(each));
  };
}

const FORBIDDEN: Record<HeldPath['kind'], IndexedPath['forbids']> = {
  change: () => true,
  content: (operation) => operation !== 'mode' && operation !== 'link',
  mode: (operation) => operation === 'mode',
  removal: (operation) => REMOVES.has(operation),
};

function reason(held: HeldPath): string {
  const shown = showPath(held);
  if (held.kind === 'change') return `${shown} is held`;
  const verb = { content: 'write', mode: 'change the mode of', removal: 'remove' }[held.kind];
  return `the held command would ${verb} ${shown}, so that is protected`;
}

export class PathIndex {
  readonly roots: string[];
  readonly #entries: IndexedPath[] = [];
  readonly #at = new Multimap<string, IndexedPath>();
  readonly #below = new Multimap<string, IndexedPath>();
  readonly #world: World;

  constructor(paths: WithHold<HeldPath>[], world: World) {
    this.#world = world;
    for (const held of paths) {
      this.#add(held);
      // A link may have been put on the way since the hold was placed.
      const path = held.kind === 'removal' ? held.path : destination(held.path, world);
      if (path !== held.path) this.#add({ ...held, path });
    }
    this.roots = this.#at.keys();
  }

  #add(held: WithHold<HeldPath>): void {
    const entry = { held, forbids: FORBIDDEN[held.kind], covers: coverage(held, this.#world) };
    this.#entries.push(entry);
    this.#at.add(held.path, entry);
    for (const parent of parentsOf(held.path)) this.#below.add(parent, entry);
  }

  get mindsLinks(): boolean {
    return this.#entries.some(({ held }) => held.kind !== 'removal');
  }

  /** A hold that forbids the operation on some path that starts and ends so. */
  mayForbid(operation: FileOperation, prefix: string, suffix: string): string | undefined {
    const lastName = suffix.slice(suffix.lastIndexOf('/') + 1);
    return this.#entries.find(({ held, forbids }) => {
      if (!forbids(operation) && !REMOVES.has(operation)) return false;
      if (!held.path.startsWith(prefix) && !prefix.startsWith(`${held.path}/`)) return false;
      const isOneFile = this.#world.lstat(held.path)?.kind === 'file' && !REMOVES.has(operation);
      return !isOneFile || held.path.endsWith(lastName);
    })?.held.holdId;
  }

  /** False for a path that came into a folder after this hold was placed on the folder's removal. */
  wasThere(holdId: string, path: string): boolean {
    const around = parentsOf(path).flatMap((parent) => this.#at.get(parent));
    const snapshots = around.filter(({ held }) => held.holdId === holdId && held.kind === 'removal');
    return snapshots.length === 0 || snapshots.some(({ covers }) => covers(path));
  }

  hits(change: FileChange): PathHit[] {
    const hits: PathHit[] = [];
    const note = ({ held }: IndexedPath, found: boolean | 'unsure', how = ''): void => {
      if (!found) return;
      const doubt = found === 'unsure' ? '; it cannot be told whether this touches it, so it is held' : '';
      hits.push({ holdId: held.holdId, why: `${reason(held)}${how}${doubt}`, certain: found === true });
    };
    const { operation, path, deep } = change;
    for (const entry of [path, ...parentsOf(path)].flatMap((each) => this.#at.get(each))) {
      if (entry.forbids(operation)) note(entry, entry.covers(path) || this.#matchBelow(entry, change));
    }
    for (const entry of this.#below.get(path)) {
      if (this.#reachesFromAbove(entry, change)) {
        note(entry, operation === 'write' && deep ? 'unsure' : true, `, and ${path} contains it`);
      }
    }
    for (const entry of this.#otherNames(change)) {
      const isNew = hits.every(({ holdId }) => holdId !== entry.held.holdId);
      note(entry, isNew, ', and this is another name for the same file');
    }
    return hits;
  }

  #reachesFromAbove({ held, forbids }: IndexedPath, { operation, path, deep }: FileChange): boolean {
    if (operation === 'rename-onto') return forbids(operation);
    if (!REMOVES.has(operation)) return deep && forbids(operation) && this.#world.lstat(held.path) !== undefined;
    if (held.kind === 'mode' || (held.kind === 'removal' && !this.#world.lstat(held.path))) return false;
    return this.#world.lstat(path) !== undefined;
  }

  /** A folder that a glob does not match may still contain what it does. */
  #matchBelow({ held, covers }: IndexedPath, { operation, path, deep }: FileChange): boolean | 'unsure' {
    if (held.kind !== 'change' || !(deep || operation === 'rename-from')) return false;
    const { paths, complete } = listBelow(path, this.#world, MAX_SEARCHED_NAMES);
    return paths.some(covers) || (!complete && 'unsure');
  }

  #otherNames({ operation, path }: FileChange): IndexedPath[] {
    const facts = REACHES_EVERY_NAME.has(operation) ? this.#world.lstat(path) : undefined;
    if (facts?.kind !== 'file' || facts.links < 2) return [];
    return this.#entries.filter((entry) => entry.forbids(operation) && this.#filesOf(entry).has(facts.identity));
  }

  /** A held folder is searched only now and then: while it is held, nothing in an instance can link to its files. */
  #filesOf(entry: IndexedPath): Set<string | undefined> {
    const { path } = entry.held;
    const atMs = this.#world.now();
    if (entry.files && Math.abs(atMs - entry.files.atMs) < SEARCH_AGAIN_MS) return entry.files.identities;
    const { paths } = listBelow(path, this.#world, MAX_SEARCHED_NAMES);
    const identities = new Set([path, ...paths].filter(entry.covers).map((name) => this.#world.lstat(name)?.identity));
    if (paths.length > FEW_NAMES && entry.held.kind === 'change') entry.files = { atMs, identities };
    return identities;
  }
}
