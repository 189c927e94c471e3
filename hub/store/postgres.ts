// A PostgreSQL server. One connection listens for signals and probes the server, and a pool runs the queries. They are
// given up together, since after a failover the old connections may stay open and say nothing.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { errorCode, Failure } from '../../platform/failure.ts';
import type { Settings } from './connection-string.ts';
import { CHANNEL, type Database, kyselyOn, type Listener } from './database.ts';
import { Connection, findServer, PATIENCE_MS, READ_ONLY } from './postgres-server.ts';

const CONNECTIONS = 10;
const RETRY_MS = 250;
const PROBE_MS = 2000;
/** A query may take any time. It is lost once this many probes in a row find that the server is not working on it. */
const MOST_MISSES = 4;
const ECHO_MS = 5000;
const TOO_MANY_CONNECTIONS = '53300';
const PROBE = `
  select current_setting('transaction_read_only')::boolean as "isReadOnly",
    array(select pid from pg_stat_activity where pid = any($1) and state not like 'idle%') as working`;

/** All connections to one server, from when it is found until it is lost. */
class Attachment {
  readonly #sockets = new Set<Socket>();
  /** The connections that wait for an answer, each with its count of misses. */
  readonly #waiting = new Map<Connection, number>();
  readonly #end = new AbortController();
  /** Resolves to the reason. */
  readonly ended: Promise<unknown> = once(this.#end.signal, 'abort').then(() => this.#end.signal.reason);
  #pool: pg.Pool | undefined;

  readonly end = (reason: unknown): void => {
    this.#end.abort(reason);
    if (!this.#pool?.ending) void this.#pool?.end();
    for (const socket of this.#sockets) socket.destroy();
  };

  async open(settings: Settings, listener: Listener): Promise<void> {
    const { connection: watcher, config } = await findServer(settings, () => {
      this.#end.signal.throwIfAborted();
      const socket = new Socket().on('close', () => this.#sockets.delete(socket));
      this.#sockets.add(socket);
      return socket;
    });
    watcher.on('error', this.end).on('notification', ({ channel, payload = '' }) => {
      if (channel === CHANNEL) listener.signal(JSON.parse(payload));
    });
    const onConnect = async (client: pg.ClientBase): Promise<void> => {
      const connection = client as Connection;
      await connection.prepare();
      if (connection.started !== watcher.started) throw new Failure('another server answers at its address');
    };
    await watcher.promptly(`listen ${CHANNEL}`);
    this.#pool = new pg.Pool({ ...config, max: CONNECTIONS, Client: Connection, onConnect }).on('error', () => {});
    await this.#requireEcho(watcher);
    this.#probe(watcher).catch(this.end);
  }

  async lend(): Promise<PostgresPoolClient> {
    this.#end.signal.throwIfAborted();
    if (!this.#pool) throw new Error('the database is not connected');
    const connection = (await this.#pool.connect().catch((error: Error) => {
      // A wait for a full pool has neither code nor cause. Any other failure means that the server has gone or changed.
      if ((errorCode(error) ?? error.cause) && errorCode(error) !== TOO_MANY_CONNECTIONS) this.end(error);
      throw error;
    })) as pg.PoolClient & Connection;
    const query = (text: string, values: unknown[]): Promise<unknown> => {
      this.#waiting.set(connection, 0);
      return connection.query(text, values).finally(() => this.#waiting.delete(connection));
    };
    return { query, release: connection.release } as PostgresPoolClient;
  }

  /** A pooler in transaction mode accepts LISTEN and delivers nothing, so no machine would hear of a hold. */
  async #requireEcho(watcher: Connection): Promise<void> {
    const channel = `"${randomUUID()}"`;
    await watcher.promptly(`listen ${channel}`);
    const heard = new Promise((resolve) => watcher.once('notification', () => resolve(true)));
    const sender = (await this.#pool?.connect()) as pg.PoolClient & Connection;
    await sender.promptly(`notify ${channel}`).finally(sender.release);
    if (await Promise.race([heard, sleep(ECHO_MS, false, { signal: this.#end.signal })])) return;
    const fix = 'set its pool_mode to session for this database, or connect to PostgreSQL itself';
    throw new Failure(`the database delivers no notifications, as behind a pooler in transaction mode; ${fix}`);
  }

  async #probe(watcher: Connection): Promise<void> {
    for (;;) {
      await sleep(PROBE_MS, undefined, { signal: this.#end.signal });
      const { isReadOnly, working } = await watcher.promptly(PROBE, [[...this.#waiting.keys()].map(({ pid }) => pid)]);
      if (isReadOnly) throw new Error(READ_ONLY);
      for (const [connection, misses] of this.#waiting) {
        if (misses >= MOST_MISSES) throw new Error(`a query had no answer in ${PATIENCE_MS / 1000} s`);
        this.#waiting.set(connection, working.includes(connection.pid) ? 0 : misses + 1);
      }
    }
  }
}

export function openPostgres(settings: Settings): Database {
  let current = new Attachment();
  let isClosed = false;

  async function attach(listener: Listener): Promise<void> {
    try {
      await current.open(settings, listener);
      await listener.found();
    } catch (error) {
      current.end(error);
      throw await current.ended;
    }
  }

  async function stayAttached(listener: Listener): Promise<void> {
    for (;;) {
      const reason = await current.ended;
      if (isClosed) return;
      listener.lost(reason);
      await sleep(RETRY_MS);
      if (isClosed) return;
      current = new Attachment();
      // A failure ends the attachment, so the next round reports it.
      await attach(listener).catch(() => {});
    }
  }

  return {
    db: kyselyOn({ connect: () => current.lend(), end: async () => {} }),
    async listen(listener) {
      await attach(listener);
      void stayAttached(listener);
    },
    async close() {
      isClosed = true;
      current.end(new Error('the database was closed'));
    },
  };
}
