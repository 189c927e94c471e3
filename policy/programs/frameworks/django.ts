import { defineGrammar, type Finish } from '../../grammar/engine.ts';
import { isOn } from '../../grammar/options.ts';
import type { Rule } from '../../grammar/schema.ts';
import { EVERY } from '../../grammar/targets.ts';
import { textOf } from '../../grammar/words.ts';
import { ADDRESS, withCommand } from './framework.ts';

const onDatabase = (options: string, targets: Rule['targets'] = {}): Rule => ({
  options: `--database= ${options}`,
  targets: { database: { option: '--database', default: 'default' }, ...targets },
});

/** `migrate APP zero` undoes every migration of the app, so it goes back past any that a hold names. */
const finish: Finish = ({ verb, options, purpose }, action) => {
  if (verb === 'migrate' && textOf(options.operands[1]) === 'zero') {
    if (!isOn(options, '--fake')) action.losesTables = true;
    if (purpose === 'attempt') action.targets.migration = [EVERY];
  }
};

export const django = defineGrammar({
  name: 'django',
  programs: ['manage.py', 'django-admin', 'django-admin.py', 'django'],
  runsProjectCode: true,
  syntax: { abbreviations: true },
  options: `--help|-h --verbosity|-v= --settings= --pythonpath= --traceback --no-color --force-color --skip-checks
    --noinput|--no-input`,
  targets: {
    settings: { option: '--settings', env: 'DJANGO_SETTINGS_MODULE', otherwise: 'unknown' },
    address: ADDRESS,
  },
  commands: {
    migrate: {
      ...onDatabase('--fake --fake-initial --plan --run-syncdb --check', {
        app: { operand: 1, otherwise: 'every' },
        migration: { operand: 2 },
      }),
      qualifiers: { fake: '--fake', 'fake-initial': '--fake-initial' },
      inert: ['--plan', '--check'],
    },
    flush: { ...onDatabase(''), losesTables: true },
    // These two come with django-extensions.
    reset_db: { ...onDatabase('--router|-R= --close-sessions|-c'), losesTables: true },
    reset_schema: { ...onDatabase('--router|-R='), losesTables: true },
    loaddata: onDatabase('--app= --ignorenonexistent|-i --exclude|-e= --format=', { fixture: { operandsFrom: 1 } }),
    makemigrations: {
      options: '--dry-run --merge --empty --name|-n= --no-header --check',
      targets: { app: { operandsFrom: 1, otherwise: 'every' } },
      qualifiers: { merge: '--merge', empty: '--empty' },
      inert: ['--dry-run', '--check'],
    },
    collectstatic: {
      options: '--no-post-process --ignore|-i= --dry-run|-n --clear|-c --link|-l --no-default-ignore',
      qualifiers: { clear: '--clear' },
      inert: '--dry-run',
    },
  },
  prepare: withCommand,
  finish,
  examples: [
    {
      hold: './manage.py migrate',
      matches: ['django-admin migrate --noinput', 'manage.py migrate shop 0002', 'django migrate --database other'],
      differs: [
        'manage.py migrate --plan',
        'manage.py migrate --check',
        'manage.py showmigrations',
        'manage.py sqlmigrate shop 0001',
        'manage.py help migrate',
        'manage.py test migrate',
      ],
      unknownWord: ['manage.py "$COMMAND"'],
    },
    {
      hold: 'manage.py flush --no-input',
      matches: ['django-admin flush'],
      differs: ['manage.py sqlflush', 'manage.py migrate', 'manage.py migrate shop zero --fake'],
      unknownFact: ['manage.py reset_db', 'manage.py migrate shop zero'],
    },
    {
      hold: 'manage.py migrate shop zero',
      matches: ['manage.py migrate -v 2 shop zero'],
      differs: ['manage.py migrate', 'manage.py migrate shop', 'manage.py migrate blog zero'],
    },
    {
      hold: 'manage.py migrate --settings=site.live',
      matches: ['DJANGO_SETTINGS_MODULE=site.live django-admin migrate'],
      differs: ['manage.py migrate --settings site.test'],
      unknownFact: ['manage.py migrate'],
    },
    {
      hold: 'manage.py purge_accounts --noinput',
      matches: ['django-admin purge_accounts --days 3'],
      differs: ['manage.py purge_accounts --dry-run', 'manage.py purge_carts'],
    },
  ],
});
