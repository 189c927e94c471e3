// What the relay gives a protocol's reader: one client's connection, and its own to the server that the client asked for.
import type { Duplex } from 'node:stream';
import type { Endpoint, EngineRequest, Interest, Message } from '../policy/messages/message.ts';

/** The two legs. Both allow half-open use, and nothing has been read from either that was not put back with `unshift`. */
export interface Legs {
  client: Duplex;
  server: Duplex;
}

/** `body` replaces the client's. Unless it is refused, `onAnswer` must be called when the engine answers or goes away. */
export interface EngineRuling {
  refusal?: string;
  body?: string;
  onAnswer?(): void;
}

export interface Connection extends Legs {
  readonly endpoint: Endpoint;
  /** Whether the legs are inside TLS. */
  readonly isSecure: boolean;
  /** As of now. It changes when a hold is placed or released. */
  readonly interest: Interest;
  /** The protocol that TLS has agreed on for both legs, such as `h2`. */
  readonly alpn?: string;
  /**
   * Undefined at once if no hold could concern the message. Otherwise no byte of it may reach the server until the promise
   * gives undefined. If it gives text, the message is refused, and the client must get that text in its protocol's own
   * words. The promise never rejects: a daemon that does not answer is a refusal.
   */
  judge(message: Message): Promise<string | undefined> | undefined;
  /** Only at a container engine: for a request that gives it work, once `judge` has let that through. It never rejects. */
  askEngine?(request: EngineRequest, body: string | undefined): Promise<EngineRuling>;
  /**
   * For when the client's next bytes start TLS. Gives the same connection inside it, or undefined if the relay has taken
   * the legs over, to pass them through unread or to end them.
   */
  secure(): Promise<Connection | undefined>;
  /**
   * For a proxy's `CONNECT`, before it is passed on. Gives the refusal, or what to call once the proxy has agreed: the relay
   * then takes the legs over as a connection to that host.
   */
  tunnel(host: string, port: number): Promise<string | (() => void)>;
}

/**
 * Passes one protocol's bytes both ways, with the back-pressure, half-closes and errors of a direct connection, and asks
 * `judge` about each message. If it throws or rejects, the relay ends both legs.
 */
export type Reader = (connection: Connection) => void | Promise<void>;
