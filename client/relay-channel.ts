// What an instance's relay and the daemon ask of each other. After the line `relay 1 INSTANCE`, each line is one JSON
// object: a request {id, op, params}, or its reply {id, result} or {id, error}. A relay outlives daemons of other
// releases, so a change here must be one that an older relay can bear.
import type { Socket } from 'node:net';
import { messageOf } from '../platform/failure.ts';
import { byLines } from '../platform/lines.ts';
import type { ProcessId } from '../platform/system/facts.ts';
import type { Endpoint, EngineRequest, Interest, Message, Protocol } from '../policy/messages/message.ts';

/** The process that connected, as it was then. The relay keeps this for the daemon, which may be replaced. */
export interface Sender {
  caller: ProcessId & { ppid: number; sid: number; parentSid: number };
  /** The caller and its ancestors, nearest first. */
  family: ProcessId[];
  cwd: string;
}

/** One connection that goes through the relay. */
export interface RelayRoute {
  sender: Sender;
  endpoint: Endpoint;
  /** Absent when only the first bytes can tell. */
  protocol?: Protocol;
  /** What becomes of it if it cannot be read. */
  ifUnread: 'refuse' | 'pass';
  /** The holds that concerned it when it was made. */
  holdIds?: string[];
  /** Whether it leads to a container engine's socket. */
  isEngine?: boolean;
}

/**
 * Where to connect the caller's socket, and the first bytes to send on it, which only the gate knows. Or else the name
 * of the error with which its `connect` is to fail.
 */
export type Opened = { address: string; port: number; ticket: string } | { errno: string };

/** A route with all that its client has named since. */
export interface OpenRoute extends RelayRoute {
  id: number;
  named: { endpoint: Endpoint; message: Message }[];
  /** Set if its bytes pass untouched: where they go. */
  unreadTo?: Endpoint;
}

/** Connections that were passed through without being read. */
export interface Unread {
  server: string;
  why: string;
}

export interface RelayOps {
  open(route: RelayRoute): Opened;
  /**
   * Replaces the interest, and makes the relay forget its verdicts. `newHolds` are the ids that it did not have, and
   * `routes` are given only if there are any. `places` are where it listens.
   */
  inform(holds: { interest: Interest; ids: string[] }): { newHolds: string[]; routes: OpenRoute[]; places: Endpoint[] };
  /** Ends these routes, and counts the last `inform` as dealt with. */
  cut(ids: number[]): null;
}

export interface Question {
  route: RelayRoute;
  /** That of the route, or one that the client has named since. */
  endpoint: Endpoint;
  message: Message;
  /** For an `unread` message: whether it is the whole connection that cannot be read, and not one request. */
  isWhole: boolean;
}

export interface EngineQuestion {
  route: RelayRoute;
  request: EngineRequest;
  /** The JSON of a `create` or an `exec`, unless it is too long. */
  body?: string;
  /** Names this request in `engineAnswered`. */
  key: string;
}

export interface EngineAnswer {
  refusal?: string;
  /** What the engine gets in the place of the client's body. */
  body?: string;
  /** The sender is frozen, or the request waits for a person, so the relay is to ask again. */
  isEarly?: boolean;
}

export interface DaemonOps {
  /** About a request that gives an engine work, after `judge` has let it through. */
  engine(question: EngineQuestion): EngineAnswer;
  /** The engine has begun its response to that request, or has closed the connection. */
  engineAnswered(key: string): null;
  /** `isClear` when it matches no hold, so that the same message would be allowed again. While it `waits` for a person, ask again. */
  judge(question: Question): { refusal?: string; isClear?: boolean; waits?: boolean };
  /** What is read at an endpoint that the client has named. Null if no hold concerns it. */
  protocolAt(asked: Pick<Question, 'route' | 'endpoint'>): Protocol | null;
}

type Ops<Each> = { [Op in keyof Each]: (params: never) => unknown };
export type Answers<Own extends Ops<Own>> = {
  [Op in keyof Own]: (params: Parameters<Own[Op]>[0]) => ReturnType<Own[Op]> | Promise<ReturnType<Own[Op]>>;
};

interface Envelope {
  id: number;
  op?: string;
  params?: unknown;
  result?: unknown;
  error?: string;
}

export class Channel<Theirs extends Ops<Theirs>, Own extends Ops<Own>> {
  readonly socket: Socket;
  /** Takes the socket's bytes. It throws on a line that is no JSON. */
  readonly take = byLines((line) => void this.receive(JSON.parse(line)));
  private readonly answers: Answers<Own>;
  private readonly pending = new Map<number, (reply: Omit<Envelope, 'id'>) => void>();
  private lastId = 0;

  constructor(socket: Socket, answers: Answers<Own>) {
    this.socket = socket;
    this.answers = answers;
    socket.once('close', () => {
      for (const finish of this.pending.values()) finish({ error: 'went away' });
    });
  }

  /** The message of a rejection completes "The relay …" or "The daemon …". */
  ask<Op extends keyof Theirs & string>(
    op: Op,
    params: Parameters<Theirs[Op]>[0],
    patienceMs: number,
  ): Promise<ReturnType<Theirs[Op]>> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const finish = ({ result, error }: Omit<Envelope, 'id'>): void => {
        clearTimeout(timer);
        this.pending.delete(id);
        if (error === undefined) resolve(result as ReturnType<Theirs[Op]>);
        else reject(new Error(error));
      };
      const timer = setTimeout(finish, patienceMs, { error: 'does not answer' });
      this.pending.set(id, finish);
      if (this.socket.destroyed) finish({ error: 'went away' });
      else this.send({ id, op, params });
    });
  }

  private send(line: Envelope): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(line)}\n`);
  }

  private async receive({ id, op, params, ...reply }: Envelope): Promise<void> {
    if (op === undefined) return this.pending.get(id)?.(reply);
    try {
      this.send({ id, result: await this.answers[op as keyof Own](params as never) });
    } catch (error) {
      this.send({ id, error: `failed (${messageOf(error)})` });
    }
  }
}
