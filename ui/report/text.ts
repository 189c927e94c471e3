import { plainLine } from '../../platform/plain-text.ts';
import { type MeasureRow, measureRows, overviewSections, titledGroups } from '../../platform/pure/report/table.ts';
import type { Report } from '../../platform/pure/report/tally.ts';
import { type Line, paint } from '../output.ts';
import { spaced } from '../words.ts';

const TITLE_WIDTH = 26;

function section(title: string, rows: MeasureRow[]): Line[] {
  return [
    paint('bold', plainLine(title)),
    ...rows.map(([name, text]): Line => [`  ${plainLine(name).padEnd(TITLE_WIDTH)} `, plainLine(text)]),
  ];
}

export function reportLines(report: Report): Line[] {
  const groups = titledGroups(report).map(([title, measures]) => section(title, measureRows(measures)));
  return spaced([
    ...overviewSections(report).map(([title, rows]) => section(title, rows)),
    ...(report.total.runs === 0 ? [['No run is on record here for that time. `--all` takes every project.']] : groups),
    [paint('bold', 'What this cannot see'), ...report.unseen.map((sentence): Line => ['  - ', sentence])],
  ]);
}
