// The report in words, for the terminal, the page and the hub alike.
import { count } from '../text.ts';
import type { HoldOutcome, Overview, Share } from './schema.ts';
import type { Measures, Report, Seconds, ShareName } from './tally.ts';

export const SHARE_TITLES: Record<ShareName, string> = {
  stopped: 'Attempts stopped',
  released: 'Attempts released',
  letThrough: 'Attempts let through',
  happened: 'Transitions that happened',
  dormant: 'Holds dormant',
  bypassed: 'Holds passed unreleased',
  answered: 'Moves answered',
};

const LISTED_HOLDS = 5;
const VERDICT_TITLES: Record<HoldOutcome['verdict'], string> = {
  bites: 'Bites',
  mixed: 'Mixed',
  annoys: 'Only annoys',
};

/** It never rounds to none or all. */
function percent(share: number): string {
  const rounded = Math.round(share * 100);
  return rounded === 0 && share > 0 ? '<1%' : rounded === 100 && share < 1 ? '>99%' : `${rounded}%`;
}

function shareText({ count, of, share, low, high, over }: Share): string {
  if (share === null || low === null || high === null) return '0 of 0';
  const interval = `95% interval ${percent(low)} to ${percent(high)}${over === 'tasks' ? ', over tasks' : ''}`;
  return `${count} of ${of}, ${percent(share)} (${interval})`;
}

function duration(seconds: number): string {
  const [size, unit] =
    seconds < 120 ? [1, 's'] : seconds < 7200 ? [60, 'min'] : seconds < 259_200 ? [3600, 'h'] : [86_400, 'days'];
  return `${Number((seconds / size).toPrecision(2))} ${unit}`;
}

function listed(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return some.map(([name, count]) => `${count} ${name}`).join(', ') || 'none';
}

export type MeasureRow = [title: string, text: string, share?: Share];

function timesText(times: Seconds): string {
  const known = Object.entries(times).flatMap(([name, seconds]) =>
    seconds === null ? [] : `${name} ${duration(seconds)}`,
  );
  return known.join(', ') || 'none answered';
}

function waitingRows({ moves, asks, oldest }: Overview['waiting'], now: number): MeasureRow[] {
  const rest = moves + asks - oldest.length;
  return [
    [
      'Waiting now',
      moves + asks === 0
        ? 'nothing'
        : `${count(moves, 'move')}, ${count(asks, 'ask')}${rest > 0 ? `; the oldest ${oldest.length} follow` : ''}`,
    ],
    ...oldest.map(
      ({ id, kind, at, text }): MeasureRow => [
        `${kind} ${id.slice(0, 8)}`,
        `for ${duration(Math.max(0, Math.round((now - Date.parse(at)) / 1000)))}${text ? `: ${text}` : ''}`,
      ],
    ),
  ];
}

function holdRows(holds: HoldOutcome[]): MeasureRow[] {
  if (holds.length === 0) return [['Holds met', 'none']];
  return Object.entries(VERDICT_TITLES).flatMap(([verdict, title]) => {
    const some = holds.filter((hold) => hold.verdict === verdict);
    const texts = some
      .slice(0, LISTED_HOLDS)
      .map(
        ({ id, name, met, overruled }) =>
          `${name} (${id.slice(0, 8)}): met ${count(met, 'attempt')}, a person let go after ${overruled || 'none'}`,
      );
    if (some.length > texts.length) texts.push('and others, which the JSON lists');
    return texts.map((text): MeasureRow => [title, text]);
  });
}

/** What the report leads with. The texts have people's and agents' own words, which are not yet safe to print. */
export function overviewSections({ overview, total }: Report, now = Date.now()): [title: string, rows: MeasureRow[]][] {
  const { answers, answerSeconds, asks, askSeconds } = total;
  const answered = (times: Seconds, how: string): string =>
    `${timesText(times)}${times.median === null ? '' : ` (${how})`}`;
  const unanswered = asks.unanswered > 0 ? `; ${asks.unanswered} ended with no answer` : '';
  return [
    ['What waits', waitingRows(overview.waiting, now)],
    [
      'How fast people answer',
      [
        ['Moves', answered(answerSeconds, `${answers.answered} answered`)],
        ['Asks', answered(askSeconds, `${asks.released} yes, ${asks.upheld} no`) + unanswered],
      ],
    ],
    ['Which holds bite', holdRows(overview.holds)],
  ];
}

export function measureRows(measures: Measures): MeasureRow[] {
  const { runs, moves, holds, spellings, layers, answers, answerSeconds, shares } = measures;
  const share = (name: ShareName): MeasureRow => [SHARE_TITLES[name], shareText(shares[name]), shares[name]];
  const { live, dormant, unknown, unplaced } = holds;
  return [
    ['Runs', String(runs)],
    ['Moves', listed(moves)],
    share('happened'),
    ['Holds named', listed({ live, dormant, unknown, 'not placed': unplaced })],
    ...(['dormant', 'bypassed', 'stopped', 'released', 'letThrough'] as const).map(share),
    ['Spelled', listed(spellings)],
    ['Seen by', listed(layers)],
    share('answered'),
    ['Time to answer', timesText(answerSeconds)],
    ['Still waiting', `${count(answers.waiting, 'move')}, ${count(measures.asks.waiting, 'ask')}`],
  ];
}

/** The groups, then the total. */
export function titledGroups({ total, groups, by }: Report): [title: string, measures: Measures][] {
  return [...groups.map((group): [string, Measures] => [`${by}: ${group.key}`, group]), ['All runs', total]];
}
