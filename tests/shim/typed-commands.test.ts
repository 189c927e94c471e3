import { expect, test } from 'vitest';
import { TypedCommands } from '../../shim/terminal/typed-commands.ts';

function after(...chunks) {
  const typed = new TypedCommands();
  for (const chunk of chunks) typed.feed(Buffer.from(chunk));
  return typed;
}

test.each([
  ['typed', 'at once', ['/new\r']],
  ['typed', 'with a correction', [...'/nex\x7fw \r']],
  ['typed', "with kitty's releases and Num Lock", ['/new', '\x1b[119;1:3u', '\x1b[13;129u']],
  ['typed', 'ahead of a prompt', ['/new\r', 'hello\r']],
  ['perhaps', 'by completion', ['/ne\t\r']],
  ['perhaps', 'from the history', ['\x1b[A', '\r']],
  ['no', 'unsent', ['/new']],
  ['no', 'inside a prompt', ['do not run /new\r']],
  ['no', "in the terminal's reply to a query", ['\x1b]l/new\r\x1b\\']],
])('%s: %s', (seen, _, chunks) => {
  expect(after(...chunks).use(['/new'])).toBe(seen);
});

test('what was typed answers once', () => {
  const typed = after('/new\r');
  expect([typed.use(['/new']), typed.use(['/new'])]).toEqual(['typed', 'no']);
});
