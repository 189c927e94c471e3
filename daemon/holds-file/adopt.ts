// From a holds file into the journal. A file can only add: nothing in it releases a hold that the daemon knows.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import { specOf } from '../../model/hold-terms.ts';
import type { PlacedHold, RecordBody } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import type { CompileOptions } from '../../policy/holds/compile-hold.ts';
import type { HoldOrigin } from '../../policy/types.ts';
import type { Answers } from '../decisions/remembered-world.ts';
import type { Ledger } from '../journal/ledger.ts';
import { paced } from '../pace.ts';
import { holdFinder } from './find.ts';
import { type FileHold, folderOf, substanceOf } from './format.ts';
import { localId } from './identity.ts';
import { failureAtEntry, type HoldsSource, misspelledKey } from './parse.ts';

/** Longer than for other work, since these holds do not bind until all are read. */
const SLICE_MS = 5;

export interface Adopter {
  ledger: Ledger;
  compile(spec: HoldSpec, origin: HoldOrigin, options: CompileOptions & { answers: Answers }): Promise<CompiledHold>;
}

export interface Arrival extends Omit<HoldOrigin, 'cwd'> {
  project: string;
  source: HoldsSource;
  /** The entries on the main line of work, whose releases are newer than an old branch's holds. */
  mainLine?: () => Promise<FileHold[]>;
}

function keyOf(entry: FileHold): string {
  return entry.id + substanceOf(entry);
}

async function newEntries({ ledger }: Adopter, { project, source, mainLine }: Arrival): Promise<FileHold[]> {
  const find = holdFinder(ledger, project);
  const { holds } = source.document;
  const unknown = holds.filter((entry) => !entry.released && !find(entry));
  if (unknown.length === 0) return [];
  const released = [...holds, ...((await mainLine?.()) ?? [])].filter((entry) => entry.released);
  const releasedKeys = new Set(released.map(keyOf));
  return unknown.filter((entry) => !releasedKeys.has(keyOf(entry)) && releasedKeys.add(keyOf(entry)));
}

function noteReleases({ ledger }: Adopter, { project, source }: Arrival): void {
  const find = holdFinder(ledger, project);
  for (const entry of source.document.holds) {
    const hold = find(entry);
    if (!entry.released || !hold || hold.released) continue;
    const { by: name, at: releasedAt } = entry.released;
    if (hold.releasedElsewhere && Date.parse(hold.releasedElsewhere.at) >= Date.parse(releasedAt)) continue;
    ledger.note({ kind: 'released-elsewhere', project, hold: hold.placed.id, name, releasedAt });
  }
}

/** An entry that cannot be held is an error, raised after the others have taken effect. */
export async function adopt(adopter: Adopter, arrival: Arrival): Promise<void> {
  const { ledger } = adopter;
  const { project, root, env, source } = arrival;
  const byAuthor = new Map<string, [FileHold, Omit<PlacedHold, 'id'>][]>();
  const answers: Answers = new Map();
  let failure = misspelledKey(source);
  for await (const entry of paced(await newEntries(adopter, arrival), SLICE_MS)) {
    const { reason, by = 'someone' } = entry;
    const spec = specOf(entry);
    const asGiven = resolve(root, entry.cwd ?? '.');
    const cwd = existsSync(asGiven) ? asGiven : resolve(root, folderOf(entry.cwd));
    try {
      const compiled = await adopter.compile(spec, { cwd, root, env }, { withoutExamples: true, answers });
      if (!byAuthor.has(by)) byAuthor.set(by, []);
      byAuthor.get(by)?.push([entry, { ...spec, cwd, root, compiled, reason }]);
    } catch (error) {
      failure ??= failureAtEntry(source, entry, `cannot be held: ${messageOf(error)}`);
    }
  }
  const records = [...byAuthor].map(([name, found]): RecordBody => {
    // Ids are chosen only now, as another clone may have taken one while these were compiled.
    const holds = found.map(([entry, placed]) => ({ id: localId(ledger.state, project, entry), ...placed }));
    return { kind: 'hold', project, holds, by: { kind: 'file', name } };
  });
  try {
    ledger.commitAll(records);
  } catch {
    // A full disk must not keep a hold from binding, and the file will bring it again after a restart.
    for (const record of records) ledger.note(record);
  }
  noteReleases(adopter, arrival);
  if (failure) throw failure;
}
