// Which machines follow a project, and how far each has come.

import { type RawBuilder, type SelectQueryBuilder, sql, type Updateable } from 'kysely';
import { FIRST_HOLD_FORMAT, TOO_OLD } from '../../client/hub/hold-format.ts';
import { SILENCE_MS } from '../../client/hub/limits.ts';
import type { Claim, Coverage, Presence } from '../../client/hub/views.ts';
import { releaseExtent } from '../../model/phrases.ts';
import { Rejection } from '../rejection.ts';
import { inMs, now } from '../times.ts';
import { signal } from './database.ts';
import type { Db, Tables } from './tables.ts';

/** A runner that has been silent this long was destroyed, even if it never said that its instances had ended. */
const RUNNER_GONE_MS = 10 * 60_000;
const LISTED_MISSING = 20;

export interface Member extends Presence {
  project: string;
}

/** A machine's report of the position that it has applied. Without `applied` it only says whether its stream is open. */
export interface Progress {
  project: string;
  machine: string;
  connected: boolean;
  applied?: number;
  unplaced?: Record<string, string>;
}

export function presenceOf(row: Claim['machine'] & { connected: boolean | null; seenAt: string | null }): Presence {
  const { id, name, connected, seenAt } = row;
  const online = connected === true && seenAt !== null && seenAt > inMs(-SILENCE_MS);
  return { id, name, online, seenAt: seenAt ?? undefined };
}

/** Whether a runner that was last heard at this time is taken to be destroyed. */
export const isLongSilent = (seenAt: string): boolean => seenAt <= inMs(-RUNNER_GONE_MS);

/** Of a runner's row in `members`: it is online, or was lately cut off while one of its instances ran. */
export function isAtWork(): RawBuilder<boolean> {
  return sql`((members.connected and members.seen_at > ${inMs(-SILENCE_MS)})
    or (members.seen_at > ${inMs(-RUNNER_GONE_MS)} and exists (select from instances
      where instances.project = members.project and is_live and instances.machine = members.machine)))`;
}

/** Makes the machine a member of the project, and returns the `seq` of its last event. `stream` when it connects. */
export async function enrol(
  db: Db,
  project: string,
  machine: string,
  stream?: { holdFormat: number },
): Promise<number> {
  const connected = stream && true;
  await db
    .insertInto('projects')
    .values({ name: project })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const seenAt = now();
  const { acked } = await db
    .insertInto('members')
    .values({ project, machine, unplaced: '{}', connected: connected ?? false, seenAt, ...stream })
    .onConflict((conflict) =>
      conflict
        .columns(['project', 'machine'])
        .doUpdateSet({ seenAt, connected, leftAt: connected && null, isPutAway: connected && false, ...stream }),
    )
    .returning('acked')
    .executeTakeFirstOrThrow();
  return acked;
}

export async function setMember(
  db: Db,
  project: string,
  machine: string,
  to: Updateable<Tables['members']>,
): Promise<void> {
  await db.updateTable('members').set(to).where('project', '=', project).where('machine', '=', machine).execute();
}

export async function leave(db: Db, project: string, machine: string): Promise<void> {
  await setMember(db, project, machine, { leftAt: now(), connected: false });
  await signal(db, { about: 'views', project });
}

export async function putAway(db: Db, project: string, machine: string): Promise<void> {
  if ((await counted(db, [project], [machine]).select('machine').execute()).length > 0)
    throw new Rejection(
      'conflict',
      'that machine still follows the project; revoke it first, or run `agency-hold hub leave` there',
    );
  await setMember(db, project, machine, { isPutAway: true });
  await signal(db, { about: 'views', project });
}

/** The machines that count: not revoked, not left, and no runner that has finished. Any other counts while offline. */
export function counted(
  db: Db,
  projects: string[],
  only?: string[],
): SelectQueryBuilder<Tables, 'members' | 'machines', object> {
  return db
    .selectFrom('members')
    .innerJoin('machines', 'machines.id', 'members.machine')
    .where('project', '=', (row) => row.fn.any(row.val(projects)))
    .$if(only !== undefined, (query) => query.where('machine', '=', (row) => row.fn.any(row.val(only ?? []))))
    .where('leftAt', 'is', null)
    .where('revokedAt', 'is', null)
    .where((row) => row.or([row('isRunner', '=', false), isAtWork()]));
}

