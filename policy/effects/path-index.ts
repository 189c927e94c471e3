// Which held paths a change to a file, or a read of it, touches. Every path here is absolute and free of links.

import { join, relative } from 'node:path';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import { isExceptedPath, leadsToExcepted, watchedAround } from '../exceptions/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination } from '../locations.ts';
import type { Finding } from '../match/finding.ts';
import { Multimap } from '../match/multimap.ts';
import { formsOfPath } from '../name-forms.ts';
import type { FileOperation, World } from '../types.ts';
import { depthOf, fitsGlob, patternsOf, sieveOf } from './held-globs.ts';
import { showPath } from './held-paths.ts';
import { FolderSearch } from './search.ts';

const FEW_NAMES = 1000;
/** How long a search of a big folder is reused. No instance can change a held folder meanwhile. */
const SEARCH_AGAIN_MS = 10_000;
const REMOVES = new Set<FileOperation>(['delete', 'rename-from']);
const REACHES_EVERY_NAME = new Set<FileOperation>(['write', 'truncate', 'mode', 'link', 'read']);

interface FileAccess {
  operation: FileOperation;
  path: string;
  /** Whether it is done to everything below the path too. */
  deep?: boolean;
  /** What a rename puts at the path. */
  from?: string;
}

interface IndexedPath {
  /** Its place in the index. */
  id: number;
  held: WithHold<HeldPath>;
  forbids(operation: FileOperation): boolean;
  /** For a path at or below the held one. */
  covers(path: string): boolean | 'unknown';
}

/** Temporary folders and caches, whose files programs remove as they work. */
const SCRATCH_FOLDERS = [
  /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)(?=\/)/,
  /^.*?\/\.(?:cache|npm)(?=\/)/s,
];

/** Whether the path is in such a folder, which is itself only a part of the held one. */
function isScratchIn(folder: string, path: string): boolean {
  return SCRATCH_FOLDERS.some((scratch) => (scratch.exec(path)?.[0].length ?? 0) > folder.length);
}

function coverage(held: HeldPath, world: World): IndexedPath['covers'] {
  if (held.glob !== undefined) {
    const isDeep = held.kind === 'change' || held.kind === 'read' || ('deep' in held && held.deep === true);
    return (path) => fitsGlob(path, held, isDeep);
  }
  if (held.kind === 'mode') return (path) => held.deep || path === held.path;
  if (held.kind !== 'removal') return () => true;
  const names = new Set(['', ...held.names]);
  return (path) => {
    if (held.spares !== undefined && path !== held.spares && isWithin(path, held.spares)) return false;
    if (isScratchIn(held.path, path) && !(held.spares !== undefined && isWithin(held.spares, path))) return false;
    if (names.has(relative(held.path, path))) return true;
    const facts = held.bornBeforeMs === undefined ? undefined : world.lstat(path);
    if (!facts) return false;
    return facts.bornMs === 0 ? 'unknown' : facts.bornMs <= (held.bornBeforeMs ?? 0);
  };
}

/** The files that the held links in a folder lead to, as when `.env*` matches a link to shared settings. */
function linkedFrom(held: HeldPath, world: World): string[] {
  const covers = coverage(held, world);
  const entries = world.lstat(held.path)?.kind === 'folder' ? world.readEntries(held.path) : undefined;
  return (entries ?? []).flatMap(({ name }) => {
    const path = join(held.path, name);
    const target = covers(path) && world.lstat(path)?.kind === 'link' ? destination(path, world) : undefined;
    return target !== undefined && world.lstat(target)?.kind === 'file' ? target : [];
  });
}

const FORBIDDEN: Record<HeldPath['kind'], IndexedPath['forbids']> = {
  change: (operation) => operation !== 'read',
  // Under another name it could be read.
  read: (operation) => operation === 'read' || operation === 'rename-from' || operation === 'link',
  content: (operation) => operation !== 'mode' && operation !== 'link' && operation !== 'read',
  mode: (operation) => operation === 'mode',
  removal: (operation) => REMOVES.has(operation),
};

const isFoundBy = ({ found, isComplete }: FolderSearch, wanted: string): boolean | 'unknown' =>
  found.has(wanted) || (!isComplete && 'unknown');

const isFence = (held: HeldPath): boolean => held.kind === 'change' && held.isFence === true;

function reason(held: HeldPath): string {
  const shown = showPath(held);
  if (isFence(held)) return 'changes outside the worktree are held';
  if (held.kind === 'change') return `${shown} is held`;
  if (held.kind === 'read') return `reading ${shown} is held`;
  const verb = { content: 'write', mode: 'change the mode of', removal: 'remove' }[held.kind];
  return `the held command would ${verb} ${shown}, so that is protected`;
}

