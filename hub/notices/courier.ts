// Empties the outbox. Hub processes share the work: each takes a notice for a while, and one that dies leaves it to the rest.
import { setMaxListeners } from 'node:events';
import { type IncomingHttpHeaders, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { type Selectable, sql } from 'kysely';
import type { Counter } from 'prom-client';
import { errorCode } from '../../platform/failure.ts';
import type { Db, Tables } from '../store/tables.ts';
import { inMs, now } from '../times.ts';
import { forNtfy, forPush, forSlack, type Notice, type Parcel, pushKeys } from './formats.ts';
import { reaches, type Target, targetsOf } from './targets.ts';

const PATIENCE_MS = 8000;
const LEASE_MS = 60_000;
const AT_ONCE = 20;
/** The wait after each failed try. They add up to about six hours. */
const RETRY_SECONDS = [1, 5, 20, 60, 240, 900, 3600, 16_200];
const LONGEST_WAIT_MS = 86_400_000;
/** Timeout, Too Early and Too Many Requests. Any other answer below 500 would be the same the next time. */
const PASSING_STATUSES = [408, 425, 429];

type Sender = { url: string; metrics: { notices: Counter<'outcome'> } };
type Queued = Selectable<Tables['outbox']>;
/** Without a `why`, it was sent. */
type Delivery = { why?: string; status?: number; waitMs?: number };

const isPermanent = ({ status }: Delivery): boolean =>
  status !== undefined && status < 500 && !PASSING_STATUSES.includes(status);

/** Every HTTP date is in GMT, though one of the three forms does not say so. */
const timeOf = (date: string): number => Date.parse(date.endsWith('GMT') ? date : `${date} GMT`);

/** `Retry-After` is seconds, or a date by the service's own clock. */
function waitAskedIn({ 'retry-after': asked, date }: IncomingHttpHeaders): number | undefined {
  if (asked === undefined) return undefined;
  const ms = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : timeOf(asked) - ((date && timeOf(date)) || Date.now());
  return ms > 0 ? Math.min(ms, LONGEST_WAIT_MS) : undefined;
}

/** Follows no redirect. Of the answer and of an error only the code is kept, since their words may quote the address. */
function post(url: string, { headers, body }: Parcel, signal: AbortSignal): Promise<Delivery> {
  return new Promise<Delivery>((resolve, reject) => {
    const open = url.startsWith('https:') ? secureRequest : plainRequest;
    const request = open(url, { method: 'POST', headers, signal, agent: false }, (response) => {
      const { statusCode: status = 0 } = response;
      const waitMs = waitAskedIn(response.headers);
      resolve(status >= 200 && status < 300 ? {} : { why: `it answered HTTP ${status}`, status, waitMs });
      request.destroy();
    });
    const timer = setTimeout(() => {
      resolve({ why: `it did not answer in ${PATIENCE_MS / 1000} s` });
      request.destroy();
    }, PATIENCE_MS);
    request.on('error', reject).on('close', () => clearTimeout(timer));
    request.end(body);
  }).catch((error: Error) => ({ why: `it cannot be reached (${errorCode(error) ?? error.name})` }));
}

async function stillWaits(db: Db, { project, item }: Queued): Promise<boolean> {
  const named = sql`project = ${project} and id = ${item}`;
  const { rows } = await sql`select 1 from moves where ${named} and is_open
    union all select 1 from holds where ${named} and waits
    union all select 1 from instances where ${named} and waits`.execute(db);
  return rows.length > 0;
}

export class Courier {
  readonly #db: Db;
  readonly #hub: Sender;
  readonly #closing = new AbortController();
  readonly #sending = new Set<Promise<void>>();
  #round: Promise<void> = Promise.resolve();
  #isDue = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(db: Db, hub: Sender) {
    this.#db = db;
    this.#hub = hub;
    setMaxListeners(0, this.#closing.signal);
  }

  wake(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#round = this.#round.then(async () => {
      this.#isDue = false;
      clearTimeout(this.#timer);
      if (this.#closing.signal.aborted) return;
      const waitMs = await this.#takeDue().catch(() => LEASE_MS);
      if (waitMs !== undefined) this.#timer = setTimeout(() => this.wake(), waitMs).unref();
    });
  }

  async test(target: Target): Promise<void> {
    const body = 'Notices from your hub arrive here.';
    const { why } = await this.#send(target, { title: 'A test from agency-hold', body, url: `${this.#hub.url}/` });
    if (!why) await this.#db.updateTable('targets').set({ dropped: 0 }).where('id', '=', target.id).execute();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#round;
    await Promise.all(this.#sending);
    clearTimeout(this.#timer);
  }

  /** Returns the time until the next notice is due. A send that ends wakes the courier too. */
  async #takeDue(): Promise<number | undefined> {
    const db = this.#db;
    const room = AT_ONCE - this.#sending.size;
    const due = db.selectFrom('outbox').select('id').where('dueAt', '<=', now()).orderBy('dueAt').limit(room);
    const taken = await db
      .with(
        (table) => table('due').materialized(),
        () => due.forUpdate().skipLocked(),
      )
      .updateTable('outbox')
      .set((row) => ({ dueAt: inMs(LEASE_MS), tries: row('tries', '+', 1) }))
      .where('id', 'in', (query) => query.selectFrom('due').select('id'))
      .returningAll()
      .execute();
    for (const queued of taken) {
      // If the database fails here, the notice is due again when its lease ends.
      const sending = this.#deliver(queued)
        .catch(() => {})
        .then(() => {
          this.#sending.delete(sending);
          this.wake();
        });
      this.#sending.add(sending);
    }
    if (taken.length === room) return undefined;
    const next = await db.selectFrom('outbox').select('dueAt').orderBy('dueAt').limit(1).executeTakeFirst();
    return next && Math.min(Math.max(Date.parse(next.dueAt) - Date.now(), 50), LEASE_MS);
  }

  async #deliver(queued: Queued): Promise<void> {
    const db = this.#db;
    const { id, project, item, title, body, tries } = queued;
    const [target] = await targetsOf(db, queued.target);
    if (target && reaches(target, project) && (item === null || (await stillWaits(db, queued)))) {
      const again = db.updateTable('outbox').where('id', '=', id);
      if (target.quietUntil !== null && target.quietUntil > now()) {
        await again.set({ dueAt: target.quietUntil, tries: tries - 1 }).execute();
        return;
      }
      const url = this.#hub.url + (item === null ? '/' : `/item/${item}?${new URLSearchParams({ project })}`);
      const delivery = await this.#send(target, { title, body, url, tag: item ?? undefined });
      const waitS = isPermanent(delivery) ? undefined : RETRY_SECONDS[tries - 1];
      if (delivery.why && waitS !== undefined) {
        await again.set({ dueAt: inMs(Math.max(waitS * 1000, delivery.waitMs ?? 0)) }).execute();
        return;
      }
      if (delivery.why) await sql`update targets set dropped = dropped + 1 where id = ${target.id}`.execute(db);
    }
    await db.deleteFrom('outbox').where('id', '=', id).execute();
  }

  /** One try, whose outcome is kept with the target. */
  async #send(target: Target, notice: Notice): Promise<Delivery> {
    const { kind, url, id } = target;
    const parcel =
      kind === 'push'
        ? forPush(target, notice, await pushKeys(this.#db))
        : (kind === 'slack' ? forSlack : forNtfy)(notice);
    const outcome = await post(url, parcel, this.#closing.signal);
    const { why, status, waitMs } = outcome;
    if (why && this.#closing.signal.aborted) return outcome;
    this.#hub.metrics.notices.inc({ outcome: why ? 'failed' : 'sent' });
    // By RFC 8030, these two say that a subscription is over.
    const hasEnded = kind === 'push' && (status === 404 || status === 410);
    const at = now();
    const quietUntil = waitMs === undefined || isPermanent(outcome) ? undefined : inMs(waitMs);
    await this.#db
      .updateTable('targets')
      .set(why ? { failure: JSON.stringify({ at, why }), hasEnded, quietUntil } : { failure: null, sentAt: at })
      .where('id', '=', id)
      .execute();
    return outcome;
  }
}
