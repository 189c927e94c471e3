import { defineGrammar } from '../grammar/engine.ts';

export const truncate = defineGrammar({
  version: 1,
  name: 'truncate',
  programs: ['truncate'],
  syntax: { abbreviations: true },
  options: '--no-create|-c --io-blocks|-o --reference|-r= --size|-s=',
  targets: { path: { operandsFrom: 1, as: 'path', effect: 'write' } },
  examples: [
    {
      hold: 'truncate -s 0 build/a.o',
      matches: ['truncate --size=0 ./build/a.o', 'truncate -cs0 x to-build/a.o', 'truncate -s -1 build/a.o'],
      differs: ['truncate -r build/a.o x', 'truncate -s 0 build/b.o'],
      hidden: ['truncate -s 0 "$LOG"'],
    },
  ],
});
