import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matcherOf, mayMatchBelow, patternsOf, sieveOf } from '../../policy/effects/held-globs.ts';

test.each([
  ['**/*.pem', ['**/*.pem']],
  ['**/secrets/**', ['**/secrets']],
  ['**/*.{pem,key}', ['**/*.pem', '**/*.key', '**/*.*pem,key*']],
  ['*/v[0-9]/?.c', ['*/v*/*.c', '*/v*0-9*/*.c']],
  ['**/!(public).key', ['**/*.key', '**/!*public*.key']],
  ['**', undefined],
  ['**.pem', undefined],
  ['a|*/b', undefined],
  ['{1..3}/*', undefined],
])('%s becomes %j', (glob, patterns) => {
  expect(patternsOf({ kind: 'change', glob })).toEqual(patterns);
});

const PIECES = String.raw`a b é . / / * * ** **/ /** ? [ab] [!a] [^a] [a-c] [.-9] {a,b} {a/b,} {*,.} {**,a} {a} {a..c}
  @(a|b) !(a) +(a|b) *(b) ?(a) (a|b) + ! @ , | ( ) [ ] { } \* \ " $ ^ [[:alpha:]]`.split(/\s+/);
const text = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));

test('patterns and the sieve leave out nothing that their glob matches', () => {
  const names = ['a', 'b', 'c', 'é', '.a', 'ab', 'aa', 'a.b', 'a\nb', '[ab]', '{a}', '*', '+', 'a+', '!', '@a'];
  const paths = [
    ...names,
    ...fc.sample(
      text(
        names.map((name) => `/${name}`),
        4,
      ),
      { seed: 1, numRuns: 150 },
    ),
  ];
  let matches = 0;
  const globs = fc.record({ kind: fc.constantFrom('change', 'content'), glob: text(PIECES, 5) });
  for (const held of fc.sample(globs, { seed: 2, numRuns: 4000 * Number(process.env.FUZZ_SCALE ?? 1) })) {
    const sources = patternsOf(held)?.map((pattern) =>
      pattern
        .replace(/[$^.+]/g, '\\$&')
        .split('/')
        .map((name) => (name === '**' ? '(/[^/]+)*' : `/${name.replaceAll('*', '[^/]*')}`))
        .join(''),
    );
    if (!sources) continue;
    const [isMatch, wide, sieve] = [matcherOf(held), new RegExp(`^(${sources.join('|')})(/|$)`), sieveOf([held])];
    const matched = [held.glob, ...paths].map((path) => path.replace(/^\//, '')).filter((path) => isMatch(path));
    const missed = matched.filter((path) => !wide.test(`/${path}`) || !sieve.test(path));
    expect(missed, JSON.stringify(held)).toEqual([]);
    matches += matched.length;
  }
  expect(matches).toBeGreaterThan(5000);
});

test('a folder may have a match below it wherever its glob leads on', () => {
  const may = (glob, folder) => mayMatchBelow(`/app/${folder}`, { kind: 'change', path: '/app', glob });
  expect(may('keys/**/?', 'keys/old')).toBe(true);
  expect(may('*/prod/*.yml', 'config/prod')).toBe(true);
  expect(may('*/prod/*.yml', 'config/dev')).toBe(false);
  expect(may('keys/**/?', 'src/old')).toBe(false);
});
