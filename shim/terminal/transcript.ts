import { ftruncateSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '../../platform/failure.ts';
import type { Size } from '../../ui/terminal/outer.ts';

const BATCH_MS = 10;
const BATCH_BYTES = 1 << 16;

/** The agent's output and the terminal's sizes, as asciicast v2. A failure ends the recording and nothing else. */
export class Transcript {
  private fd?: number;
  private length = 0;
  private batch: Buffer[] = [];
  private batchBytes = 0;
  private batchTime = 0;
  private timer?: NodeJS.Timeout;
  private readonly began = performance.now();
  private readonly decoder = new StringDecoder();
  private readonly onFailure: (message: string) => void;

  constructor(file: string, { columns, rows }: Size, onFailure: (message: string) => void) {
    this.onFailure = onFailure;
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      this.fd = openSync(file, 'w', 0o600);
    } catch (error) {
      this.fail(error);
    }
    const env = { TERM: process.env.TERM, SHELL: process.env.SHELL };
    this.append({ version: 2, width: columns, height: rows, timestamp: Math.floor(Date.now() / 1000), env });
  }

  output(chunk: Buffer): void {
    if (this.fd === undefined) return;
    if (this.batch.push(chunk) === 1) {
      this.batchTime = this.now();
      this.timer = setTimeout(() => this.flush(), BATCH_MS);
    }
    this.batchBytes += chunk.length;
    if (this.batchBytes >= BATCH_BYTES) this.flush();
  }

  resize({ columns, rows }: Size): void {
    this.flush();
    this.append([this.now(), 'r', `${columns}x${rows}`]);
  }

  flush(): void {
    clearTimeout(this.timer);
    const text = this.decoder.write(Buffer.concat(this.batch));
    this.batch = [];
    this.batchBytes = 0;
    if (text !== '') this.append([this.batchTime, 'o', text]);
  }

  private now(): number {
    return Math.round(performance.now() - this.began) / 1000;
  }

  private append(entry: unknown): void {
    if (this.fd === undefined) return;
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    try {
      writeFileSync(this.fd, line);
      this.length += line.length;
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    try {
      // A torn last line would make players reject the file.
      if (this.fd !== undefined) ftruncateSync(this.fd, this.length);
    } catch {
      // The notice is all that is left to do.
    }
    this.fd = undefined;
    const fix = 'the agent goes on, and `agency-hold prune` frees space';
    this.onFailure(`the transcript is no longer recorded (${messageOf(error)}); ${fix}`);
  }
}
