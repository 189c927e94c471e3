import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { splitWords } from '../../cli/id-or-text.ts';
import { shellLine } from '../../platform/pure/quote.ts';
import { parseDuration, parseMoment } from '../../ui/times.ts';
import { wrapAll } from '../../ui/wrap.ts';

describe('an id or a text', () => {
  const known = ['a3f09c12aaaaaaaa', '12345678bbbbbbbb'];

  it.each([
    [[], {}],
    [['a3f09c12'], { id: 'a3f09c12' }],
    [['a3f', 'go', 'on'], { id: 'a3f', text: 'go on' }],
    [['1234', 'yes'], { id: '1234', text: 'yes' }],
    [['go', 'on'], { text: 'go on' }],
    [['add', 'a', 'test'], { text: 'add a test' }],
    [['8080', 'is', 'free'], { text: '8080 is free' }],
    [['a good idea'], { text: 'a good idea' }],
    [['deadbeef', 'yes'], { id: 'deadbeef', text: 'yes' }],
    [['0000'], { id: '0000' }],
    [['nosuch', 'go on'], { id: 'nosuch', text: 'go on' }],
    [['', 'yes'], { id: '', text: 'yes' }],
    [['a', 'good', 'idea'], undefined],
  ])('reads %j as %j', (words, expected) => {
    expect(splitWords(words, known, false)).toEqual(expected);
  });

  it.each(['1', 'a', 'c0ffee42'])('takes the lone answer %s as text', (word) => {
    expect(splitWords([word], known, true)).toEqual({ text: word });
  });

  it('never drops a word', () => {
    const words = fc.array(fc.oneof(fc.string(), fc.stringMatching(/^[0-9a-f]{1,9}$/)), { minLength: 1 });
    const keepsAll = (given, needsText) => {
      const split = splitWords(given, known, needsText);
      return !split || [split.id, split.text].filter((part) => part !== undefined).join(' ') === given.join(' ');
    };
    fc.assert(fc.property(words, fc.boolean(), keepsAll), { seed: 1 });
  });
});

describe('times', () => {
  it('adds up the parts of a duration', () => {
    const texts = ['0', '250ms', '90s', '1h30m', '1.5d', '2w'];
    expect(texts.map((text) => parseDuration('--for', text))).toEqual([0, 250, 9e4, 54e5, 1296e5, 12096e5]);
  });

  it.each(['', '10', '-5m', '5 m', '5x', 'm', '1e9d', '99999999d'])('refuses the duration %j', (text) => {
    expect(() => parseDuration('--for', text)).toThrow(/--for cannot use/);
  });

  it('reads dates as local time, and includes a bare day whole', () => {
    expect(parseMoment('--since', '2026-03-01')).toBe(new Date(2026, 2, 1).toISOString());
    expect(parseMoment('--until', '2026-03-01')).toBe(new Date(2026, 2, 1, 23, 59, 59, 999).toISOString());
    expect(parseMoment('--since', '2026-03-01 14:30:00+02:00')).toBe('2026-03-01T12:30:00.000Z');
  });

  it.each(['2026-02-30', '2026-13-01', '2026-03-01T25:00', 'yesterday', '5'])('refuses the date %j', (text) => {
    expect(() => parseMoment('--since', text)).toThrow(/--since cannot use/);
  });
});

it('quotes words so that a real shell reads the same ones', () => {
  const words = ['', 'a b', "it's", '$HOME', '*', '~', '#', 'x\ny', '`id`', '\\', 'k=v', '{a,b}', '!'];
  expect(execFileSync('bash', ['-c', shellLine(['printf', '%s|', ...words])], { encoding: 'utf8' })).toBe(
    `${words.join('|')}|`,
  );
});

it('wraps any text to the width, under its lead, and loses nothing', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'long'.repeat(9), ' ', '界', 'é', '\n', '\t'), maxLength: 60 });
  const wrapsWell = (given) => {
    const rows = wrapAll([['lead ', given]], 30);
    expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(30);
    expect(rows.slice(1).filter((row) => !row.startsWith('     '))).toEqual([]);
    expect(rows.join('').replace(/\s/g, '')).toBe(`lead${given.replace(/\s/g, '')}`);
  };
  fc.assert(fc.property(text, wrapsWell), { seed: 1 });
});
