// A copy of the state at some record, so that a start replays only what came after. It can be deleted at any time.
//
// A snapshot is used only if the journal still has the bytes that it was made from. The stamp proves that without
// reading them: it has the file's inode, size and change time after the daemon's last write, and no edit leaves those
// alone. Without a fitting stamp the bytes' checksum decides. What a stamp cannot see, `Journal.audit` finds later.
import fs from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { fillFromRows, type Rows, rowsOf } from '../../model/rows.ts';
import { emptyState, type State } from '../../model/state.ts';
import { orElse } from '../../platform/system/facts.ts';
import { inSlices, paced } from '../pace.ts';
import { Archive, DamagedCache, type Extent } from './archive.ts';
import { overwrite } from './head.ts';
import { History } from './history.ts';
import type { Journal, Mark } from './journal.ts';

/** Replaying this much is not felt. */
const LONGEST_TAIL_BYTES = 1 << 17;
const STAMP_BYTES = 256;
const FIRST_SLICE_MS = 0.5;

/** The snapshot's last line. The state's rows come before it, and the checksum of all that after it. */
interface Label {
  build: string;
  mark: Mark;
  extent: Extent;
}

interface Stamp {
  snapshot: number;
  journal: string;
  archive: string;
}

export class Cache {
  readonly state: State = emptyState();
  readonly archive: Archive;
  readonly history: History;
  /** Where in the journal the snapshot on disk was made, and its own size and checksum. */
  saved: { mark: Mark; size: number; crc: number } | undefined;
  private readonly folder: string;
  private readonly build: string;
  private readonly journal: Journal;
  private saving: Promise<void> | undefined;
  /** The journal's size at the last try. */
  private triedAt = 0;
  private isDiscarded = false;

  /** `build` names the code that makes the state, since other code might make another. */
  constructor(home: string, journal: Journal, build: string) {
    this.folder = join(home, 'cache');
    this.build = build;
    this.journal = journal;
    this.archive = new Archive(this.folder);
    this.history = new History(this.state, this.archive);
  }

  /** Fills the state. Throws if there is no snapshot that can be trusted. */
  load(): void {
    const file = fs.readFileSync(join(this.folder, 'snapshot'));
    const body = file.subarray(0, file.lastIndexOf('\n') + 1);
    const crc = crc32(body);
    if (file.toString('latin1', body.length) !== String(crc)) throw new DamagedCache('it is damaged');
    const rows = body.toString().trimEnd().split('\n');
    const { build, mark, extent }: Label = JSON.parse(rows.pop() as string);
    if (build !== this.build) throw new DamagedCache('it is of another release');
    const found = orElse<Stamp | undefined>(undefined, () =>
      JSON.parse(fs.readFileSync(join(this.folder, 'stamp'), 'utf8')),
    );
    const stamp = found?.snapshot === crc ? found : undefined;
    if (!this.journal.passesThrough(mark, stamp?.journal)) throw new DamagedCache('it is of another journal');
    this.archive.resume(extent, stamp?.archive);
    fillFromRows(this.state, rows.map((row) => JSON.parse(row)) as Rows);
    this.saved = { mark, size: file.length, crc };
    this.triedAt = mark.sum.size;
  }

  /** Removes the files. The next start replays the whole journal. */
  discard(): void {
    this.isDiscarded = true;
    orElse(undefined, () => fs.rmSync(this.folder, { recursive: true, force: true }));
  }

  /** Call it whenever the journal's file has changed. */
  stamp(): void {
    if (!this.saved) return;
    const stamp: Partial<Stamp> = this.journal.isFaithful
      ? { snapshot: this.saved.crc, journal: this.journal.fingerprint, archive: this.archive.fingerprint }
      : {};
    overwrite(join(this.folder, 'stamp'), stamp, STAMP_BYTES);
  }

  /**
   * A snapshot is due once the records since the last are as long as it is, so its cost is a share of theirs. This
   * never fails: without a snapshot, a start is only slower.
   */
  saveIfDue(): Promise<void> | undefined {
    if (this.journal.size - this.triedAt <= Math.max(LONGEST_TAIL_BYTES, this.saved?.size ?? 0)) return this.saving;
    this.saving ??= this.write()
      .catch(() => {})
      .finally(() => {
        this.saving = undefined;
      });
    return this.saving;
  }

  private async write(): Promise<void> {
    const { journal } = this;
    this.triedAt = journal.size;
    if (this.isDiscarded) return;
    await inSlices(this.history.putAway(() => journal.lastSeq));
    const taken = await this.take();
    if (!taken) return;
    const { mark, lines } = taken;
    const [extent] = await Promise.all([this.archive.flush(), journal.syncInBackground()]);
    const label: Label = { build: this.build, mark, extent };
    lines.push(Buffer.from(`${JSON.stringify(label)}\n`));
    const body = Buffer.concat(lines);
    const crc = crc32(body);
    const draft = join(this.folder, 'snapshot.draft');
    await fs.promises.writeFile(draft, [body, String(crc)], { mode: 0o600, flush: true });
    await fs.promises.rename(draft, join(this.folder, 'snapshot'));
    this.saved = { mark, size: body.length, crc };
    this.stamp();
  }

  /** The state at one record. When another comes meanwhile it starts again in longer slices, and so comes to an end. */
  private async take(sliceMs = FIRST_SLICE_MS): Promise<{ mark: Mark; lines: Buffer[] } | undefined> {
    const { journal } = this;
    const mark = journal.mark();
    if (!mark) return undefined;
    const lines: Buffer[] = [];
    for await (const row of paced(rowsOf(this.state), sliceMs)) {
      if (journal.lastSeq !== mark.last.seq) break;
      lines.push(Buffer.from(`${JSON.stringify(row)}\n`));
    }
    return journal.lastSeq === mark.last.seq && journal.isFaithful ? { mark, lines } : this.take(sliceMs * 2);
  }
}
