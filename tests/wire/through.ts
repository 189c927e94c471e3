// One reader between a client and a server, in this process, with no gate, daemon or TLS.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Gives the loopback port at which `reader` relays to `port`. `parts` are those of its connection, such as `judge`. */
export async function through(reader, port, parts) {
  const sockets = [];
  const listener = createServer({ allowHalfOpen: true, noDelay: true }, async (client) => {
    const server = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
    const end = () => [client, server].map((leg) => leg.destroy());
    sockets.push(client.on('error', end), server.on('error', end));
    const endpoint = { address: '127.0.0.1', port };
    try {
      await reader({ client, server, endpoint, isSecure: false, interest: { verbs: {}, hasHosts: false }, ...parts });
    } catch {
      end();
    }
  }).listen(0, '127.0.0.1');
  onTestFinished(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(listener, 'listening');
  return listener.address().port;
}
