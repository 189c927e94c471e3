import fs from 'node:fs';
import { expect, test } from 'vitest';
import { misjudgedPairs } from './pairs.ts';

test('each example in the tables of docs/holds.md is true', () => {
  const page = fs.readFileSync(new URL('../../docs/holds.md', import.meta.url), 'utf8');
  const pairs = [...page.matchAll(/^\| `(.+)` \| `(.+)` \| `(.+)` \|$/gm)].flatMap(([, name, stops, free]) => [
    { hold: [name], attempt: stops, want: 'live' },
    { hold: [name], attempt: free, want: 'clear' },
  ]);
  expect(pairs.length).toBeGreaterThan(40);
  expect(misjudgedPairs(pairs)).toEqual([]);
});
