// PGlite in a folder. By itself it never syncs a file or vacuums a table, so this does both for it.
import { accessSync, constants, existsSync, fsyncSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { type PostgresPool, type PostgresPoolClient, type RawBuilder, sql } from 'kysely';
import { errorCode, Failure } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';
import { CHANNEL, type Database, kyselyOn } from './database.ts';
import type { Db } from './tables.ts';

const START_PARAMS = [
  // `-F` turns fsync off, and PGlite's fdatasync does nothing.
  ...PGlite.defaultStartParams.filter((word) => word !== '-F'),
  ...['-c', 'wal_sync_method=fsync'],
  // The default's 128 MB are all resident from the start, and the kernel caches the same files.
  ...['-c', 'shared_buffers=16MB'],
];

/** The PostgreSQL that PGlite is. It opens the folders of no other. */
export const MAJOR = '19';

/** Making the database takes seconds, so it is made aside and renamed, and an interruption leaves none. */
export async function createDataFolder(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  for (const name of ['.', ...readdirSync(draft, { recursive: true, encoding: 'utf8' })]) syncPath(join(draft, name));
  renameSync(draft, folder);
  syncPath(dirname(folder));
}

async function turnOnFsync(pglite: PGlite): Promise<void> {
  const { rows } = await pglite.query<{ data_directory: string }>('show data_directory');
  // Emscripten calls a mount's `fsync` if there is one. `nfd` is the real descriptor.
  const { node } = pglite.Module.FS.lookupPath(String(rows[0]?.data_directory), {});
  (node as unknown as { stream_ops: { fsync(stream: { nfd: number }): number } }).stream_ops.fsync = ({ nfd }) => {
    fsyncSync(nfd);
    return 0;
  };
}

/** It has one connection, which callers get in turn. */
function poolOf(pglite: PGlite): PostgresPool {
  let turn: Promise<void> = Promise.resolve();
  const query = async (text: string, parameters: unknown[]): Promise<object> => {
    const { rows, affectedRows = 0 } = await pglite.query(text, parameters);
    return { rows, rowCount: affectedRows, command: 'UPDATE' };
  };
  return {
    connect: () =>
      new Promise((lend) => {
        turn = turn.then(() => new Promise((release) => lend({ query, release } as PostgresPoolClient)));
      }),
    end: () => turn.then(() => pglite.close()),
  };
}

const VACUUM_MS = 60_000;

/**
 * Does the work of PostgreSQL's autovacuum, by its thresholds. Without statistics, the inbox would read every hold that
 * is over. `events` gets none, since sampling its index of words would hold up the one connection.
 */
async function vacuum(db: Db): Promise<void> {
  const isDue = (count: string, work: string): RawBuilder<boolean> =>
    sql`${sql.id(count)} > current_setting(${`autovacuum_${work}_threshold`})::int
      + current_setting(${`autovacuum_${work}_scale_factor`})::real * n_live_tup`;
  const { rows } = await sql<{ name: string; hasWaste: boolean; hasChanged: boolean }>`select relname as name,
      ${isDue('n_dead_tup', 'vacuum')} as has_waste, ${isDue('n_mod_since_analyze', 'analyze')} as has_changed
    from pg_stat_user_tables`.execute(db);
  for (const { name, hasWaste, hasChanged } of rows) {
    if (hasWaste) await sql`vacuum ${sql.id(name)}`.execute(db);
    if (hasChanged && name !== 'events') await sql`analyze ${sql.id(name)}`.execute(db);
  }
}

function damaged(folder: string, cause: string): Failure {
  const fix =
    'run `agency-hold hub restore FILE`, which keeps this folder. With no backup, move the folder away and start the hub: it still knows its accounts, and machines send their holds again';
  return new Failure(`the hub's database in ${folder} is damaged (${cause}); ${fix}`);
}

/** PGlite would make a new database over one that lacks its PG_VERSION. */
function requireOwnMajor(folder: string): void {
  const names = readdirSync(folder);
  if (names.length === 0) return;
  for (const name of ['.', ...names]) accessSync(join(folder, name), constants.R_OK | constants.W_OK);
  const major = names.includes('PG_VERSION') ? readFileSync(join(folder, 'PG_VERSION'), 'utf8').trim() : undefined;
  if (major === undefined || !/^[\d.]+$/.test(major)) throw damaged(folder, 'PG_VERSION is missing or unreadable');
  if (major === MAJOR) return;
  const fix =
    'run `agency-hold hub backup FILE` with the agency-hold that made it, then `agency-hold hub restore FILE` with this one';
  throw new Failure(`the hub's database in ${folder} is of PostgreSQL ${major}, and this hub has ${MAJOR}; ${fix}`);
}

/** Reading a row opens a table's file and those of its indexes, so one that is missing or empty shows now. */
const OPEN_EVERY_TABLE = `do $$ declare name regclass; begin
  for name in select oid from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace loop
    execute format('select from %s limit 1', name);
  end loop; end $$`;

async function start(folder: string): Promise<PGlite> {
  requireOwnMajor(folder);
  let pglite: PGlite | undefined;
  try {
    pglite = await PGlite.create(folder, { startParams: START_PARAMS });
    await turnOnFsync(pglite);
    await pglite.exec(OPEN_EVERY_TABLE);
    return pglite;
  } catch (error) {
    await pglite?.close().catch(() => {});
    // A failed start gives no reason, and a full disk causes one too.
    throw damaged(
      folder,
      pglite ? `SQLSTATE ${errorCode(error)}` : 'or its disk is full: PostgreSQL does not start on it',
    );
  }
}

/** The caller must have the folder to itself. */
export async function openEmbedded(folder: string): Promise<Database> {
  // Compiling PostgreSQL a second time, to optimise it, takes more memory and time than a hub's short queries win back.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  if (!existsSync(folder)) await createDataFolder(folder);
  const pglite = await start(folder);
  const pool = poolOf(pglite);
  const db = kyselyOn(pool);
  // What fails a vacuum, such as a full disk, fails the next request too, which reports it.
  const vacuuming = setInterval(() => vacuum(db).catch(() => {}), VACUUM_MS).unref();
  return {
    db,
    async listen(listener) {
      await pglite.listen(CHANNEL, (payload) => listener.signal(JSON.parse(payload)));
      await listener.found();
    },
    close() {
      clearInterval(vacuuming);
      return pool.end();
    },
  };
}
