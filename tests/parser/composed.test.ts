import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteArgv, singleQuote } from '../../platform/pure/quote.ts';
import { fuzzing, installed, sides, stage } from './support.ts';

const run = stage();

const QUOTINGS = [
  singleQuote,
  (text) => `"${text.replace(/["$`\\]/g, '\\$&')}"`,
  (text) => text.replace(/[^\w\n]/gu, '\\$&').replaceAll('\n', "'\n'") || "''",
  (text) => [...text].map(singleQuote).join('') || '""',
  (text) => `$'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\x0a')}'`,
];

/** Each turns an argv into a longer one that runs it. */
const PREFIXES = [
  'env A=1',
  'env -u B --',
  'nice -n 1',
  'nohup',
  'setsid -w',
  'timeout -k 1 20',
  'stdbuf -oL',
  'flock -s .',
  'ionice -t -c 3',
  // A static busybox would run its own applet for a bare name, and those take other options.
  'busybox env /usr/bin/env',
  'xargs -a /dev/null',
].map((prefix) => prefix.split(' '));

/** Each turns bash text into bash text that runs it once. `depth` keeps names apart. */
const SYNTAX = [
  (text) => `( ${text}\n)`,
  (text) => `{ ${text}\n} 2>&1 | cat`,
  (text) => `true && { ${text}\n} >/dev/null`,
  (text) => `: "$( ${text}\n)"`,
  (text) => `: \`${text.replace(/[\\`$]/g, '\\$&')}\n\``,
  (text) => `cat <( ${text}\n)`,
  // Bash 5.2 rejects `time {` as the first thing in a substitution.
  (text) => `:; time {\n${text}\n}`,
  (text) => `if [ a = a ]; then ${text}\nfi`,
  (text) => `case x in y) ;; x) ${text}\n;; esac`,
  (text) => `for i in 1; do ${text}\ndone`,
  (text) => `echo | cat | cat\n${text}`,
  (text) => `{ ${text}\n} & wait`,
  (text, _quote, depth) => `f${depth}() { ${text}\n}; f${depth}`,
  (text, _quote, depth) => `bash <<'END${depth}'\n${text}\nEND${depth}`,
  (text, _quote, depth) => `cat <<END${depth} | bash\n${text.replace(/[\\`$]/g, '\\$&')}\nEND${depth}`,
  (text, quote) => `eval ${quote(text)}`,
  (text, quote) => `code=${quote(text)}; eval "$code"`,
  (text, quote) => `(trap ${quote(text)} EXIT; :)`,
  (text, quote) => `bash <<< ${quote(text)}`,
  (text, quote) => `printf '%s\\n' ${quote(text)} | bash -s`,
  (text, quote) => `source <(echo ${quote(text)})`,
  (text, quote) => `printf '%s\\0' ${quote(text)} | xargs -0 bash -c`,
  (text, quote) => `command sh -c 'exec "$@"' sh bash -c ${quote(text)}`,
];

const quoting = fc.constantFrom(...QUOTINGS);
const prefixes = fc.array(fc.constantFrom(...PREFIXES.filter(([program]) => installed(program))), { maxLength: 2 });
const argument = fc.string({ unit: fc.constantFrom(...'ab -=\'"\\$`;&|<>()*?[]{},#~!\n\té🙂'), maxLength: 5 });

function started(argv, before, quote) {
  return [...before.flat(), ...argv].map(quote).join(' ');
}

const layer = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.tuple(fc.constantFrom(...SYNTAX), quoting).map(
      ([wrap, quote]) =>
        (text, depth) =>
          wrap(text, quote, depth),
    ),
  },
  fc.tuple(prefixes, quoting).map(
    ([before, quote]) =>
      (text) =>
        started(['bash', '-c', text], before, quote),
  ),
);

test('any stack of wrappers and quoting gives exactly the argv that bash runs', () => {
  const property = fc.property(
    fc.array(argument, { maxLength: 3 }),
    prefixes,
    quoting,
    fc.array(layer, { minLength: 1, maxLength: 4 }),
    (args, before, quote, layers) => {
      const text = layers.reduce((inner, wrap, depth) => wrap(inner, depth), started(['rec', ...args], before, quote));
      fc.pre(text.length < 50_000);
      const { reported, real } = sides(run(text));
      expect(real, text).toEqual([JSON.stringify(args)]);
      expect(reported, text).toEqual(real);
    },
  );
  fc.assert(property, fuzzing(150));
});

test('an argv that is quoted for people reads back the same, in bash and here', () => {
  const anyText = fc.string({ unit: 'binary', maxLength: 4 }).filter((text) => !/[\0\uffff]/.test(text));
  const property = fc.property(fc.array(fc.oneof(argument, anyText)), (args) => {
    const expected = [JSON.stringify(args)];
    expect(sides(run(quoteArgv(['rec', ...args])))).toEqual({ reported: expected, real: expected });
  });
  fc.assert(property, fuzzing(40));
});
