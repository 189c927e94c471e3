// A PostgreSQL connection after its startup message.
// A refused message is replaced by one that must fail, so that the server itself aborts the transaction and keeps the order of
// its replies. Its error is then replaced by ours. The reason is therefore never part of any SQL.

import { randomBytes } from 'node:crypto';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import type { Message, SqlMessage } from '../../policy/messages/message.ts';
import { Prepared, type SqlText } from '../../policy/messages/prepared.ts';
import type { Connection } from '../connection.ts';
import { Maker } from '../maker.ts';
import { NOTHING, Pump } from '../pump.ts';
import { decode } from './encodings.ts';
import { errorResponse, frame, framerOf, type Replacement } from './frames.ts';

export const INSUFFICIENT_PRIVILEGE = '42501';
/** After any other error, libpq's `sslmode=prefer` would try again without TLS. */
const CANNOT_CONNECT_NOW = '57P03';
const LONGEST_STATEMENT = 64 << 20;
/** Enough for the names at the start of a message, and for the start of an error. */
const START = 4096;
/** The server goes by this much of a name. */
export const LONGEST_NAME = 63;
const MOST_REFUSALS = 1000;
const BACKSLASH = 0x5c;
const CHANGES_READING = /standard_conforming_strings|client_encoding|\bset\s+names\b/i;
const CHANNEL_BINDING = 'its client uses channel binding, which works through no relay (set channel_binding=disable)';

type Judged = Replacement | Promise<Replacement>;
/** The message that asks for a statement: a Query, a Parse or an Execute. */
type Asking = 'Q' | 'P' | 'E';

/** Where the string at `start` ends, or -1. */
function stringEnd(bytes: Buffer, start: number, end: number): number {
  const found = bytes.indexOf(0, start);
  return found < end ? found : -1;
}

function nameAt(bytes: Buffer, start: number, end: number): string {
  return start >= end ? '' : bytes.toString('latin1', start, Math.min(end, start + LONGEST_NAME));
}

function wantedOfRequest(type: string, size: number): number {
  if (type === 'Q' || type === 'P') return size <= LONGEST_STATEMENT ? size : START;
  return 'BECp'.includes(type) ? START : 0;
}

const wantedOfReply = (type: string): number => (type === 'E' || type === 'S' || type === 'Z' ? START : 0);

export class PostgresSession {
  readonly #connection: Connection;
  readonly #database: string | undefined;
  readonly #maker: Maker;
  readonly #prepared = new Prepared();
  /** The portals that have not begun to run. */
  readonly #portals = new Map<string, SqlText>();
  /** The reasons, by the word that the server's error will quote. */
  readonly #refusals = new BoundedMap<string, string>(MOST_REFUSALS);
  #encoding = 'UTF8';
  #isEscaping = false;
  /** Whether those two may have changed without the server having said so yet. */
  #mayHaveChanged = true;
  /** How many ReadyForQuery messages are to come, at most. The first ends the startup. */
  #awaited = 1;
  #isUnsynced = false;
  #lastRun: Asking = 'Q';
  #hasFailed = false;
  /** After an error in an extended query, the server skips all until the next Sync. */
  #isSkipping = false;

  constructor(connection: Connection, database: string | undefined, options: string) {
    this.#connection = connection;
    this.#database = database;
    this.#maker = new Maker(connection);
    this.#maker.noteSettings(options);
  }

  /** Undefined if the client may enter the database. */
  enter(): Promise<string | undefined> | undefined {
    return this.#connection.judge(this.#message({}));
  }

