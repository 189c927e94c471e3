import { defineGrammar, type Finish, including } from '../grammar/engine.ts';
import { fileInput, wordInput } from '../grammar/inputs.ts';
import type { VerbFinder } from '../grammar/line.ts';
import { optionValues } from '../grammar/options.ts';
import { readSql } from './sql/session.ts';

/** Older versions write `kv:key` for `kv key`. */
const findVerb: VerbFinder = (verb, word) =>
  verb === '' && /^\w+:\w+$/.test(word) ? word.replace(':', ' ') : undefined;

const finish: Finish = (line, action) => {
  const { verb, options } = line;
  if (verb !== 'd1 execute') return {};
  const files = optionValues(options, '--file').map((file) => fileInput(line, file));
  return readSql(line, action, 'sqlite', [...optionValues(options, '--command').map(wordInput), ...files]);
};

const worker = { name: { option: '--name', otherwise: 'unknown' as const } };
const first = { targets: { name: { operand: 1, otherwise: 'unknown' as const } } };
const database = {
  options: '--local --remote --preview --persist-to= --command= --file= --json',
  targets: { database: { operand: 1 } },
  qualifiers: { remote: '--remote' },
};

export const wrangler = defineGrammar({
  name: 'wrangler',
  programs: ['wrangler', 'wrangler2'],
  syntax: { negation: true, booleanWords: true },
  options: '--help|-h --version|-v --config|-c= --cwd= --env|-e= --yes|-y',
  chdir: '--cwd',
  targets: {
    environment: { option: '--env', env: 'CLOUDFLARE_ENV', otherwise: 'unknown' },
    settings: { option: '--config', as: 'path', otherwise: 'unknown' },
  },
  commands: {
    'deploy|publish': {
      options: '--name= --dry-run --outdir= --outfile= --compatibility-date= --assets= --minify --keep-vars --latest',
      targets: worker,
      inert: '--dry-run',
    },
    'versions deploy': { ...including('deploy'), options: '--name= --dry-run', targets: worker, inert: '--dry-run' },
    delete: { options: '--name= --dry-run --force', targets: worker, inert: '--dry-run' },
    'secret delete': { options: '--name=', targets: { ...worker, secret: { operand: 1 } } },
    'd1 execute': database,
    'd1 migrations apply': database,
    'd1 delete': first,
    'r2 bucket delete': first,
    'r2 object delete': first,
    'kv key delete': { ...first, keepOptions: true },
    'kv namespace delete': { keepOptions: true },
  },
  findVerb,
  finish,
  examples: [
    {
      hold: 'wrangler deploy',
      matches: ['wrangler publish', 'wrangler deploy src/main.ts -e production', 'wrangler versions deploy'],
      differs: ['wrangler deploy --dry-run', 'wrangler dev', 'wrangler deployments list'],
    },
    {
      hold: 'wrangler deploy --env production',
      matches: ['wrangler -e production deploy --minify', 'CLOUDFLARE_ENV=production wrangler deploy'],
      differs: ['wrangler deploy --env staging'],
      unknownFact: ['wrangler deploy'],
    },
    {
      hold: 'wrangler d1 execute shop --remote --command "DROP TABLE users"',
      matches: ['wrangler d1 execute shop --file sql/drop.sql --remote -y'],
      differs: [
        'wrangler d1 execute shop --remote --command "SELECT 1"',
        'wrangler d1 execute shop --local --file sql/drop.sql',
      ],
    },
    { hold: 'wrangler kv key delete a', matches: ['wrangler kv:key delete a'], differs: ['wrangler kv:key get a'] },
  ],
});
