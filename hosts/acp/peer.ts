// One end of an Agent Client Protocol connection. Messages are not validated, so unknown methods and fields pass through.
import { Readable, Writable } from 'node:stream';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import {
  type AnyMessage,
  type ErrorResponse,
  type JsonRpcId,
  ndJsonStream,
  RequestError,
} from '@agentclientprotocol/sdk';
import { isFailure, messageOf } from '../../platform/failure.ts';
import { fieldsOf, textOf } from '../common/tool-calls.ts';

/** A request, or without `id` a notification. */
export interface Call {
  id?: JsonRpcId;
  method: string;
  params?: unknown;
}

export type Reply = { result: unknown } | { error: ErrorResponse };

export function errorReply(error: unknown, { code }: RequestError = RequestError.internalError()): Reply {
  const data = isFailure(error) ? { agencyHold: error.code } : undefined;
  return { error: { code, message: `agency-hold: ${messageOf(error)}`, data } };
}

export function withParams(call: Call, fields: object): Call {
  return { ...call, params: { ...fieldsOf(call.params), ...fields } };
}

export function sessionIdIn(value: unknown): string | undefined {
  return textOf(fieldsOf(value).sessionId);
}

export class Peer {
  /** Resolves when the other end has no more to say, with the cause if its stream broke. */
  readonly closed: Promise<string | undefined>;
  /** Resolves once all that has been sent so far is written. */
  written: Promise<unknown> = Promise.resolve();
  private readonly writer: WritableStreamDefaultWriter<AnyMessage>;
  private readonly waiting = new Map<JsonRpcId, (reply: Reply) => void>();
  private lastReply: Reply | undefined;
  private count = 0;

  constructor(input: Readable, output: Writable, receive: (call: Call) => void) {
    const { readable, writable } = ndJsonStream(Writable.toWeb(output), Readable.toWeb(input));
    this.writer = writable.getWriter();
    this.closed = this.read(readable, receive).then(() => undefined, messageOf);
  }

  get isIdle(): boolean {
    return this.waiting.size === 0;
  }

  /** An id that neither this end's other callers nor the editor will use. */
  newId(): string {
    return `agency-hold-${++this.count}`;
  }

  send(message: Call | (Reply & { id: JsonRpcId })): void {
    this.written = this.writer.write({ ...message, jsonrpc: '2.0' } as AnyMessage).catch(() => {});
  }

  /** Never rejects. */
  request(call: Call): Promise<Reply> {
    if (this.lastReply) return Promise.resolve(this.lastReply);
    const { id = this.newId() } = call;
    this.send({ ...call, id });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** Replies in the other end's stead. Its own reply is then dropped. */
  replyFor(id: JsonRpcId, reply: Reply): void {
    this.waiting.get(id)?.(reply);
    this.waiting.delete(id);
  }

  /** Gives this reply to every request, open or to come. */
  fail(reply: Reply): void {
    this.lastReply = reply;
    for (const id of [...this.waiting.keys()]) this.replyFor(id, reply);
  }

  private async read(messages: AsyncIterable<AnyMessage>, receive: (call: Call) => void): Promise<void> {
    for await (const message of messages) {
      if (typeof fieldsOf(message).method === 'string') receive(message as Call);
      else if ('id' in message && ('result' in message || 'error' in message)) {
        this.replyFor(message.id, message);
        // The reply is passed on before whatever follows it.
        await yieldTurn();
      }
    }
  }
}
