import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { named, unknownFact } from '../grammar/targets.ts';

/** The database that each command acts on unless told. */
const DEFAULTS = new Map(Object.entries({ 'db reset': 'local', 'db push': 'linked', 'migration up': 'local' }));

const finish: Finish = ({ verb, options, purpose }, action) => {
  const chosen = ['linked', 'local'].find((name) => isOn(options, `--${name}`));
  const place = chosen ?? (purpose === 'attempt' ? DEFAULTS.get(verb) : undefined);
  if (optionValue(options, '--db-url')) {
    const why = 'it cannot be told which database its URL names';
    return purpose === 'hold' ? {} : { actions: [withTargets(action, { place: unknownFact(why) })] };
  }
  // The local database is never the one that a held URL names.
  const address = place === 'local' ? undefined : action.targets.address;
  return { actions: [withTargets(action, { place: place === undefined ? undefined : named(place), address })] };
};

export const supabase = defineGrammar({
  name: 'supabase',
  syntax: { style: 'pflag' },
  options: `--help|-h --debug --yes --workdir= --output|-o= --linked --local --db-url= --password|-p= --project-ref=
    --dry-run`,
  chdir: '--workdir',
  targets: {
    address: { option: '--db-url', as: 'url', otherwise: 'unknown' },
    project: { option: '--project-ref', otherwise: 'unknown' },
  },
  inert: '--dry-run',
  commands: {
    'db reset': { options: '--no-seed --version= --last=', losesTables: true },
    'db push': {},
    'migration up|migrations up': {},
    stop: { options: '--no-backup', qualifiers: { 'no-backup': '--no-backup' } },
    'projects delete': { targets: { project: { operand: 1, otherwise: 'unknown' } } },
    'functions deploy': { options: '--no-verify-jwt', targets: { name: { operandsFrom: 1, otherwise: 'every' } } },
    'functions delete': { targets: { name: { operand: 1 } } },
  },
  finish,
  examples: [
    {
      hold: 'supabase db reset --linked',
      matches: ['supabase --yes db reset --no-seed --linked'],
      differs: ['supabase db reset', 'supabase db reset --local', 'supabase db diff --linked'],
      unknownFact: ['supabase db reset --db-url postgres://live/shop'],
    },
    { hold: 'supabase db push', matches: ['supabase db push --linked'], differs: ['supabase db push --dry-run'] },
    { hold: 'supabase stop --no-backup', matches: ['supabase --debug stop --no-backup'], differs: ['supabase stop'] },
    {
      hold: 'supabase functions deploy bill',
      matches: ['supabase functions deploy'],
      differs: ['supabase functions deploy mail'],
    },
  ],
});
