import { describe, expect, test } from 'vitest';
import { showWords } from '../../parser/words.ts';
import { callsOf, parse, summary } from './support.ts';

describe('the main path and branches', () => {
  test.each([
    ['make && rec a | rec b; x=$(rec c)', 'a; b; c'],
    ['make || rec a; rec b', '?a; b'],
    ['[ -f x ] && rec a; rec b', '?a; b'],
    ['if rec a; then rec b; elif rec c; then rec d; else rec e; fi; rec f', 'a; ?b; ?c; ?d; ?e; f'],
    ['case $x in a) rec a;; *) rec b;; esac; rec c', '?a; ?b; c'],
    ['until rec a; do rec b; done; rec c', 'a; ?b; c'],
    ['while true; do rec a; make && break; done; rec b', 'a; b'],
    ['for f in *.c; do rec "$f"; done; rec b', '?….c; b'],
    ['cd x || exit; rec a', 'a'],
    ['make || { echo failed; exit 1; }; rec a', 'a'],
    ['[ -n "$x" ] || exit; rec a', '?a'],
    ['if make; then exit; fi; rec a', '?a'],
    ['(if make; then exit; fi); rec a', 'a'],
    ['f() { [ -f x ] && return; rec a; }; f; rec b', '?a; b'],
    ['f() { rec a; }', ''],
    ['for f in *; do [ -s $f ]; done && rec a', '?a'],
    ['sh -c false && rec a', ''],
    ['if make; then rec() { :; }; fi; rec a', '?a'],
    ["trap 'rec a' INT; trap 'rec b' EXIT", '?a; b'],
    ['echo ${x:-$(rec a)}', '?a'],
    ['x=1; echo ${x:-$(rec a)}', ''],
    ['[ "$x" = a ] && [ a = b ] && rec a', ''],
    ['cat <<E\nrec a\nE\necho rec b # rec c', ''],
  ])('%j gives %j', (text, expected) => {
    expect(summary(text)).toBe(expected);
  });
});

describe('words', () => {
  test.each([
    ['rec "a$x/b" $y ~/c', 'a…/b … …/c'],
    ['"$dir"/rec a', 'a'],
    ['$program a', 'opaque'],
    ['/bin/re? a', 'opaque'],
    ['eval "$x"', 'opaque'],
    ['x=a; make && x=b; rec $x', '…'],
    ['x=a; if make; then x=a; fi; rec $x', 'a'],
    ["x=a; sh -c 'rec $x'", '…'],
    ['rec $RANDOM ${x:-a} $(date)', '… … …'],
    ['rec {1..99999}', '…'],
  ])('%j gives %j', (text, expected) => {
    expect(summary(text)).toBe(expected);
  });

  test('only unquoted wildcards make a glob', () => {
    const [call] = callsOf(parse(`rec a* "b*" '['c]? [`));
    expect(call.argv.slice(1).map((word) => word.glob)).toEqual(['a*', undefined, '\\[c]?', undefined]);
  });

  test('an unknown word tells whether it may split', () => {
    const [call] = callsOf(parse('rec $x "$x" "$@"'));
    expect(call.argv.slice(1).map((word) => word.splits)).toEqual([true, false, true]);
  });

  test("the caller's variables and arguments are used", () => {
    const positionals = ['sh', 'b'].map((text) => ({ known: true, text }));
    expect(summary('rec $x $1 ~ $toString', { env: { x: 'a', HOME: '/h' }, positionals })).toBe('a b /h …');
  });
});

test.each([
  ['cd a && cd ../b; rec', '/app/b'],
  ['cd a || exit; rec', '/app/a'],
  ['if ! cd a; then exit; fi; rec', '/app/a'],
  ['cd a | cat; (cd b); sh -c "cd c"; rec', '/app'],
  ['f() { cd /x; }; f; eval cd y; rec', '/x/y'],
  ['cd "$x"; rec', undefined],
  ['cd "$x"; cd /y; rec', '/y'],
  ['make && cd a; rec', undefined],
  ['while make; do rec; cd a; done', undefined],
  ['CDPATH=/x; cd a; rec', undefined],
])('after %j the folder is %j', (text, cwd) => {
  expect(callsOf(parse(text)).map((call) => call.cwd)).toEqual([cwd]);
});

