// MySQL's and MariaDB's protocol. In the place of a held command the server gets a syntax error, and in the place of
// that error the client gets the reason, so that answers keep their order.
import type { Connection } from './connection.ts';
import { judgeAll } from './judge-all.ts';
import { Maker } from './maker.ts';
import { CAN, ERROR, errorPacket, FULL, HEADER, isFinalOk, packet, readGreeting, readWishes } from './mysql/packets.ts';
import { type Asked, COMMAND, HAVE_TEXT, MysqlSession, unread } from './mysql/session.ts';
import { type Framer, NOTHING, Pump, type Ruling } from './pump.ts';

/** MySQL's default `max_allowed_packet` is 64 MB, which is four full packets and a little. */
const MOST_PACKETS = 5;
const ASKS_FOR_FILE = 0xfb;
const END_OF_ROWS = 0xfe;
/** The code of MariaDB's progress reports, which look like errors. */
const PROGRESS = 0xffff;
/** An OK packet has its status within so many bytes. */
const LONGEST_STATUS = 21;
const STAND_IN = Buffer.from('refused by agency-hold');

/** A command on its way, or waiting for its answer. */
interface Turn {
  command: number | undefined;
  request: Asked;
  reason: string | undefined;
  /** The number of the packet with which the client expects the answer to start. */
  sequence: number;
  /** How many packets the server had sent when it was passed on. */
  heard: number;
}

class MysqlReader {
  private connection: Connection;
  private readonly session = new MysqlSession();
  private readonly maker: Maker;
  private offered: number | undefined;
  private isLoggedIn = false;
  private isSendingFile = false;
  /** The command whose last packet has not come yet. */
  private unfinished: Turn | undefined;
  private readonly unanswered: Turn[] = [];
  private answering: Turn | undefined;
  private answers: Pump;
  private heard = 0;
  private readonly latest = { sequence: 0, first: 0, isFull: false, isAtRest: true };
  private wasFull = false;

  constructor(connection: Connection) {
    this.connection = connection;
    this.maker = new Maker(connection);
    this.answers = this.start();
  }

  private start(): Pump {
    const { client, server } = this.connection;
    new Pump(client, server, this.fromClient);
    return new Pump(server, client, this.fromServer);
  }

  private readonly fromServer: Framer = (bytes, at) => {
    if (bytes.length < at + HEADER) return undefined;
    const length = bytes.readUIntLE(at, 3);
    const start = at + HEADER;
    const needed = this.offered === undefined ? length : Math.min(length, LONGEST_STATUS);
    if (bytes.length < start + needed) return undefined;
    const { latest } = this;
    const sequence = bytes.readUInt8(at + 3);
    const first = latest.isFull || length === 0 ? 0 : bytes.readUInt8(start);
    const isError = first === ERROR && bytes.readUInt16LE(start + 1) !== PROGRESS;
    this.offered ??= isError ? 0 : readGreeting(bytes.subarray(start, start + length));
    // The numbers start anew with each answer, but also wrap around within a long one.
    const next = this.unanswered[0];
    const isFirst =
      next !== undefined &&
      sequence === (next.reason === undefined ? next.sequence : 1) &&
      (sequence !== ((latest.sequence + 1) & 0xff) || next.heard === this.heard || latest.first >= END_OF_ROWS);
    this.heard++;
    [latest.sequence, latest.first, latest.isFull] = [sequence, first, length === FULL];
    latest.isAtRest = isError || first === END_OF_ROWS || (first === 0 && isFinalOk(bytes, start, needed));
    if (isFirst) this.answering = this.unanswered.shift();
    const turn = this.answering;
    // Where the database is in doubt, so is the place of what was made.
    if (turn?.reason === undefined && (isError || this.session.isInDoubt)) this.maker.failed();
    if (turn?.reason !== undefined) {
      if (isError && isFirst) return { length: HEADER + length, instead: errorPacket(turn.sequence, turn.reason) };
    } else if (isError) turn?.request.failed?.(isFirst);
    else if (isFirst) turn?.request.done?.(bytes.subarray(start, start + needed));
    return HEADER + length;
  };

