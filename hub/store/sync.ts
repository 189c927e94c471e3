// What machines are sent: rows as they now are, never a history to replay.
import { type RawBuilder, sql } from 'kysely';
import type { RouteParams } from '../../client/hub/routes.ts';
import type { SyncMessage } from '../../client/hub/views.ts';
import { now } from '../times.ts';
import { inSnapshot } from './database.ts';
import { rowsWhere } from './project.ts';
import type { Db } from './tables.ts';

export async function headOf(db: Db, project: string): Promise<number> {
  return (await db.selectFrom('projects').select('head').where('name', '=', project).executeTakeFirst())?.head ?? 0;
}

/** The project's rows that meet the condition for their table. */
function syncMessage(
  database: Db,
  project: string,
  picks: Record<'holds' | 'moves' | 'orders', RawBuilder<unknown>>,
): Promise<SyncMessage> {
  return inSnapshot(database, async (db) => ({
    position: await headOf(db, project),
    now: now(),
    holds: await rowsWhere(db, 'holds', sql`project = ${project} and ${picks.holds}`),
    moves: await rowsWhere(db, 'moves', sql`project = ${project} and ${picks.moves}`),
    orders: await rowsWhere(db, 'orders', sql`project = ${project} and is_open and ${picks.orders}`),
  }));
}

/** All that is open, and what became of the things that the machine still has open. */
export function snapshotFor(db: Db, machine: string, asked: RouteParams<'POST /v1/sync'>): Promise<SyncMessage> {
  // A union, unlike `or`, is sure to be read from the index of what is open.
  const openOrKnown = (table: 'holds' | 'moves', isOpen: RawBuilder<unknown>): RawBuilder<unknown> =>
    sql`id = any(array(select id from ${sql.table(table)} where project = ${asked.project} and (${isOpen})
      union select unnest(${asked[table]}::text[])))`;
  return syncMessage(db, asked.project, {
    holds: openOrKnown('holds', sql`state <> 'released'`),
    moves: openOrKnown('moves', sql`is_open or is_pending or is_untold`),
    orders: sql`machine = ${machine}`,
  });
}

/** The rows that have changed after a position. */
export function changesSince(db: Db, project: string, position: number): Promise<SyncMessage> {
  const isChanged = sql`changed > ${position}`;
  return syncMessage(db, project, { holds: isChanged, moves: isChanged, orders: isChanged });
}
