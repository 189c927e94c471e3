// From the journal to a hub. An event's number is its record's, so sending is reading on from what the hub has.

import { setImmediate as yieldTurn } from 'node:timers/promises';
import { maskedForTeam } from '../../client/hub/door.ts';
import type { MachineEvent, PortableHold, SignedEvent } from '../../client/hub/events.ts';
import { formatOf, hubTooOld } from '../../client/hub/hold-format.ts';
import { callHub } from '../../client/hub/http.ts';
import { EVENT_VERSION, LIMITS } from '../../client/hub/limits.ts';
import type { RouteResponse } from '../../client/hub/routes.ts';
import { signEvent } from '../../client/hub/signing.ts';
import { pathsOf } from '../../model/projects.ts';
import type { RecordOf } from '../../model/records.ts';
import { Failure } from '../../platform/failure.ts';
import type { Core } from '../core.ts';
import { newsOf } from './facts.ts';
import type { Credentials } from './keys.ts';
import { hubIdOf, isHold, projectOf } from './names.ts';
import { Scrubber, whyKept } from './portable.ts';
import type { Rows } from './rows.ts';
import { portableRunOf } from './run-row.ts';

/** Signed events are JSON inside JSON, which can double them. */
const BATCH_BYTES = LIMITS.bodyBytes / 4;
const ENVELOPE_BYTES = 2000;

export const KEY_IS_SHARED = new Failure('a copy of this state folder has used the same key');

type News = Pick<MachineEvent, 'seq' | 'at' | 'fact' | 'states'>;

export function scrubberFor({ binding }: Core, { clones }: Rows): Scrubber {
  return new Scrubber(clones.flatMap((project) => binding.projects.treesOf(project)));
}

/** The news in the records after one number, up to another. */
export function newsBetween(core: Core, rows: Rows, after: number, last: number): News[] {
  const { state } = core.ledger;
  const scrub = scrubberFor(core, rows);
  const source = {
    state,
    projects: rows.clones,
    scrub,
    runOf: (end: RecordOf<'end'>) => portableRunOf(core.ledger, end, scrub),
  };
  const joinedAt = new Map(
    source.projects.flatMap((project) =>
      pathsOf(state, project).map((path) => [path, state.team.members.get(project)?.seq ?? 0]),
    ),
  );
  const first = Math.max(after, Math.min(...joinedAt.values())) + 1;
  if (first > last) return [];
  const quoted = [...joinedAt.keys()].map((path) => JSON.stringify(path));
  return core.ledger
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
  readonly #core: Core;
  readonly #rows: Rows;
  /** The holds and moves that the hub has been sent, and those whose end it has been told of. */
  readonly #shared = new Set<string>();
  readonly #claimed = new Set<string>();

  /** `sent` is the last record that this state folder knows to have been sent, and `acked` the hub's last event. */
  constructor(core: Core, rows: Rows, as: Credentials, { sent, acked }: { sent: number; acked: number }) {
    this.#core = core;
    this.#rows = rows;
    this.as = as;
    this.#acked = acked;
    this.sent = sent;
    // A journal that was restored from a backup may end before the hub's last event. Its next events are numbered on
    // from the hub's.
    this.#doubtedUpTo = Math.min(acked, core.ledger.journal.lastSeq);
  }

  /** Returns when the hub has all that the journal has. One call at a time. */
  async send(signal: AbortSignal): Promise<void> {
    const { journal } = this.#core.ledger;
    if (this.sent < this.#doubtedUpTo) await this.#skipDoubted(signal);
    for (;;) {
      if (this.sent === journal.lastSeq) this.#nameWhatLacks();
      if (this.sent === journal.lastSeq) return;
      signal.throwIfAborted();
      const last = Math.min(journal.lastSeq, this.sent + LIMITS.eventsInBatch);
      journal.requireWritten();
      const news = newsBetween(this.#core, this.#rows, this.sent, last);
      // After a power cut, the number of a record that was lost would be used again.
      if (news.length > 0) journal.sync();
      while (news.length > 0) await this.#sendBatch(news, signal);
      this.sent = last;
      if (last < journal.lastSeq) await yieldTurn();
    }
  }

  /**
   * Either the hub has these records and its reply was lost, or another copy of the journal has used their numbers.
   * An empty event with the number and time of the last hold or move among them asks the hub which it is.
   */
  async #skipDoubted(signal: AbortSignal): Promise<void> {
    const news = newsBetween(this.#core, this.#rows, this.sent, this.#doubtedUpTo);
    const last = news.findLast(({ fact }) => fact.kind === 'hold' || fact.kind === 'move');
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
    const { holdFormat, clones } = this.#rows;
    for (const { id } of holds.filter((hold) => formatOf(hold) > holdFormat)) {
      this.#core.ledger.fault(hubTooOld(id), { project: clones[0] });
      this.#shared.add(id);
    }
    return holds.filter((hold) => formatOf(hold) <= holdFormat);
  }

  /** Removes from `news` as many as fit in one request, and sends them. */
  async #sendBatch(news: News[], signal: AbortSignal): Promise<void> {
    const { clones } = this.#rows;
    const fault = (what: string): void => this.#core.ledger.fault(what, { project: clones[0] });
    const events: SignedEvent[] = [];
    let prev = this.#acked;
    for (let bytes = 0; bytes < BATCH_BYTES && news.length > 0; ) {
      const next = news.shift() as News;
      const { fact, seq } = next;
      if (fact.kind === 'hold' || fact.kind === 'move') fact.holds = this.#keptWhole(fact.holds);
      if (fact.kind === 'hold' && fact.holds.length === 0) continue;
      const size = (): number => Buffer.byteLength(JSON.stringify(next)) + ENVELOPE_BYTES;
      const carried = fact.kind === 'hold' || fact.kind === 'move' ? fact.holds : [];
      // An event that is too large goes without its holds. `#nameWhatLacks` then sends each in an event of its own.
      if (size() > LIMITS.eventBytes || carried.length > LIMITS.idsInRecord)
        carried.splice(fact.kind === 'hold' ? 1 : 0);
      for (const { id } of fact.kind === 'move' ? [fact.move, ...carried] : carried) this.#shared.add(id);
      for (const id of fact.kind === 'release' ? fact.holds : fact.kind === 'resolve' ? fact.moves : [])
        if (this.#rows.holds.has(id) || this.#rows.moves.has(id) || this.#shared.has(id)) this.#claimed.add(id);
      if (size() > LIMITS.eventBytes) {
        fault(`record ${seq} is too large for the hub, and stays on this machine`);
        continue;
      }
      const number = Math.max(seq, prev + 1);
      events.push(this.#sign({ ...next, seq: number }, prev));
      bytes += size();
      prev = number;
    }
    const { acked, unread } = await this.#post(events, signal);
    if (acked < prev) throw new Failure('the hub has lost events that it had taken');
    this.#acked = prev;
    if (unread.length > 0)
      fault(`the hub cannot read record ${unread.join(', ')}, so the team lacks it; upgrade the hub`);
  }

  /**
   * Journals a `hub-share` record, which is then sent like any other, for each difference from the hub's rows:
   * - a hold or move that is open here and unknown there, because it is older than the join or the hub has lost it;
   * - one that was let go here and is open there with no claim, because the hub has lost the release.
   */
  #nameWhatLacks(): void {
    const { ledger } = this.#core;
    const rows = this.#rows;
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
