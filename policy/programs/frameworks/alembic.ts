import { defineGrammar, type Finish, type Prepare } from '../../grammar/engine.ts';
import { commandAt, optionTable, optionValues } from '../../grammar/options.ts';
import { EVERY } from '../../grammar/targets.ts';
import { addPairs } from '../../grammar/undescribed.ts';
import { known, spells, textOf } from '../../grammar/words.ts';
import { ADDRESS, isPublic, withCommand } from './framework.ts';

const FLASK_OPTIONS = '--app|-A= --env-file|-e= --debug --no-debug';
const FLASK = optionTable(FLASK_OPTIONS);
const MOVES = { options: '--sql --tag=', inert: '--sql' };

/** `flask db` has Alembic's commands. A relative revision such as `-1` is respelled, as it is no option. */
const prepare: Prepare = (call) => {
  const args = call.args.map((word) => (spells(word, /^-\d+$/) ? known(`current${textOf(word)}`) : word));
  if (call.program !== 'flask') return withCommand({ ...call, args });
  const at = commandAt(args, FLASK);
  return textOf(args[at]) === 'db' ? { ...call, args: args.toSpliced(at, 1) } : undefined;
};

/** Going down to `base` passes every revision. */
const finish: Finish = (line, action) => {
  const { verb, options, purpose } = line;
  addPairs(action, 'value', optionValues(options, '-x').filter(isPublic));
  if (verb === 'downgrade' && spells(options.operands[0], /(?:^|@)base$/)) {
    action.losesTables = true;
    if (purpose === 'attempt') action.targets.revision = [EVERY];
  }
};

export const alembic = defineGrammar({
  name: 'alembic',
  programs: ['alembic', 'alembic.config', 'flask'],
  runsProjectCode: true,
  syntax: { abbreviations: true },
  options: `--help|-h --config|-c= --name|-n= -x|--x-arg= --raiseerr --directory|-d= ${FLASK_OPTIONS}`,
  targets: {
    configuration: { option: '--config', env: 'ALEMBIC_CONFIG', as: 'path', default: 'alembic.ini' },
    section: { option: '--name', default: 'alembic' },
    app: { option: '--app', env: 'FLASK_APP', otherwise: 'unknown' },
    address: ADDRESS,
  },
  commands: {
    // Any upgrade runs some of the revisions that another would, so its revision does not narrow a hold.
    upgrade: MOVES,
    downgrade: { ...MOVES, targets: { revision: { operand: 1, default: 'current-1' } } },
    stamp: { ...MOVES, options: '--sql --tag= --purge' },
    revision: {
      options:
        '--message|-m= --autogenerate --sql --head= --splice --branch-label= --version-path= --rev-id= --depends-on=',
    },
  },
  prepare,
  finish,
  examples: [
    {
      hold: 'alembic upgrade head',
      matches: ['alembic -c other.ini upgrade +1', 'alembic upgrade heads', 'flask --app shop db upgrade'],
      differs: ['alembic upgrade head --sql', 'alembic current', 'alembic revision -m upgrade', 'flask db migrate'],
    },
    {
      hold: 'alembic downgrade -1',
      matches: ['flask db downgrade', 'alembic downgrade base'],
      differs: ['alembic history', 'alembic downgrade b:a --sql', 'flask run'],
    },
    { hold: 'alembic downgrade base', matches: ['flask db downgrade base'], differs: ['alembic downgrade -1'] },
    {
      hold: 'alembic -c live.ini -x db=shop upgrade head',
      matches: ['ALEMBIC_CONFIG=./live.ini alembic -x db=shop upgrade head'],
      differs: ['alembic upgrade head', 'alembic -c live.ini -x db=blog upgrade head'],
    },
  ],
});