  private readonly fromClient: Framer = (bytes, at) => {
    if (bytes.length < at + HEADER) return undefined;
    const length = bytes.readUIntLE(at, 3);
    const sequence = bytes.readUInt8(at + 3);
    if (this.unfinished) return this.pass(this.unfinished, length, sequence);
    if (!this.isLoggedIn) {
      const payload = bytes.subarray(at + HEADER, at + HEADER + length);
      return payload.length < length ? undefined : this.login(payload, sequence);
    }
    // A packet that answers the server's is a step of authentication, or starts the file of a LOAD DATA LOCAL.
    const isReply = sequence !== 0 && sequence === this.latest.sequence + 1;
    if (isReply || this.isSendingFile) {
      this.isSendingFile = (this.isSendingFile || this.latest.first === ASKS_FOR_FILE) && (length > 0 || this.wasFull);
      this.wasFull = length === FULL;
      return HEADER + length;
    }
    if (bytes.length < at + HEADER + Math.min(length, 5)) return undefined;
    const command = length > 0 ? bytes[at + HEADER] : undefined;
    const request = this.requestAt(bytes, at, command);
    if (!request) return undefined;
    // A statement that makes something commits itself.
    if (this.unanswered.length === 0 && this.latest.isAtRest) this.maker.answered(false);
    return this.judge(request, (reason) =>
      this.pass({ command, request, reason, sequence, heard: 0 }, length, sequence),
    );
  };

  private judge({ messages }: Asked, go: (reason?: string) => Ruling): ReturnType<Framer> {
    for (const message of messages) if (message.kind === 'sql') message.made = this.maker.made;
    return judgeAll(this.connection, messages)?.then(go) ?? go();
  }

  /** Undefined until enough of the command has come. */
  private requestAt(bytes: Buffer, start: number, command: number | undefined): Asked | undefined {
    const parts: Buffer[] = [];
    for (let at = start, length = FULL; length === FULL; at += HEADER + length) {
      if (bytes.length < at + HEADER) return undefined;
      length = bytes.readUIntLE(at, 3);
      if (!HAVE_TEXT.has(command)) length = Math.min(length, 5);
      if (parts.length === MOST_PACKETS - 1 && length > MOST_PACKETS) return { messages: [unread('it is over 64 MB')] };
      if (bytes.length < at + HEADER + length) return undefined;
      parts.push(bytes.subarray(at + HEADER, at + HEADER + length));
    }
    try {
      return this.session.read(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return { messages: [unread('its packet is cut short')] };
    }
  }

  /** Rules on one packet of a command that has been judged. */
  private pass(turn: Turn, length: number, sequence: number): Ruling {
    const { command, reason } = turn;
    const isAnswered = command !== COMMAND.close && command !== COMMAND.longData && command !== COMMAND.quit;
    this.unfinished = length === FULL ? turn : undefined;
    if (!this.unfinished) {
      [turn.sequence, turn.heard] = [(sequence + 1) & 0xff, this.heard];
      if (isAnswered) this.unanswered.push(turn);
      if (reason === undefined) this.note(turn.request);
    }
    if (reason === undefined) return HEADER + length;
    if (this.unfinished || !isAnswered) return { length: HEADER + length, instead: NOTHING };
    // A refused COM_STMT_PREPARE stays one, since its failure makes MariaDB forget the latest statement.
    const asQuery = this.session.can & CAN.attributes ? [COMMAND.query, 0, 1] : [COMMAND.query];
    const head = Buffer.from(command === COMMAND.prepare ? [command] : asQuery);
    return { length: HEADER + length, instead: packet(0, head, STAND_IN) };
  }

  private note({ sent, messages }: Asked): void {
    sent?.();
    for (const message of messages) if (message.kind === 'sql') this.maker.sent(message);
  }

  private login(payload: Buffer, sequence: number): ReturnType<Framer> {
    const length = HEADER + payload.length;
    const wishes = readWishes(payload);
    if (this.offered === undefined || !(wishes & CAN.protocol41))
      throw new Error('the client does not speak MySQL 4.1');
    if (wishes & CAN.tls && !this.connection.isSecure) return { length, leave: () => void this.secure() };
    const request = this.session.start(payload, wishes, this.offered);
    return this.judge(request, (reason) => {
      this.isLoggedIn = true;
      if (reason !== undefined)
        return { length, instead: NOTHING, leave: () => this.answers.hangUp(errorPacket(sequence + 1, reason)) };
      request.done?.(NOTHING);
      return length;
    });
  }

  private async secure(): Promise<void> {
    this.answers.stop();
    const { client } = this.connection;
    const inner = await this.connection.secure().catch((error: Error) => void client.destroy(error));
    if (!inner) return;
    this.connection = inner;
    this.answers = this.start();
  }
}

export function readMysql(connection: Connection): void {
  new MysqlReader(connection);
}
