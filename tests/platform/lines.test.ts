import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../platform/lines.ts';

test('only a newline ends a line, wherever the chunks are cut', async () => {
  const line = fc.string({ unit: fc.constantFrom(...'a\r\u0085\u2028\u2029é🙂') });
  const property = fc.asyncProperty(fc.array(line), line, fc.integer({ min: 1, max: 9 }), async (lines, rest, size) => {
    const bytes = Buffer.from([...lines, rest].join('\n'));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    const read = [];
    for await (const each of linesOf(chunks)) read.push(each);
    expect(read).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});
