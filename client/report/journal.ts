// Reads the journal's file for a report. That happens in the caller's process, so no agent waits for it.

import { closeSync, existsSync, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { RecordOf } from '../../model/records.ts';
import { Failure } from '../../platform/failure.ts';
import { readLines } from '../../platform/lines.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { RunRow } from '../../platform/pure/report/row.ts';
import type { Report } from '../../platform/pure/report/tally.ts';
import { maskAll } from '../../platform/pure/secrets/mask.ts';
import { isSealed, JOURNAL_NAME, JOURNAL_VERSION, parseRecord } from '../journal-line.ts';
import { type Foresight, OverviewReader } from './overview.ts';
import { isIn, type Period, Runs } from './runs.ts';

export interface Scope extends Period {
  /** Its current path. Every project, if absent. */
  project?: string;
}

const AHEAD = /^(moved|resolve|uphold|release)"/;
const MEETING = /^(?:refusal|ask)".*?"holds":\[([^\]]*)/;
const KIND = '"kind":"';
const SLOTS = 1 << 22;

function slotOf(id: string): number {
  let hash = 0;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash, 31) + id.charCodeAt(at);
  return hash & (SLOTS - 1);
}

/**
 * A first reading finds the moves of folders, since a record keeps the path that its project had then. It also finds
 * what is ever answered or met, so that nothing is kept for a record that never comes. Those tables have a fixed size,
 * and err only towards keeping.
 */
function lookAhead(fd: number, size: number): Foresight & { moves: RecordOf<'moved'>[] } {
  const moves: RecordOf<'moved'>[] = [];
  const answered = new Uint8Array(SLOTS);
  const met = new Uint8Array(SLOTS);
  for (const { lines } of readLines(fd, 0, size)) {
    for (const line of lines) {
      const fromKind = line.slice(line.indexOf(KIND) + KIND.length);
      for (const quoted of MEETING.exec(fromKind)?.[1]?.split(',') ?? []) met[slotOf(quoted.slice(1, -1))] = 1;
      const record = AHEAD.test(fromKind) && parseRecord(line);
      if (!record || !isSealed(line, record)) continue;
      if (record.kind === 'moved') moves.push(record);
      else if (record.kind === 'resolve') for (const move of record.moves) answered[slotOf(move)] = 1;
      else if (record.kind === 'uphold' && record.move) answered[slotOf(record.move)] = 1;
      else if (record.kind === 'release') answered[slotOf(record.hold)] = 1;
    }
  }
  return { moves, mayBeAnswered: (id) => answered[slotOf(id)] === 1, mayBeMet: (id) => met[slotOf(id)] === 1 };
}

function presentPath({ project, seq }: { project: string; seq: number }, moves: RecordOf<'moved'>[]): string {
  return moves.reduce(
    (path, move) => (move.seq > seq && isWithin(path, move.from) ? move.to + path.slice(move.from.length) : path),
    project,
  );
}

/** Gives the runs' rows a batch at a time. After the last, `rest` has the overview, and what could not be counted. */
export function* readRuns(home: string, scope: Scope, rest: Pick<Report, 'overview' | 'unseen'>): Generator<RunRow[]> {
  const { unseen } = rest;
  const file = join(home, JOURNAL_NAME);
  if (!existsSync(file)) return;
  const fd = openSync(file, 'r');
  try {
    const { size } = fstatSync(fd);
    const { moves, ...foresight } = lookAhead(fd, size);
    const overview = new OverviewReader(scope, foresight);
    const isInScope = (record: { project: string; seq: number }): boolean =>
      scope.project === undefined || presentPath(record, moves) === scope.project;
    const rows: RunRow[] = [];
    const runs = new Runs(scope, (row) => rows.push(maskAll(row)), foresight.mayBeAnswered);
    let [damaged, weaker, last] = [0, 0, { seq: 0, hash: '' }];
    for (const { lines } of readLines(fd, 0, size)) {
      for (const line of lines) {
        const record = parseRecord(line);
        const isWhole = record !== undefined && isSealed(line, record) && record.seq > last.seq;
        if (!isWhole || record.prev !== last.hash) damaged++;
        if (!isWhole) continue;
        if (record.v > JOURNAL_VERSION) throw new Failure(`${file} is from a newer agency-hold; upgrade this one`);
        last = { seq: record.seq, hash: record.hash ?? '' };
        if (record.kind === 'launch') {
          record.project = presentPath(record, moves);
          if (scope.project !== undefined && record.project !== scope.project) continue;
          if (!record.effects && isIn(scope, record.at)) weaker++;
        }
        runs.take(record);
        overview.take(record, isInScope);
      }
      if (rows.length > 0) yield rows.splice(0);
    }
    runs.finish();
    rest.overview = overview.finish();
    yield rows;
    if (damaged > 0)
      unseen.push(
        'The journal is damaged, and what is changed or missing is left out; see `agency-hold log --verify`.',
      );
    if (weaker > 0)
      unseen.push(`Runs with --enforce text or --no-effects (${weaker}): what they did not watch is not counted.`);
  } finally {
    closeSync(fd);
  }
}
