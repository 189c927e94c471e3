import { isShortFor } from '../../grammar/compare.ts';
import { defineGrammar, type Finish, type Prepare } from '../../grammar/engine.ts';
import type { VerbFinder } from '../../grammar/line.ts';
import type { Rule } from '../../grammar/schema.ts';
import { written } from '../../grammar/words.ts';
import { ADDRESS, ENVIRONMENT, withCommand } from './framework.ts';

const onDatabase = (options: string): Rule => ({
  options: `--database= --force ${options}`,
  targets: { database: { option: '--database', otherwise: 'unknown' } },
});
const PATHS = '--path= --realpath';

/** Sail hands these words to artisan in its container. */
const prepare: Prepare = (call) => {
  if (call.program !== 'sail') return withCommand(call);
  const start = /^(?:php artisan|artisan|art|a|debug) /.exec(`${call.args.slice(0, 2).map(written).join(' ')} `)?.[0];
  return start ? withCommand({ ...call, args: call.args.slice(start.trim().split(' ').length) }) : undefined;
};

const findVerb: VerbFinder = (verb, word, spellings) => {
  const fitting = verb === '' ? [...spellings.keys()].filter((name) => isShortFor(word, name)) : [];
  return fitting.length === 1 ? fitting[0] : undefined;
};

const finish: Finish = (line, action) => {
  if (!line.listed) action.mayBeShort = true;
};

export const laravel = defineGrammar({
  name: 'laravel',
  programs: ['artisan', 'sail'],
  runsProjectCode: true,
  options: '--help|-h --version|-V --quiet|-q --verbose|-v --ansi --no-ansi --no-interaction|-n --env=',
  targets: { environment: { ...ENVIRONMENT, option: '--env', env: 'APP_ENV' }, address: ADDRESS },
  commands: {
    migrate: {
      ...onDatabase(`${PATHS} --schema-path= --pretend --seed --seeder= --step`),
      inert: '--pretend',
      includes: { 'db:seed': '--seed' },
    },
    'migrate:fresh': {
      ...onDatabase(`${PATHS} --drop-views --drop-types --schema-path= --seed --seeder= --step`),
      losesTables: true,
      includes: { 'db:wipe': true, migrate: true, 'db:seed': '--seed' },
    },
    'migrate:refresh': {
      ...onDatabase(`${PATHS} --seed --seeder= --step=`),
      losesTables: '!--step',
      includes: { 'migrate:reset': '!--step', 'migrate:rollback': true, migrate: true, 'db:seed': '--seed' },
    },
    'migrate:reset': {
      ...onDatabase(`${PATHS} --pretend`),
      inert: '--pretend',
      losesTables: true,
      includes: { 'migrate:rollback': true },
    },
    'migrate:rollback': { ...onDatabase(`${PATHS} --pretend --step=`), inert: '--pretend' },
    'migrate:status': onDatabase(PATHS),
    'db:wipe': { ...onDatabase('--drop-views --drop-types'), losesTables: true },
    'db:seed': {
      options: '--class= --database= --force',
      targets: { ...onDatabase('').targets, seeder: { option: '--class', operand: 1, otherwise: 'unknown' } },
    },
  },
  prepare,
  findVerb,
  finish,
  examples: [
    {
      hold: 'artisan migrate:fresh --seed --force',
      matches: [
        'artisan migrate:fresh',
        'artisan -n mi:fr',
        'sail artisan migrate:f',
        'sail php artisan Migrate:Fresh',
      ],
      differs: [
        'artisan migrate',
        'artisan migrate:status',
        'artisan help migrate:fresh',
        'sail up',
        'artisan db:seed',
      ],
      unknownFact: ['artisan db:wipe', 'artisan migrate:refresh', 'artisan migrate:reset'],
    },
    {
      hold: 'artisan migrate --env=production',
      matches: ['APP_ENV=production artisan migrate --force', 'artisan --env production migrate:fresh'],
      differs: ['artisan migrate --env=testing', 'artisan migrate --pretend', 'artisan make:migration a'],
      unknownFact: ['artisan migrate'],
    },
    { hold: 'artisan db:seed', matches: ['artisan migrate --seed'], differs: ['artisan migrate'] },
    {
      hold: 'artisan accounts:purge',
      matches: ['sail artisan accounts:purge --all'],
      differs: ['artisan accounts:list'],
      unknownFact: ['artisan acc:p'],
    },
  ],
});
