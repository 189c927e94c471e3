import type { Duplex } from 'node:stream';

/** The next `count` bytes, which stay in the stream, or undefined if it ends first. */
export function peek(stream: Duplex, count: number): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    const done = (bytes?: Buffer): void => {
      stream.off('readable', look).off('end', done).off('close', closed);
      resolve(bytes);
    };
    const closed = (): void => done();
    const look = (): void => {
      const bytes: Buffer | null = stream.read(count);
      if (bytes === null) return;
      stream.unshift(bytes);
      done(bytes.length < count ? undefined : bytes);
    };
    if (stream.readableEnded || stream.destroyed) return done();
    stream.on('readable', look).on('end', done).on('close', closed);
    look();
  });
}
