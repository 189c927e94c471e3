// What people read. Each function is given the projects that its caller may see.

import { type Expression, type RawBuilder, type SqlBool, sql } from 'kysely';
import type { Fact } from '../../client/hub/events.ts';
import { formatOfAll } from '../../client/hub/hold-format.ts';
import { waitingAtHub, whoAtHub, whoRuns } from '../../client/hub/inbox.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import type { Coverage, Presence, Roles, TeamHold, TeamInstance, TeamItem, TeamMove } from '../../client/hub/views.ts';
import { blockedFirst } from '../../model/inbox.ts';
import { isObjection, isOpenMove, isTeamsToEnd } from '../../model/move-rules.ts';
import { waitingInstances } from '../../model/own-pass.ts';
import { lookUp } from '../../model/state.ts';
import { Rejection } from '../rejection.ts';
import { claimsOf, currentHold, waits } from './claims.ts';
import { boundBy, liveInstancesOf } from './endings.ts';
import { keptHolds } from './kept.ts';
import { coverageOf, isLongSilent, presenceOf } from './members.ts';
import { rowsOf, rowsWhere, storable } from './project.ts';
import { roleIn } from './roles.ts';
import { actionsAtHub, latestChoice } from './subjects.ts';
import type { Db } from './tables.ts';

type MachineRef = TeamMove['machine'];

const INBOX_LENGTH = 500;
const LISTED_REFUSALS = 20;

/** A row that may be an item of the inbox. */
interface Root {
  project: string;
  id: string;
  at: string;
  move?: TeamMove;
  hold?: TeamHold;
  instance?: TeamInstance;
  isPending?: boolean;
  binding?: number;
  /** How many rows its query found, beyond any limit. */
  total: number;
}

/** The tables that have such rows, in the order in which an id is looked for, each with its columns. */
const ROOT_COLUMNS = {
  moves: sql`data as move, binding, is_pending`,
  holds: sql`data as hold, binding`,
  instances: sql`data as instance`,
};
const ROOT_TABLES = Object.keys(ROOT_COLUMNS) as (keyof typeof ROOT_COLUMNS)[];

export const among = (column: string, values: string[]): Expression<SqlBool> =>
  sql`${sql.ref(column)} = any(${values})`;

/** Whether a machine that may still be free has yet to apply a hold's uphold, or one that it concerns, its release. */
const IS_AWAITED = sql<boolean>`awaited <> '{}' and exists (
  select from members join machines on machines.id = members.machine
  where members.project = holds.project and machine = any(awaited) and applied < binding
    and left_at is null and revoked_at is null and not is_runner)`;

/** Puts moves in the order of `blockedFirst`, and last those that may have been put away. */
const MOVES_IN_TURN = sql`
  exists (select from members where (project, machine) = (moves.project, moves.machine) and is_put_away),
  not blocks,
  blocks and exists (select from instances where (project, id) = (moves.project, moves.instance) and not is_live),
  at`;

/** Text is searched for as it is, so `%` and `_` are no patterns. */
export const containing = (column: Expression<string>, text: string): Expression<SqlBool> =>
  sql`strpos(lower(${column}), lower(${storable(text)})) > 0`;

export async function paged<Row extends { cursor: number }>(
  query: { limit(most: number): { execute(): Promise<Row[]> } },
  limit: number,
): Promise<{ rows: Row[]; next?: number }> {
  const rows = await query.limit(limit + 1).execute();
  return { rows: rows.slice(0, limit), next: rows.length > limit ? rows[limit - 1]?.cursor : undefined };
}

export async function visibleProjects(db: Db, roles: Roles, only?: string): Promise<string[]> {
  const all = db.selectFrom('projects').select('name').where('name', '<>', '*').orderBy('name');
  const names = only === undefined ? (await all.execute()).map(({ name }) => name) : [only];
  return names.filter((name) => roleIn(roles, name));
}

/** Looks up whether these machines are online, including those that have left or were revoked. */
async function presences(
  db: Db,
  machines: (MachineRef | undefined)[],
): Promise<(project: string, machine: MachineRef) => Presence> {
  const ids = machines.flatMap((machine) => machine?.id ?? []);
  const rows = await db
    .selectFrom('members')
    .innerJoin('machines', 'machines.id', 'members.machine')
    .select(['project', 'machine', 'connected', 'seenAt', 'leftAt', 'revokedAt', 'isPutAway', 'isRunner'])
    .where(among('machine', ids))
    .execute();
  const found = new Map(rows.map((row) => [`${row.project} ${row.machine}`, row]));
  return (project, machine) => {
    const row = found.get(`${project} ${machine.id}`);
    const presence = presenceOf({ connected: false, seenAt: null, ...row, ...machine });
    const said = row?.revokedAt ? 'revoked' : row?.leftAt ? 'left' : undefined;
    const mayReturn = (!said && row?.isRunner && isLongSilent(row.seenAt)) || undefined;
    const gone = mayReturn ? 'left' : said;
    return gone ? { ...presence, online: false, gone, mayReturn, isPutAway: row?.isPutAway || undefined } : presence;
  };
}

