// A connection to PostgreSQL, or to the embedded one, behind one interface.
import { CamelCasePlugin, Kysely, PostgresDialect, type PostgresPool, sql } from 'kysely';
import type { Db, Tables } from './tables.ts';

/** What one hub process tells them all, when its transaction commits. */
export type Signal =
  /** Machines have something new to apply. */
  | { about: 'changes'; project: string }
  /** Only people's screens have. */
  | { about: 'views'; project: string }
  | { about: 'accounts' }
  | { about: 'outbox' };

export interface Listener {
  signal(signal: Signal): void;
  /** Signals may have been missed, and the database may be another. Nothing is served until `found` has resolved. */
  lost(error: unknown): void;
  found(): Promise<void>;
}

export interface Database {
  db: Db;
  /** Resolves once `found` has, and rejects if that first try fails. */
  listen(listener: Listener): Promise<void>;
  close(): Promise<void>;
}

export const CHANNEL = 'agency_hold';

export function kyselyOn(pool: PostgresPool): Db {
  const plugins = [new CamelCasePlugin({ maintainNestedObjectKeys: true })];
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }), plugins });
}

export async function signal(db: Db, what: Signal): Promise<void> {
  await sql`select pg_notify(${CHANNEL}, ${JSON.stringify(what)})`.execute(db);
}

/** Reads that must agree with each other. */
export function inSnapshot<T>(db: Db, read: (db: Db) => Promise<T>): Promise<T> {
  return db.transaction().setIsolationLevel('repeatable read').setAccessMode('read only').execute(read);
}