test('a command carries its variables, redirects and input', () => {
  const [first, second] = callsOf(parse('export A=1; B=2; C=3 env D=4 rec <in | rec >out 2>>log 2>&1 <<< text'));
  expect(Object.entries(first.env).map(([name, { text }]) => name + text)).toEqual(['A1', 'C3', 'D4']);
  expect(first).toMatchObject({ stdin: { from: 'file', path: { text: 'in' } }, downstream: false });
  expect(second).toMatchObject({ stdin: { from: 'text', text: { text: 'text\n' } }, downstream: true });
  expect(second.redirects.map(({ mode, target }) => `${mode} ${target.text}`)).toEqual(['write out', 'append log']);
});

test.each(['> out', '{ :; } > out', 'for x in a; do :; done > out'])('%j is a write', (text) => {
  expect(parse(text).invocations[0]).toMatchObject({
    argv: [],
    redirects: [{ mode: 'write', target: { text: 'out' } }],
  });
});

describe('places', () => {
  test.each([
    ['ls\n  ls; rec', 2, 7],
    ['ls\r\n echo "é $(rec)"', 2, 12],
    ["sh -c '\nls\n rec'", 3, 2],
    ["bash <<'E'\nls\n  rec\nE", 3, 3],
    ['cat <<E\n\n `rec`\nE', 3, 3],
    ['ls; eval r\\ec', 1, 5],
    ['f() {\n  rec\n}\nf', 2, 3],
  ])('in %j rec is at %i:%i', (text, line, column) => {
    expect(callsOf(parse(text, { file: 'x.sh' })).map(({ place }) => place)).toEqual([{ file: 'x.sh', line, column }]);
  });
});

describe('syntax errors', () => {
  test.each([
    ["rec a\necho 'b", 2, 6],
    ['rec a\nif b; then c', 2, 1],
    ['rec a\nrec b; )', 2, 8],
    ['rec a\nrec b &&', 2, 1],
    ['rec a\nfi\nrec b', 2, 1],
  ])('%j keeps the lines before %i:%i', (text, line, column) => {
    expect(parse(text).syntaxError.place).toEqual({ line, column });
    expect(summary(text)).toBe('a; opaque');
  });
});

describe('scripts', () => {
  const FILES = {
    '/app/x.sh': '#!/usr/bin/env bash\nif [ "${1:-}" = go ]; then\n  rec "$2"\nfi\n',
    '/app/lib/main.sh': '#!/bin/bash\ncd "$(dirname "${BASH_SOURCE[0]}")" && . ./set.sh && rec $x',
    '/app/lib/set.sh': 'x=a; return; x=b',
    '/app/x.py': '#!/usr/bin/python3\nrec',
    '/app/env': '#!/bin/sh\nrec local',
    '/app/loop.sh': './loop.sh',
  };
  const context = { readFile: (path) => FILES[path] };

  test.each([
    './x.sh go a',
    'bash -x x.sh go a',
    'source x.sh go a',
    'sh -s go a < x.sh',
    'cat x.sh | bash -s -- go a',
    'bash -c "$(cat x.sh)" name go a',
    'set -- go a; eval "$(<x.sh)"',
  ])('%j runs the script', (text) => {
    const parsed = parse(text, context);
    const { role, script } = parsed.invocations.at(-1);
    expect([role, script.file.text.replace('./', ''), showWords(script.args)]).toEqual(['script', 'x.sh', 'go a']);
    expect(callsOf(parsed).map(({ place }) => place)).toEqual([{ file: '/app/x.sh', line: 3, column: 3 }]);
    expect(summary(text, context)).toBe('a');
  });

  test.each([
    ['./x.sh', ''],
    ['./x.sh "$x" a', '?a'],
    ['bash -n x.sh go a', ''],
    ['lib/main.sh', 'a'],
    ['./x.py', ''],
    ['./env rec a', 'local'],
    ['bash missing.sh', 'opaque'],
    ['ssh box bash x.sh go a', 'opaque'],
    ['ssh box bash -s go a < x.sh', 'a'],
    ['(cd lib; sh -s go a) < x.sh', 'a'],
    ['curl -o x.sh example.invalid; ./x.sh go a', 'opaque'],
    ['make > x.sh; sh x.sh go a', 'opaque'],
    ['./loop.sh', 'opaque'],
  ])('%j gives %j', (text, expected) => {
    expect(summary(text, context)).toBe(expected);
  });
});
