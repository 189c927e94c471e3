// Reads PostgreSQL's protocol, version 3. This file takes a connection as far as its startup message.

import type { Connection, Reader } from './connection.ts';
import { hangUp, passEnd, splice } from './legs.ts';
import { peek } from './peek.ts';
import { errorResponse } from './postgres/frames.ts';
import { INSUFFICIENT_PRIVILEGE, LONGEST_NAME, PostgresSession } from './postgres/session.ts';
import { TLS_HANDSHAKE } from './tls/hello.ts';

const CANCEL_REQUEST = 80877102;
const SSL_REQUEST = 80877103;
const GSS_REQUEST = 80877104;
/** The server's own limit. */
const LONGEST_STARTUP = 10_004;

function refuse(connection: Connection, reason: string): void {
  hangUp(connection, errorResponse('FATAL', INSUFFICIENT_PRIVILEGE, reason));
}

async function passUnread(connection: Connection, why: string): Promise<void> {
  const reason = await connection.judge({ kind: 'unread', why });
  if (reason === undefined) splice(connection);
  else refuse(connection, reason);
}

async function readInsideTls(connection: Connection): Promise<void> {
  const secured = await connection.secure();
  if (secured) await readPostgres(secured);
}

/** The server answers a request for encryption with one byte. */
async function negotiate(connection: Connection, request: Buffer): Promise<void> {
  const { client, server } = connection;
  server.write(client.read(request.length));
  const answer = (await peek(server, 1))?.toString();
  if (answer === 'G') return passUnread(connection, 'it is encrypted with GSSAPI');
  if (answer !== 'S' && answer !== 'N') return passEnd(connection);
  client.write(server.read(1));
  return answer === 'S' ? readInsideTls(connection) : readPostgres(connection);
}

async function start(connection: Connection, startup: Buffer): Promise<void> {
  const fields = startup.toString('latin1', 8).split('\0');
  const settings = new Map<string, string | undefined>();
  for (let at = 0; fields[at]; at += 2) settings.set(fields[at] as string, fields[at + 1]);
  const name = settings.get('database') || settings.get('user');
  // Physical replication enters no database, and copies them all.
  const isPhysical = !/^(?:database$|[fn0]|of)/i.test(settings.get('replication') ?? 'off');
  const database = name && !isPhysical ? Buffer.from(name.slice(0, LONGEST_NAME), 'latin1').toString() : undefined;
  const session = new PostgresSession(connection, database, fields.join(' '));
  const reason = await session.enter();
  if (reason !== undefined) return refuse(connection, reason);
  connection.client.read(startup.length);
  connection.server.write(startup);
  session.pass();
}

export const readPostgres: Reader = async (connection) => {
  const { client, server, isSecure } = connection;
  // A server ends a connection that stays silent.
  const giveUp = (): void => void client.end();
  server.once('end', giveUp);
  const header = await peek(client, 8);
  server.off('end', giveUp);
  if (!header) return passEnd(connection);
  if (header[0] === TLS_HANDSHAKE && !isSecure) return readInsideTls(connection);
  const [length, code] = [header.readInt32BE(0), header.readInt32BE(4)];
  const isRequest = length === 8 && (code === SSL_REQUEST || code === GSS_REQUEST);
  if (isRequest) return negotiate(connection, header);
  if (length < 8 || length > LONGEST_STARTUP || (code !== CANCEL_REQUEST && code >>> 16 !== 3))
    return passUnread(connection, "it does not start as version 3 of PostgreSQL's protocol does");
  const startup = await peek(client, length);
  if (!startup) return passEnd(connection);
  if (code !== CANCEL_REQUEST) return start(connection, startup);
  // The client waits for the server to close, which says that the request was taken.
  server.write(client.read(length));
  client.resume().on('end', () => server.end());
  server.pipe(client);
};
