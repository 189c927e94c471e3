import { spawnSync } from 'node:child_process';
import { write } from 'node:fs';
import { errorCode } from '../../platform/failure.ts';
import { isForeground, suspendKeyTarget } from './foreground.ts';

export interface Size {
  columns: number;
  rows: number;
}

const FULL_RETRY_MS = 4;
const FOREGROUND_POLL_MS = 100;

export function stty(fd: number, ...settings: string[]): string {
  const env = { PATH: `/bin:/usr/bin:${process.env.PATH}` };
  return spawnSync('stty', settings, { stdio: [fd, 'pipe', 'ignore'], env, encoding: 'utf8' }).stdout?.trim() ?? '';
}

/** The person's terminal. Writes go through a worker thread, so a stalled terminal never stalls the shim. */
export class Outer {
  onInput: (chunk: Buffer) => void = () => {};
  onResize: () => void = () => {};
  onClosed: () => void = () => {};
  onWritten: () => void = () => {};
  /** Bytes that the terminal has not taken yet. */
  backlog = 0;
  private queue: Buffer[] = [];
  private isWriting = false;
  private isTaken = false;
  private isClosed = false;
  private foregroundPoll?: NodeJS.Timeout;
  private readonly flushes: (() => void)[] = [];
  private readonly read = (chunk: Buffer): void => this.onInput(chunk);
  private readonly resized = (): void => this.onResize();
  private readonly closed = (): void => {
    if (this.isClosed) return;
    this.isClosed = true;
    this.onClosed();
  };

  get size(): Size {
    return { columns: process.stdout.columns ?? 0, rows: process.stdout.rows ?? 0 };
  }

  /** A terminal that was never given a size says zero. */
  get drawableSize(): Size {
    return { columns: this.size.columns || 80, rows: this.size.rows || 24 };
  }

  /** Makes it raw and reads it, as soon as this job is in the foreground. */
  take(): void {
    clearTimeout(this.foregroundPoll);
    if (this.isTaken || this.isClosed) return;
    if (!isForeground()) {
      // A shell's `fg` sends no signal to a job that is running.
      this.foregroundPoll = setTimeout(() => this.take(), FOREGROUND_POLL_MS);
      return;
    }
    this.isTaken = true;
    if (!process.stdin.listeners('error').includes(this.closed)) process.stdin.on('error', this.closed);
    process.stdin.setRawMode(false).setRawMode(true);
    // Node's raw mode still turns \n into \r\n, which the PTY has done already where the agent wants it.
    stty(1, '-opost');
    process.stdin.on('data', this.read).on('end', this.closed).resume();
    process.stdout.on('resize', this.resized);
    // Makes Node read the size again, which may have changed while another job had the terminal.
    process.emit('SIGWINCH', 'SIGWINCH');
    this.onResize();
  }

  release(): void {
    clearTimeout(this.foregroundPoll);
    if (!this.isTaken) return;
    this.stopReading();
    if (!process.stdin.destroyed) process.stdin.setRawMode(false);
  }

  /** Makes it raw again after another job has changed it. */
  retake(): void {
    if (!this.isTaken) return;
    this.stopReading();
    this.take();
  }

  /** Stops this job as the terminal's suspend key would, and returns when it is continued. */
  async suspend(signal: 'SIGTSTP' | 'SIGSTOP' = 'SIGTSTP'): Promise<void> {
    await this.flush();
    this.release();
    const relays = process.listeners('SIGTSTP');
    process.removeAllListeners('SIGTSTP');
    process.kill(signal === 'SIGTSTP' ? suspendKeyTarget() : process.pid, signal);
    for (const relay of relays) process.on('SIGTSTP', relay);
    this.take();
  }

  write(output: Buffer | string): void {
    if (this.isClosed || output.length === 0) return;
    const bytes = typeof output === 'string' ? Buffer.from(output) : output;
    this.queue.push(bytes);
    this.backlog += bytes.length;
    if (!this.isWriting) this.writeQueue();
  }

  flush(): Promise<void> {
    return this.isWriting ? new Promise((resolve) => this.flushes.push(resolve)) : Promise.resolve();
  }

  private stopReading(): void {
    this.isTaken = false;
    process.stdout.off('resize', this.resized);
    process.stdin.off('data', this.read).off('end', this.closed).pause();
  }

  private writeQueue(): void {
    this.isWriting = this.queue.length > 0;
    if (!this.isWriting) {
      for (const resolve of this.flushes.splice(0)) resolve();
      return;
    }
    const bytes = this.queue.length === 1 ? (this.queue[0] as Buffer) : Buffer.concat(this.queue);
    this.queue = [];
    write(1, bytes, (error, written) => {
      const isFull = errorCode(error) === 'EAGAIN';
      if (error && !isFull) {
        this.queue = [];
        this.backlog = 0;
        this.closed();
      } else {
        const done = isFull ? 0 : written;
        this.backlog -= done;
        if (done < bytes.length) this.queue.unshift(bytes.subarray(done));
      }
      if (isFull) setTimeout(() => this.writeQueue(), FULL_RETRY_MS);
      else this.writeQueue();
      this.onWritten();
    });
  }
}
