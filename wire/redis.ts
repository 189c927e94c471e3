// Redis's protocol, RESP2 and RESP3. A command is judged as soon as the words that matter have come, and its values stream.
import { createHash } from 'node:crypto';
import type { Message } from '../policy/messages/message.ts';
import { redisTable, wordsThatMatter } from '../policy/messages/redis.ts';
import type { Connection } from './connection.ts';
import { judgeAll } from './judge-all.ts';
import { type Framer, NOTHING, Pump, type Ruling } from './pump.ts';
import { inlineWords } from './redis/inline.ts';
import { errorReply, numberOn, Replies } from './redis/replies.ts';

const [ARRAY, BULK, LINE_FEED] = [42, 36, 10];
/** Redis's own limit for a line. */
const LONGEST_LINE = 64 * 1024;
const MOST_BYTES = 16 * 2 ** 20;
const TOO_LONG: Message = { kind: 'unread', why: 'its keys or script are over 16 MB' };
const NO_SCRIPT = 'NOSCRIPT No matching script. Please use EVAL. Under a hold, agency-hold must see a script loaded.';
/** After these, replies and commands no longer go one to one. */
const UNCOUNTED = /^(?:[ps]?(?:un)?subscribe|monitor|p?sync|replconf)$/;

/** The scripts that clients have loaded through this relay, by SHA-1, oldest first. */
const scripts = new Map<string, string>();
let scriptBytes = 0;

function remember(script: string): void {
  const sha = createHash('sha1').update(script).digest('hex');
  if (scripts.has(sha)) return;
  for (const [oldest, text] of scripts) {
    if (scriptBytes + script.length <= MOST_BYTES) break;
    scripts.delete(oldest);
    scriptBytes -= text.length;
  }
  scripts.set(sha, script);
  scriptBytes += script.length;
}

const encoded = (words: string[]): Buffer =>
  Buffer.from(`*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join('')}`);

class RedisReader {
  private readonly connection: Connection;
  private readonly replies = new Replies();
  private readonly answers: Pump;
  /** Several while it is not known whether the server has entered one. */
  private databases = [0];
  private selecting: Promise<void> | undefined;
  private commands = 0;
  private isCounted = true;
  private isQueueing = false;
  /** The command that is being gathered: its words so far, their bytes, and how many more it has and how many matter. */
  private words: string[] = [];
  private gathered = 0;
  private left = 0;
  private wanted = 0;
  /** What becomes of the words that are left of a command which has been judged. */
  private rest: 'pass' | 'drop' = 'pass';
  private isUnframed = false;

  constructor(connection: Connection) {
    this.connection = connection;
    this.answers = new Pump(connection.server, connection.client, this.replies.framer);
    new Pump(connection.client, connection.server, this.framer);
  }

  private readonly framer: Framer = (bytes, start) => {
    if (this.isUnframed) return this.unframed(bytes.length - start);
    for (;;) {
      const at = start + this.gathered;
      const end = bytes.indexOf(LINE_FEED, at);
      if (end < 0) return bytes.length - at > LONGEST_LINE ? this.unframed(bytes.length - start) : undefined;
      if (this.left === 0 && bytes[at] !== ARRAY) {
        const words = inlineWords(bytes.subarray(at, end));
        if (!words) return this.unframed(bytes.length - start);
        return words.length > 0 ? this.rule(words, end + 1 - at) : end + 1 - at;
      }
      const size = numberOn(bytes, at, end);
      if (this.left === 0 && !Number.isNaN(size)) {
        if (size <= 0) return end + 1 - at;
        [this.left, this.wanted, this.gathered] = [size, 1, end + 1 - at];
        continue;
      }
      if (bytes[at] !== BULK || !(size >= 0)) return this.unframed(bytes.length - start);
      const length = end + size + 3 - start;
      if (this.gathered === 0) {
        this.left--;
        return this.rest === 'pass' ? length : { length, instead: NOTHING };
      }
      if (length > MOST_BYTES) return this.finish(TOO_LONG);
      if (bytes.length < start + length) return undefined;
      const word = bytes.toString('utf8', end + 1, end + 1 + size);
      if (this.words.push(word) === 1) this.wanted = wordsThatMatter(word.toLowerCase());
      this.gathered = length;
      if (--this.left === 0 || this.words.length === this.wanted) return this.finish();
    }
  };

