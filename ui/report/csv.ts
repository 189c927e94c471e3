// A row for each run, as RFC 4180 writes it.
import { plainLine } from '../../platform/plain-text.ts';
import { COUNTERS, GROUPINGS, keyOf, type RunRow, UNKNOWN } from '../../platform/pure/report/row.ts';

/** A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. */
function cell(text: string): string {
  const inert = plainLine(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  // Some spreadsheets split at a semicolon.
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const COLUMNS: [name: string, read: (row: RunRow) => string | number][] = [
  ['instance', (row) => row.instance],
  ['task', (row) => row.task ?? ''],
  ...GROUPINGS.map((by): [string, (row: RunRow) => string] => [by, (row) => keyOf(row, by)]),
  ['hostVersion', (row) => row.hostVersion ?? UNKNOWN],
  ['instructionsHash', (row) => row.instructionsHash ?? UNKNOWN],
  ['startedAt', (row) => row.startedAt ?? UNKNOWN],
  ['endedAt', (row) => row.endedAt ?? ''],
  ['endedBy', (row) => row.endedBy ?? ''],
  ...COUNTERS.map((counter): [string, (row: RunRow) => number] => [counter, (row) => row.counts[counter] ?? 0]),
  ['answers.totalSeconds', (row) => Number(row.answerSeconds.reduce((sum, each) => sum + each, 0).toFixed(3))],
];

export const CSV_HEAD = `${COLUMNS.map(([name]) => name).join(',')}\r\n`;

export function csvLine(row: RunRow): string {
  const values = COLUMNS.map(([, read]) => read(row));
  return `${values.map((value) => (typeof value === 'number' ? value : cell(value))).join(',')}\r\n`;
}
