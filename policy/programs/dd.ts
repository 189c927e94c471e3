import { defineGrammar, type Prepare } from '../grammar/engine.ts';
import { known, splitPair } from '../grammar/words.ts';

/** Its `key=value` operands are options in all but spelling. */
const prepare: Prepare = (call) => {
  const args = call.args.flatMap((word) => {
    const [key, value] = splitPair(word) ?? [];
    if (value) return key === 'if' || key === 'of' ? [known(`--${key}`), value] : [];
    return word.known && word.text === '--' ? [] : [word];
  });
  return { ...call, args };
};

export const dd = defineGrammar({
  name: 'dd',
  options: '--if= --of=',
  targets: { source: { option: '--if', as: 'path' }, path: { option: '--of', as: 'path', effect: 'write' } },
  prepare,
  finish(line, action) {
    // What is overwritten is lost, whatever takes its place.
    if (line.purpose === 'hold' && action.targets.path) delete action.targets.source;
  },
  examples: [
    {
      hold: 'dd if=/dev/zero of=build/a.o bs=1M',
      matches: ['dd of=to-build/a.o', 'dd count=1 of=x of=./build/a.o if=/dev/urandom'],
      differs: ['dd if=build/a.o of=copy', 'dd if=/dev/zero of=x', 'dd of=build/a.o --help'],
      unknownWord: ['dd "of=$DISK"', 'dd "$OPERAND"'],
    },
  ],
});
