// One hub process, from its start to its end.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { EXIT, errorCode, Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { migrate } from '../store/migrations.ts';
import { accountsFileOf, explain, openDatabase, type StoreOptions } from '../store/open.ts';
import { type AddressOptions, readAddress } from './address.ts';
import { createApp } from './app.ts';
import { offerBackups } from './backup.ts';
import { Hub } from './context.ts';

export { backUp, restore } from './backup.ts';

/** Longer than a machine's heartbeat, so that it keeps one connection for its reports. */
const KEEP_ALIVE_MS = 65_000;
const REQUEST_PATIENCE_MS = 30_000;
const BACKLOG = 4096;

export interface HubOptions extends Omit<AddressOptions, 'hasTls'>, StoreOptions {
  tlsCert?: string;
  tlsKey?: string;
  log(message: string): void;
  /** Runs before `/healthz` says that the hub is ready. */
  onStarted?(hub: RunningHub): Promise<void>;
}

export interface RunningHub {
  url: string;
  /** Plain HTTP on loopback, whatever the hub's name and certificate. */
  localUrl: string;
  /** Manages accounts, and lets nothing go. It exists in this process's memory alone. */
  ownerToken: string;
  /** The people who are admins of every project, oldest first. */
  admins(): Promise<string[]>;
  close(): Promise<void>;
}

function publicServer({ tlsCert, tlsKey }: HubOptions): Server {
  if (tlsCert === undefined && tlsKey === undefined) return createServer();
  if (tlsCert === undefined || tlsKey === undefined)
    throw new Failure('TLS takes both --tls-cert and --tls-key; give the other too', EXIT.usage);
  try {
    return createSecureServer({ cert: readFileSync(tlsCert), key: readFileSync(tlsKey) });
  } catch (error) {
    throw new Failure(
      `cannot use ${tlsCert} and ${tlsKey} (${errorCode(error)}); give a certificate and its key, as PEM files`,
      EXIT.usage,
    );
  }
}

async function listen(server: Server, host: string, port: number): Promise<number> {
  Object.assign(server, {
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: REQUEST_PATIENCE_MS,
    headersTimeout: REQUEST_PATIENCE_MS,
  });
  await once(server.listen({ host, port, backlog: BACKLOG }), 'listening').catch((error: unknown) => {
    throw new Failure(
      `cannot listen on ${host}:${port} (${errorCode(error)}); stop what uses it, or give another with --listen`,
    );
  });
  return (server.address() as AddressInfo).port;
}

export async function startHub(options: HubOptions): Promise<RunningHub> {
  const { folder, log } = options;
  const server = publicServer(options);
  const address = readAddress({ ...options, hasTls: options.tlsCert !== undefined });
  const cleanUps: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };
  try {
    const database = await openDatabase(options);
    cleanUps.push(database.close);

    const { db } = database;
    const hub = new Hub(db, accountsFileOf(options), address.isBehindProxy, log);
    const { accounts, callers, courier, progress, streams } = hub;
    cleanUps.push(
      () => progress.drained(),
      () => streams.close(),
      () => courier.close(),
    );
    let hasStarted = false;
    let lastReason: string | undefined;
    await database.listen({
      signal: (signal) => (signal.about === 'outbox' ? hasStarted && courier.wake() : streams.take(signal)),
      lost(error) {
        const reason = isFailure(error) ? messageOf(error) : (errorCode(error) ?? messageOf(error));
        if (hub.isReady || reason !== lastReason) log(`lost the database (${reason}); trying again`);
        lastReason = reason;
        hub.isReady = false;
        streams.dropAll();
      },
      async found() {
        await migrate(db);
        await accounts.merge();
        if (hasStarted) log('has the database again');
        hub.isReady = hasStarted;
        if (hasStarted) courier.wake();
      },
    });

    if (options.database === undefined) cleanUps.push(await offerBackups(db, folder));

    const local = createServer();
    const answer = getRequestListener(createApp(hub).fetch);
    for (const each of [server, local]) {
      each.on('request', answer);
      cleanUps.push(() => each.close().closeAllConnections());
    }
    const port = await listen(server, address.host, address.port);
    hub.url = address.url(port);
    const isPlainLocal = options.tlsCert === undefined && address.host === '127.0.0.1';
    const localPort = isPlainLocal ? port : await listen(local, '127.0.0.1', 0);
    const admins = async (): Promise<string[]> => {
      const people = db
        .selectFrom('people')
        .select(['name', 'roles'])
        .where('revokedAt', 'is', null)
        .orderBy('createdAt');
      return (await people.execute()).filter(({ roles }) => roles['*'] === 'admin').map(({ name }) => name);
    };
    const { ownerToken } = callers;
    const running = { url: hub.url, localUrl: `http://127.0.0.1:${localPort}`, ownerToken, admins, close };
    await options.onStarted?.(running);
    hasStarted = true;
    hub.isReady = true;
    courier.wake();
    return running;
  } catch (error) {
    await close();
    throw explain('the hub cannot start', error, options);
  }
}
