// node-pty's own streams read the slave, drop output at exit and spin on a full master, so only its binding is used.

import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import type { SocketConstructorOpts } from 'node:net';
import { join } from 'node:path';
import { ReadStream } from 'node:tty';
import * as nodePty from 'node-pty';
import { errorCode } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Size } from '../../ui/terminal/outer.ts';
import type { Agent, Ending, Program } from '../agent.ts';

interface Binding {
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
  resize(fd: number, columns: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    columns: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
}

const binding = (nodePty as unknown as { native: Binding }).native;
const READ_BYTES = 1 << 16;
// The kernel gives 4 KB a read. After one this long more is waiting, and costs less as one piece.
const FLOOD_BYTES = 1 << 10;
const FULL_RETRY_MS = 4;
// More than the kernel buffers, so only a writer that is still alive reaches it.
const MOST_DRAINED_BYTES = 1 << 20;

export class Pty {
  readonly master: number;
  /** Held open: the kernel may discard unread output when the last slave closes. */
  readonly slave: number;
  onOutput: (chunk: Buffer) => void = () => {};
  private readonly buffer = Buffer.allocUnsafe(READ_BYTES);
  private readonly reader: ReadStream;
  private readonly unsent: Buffer[] = [];

  constructor(master: number, slavePath: string) {
    this.master = master;
    this.slave = openSync(slavePath, constants.O_RDWR | constants.O_NOCTTY);
    // With `onread` the stream buffers nothing, so `drain` keeps the order.
    const callback = (length: number): void => this.deliver(length < FLOOD_BYTES ? length : this.fill(length));
    const onread = { buffer: this.buffer, callback };
    this.reader = new ReadStream(master, { onread } as SocketConstructorOpts).on('error', () => {});
  }

  static open({ columns, rows }: Size): Pty {
    const pair = binding.open(columns, rows);
    const pty = new Pty(pair.master, pair.pty);
    // This one is non-blocking and survives an exec.
    closeSync(pair.slave);
    return pty;
  }

  /** Starts a program as the leader of a new session, for where there is no gate to do so. */
  static fork({ path, argv, cwd, env }: Program, { columns, rows }: Size): { pty: Pty; agent: Agent } {
    const entries = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const helper = join(
      require.resolve('node-pty'),
      `../../prebuilds/${process.platform}-${process.arch}/spawn-helper`,
    );
    let isAlive = true;
    let markEnded: (ending: Ending) => void;
    const ended = new Promise<Ending>((resolve) => {
      markEnded = resolve;
    });
    const onExit = (code: number, signal: number): void => {
      isAlive = false;
      markEnded(signal ? { signal } : { code });
    };
    const child = binding.fork(path, argv.slice(1), entries, cwd, columns, rows, -1, -1, true, helper, onExit);
    const signal = (which: number | NodeJS.Signals, target = child.pid): void => {
      if (isAlive) orElse(false, () => process.kill(target, which));
    };
    const agent = {
      pid: child.pid,
      started: Promise.resolve(),
      ended,
      signal,
      stop: (): void => signal('SIGSTOP', -child.pid),
      continue: (): void => signal('SIGCONT', -child.pid),
      end: (): void => signal('SIGKILL'),
      dismiss: async (): Promise<void> => {},
    };
    return { pty: new Pty(child.fd, child.pty), agent };
  }

  setReading(on: boolean): void {
    if (on) this.reader.resume();
    else this.reader.pause();
  }

  /** Delivers all that has been written so far. */
  drain(): void {
    for (let total = 0; total < MOST_DRAINED_BYTES; total += READ_BYTES) {
      const length = this.fill(0);
      if (length > 0) this.deliver(length);
      if (length < READ_BYTES) return;
    }
  }

  write(input: Buffer): void {
    if (this.unsent.push(input) === 1) this.send();
  }

  resize({ columns, rows }: Size): void {
    if (!this.reader.destroyed) binding.resize(this.master, columns, rows, 0, 0);
  }

  /** Reads on from `length` until the buffer is full or nothing is left, and returns the new length. */
  private fill(length: number): number {
    let filled = length;
    try {
      for (let read = 1; read > 0 && filled < READ_BYTES; filled += read) {
        read = readSync(this.master, this.buffer, filled, READ_BYTES - filled, null);
      }
    } catch {
      // EAGAIN: nothing is left.
    }
    return filled;
  }

  private deliver(length: number): void {
    this.onOutput(Buffer.from(this.buffer.subarray(0, length)));
  }

  private send(): void {
    try {
      for (let next = this.unsent[0]; next && !this.reader.destroyed; next = this.unsent[0]) {
        const written = writeSync(this.master, next);
        if (written < next.length) this.unsent[0] = next.subarray(written);
        else this.unsent.shift();
      }
    } catch (error) {
      if (errorCode(error) === 'EAGAIN') setTimeout(() => this.send(), FULL_RETRY_MS);
      else this.unsent.length = 0;
    }
  }
}
