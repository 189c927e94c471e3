import { plainLine } from '../../platform/plain-text.ts';
import { measureRows, titledGroups } from '../../platform/pure/report/table.ts';
import type { Report } from '../../platform/pure/report/tally.ts';
import { type Line, paint } from '../output.ts';
import { spaced } from '../words.ts';

const TITLE_WIDTH = 26;

export function reportLines(report: Report): Line[] {
  const groups = titledGroups(report).map(([title, measures]): Line[] => [
    paint('bold', plainLine(title)),
    ...measureRows(measures).map(([name, text]): Line => [`  ${name.padEnd(TITLE_WIDTH)} `, text]),
  ]);
  return spaced([
    ...(report.total.runs === 0 ? [['No run is on record here for that time. `--all` takes every project.']] : groups),
    [paint('bold', 'What this cannot see'), ...report.unseen.map((sentence): Line => ['  - ', sentence])],
  ]);
}
