// The reader of HTTP. TLS says which version a connection speaks, and without TLS the client's first bytes do.
import type { Reader } from '../connection.ts';
import { readHttp1 } from './http1.ts';
import { readHttp2 } from './http2.ts';

export const readHttp: Reader = async (connection) => {
  if (connection.alpn === 'h2') return readHttp2(connection);
  const takeOver = await readHttp1(connection, () => readHttp2(connection));
  takeOver?.();
};