/** Whether nothing but its own machine is bound by it, or has yet to confirm it. */
function isOfOneMachine({ move, hold }: Root): boolean {
  return move ? !isOpenMove(move) || !(isObjection(move) || isTeamsToEnd(move, move)) : !hold;
}

async function itemsOf(db: Db, project: string, roots: Root[]): Promise<TeamItem[]> {
  const byId = <Row extends { id: string }>(rows: Row[]): Map<string | undefined, Row> =>
    new Map(rows.map((row) => [row.id, row]));
  const machineOf = ({ move, hold, instance }: Root): MachineRef | undefined => (move ?? hold ?? instance)?.machine;
  const holdIds = roots.flatMap(({ move }) => move?.holds ?? []);
  const authorIds = roots.flatMap(({ move, hold }) => move?.instance ?? hold?.by.instance ?? []);
  const holds = byId(await rowsOf(db, 'holds', project, holdIds));
  const authors = byId(await rowsOf(db, 'instances', project, authorIds));
  const awaited = byId(await rowsWhere(db, 'holds', sql`project = ${project} and ${IS_AWAITED}`));
  const live = roots.some(({ move, hold }) => move ?? hold?.refusedInstances)
    ? await liveInstancesOf({ db, project })
    : [];
  const presence = await presences(db, roots.map(machineOf));
  return roots.map((root) => {
    const { id, at, move, hold, isPending = false } = root;
    const own = (hold ? [hold] : lookUp(holds, move?.holds ?? [])).map(currentHold);
    const source = machineOf(root);
    const machine = source && presence(project, source);
    const bound = move ? boundBy(move, live) : [];
    // A request to a machine that is gone would never be applied.
    const isStranded = machine?.gone !== undefined && isOfOneMachine(root);
    const actions = isStranded && !machine.mayReturn ? [] : actionsAtHub({ move, holds: own }, bound);
    const instance = root.instance ?? authors.get(move?.instance);
    const refused = own.flatMap((each) => (each.released ? [] : waitingInstances(each)));
    return {
      id,
      project,
      at,
      who: whoAtHub({ move, holds: own, instance: instance ?? authors.get(hold?.by.instance) }),
      move,
      holds: own,
      isPending: isPending || own.some((each) => awaited.has(each.id)),
      instance,
      machine,
      actions,
      stops: actions.includes('stop') ? bound : undefined,
      refused: refused.length > 0 ? live.filter((each) => refused.includes(each.id)).map(whoRuns) : undefined,
      canPutAway: isStranded ? !machine.isPutAway : undefined,
      choice: latestChoice({ move, holds: own }),
    };
  });
}

async function rootsWhere(db: Db, table: keyof typeof ROOT_COLUMNS, condition: RawBuilder<unknown>): Promise<Root[]> {
  const { rows } = await sql<Root>`
    select project, id, at, ${ROOT_COLUMNS[table]}, count(*) over () as total from ${sql.table(table)}
    where ${condition} order by ${table === 'moves' ? MOVES_IN_TURN : sql`at`} limit ${INBOX_LENGTH}`.execute(db);
  return rows;
}

export async function inboxOf(db: Db, projects: string[]): Promise<RouteResponse<'GET /v1/inbox'>> {
  const seen = among('project', projects);
  const lists = [
    await rootsWhere(db, 'moves', sql`${seen} and (is_open or is_pending)`),
    await rootsWhere(db, 'holds', sql`${seen} and (waits or (${IS_AWAITED}))`),
    await rootsWhere(db, 'instances', sql`${seen} and is_live and waits`),
  ];
  const roots = lists.flat();
  const items: TeamItem[] = [];
  for (const project of new Set(roots.map((root) => root.project))) {
    const own = roots.filter((root) => root.project === project);
    items.push(...(await itemsOf(db, project, own)));
  }
  // A row cannot know that a time limit has ended since it was saved, or that its machine's items were put away.
  const isDue = ({ move, holds: [hold], isPending, canPutAway }: TeamItem): boolean =>
    canPutAway !== false && (move !== undefined || !hold || isPending || waits(hold, undefined));
  const due = blockedFirst(items.filter(isDue), waitingAtHub);
  const unread = lists.reduce((sum, [first]) => sum + (first?.total ?? 0), 0) - roots.length;
  return { items: due.slice(0, INBOX_LENGTH), more: unread + Math.max(0, due.length - INBOX_LENGTH) };
}

