// Each hub process keeps a copy of the accounts in its own folder. Machines refill a lost or restored database, but only
// if it knows them, and it must not know again whom a person has revoked. Secrets are hashed here as there.
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Selectable, sql } from 'kysely';
import { Failure } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';
import { signal } from './database.ts';
import type { Db, Tables } from './tables.ts';

const FORMAT_VERSION = 1;
const TABLES = ['people', 'machines', 'invitations'] as const;
const ROWS_AT_ONCE = 500;

type AccountTable = (typeof TABLES)[number];
export type AccountRow<Table extends AccountTable> = Selectable<Tables[Table]>;
type Copy = { [Table in AccountTable]: { table: Table; row: AccountRow<Table> } }[AccountTable];

/** Saves a changed row, in the transaction that `change` runs. */
export type SaveAccount = <Table extends AccountTable>(
  table: Table,
  row: Omit<AccountRow<Table>, 'changedAt'> & { changedAt?: string },
) => Promise<void>;

const lineOf = (copy: Copy): string => `${JSON.stringify({ v: FORMAT_VERSION, ...copy })}\n`;

async function keepNewer(db: Db, table: AccountTable, rows: Copy['row'][]): Promise<void> {
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    const values = rows.slice(at, at + ROWS_AT_ONCE).map((row) => ({
      ...row,
      roles: JSON.stringify(row.roles),
      ...('passkeys' in row && { passkeys: JSON.stringify(row.passkeys) }),
    }));
    const columns = Object.keys(values[0] ?? {}).map((column) => [column, sql.ref(`excluded.${column}`)]);
    await db
      .insertInto(table)
      .values(values)
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(Object.fromEntries(columns))
          .where(sql.ref(`${table}.changedAt`), '<', sql.ref('excluded.changedAt')),
      )
      .execute();
  }
}

export class AccountCopy {
  readonly #db: Db;
  readonly #file: string;

  constructor(db: Db, file: string) {
    this.#db = db;
    this.#file = file;
  }

  /** One change at a time, over all hub processes. Resolves once both the database and the copy have it. */
  async change<T>(work: (db: Db, save: SaveAccount) => Promise<T>): Promise<T> {
    const saved: Copy[] = [];
    const result = await this.#db.transaction().execute(async (db) => {
      await sql`select pg_advisory_xact_lock(hashtext('agency-hold accounts'))`.execute(db);
      let isNews = false;
      // Rows that are saved in turn get times in that order, even where one of them is ahead of this clock.
      let latest = 0;
      const outcome = await work(db, async (table, given) => {
        latest = Math.max(latest, Date.now(), Date.parse(given.changedAt ?? '1970') + 1);
        const changedAt = new Date(latest).toISOString();
        const copy = { table, row: { ...given, changedAt } } as Copy;
        isNews ||= given.changedAt !== undefined && table !== 'invitations';
        saved.push(copy);
        await keepNewer(db, table, [copy.row]);
      });
      if (isNews) await signal(db, { about: 'accounts' });
      return outcome;
    });
    // The newline first closes a line that a crash has cut short.
    if (saved.length > 0) appendFileSync(this.#file, `\n${saved.map(lineOf).join('')}`, { mode: 0o600, flush: true });
    return result;
  }

  /** Adds the copy's newer rows to the database, then rewrites the copy from the database. */
  async merge(): Promise<void> {
    const lines: string[] = [];
    const copies = this.#read();
    for (const table of TABLES) {
      const own = copies
        .filter((copy) => copy.table === table)
        .sort((a, b) => a.row.changedAt.localeCompare(b.row.changedAt));
      await keepNewer(this.#db, table, [...new Map(own.map(({ row }) => [row.id, row])).values()]);
      for (const row of await this.#db.selectFrom(table).selectAll().execute())
        lines.push(lineOf({ table, row } as Copy));
    }
    if (copies.length > 0) await signal(this.#db, { about: 'accounts' });
    writeFileSync(`${this.#file}.new`, lines.join(''), { mode: 0o600, flush: true });
    renameSync(`${this.#file}.new`, this.#file);
    syncPath(dirname(this.#file));
  }

  #read(): Copy[] {
    const lines = existsSync(this.#file) ? readFileSync(this.#file, 'utf8').split('\n') : [];
    const copies = lines.flatMap((line): (Copy & { v: number })[] => {
      try {
        return [JSON.parse(line)];
      } catch {
        // A line that is not whole was never confirmed to anyone.
        return [];
      }
    });
    if (copies.every(({ v }) => v === FORMAT_VERSION)) return copies;
    throw new Failure(`${this.#file} was written by a newer agency-hold; upgrade this one`);
  }
}
