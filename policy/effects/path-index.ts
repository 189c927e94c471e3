// Which held paths a change to a file touches. Every path here is absolute and free of links.
import { relative } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination } from '../locations.ts';
import { Multimap } from '../match/multimap.ts';
import type { FileFacts, FileOperation, World } from '../types.ts';
import { showPath } from './held-paths.ts';
import { FolderSearch } from './search.ts';

const FEW_NAMES = 1000;
/** How long a search of a big folder is reused. No instance can change a held folder meanwhile. */
const SEARCH_AGAIN_MS = 10_000;
const AS_A_SHELL = { nobrace: true, noextglob: true, nonegate: true, posix: true };
const REMOVES = new Set<FileOperation>(['delete', 'rename-from']);
const REACHES_EVERY_NAME = new Set<FileOperation>(['write', 'truncate', 'mode', 'link']);

export interface PathHit {
  holdId: string;
  why: string;
  certain: boolean;
  step?: number;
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
  covers(path: string): boolean | 'unknown';
  /** By what is looked for and where. */
  searches: Map<string, FolderSearch>;
}

function coverage(held: HeldPath, world: World): IndexedPath['covers'] {
  if (held.glob !== undefined) {
    const isMatch = picomatch(held.glob, matching(held));
    const isDeep = held.kind === 'change' || ('deep' in held && held.deep);
    return (path) => {
      const rest = relative(held.path, path);
      return rest !== '' && [rest, ...(isDeep ? parentsOf(rest).slice(0, -1) : [])].some((each) => isMatch(each));
    };
  }
  if (held.kind === 'mode') return (path) => held.deep || path === held.path;
  if (held.kind !== 'removal') return () => true;
  const names = new Set(['', ...held.names]);
  return (path) => {
    if (held.spares !== undefined && path !== held.spares && isWithin(path, held.spares)) return false;
    if (names.has(relative(held.path, path))) return true;
    const facts = held.bornBeforeMs === undefined ? undefined : world.lstat(path);
    if (!facts) return false;
    return facts.bornMs === 0 ? 'unknown' : facts.bornMs <= (held.bornBeforeMs ?? 0);
  };
}

/** A held command's glob means what it does to a shell. */
const matching = ({ kind }: HeldPath): picomatch.PicomatchOptions => (kind === 'change' ? { dot: true } : AS_A_SHELL);

/** How many levels below its folder a glob can match. */
const depthOf = (glob: string): number => (/\*\*|\(/.test(glob) ? Infinity : glob.split('/').length);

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
  /** With a limit, a search that needs longer gives doubt for now, and `searchOn` finishes it. */
  sliceMs = Infinity;
  readonly #unfinished = new Set<FolderSearch>();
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
    const entry = { held, forbids: FORBIDDEN[held.kind], covers: coverage(held, this.#world), searches: new Map() };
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
    const snapshots = around.filter(({ held }) => held.holdId === holdId && held.kind === 'removal' && !held.glob);
    return snapshots.length === 0 || snapshots.some(({ covers }) => covers(path));
  }

  hits(change: FileChange): PathHit[] {
    const hits: PathHit[] = [];
    const note = ({ held }: IndexedPath, found: boolean | 'unknown', how = ''): void => {
      if (!found) return;
      const doubt = found === 'unknown' ? '; it cannot be told whether this touches it, so it is held' : '';
      hits.push({
        holdId: held.holdId,
        step: held.step,
        why: `${reason(held)}${how}${doubt}`,
        certain: found === true,
      });
    };
    const { operation, path, deep } = change;
    for (const entry of [path, ...parentsOf(path)].flatMap((each) => this.#at.get(each))) {
      if (entry.forbids(operation)) note(entry, entry.covers(path) || this.#matchBelow(entry, change));
    }
    for (const entry of this.#below.get(path)) {
      if (this.#reachesFromAbove(entry, change)) {
        note(entry, operation === 'write' && deep ? 'unknown' : true, `, and ${path} contains it`);
      }
    }
    const facts = REACHES_EVERY_NAME.has(operation) && this.mindsLinks ? this.#world.lstat(path) : undefined;
    for (const entry of facts?.kind === 'file' && facts.links > 1 ? this.#entries : []) {
      if (!entry.forbids(operation) || hits.some(({ holdId }) => holdId === entry.held.holdId)) continue;
      const found = this.#hasFile(entry, facts?.identity ?? '');
      note(entry, found, found === true ? ', and this is another name for the same file' : '');
    }
    return hits;
  }

  /** Gives one more slice to each search that was cut short. False if there was none. */
  searchOn(): boolean {
    const searches = [...this.#unfinished];
    for (const search of searches) this.#advance(search);
    return searches.length > 0;
  }

  #reachesFromAbove({ held, forbids }: IndexedPath, { operation, path, deep }: FileChange): boolean {
    if (operation === 'rename-onto') return forbids(operation);
    if (!REMOVES.has(operation)) return deep && forbids(operation) && this.#world.lstat(held.path) !== undefined;
    if (held.kind === 'mode' || (held.kind === 'removal' && !this.#world.lstat(held.path))) return false;
    return this.#world.lstat(path) !== undefined;
  }

  /** A folder that a glob does not match may still contain what it does. */
  #matchBelow(entry: IndexedPath, { operation, path, deep }: FileChange): boolean | 'unknown' {
    const { held } = entry;
    const { glob } = held;
    if (glob === undefined || !(deep || operation === 'rename-from')) return false;
    const search = this.#search(entry, `below ${path}`, () => {
      const isMatch = picomatch(glob, matching(held));
      const depth = depthOf(glob) - (path === held.path ? 0 : relative(held.path, path).split('/').length);
      const start = held.path === '/' ? 1 : held.path.length + 1;
      return new FolderSearch(path, depth, this.#world, (each) => (isMatch(each.slice(start)) ? 'match' : undefined));
    });
    return search.found.size > 0 || (!search.isComplete && 'unknown');
  }

  #hasFile(entry: IndexedPath, identity: string): boolean | 'unknown' {
    const pick = (path: string, facts: FileFacts): string | undefined =>
      facts.kind === 'file' && entry.covers(path) ? facts.identity : undefined;
    const search = this.#search(entry, 'files', () => new FolderSearch(entry.held.path, Infinity, this.#world, pick));
    return search.found.has(identity) || (!search.isComplete && 'unknown');
  }

  #search({ searches }: IndexedPath, key: string, begin: () => FolderSearch): FolderSearch {
    const now = this.#world.now();
    for (const [each, { endedAtMs = now }] of searches)
      if (Math.abs(now - endedAtMs) > SEARCH_AGAIN_MS) searches.delete(each);
    const search = searches.get(key) ?? begin();
    this.#advance(search);
    if (search.names > FEW_NAMES || !search.isComplete) searches.set(key, search);
    else searches.delete(key);
    return search;
  }

  #advance(search: FolderSearch): void {
    // Taken off the list first, so that a search that throws is not retried for ever.
    this.#unfinished.delete(search);
    search.advance(performance.now() + this.sliceMs);
    if (search.endedAtMs === undefined) this.#unfinished.add(search);
  }
}
