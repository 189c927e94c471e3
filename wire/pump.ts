// One direction of a connection, for a reader that frames it. What passes unchanged is written as it came, uncopied.
import type { Duplex } from 'node:stream';
import { hangUp } from './legs.ts';

/** What becomes of the next `length` bytes, which need not have arrived yet. A number passes that many as they are. */
export type Ruling = number | Intervention;

interface Intervention {
  length: number;
  /** Written in their place. */
  instead?: Buffer | undefined;
  /** Stops the pump behind them, puts back what follows, and is then called. */
  leave?: () => void;
}

/** Looks at the bytes from `at`, which are at least one. Undefined waits for more, and the same are then shown again. */
export type Framer = (bytes: Buffer, at: number) => Ruling | Promise<Ruling> | undefined;

export const NOTHING: Buffer = Buffer.alloc(0);

export class Pump {
  private readonly from: Duplex;
  private readonly to: Duplex;
  private readonly framer: Framer;
  /** What has arrived and is not ruled on. */
  private kept = NOTHING;
  /** Free space straight behind `kept`, so that a long message is gathered in linear time. */
  private room = 0;
  private ruled = 0;
  private isDropping = false;
  private isWaiting = false;
  private hasEnded = false;
  private isHurried = false;

  constructor(from: Duplex, to: Duplex, framer: Framer) {
    this.from = from;
    this.to = to;
    this.framer = framer;
    to.on('drain', this.flow).on('close', this.flow);
    from.on('data', this.take).on('end', this.end).resume();
    if (from.readableEnded) this.end();
  }

  stop(): void {
    this.to.off('drain', this.flow).off('close', this.flow);
    this.from.pause().off('data', this.take).off('end', this.end);
    if (this.kept.length > 0) this.from.unshift(this.kept);
  }

  /** For the pump towards the client: stops it, and ends the connection with these last words. */
  hangUp(words: Buffer | string): void {
    this.stop();
    hangUp({ client: this.to, server: this.from }, words);
  }

  /** While it is on, a slow receiver does not slow the sender. */
  hurry(isOn: boolean): void {
    this.isHurried = isOn;
    this.flow();
  }

  private readonly flow = (): void => {
    if (this.isWaiting || (this.to.writableNeedDrain && !this.isHurried)) this.from.pause();
    else this.from.resume();
  };

  private readonly end = (): void => {
    this.hasEnded = true;
    if (!this.isWaiting) this.to.end();
  };

  private readonly fail = (error: Error): void => {
    this.from.destroy(error);
    this.to.destroy();
  };

  private readonly take = (chunk: Buffer): void => {
    const { kept } = this;
    const length = kept.length + chunk.length;
    if (kept.length === 0) [this.kept, this.room] = [chunk, 0];
    else {
      const fits = chunk.length <= this.room;
      const store = fits ? kept : Buffer.allocUnsafe(2 * length);
      if (!fits) kept.copy(store);
      this.room = fits ? this.room - chunk.length : length;
      this.kept = Buffer.from(store.buffer, store.byteOffset, length);
      chunk.copy(this.kept, kept.length);
    }
    try {
      this.run();
    } catch (error) {
      this.fail(error as Error);
    }
  };

  private run(awaited?: Ruling): void {
    if (awaited !== undefined) this.isWaiting = false;
    const bytes = this.kept;
    let [sent, at] = [0, 0];
    let leave: Intervention['leave'];
    const flush = (): void => {
      if (at > sent && this.to.writable) this.to.write(at - sent === bytes.length ? bytes : bytes.subarray(sent, at));
      sent = at;
    };
    for (let given = awaited; ; given = undefined) {
      const covered = Math.min(this.ruled, bytes.length - at);
      this.ruled -= covered;
      at += covered;
      if (this.isDropping) sent = at;
      if (at === bytes.length || leave) break;
      const ruling = given ?? this.framer(bytes, at);
      if (ruling === undefined) break;
      if (ruling instanceof Promise) {
        this.isWaiting = true;
        ruling.then((result) => this.run(result)).catch(this.fail);
        break;
      }
      const isPlain = typeof ruling === 'number';
      this.ruled = isPlain ? ruling : ruling.length;
      this.isDropping = !isPlain && ruling.instead !== undefined;
      if (isPlain) continue;
      leave = ruling.leave;
      flush();
      if (ruling.instead?.length && this.to.writable) this.to.write(ruling.instead);
    }
    flush();
    this.kept = at === bytes.length ? NOTHING : bytes.subarray(at);
    if (leave) {
      this.stop();
      leave();
    } else if (this.hasEnded && !this.isWaiting) this.to.end();
    else this.flow();
  }
}
