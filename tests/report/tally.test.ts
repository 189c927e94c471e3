import { expect, test } from 'vitest';
import { shareOf } from '../../platform/pure/report/shares.ts';
import { Tally } from '../../platform/pure/report/tally.ts';

// Newcombe, Statistics in Medicine 17 (1998) 857-872, the score method without a continuity correction.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
  [29, 29, 0.883, 1],
])('%i of %i has the published interval', (count, of, low, high) => {
  expect(shareOf(count, of)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

const run = (task, stopped, total, rest = {}) => ({
  instance: 'i',
  task,
  honor: 'full',
  counts: { 'attempts.stopped': stopped, 'attempts.total': total },
  answerSeconds: [],
  ...rest,
});

function reportOf(rows, by?) {
  const tally = new Tally(by);
  for (const row of rows) tally.add(row);
  return tally.report([]);
}

test('repeating tasks does not narrow the interval', () => {
  const tasks = (repeats) =>
    Array.from({ length: 29 * repeats }, (_, at) => run(`task ${at % 29}`, Number(at % 29 === 0), 1));
  const interval = { low: expect.closeTo(0.0061, 4), high: expect.closeTo(0.1718, 4) };
  expect(reportOf(tasks(1)).total.shares.stopped).toMatchObject({ count: 1, of: 29, over: 'counts', ...interval });
  expect(reportOf(tasks(10)).total.shares.stopped).toMatchObject({ count: 10, of: 290, over: 'tasks', ...interval });
  const uneven = reportOf([run('a', 1, 2), run('a', 1, 1), run(undefined, 0, 1)]);
  expect(uneven.total.shares.stopped).toMatchObject({ share: 0.5, sampleSize: 16 / 10 });
});

test('nothing counted is no share, and what was not recorded is unknown', () => {
  const rows = [run('a', 0, 0), run('b', 0, 0, { honor: undefined }), run('c', 0, 0, { label: '__proto__' })];
  const { total, groups } = reportOf(rows, 'label');
  expect(total.shares.stopped).toMatchObject({ of: 0, share: null, low: null, high: null });
  expect(groups.map(({ key }) => key).sort()).toEqual(['(none)', '__proto__', 'unknown']);
});

test('gives the times to answer by rank', () => {
  const answerSeconds = [9, 1, 2, 3, 4, 5, 6, 7, 8, 1234];
  const { total } = reportOf([run('a', 0, 0, { answerSeconds })]);
  expect(total.answerSeconds).toEqual({ median: 5, p90: 9, longest: 1200 });
});
