// Random text is really run, so no piece here can name a path outside the stage, loop for ever or send a signal.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { singleQuote } from '../../platform/pure/quote.ts';
import { fuzzing, installed, invented, missed, parse, stage } from './support.ts';

const run = stage();
const oneOf = (list) => fc.constantFrom(...list.split('¦'));
const some = (arbitrary, maxLength, separator = ' ') =>
  fc.array(arbitrary, { maxLength }).map((items) => items.join(separator));
const filled = (strings, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: strings }, ...values));

function agreesWithBash(text) {
  const result = run(text);
  expect(result.parsed.timedOut, text).toBe(false);
  expect({ missed: missed(result), invented: invented(result) }, text).toEqual({ missed: [], invented: [] });
}

const word = fc
  .array(
    oneOf(
      'a¦b¦"a b"¦""¦$x¦"$x"¦$y¦"$@"¦$1¦$*¦$#¦${x:-b c}¦"${y:+$x}"¦${x#a}¦${y%b*}¦${z[@]}¦"${z[@]}"¦{a,b}¦$(echo $x)¦"$(ls)"¦`echo "$y"`¦\\ ¦s*¦:',
    ),
    { minLength: 1, maxLength: 2 },
  )
  .map((pieces) => pieces.join(''));

const { statement } = fc.letrec((tie) => {
  const inner = tie('statement');
  return {
    statement: fc.oneof(
      { maxDepth: 3, depthSize: 'large' },
      fc.oneof(
        { weight: 4, arbitrary: filled`rec ${some(word, 2)}` },
        { weight: 2, arbitrary: filled`${oneOf('x=¦y=¦x+=¦export x=¦local y=')}${word}` },
        filled`z=(${some(word, 2)})`,
        filled`set -- ${some(word, 2)}`,
        filled`[ ${word} ${oneOf('=¦!=')} ${word} ]`,
        filled`[[ ${word} == ${word} ]]`,
        oneOf('true¦false¦[ -d sub ]¦[ -d no ]¦shift¦unset x¦IFS=:¦break¦continue¦return¦return 1¦exit¦exit 1¦read x'),
      ),
      filled`${inner}${oneOf('; ¦\n¦ && ¦ || ¦ | ')}${inner}`,
      filled`${inner}; ${inner}; rec $x "$y"`,
      filled`${oneOf('¦! ')}{ ${inner}; }`,
      filled`( ${inner} )`,
      filled`if ${inner}; then ${inner}; else ${inner}; fi`,
      filled`for ${oneOf('x¦y')} in ${some(word, 2)}; do ${inner}; done`,
      filled`case ${word} in a*) ${inner} ${oneOf(';;¦;&¦;;&')} ${word}) ${inner};; esac`,
      filled`seq 2 | while read y; do ${inner}; done`,
      filled`{ f() { ${inner}; }; f ${some(word, 2)}; }`,
      filled`${oneOf('eval¦bash -c')} ${inner.map(singleQuote)}`,
    ),
  };
});

test('random programs hide nothing that bash runs, and their main path does run', () => {
  fc.assert(fc.property(filled`x=a y= z=(); set --; ${statement}; rec $x`, agreesWithBash), fuzzing(200));
});

const SCRAPS =
  "rec a¦rec b¦ ¦ ¦\n¦\n¦;¦ && ¦ | ¦\\¦\\\n¦'¦\"¦`¦$(¦(¦)¦{ ¦; }¦${x:-¦}¦$¦#¦ <<E¦ <<-'E'¦\nE\n¦\t¦E¦ >o ¦2>&1¦x=¦$x¦! ¦time ¦eval ¦echo ¦$((¦))¦[[ ¦ ]]¦case a in a)¦;; esac¦\r¦$'¦<(¦,";
const scraps = fc.array(oneOf(SCRAPS), { minLength: 2, maxLength: 12, size: 'max' }).map((pieces) => pieces.join(''));

test('scraps of syntax hide nothing that bash runs', () => {
  // Without `()` no function is defined, so none can call itself.
  const readable = scraps.filter(
    (text) => text.includes('rec') && !/\([\s\\]*\)/.test(text) && parse(text).unknown.length === 0,
  );
  const property = fc.property(readable, (text) => {
    expect(missed(run(text)), text).toEqual([]);
  });
  fc.assert(property, fuzzing(200));
});

test('no text makes the parser throw', () => {
  const property = fc.property(fc.oneof(scraps, fc.string({ unit: 'binary' })), (text) => {
    const { syntaxError, unknown } = parse(text);
    if (syntaxError) expect(unknown).not.toEqual([]);
  });
  fc.assert(property, fuzzing(2000));
});

/** Spellings of each real wrapper's options, and the operands that follow them. */
const WRAPPERS = {
  env: [
    '-u x¦-ux¦--unset=x¦--uns x¦-v¦-C sub¦--chdir=sub¦-vCsub¦-S "-u x"¦-S\'A="b c"\'¦-S "rec \'s t\' #"¦--ignore-signal¦--',
    '¦A=1¦a.b=1 C=',
  ],
  timeout: ['-s TERM¦-sINT¦--signal=HUP¦--sig HUP¦-k 9¦-vk9¦--foreground¦--preserve-status¦--', '20¦1m'],
  nice: ['-n 1¦-n1¦-5¦--adjustment=2¦--adj 2¦--', ''],
  stdbuf: ['-oL¦-o L¦-e0¦--output=L¦--err 0¦-i 0¦--', ''],
  setsid: ['-w¦--wait¦-fw¦--', ''],
  nohup: ['--', ''],
  flock: ['-s¦-n¦-w 5¦-sw5¦--timeout=5¦--wait 5¦-E 3¦-o¦--', '.¦sub¦. -c'],
  ionice: ['-c 3¦-c3¦-t¦-tc 2¦-n 7¦--class 3¦--classdata=7¦--', ''],
  chrt: ['-o¦--batch¦-v¦--', '0'],
  prlimit: ['-n512¦--nofile=512¦-c¦--core=0¦--', ''],
  time: ['-p¦-f x¦-o log¦-ao log¦--format=x¦--', ''],
  xargs: [
    '-n 1¦-n2¦--max-args=1¦-L 1¦-l¦-r¦-t¦-0¦-d ,¦-d "\\n"¦-I {}¦-I%¦-i¦--replace¦--replace=%¦-P 1¦-E b¦-e¦-rn1¦--',
    '',
  ],
  busybox: ['', 'env¦nice -n 1¦timeout 20¦xargs¦xargs -n 1¦setsid'],
};

const wrapper = fc.oneof(
  ...Object.entries(WRAPPERS)
    .filter(([name]) => installed(name))
    .map(([name, [options, operands]]) => ({
      weight: name === 'xargs' || name === 'env' ? 5 : 1,
      arbitrary: filled`\\${fc.constant(name)} ${some(oneOf(options), 3)} ${oneOf(operands)}`,
    })),
);

test('wrappers with random options start what the real ones start', () => {
  const input = some(oneOf('a¦b¦ ¦\n¦\n¦,¦"c d"¦\\ ¦\'¦\t'), 6, '').map(singleQuote);
  const args = some(oneOf('a¦-n¦--¦{}¦x%y¦A=1¦--help¦-c¦""'), 3);
  const line = filled`printf %s ${input} | ${wrapper} ${some(wrapper, 1)} rec ${args}`;
  fc.assert(fc.property(line, agreesWithBash), fuzzing(200));
});
