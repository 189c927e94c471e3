// One transaction on one project: its events, and the rows that follow from them.
import { type Insertable, sql } from 'kysely';
import type { Order, TeamHold, TeamInstance, TeamMove } from '../../client/hub/views.ts';
import { isOpenMove, standstillOf } from '../../model/move-rules.ts';
import { queueNotices } from '../notices/outbox.ts';
import { waits } from './claims.ts';
import { signal } from './database.ts';
import type { Db, Tables } from './tables.ts';

interface Data {
  holds: TeamHold;
  moves: TeamMove;
  instances: TeamInstance;
  orders: Order;
}

/** What puts a row in the inbox. */
const WAITS = { holds: sql`waits`, moves: sql`is_open`, instances: sql`waits`, orders: sql`false` };

export interface Happening {
  at: string;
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

export async function rowsOf<Table extends keyof Data>(
  db: Db,
  table: Table,
  project: string,
  ids: string[],
): Promise<Data[Table][]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom(table as 'holds')
    .select('data')
    .where('project', '=', project)
    .where('id', '=', (row) => row.fn.any(row.val(ids)))
    .orderBy('cursor')
    .execute();
  return rows.map(({ data }) => data as Data[Table]);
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
      const arrivals = [...change.#waiting.values()].filter(({ waited, waits }) => waits && !waited);
      await queueNotices(
        db,
        project,
        arrivals.map(({ data }) => data as TeamHold | TeamMove | TeamInstance),
      );
      return result;
    });
  }

  get #position(): number {
    return this.#head + this.#events.length;
  }

  /** Adds an event. The rows that are saved after it are its effects. */
  record(
    { at, kind, who, summary, instance, items = [] }: Happening,
    source: { body: string; machine?: string; seq?: number; signature?: string },
  ): void {
    const words = { who: storable(who), summary: storable(summary) };
    this.#events.push({
      ...source,
      ...words,
      project: this.project,
      position: this.#position + 1,
      at: utc(at),
      kind,
      instance,
      items,
    });
  }

  all<Table extends keyof Data>(table: Table, ids: string[]): Promise<Data[Table][]> {
    return rowsOf(this.db, table, this.project, ids);
  }

  async one<Table extends keyof Data>(table: Table, id: string | undefined): Promise<Data[Table] | undefined> {
    return (await this.all(table, id === undefined ? [] : [id]))[0];
  }

  /** `binding`: machines must apply it and confirm. `news`: they only hear of it. `quiet`: they need not. */
  async saveHold(hold: TeamHold, weight: 'binding' | 'news' | 'quiet', awaited?: string[]): Promise<void> {
    const state = hold.released ? 'released' : hold.reading?.dormant ? 'dormant' : 'open';
    const words = storable([hold.id, hold.value, hold.reason, hold.by.name, hold.machine?.name].join('\n'));
    const columns = { state, words, waits: waits(hold, await this.one('moves', hold.move), true), awaited };
    await this.#save('holds', hold, hold.at, columns, weight);
  }

  async saveMove(
    move: TeamMove,
    weight: 'binding' | 'news',
    flags: { isPending?: boolean; isUntold?: boolean } = {},
  ): Promise<void> {
    const { machine, instance, task } = move;
    const columns = { machine: machine.id, instance, task: task && storable(task), isOpen: isOpenMove(move), ...flags };
    const blocks = standstillOf(move) !== undefined;
    await this.#save('moves', move, move.at, { ...columns, blocks }, weight, { isPending: false, isUntold: false });
  }

  async saveInstance(instance: TeamInstance): Promise<void> {
    const isLive = instance.end === undefined;
    await this.#save(
      'instances',
      instance,
      instance.startedAt,
      {
        machine: instance.machine.id,
        isLive,
        waits: isLive && (instance.question !== undefined || instance.asks !== undefined),
      },
      'quiet',
    );
  }

  async saveOrder(order: Order): Promise<void> {
    await this.#save(
      'orders',
      order,
      order.at,
      { machine: order.machine.id, isOpen: !order.outcome },
      order.outcome ? 'quiet' : 'news',
    );
  }

  async #save(
    table: keyof Data,
    data: Data[keyof Data],
    at: string,
    columns: object,
    weight: 'binding' | 'news' | 'quiet',
    defaults: object = {},
  ): Promise<void> {
    const position = this.#position;
    const isBinding = table === 'holds' || table === 'moves';
    const update = {
      ...columns,
      data: JSON.stringify(data),
      ...(weight !== 'quiet' && { changed: position }),
      ...(weight === 'binding' && { binding: position }),
    };
    const row = {
      project: this.project,
      id: data.id,
      at: utc(at),
      changed: position,
      ...(isBinding && { binding: position }),
      ...defaults,
      ...update,
    };
    this.#concernsMachines ||= weight !== 'quiet';
    const flag = WAITS[table];
    const saved = await this.db
      .insertInto(table)
      .values(row as Insertable<Tables[keyof Data]>)
      .onConflict((conflict) => conflict.columns(['project', 'id']).doUpdateSet(update))
      .returning([
        sql<boolean>`${flag}`.as('waits'),
        // A subquery sees the row as it was before this statement.
        sql<boolean>`exists (select from ${sql.table(table)} where project = ${this.project} and id = ${data.id} and ${flag})`.as(
          'waited',
        ),
      ])
      .executeTakeFirstOrThrow();
    const key = `${table} ${data.id}`;
    this.#waiting.set(key, { data, waits: saved.waits, waited: this.#waiting.get(key)?.waited ?? saved.waited });
  }
}
