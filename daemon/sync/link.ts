// One project's tie to its hub, through any number of connections. No verdict waits long for it.

import { EventEmitter, once } from 'node:events';
import type { Fact } from '../../client/hub/events.ts';
import { HOLD_FORMAT } from '../../client/hub/hold-format.ts';
import { followHub, HubFailure } from '../../client/hub/http.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { Hold, Membership } from '../../model/state.ts';
import { awaitsTelling } from '../../model/team.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Core } from '../core.ts';
import { within } from '../pace.ts';
import { HubConnection } from './connection.ts';
import { Receiver } from './inbound.ts';
import type { Credentials, Keys } from './keys.ts';
import { hubIdOf } from './names.ts';
import { KEY_IS_SHARED, newsBetween, Sender } from './outbound.ts';
import type { People, SignIn } from './people.ts';
import { Queue } from './queue.ts';
import type { Rows } from './rows.ts';

const CATCH_UP_MS = 3000;
/** A failure this quick, such as a refused connection, is worth trying again before each verdict. */
const QUICK_MS = 500;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 8000;
/** The gate gives up on an answer after 5 s. */
const PASS_PATIENCE_MS = 2500;
const ECHO_PATIENCE_MS = 10_000;

/** One try at a connection, from when it begins until it is lost. */
interface Dial {
  stop: AbortController;
  began: number;
  /** Resolves at its first message, or its failure. */
  answered: Promise<true>;
  /** Whether a verdict may wait for it. */
  isAwaited: boolean;
}

export class Link {
  readonly rows: Rows;
  readonly receiver: Receiver;
  readonly queue: Queue;
  /** Present while it is connected. */
  connection: HubConnection | undefined;
  /** Why it is not connected. */
  problem: string | undefined;
  readonly #core: Core;
  readonly #keys: Keys;
  readonly #people: People;
  readonly #credentials: () => Promise<Credentials>;
  readonly #stream = new EventEmitter().setMaxListeners(0);
  #dial: Dial | undefined;
  #retry: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;
  #failsQuickly = true;
  #sent: number;

