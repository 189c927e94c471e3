// The database that a hub's options name, and what to tell a person when it fails.
import { closeSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { takeLock } from '../../platform/lock.ts';
import { readConnectionString } from './connection-string.ts';
import type { Database } from './database.ts';

export interface StoreOptions {
  /** This hub's own folder: the embedded database, and the copy of the accounts. */
  folder: string;
  /** A PostgreSQL, as psql takes it. Without one, the embedded database is used. */
  database?: string;
}

const INSUFFICIENT_PRIVILEGE = '42501';
/** Also what PostgreSQL says when the user may use none of the schemas on the search path. */
const NO_SCHEMA = '3F000';

export const dataFolderIn = (folder: string): string => join(folder, 'database');

/** PGlite takes no lock of its own, and two of it would ruin the folder. The lock lasts while the descriptor is open. */
export function lockFolder(folder: string): number | undefined {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return takeLock(join(folder, 'database.lock'));
}

/** A copy belongs to one database, so that a hub never admits another's people. */
export function accountsFileOf({ folder, database }: StoreOptions): string {
  if (database === undefined) return join(folder, 'accounts.jsonl');
  return join(folder, `accounts-${encodeURIComponent(readConnectionString(database).dbname).slice(0, 100)}.jsonl`);
}

export async function openDatabase({ folder, database }: StoreOptions): Promise<Database> {
  if (database !== undefined) {
    const settings = readConnectionString(database);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return (await import('./postgres.ts')).openPostgres(settings);
  }
  const lock = lockFolder(folder);
  if (lock === undefined)
    throw new Failure(`another hub is using ${folder}; stop it, or give both --database to share a PostgreSQL`);
  try {
    const embedded = await (await import('./embedded.ts')).openEmbedded(dataFolderIn(folder));
    return { ...embedded, close: () => embedded.close().finally(() => closeSync(lock)) };
  } catch (error) {
    closeSync(lock);
    throw error;
  }
}

/** `what` says what could not be done, as in "the hub cannot start". */
export function explain(what: string, error: unknown, { folder, database }: StoreOptions): Failure {
  if (isFailure(error)) return error;
  const code = errorCode(error);
  const fix =
    database === undefined
      ? `check that ${folder} is writable and has room`
      : code === INSUFFICIENT_PRIVILEGE || code === NO_SCHEMA
        ? "the hub's user lacks a privilege: it must own the hub's tables, and needs GRANT USAGE, CREATE ON SCHEMA public, or on the schema of its search_path"
        : 'check --database, and that PostgreSQL is running';
  return new Failure(`${what} (${messageOf(error) || code}); ${fix}`);
}
