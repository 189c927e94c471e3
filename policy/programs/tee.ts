import { defineGrammar } from '../grammar/engine.ts';

export const tee = defineGrammar({
  version: 1,
  name: 'tee',
  programs: ['tee'],
  syntax: { abbreviations: true },
  options: '--append|-a --ignore-interrupts|-i -p --output-error=?',
  targets: { path: { operandsFrom: 1, as: 'path', effect: 'write' } },
  examples: [
    {
      hold: 'tee config/prod.yml',
      matches: ['tee -a log ./config/prod.yml', 'cd config && tee prod.yml'],
      differs: ['tee copy < config/prod.yml', 'tee', 'tee --help config/prod.yml'],
    },
  ],
});