  constructor(rows: Rows, keys: Keys, people: People, credentials: () => Promise<Credentials>) {
    this.#credentials = credentials;
    this.#core = rows.core;
    this.#keys = keys;
    this.#people = people;
    this.rows = rows;
    this.receiver = new Receiver(this.rows);
    this.queue = new Queue(keys, this.rows);
    this.#sent = Math.min(
      rows.core.ledger.journal.lastSeq,
      ...this.#members.flatMap(([, { down }]) => down?.sent ?? []),
    );
  }

  get #members(): [string, Membership][] {
    const { members } = this.#core.ledger.state.team;
    return this.rows.clones.map((project) => [project, members.get(project) as Membership]);
  }

  /** The person who is signed in to its hub from this machine. */
  get signIn(): SignIn | undefined {
    return this.#people.at(this.rows.hub);
  }

  get downSince(): string | undefined {
    return this.#members.flatMap(([, { down }]) => down?.since ?? []).sort()[0];
  }

  /** The number of the last journal record that the hub is known to have been told of. */
  get sent(): number {
    return this.connection?.sender.sent ?? this.#sent;
  }

  /** What the hub lacks. */
  get queued(): Fact[] {
    return newsBetween(this.rows, this.sent, this.#core.ledger.journal.lastSeq).map(({ fact }) => fact);
  }

  /** Begins a new connection, even if it has one: a clone that has just joined needs a snapshot of its own. */
  connect(): void {
    this.close();
    const stop = new AbortController();
    const answered = new Promise<true>((resolve) => {
      const answer = (): void => resolve(true);
      void this.#follow(stop, answer)
        .catch((error: unknown) => this.#lose(stop, error))
        .finally(answer);
    });
    this.#dial = { stop, began: performance.now(), answered, isAwaited: this.#failsQuickly };
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#dial?.stop.abort();
    this.#dial = undefined;
    this.#sent = this.sent;
    this.connection = undefined;
  }

  /** Returns when the journal has what the hub has sent, or the hub has not answered in time. */
  async catchUp(patienceMs?: number): Promise<void> {
    const isInsistent = patienceMs !== undefined;
    if (!this.#dial && (this.#failsQuickly || isInsistent)) this.connect();
    for (let dial = this.#dial; dial && !this.connection && (dial.isAwaited || isInsistent); ) {
      const left = patienceMs ?? dial.began + CATCH_UP_MS - performance.now();
      if (!(await within(Math.max(0, left), dial.answered))) {
        dial.isAwaited = false;
        this.#noteDown(`the hub at ${this.rows.hub} does not answer`);
        return;
      }
      // Another clone may have joined meanwhile, which begins a new connection to wait for.
      dial = this.#dial === dial ? undefined : this.#dial;
    }
    await this.connection?.retry();
  }

  /** Returns when `hasCome` is true of the hub's rows, and the journal has them. It is asked after each message. */
  async receives(hasCome: () => unknown): Promise<void> {
    const signal = AbortSignal.timeout(ECHO_PATIENCE_MS);
    while (!hasCome())
      await once(this.#stream, 'taken', { signal }).catch(() => {
        const problem = 'the hub has it, but this machine has not heard back';
        throw new Failure(`${problem}; see \`agency-hold hub status\``, 'unconfirmed');
      });
    await this.connection?.journaled;
  }

  /** Whether the hub has all that the journal has. */
  async flush(patienceMs: number): Promise<boolean> {
    const { lastSeq } = this.#core.ledger.journal;
    await this.catchUp();
    const { connection } = this;
    const sending = connection?.send().then(() => connection.sender.sent >= lastSeq);
    return sending !== undefined && (await within(patienceMs, sending)) === true;
  }

  /** Makes offered steps this machine's, or drops them. Without the hub's word they stay on offer, and admit nothing. */
  async takePass(hold: Hold, steps: number[]): Promise<void> {
    const { connection } = this;
    const { project, placed, fromTeam } = hold;
    if (!connection || !fromTeam || steps.length === 0) return;
    const taking = connection.askForPass(hold, fromTeam.id, steps).catch((error: unknown) => {
      if (errorCode(error) === 'not-found') return { granted: false };
      connection.fail(error);
    });
    const reply = await within(PASS_PATIENCE_MS, taking);
    if (!reply || hold.fromTeam?.id !== fromTeam.id) return;
    const state = reply.granted ? 'taken' : 'gone';
    this.#core.ledger.commit({ kind: 'hub-pass', project, hold: placed.id, pass: fromTeam.id, state, steps });
  }

  /** The holds and moves whose fate the hub must send even if they are over: those open here, or yet to be told. */
  #known(): { holds: string[]; moves: string[] } {
    const { state } = this.#core.ledger;
    const { clones } = this.rows;
    const { holds, moves } = this.rows.openHere();
    const untold = [...state.moves.kept.values()].filter(
      (move) => clones.includes(move.made.project) && awaitsTelling(state, move),
    );
    return {
      holds: holds.map(hubIdOf).slice(0, LIMITS.knownIds),
      moves: [...moves, ...untold].map(hubIdOf).slice(0, LIMITS.knownIds),
    };
  }

  async #follow(stop: AbortController, answer: () => void): Promise<void> {
    const { ledger } = this.#core;
    const as = await this.#credentials();
    let connection: HubConnection | undefined;
    const asked = { project: this.rows.name, holdFormat: HOLD_FORMAT, ...this.#known() };
    for await (const message of followHub(as, 'POST /v1/sync', asked, stop.signal)) {
      stop.signal.throwIfAborted();
      const isSnapshot = connection === undefined;
      connection ??= this.#connectionFor(as, message.acked ?? 0, stop);
      const taking = connection.take(message);
      this.connection = connection;
      answer();
      if (isSnapshot) {
        this.#learn('isRevoked', false);
        // `hub-link` is part of `journaled`, so that whoever waits for the snapshot also finds `hasReached`.
        connection.journaled = taking.then(() => {
          if (stop.signal.aborted) return;
          this.problem = undefined;
          for (const [project, { hasReached, down }] of this.#members)
            if (!hasReached || down) ledger.note({ kind: 'hub-link', project });
        });
      }
      await taking;
      this.#stream.emit('taken');
    }
  }

  /** What the hub has lost is sent again, but not what was sent under an earlier key. */
  #connectionFor(as: Credentials, acked: number, stop: AbortController): HubConnection {
    const { rows } = this;
    const sentBefore = this.#keys.at(rows.hub).sentBefore?.[rows.name] ?? 0;
    const sent = Math.min(this.#sent, Math.max(acked, sentBefore));
    return new HubConnection(rows, this.receiver, new Sender(rows, this.queue, as, { sent, acked }), stop);
  }

  /** Stores what the hub has said of this machine's key. If the disk takes nothing, the hub will say it again. */
  #learn(fact: 'isRevoked' | 'isCopy', value: boolean): void {
    const { hub } = this.rows;
    orElse(undefined, () => {
      if (this.#keys.at(hub)[fact] !== value) this.#keys.change(hub, { [fact]: value });
    });
  }

  #lose(stop: AbortController, error: unknown): void {
    if (stop !== this.#dial?.stop) return;
    const { began } = this.#dial;
    const cause: unknown = stop.signal.aborted ? stop.signal.reason : error;
    const lasted = performance.now() - began;
    const wasCut = this.connection !== undefined && errorCode(cause) === 'unreachable';
    if (this.connection && lasted > LONGEST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    // Without a stream, the trouble is more than the queue's.
    if (!this.connection) this.queue.moved();
    this.#failsQuickly = wasCut || lasted < QUICK_MS;
    this.close();
    if (errorCode(cause) === 'unauthorized') this.#learn('isRevoked', true);
    if (cause === KEY_IS_SHARED) this.#learn('isCopy', true);
    const isRefusal = cause instanceof HubFailure && cause.code !== 'unreachable';
    this.#noteDown(isRefusal ? `the hub at ${this.rows.hub} says: ${cause.message}` : messageOf(cause));
    // At random, so that a hub that comes back does not get all its machines at once.
    this.#retry = setTimeout(() => this.connect(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  #noteDown(why: string): void {
    this.problem = why;
    for (const [project, { down }] of this.#members)
      if (!down) this.#core.ledger.note({ kind: 'hub-link', project, down: { why, sent: this.#sent } });
  }
}
