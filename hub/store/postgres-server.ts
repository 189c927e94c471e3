// Finds, among the servers of a connection string, the first that takes writes, and the way to connect to it.
import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type ConnectionOptions, checkServerIdentity, type SecureVersion, TLSSocket } from 'node:tls';
import pg from 'pg';
import { errorCode, Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { passwordFor, type Server, type Settings } from './connection-string.ts';

export const PATIENCE_MS = 10_000;
export const READ_ONLY = 'it is read-only; name the primary too, or wait until this one is promoted';
/** Set by a statement, since PgBouncer refuses them at start-up. They free the locks of a hub that hangs or is cut off. */
const PREPARE = `
  select pg_backend_pid() as pid, extract(epoch from pg_postmaster_start_time())::text as started,
    current_setting('transaction_read_only')::boolean as "isReadOnly",
    set_config('idle_in_transaction_session_timeout', '${PATIENCE_MS}', false),
    (select set_config(name, '${6 * PATIENCE_MS}', false) from pg_settings where name = 'idle_session_timeout')`;

type Config = pg.ClientConfig & { mustBindChannel?: boolean };

export class Connection extends pg.Client {
  /** The server's process for it. */
  pid?: number;
  /** When the server started, which tells it from another at the same address. */
  started?: string;
  #lacksBinding: boolean;

  constructor(config: Config = {}) {
    super(config);
    // A broken connection fails its own query too, which is where it is reported.
    this.on('error', () => {});
    this.#lacksBinding = config.mustBindChannel === true;
    if (!this.#lacksBinding) return;
    // node-postgres binds the channel if the server offers to, but does not insist.
    const refuse = (): void => void this.connection.stream.destroy(unbound());
    this.connection
      .on('authenticationCleartextPassword', refuse)
      .on('authenticationMD5Password', refuse)
      .on('authenticationSASL', ({ mechanisms }) => (this.ssl && mechanisms.includes('SCRAM-SHA-256-PLUS')) || refuse())
      .on('authenticationSASLFinal', () => {
        this.#lacksBinding = false;
      });
  }

  /** A query that a working server answers at once. */
  async promptly<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row> {
    const silent = (): void => void this.connection.stream.destroy(new Error(`no answer in ${PATIENCE_MS / 1000} s`));
    const timer = setTimeout(silent, PATIENCE_MS);
    return (await this.query<Row>(text, values).finally(() => clearTimeout(timer))).rows[0] as Row;
  }

  async prepare(): Promise<void> {
    if (this.#lacksBinding) throw unbound();
    const { pid, started, isReadOnly } = await this.promptly(PREPARE);
    Object.assign(this, { pid, started });
    if (isReadOnly) throw new Failure(READ_ONLY);
  }
}

const unbound = (): Failure =>
  new Failure('it does not offer channel binding; use TLS and a SCRAM password, or leave out channel_binding=require');

function tlsFile(given: string | undefined, usual: string): Buffer | undefined {
  const file = given ?? join(homedir(), '.postgresql', usual);
  if (existsSync(file)) return readFileSync(file);
  if (given !== undefined) throw new Failure(`there is no file ${given}; correct its name`);
  return undefined;
}

/** As in libpq, a root certificate is checked in every mode, and the server's name only by `verify-full`. */
function tlsOptions(settings: Settings, { name }: Server): ConnectionOptions {
  const { sslmode, sslrootcert } = settings;
  const ca = sslrootcert === 'system' ? undefined : tlsFile(sslrootcert, 'root.crt');
  if (sslmode === 'verify-ca' && !ca) throw new Failure('sslmode=verify-ca needs an authority; give sslrootcert=FILE');
  const cert = settings.sslcertmode === 'disable' ? undefined : tlsFile(settings.sslcert, 'postgresql.crt');
  return {
    ca,
    cert,
    key: cert && tlsFile(settings.sslkey, 'postgresql.key'),
    passphrase: settings.sslpassword,
    crl: ca && tlsFile(settings.sslcrl, 'root.crl'),
    minVersion: settings.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: settings.ssl_max_protocol_version as SecureVersion | undefined,
    rejectUnauthorized: ca !== undefined || sslmode === 'verify-full',
    checkServerIdentity: (_, shown) => (sslmode === 'verify-full' ? checkServerIdentity(name, shown) : undefined),
  };
}

/** Whether to use TLS, for each try in turn. */
function triesFor({ sslmode }: Settings, { host }: Server): boolean[] {
  if (sslmode === 'disable' || host.startsWith('/')) return [false];
  return { allow: [false, true], prefer: [true, false] }[sslmode] ?? [true];
}

function configFor(settings: Settings, server: Server, usesTls: boolean): Config {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  return {
    host: server.host,
    port: server.port,
    user: settings.user,
    database: settings.dbname,
    password: () => passwordFor(settings, server),
    options: settings.options,
    application_name: settings.application_name ?? 'agency-hold hub',
    connectionTimeoutMillis: Math.max(Number(settings.connect_timeout), 0) * 1000 || PATIENCE_MS,
    ssl: usesTls && tlsOptions(settings, server),
    sslnegotiation: usesTls && settings.sslnegotiation === 'direct' ? 'direct' : 'postgres',
    enableChannelBinding: usesTls && settings.channel_binding !== undefined && settings.channel_binding !== 'disable',
    mustBindChannel: settings.channel_binding === 'require',
    keepAlive: true,
    types,
  };
}

/** By SQLSTATE. */
const FIXES: Record<string, string> = {
  '28000': 'check the user, sslmode and pg_hba.conf',
  '28P01': 'check the user and the password',
  '3D000': 'make it with createdb, or correct its name',
  '42501': 'grant the user CONNECT on the database',
  '53300': 'the hub needs 11 connections, so raise the limit',
};

function describeFailure(error: unknown, connection: Connection | undefined): string {
  if (isFailure(error)) return error.message;
  const stream = connection?.connection.stream;
  const fix =
    stream instanceof TLSSocket && String(stream.authorizationError) === errorCode(error)
      ? 'use the name on its certificate, and give its authority as sslrootcert=FILE'
      : (FIXES[String(errorCode(error))] ?? 'check --database, and that PostgreSQL is running');
  return `${messageOf(error) || errorCode(error)}; ${fix}`;
}

/** `config` gives further connections to the same server. Each takes its socket from `stream`. */
export async function findServer(
  settings: Settings,
  stream: () => Socket,
): Promise<{ connection: Connection; config: Config }> {
  const problems: string[] = [];
  for (const server of settings.servers) {
    let problem: string | undefined;
    for (const usesTls of triesFor(settings, server)) {
      let connection: Connection | undefined;
      let hasAnswered = false;
      try {
        const config = { ...configFor(settings, server, usesTls), stream };
        connection = new Connection(config);
        connection.connection.stream.once('data', () => {
          hasAnswered = true;
        });
        await connection.connect();
        await connection.prepare();
        return { connection, config };
      } catch (error) {
        // That pg_hba.conf refuses the second try may hide why the first one failed.
        const first = problem && errorCode(error) === '28000' ? ` (the first try: ${problem})` : '';
        problem = describeFailure(error, connection) + first;
        connection?.connection.stream.destroy();
        // A server that is silent or read-only is so with TLS and without.
        if (!hasAnswered || isFailure(error)) break;
      }
    }
    problems.push(`PostgreSQL at ${server.host}:${server.port}: ${problem}`);
  }
  throw new Failure(`cannot use ${problems.join('. Nor ')}`);
}
