// From the journal to a hub. An event's number is its record's, so sending is reading on from what the hub has.

import { setImmediate as yieldTurn } from 'node:timers/promises';
import { maskedForTeam } from '../../client/hub/door.ts';
import type { MachineEvent, PortableHold, SignedEvent } from '../../client/hub/events.ts';
import { formatOf, hubTooOld } from '../../client/hub/hold-format.ts';
import { callHub, HubFailure } from '../../client/hub/http.ts';
import { EVENT_VERSION, HEARTBEAT_MS, LIMITS } from '../../client/hub/limits.ts';
import type { RouteResponse } from '../../client/hub/routes.ts';
import { signEvent } from '../../client/hub/signing.ts';
import { pathsOf } from '../../model/projects.ts';
import { Failure } from '../../platform/failure.ts';
import type { Ledger } from '../journal/ledger.ts';
import { newsOf } from './facts.ts';
import type { Credentials } from './keys.ts';
import { hubIdOf, isHold, projectOf } from './names.ts';
import { portableHold, whyKept } from './portable.ts';
import type { Queue } from './queue.ts';
import type { Rows } from './rows.ts';

/** Signed events are JSON inside JSON, which can double them, and nginx takes 1 MB unless it is told otherwise. */
const BATCH_BYTES = 256 << 10;
/** How many events that were set aside may fail again in one round of retries. */
const FAILURES_IN_ROUND = 3;
const ENVELOPE_BYTES = 2000;

export const KEY_IS_SHARED = new Failure('a copy of this state folder has used the same key');

type News = Pick<MachineEvent, 'seq' | 'at' | 'fact' | 'states'>;

const sizeOf = (news: News): number => Buffer.byteLength(JSON.stringify(news)) + ENVELOPE_BYTES;

/** The move or the single hold that an event stands for. Holds that share an event can also go one by one. */
function subjectsOf({ fact }: News): string[] {
  if (fact.kind === 'move') return [fact.move.id];
  return fact.kind === 'hold' && fact.holds.length === 1 ? fact.holds.map(({ id }) => id) : [];
}

/** Whether what a request carried may be why it failed. */
const mayBeContent = (error: unknown): boolean =>
  error instanceof HubFailure &&
  !['unauthorized', 'rate-limited', 'unavailable'].includes(error.code) &&
  error.status !== 429;

/** The news in the records after one number, up to another. */
export function newsBetween({ core, clones, scrubber }: Rows, after: number, last: number): News[] {
  const { ledger } = core;
  const { state } = ledger;
  const source = { ledger, state, projects: clones, scrub: scrubber };
  const joinedAt = new Map(
    source.projects.flatMap((project) =>
      pathsOf(state, project).map((path) => [path, state.team.members.get(project)?.seq ?? 0]),
    ),
  );
  const first = Math.max(after, Math.min(...joinedAt.values())) + 1;
  if (first > last) return [];
  const quoted = [...joinedAt.keys()].map((path) => JSON.stringify(path));
  return ledger
    .recordsWhere(first, last, (line) => quoted.some((path) => line.includes(path)))
    .flatMap((record) => {
      const { seq, at } = record;
      const since = 'project' in record && record.project ? joinedAt.get(record.project) : undefined;
      if (seq < (since ?? 0)) return [];
      const news = newsOf(source, record, since !== undefined);
      return news ? { seq, at, ...maskedForTeam(news) } : [];
    });
}

/** Lasts as long as one connection. */
export class Sender {
  readonly as: Credentials;
  /** The number of the last journal record that was sent, or had no news. */
  sent: number;
  /** The number of the hub's last event from this machine. */
  #acked: number;
  /** The records after `sent`, up to this one, have numbers that the hub has passed. */
  readonly #doubtedUpTo: number;
  readonly #ledger: Ledger;
  readonly #rows: Rows;
  /** The holds and moves that the hub has been sent, and those whose end it has been told of. */
  readonly #shared = new Set<string>();
  readonly #claimed = new Set<string>();
  /** The holds that have gone ahead of a backlog. */
  readonly #ahead = new Set<string>();
  readonly #queue: Queue;
  #retryAt = 0;

