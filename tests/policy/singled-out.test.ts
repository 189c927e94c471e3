import { expect, test } from 'vitest';
import { inEveryTree } from '../../policy/effects/worktrees.ts';
import { misjudgedPairs, readPairs } from './pairs.ts';

const pairs = readPairs('singled-out.jsonl');

test.each([...new Set(pairs.map(({ kind }) => kind))])('a hold is about what its author singled out: %s', (kind) => {
  expect(misjudgedPairs(pairs.filter((pair) => pair.kind === kind))).toEqual([]);
});

test('a path is held in every worktree, unless it singles out another one', () => {
  const heldBy = (path) =>
    inEveryTree({ paths: [{ kind: 'change', path }] }, ['/app', '/a', '/b'], '/a').paths.map((each) => each.path);
  expect(heldBy('/a/src')).toEqual(['/app/src', '/a/src', '/b/src']);
  expect(heldBy('/b')).toEqual(['/b']);
  expect(heldBy('/app/src')).toEqual(['/app/src']);
});
