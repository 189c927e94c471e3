import { ftruncateSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '../../platform/failure.ts';
import { learnSecrets } from '../../platform/pure/secrets/variables.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Size } from '../../ui/terminal/outer.ts';
import { MaskedStream, type TaggedText } from './masked-stream.ts';

const BATCH_MS = 10;
const BATCH_BYTES = 1 << 16;

/** An event's time, and for a change of size, the size. */
type Tag = [time: number, size?: string];

/** The agent's output and the terminal's sizes, as asciicast v2, with secrets masked. A failure ends the recording and nothing else. */
export class Transcript {
  private fd?: number;
  private length = 0;
  private batch: Buffer[] = [];
  private batchBytes = 0;
  private batchTime = 0;
  private timer?: NodeJS.Timeout;
  private readonly began = performance.now();
  private readonly decoder = new StringDecoder();
  private readonly masked = new MaskedStream<Tag>();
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
    learnSecrets(process.env);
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
    this.record(this.masked.add({ tag: [this.now(), `${columns}x${rows}`], text: '' }));
  }

  /** Writes the last line, which has waited in case a secret went on. */
  end(): void {
    this.flush();
    this.record(this.masked.end());
  }

  private flush(): void {
    clearTimeout(this.timer);
    const text = this.decoder.write(Buffer.concat(this.batch));
    this.batch = [];
    this.batchBytes = 0;
    if (text !== '') this.record(this.masked.add({ tag: [this.batchTime], text }));
  }

  private record(pieces: TaggedText<Tag>[]): void {
    for (const { tag, text } of pieces) {
      const [time, size] = tag;
      if (size !== undefined) this.append([time, 'r', size]);
      else if (text !== '') this.append([time, 'o', text]);
    }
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
    // A torn last line would make players reject the file.
    orElse(undefined, () => this.fd !== undefined && ftruncateSync(this.fd, this.length));
    this.fd = undefined;
    const fix = 'the agent goes on, and `agency-hold prune` frees space';
    this.onFailure(`the transcript is no longer recorded (${messageOf(error)}); ${fix}`);
  }
}
