// One transaction on one project: its events, and the rows that follow from them.
import { type Expression, type Insertable, sql } from 'kysely';
import { EVENT_VERSION } from '../../client/hub/limits.ts';
import type { Order, TeamHold, TeamInstance, TeamMove } from '../../client/hub/views.ts';
import { isOpenMove, standstillOf } from '../../model/move-rules.ts';
import { queueNotices } from '../notices/outbox.ts';
import { now } from '../times.ts';
import { waits } from './claims.ts';
import { signal } from './database.ts';
import type { Db, Tables } from './tables.ts';

interface Data {
  holds: TeamHold;
  moves: TeamMove;
  instances: TeamInstance;
  orders: Order;
}

/** Of a change to a row. `binding`: machines must apply it and confirm. `news`: they only hear of it. `quiet`: they need not. */
type Weight = 'binding' | 'news' | 'quiet';

/** What puts a row in the inbox. */
const WAITS = { holds: sql`waits`, moves: sql`is_open`, instances: sql`waits`, orders: sql`false` };

/** An event as the history shows it. `summary` is the rest of a sentence that starts with `who`. */
export interface HistoryLine {
  kind: string;
  who: string;
  summary: string;
  instance?: string;
  items?: string[];
}

/** Text for a `text` column, which takes no NUL and no half of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, '\ufffd');
}

const utc = (at: string): string => new Date(at).toISOString();

export async function rowsWhere<Table extends keyof Data>(
  db: Db,
  table: Table,
  condition: Expression<unknown>,
  order: 'cursor' | 'changed' = 'cursor',
): Promise<Data[Table][]> {
  const query = sql<{
    data: Data[Table];
  }>`select data from ${sql.table(table)} where ${condition} order by ${sql.ref(order)}`;
  return (await query.execute(db)).rows.map(({ data }) => data);
}

export async function rowsOf<Table extends keyof Data>(
  db: Db,
  table: Table,
  project: string,
  ids: string[],
): Promise<Data[Table][]> {
  return ids.length === 0 ? [] : rowsWhere(db, table, sql`project = ${project} and id = any(${ids})`);
}

export class ProjectChange {
  readonly db: Db;
  readonly project: string;
  readonly #events: Insertable<Tables['events']>[] = [];
  readonly #head: number;
  #concernsMachines = false;
  /** By table and id: whether a saved row was in the inbox before this change, and whether it is now. */
  readonly #waiting = new Map<string, { data: Data[keyof Data]; waited: boolean; waits: boolean }>();

  private constructor(db: Db, project: string, head: number) {
    this.db = db;
    this.project = project;
    this.#head = head;
  }

  /** Changes to one project take turns, in whichever hub process they run. */
  static run<T>(database: Db, project: string, work: (change: ProjectChange) => Promise<T>): Promise<T> {
    return database.transaction().execute(async (db) => {
      const { head } = await db
        .insertInto('projects')
        .values({ name: project })
        .onConflict((conflict) => conflict.column('name').doUpdateSet((row) => ({ head: row.ref('projects.head') })))
        .returning('head')
        .executeTakeFirstOrThrow();
      const change = new ProjectChange(db, project, head);
      const result = await work(change);
      if (change.#events.length === 0) return result;
      await db.insertInto('events').values(change.#events).execute();
      await db.updateTable('projects').set({ head: change.#position }).where('name', '=', project).execute();
      await signal(db, { about: change.#concernsMachines ? 'changes' : 'views', project });
      const arrivals = [...change.#waiting.values()].flatMap(({ data, waited, waits }) =>
        waits && !waited ? data : [],
      );
      await queueNotices(db, project, arrivals as (TeamHold | TeamMove | TeamInstance)[]);
      return result;
    });
  }

  get #position(): number {
    return this.#head + this.#events.length;
  }

  /** Adds an event. The rows that are saved after it are its effects. */
  recordEvent(
    { kind, who, summary, instance, items = [] }: HistoryLine,
    { at, ...source }: { at: string; body: string; machine?: string; seq?: number; signature?: string },
  ): void {
    const line = { kind, who: storable(who), summary: storable(summary), instance, items };
    this.#events.push({ ...source, ...line, project: this.project, position: this.#position + 1, at: utc(at) });
  }

  /** Adds an event whose body the hub itself writes. */
  record(line: HistoryLine, body: object, { at = now(), machine }: { at?: string; machine?: string } = {}): void {
    this.recordEvent(line, { at, machine, body: JSON.stringify({ v: EVENT_VERSION, ...body }) });
  }

  where<Table extends keyof Data>(table: Table, condition: Expression<unknown>): Promise<Data[Table][]> {
    return rowsWhere(this.db, table, sql`project = ${this.project} and (${condition})`);
  }

  all<Table extends keyof Data>(table: Table, ids: string[]): Promise<Data[Table][]> {
    return rowsOf(this.db, table, this.project, ids);
  }

  async one<Table extends keyof Data>(table: Table, id: string | undefined): Promise<Data[Table] | undefined> {
    return (await this.all(table, id === undefined ? [] : [id]))[0];
  }

  async saveHold(hold: TeamHold, weight: Weight, awaited?: string[]): Promise<void> {
    const state = hold.released ? 'released' : hold.reading?.dormant ? 'dormant' : 'open';
    const words = storable([hold.id, hold.value, hold.reason, hold.by.name, hold.machine?.name].join('\n'));
    const columns = { state, words, waits: waits(hold, await this.one('moves', hold.move), true), awaited };
    await this.#save('holds', hold, weight, columns, { binding: this.#position });
  }

  async saveMove(move: TeamMove, weight: Weight, flags?: { isPending?: boolean; isUntold?: boolean }): Promise<void> {
    const { machine, instance, task } = move;
    const columns = { machine: machine.id, instance, task: task && storable(task), isOpen: isOpenMove(move), ...flags };
    const atFirst = { binding: this.#position, isPending: false, isUntold: false };
    await this.#save('moves', move, weight, { ...columns, blocks: standstillOf(move) !== undefined }, atFirst);
  }

  async saveInstance(instance: TeamInstance): Promise<void> {
    const isLive = instance.end === undefined;
    const waits = isLive && (instance.question !== undefined || instance.asks !== undefined);
    await this.#save('instances', instance, 'quiet', { machine: instance.machine.id, isLive, waits });
  }

  async saveOrder(order: Order): Promise<void> {
    const isOpen = !order.outcome;
    await this.#save('orders', order, isOpen ? 'news' : 'quiet', { machine: order.machine.id, isOpen });
  }

  /** `atFirst` are columns that only a new row gets. */
  async #save(table: keyof Data, data: Data[keyof Data], weight: Weight, columns: object, atFirst = {}): Promise<void> {
    const { project } = this;
    const update = {
      ...columns,
      data: JSON.stringify(data),
      ...(weight !== 'quiet' && { changed: this.#position }),
      ...(weight === 'binding' && { binding: this.#position }),
    };
    const at = utc('startedAt' in data ? data.startedAt : data.at);
    const row = { project, id: data.id, at, changed: this.#position, ...atFirst, ...update };
    this.#concernsMachines ||= weight !== 'quiet';
    // A subquery sees the row as it was before its statement.
    const waited = sql<boolean>`exists (select from ${sql.table(table)} where project = ${project} and id = ${data.id} and ${WAITS[table]})`;
    const saved = await this.db
      .insertInto(table)
      .values(row as Insertable<Tables[keyof Data]>)
      .onConflict((conflict) => conflict.columns(['project', 'id']).doUpdateSet(update))
      .returning([sql<boolean>`${WAITS[table]}`.as('waits'), waited.as('waited')])
      .executeTakeFirstOrThrow();
    const key = `${table} ${data.id}`;
    this.#waiting.set(key, { data, waits: saved.waits, waited: this.#waiting.get(key)?.waited ?? saved.waited });
  }
}