async function rootOf(db: Db, project: string, id: string): Promise<Root> {
  for (const table of ROOT_TABLES) {
    const [root] = await rootsWhere(db, table, sql`project = ${project} and id = ${id}`);
    if (root) return root;
  }
  throw new Rejection('not-found', `${project} has nothing with the id ${id} at this hub; check the id`);
}

/** The one of these projects that has a hold, move or instance with this id. */
export async function projectWith(db: Db, projects: string[], id: string): Promise<string> {
  for (const table of ROOT_TABLES) {
    const rows = db.selectFrom(table).select('project').where(among('project', projects)).where('id', '=', id);
    const [found, other] = await rows.limit(2).execute();
    if (other)
      throw new Rejection('bad-request', `several projects have the id ${id}; open it from one project's list`);
    if (found) return found.project;
  }
  throw new Rejection('not-found', `none of your projects has anything with the id ${id}; check the address`);
}

export async function itemOf(db: Db, project: string, id: string): Promise<TeamItem> {
  return (await itemsOf(db, project, [await rootOf(db, project, id)]))[0] as TeamItem;
}

/** On how many machines it is in force. For a move that binds no other machine, only its own counts. */
export async function coverageFor(db: Db, project: string, id: string): Promise<Coverage> {
  const { move, hold, instance, binding = 0 } = await rootOf(db, project, id);
  const holds = hold ? [id] : (move?.holds ?? []);
  const rows = await db
    .selectFrom('holds')
    .select(['id', 'binding', 'state', 'data'])
    .where('project', '=', project)
    .where(among('id', holds))
    .execute();
  const own = (move ?? instance)?.machine.id;
  const open = rows.filter(({ state }) => state !== 'released');
  return coverageOf(db, project, {
    binding: Math.max(binding, ...rows.map((row) => row.binding)),
    holds: open.map((row) => row.id),
    format: formatOfAll(open.map(({ data }) => data)),
    claims: [...rows.map(({ data }) => data), move ?? {}].flatMap(claimsOf),
    only: own === undefined || holds.length > 0 || (move && isTeamsToEnd(move, move)) ? undefined : [own],
  });
}

export async function detailOf(db: Db, project: string, id: string): Promise<RouteResponse<'GET /v1/item'>> {
  const item = await itemOf(db, project, id);
  const rows = await db
    .selectFrom('events')
    .select(['at', 'body', 'who as machine'])
    .where('project', '=', project)
    .where('kind', '=', 'refusal')
    .where(
      item.holds.length > 0
        ? sql<SqlBool>`items && ${item.holds.map((hold) => hold.id)}`
        : sql<SqlBool>`instance = ${item.move?.instance ?? id} and at >= ${item.at}`,
    )
    .orderBy('cursor', 'desc')
    .limit(LISTED_REFUSALS)
    .execute();
  const refusals = rows.map(({ body, ...row }) => {
    const { recognised, sent } = JSON.parse(body).fact as Extract<Fact, { kind: 'refusal' }>;
    return { ...row, recognised, sent };
  });
  return { ...item, refusals, coverage: await coverageFor(db, project, id) };
}

export async function holdsOf(
  db: Db,
  projects: string[],
  asked: RouteParams<'GET /v1/holds'>,
): Promise<RouteResponse<'GET /v1/holds'>> {
  const { state, search, before, limit } = asked;
  let query = db.selectFrom('holds').select(['cursor', 'data']).where(among('project', projects));
  if (state) query = query.where('state', '=', state);
  if (search) query = query.where(containing(sql`words`, search));
  if (before !== undefined) query = query.where('cursor', '<', before);
  const { rows, next } = await paged(query.orderBy('cursor', 'desc'), limit);
  return { holds: rows.map(({ data }) => currentHold(data)), kept: await keptHolds(db, projects, asked), next };
}

export async function instancesOf(
  db: Db,
  projects: string[],
  { state, before, limit }: RouteParams<'GET /v1/instances'>,
): Promise<RouteResponse<'GET /v1/instances'>> {
  let query = db.selectFrom('instances').select(['cursor', 'data']).where(among('project', projects));
  if (state) query = query.where('isLive', '=', state === 'live');
  if (before !== undefined) query = query.where('cursor', '<', before);
  const { rows, next } = await paged(query.orderBy('cursor', 'desc'), limit);
  const machines = rows.map(({ data }) => data.machine);
  const presence = await presences(db, machines);
  const instances = rows.map(({ data }) => ({ ...data, machine: presence(data.project, data.machine) }));
  return { instances: instances.filter(({ machine }) => state !== 'live' || !machine.isPutAway), next };
}
