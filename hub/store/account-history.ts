// Who invited, changed or revoked whom. An account belongs to no one project, so these events are kept under `*`.
import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { EVENT_VERSION } from '../../client/hub/limits.ts';
import type { Roles } from '../../client/hub/views.ts';
import { now } from '../times.ts';
import { signal } from './database.ts';
import { reachText } from './roles.ts';
import type { Db } from './tables.ts';

/** One event for each of `projects`, so that nobody reads of a project in which they have no role. */
export async function recordAccountEvent(
  db: Db,
  who: string,
  projects: string[],
  summary: (where: string, project: string) => string,
): Promise<void> {
  for (const reach of projects.length > 0 ? projects : ['*']) {
    const { head } = await db
      .insertInto('projects')
      .values({ name: '*', head: 1 })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ head: sql`projects.head + 1` }))
      .returning('head')
      .executeTakeFirstOrThrow();
    const event = { at: now(), kind: 'account', who, reach, summary: summary(reachText(reach), reach) };
    const body = JSON.stringify({ v: EVENT_VERSION, account: event });
    await db
      .insertInto('events')
      .values({ ...event, project: '*', position: head, items: [], body })
      .execute();
    await signal(db, { about: 'views', project: reach });
  }
}

/** Picks the account events that belong in a reader's history. Reading `after` a position follows one project's own. */
export function accountEventsFor(roles: Roles, asked: { project?: string; after?: number }): RawBuilder<SqlBool> {
  if (asked.after !== undefined) return sql`false`;
  if (asked.project === undefined && roles['*']) return sql`events.project = '*'`;
  const projects = asked.project === undefined ? Object.keys(roles) : [asked.project];
  return sql`(events.project = '*' and reach = any(${['*', ...projects]}))`;
}
