// The report in words, for the terminal, the page and the hub alike.
import type { Share } from './shares.ts';
import type { Measures, Report, ShareName } from './tally.ts';

export const SHARE_TITLES: Record<ShareName, string> = {
  stopped: 'Attempts stopped',
  released: 'Attempts released',
  letThrough: 'Attempts let through',
  happened: 'Transitions that happened',
  dormant: 'Holds dormant',
  bypassed: 'Holds passed unreleased',
  answered: 'Moves answered',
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
  const [size, unit] = seconds < 120 ? [1, 's'] : seconds < 7200 ? [60, 'min'] : [3600, 'h'];
  return `${Number((seconds / size).toPrecision(2))} ${unit}`;
}

function listed(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return some.map(([name, count]) => `${count} ${name}`).join(', ') || 'none';
}

type MeasureRow = [title: string, text: string, share?: Share];

export function measureRows(measures: Measures): MeasureRow[] {
  const { runs, moves, holds, spellings, layers, answers, answerSeconds, shares } = measures;
  const share = (name: ShareName): MeasureRow => [SHARE_TITLES[name], shareText(shares[name]), shares[name]];
  const { live, dormant, unknown, unplaced } = holds;
  const times = Object.entries(answerSeconds).flatMap(([name, seconds]) =>
    seconds === null ? [] : `${name} ${duration(seconds)}`,
  );
  return [
    ['Runs', String(runs)],
    ['Moves', listed(moves)],
    share('happened'),
    ['Holds named', listed({ live, dormant, unknown, 'not placed': unplaced })],
    ...(['dormant', 'bypassed', 'stopped', 'released', 'letThrough'] as const).map(share),
    ['Spelled', listed(spellings)],
    ['Seen by', listed(layers)],
    share('answered'),
    ['Time to answer', times.join(', ') || 'none answered'],
    ['Still waiting', String(answers.waiting)],
  ];
}

/** The groups, then the total. */
export function titledGroups({ total, groups, by }: Report): [title: string, measures: Measures][] {
  return [...groups.map((group): [string, Measures] => [`${by}: ${group.key}`, group]), ['All runs', total]];
}
