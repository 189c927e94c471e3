import { expect, test } from 'vitest';
import { callsOf, parse, summary } from './support.ts';

const reasons = (text, context = {}) => parse(text, context).unknown.map(({ reason }) => reason);
const nest = (open, close, depth) => `${open.repeat(depth)}rec a${close.repeat(depth)}`;

test('the size limit is 8 MB of bytes', () => {
  const ofSize = (bytes) => `rec a #${'x'.repeat(bytes - 7)}`;
  expect(summary(ofSize(8 * 1024 * 1024))).toBe('a');
  expect(reasons(ofSize(8 * 1024 * 1024 + 1))).toEqual(['the text is over 8 MB']);
  expect(reasons(`#${'é'.repeat(4 * 1024 * 1024)}`)).toEqual(['the text is over 8 MB']);
  expect(reasons(`x=a; ${'x=$x$x; '.repeat(40)}`)).toEqual(['the text is over 8 MB']);
});

test.each(['env ', 'eval ', 'command '])('64 of %j are followed and 65 are not', (wrapper) => {
  expect(summary(nest(wrapper, '', 64))).toBe('a');
  expect(reasons(nest(wrapper, '', 65))).toEqual(['wrappers are nested over 64 deep']);
});

test('64 shells with lists in them are followed', () => {
  let text = 'rec a';
  for (let depth = 0; depth < 64; depth++)
    text = `ls; if true; then ls && sh <<'E${depth}' | cat\n${text}\nE${depth}\nfi`;
  expect(summary(text)).toBe('a');
});

test.each([' && ', ' || ', ' | ', '; ', '\n', ' & '])('10,000 commands joined by %j are all found', (joint) => {
  const parsed = parse(Array(10_000).fill('rec a').join(joint));
  expect([callsOf(parsed).length, parsed.unknown]).toEqual([10_000, []]);
});

test.each([
  ['( ', ' )'],
  ['{ ', '; }'],
  ['echo $(', ')'],
  ['echo "${x:-', '}"'],
  ['cat <(', ')'],
  ['if a; then ', '; fi'],
  ['echo $((', '))'],
])('%j nested 10,000 deep is opaque', (open, close) => {
  expect(reasons(nest(open, close, 10_000))).toEqual([expect.stringMatching(/nested over \d+ deep/)]);
});

test('a function that calls itself ends', () => {
  expect(summary('f() { f | f & }; f; rec a')).toBe('a; opaque');
});

test.each(["eval 'f() { rec a; }'", '. ./f.sh'])('a loop that defines a function with %j settles', (define) => {
  expect(summary(`while make; do ${define}; f; done`, { readFile: () => 'f() { rec a; }' })).toBe('?a');
});

test('a one-line heredoc of 80 KB of variables is read', () => {
  expect(summary(`cat <<E\n${'$a '.repeat(27_000)}\nE\nrec a`)).toBe('a');
});

test('work that would never end stops at the deadline, and the next parse is unharmed', () => {
  const endless = `rec a; ${nest('for x in {1..60}; do ', '; done', 8).replace('rec a', 'x=1')}`;
  const parsed = parse(endless, { deadline: undefined });
  expect(parsed).toMatchObject({ timedOut: true, unknown: [{ reason: 'reading the text ran past its deadline' }] });
  for (const time of [0, 5, 20, 50]) parse('a | b && c\n'.repeat(5000), { deadline: performance.now() + time });
  expect(summary('rec a')).toBe('a');
});

test('bytes that are not UTF-8 hide nothing around them', () => {
  const text = Buffer.from('echo \xff\xc3; rec caf\xe9 "\xe2\x82"; r\0ec a', 'latin1').toString();
  expect(summary(`${text}; echo \ud800; rec b`)).toBe("'caf\ufffd' '\ufffd'; a; b");
});
