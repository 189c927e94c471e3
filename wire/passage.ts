// One client's way through the relay. It makes each `Connection` on that way, and starts the reader.
import type { Socket } from 'node:net';
import type { OpenRoute, Route } from '../client/relay-channel.ts';
import type { Endpoint, Message, Protocol } from '../policy/messages/message.ts';
import type { Connection, Legs } from './connection.ts';
import { beginningOf } from './first-bytes.ts';
import { reset, shareFailures, splice } from './legs.ts';
import { READERS } from './readers.ts';
import { type Relay, type Tls, tunnel } from './tls/index.ts';
import type { Verdicts } from './verdicts.ts';

const MOST_NAMES = 32;

export class Passage implements Relay {
  private readonly route: Route;
  private readonly legs: Legs;
  private readonly verdicts: Verdicts;
  private readonly tls: Tls;
  private readonly named = new Map<string, OpenRoute['named'][number]>();
  /** The connections that a reader has. */
  private readonly beingRead = new WeakSet<Connection>();
  /** That of the innermost connection. */
  private endpoint: Endpoint;
  private isSpliced = false;

  constructor(route: Route, legs: Record<keyof Legs, Socket>, verdicts: Verdicts, tls: Tls) {
    this.route = route;
    this.legs = legs;
    this.verdicts = verdicts;
    this.tls = tls;
    this.endpoint = route.endpoint;
    shareFailures(legs);
  }

  get facts(): Omit<OpenRoute, 'id'> {
    return { ...this.route, named: [...this.named.values()], unreadTo: this.isSpliced ? this.endpoint : undefined };
  }

  start(): void {
    this.read(this.open(this.legs, this.route.endpoint), this.route.protocol);
  }

  readonly cut = (): void => {
    reset(this.legs.client);
    reset(this.legs.server);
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
      return verdicts.judge(
        route,
        endpoint,
        message,
        message.kind === 'unread' && !this.beingRead.has(connection),
        hasGivenUp,
      );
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
      tunnel: (host, port) => tunnel(connection, host, port, this),
    };
    if (tls) this.beingRead.add(connection);
    return connection;
  }

  protocolAt(endpoint: Endpoint): Promise<Protocol | undefined> | Protocol | undefined {
    return this.verdicts.protocolAt(this.route, endpoint);
  }

  read(connection: Connection, expected: Protocol | undefined): void {
    this.dispatch(connection, expected).catch(this.cut);
  }

  splice(legs: Legs): void {
    this.isSpliced = true;
    splice(legs);
  }

  private async dispatch(connection: Connection, expected: Protocol | undefined): Promise<void> {
    const beginning = await beginningOf(connection, expected);
    if (beginning === 'nothing') {
      const { client, server } = connection;
      if (client.destroyed) server.destroy();
      else if (server.destroyed) client.destroy();
      else server.end().pipe(client);
    } else if (beginning === 'tls') {
      const inner = await connection.secure();
      if (inner) await this.dispatch(inner, expected);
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
