// The relay's line to the daemon, which outlives any one daemon, and the verdicts that it gets there.
import { createHash, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Answers,
  Channel,
  type DaemonOps,
  type EngineQuestion,
  type Question,
  type RelayOps,
  type RelayRoute,
} from '../client/relay-channel.ts';
import { dial } from '../client/wire.ts';
import { messageOf } from '../platform/failure.ts';
import { ExpiringMap } from '../platform/pure/bounded-map.ts';
import { mayConcern } from '../policy/messages/index.ts';
import type { Endpoint, Interest, Message, Protocol } from '../policy/messages/message.ts';
import type { EngineRuling } from './connection.ts';

const THAW_CHECK_MS = 200;
const REDIAL_MS = 50;
const ABSENCE_PATIENCE_MS = 5000;
const VERDICT_PATIENCE_MS = 15_000;
/** A verdict also rests on the machine, such as a name's addresses or a repository's remotes. */
const REMEMBERED_MS = 2000;
const MOST_REMEMBERED = 4096;
/** The daemon reads no longer line. */
const LONGEST_QUESTION = 20 << 20;
const TOO_LONG: Message = { kind: 'unread', why: 'it is longer than 20 MB' };
const GIVEN_UP = 'agency-hold: refused, because the client closed its connection while this request waited.';

const remembered = <Value>(): ExpiringMap<string, Value> => new ExpiringMap(MOST_REMEMBERED, REMEMBERED_MS);

function unchecked(error: unknown, what: string): string {
  return [
    'agency-hold: refused, because it could not be checked.',
    `The daemon ${messageOf(error)}, and ${what} may concern this request, so the server did not get it.`,
    'Try again; if it goes on, ask a person to run `agency-hold doctor`.',
  ].join('\n  ');
}

export class Verdicts {
  interest: Interest = { verbs: {}, hasHosts: false };
  private channel: Channel<DaemonOps, RelayOps> | undefined;
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  /** The digests of the questions that were found clear. */
  private clear = remembered<true>();
  private protocols = remembered<Protocol | null>();

  /** Dials for as long as the process lives. The shim is the one that starts a daemon. */
  async keepConnected(home: string, instance: string, answers: Answers<RelayOps>): Promise<never> {
    for (; ; await sleep(REDIAL_MS)) {
      const socket = await dial(home).catch(() => undefined);
      if (!socket) continue;
      const channel = new Channel<DaemonOps, RelayOps>(socket, answers);
      socket.on('data', channel.take).write(`relay 1 ${instance}\n`);
      this.channel = channel;
      this.arrivals.emit('daemon');
      await new Promise((resolve) => socket.on('error', () => {}).once('close', resolve));
    }
  }

  inform(interest: Interest): void {
    this.interest = interest;
    this.clear = remembered();
    this.protocols = remembered();
  }

  /** As `Connection.judge`. */
  judge(question: Question, hasGivenUp: () => boolean): Promise<string | undefined> | undefined {
    if (!mayConcern(question.message, this.interest)) return undefined;
    const text = JSON.stringify(question);
    const key = createHash('sha256').update(text).digest('base64');
    if (this.clear.get(key)) return undefined;
    if (text.length <= LONGEST_QUESTION) return this.ask(question, key, hasGivenUp);
    return this.judge({ ...question, message: TOO_LONG, isWhole: false }, hasGivenUp);
  }

  /** With no daemon to say that no hold concerns the endpoint, it is read. */
  protocolAt(route: RelayRoute, endpoint: Endpoint): Promise<Protocol | undefined> | Protocol | undefined {
    // Only web servers share an address under different names.
    if (route.protocol && (route.protocol !== 'http' || endpoint.serverName === undefined)) return route.protocol;
    const protocols = this.protocols;
    const key = JSON.stringify([route.sender.caller, endpoint]);
    const known = protocols.get(key);
    if (known !== undefined) return known ?? undefined;
    return this.insist('protocolAt', { route, endpoint }).then(
      (protocol) => protocols.set(key, protocol) ?? undefined,
      () => route.protocol ?? 'http',
    );
  }

  /** As `Connection.askEngine`. */
  async askEngine(asked: Omit<EngineQuestion, 'key'>, hasGivenUp: () => boolean): Promise<EngineRuling> {
    const key = randomUUID();
    const onAnswer = (): void => void this.insist('engineAnswered', key).catch(() => {});
    try {
      for (; ; await sleep(THAW_CHECK_MS)) {
        const { isEarly, ...answer } = await this.insist('engine', { ...asked, key });
        if (!isEarly) return { ...answer, onAnswer };
        if (hasGivenUp()) return { refusal: GIVEN_UP };
      }
    } catch (error) {
      return { refusal: unchecked(error, 'a hold or a move') };
    }
  }

  private async ask(question: Question, key: string, hasGivenUp: () => boolean): Promise<string | undefined> {
    // A verdict that was asked for under earlier holds goes into a map that is no longer used.
    const { clear } = this;
    try {
      for (;;) {
        const { refusal, isClear, waits } = await this.insist('judge', question);
        if (isClear) clear.set(key, true);
        if (!waits) return refusal;
        if (hasGivenUp()) return GIVEN_UP;
      }
    } catch (error) {
      return unchecked(error, 'a hold');
    }
  }

  private async insist<Op extends keyof DaemonOps>(
    op: Op,
    params: Parameters<DaemonOps[Op]>[0],
  ): Promise<ReturnType<DaemonOps[Op]>> {
    let signal: AbortSignal | undefined;
    for (;;) {
      const { channel } = this;
      try {
        if (channel) return await channel.ask(op, params, VERDICT_PATIENCE_MS);
      } catch (error) {
        if (!channel?.socket.destroyed) throw error;
      }
      signal ??= AbortSignal.timeout(ABSENCE_PATIENCE_MS);
      await once(this.arrivals, 'daemon', { signal }).catch(() => {
        throw new Error('is not running');
      });
    }
  }
}
