// A hub's whole database as lines of JSON, which either kind of database can load, whatever its PostgreSQL major.
// A heading comes first. Then each table has a line that names its columns, and a list of texts for each row.
import { type RawBuilder, sql } from 'kysely';
import * as z from 'zod';
import { Failure } from '../../platform/failure.ts';
import { inSnapshot } from './database.ts';
import { migrate, TABLE_NAMES, VERSIONS } from './migrations.ts';
import type { Db } from './tables.ts';

const FORMAT = 'agency-hold hub backup';
const FORMAT_VERSION = 1;
const ROWS_AT_ONCE = 200;

const HEADING = z.object({ format: z.literal(FORMAT), v: z.number(), migration: z.string() });
const TABLE = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });

interface Column {
  name: string;
  type: string;
  sequence: string | null;
}

const rowsOf = async <Row>(db: Db, query: RawBuilder<Row>): Promise<Row[]> => (await query.execute(db)).rows;

/** Empty for a table that a later migration makes. */
function columnsOf(db: Db, table: string): Promise<Column[]> {
  return rowsOf(
    db,
    sql<Column>`select attname::text as name, format_type(atttypid, atttypmod) as type,
        pg_get_serial_sequence(attrelid::regclass::text, attname) as sequence
      from pg_attribute where attrelid = to_regclass(${table}::text) and attnum > 0 and not attisdropped order by attnum`,
  );
}

async function lastMigration(db: Db): Promise<string | undefined> {
  if ((await columnsOf(db, 'kysely_migration')).length === 0) return undefined;
  const [last] = await rowsOf(db, sql<{ name: string }>`select name from kysely_migration order by name desc`);
  if (!last || VERSIONS.includes(last.name)) return last?.name;
  throw new Failure('a newer agency-hold has used this database; upgrade this one');
}

const lineOf = (value: unknown): string => `${JSON.stringify(value)}\n`;

/** Changes nothing, so a database of an earlier version is dumped as that version. */
export function dump(database: Db, write: (lines: string) => Promise<void>): Promise<void> {
  return inSnapshot(database.withoutPlugins(), async (db) => {
    const migration = await lastMigration(db);
    if (!migration)
      throw new Failure('no hub has used this database, so there is nothing to back up; check --database');
    await write(lineOf({ format: FORMAT, v: FORMAT_VERSION, migration }));
    for (const table of TABLE_NAMES) {
      const columns = (await columnsOf(db, table)).map(({ name }) => name);
      if (columns.length === 0) continue;
      await write(lineOf({ table, columns }));
      const texts = sql.join(columns.map((name) => sql`${sql.id(name)}::text`));
      await rowsOf(db, sql`declare dumped cursor for select json_build_array(${texts}) as texts from ${sql.id(table)}`);
      for (;;) {
        const rows = await rowsOf(db, sql<{ texts: unknown }>`fetch ${sql.lit(ROWS_AT_ONCE)} from dumped`);
        if (rows.length === 0) break;
        await write(rows.map((row) => lineOf(row.texts)).join(''));
      }
      await rowsOf(db, sql`close dumped`);
    }
  });
}

/** Gives the database the tables of `migration`. A hub may have started on it, if nobody has joined that hub. */
async function prepare(db: Db, migration: string): Promise<void> {
  const last = await lastMigration(db);
  const accounts = sql`select 1 from people union all select 1 from machines limit 1`;
  if (last && (last > migration || (await rowsOf(db, accounts)).length > 0))
    throw new Failure("that database has a hub's data, which a restore never replaces; give it a new, empty one");
  await migrate(db, migration);
}

/** Empties the line's table, and returns what inserts rows in the order of the line's columns. */
async function inserterFor(db: Db, line: unknown): Promise<(rows: string[]) => Promise<unknown>> {
  const { table, columns } = TABLE.parse(line);
  const types = new Map((await columnsOf(db, table)).map(({ name, type }) => [name, type]));
  const values = columns.map((name, index) => {
    const type = types.get(name);
    if (TABLE_NAMES.includes(table) && type) return sql`(texts->>${sql.lit(index)})::${sql.raw(type)}`;
    throw new Failure('the backup has a column that this version lacks; restore it with the version that made it');
  });
  await rowsOf(db, sql`truncate ${sql.id(table)} cascade`);
  return (rows) =>
    sql`insert into ${sql.id(table)} (${sql.join(columns.map((name) => sql.id(name)))}) overriding system value
      select ${sql.join(values)} from json_array_elements(${`[${rows.join()}]`}::text::json) as texts`.execute(db);
}

/** The version of the tables in a dump that starts with this line. Throws if it is no dump. */
export function migrationOf(heading: string): string {
  const { v, migration } = HEADING.parse(JSON.parse(heading));
  if (v === FORMAT_VERSION && VERSIONS.includes(migration)) return migration;
  throw new Failure('a newer agency-hold made this backup; upgrade this one');
}

/** Loads all rows or none, and brings the tables up to date. `read` gives the lines after the heading. */
export async function load(database: Db, migration: string, read: () => AsyncIterable<string>): Promise<void> {
  await prepare(database.withoutPlugins(), migration);
  await database
    .withoutPlugins()
    .transaction()
    .execute(async (db) => {
      const rows: string[] = [];
      let insert: ((rows: string[]) => Promise<unknown>) | undefined;
      for await (const line of read()) {
        const isRow = line.startsWith('[');
        if (!isRow || rows.length === ROWS_AT_ONCE) await insert?.(rows.splice(0));
        if (isRow) rows.push(line);
        else insert = await inserterFor(db, JSON.parse(line));
      }
      await insert?.(rows);
      for (const table of TABLE_NAMES)
        for (const { name, sequence } of await columnsOf(db, table))
          if (sequence)
            await rowsOf(db, sql`select setval(${sequence}::text, max(${sql.id(name)})) from ${sql.id(table)}`);
    });
  await migrate(database);
}