  pass(): void {
    const { client, server } = this.#connection;
    new Pump(client, server, framerOf(wantedOfRequest, this.#request.bind(this)));
    new Pump(server, client, framerOf(wantedOfReply, this.#reply.bind(this)));
  }

  readonly #holds = (): string => String(this.#connection.interest.statementHoldIds);

  #message({ text, isEscaping }: SqlText): SqlMessage {
    return { kind: 'sql', dialect: 'postgres', database: this.#database, text, isEscaping, made: this.#maker.made };
  }

  #request(type: string, bytes: Buffer, start: number, end: number): Judged {
    if (type === 'S') {
      this.#awaited++;
      this.#isSkipping = this.#isUnsynced = false;
      return undefined;
    }
    if (this.#isSkipping && type !== 'X') return NOTHING;
    const first = stringEnd(bytes, start, end);
    switch (type) {
      case 'Q':
        this.#awaited++;
        return this.#withText('Q', bytes, start, first, (statement) => this.#run('Q', statement));
      case 'F':
        this.#awaited++;
        return this.#run('Q', {});
      case 'P': {
        const name = nameAt(bytes, start, first);
        if (name === '') this.#prepared.close(name);
        const textEnd = first < 0 ? -1 : stringEnd(bytes, first + 1, end);
        return this.#withText('P', bytes, first + 1, textEnd, (statement) => this.#parse(name, statement));
      }
      case 'B':
        return this.#bind(bytes, start, first, end);
      case 'E': {
        if (first < 0) return this.#unread('E', 'the name of its portal is too long');
        const name = nameAt(bytes, start, first);
        const statement = this.#portals.get(name);
        this.#isUnsynced = true;
        return this.#portals.delete(name) && statement ? this.#run('E', statement) : undefined;
      }
      case 'C':
        if (bytes.toString('latin1', start, start + 1) === 'S') this.#prepared.close(nameAt(bytes, start + 1, first));
        return undefined;
      case 'p':
        return nameAt(bytes, start, first) === 'SCRAM-SHA-256-PLUS' ? this.#endBound() : undefined;
      default:
        return undefined;
    }
  }

  /** The client has bound its password to the relay's certificate, so the server would only call that a failure. */
  async #endBound(): Promise<Replacement> {
    const connection = this.#connection;
    const reason = await connection.judge({ kind: 'unread', why: CHANNEL_BINDING });
    const text = reason ?? `agency-hold: this connection cannot be made, because ${CHANNEL_BINDING}`;
    connection.client.end(errorResponse('FATAL', CANNOT_CONNECT_NOW, text));
    connection.server.end();
    return NOTHING;
  }

  #withText(type: Asking, bytes: Buffer, start: number, end: number, work: (found: SqlText) => Judged): Judged {
    if (end < 0) return this.#unread(type, `its statement does not end within ${LONGEST_STATEMENT >> 20} MiB`);
    if (this.#mayHaveChanged && bytes.subarray(start, end).includes(BACKSLASH))
      return this.#unread(type, 'the server has not yet said what a backslash in it means');
    const text = decode(bytes, start, end, this.#encoding);
    if (text === undefined) return this.#unread(type, `its text cannot be decoded as ${this.#encoding}`);
    return work({ text, isEscaping: this.#isEscaping || undefined });
  }

  #bind(bytes: Buffer, start: number, first: number, end: number): Judged {
    const second = first < 0 ? -1 : stringEnd(bytes, first + 1, end);
    if (second < 0) return this.#unread('E', 'the name of its portal or statement is too long');
    const portal = nameAt(bytes, start, first);
    this.#portals.set(portal, this.#prepared.get(nameAt(bytes, first + 1, second)) ?? {});
    return undefined;
  }

  #parse(name: string, statement: SqlText): Judged {
    return this.#judged('P', this.#toJudge(statement), (holds) => this.#prepared.add(name, statement, holds));
  }

  #run(type: Asking, statement: SqlText): Judged {
    return this.#judged(type, this.#toJudge(statement), (holds) => {
      this.#lastRun = type;
      this.#prepared.noteRun(statement, holds);
      this.#maker.sent(this.#message(statement));
      if (statement.text !== undefined && CHANGES_READING.test(statement.text)) this.#mayHaveChanged = true;
    });
  }

  #toJudge(statement: SqlText): SqlMessage | undefined {
    const unjudged = this.#prepared.unjudged(statement, this.#holds);
    return unjudged && this.#message(unjudged);
  }

  #unread(type: Asking, why: string): Judged {
    return this.#judged(type, { kind: 'unread', why }, () => this.#maker.failed());
  }

  /** `onPassing` is given the open holds if the daemon was asked. */
  #judged(type: Asking, message: Message | undefined, onPassing: (holds?: string) => void): Judged {
    const verdict = message && this.#connection.judge(message);
    if (!verdict) return void onPassing();
    const holds = this.#holds();
    return verdict.then((reason) => (reason === undefined ? void onPassing(holds) : this.#refuse(type, reason)));
  }

  /** The word is a syntax error as a statement, and no portal has it as its name. */
  #refuse(type: Asking, reason: string): Buffer {
    const word = `agency_hold_refused_${randomBytes(8).toString('hex')}`;
    this.#refusals.set(word, reason);
    this.#isSkipping = type !== 'Q';
    return frame(type, { Q: `${word}\0`, P: `\0${word}\0\0\0`, E: `${word}\0\0\0\0\0` }[type]);
  }

  #reply(type: string, bytes: Buffer, start: number, end: number): Replacement {
    if (type === 'Z') this.#ready(bytes.toString('latin1', start, end) !== 'I');
    else if (type === 'E') return this.#error(bytes, start, end);
    else if (type === 'S') {
      const [name, value] = bytes.toString('latin1', start, end).split('\0');
      if (name === 'client_encoding' && value) this.#encoding = value === 'UNICODE' ? 'UTF8' : value;
      if (name === 'standard_conforming_strings') this.#isEscaping = value === 'off';
    } else if (type === 'G' && this.#lastRun === 'E' && this.#awaited > 0) {
      // While it takes the rows of a COPY, the server ignores the Sync that came after its Execute.
      this.#awaited--;
      this.#isUnsynced = true;
    }
    return undefined;
  }

  #ready(isInTransaction: boolean): void {
    if (this.#hasFailed) this.#maker.failed();
    this.#hasFailed = false;
    this.#awaited = Math.max(this.#awaited - 1, 0);
    if (this.#awaited > 0 || this.#isUnsynced) return;
    this.#mayHaveChanged = false;
    this.#maker.answered(isInTransaction);
  }

  #error(bytes: Buffer, start: number, end: number): Replacement {
    this.#hasFailed = true;
    this.#maker.failed();
    const word = /agency_hold_refused_\w{16}/.exec(bytes.toString('latin1', start, end))?.[0];
    const reason = word && this.#refusals.get(word);
    if (!word || reason === undefined) return undefined;
    this.#refusals.delete(word);
    // Every client encoding has ASCII in it.
    const text = this.#encoding === 'UTF8' ? reason : reason.replace(/[^\0-~]/gu, '?');
    return errorResponse('ERROR', INSUFFICIENT_PRIVILEGE, text);
  }
}
