// The report as one page that runs no script and loads nothing. It is built as a DOM, so text stays text.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { plainLine } from '../../platform/plain-text.ts';
import {
  type MeasureRow,
  measureRows,
  overviewSections,
  SHARE_TITLES,
  titledGroups,
} from '../../platform/pure/report/table.ts';
import type { Measures, Report, ShareName } from '../../platform/pure/report/tally.ts';

const SHELL = `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>agency-hold report</title><style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #8884; padding: .2rem .5rem .2rem 0; text-align: left; vertical-align: top }
th { font-weight: 500; width: 14rem }
</style></head><body></body></html>`;

const PLOTTED: ShareName[] = ['stopped', 'bypassed', 'dormant', 'happened', 'answered'];
const MOST_PLOTTED = 40;
const ROW_HEIGHT = 26;
const COLOUR = '#3b7dd8';

type Page = ReturnType<typeof parseHTML>['document'];
type Group = [title: string, measures: Measures];

function frame(document: Page, rows: { title: string }[], description: string): Plot.PlotOptions {
  return {
    document,
    ariaLabel: description,
    width: 736,
    height: rows.length * ROW_HEIGHT + 36,
    marginLeft: 220,
    marginRight: 110,
    marginTop: 4,
    style: { fontSize: '13px' },
    y: { domain: rows.map(({ title }) => title), axis: null },
  };
}

function titles(): Plot.Markish {
  return Plot.axisY({ label: null, tickSize: 0, lineWidth: 16, textOverflow: 'ellipsis-middle' });
}

function sharePlot(document: Page, groups: Group[], name: ShareName): ReturnType<typeof Plot.plot> {
  const rows = groups.map(([title, { shares }]) => ({ title, ...shares[name] }));
  return Plot.plot({
    ...frame(document, rows, `${SHARE_TITLES[name]}, with 95% intervals`),
    x: { domain: [0, 1], tickFormat: '.0%', ticks: 5, grid: true, label: null },
    marks: [
      titles(),
      Plot.ruleY(rows, { y: 'title', x1: 'low', x2: 'high', stroke: COLOUR, strokeWidth: 2 }),
      Plot.dot(rows, { y: 'title', x: 'share', fill: COLOUR, r: 5 }),
      Plot.text(rows, { y: 'title', x: 1, dx: 14, textAnchor: 'start', text: ({ count, of }) => `${count} of ${of}` }),
    ],
  });
}

function movesPlot(document: Page, { moves }: Measures): ReturnType<typeof Plot.plot> {
  const rows = Object.entries(moves).map(([title, count]) => ({ title, count }));
  return Plot.plot({
    ...frame(document, rows, 'Moves by kind'),
    x: { axis: null, domain: [0, Math.max(1, ...Object.values(moves))] },
    marks: [
      titles(),
      Plot.barX(rows, { y: 'title', x: 'count', fill: COLOUR }),
      Plot.text(rows, { y: 'title', x: 'count', dx: 8, textAnchor: 'start', text: 'count' }),
    ],
  });
}

export function reportPage(report: Report): string {
  const { document } = parseHTML(SHELL);
  const element = (tag: string, ...children: unknown[]): unknown => {
    const made = document.createElement(tag);
    made.append(...(children as string[]));
    return made;
  };
  const groups = titledGroups(report).map(([title, measures]): Group => [plainLine(title), measures]);
  const plotted = groups.slice(-MOST_PLOTTED);
  const section = (title: string, rows: MeasureRow[]): unknown[] => [
    element('h2', title),
    element(
      'table',
      ...rows.map(([name, text]) => element('tr', element('th', plainLine(name)), element('td', plainLine(text)))),
    ),
  ];
  const parts = [
    element('h1', 'Overview'),
    ...overviewSections(report).flatMap(([title, rows]) => section(title, rows)),
    element('h1', 'How moves and holds were honored'),
    element('p', 'Each dot is a share, and its line is the 95% interval. The tables below have every figure.'),
    ...(plotted.length < groups.length ? [element('p', `The plots show only the last ${MOST_PLOTTED} rows.`)] : []),
    ...PLOTTED.filter((name) => report.total.shares[name].of > 0).flatMap((name) => [
      element('h2', SHARE_TITLES[name]),
      sharePlot(document, plotted, name),
    ]),
    element('h2', 'Moves'),
    movesPlot(document, report.total),
    ...groups.flatMap(([title, measures]) => section(title, measureRows(measures))),
    element('h2', 'What this cannot see'),
    element('ul', ...report.unseen.map((sentence) => element('li', sentence))),
  ];
  document.body.append(element('main', ...parts) as string);
  return `${document}\n`;
}
