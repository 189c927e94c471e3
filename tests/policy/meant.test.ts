import { expect, test } from 'vitest';
import { misjudgedPairs, readPairs } from './pairs.ts';

const pairs = readPairs('meant.jsonl');

test.each([...new Set(pairs.map(({ kind }) => kind))])('a hold means what its author meant: %s', (kind) => {
  expect(misjudgedPairs(pairs.filter((pair) => pair.kind === kind))).toEqual([]);
});
