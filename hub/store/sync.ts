// What machines are sent: rows as they now are, never a history to replay.
import { sql } from 'kysely';
import type { RouteParams } from '../../client/hub/routes.ts';
import type { SyncMessage } from '../../client/hub/views.ts';
import { now } from '../times.ts';
import { inSnapshot } from './database.ts';
import type { Db } from './tables.ts';

const dataOf = <Data>(rows: { data: Data }[]): Data[] => rows.map(({ data }) => data);

export async function headOf(db: Db, project: string): Promise<number> {
  return (await db.selectFrom('projects').select('head').where('name', '=', project).executeTakeFirst())?.head ?? 0;
}

/** All that is open, and what became of the things that the machine still has open. */
export function snapshotFor(
  database: Db,
  machine: string,
  { project, ...known }: RouteParams<'POST /v1/sync'>,
): Promise<SyncMessage> {
  return inSnapshot(database, async (db) => {
    const holds = db.selectFrom('holds').select(['data', 'cursor']).where('project', '=', project);
    const moves = db.selectFrom('moves').select(['data', 'cursor']).where('project', '=', project);
    const once = <Data>(rows: { data: Data; cursor: number }[]): Data[] =>
      dataOf([...new Map(rows.map((row) => [row.cursor, row])).values()].sort((a, b) => a.cursor - b.cursor));
    return {
      position: await headOf(db, project),
      now: now(),
      holds: once(
        await holds
          .where('state', '<>', 'released')
          .unionAll(holds.where('id', '=', (row) => row.fn.any(row.val(known.holds))))
          .execute(),
      ),
      moves: once(
        await moves
          .where((row) => row.or([row.ref('isOpen'), row.ref('isPending'), row.ref('isUntold')]))
          .unionAll(moves.where('id', '=', (row) => row.fn.any(row.val(known.moves))))
          .execute(),
      ),
      orders: dataOf(
        await db
          .selectFrom('orders')
          .select('data')
          .where('project', '=', project)
          .where('isOpen', '=', true)
          .where('machine', '=', machine)
          .orderBy('cursor')
          .execute(),
      ),
    };
  });
}

/** The rows that have changed after a position. */
export function changesSince(database: Db, project: string, position: number): Promise<SyncMessage> {
  const isChanged = sql<boolean>`project = ${project} and changed > ${position}`;
  return inSnapshot(database, async (db) => ({
    position: await headOf(db, project),
    now: now(),
    holds: dataOf(await db.selectFrom('holds').select('data').where(isChanged).orderBy('cursor').execute()),
    moves: dataOf(await db.selectFrom('moves').select('data').where(isChanged).orderBy('cursor').execute()),
    orders: dataOf(
      await db
        .selectFrom('orders')
        .select('data')
        .where(isChanged)
        .where('isOpen', '=', true)
        .orderBy('cursor')
        .execute(),
    ),
  }));
}
