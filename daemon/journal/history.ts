// Puts what is over into the archive, and finds things whether they are there or in memory.
import { IS_OVER } from '../../model/history.ts';
import { earlierPaths, RELOCATE } from '../../model/projects.ts';
import { type Instance, KINDS, type Kind, type State, type Task, type Things } from '../../model/state.ts';
import type { Table } from '../../model/table.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { inParts, paced } from '../pace.ts';
import type { Archive, KeyRange } from './archive.ts';
import { KEYS, tasksNamed, withId } from './keys.ts';

const PUT_AWAY_AT_ONCE = 16;
const MOST_REMEMBERED = 1000;

interface Stored<K extends Kind = Kind> {
  kind: K;
  id: string;
  /** The number of the journal's last record when it was put away. */
  seq: number;
  /** How many of the state's relocations it has had. */
  relocated: number;
  thing: Things[K];
}

type Entries<K extends Kind> = Generator<[id: string, Things[K]]>;

const ORDER: { [K in Exclude<Kind, 'tasks'>]: (thing: Things[K]) => number } = {
  holds: ({ order }) => order,
  moves: ({ made }) => made.seq,
  instances: ({ launch }) => launch.seq,
};

export const inOrder = <Item>(ranked: [number, Item][]): Item[] =>
  ranked.sort(([a], [b]) => a - b).map(([, item]) => item);

export class History {
  /** Gives the error to throw when the archive cannot be read. */
  onDamage: (error: unknown) => unknown = (error) => error;
  private readonly state: State;
  private readonly tables: { [K in Kind]: Table<Things[K]> };
  private readonly archive: Archive;
  /** By offset. */
  private readonly remembered = new BoundedMap<number, Stored>(MOST_REMEMBERED);

  constructor(state: State, archive: Archive) {
    this.state = state;
    this.tables = state;
    this.archive = archive;
    const attach = <K extends Kind>(kind: K): void => {
      this.tables[kind].recall = (id) => this.recall(kind, id);
    };
    KINDS.forEach(attach);
  }

  get keptCount(): number {
    return KINDS.reduce((sum, kind) => sum + this.state[kind].kept.size, 0);
  }

  /** The state may change between the steps. What the disk does not take stays in memory. */
  *putAway(lastSeq: () => number): Generator<void> {
    for (const kind of KINDS) {
      for (const ids of inParts([...this.state[kind].kept.keys()], PUT_AWAY_AT_ONCE)) {
        if (!this.store(kind, ids, lastSeq())) return;
        yield;
      }
    }
  }

  /** A thing is filed under the path that its folder had then. */
  under(path: string, key: (path: string) => KeyRange): KeyRange[] {
    return earlierPaths(this.state, path).map(key);
  }

  /**
   * What `pick` makes of the things under those keys, in the order of the journal. It is shown others too, and must
   * turn them down. Things that were put away before the record `changedSince` may be skipped.
   */
  async select<K extends keyof typeof ORDER, Picked>(
    kind: K,
    ranges: KeyRange[],
    pick: (thing: Things[K]) => Picked | false,
    changedSince?: () => number,
  ): Promise<Picked[]> {
    const picked = new Map<string, [rank: number, Picked]>();
    for await (const [id, thing] of paced(this.search(kind, ranges, changedSince))) {
      const made = !picked.has(id) && pick(thing);
      if (made) picked.set(id, [ORDER[kind](thing), made]);
    }
    return inOrder([...picked.values()]);
  }

  /** The wanted instances that were launched last, oldest first. */
  async latest(count: number, ranges: KeyRange[], isWanted: (instance: Instance) => boolean): Promise<Instance[]> {
    let best: Instance[] = [];
    const floor = (): number => (best.length < count ? 0 : (best[0] as Instance).launch.seq);
    const rank = (instance: Instance): boolean => {
      if (instance.launch.seq <= floor() || !isWanted(instance)) return false;
      best = [...best, instance].sort((a, b) => a.launch.seq - b.launch.seq).slice(-count);
      return true;
    };
    await this.select('instances', ranges, rank, floor);
    return best;
  }

  /** `spelled` gives a task's name as the caller knows it. */
  taskNamed(project: string, name: string, spelled = (own: string | undefined) => own): Task | undefined {
    const ranges = this.under(project, (path) => tasksNamed(name, path));
    for (const [, task] of this.search('tasks', ranges))
      if (task.project === project && spelled(task.name) === name) return task;
    return undefined;
  }

  /** A thing may come twice: memory is searched before and after the archive, since things move between the two. */
  private *search<K extends Kind>(kind: K, ranges: KeyRange[], changedSince?: () => number): Entries<K> {
    yield* this.tables[kind].kept;
    yield* this.searchArchive(kind, ranges, changedSince);
    yield* this.tables[kind].kept;
  }

  /** The things that were put away under those keys, as they are now. */
  *searchArchive<K extends Kind>(kind: K, ranges: KeyRange[], changedSince = (): number => 0): Entries<K> {
    for (const range of ranges) {
      for (const entry of this.archive.find(range)) {
        const { kind: found, id, seq } = this.read(entry);
        if (seq < changedSince()) break;
        const thing = found === kind && this.tables[kind].get(id);
        if (thing) yield [id, thing];
      }
    }
  }

  private store<K extends Kind>(kind: K, ids: string[], seq: number): boolean {
    const { state } = this;
    const { kept } = this.tables[kind];
    const over = ids.flatMap((id): Stored<K> | [] => {
      const thing = kept.get(id);
      return thing && IS_OVER[kind](state, thing) ? { kind, id, seq, relocated: state.relocations.length, thing } : [];
    });
    if (over.length === 0) return true;
    try {
      const keysOf = ({ id, thing }: Stored<K>): number[] =>
        [withId(id), ...KEYS[kind](state, thing)].map(([key]) => key);
      this.archive.add(over.map((value) => ({ value, keys: keysOf(value) })));
    } catch {
      return false;
    }
    for (const { id } of over) kept.delete(id);
    return true;
  }

  private recall<K extends Kind>(kind: K, id: string): Things[K] | undefined {
    if (!id) return undefined;
    for (const entry of this.archive.find(withId(id))) {
      const stored = this.read(entry) as Stored<K>;
      if (stored.kind !== kind || stored.id !== id) continue;
      const { relocations } = this.state;
      for (const relocation of relocations.slice(stored.relocated)) RELOCATE[kind](stored.thing, relocation);
      stored.relocated = relocations.length;
      return stored.thing;
    }
    return undefined;
  }

  private read(entry: number): Stored {
    const offset = this.archive.offsetOf(entry);
    let stored = this.remembered.get(offset);
    if (stored) return stored;
    try {
      stored = this.archive.read(entry) as Stored;
    } catch (error) {
      throw this.onDamage(error);
    }
    this.remembered.set(offset, stored);
    return stored;
  }
}
