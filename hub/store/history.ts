// The history, page by page, and its search.
import { type Expression, type SqlBool, sql } from 'kysely';
import { whoRuns } from '../../client/hub/inbox.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import type { Roles } from '../../client/hub/views.ts';
import { shortened } from '../../platform/pure/text.ts';
import { Rejection } from '../rejection.ts';
import { accountEventsFor } from './account-history.ts';
import { rowsOf, storable } from './project.ts';
import { among, containing, paged } from './reading.ts';
import type { Db } from './tables.ts';

const SUMMARY_LENGTH = 500;
/** With more candidates than this a text is common, and reading from the newest event soon fills a page. */
const MOST_CANDIDATES = 2000;
/** The index knows only how words start, so the newest events are also searched inside their words. */
const NEWEST = 10_000;
/** As in the index of migration 002. */
const SENTENCE = sql<string>`who || ' ' || summary`;

/** Events that have the text in their own words, or are about a hold that has it in its id, name or reason. */
async function matching(db: Db, projects: string[], text: string): Promise<Expression<SqlBool>> {
  const holds = await db
    .selectFrom('holds')
    .select('id')
    .where(among('project', projects))
    .where(containing(sql`words`, text))
    .execute();
  const ids = holds.map(({ id }) => id);
  const hasText = containing(SENTENCE, text);
  const isMatch = sql<SqlBool>`(${hasText} or items <> '{}' and exists (select from unnest(items) id where id = any(${ids})))`;
  const starts = sql`(replace(words_of(${storable(text)})::text, ' ', ':* & ') || ':*')::tsquery`;
  const { rows } = await sql<{ cursor: number }>`
    (select cursor from events where words_of(${SENTENCE}) @@ ${starts} or items && ${ids} limit ${MOST_CANDIDATES})
    union all
    (select cursor from (select cursor, who, summary from events order by cursor desc limit ${NEWEST}) newest
      where ${hasText} limit ${MOST_CANDIDATES})`.execute(db);
  if (rows.length >= MOST_CANDIDATES) return isMatch;
  return sql`(events.cursor = any(${rows.map(({ cursor }) => cursor)}) and ${isMatch})`;
}

export async function historyOf(
  db: Db,
  projects: string[],
  asked: RouteParams<'GET /v1/history'>,
  roles: Roles,
): Promise<RouteResponse<'GET /v1/history'>> {
  const { instance, item, kind, entry, before, after, limit } = asked;
  const search = asked.search?.trim();
  if (after !== undefined && asked.project === undefined)
    throw new Rejection('bad-request', 'a position belongs to one project; name it with `after`');
  let query = db
    .selectFrom('events')
    .select(['cursor', 'position', 'project', 'at', 'kind', 'who', 'instance', 'items', 'summary'])
    .select(({ selectFrom }) => [
      selectFrom('machines').select('name').whereRef('machines.id', '=', 'events.machine').as('machine'),
      selectFrom('instances')
        .select('data')
        .whereRef('instances.project', '=', 'events.project')
        .whereRef('instances.id', '=', 'events.instance')
        .as('run'),
    ])
    .where((row) => row.or([among('project', projects), accountEventsFor(roles, asked)]));
  if (instance) query = query.where(sql<SqlBool>`(instance = ${instance} or items && ${[instance]})`);
  if (item) {
    const [move] = asked.project === undefined ? [] : await rowsOf(db, 'moves', asked.project, [item]);
    query = query.where(sql<SqlBool>`items && ${[item, ...(move?.holds ?? [])]}`);
  }
  if (kind) query = query.where('kind', '=', kind);
  if (search) query = query.where(await matching(db, projects, search));
  if (entry !== undefined) query = query.where('cursor', '=', entry);
  if (before !== undefined) query = query.where('cursor', '<', before);
  query =
    after === undefined ? query.orderBy('cursor', 'desc') : query.where('position', '>', after).orderBy('position');
  const { rows, next } = await paged(query, limit);
  const entries = rows.map(({ items, run, ...row }) => {
    const summary = entry === undefined ? shortened(row.summary, SUMMARY_LENGTH) : row.summary;
    return {
      ...row,
      summary,
      isCut: summary !== row.summary || undefined,
      item: items[0],
      machine: row.machine ?? undefined,
      instance: row.instance ?? undefined,
      // An instance's row has its latest branch, which need not be the one of that moment.
      agent: run ? { ...whoRuns(run), branch: undefined } : undefined,
    };
  });
  return { entries, next: after === undefined ? next : next && entries.at(-1)?.position };
}
