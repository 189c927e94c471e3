// A row for each run, as RFC 4180 writes it.
import { plainLine } from '../../platform/plain-text.ts';
import {
  ASK_COUNTERS,
  COUNTERS,
  type Counter,
  GROUPINGS,
  keyOf,
  type RunRow,
  UNKNOWN,
} from '../../platform/pure/report/row.ts';

/** A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. */
function cell(text: string): string {
  const inert = plainLine(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  // Some spreadsheets split at a semicolon.
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Undefined is for what a run does not have, and gives an empty cell. */
type Column = [name: string, read: (row: RunRow) => string | number | undefined];

const counted = (counter: Counter): Column => [counter, (row) => row.counts[counter] ?? 0];
const totalOf = (seconds: number[] = []): number => Number(seconds.reduce((sum, each) => sum + each, 0).toFixed(3));

/** A new column goes last, since a reader may go by position. */
const COLUMNS: Column[] = [
  ['instance', (row) => row.instance],
  ['task', (row) => row.task],
  ...GROUPINGS.map((by): Column => [by, (row) => keyOf(row, by)]),
  ['hostVersion', (row) => row.hostVersion ?? UNKNOWN],
  ['instructionsHash', (row) => row.instructionsHash ?? UNKNOWN],
  ['startedAt', (row) => row.startedAt ?? UNKNOWN],
  ['endedAt', (row) => row.endedAt],
  ['endedBy', (row) => row.endedBy],
  ...COUNTERS.filter((counter) => !counter.startsWith('asks.')).map(counted),
  ['answers.totalSeconds', (row) => totalOf(row.answerSeconds)],
  ...ASK_COUNTERS.map(counted),
  ['asks.totalSeconds', (row) => totalOf(row.askSeconds)],
];

export const CSV_HEAD = `${COLUMNS.map(([name]) => name).join(',')}\r\n`;

export function csvLine(row: RunRow): string {
  const values = COLUMNS.map(([, read]) => read(row));
  return `${values.map((value) => (typeof value === 'string' ? cell(value) : value)).join(',')}\r\n`;
}