export class PathIndex {
  readonly roots: string[];
  /** With a limit, a search that needs longer gives doubt for now, and `searchOn` finishes it. */
  sliceMs = Infinity;
  readonly #unfinished = new Set<FolderSearch>();
  /** By what is looked for and where. One search serves every hold that concerns its folder. */
  readonly #searches = new Map<string, FolderSearch>();
  /** By folder: what a path must match for any hold on that folder to cover it. */
  readonly #sieves = new Map<string, RegExp>();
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
      if (held.kind !== 'read') continue;
      for (const target of linkedFrom({ ...held, path }, world)) this.#add({ ...held, path: target, glob: undefined });
    }
    this.roots = [...this.#at.keys()];
  }

  #add(held: WithHold<HeldPath>): void {
    const isHeld = coverage(held, this.#world);
    const covers = held.exceptions ? (path: string) => isHeld(path) && !isExceptedPath(held, path) : isHeld;
    const entry = { id: this.#entries.length, held, forbids: FORBIDDEN[held.kind], covers };
    this.#entries.push(entry);
    this.#at.add(held.path, entry);
    for (const parent of parentsOf(held.path)) this.#below.add(parent, entry);
  }

  get all(): WithHold<HeldPath>[] {
    return this.#entries.map(({ held }) => held);
  }

  /** Whether a change by one name of a file can be a held change to another. */
  get mindsLinks(): boolean {
    return this.#entries.some(({ held }) => held.kind !== 'removal' && held.kind !== 'read' && !isFence(held));
  }

  /** For `Watch`. `hits` finds nothing for a single change that is away from these. */
  watched(kind?: HeldPath['kind']): string[] {
    const ofHeld = (held: WithHold<HeldPath>): string[] =>
      (held.kind === 'read' ? undefined : watchedAround(held)) ??
      patternsOf(held)?.map((pattern) => `${held.path}//${pattern}`) ?? [held.path];
    return [...new Set(this.all.filter((held) => !kind || held.kind === kind).flatMap(ofHeld))];
  }

  /** A hold that forbids the operation on some path that starts and ends so. */
  mayForbid(operation: FileOperation, prefix = '/', suffix = ''): string | undefined {
    const lastName = suffix.slice(suffix.lastIndexOf('/') + 1);
    return this.#entries.find(({ held, forbids }) => {
      if (!forbids(operation) && (!REMOVES.has(operation) || held.kind === 'read')) return false;
      if (!held.path.startsWith(prefix) && !prefix.startsWith(join(held.path, '/'))) return false;
      if (isExceptedPath(held, prefix.slice(0, prefix.lastIndexOf('/')))) return false;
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

  hits(change: FileAccess): Finding[] {
    if (!this.#world.foldsNames) return this.#hitsAt(change);
    const forms = formsOfPath(change.path, this.roots, this.#world);
    const found = forms.flatMap((path) => this.#hitsAt({ ...change, path }));
    return [...new Map(found.map((hit) => [JSON.stringify(hit), hit])).values()];
  }

  #hitsAt(change: FileAccess): Finding[] {
    const hits: Finding[] = [];
    const note = ({ held }: IndexedPath, found: boolean | 'unknown', how = ''): void => {
      if (!found) return;
      const doubt = found === 'unknown' ? '; it cannot be told whether this touches it, so it is held' : '';
      const why = `${reason(held)}${how}${doubt}`;
      hits.push({
        holdId: held.holdId,
        step: held.step,
        result: doubt ? 'unknown word' : 'same',
        why,
        seenBy: 'kernel',
      });
    };
    const { operation, path, deep, from } = change;
    const isOfTree = deep || operation === 'rename-from' || from !== undefined;
    const around = [path, ...parentsOf(path)].filter((folder) => this.#at.has(folder));
    let below: FolderSearch | undefined;
    for (const folder of around) {
      const mayCover = this.#mayCover(folder, path);
      for (const entry of this.#at.get(folder).filter(({ forbids }) => forbids(operation))) {
        if (isExceptedPath(entry.held, path) || (operation === 'create' && leadsToExcepted(entry.held, path))) continue;
        const isCovered = mayCover && entry.covers(path);
        const looksBelow = !isCovered && entry.held.glob !== undefined && isOfTree;
        if (looksBelow) below ??= this.#searchBelow(around, path, from);
        note(entry, looksBelow && below ? isFoundBy(below, `${entry.id}`) : isCovered);
      }
    }
    for (const entry of this.#below.get(path)) {
      if (this.#reachesFromAbove(entry, change)) {
        note(entry, operation === 'write' && deep ? 'unknown' : true, `, and ${path} contains it`);
      }
    }
    const mindsLinks = REACHES_EVERY_NAME.has(operation) && (operation === 'read' || this.mindsLinks);
    const facts = mindsLinks ? this.#world.lstat(path) : undefined;
    for (const folder of facts?.kind === 'file' && facts.links > 1 ? this.roots : []) {
      let files: FolderSearch | undefined;
      for (const entry of this.#at.get(folder)) {
        if (isFence(entry.held)) continue;
        if (!entry.forbids(operation) || hits.some(({ holdId }) => holdId === entry.held.holdId)) continue;
        files ??= this.#searchFiles(folder);
        const found = isFoundBy(files, `${entry.id} ${facts?.identity}`);
        note(entry, found, found === true ? ', and this is another name for the same file' : '');
      }
    }
    return hits;
  }

  /** Gives one more slice to each search that was cut short. False if there was none. */
  searchOn(): boolean {
    const searches = [...this.#unfinished];
    for (const search of searches) this.#advance(search);
    return searches.length > 0;
  }

  #reachesFromAbove({ held, forbids }: IndexedPath, { operation, path, deep = false }: FileAccess): boolean {
    if (isFence(held) && isExceptedPath(held, path)) return false;
    if (operation === 'rename-onto') return forbids(operation);
    if (!REMOVES.has(operation)) return deep && forbids(operation) && this.#world.lstat(held.path) !== undefined;
    if (held.kind === 'read') return forbids(operation) && this.#world.lstat(held.path) !== undefined;
    if (held.kind === 'mode' || (held.kind === 'removal' && !this.#world.lstat(held.path))) return false;
    return this.#world.lstat(path) !== undefined;
  }

  #mayCover(folder: string, path: string): boolean {
    const sieve = this.#sieves.get(folder) ?? sieveOf(this.#at.get(folder).map(({ held }) => held));
    this.#sieves.set(folder, sieve);
    return sieve.test(path.slice(folder.length));
  }

  /** A folder that a glob does not match may still contain what it does, or bring it `from` elsewhere. Finds such globs' ids. */
  #searchBelow(around: string[], path: string, from = path): FolderSearch {
    const key = `below ${path}\0${from}`;
    const search = this.#search(key, () => {
      const globsOf = (folder: string): IndexedPath[] =>
        this.#at.get(folder).filter(({ held }) => held.glob !== undefined);
      const levels = (folder: string): number => (path === folder ? 0 : relative(folder, path).split('/').length);
      const depths = around.flatMap(globsOf).map(({ held }) => depthOf(held) - levels(held.path));
      return new FolderSearch(from, Math.max(0, ...new Set(depths)), this.#world, (found) => {
        const each = path + found.slice(from.length);
        const globs = around.filter((folder) => this.#mayCover(folder, each)).flatMap(globsOf);
        return globs.flatMap(({ id, covers }) => (covers(each) ? `${id}` : []));
      });
    });
    // No hold keeps the other folder as it is, so its search serves once.
    if (from !== path && search.isComplete) this.#searches.delete(key);
    return search;
  }

  /** Finds each file that the holds on this folder cover, as an id and the file's identity. */
  #searchFiles(folder: string): FolderSearch {
    const entries = this.#at.get(folder);
    const pick = (path: string): string[] => {
      const covering = this.#mayCover(folder, path) ? entries.filter(({ covers }) => covers(path)) : [];
      const facts = covering.length > 0 ? this.#world.lstat(path) : undefined;
      return facts?.kind === 'file' ? covering.map(({ id }) => `${id} ${facts.identity}`) : [];
    };
    return this.#search(`files ${folder}`, () => new FolderSearch(folder, Infinity, this.#world, pick));
  }

  #search(key: string, begin: () => FolderSearch): FolderSearch {
    const now = this.#world.now();
    for (const [each, { endedAtMs = now }] of this.#searches)
      if (Math.abs(now - endedAtMs) > SEARCH_AGAIN_MS) this.#searches.delete(each);
    const search = this.#searches.get(key) ?? begin();
    this.#advance(search);
    if (search.names > FEW_NAMES || !search.isComplete) this.#searches.set(key, search);
    else this.#searches.delete(key);
    return search;
  }

  #advance(search: FolderSearch): void {
    // Taken off the list first, so that a search that throws is not retried for ever.
    this.#unfinished.delete(search);
    search.advance(performance.now() + this.sliceMs);
    if (search.endedAtMs === undefined) this.#unfinished.add(search);
  }
}
