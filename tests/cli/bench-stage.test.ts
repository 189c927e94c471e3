import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Stage } from '../../bench/stage.ts';

it('fails a benchmark when something that it started cannot be ended, and still ends the rest', async () => {
  const roots = [];
  const benchmark = Stage.using(async (stage) => {
    const [first, last] = [stage.another(), stage.another()];
    roots.push(stage.root, first.root, last.root);
    last.atEnd(() => Promise.reject(new Error('the server did not stop')));
  });
  await expect(benchmark).rejects.toThrow('the server did not stop');
  expect(roots.filter(existsSync)).toEqual([]);
});
