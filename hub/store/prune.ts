// Deletes the old history of what is over. The row of each hold and move stays, since it alone tells a machine that
// comes back that the hold was released, the move was resolved, or the pass was used.
import { type RawBuilder, sql } from 'kysely';
import type { RouteResponse } from '../../client/hub/routes.ts';
import { signal } from './database.ts';
import { ProjectChange } from './project.ts';
import type { Db } from './tables.ts';

/** Each statement looks at this many rows, so that none runs for long. */
const ROWS_AT_ONCE = 5000;

type Pruned = RouteResponse<'POST /v1/prune'>['projects'][number];

/** The time before which a project's history may have gaps, for those of the projects that were pruned. */
export async function prunedBefore(db: Db, projects: string[]): Promise<Map<string, string>> {
  const rows = await db
    .selectFrom('projects')
    .select(['name', 'prunedBefore'])
    .where('name', '=', (row) => row.fn.any(row.val(projects)))
    .orderBy('name')
    .execute();
  return new Map(rows.flatMap((row) => (row.prunedBefore === null ? [] : [[row.name, row.prunedBefore]])));
}

async function deleteAll(
  db: Db,
  name: 'events' | 'instances' | 'orders',
  isOld: RawBuilder<unknown>,
  isOver: RawBuilder<unknown>,
): Promise<number> {
  const table = sql.table(name);
  let deleted = 0;
  for (let after: number | null = 0; after !== null; ) {
    const { rows }: { rows: { last: number | null; count: number }[] } = await sql<{ last: number; count: number }>`
      with page as (select cursor from ${table} where ${isOld} and cursor > ${after} order by cursor limit ${ROWS_AT_ONCE}),
        deleted as (delete from ${table} where ${isOld} and cursor = any(array(select cursor from page)) and ${isOver} returning 1)
      select (select max(cursor) from page) as last, (select count(*) from deleted) as count`.execute(db);
    deleted += rows[0]?.count ?? 0;
    after = rows[0]?.last ?? null;
  }
  return deleted;
}

/** It is recorded before anything is deleted, so one that is cut short is on record too, and can be run again. */
export async function prune(db: Db, project: string, by: string, before: string): Promise<Pruned> {
  await ProjectChange.run(db, project, async (change) => {
    await sql`update projects set pruned_before = greatest(pruned_before, ${before}) where name = ${project}`.execute(
      change.db,
    );
    const summary = `pruned the history before ${readable(before)}, except that of what is still open`;
    change.record({ kind: 'prune', who: by, summary }, { before });
  });
  const isOld = sql`project = ${project} and at < ${before}`;
  const openMoves = sql`moves where project = ${project} and (is_open or is_pending or is_untold)`;
  const openInstances = sql`select id from instances where project = ${project} and is_live
    union all select instance from ${openMoves}`;
  const openItems = sql`select id from holds where project = ${project} and state <> 'released'
    union all select id from ${openMoves} union all ${openInstances}`;
  const events = await deleteAll(
    db,
    'events',
    isOld,
    sql`kind <> 'prune' and (instance is null or instance not in (${openInstances}))
      and not exists (select from unnest(items) as item where item in (${openItems}))`,
  );
  const instances = await deleteAll(
    db,
    'instances',
    isOld,
    sql`id not in (${openInstances})
      and not exists (select from events where events.project = ${project} and instance = instances.id)`,
  );
  await deleteAll(db, 'orders', isOld, sql`not is_open`);
  await signal(db, { about: 'views', project });
  return { name: project, events, instances };
}

/** Such as `2027-01-02 12:15 UTC`. */
export function readable(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`;
}
