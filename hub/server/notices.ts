// The routes that set, list and test the targets of notices.
import { isIP } from 'node:net';
import { type Insertable, sql } from 'kysely';
import { LIMITS } from '../../client/hub/limits.ts';
import type { RouteName } from '../../client/hub/routes.ts';
import type { NoticeTarget, Roles } from '../../client/hub/views.ts';
import { newId } from '../../platform/clock.ts';
import { forPush, pushKeys } from '../notices/formats.ts';
import { lostProjects, type Target, targetsOf, whyGone } from '../notices/targets.ts';
import { Rejection } from '../rejection.ts';
import { requireToGovern } from '../store/accounts.ts';
import { governs } from '../store/roles.ts';
import type { Db, Tables } from '../store/tables.ts';
import { isLoopback } from './address.ts';
import type { HubCaller } from './callers.ts';
import type { Handlers } from './context.ts';

const reachOf = (projects: string[]): Roles => Object.fromEntries(projects.map((name) => [name, 'viewer']));

const manages = (caller: HubCaller, { person, kind, projects }: Target): boolean =>
  person === caller.id || (kind !== 'push' && governs(caller.roles, reachOf(projects)));

async function viewOf(db: Db, target: Target): Promise<NoticeTarget> {
  const { id, kind, label, projects, by, createdAt, sentAt, failure, url, dropped } = target;
  const { waiting } = await db
    .selectFrom('outbox')
    .select(({ fn }) => fn.countAll<number>().as('waiting'))
    .where('target', '=', id)
    .executeTakeFirstOrThrow();
  const tried = { sentAt: sentAt ?? undefined, failure: failure ?? undefined };
  return {
    id,
    kind,
    label,
    host: new URL(url).host,
    projects,
    by,
    createdAt,
    ...tried,
    waiting,
    dropped,
    lost: lostProjects(target),
    isGone: whyGone(target) !== undefined,
    whyGone: whyGone(target),
  };
}

async function ownTarget(db: Db, caller: HubCaller, id: string): Promise<Target> {
  const [target] = await targetsOf(db, id);
  if (target && manages(caller, target)) return target;
  throw new Rejection('not-found', 'you have no such target for notices');
}

/** The address is a secret, so no message repeats it. */
function readUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname)))) return url;
  throw new Rejection('bad-request', 'the address must be a whole https:// URL; copy it again from the service');
}

async function add(
  db: Db,
  caller: HubCaller,
  given: Omit<Insertable<Tables['targets']>, 'id' | 'person' | 'createdAt'>,
): Promise<NoticeTarget> {
  const [id, person] = [newId(), caller.id];
  await db.transaction().execute(async (db) => {
    // Their row is locked, so that one person's targets are counted in turn.
    const { signInsFrom } = await db
      .selectFrom('people')
      .select('signInsFrom')
      .where('id', '=', person)
      .forUpdate()
      .executeTakeFirstOrThrow();
    // It takes the place of those with its address that it covers. One for other projects stays beside it.
    await db
      .deleteFrom('targets')
      .where('url', '=', given.url)
      .where('kind', given.kind === 'push' ? '=' : '<>', 'push')
      .$if(!given.projects.includes('*'), (query) => query.where(sql<boolean>`projects <@ ${given.projects}`))
      .execute();
    const own = await db.selectFrom('targets').select('id').where('person', '=', person).execute();
    if (own.length >= LIMITS.noticeTargetsPerPerson)
      throw new Rejection('bad-request', `you have ${own.length} targets, which is the most; remove one first`);
    const createdAt = new Date(Math.max(Date.now(), Date.parse(signInsFrom))).toISOString();
    await db
      .insertInto('targets')
      .values({ ...given, id, person, createdAt })
      .execute();
  });
  return viewOf(db, await ownTarget(db, caller, id));
}

export const NOTICE_HANDLERS: Handlers<Extract<RouteName, `${string} /v1/notices${string}`>> = {
  async 'GET /v1/notices'(_, { hub: { db }, caller }) {
    const own = (await targetsOf(db)).filter((target) => manages(caller, target));
    return { pushKey: (await pushKeys(db)).publicKey, targets: await Promise.all(own.map((each) => viewOf(db, each))) };
  },
  async 'POST /v1/notices/push'({ label, subscription: { endpoint, keys } }, { hub, caller }) {
    const { href: url, hostname } = readUrl(endpoint);
    // Any viewer can name an endpoint, so it must not make a team's hub send requests into its own network.
    const isNamed = hostname.includes('.') && !isIP(hostname);
    if (!isNamed && !(isLoopback(hostname) && isLoopback(new URL(hub.url).hostname)))
      throw new Rejection('bad-request', "the endpoint is not a push service's; turn notices on again in the browser");
    const own = await pushKeys(hub.db);
    try {
      forPush({ url, keys }, { title: '', body: '', url: hub.url }, own);
    } catch {
      throw new Rejection('bad-request', "the subscription's keys are not whole; turn notices on again in the browser");
    }
    return add(hub.db, caller, { kind: 'push', label, url, projects: [], keys: JSON.stringify(keys) });
  },
  async 'POST /v1/notices/webhook'({ label, kind, url, projects: named = [] }, { hub, caller }) {
    const projects = named.length > 0 ? named : ['*'];
    requireToGovern(caller, reachOf(projects), 'the webhook');
    const { href, pathname } = readUrl(url);
    if (pathname === '/')
      throw new Rejection(
        'bad-request',
        `the address has no path; give the whole URL of the ${kind === 'ntfy' ? 'topic' : 'webhook'}`,
      );
    return add(hub.db, caller, { kind, label, url: href, projects });
  },
  async 'POST /v1/notices/test'({ id }, { hub, caller }) {
    const target = await ownTarget(hub.db, caller, id);
    if (whyGone(target)) throw new Rejection('conflict', 'this target has ended; remove it, and set it again');
    await hub.courier.test(target);
    return viewOf(hub.db, await ownTarget(hub.db, caller, id));
  },
  async 'POST /v1/notices/remove'({ id }, { hub, caller }) {
    await ownTarget(hub.db, caller, id);
    await hub.db.deleteFrom('targets').where('id', '=', id).execute();
  },
};
