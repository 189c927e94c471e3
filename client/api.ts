// The typed client. Each method is the command of its name, and resolves to what that prints with `--json`.

import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HoldException, HoldSpec } from '../model/hold.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { Checker, type CheckOptions } from './check.ts';
import type { CallerContext } from './connection.ts';
import { type Client, callerContext, disconnection, isDisconnection, connect as openConnection } from './connection.ts';
import type { DaemonEvent, Op, Params, Results } from './protocol.ts';
import type { CommandView, InboxItem, LogEntry, Verdict } from './views.ts';

type OneOrMore = string | string[];

/** Shell text, or what `hold` takes as options. */
export type HoldNames = OneOrMore | { [Kind in HoldSpec['kind']]?: OneOrMore };

/** Shell text, or what `hold` takes as `--except`, `--except-path` and `--except-host`. */
export type ExceptionNames = OneOrMore | { [Kind in HoldException['kind']]?: OneOrMore };

export interface HoldOptions extends Omit<Params<'hold'>, 'cwd' | 'env' | 'holds'> {
  /** What each of these holds leaves free. */
  except?: ExceptionNames;
  /** An attempt waits for a person, instead of being refused at once. */
  ask?: boolean;
}

export interface ClientOptions {
  /** The folder whose project is meant. Defaults to the current one. */
  cwd?: string;
  /** The variables of the commands concerned. Defaults to this process's. If they lack `AGENCY_HOLD_HOME`, this process's is used. */
  env?: NodeJS.ProcessEnv;
}

export type LogFilter = Omit<Params<'log'>, 'cwd' | 'commands' | 'housekeeping'>;

export function holdSpecs(names: HoldNames): HoldSpec[] {
  const byKind = typeof names === 'string' || Array.isArray(names) ? { command: names } : names;
  return Object.entries(byKind).flatMap(([kind, values = []]) =>
    [values].flat().map((value) => ({ kind, value }) as HoldSpec),
  );
}

/** An empty id is an unset variable in someone's script, and must not pass for "the only one". */
export function checkedId(id: string | undefined): string | undefined {
  if (id?.trim() === '') throw new Failure('the ID is empty; give one, or leave it out', EXIT.usage);
  return id;
}

/** An id may be a unique prefix, and may be left out when only one thing fits. A bad argument rejects, like any failure. */
export class AgencyHold {
  readonly #context: CallerContext;
  /** The connections of `log`, `commands` and `watch`, which a slow reader holds up. */
  readonly #streams = new Set<Client>();
  readonly #atTerminal: boolean | undefined;
  #connection: Promise<Client>;
  #isClosed = false;

  constructor(connection: Client, context: CallerContext) {
    this.#atTerminal = connection.atTerminal;
    this.#connection = Promise.resolve(connection);
    this.#context = context;
  }

  /** Resolves once every running instance enforces the holds. */
  async hold(names: HoldNames, options: HoldOptions = {}): Promise<Results['hold']> {
    const { except = [], ask, ...rest } = options;
    const exceptions = holdSpecs(except) as HoldException[];
    const terms = { except: exceptions.length > 0 ? exceptions : undefined, ask: ask || undefined };
    const holds = holdSpecs(names).map((spec) => ({ ...spec, ...terms }));
    return this.#ask('hold', { ...this.#context, ...rest, holds });
  }

  async list(options: { released?: boolean } = {}): Promise<Results['list']> {
    return this.#ask('list', { cwd: this.#context.cwd, released: options.released });
  }

  async show(id?: string): Promise<Results['show']> {
    return this.#ask('show', this.#target(id));
  }

  async status(options: { all?: boolean } = {}): Promise<Results['status']> {
    return this.#ask('status', { cwd: this.#context.cwd, all: options.all });
  }

  async inbox(): Promise<Results['inbox']> {
    return this.#ask('inbox', {});
  }