  /** Rules on the words that have been gathered, or on `doubt` in their place. */
  private finish(doubt?: Message): ReturnType<Framer> {
    const { words, gathered } = this;
    [this.words, this.gathered] = [[], 0];
    return doubt ? this.judge([doubt], gathered) : this.rule(words, gathered);
  }

  /** The server ends a connection that breaks the protocol. Until it has, all that the client sends is doubt. */
  private unframed(length: number): ReturnType<Framer> {
    this.isUnframed = true;
    const go = (reason?: string): Ruling =>
      reason === undefined
        ? length
        : { length, instead: NOTHING, leave: () => this.answers.hangUp(errorReply(`NOPERM ${reason}`)) };
    return this.connection.judge({ kind: 'unread', why: "it is not in Redis's protocol" })?.then(go) ?? go();
  }

  private concerns(...words: string[]): boolean {
    return redisTable.mayConcern({ kind: 'redis', database: 0, words }, this.connection.interest);
  }

  private rule(given: string[], length: number): ReturnType<Framer> {
    const verb = (given[0] as string).toLowerCase();
    let words = given;
    // A server may forget its scripts at any time, so clients load one again when they are told that it has.
    if (verb === 'evalsha' && given[1] !== undefined && !this.concerns('evalsha')) {
      const script = scripts.get(given[1].toLowerCase());
      if (script !== undefined) words = ['EVAL', script, ...given.slice(2)];
      else if (this.concerns(...given)) return this.refuse(NO_SCRIPT, length);
    } else if (verb === 'script' && given[1]?.toLowerCase() === 'exists' && this.concerns('evalsha', '0')) {
      const shas = given.slice(2).map((sha) => (scripts.has(sha.toLowerCase()) ? sha : '0'.repeat(40)));
      this.commands++;
      return { length, instead: encoded([...given.slice(0, 2), ...shas]) };
    }
    const go = (): Ruling | Promise<Ruling> => {
      const messages = this.databases.map((database): Message => ({ kind: 'redis', database, words }));
      return this.judge(messages, length, () => this.note(verb, given));
    };
    if (!this.selecting || (verb !== 'select' && !this.concerns(...words))) return go();
    // The client may not read replies until it has sent its whole pipeline.
    this.answers.hurry(true);
    return this.selecting.then(() => {
      this.answers.hurry(false);
      return go();
    });
  }

  private judge(messages: Message[], length: number, passed?: () => void): Ruling | Promise<Ruling> {
    const go = (reason?: string): Ruling => {
      if (reason !== undefined) return this.refuse(`NOPERM ${reason}`, length);
      this.commands++;
      this.rest = 'pass';
      passed?.();
      return length;
    };
    return judgeAll(this.connection, messages)?.then(go) ?? go();
  }

  private refuse(error: string, length: number): Ruling {
    this.commands++;
    this.rest = 'drop';
    return { length, instead: this.replies.standIn(error) };
  }

  /** Follows what a command that has passed does to the session. */
  private note(verb: string, [, first, second]: string[]): void {
    if (verb === 'select') this.select(Number(first));
    else if (verb === 'multi') this.isQueueing = true;
    else if (verb === 'exec' || verb === 'discard') this.isQueueing = false;
    else if (verb === 'reset') [this.isQueueing, this.databases] = [false, [...new Set([0, ...this.databases])]];
    else if (verb === 'eval' && first !== undefined) remember(first);
    else if (verb === 'script' && first?.toLowerCase() === 'load' && second !== undefined) remember(second);
    else if (UNCOUNTED.test(verb) || (verb === 'client' && first?.toLowerCase() === 'reply')) this.isCounted = false;
  }

  private select(database: number): void {
    const before = this.databases;
    if (!Number.isInteger(database)) return;
    this.databases = [...new Set([database, ...before])];
    if (!this.isCounted || this.isQueueing) return;
    const turn = this.commands;
    this.selecting = new Promise((resolve) => {
      this.replies.onReply = (isError) => {
        if (this.replies.count < turn) return;
        this.databases = isError ? before : [database];
        [this.selecting, this.replies.onReply] = [undefined, undefined];
        resolve();
      };
    });
  }
}

export function readRedis(connection: Connection): void {
  new RedisReader(connection);
}
