// Holds that bind a project on one machine and stay there. The hub lists them, and can do nothing about them.
import { sql } from 'kysely';
import type { KeptHold } from '../../client/hub/events.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import { signal } from './database.ts';
import { counted } from './members.ts';
import type { Db } from './tables.ts';

export async function saveKept(db: Db, project: string, machine: string, kept: KeptHold[]): Promise<void> {
  const json = JSON.stringify(kept);
  const changed = await db
    .updateTable('members')
    .set({ kept: json })
    .where(sql<boolean>`project = ${project} and machine = ${machine} and kept::text <> ${json}`)
    .returning('machine')
    .execute();
  if (changed.length > 0) await signal(db, { about: 'views', project });
}

/** They come with the first page of the open holds. */
export async function keptHolds(
  db: Db,
  projects: string[],
  { state = 'open', search = '', before }: RouteParams<'GET /v1/holds'>,
): Promise<RouteResponse<'GET /v1/holds'>['kept']> {
  if (state !== 'open' || before !== undefined) return [];
  const rows = await counted(db, projects)
    .where(sql<boolean>`kept::text <> '[]'`)
    .select(['project', 'name', 'kept'])
    .orderBy('project')
    .orderBy('name')
    .execute();
  return rows
    .flatMap(({ project, name, kept }) => kept.map((hold) => ({ ...hold, project, machine: name })))
    .filter(({ id, title, machine }) => [id, title, machine].join('\n').toLowerCase().includes(search.toLowerCase()));
}
