// What the relay does with two legs apart from any protocol.
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Legs } from './connection.ts';

export function splice({ client, server }: Legs): void {
  client.pipe(server);
  server.pipe(client);
}

/** Ends both legs in order, with these as the last bytes that the client gets. What either still sends is dropped. */
export function hangUp({ client, server }: Legs, words: Buffer | string): void {
  client.end(words).resume();
  server.end().resume();
}

/** For a client that has ended before it asked anything. */
export function passEnd({ client, server }: Legs): void {
  server.end().pipe(client.resume());
}

/** Ends a leg so that its peer sees an error, where the socket can say that, and not an orderly end. */
export function reset(leg: Duplex): void {
  const isTcp = leg instanceof Socket && !('encrypted' in leg) && !leg.destroyed && leg.localPort !== undefined;
  // The kernel refuses a reset while the end of our side is on its way.
  if (isTcp && !leg.writableEnded) leg.resetAndDestroy();
  else leg.destroy();
}

/** The failure of either leg becomes the other's, after what that one has been given to send. */
export function shareFailures({ client, server }: Legs): void {
  const passOn = (to: Duplex) => (): void => {
    const fail = (): void => (to.writableLength > 0 && to.writable ? void to.write('', () => reset(to)) : reset(to));
    setImmediate(fail);
  };
  client.once('error', passOn(server));
  server.once('error', passOn(client));
}
