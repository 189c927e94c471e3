// Takes a connection into TLS, so that a reader sees what a plain connection would carry.
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, TLSSocket } from 'node:tls';
import type { Endpoint, Protocol } from '../../policy/messages/message.ts';
import type { Connection, Legs } from '../connection.ts';
import { passEnd, shareFailures } from '../legs.ts';
import type { Authority } from './authority.ts';
import { type Hello, peekHello } from './hello.ts';
import { type Likeness, Likenesses, recentServers } from './likenesses.ts';

/** What the relay does for one client's connection. */
export interface Relay {
  /** A connection of the same client, whose `judge` speaks of `endpoint`. With `tls`, it is secure. */
  open(legs: Legs, endpoint: Endpoint, tls?: { alpn?: string }): Connection;
  /** What is read at an endpoint whose name is now known. Undefined if no hold concerns it. */
  protocolAt(endpoint: Endpoint): Promise<Protocol | undefined> | Protocol | undefined;
  /** Passes the legs' bytes both ways, untouched. */
  splice(legs: Legs): void;
}

interface Server {
  likeness: Likeness;
  wantsCertificate: boolean;
}

/** RFC 8446, section 6. */
const ALERTS = { handshakeFailure: 40, accessDenied: 49 };

const WHY = {
  hello: 'its TLS handshake is of a kind that is not known',
  server: 'the server broke off the TLS handshake, as one does that wants a certificate from the client',
  privateAuthority: 'the server has a private authority, and the client takes no certificate but from that one',
  ownRoots: 'the client trusts only roots of its own, and not those that SSL_CERT_FILE names',
  certificate: 'the client logs in with a certificate, which cannot be passed on',
};

function endWith({ client, server }: Legs, alert: number): undefined {
  server.destroy();
  client.end(Buffer.from([21, 3, 3, 0, 2, 2, alert])).resume();
  return undefined;
}

/** Whether the handshake ended well. */
function handshake(socket: Duplex, done: string): Promise<boolean> {
  return new Promise((resolve) => {
    const fail = (): void => resolve(false);
    socket.once(done, () => resolve(true));
    socket.on('error', fail).once('end', fail).once('close', fail);
  });
}

/** One for each relay. */
export class Tls {
  private readonly authority: Authority;
  /** Made at first use, since reading the user's roots takes tens of milliseconds. */
  private likenesses?: Likenesses;
  private readonly sessions = recentServers<Server & { session: Buffer }>();
  /** Where a connection that cannot be read was allowed, but too late for that connection. The next of its kind has its turn. */
  private readonly allowedUnread = recentServers<true>();

  constructor(authority: Authority) {
    this.authority = authority;
  }

  /** As `Connection.secure`. */
  async secure(outer: Connection, relay: Relay): Promise<Connection | undefined> {
    const legs = { client: outer.client, server: outer.server };
    const hello = await peekHello(legs.client);
    if (!hello) return void passEnd(legs);
    const serverName = (hello === 'unreadable' ? undefined : hello.serverName) ?? outer.endpoint.serverName;
    const endpoint = { ...outer.endpoint, serverName };
    const named = relay.open(legs, endpoint);
    const isNamedAlready = serverName !== undefined && serverName === outer.endpoint.serverName;
    if (!isNamedAlready && (await named.judge({ kind: 'naming' }))) return endWith(legs, ALERTS.accessDenied);

    const protocol = await relay.protocolAt(endpoint);
    const place = JSON.stringify([endpoint.address, endpoint.port, serverName]);
    const visit = `${place} ${hello === 'unreadable' ? hello : hello.ciphers}`;
    if (!protocol || this.allowedUnread.take(visit)) return void relay.splice(legs);
    const isRefused = async (why: string): Promise<boolean> =>
      !!(await named.judge({ kind: 'unread', why, hasGivenUp: why === WHY.ownRoots }));
    if (hello === 'unreadable')
      return (await isRefused(WHY.hello)) ? endWith(legs, ALERTS.accessDenied) : void relay.splice(legs);

    const reached = await this.reach(legs.server, hello, place);
    const giveUp = async (why: string): Promise<void> => {
      if (!(await isRefused(why))) this.allowedUnread.set(visit, true);
    };
    if (typeof reached === 'string') {
      if (reached === 'declined') await giveUp(WHY.server);
      return endWith(legs, ALERTS.handshakeFailure);
    }
    const { server, likeness, wantsCertificate } = reached;
    if (legs.client.destroyed) return void server.destroy();
    const alpn = server.alpnProtocol || undefined;
    const client = new TLSSocket(legs.client as TLSSocket, {
      isServer: true,
      secureContext: likeness.context,
      ALPNProtocols: alpn === undefined ? undefined : [alpn],
      requestCert: wantsCertificate,
      rejectUnauthorized: false,
    });
    if (!(await handshake(client, 'secure'))) await giveUp(likeness.isTrusted ? WHY.ownRoots : WHY.privateAuthority);
    else if (wantsCertificate && client.getPeerX509Certificate()) await giveUp(WHY.certificate);
    else if (!server.destroyed) {
      // A socket that no `tls.Server` made reports a bad record only by `_tlsError`.
      client.on('_tlsError', (error) => client.destroy(error));
      shareFailures({ client, server });
      return relay.open({ client, server }, endpoint, { alpn });
    }
    client.destroy();
    return void server.destroy();
  }

  /** Shakes hands with the server as the client asked to. The client will check the name, in the likeness. */
  private async reach(
    socket: Duplex,
    { serverName, protocols }: Hello,
    place: string,
  ): Promise<(Server & { server: TLSSocket }) | 'declined' | 'gone'> {
    this.likenesses ??= new Likenesses(this.authority);
    const earlier = this.sessions.get(place);
    const server = connect({
      socket,
      servername: serverName && !isIP(serverName) ? serverName : undefined,
      ALPNProtocols: protocols,
      secureContext: this.likenesses.trust.context,
      session: earlier?.session,
      rejectUnauthorized: false,
      checkServerIdentity: () => undefined,
    });
    const session = new Promise<Buffer>((resolve) => server.once('session', resolve));
    if (!(await handshake(server, 'secureConnect')))
      return server.errored && 'library' in server.errored ? 'declined' : 'gone';
    if (earlier && server.isSessionReused()) return { ...earlier, server };
    // A client learns the server's signature algorithms only from a CertificateRequest.
    const found = { likeness: this.likenesses.of(server), wantsCertificate: server.getSharedSigalgs().length > 0 };
    void session.then((session) => this.sessions.set(place, { ...found, session }));
    return { ...found, server };
  }
}