  /** `sent` is the last record that this state folder knows to have been sent, and `acked` the hub's last event. */
  constructor(rows: Rows, queue: Queue, as: Credentials, { sent, acked }: { sent: number; acked: number }) {
    this.#ledger = rows.core.ledger;
    this.#rows = rows;
    this.#queue = queue;
    for (const id of queue.refused.flatMap(({ ids }) => ids)) this.#shared.add(id);
    this.as = as;
    this.#acked = acked;
    this.sent = sent;
    // A journal that was restored from a backup may end before the hub's last event. Its next events are numbered on
    // from the hub's.
    this.#doubtedUpTo = Math.min(acked, this.#ledger.journal.lastSeq);
  }

  /** Returns when the hub has all that the journal has, but for what is set aside. One call at a time. */
  async send(signal: AbortSignal): Promise<void> {
    try {
      await this.#sendNews(signal);
      if (performance.now() >= this.#retryAt) await this.#retryRefused(signal);
      this.#queue.moved();
    } catch (error) {
      if (error instanceof HubFailure && !signal.aborted) this.#queue.failed(error);
      throw error;
    }
  }

  async #sendNews(signal: AbortSignal): Promise<void> {
    const { journal } = this.#ledger;
    if (this.sent < this.#doubtedUpTo) await this.#skipDoubted(signal);
    for (;;) {
      if (this.sent === journal.lastSeq) this.#nameWhatLacks();
      if (this.sent === journal.lastSeq) return;
      signal.throwIfAborted();
      const last = Math.min(journal.lastSeq, this.sent + LIMITS.eventsInBatch);
      journal.requireWritten();
      const news = newsBetween(this.#rows, this.sent, last);
      // After a power cut, the number of a record that was lost would be used again.
      if (news.length > 0) journal.sync();
      while (news.length > 0) {
        const batch = this.#takeBatch(news);
        if (news.length > 0 || last < journal.lastSeq) await this.#sendHoldsAhead(batch[0], signal);
        await this.#deliver(batch, signal);
      }
      this.sent = last;
      if (last < journal.lastSeq) await yieldTurn();
    }
  }

  /**
   * Either the hub has these records and its reply was lost, or another copy of the journal has used their numbers.
   * An empty event with the number and time of the last hold or move among them asks the hub which it is.
   */
  async #skipDoubted(signal: AbortSignal): Promise<void> {
    const news = newsBetween(this.#rows, this.sent, this.#doubtedUpTo);
    const refused = new Set(this.#queue.refused.map(({ seq }) => seq));
    const last = news.findLast(({ seq, fact }) => (fact.kind === 'hold' || fact.kind === 'move') && !refused.has(seq));
    if (last) await this.#post([this.#sign({ seq: last.seq, at: last.at, fact: { kind: 'state' } }, 0)], signal);
    this.sent = this.#doubtedUpTo;
  }

  #sign(news: News, prev: number): SignedEvent {
    return signEvent({ v: EVENT_VERSION, project: this.#rows.name, machine: this.as.id, prev, ...news }, this.as.key);
  }

  async #post(events: SignedEvent[], signal: AbortSignal): Promise<RouteResponse<'POST /v1/events'>> {
    const reply = await callHub(this.as, 'POST /v1/events', { project: this.#rows.name, events }, { signal });
    if (reply.isKeyShared) throw KEY_IS_SHARED;
    return reply;
  }

  /** An earlier hub would drop a hold's terms, or the whole event. The others are sent once it has been upgraded. */
  #keptWhole(holds: PortableHold[]): PortableHold[] {
    const { holdFormat } = this.#rows;
    for (const { id } of holds.filter((hold) => formatOf(hold) > holdFormat)) {
      this.#fault(hubTooOld(id));
      this.#shared.add(id);
    }
    return holds.filter((hold) => formatOf(hold) <= holdFormat);
  }

  /** Removes from `news` as many as fit in one request, and gives them as they are to be sent. */
  #takeBatch(news: News[]): News[] {
    const batch: News[] = [];
    let bytes = 0;
    for (let next = news[0]; next && (bytes === 0 || bytes + sizeOf(next) <= BATCH_BYTES); next = news[0]) {
      news.shift();
      const { fact, seq } = next;
      if (fact.kind === 'hold' || fact.kind === 'move') fact.holds = this.#keptWhole(fact.holds);
      if (fact.kind === 'hold' && fact.holds.length === 0) continue;
      // The number is still used, since `#skipDoubted` may ask the hub about it.
      if (fact.kind === 'hold' && fact.holds.every(({ id }) => this.#ahead.has(id))) next.fact = { kind: 'state' };
      const carried = fact.kind === 'hold' || fact.kind === 'move' ? fact.holds : [];
      // An event that is too large goes without its holds. `#nameWhatLacks` then sends each in an event of its own.
      if (sizeOf(next) > LIMITS.eventBytes || carried.length > LIMITS.idsInRecord)
        carried.splice(fact.kind === 'hold' ? 1 : 0);
      for (const { id } of fact.kind === 'move' ? [fact.move, ...carried] : carried) this.#shared.add(id);
      for (const id of fact.kind === 'release' ? fact.holds : fact.kind === 'resolve' ? fact.moves : [])
        if (this.#rows.holds.has(id) || this.#rows.moves.has(id) || this.#shared.has(id)) this.#claimed.add(id);
      if (sizeOf(next) > LIMITS.eventBytes) {
        this.#fault(`record ${seq} is too large for the hub, and stays on this machine`);
        continue;
      }
      batch.push(next);
      bytes += sizeOf(next);
    }
    return batch;
  }

  #fault(what: string): void {
    this.#ledger.fault(what, { project: this.#rows.clones[0] });
  }

  /**
   * Sends one request, and gives the failure if it is these events that are refused. An empty request tells that from
   * an outage, which throws, and also shows whether only the reply was lost.
   */
  async #offer(batch: News[], signal: AbortSignal): Promise<unknown> {
    let last = this.#acked;
    const events = batch.map((news) => {
      const prev = last;
      last = Math.max(news.seq, prev + 1);
      return this.#sign({ ...news, seq: last }, prev);
    });
    let failure: unknown;
    const { acked, unread } = await this.#post(events, signal).catch(async (error: unknown) => {
      if (!mayBeContent(error)) throw error;
      const reply = await this.#post([], signal);
      // A number that has moved may be a copy's doing, which only the same events can show.
      if (reply.acked !== this.#acked) return this.#post(events, signal);
      failure = error;
      return reply;
    });
    if (failure) return failure;
    if (acked < last) throw new Failure('the hub has lost events that it had taken');
    this.#acked = last;
    this.#queue.moved();
    if (unread.length > 0)
      this.#fault(`the hub cannot read record ${unread.join(', ')}, so the team lacks it; upgrade the hub`);
    return undefined;
  }

  /** A batch that is refused goes in halves. An event that is refused twice is set aside, and later ones pass it. */
  async #deliver(batch: News[], signal: AbortSignal): Promise<void> {
    const [first] = batch;
    if (!first || !(await this.#offer(batch, signal))) return;
    if (batch.length > 1) {
      await this.#deliver(batch.slice(0, batch.length >> 1), signal);
      return this.#deliver(batch.slice(batch.length >> 1), signal);
    }
    const failure = await this.#offer(batch, signal);
    if (!failure) return;
    const [{ fact, seq }, subjects] = [first, subjectsOf(first)];
    // `#nameWhatLacks` sends each of these in an event of its own.
    for (const { id } of fact.kind === 'hold' || fact.kind === 'move' ? fact.holds : [])
      if (!subjects.includes(id)) this.#shared.delete(id);
    this.#queue.setAside(seq, subjects, failure);
    this.#retryAt = performance.now() + HEARTBEAT_MS / 2;
  }

  /** Sends new holds before `next`, under a number that no record needs. If there is none, a later batch has one. */
  async #sendHoldsAhead(next: News | undefined, signal: AbortSignal): Promise<void> {
    const [rows, { state }] = [this.#rows, this.#ledger];
    if (!next || this.#acked + 1 >= next.seq) return;
    const scrub = rows.scrubber;
    const holds = rows
      .openHere()
      .holds.filter((hold) => !hold.move && !rows.of(hold) && !this.#shared.has(hubIdOf(hold)) && !whyKept(hold))
      .slice(-LIMITS.listLength)
      .map((hold) => portableHold(state, hold, scrub));
    const fact = maskedForTeam({ kind: 'hold' as const, holds: this.#keptWhole(holds) });
    for (const { id } of holds) this.#shared.add(id);
    const news = { seq: 0, at: new Date().toISOString(), fact };
    if (fact.holds.length === 0) return;
    this.#ledger.journal.sync();
    if (await this.#offer([news], signal)) for (const { id } of holds) this.#shared.delete(id);
    else for (const { id } of fact.holds) this.#ahead.add(id);
  }

  /** Whether the hub no longer needs an event that was set aside, or would be misled by it. */
  #isMoot({ fact }: News): boolean {
    const { holds, moves } = this.#rows;
    if (fact.kind === 'launch') return this.#ledger.state.instances.get(fact.instance.id)?.end !== undefined;
    if (fact.kind === 'hold') return fact.holds.every(({ id }) => holds.has(id));
    return fact.kind === 'move' && moves.has(fact.move.id);
  }

  async #retryRefused(signal: AbortSignal): Promise<void> {
    const ledger = this.#ledger;
    const [project] = this.#rows.clones;
    let failures = 0;
    for (const { seq, ids } of this.#queue.refused) {
      if (failures === FAILURES_IN_ROUND || project === undefined) return;
      this.#retryAt = performance.now() + HEARTBEAT_MS / 2;
      // The hub has passed the event's own number, so it takes that of a record with no news.
      if (this.#acked >= this.sent) ledger.note({ kind: 'hub-share', project });
      await this.#sendNews(signal);
      if (this.#acked >= this.sent) return;
      const news = newsBetween(this.#rows, seq - 1, seq).filter((each) => !this.#isMoot(each));
      const batch = this.#takeBatch(news).map((each) => ({ ...each, seq: 0 }));
      ledger.journal.sync();
      const failure = batch.length > 0 && (await this.#offer(batch, signal));
      if (failure) {
        failures++;
        this.#queue.setAside(seq, ids, failure);
      } else {
        this.#queue.forget(seq);
        // The hub ignored their ends while it lacked them.
        for (const id of ids) this.#claimed.delete(id);
      }
    }
  }

  /**
   * Journals a `hub-share` record, which is then sent like any other, for each difference from the hub's rows:
   * - a hold or move that is open here and unknown there, because it is older than the join or the hub has lost it;
   * - one that was let go here and is open there with no claim, because the hub has lost the release.
   */
  #nameWhatLacks(): void {
    const [ledger, rows] = [this.#ledger, this.#rows];
    const { holds, moves } = rows.openHere();
    const isNew = (done: Set<string>, id: string): boolean => !done.has(id) && done.add(id).has(id);
    for (const move of moves)
      if (!rows.of(move) && isNew(this.#shared, hubIdOf(move)))
        ledger.note({ kind: 'hub-share', project: move.made.project, move: move.made.id });
    // A move's event carries its holds, so those events go first, and the next call sees which holds are still missing.
    if (this.sent < ledger.journal.lastSeq) return;
    for (const hold of holds)
      if (!rows.of(hold) && isNew(this.#shared, hubIdOf(hold)) && !whyKept(hold))
        ledger.note({ kind: 'hub-share', project: hold.project, hold: hold.placed.id });
    for (const thing of rows.unclaimed(this.as.id)) {
      const named = isHold(thing) ? { hold: thing.placed.id } : { move: thing.made.id };
      if (isNew(this.#claimed, hubIdOf(thing)))
        ledger.note({ kind: 'hub-share', project: projectOf(thing), ...named, claim: true });
    }
  }
}