/** With `holdFormat`, only those that enforce holds of that format. */
export async function membersOf(db: Db, projects: string[], holdFormat = FIRST_HOLD_FORMAT): Promise<Member[]> {
  const rows = await counted(db, projects)
    .where('holdFormat', '>=', holdFormat)
    .select(['project', 'machines.id', 'name', 'connected', 'seenAt'])
    .orderBy('seenAt', 'desc')
    .execute();
  return rows.map((row) => ({ ...presenceOf(row), project: row.project }));
}

function freedBy({ how, steps, until }: Claim): string {
  return `it was ${how} there${releaseExtent({ once: steps !== undefined, until })}`;
}

/** This is polled while every machine reports, so the counting is done in SQL, which returns only a few rows. */
export async function coverageOf(
  db: Db,
  project: string,
  subject: { binding: number; holds: string[]; format: number; claims: Claim[]; only?: string[] },
): Promise<Coverage> {
  const { binding, holds, format, claims, only } = subject;
  const isBehind = sql<boolean>`(applied < ${binding} or hold_format < ${format})`;
  const ranked = counted(db, [project], only)
    .select(['machines.id', 'name', 'connected', 'seenAt', 'applied', 'unplaced', 'holdFormat'])
    .select([
      sql<number>`count(*) over ()`.as('total'),
      sql<number>`count(*) filter (where ${isBehind}) over ()`.as('behind'),
      sql<number>`row_number() over (order by ${isBehind} desc, seen_at desc)`.as('rank'),
    ]);
  const rows = await db
    .selectFrom(ranked.as('ranked'))
    .selectAll()
    .where(
      sql<boolean>`rank <= ${LISTED_MISSING} or unplaced::text <> '{}' or id = any(${claims.map(({ machine }) => machine.id)})`,
    )
    .orderBy('seenAt', 'desc')
    .execute();
  const { total = 0, behind = 0 } = rows[0] ?? {};
  let confirmed = total - behind;
  const missing = rows.flatMap(({ applied, unplaced, holdFormat, ...row }) => {
    const claim = claims.find(({ machine }) => machine.id === row.id);
    if (holdFormat < format) return { ...presenceOf(row), problem: TOO_OLD, claim };
    const lacked = holds.find((hold) => Object.hasOwn(unplaced, hold));
    const problem = claim ? freedBy(claim) : lacked && unplaced[lacked];
    if (applied >= binding && problem === undefined) return [];
    if (applied >= binding) confirmed--;
    return { ...presenceOf(row), problem, claim };
  });
  return { confirmed, total, missing: missing.slice(0, LISTED_MISSING) };
}

/** Many machines' progress in one transaction, since a new hold makes them all report at once. */
export async function noteProgress(db: Db, reports: Progress[]): Promise<void> {
  const rows = reports.map((report) => ({ ...report, unplaced: report.unplaced && JSON.stringify(report.unplaced) }));
  const given = sql`json_to_recordset(${JSON.stringify(rows)}::json) as given(project text, machine text, connected boolean, applied bigint, unplaced text)`;
  // Two statements, not one transaction: a change to a project locks these tables in the other order.
  const { rows: news } = await sql<{ project: string; isNews: boolean }>`
    with given as (
      select given.*, members.applied as had_applied, members.connected as was_connected
      from members join ${given} using (project, machine) order by project, machine for update of members)
    update members set connected = given.connected,
      applied = coalesce(case when given.applied <= projects.head then given.applied end, members.applied),
      unplaced = coalesce(given.unplaced::json, members.unplaced),
      seen_at = case when given.connected then ${now()} else members.seen_at end
    from given join projects on projects.name = given.project
    where members.project = given.project and members.machine = given.machine
    returning members.project, (members.applied, members.connected) <> (had_applied, was_connected) as is_news`.execute(
    db,
  );
  for (const project of new Set(news.filter(({ isNews }) => isNews).map((row) => row.project))) {
    await sql`
      update moves set is_pending = false from members
      where moves.project = ${project} and is_pending and members.project = moves.project
        and members.machine = moves.machine and members.applied >= moves.binding`.execute(db);
    await signal(db, { about: 'views', project });
  }
}