  async check(text: string, options: CheckOptions = {}): Promise<Verdict> {
    return new Checker(await this.#live(), { ...this.#context, ...options, mode: 'check' }).text(text);
  }

  /** Of several ids, all are released or none. `all` stands for every hold of the project. */
  async release(
    id?: OneOrMore,
    options: Omit<Params<'release'>, 'cwd' | 'id' | 'ids' | 'terminalOf'> = {},
  ): Promise<Results['release']> {
    const { cwd } = this.#context;
    return this.#ask('release', { ...options, ...(Array.isArray(id) ? { cwd, ids: id } : this.#target(id)) });
  }

  async uphold(id?: string, text?: string): Promise<Results['uphold']> {
    return this.#ask('uphold', { ...this.#target(id), text });
  }

  /** Upholds each item of the project's inbox, unless an agent waits on it or that would take back a release. */
  async upholdAll(): Promise<Results['upholdAll']> {
    return this.#ask('upholdAll', { cwd: this.#context.cwd });
  }

  async answer(id: string | undefined, text: string): Promise<Results['answer']> {
    return this.#ask('answer', { ...this.#target(id), text });
  }

  /** A person's pause of an instance. With `freeze` its commands are stopped where they are, not killed. */
  async pause(id?: string, text?: string, { freeze }: { freeze?: boolean } = {}): Promise<Results['move']> {
    return this.#ask('move', { ...this.#context, ...this.#target(id), kind: 'pause', text, freeze });
  }

  async resume(id?: string, text?: string): Promise<Results['resume']> {
    return this.#ask('resume', { ...this.#target(id), text });
  }

  async unlock(id?: string): Promise<Results['unlock']> {
    return this.#ask('unlock', this.#target(id));
  }

  async stop(id?: string): Promise<Results['stop']> {
    return this.#ask('stop', this.#target(id));
  }

  async export({ resolve }: { resolve?: boolean } = {}): Promise<Results['export']> {
    return this.#ask('export', { cwd: this.#context.cwd, resolve });
  }

  async prune(options: Params<'prune'>): Promise<Results['prune']> {
    return this.#ask('prune', options);
  }

  /** The journal's records, oldest first, a batch at a time. With `follow` it fails when the daemon stops. */
  async *log(filter: LogFilter = {}): AsyncGenerator<LogEntry[]> {
    for await (const event of this.#events('log', { ...filter, cwd: this.#context.cwd }, filter.follow))
      if (event.event === 'log') yield event.entries;
  }

  /** The commands that instances ran, as `log --commands` lists them. */
  async *commands(filter: Omit<LogFilter, 'kinds'> & { housekeeping?: boolean } = {}): AsyncGenerator<CommandView[]> {
    const params = { ...filter, cwd: this.#context.cwd, commands: true };
    for await (const event of this.#events('log', params, filter.follow))
      if (event.event === 'commands') yield event.commands;
  }

  /** The inbox now, and again whenever it differs, through any restart of the daemon. `close` ends it. */
  async *watch(): AsyncGenerator<InboxItem[]> {
    const RECONNECT_MS = 200;
    let last: string | undefined;
    while (!this.#isClosed) {
      try {
        for await (const _ of this.#events('watch', {}, true)) {
          const items = await this.inbox();
          const text = JSON.stringify(items);
          if (text !== last) yield items;
          last = text;
        }
      } catch (error) {
        if (this.#isClosed) return;
        if (!isDisconnection(error)) throw error;
        await sleep(RECONNECT_MS);
      }
    }
  }

  /** Ends its connections, so that the process can exit. The daemon and the holds stay. */
  close(): void {
    this.#isClosed = true;
    for (const stream of this.#streams) stream.close();
    this.#connection.then(
      (connection) => connection.close(),
      () => {},
    );
  }

  #target(id: string | undefined): { cwd: string; id?: string } {
    return { cwd: this.#context.cwd, id: checkedId(id) };
  }

  /** A daemon that has stopped since the last request is started again. */
  #live(): Promise<Client> {
    if (this.#isClosed) return Promise.reject(new Failure('this client is closed; connect again', EXIT.usage));
    this.#connection = this.#connection.then(
      (connection) => (connection.socket.destroyed ? openConnection(this.#context) : connection),
      () => openConnection(this.#context),
    );
    return this.#connection;
  }

  async #ask<O extends Op>(op: O, params: Params<O>): Promise<Results[O]> {
    return (await this.#live()).request(op, params);
  }

  /** A request's events. A lasting one gives `changed` once it is answered, and goes on until `close`. */
  async *#events<O extends Op>(op: O, params: Params<O>, isLasting = false): AsyncGenerator<DaemonEvent> {
    const connection = await openConnection(this.#context);
    connection.atTerminal = this.#atTerminal;
    const { socket } = connection;
    const queue = new Readable({ objectMode: true, highWaterMark: 1, read: () => void socket.resume() });
    let failure: unknown;
    this.#streams.add(connection);
    if (this.#isClosed) connection.close();
    connection.onEvent = (event) => queue.push(event) || socket.pause();
    const follow = async (): Promise<void> => {
      await connection.request(op, params);
      if (!isLasting) return;
      queue.push({ event: 'changed' });
      await connection.closed;
      throw disconnection();
    };
    follow()
      .catch((error: unknown) => {
        failure = error;
      })
      .finally(() => queue.push(null));
    try {
      yield* queue;
      if (failure && !this.#isClosed) throw failure;
    } finally {
      this.#streams.delete(connection);
      connection.close();
    }
  }
}

/** Starts the daemon if none runs. A caller inside an instance is no person here either. */
export async function connect(options: ClientOptions = {}): Promise<AgencyHold> {
  const context = callerContext(options);
  return new AgencyHold(await openConnection(context), context);
}

/** Says whether shell text would do something held, and runs none of it. */
export async function check(
  text: string,
  { cwd, env, ...options }: ClientOptions & CheckOptions = {},
): Promise<Verdict> {
  const client = await connect({ cwd, env });
  return client.check(text, options).finally(() => client.close());
}
