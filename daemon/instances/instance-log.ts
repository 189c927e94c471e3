import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../platform/failure.ts';
import { readLines } from '../../platform/lines.ts';
import { instanceFolder } from '../../platform/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { inParts } from '../pace.ts';

const ROWS_AT_ONCE = 100;
const FORMAT_VERSION = 1;
const FLUSH_MS = 100;
const LONGEST_BACKLOG = 100_000;

/** A crash or a full disk may have cut a line short. */
function parseLine<Row>(line: string): Row[] {
  return line === '' ? [] : orElse([], () => [{ ...JSON.parse(line), v: undefined }]);
}

/** A JSON Lines file of one instance. It is a list, not the journal: written in batches, and never synced. */
export class InstanceLog<Row extends object> {
  readonly path: string;
  onTrouble: (message: string) => void = () => {};
  private backlog: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private mayBeTorn: boolean | undefined;

  constructor(
    home: string,
    instance: string,
    name: 'commands' | 'containers' | 'conversation' | 'sessions' | 'unread',
  ) {
    this.path = join(instanceFolder(home, instance), `${name}.jsonl`);
  }

  add(row: Row): void {
    if (this.backlog.length < LONGEST_BACKLOG) this.backlog.push(`${JSON.stringify({ v: FORMAT_VERSION, ...row })}\n`);
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.backlog.length === 0) return;
    try {
      this.mayBeTorn ??= existsSync(this.path);
      // Never the state folder itself, whose repair must come first.
      for (const folder of [dirname(dirname(this.path)), dirname(this.path)])
        if (!existsSync(folder)) mkdirSync(folder, 0o700);
      appendFileSync(this.path, (this.mayBeTorn ? '\n' : '') + this.backlog.join(''), { mode: 0o600 });
      this.backlog = [];
      this.mayBeTorn = false;
    } catch (error) {
      this.mayBeTorn = true;
      this.onTrouble(`cannot write ${this.path} (${errorCode(error)}), so that list may have gaps`);
    }
  }

  size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** A line that `from` cuts is left out. */
  *batches(to = this.size(), from = 0): Generator<Row[]> {
    if (to === 0) return;
    const fd = openSync(this.path, 'r');
    try {
      for (const { lines } of readLines(fd, from, to))
        for (const part of inParts(lines, ROWS_AT_ONCE)) yield part.flatMap(parseLine<Row>);
    } finally {
      closeSync(fd);
    }
  }
}
