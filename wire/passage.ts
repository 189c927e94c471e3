// One client's way through the relay. It makes each `Connection` on that way, and starts the reader.
import type { Socket } from 'node:net';
import type { OpenRoute, RelayRoute } from '../client/relay-channel.ts';
import type { Endpoint, Message, Protocol } from '../policy/messages/message.ts';
import type { Connection, Legs, Reader } from './connection.ts';
import { beginningOf } from './first-bytes.ts';
import { readHttp } from './http/index.ts';
import { passEnd, reset, shareFailures, splice } from './legs.ts';
import { readMysql } from './mysql.ts';
import { readPostgres } from './postgres.ts';
import { readRedis } from './redis.ts';
import type { Relay, Tls } from './tls/index.ts';
import type { Verdicts } from './verdicts.ts';

const MOST_NAMES = 32;
const READERS: Record<Protocol, Reader> = {
  http: readHttp,
  mysql: readMysql,
  postgres: readPostgres,
  redis: readRedis,
};

export class Passage implements Relay {
  /** Aborted when it is cut, or its client leaves before the server is reached. */
  readonly dialling = new AbortController();
  /** Set once both legs are there. It resolves when both have closed. */
  closed: Promise<unknown> | undefined;
  private legs: Socket[] = [];
  private readonly route: RelayRoute;
  private readonly verdicts: Verdicts;
  private readonly tls: Tls;
  private readonly named = new Map<string, OpenRoute['named'][number]>();
  /** The connections that a reader has. */
  private readonly beingRead = new WeakSet<Connection>();
  /** That of the innermost connection. */
  private endpoint: Endpoint;
  private isSpliced = false;

  constructor(route: RelayRoute, verdicts: Verdicts, tls: Tls) {
    this.route = route;
    this.verdicts = verdicts;
    this.tls = tls;
    this.endpoint = route.endpoint;
  }

  get facts(): Omit<OpenRoute, 'id'> {
    return { ...this.route, named: [...this.named.values()], unreadTo: this.isSpliced ? this.endpoint : undefined };
  }

  /** Resolves when the passage is over. `client` is undefined if it never came. */
  async join(client: Socket | undefined, reaching: Promise<Socket>): Promise<unknown> {
    if (client) client.once('close', this.cut);
    else this.cut();
    const server = await reaching.catch(() => undefined);
    client?.off('close', this.cut);
    if (!client || !server || this.dialling.signal.aborted || client.destroyed || server.destroyed) {
      server?.destroy();
      return client && reset(client);
    }
    this.legs = [client, server];
    this.closed = Promise.all(this.legs.map((leg) => new Promise((resolve) => leg.once('close', resolve))));
    shareFailures({ client, server });
    this.read(this.open({ client, server }, this.route.endpoint), this.route.protocol).catch(this.cut);
    return this.closed;
  }

  readonly cut = (): void => {
    this.dialling.abort();
    for (const leg of this.legs) reset(leg);
  };

  open({ client, server }: Legs, endpoint: Endpoint, tls?: { alpn?: string }): Connection {
    const { verdicts, route } = this;
    this.endpoint = endpoint;
    // No public field tells of a stream's end while bytes before it, such as a client's goodbye, are unread.
    const hasGivenUp = (): boolean =>
      client.destroyed || (client as { _readableState?: { ended: boolean } })._readableState?.ended === true;
    const judge = (message: Message): ReturnType<Connection['judge']> => {
      if (message.kind === 'naming' && this.named.size < MOST_NAMES)
        this.named.set(JSON.stringify([endpoint, message]), { endpoint, message });
      const isWhole = message.kind === 'unread' && !this.beingRead.has(connection);
      return verdicts.judge({ route, endpoint, message, isWhole }, hasGivenUp);
    };
    const connection: Connection = {
      client,
      server,
      endpoint,
      isSecure: tls !== undefined,
      alpn: tls?.alpn,
      get interest() {
        return verdicts.interest;
      },
      judge,
      askEngine: route.isEngine
        ? (request, body) => verdicts.askEngine({ route, request, body }, hasGivenUp)
        : undefined,
      secure: () => this.tls.secure(connection, this),
      tunnel: (host, port) => this.tunnel(connection, host, port),
    };
    if (tls) this.beingRead.add(connection);
    return connection;
  }

  protocolAt(endpoint: Endpoint): Promise<Protocol | undefined> | Protocol | undefined {
    return this.verdicts.protocolAt(this.route, endpoint);
  }

  splice(legs: Legs): void {
    this.isSpliced = true;
    splice(legs);
  }

  /** As `Connection.tunnel`. */
  private async tunnel(legs: Legs, host: string, port: number): ReturnType<Connection['tunnel']> {
    const endpoint = { address: host, port, serverName: host };
    const inner = this.open(legs, endpoint);
    const refusal = await inner.judge({ kind: 'naming' });
    if (refusal) return refusal;
    const protocol = await this.protocolAt(endpoint);
    return () => (protocol ? this.read(inner, protocol).catch(this.cut) : this.splice(inner));
  }

  private async read(connection: Connection, expected: Protocol | undefined): Promise<void> {
    const beginning = await beginningOf(connection, expected);
    if (beginning === 'nothing') {
      const { client, server } = connection;
      if (client.destroyed) server.destroy();
      else if (server.destroyed) client.destroy();
      else passEnd(connection);
    } else if (beginning === 'tls') {
      const inner = await connection.secure();
      if (inner) await this.read(inner, expected);
    } else if (beginning === 'unknown') {
      const refusal = await connection.judge({ kind: 'unread', why: 'its protocol is not one that the relay knows' });
      if (refusal) this.cut();
      else this.splice(connection);
    } else {
      this.beingRead.add(connection);
      await READERS[beginning](connection);
    }
  }
}
