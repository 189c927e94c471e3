import fs from 'node:fs';
import { join } from 'node:path';
import { newId } from '../../platform/clock.ts';
import { syncPath } from '../../platform/files.ts';
import { isSealed, type Link, parseRecord, type Scan, unchained, type Visit } from './chain.ts';

/** Completes a last line that lacks only its newline, or sets a torn one aside and says so. */
export function mendTail(fd: number, home: string, scan: Scan, head: Link, visit: Visit): string | undefined {
  const size = fs.fstatSync(fd).size;
  let from = scan.end;
  if (from === size && scan.unreadableTail !== undefined && head.seq <= scan.last.seq) {
    from = startOfLineEndingAt(fd, size);
    scan.damage.pop();
    scan.lines--;
  }
  if (from === size) return undefined;
  const tail = Buffer.alloc(size - from);
  fs.readSync(fd, tail, 0, tail.length, from);
  const record = parseRecord(tail.toString());
  if (record && isSealed(tail.toString(), record) && record.prev === scan.last.hash) {
    fs.writeSync(fd, '\n');
    scan.last = { seq: record.seq, hash: record.hash };
    scan.lines++;
    visit(unchained(record), true);
    return undefined;
  }
  const aside = join(home, `journal.torn-${newId().slice(0, 8)}`);
  fs.writeFileSync(aside, tail, { mode: 0o600, flush: true });
  fs.ftruncateSync(fd, from);
  return `the journal's last line (${scan.lines + 1}) was torn, as a crash in mid-write leaves it; it is set aside in ${aside}`;
}

function startOfLineEndingAt(fd: number, end: number): number {
  const chunk = Buffer.alloc(1 << 16);
  for (let to = end - 1; to > 0; to -= chunk.length) {
    const from = Math.max(0, to - chunk.length);
    const newline = chunk.subarray(0, fs.readSync(fd, chunk, 0, to - from, from)).lastIndexOf('\n');
    if (newline >= 0) return from + newline + 1;
  }
  return 0;
}

/** Puts a deleted file back from a descriptor that is still open on it. */
export function putBack(fd: number, size: number, path: string): void {
  const draft = `${path}.restoring`;
  const chunk = Buffer.alloc(1 << 20);
  fs.writeFileSync(draft, '', { mode: 0o600 });
  for (let offset = 0; offset < size; offset += chunk.length)
    fs.appendFileSync(draft, chunk.subarray(0, fs.readSync(fd, chunk, 0, chunk.length, offset)));
  syncPath(draft);
  fs.renameSync(draft, path);
}
