// Rails has a few commands of its own, and hands any other words to Rake as tasks.
import type { Word } from '../../../parser/types.ts';
import type { Grammar, ProgramCall } from '../../grammar/action.ts';
import { addPairs, completed, defineGrammar, type Finish, including } from '../../grammar/engine.ts';
import { optionTable, readOptions } from '../../grammar/options.ts';
import type { Rule } from '../../grammar/schema.ts';
import { known, lookUp, splitPair, startOf, textOf } from '../../grammar/words.ts';
import { ADDRESS, ENVIRONMENT, isPublic, withCommand } from './framework.ts';

const RAKE_OPTIONS = `--help|-h|-H --version|-V --all|-A --backtrace=? --build-all|-B --comments --describe|-D=~
  --directory|-C= --dry-run|-n --execute|-e= --execute-print|-p= --execute-continue|-E= --jobs|-j=? --libdir|-I=
  --multitask|-m --prereqs|-P --quiet|-q --rakefile|-f= --rakelibdir|--rakelib|-R= --require|-r= --silent|-s
  --suppress-backtrace= --tasks|-T=~ --trace|-t --verbose|-v --where|-W=~`;
const RAKE = optionTable(RAKE_OPTIONS);
const SHORT_NAMES = { g: 'generate', d: 'destroy', c: 'console', s: 'server', db: 'dbconsole', r: 'runner', t: 'test' };
const OWN_COMMAND =
  /^(?:generate|destroy|console|server|dbconsole|runner|test|new|plugin|routes|notes|help|(?:credentials|encrypted|secrets):\w+)$/;
const ASSIGNMENT = /^\w+=/;

const losing = (...verbs: string[]): Rule => ({ ...including(...verbs), losesTables: true });

/** Each may end in the name of one database, as `db:migrate:primary` does. */
const DATABASE_TASKS: Record<string, Rule> = {
  'db:create': {},
  'db:drop': losing(),
  'db:purge': losing('db:drop', 'db:create'),
  'db:truncate_all': losing(),
  'db:reset': losing('db:drop', 'db:setup', 'db:create', 'db:schema:load', 'db:seed'),
  'db:setup': losing('db:create', 'db:schema:load', 'db:seed'),
  // It loads the schema and the seeds only into a database that is not there yet.
  'db:prepare': including('db:create', 'db:migrate'),
  'db:schema:load': losing(),
  'db:structure:load': losing('db:schema:load'),
  'db:seed:replant': losing('db:truncate_all', 'db:seed'),
  'db:migrate': { targets: { version: { env: 'VERSION' } } },
  'db:migrate:status': {},
  'db:migrate:reset': losing('db:drop', 'db:create', 'db:migrate'),
  'db:migrate:redo': including('db:rollback', 'db:migrate:down', 'db:migrate:up', 'db:migrate'),
  'db:migrate:up': including('db:migrate'),
  'db:migrate:down': including('db:rollback'),
  'db:forward': including('db:migrate'),
  'db:rollback': including('db:migrate:down'),
};
const onDatabase = (rule: Rule): Rule => ({
  ...rule,
  targets: { database: { operand: 1, otherwise: 'every' }, ...rule.targets },
});

/** `db:migrate VERSION=0` undoes every migration. */
const finishTask: Finish = (line, action) => {
  const [version] = action.targets.version ?? [];
  if (version?.kind !== 'name' || version.value !== '0') return {};
  const rollback = line.purpose === 'hold' ? [] : [{ ...action, verb: 'db:rollback' }];
  return { actions: [{ ...action, losesTables: true }, ...rollback] };
};

const task = defineGrammar({
  name: 'rails',
  programs: ['rails', 'rake'],
  options: RAKE_OPTIONS,
  targets: { environment: { ...ENVIRONMENT, env: ['RAILS_ENV', 'RACK_ENV'] }, address: ADDRESS },
  inert: ['--dry-run', '--tasks', '--describe', '--prereqs', '--where'],
  commands: Object.fromEntries(Object.entries(DATABASE_TASKS).map(([name, rule]) => [name, onDatabase(rule)])),
  finish: finishTask,
  examples: [
    {
      hold: 'rails db:drop',
      matches: [
        'rake db:drop:all',
        'rails db:reset',
        'rake --trace log:clear db:drop db:create',
        'rails db:migrate:reset',
      ],
      differs: [
        'rails db:migrate',
        'rake -T db:drop',
        'rake -n db:drop',
        'rails db:test:prepare',
        'rails g task db:drop',
      ],
      unknownWord: ['rake "$TASK"'],
      unknownFact: ['rails db:schema:load', 'rails db:migrate VERSION=0'],
    },
    { hold: 'rails db:schema:load', matches: ['rails db:setup', 'rake db:reset'], differs: ['rails db:schema:dump'] },
    {
      hold: 'RAILS_ENV=production rails db:migrate',
      matches: ['rake db:migrate:primary RAILS_ENV=production', 'RAILS_ENV=production rails db:prepare'],
      differs: ['rails db:migrate RAILS_ENV=test', 'rails db:migrate:status', 'rails db:migrate:status:primary'],
      unknownFact: ['rails db:migrate'],
    },
    { hold: 'rails db:drop db:create db:migrate', matches: ['rails db:drop'], differs: ['rails db:migrate'] },
    {
      hold: 'rails db:drop:cache',
      matches: ['rails db:drop', 'rails db:drop:all'],
      differs: ['rails db:drop:primary'],
    },
    { hold: 'rake "accounts:*"', matches: ['rails accounts:purge'], differs: ['rails carts:purge'] },
    {
      hold: 'rake accounts:purge SCOPE=all',
      matches: ['rails "accounts:purge[3]" SCOPE=all'],
      differs: ['rake accounts:purge SCOPE=old', 'rake accounts:list'],
    },
    { hold: 'rails console -e production', matches: ['RAILS_ENV=production rails c'], differs: ['rails c -e test'] },
  ],
});

const command = defineGrammar({
  name: 'rails',
  options: '--help|-h --environment|-e=',
  targets: {
    environment: { ...ENVIRONMENT, option: '--environment', env: ['RAILS_ENV', 'RACK_ENV'] },
    address: ADDRESS,
  },
  commands: { help: {} },
  runsProjectCode: true,
  examples: [],
});

/** A task's name, and then its `[arguments]` or its database. */
function taskWords(word: Word): Word[] {
  if (!word.known) return [word];
  const [, name = word.text, given] = /^([^[]+)(\[.*\])$/s.exec(word.text) ?? [];
  const [, stem = '', database] = /^(.*):(\w+)$/.exec(name) ?? [];
  if (!database || lookUp(DATABASE_TASKS, name) || !lookUp(DATABASE_TASKS, stem))
    return (given ? [name, given] : [name]).map(known);
  return (database === 'all' ? [stem] : [stem, database]).map(known);
}

/** Rake puts `NAME=value` words into the environment of every task. */
function withAssignments(call: ProgramCall, pairs: [string, Word][]): ProgramCall {
  const values = pairs.flatMap(([name, value]) => (value.known ? [[name, value.text]] : []));
  return {
    ...call,
    env: { ...call.env, ...Object.fromEntries(values) },
    unknownEnv: [...call.unknownEnv, ...pairs.flatMap(([name, value]) => (value.known ? [] : name))],
    namedEnv: [...(call.namedEnv ?? []), ...pairs.map(([name]) => name)],
  };
}

const read: Grammar['read'] = (call, world, purpose) => {
  if (!withCommand(call)) return undefined;
  const first = textOf(call.args[0]);
  const name = first && (lookUp(SHORT_NAMES, first) ?? first);
  if (call.program === 'rails' && name && OWN_COMMAND.test(name))
    return command.read({ ...call, args: call.args.with(0, known(name)) }, world, purpose);
  const operands = new Set(readOptions(call.args, RAKE).operands);
  const assignments = new Set([...operands].filter((word) => ASSIGNMENT.test(startOf(word))));
  const pairs = [...assignments].map((word) => splitPair(word)).filter((pair) => pair !== undefined);
  const assigned = withAssignments(call, pairs);
  const options = call.args.filter((word) => !operands.has(word));
  const variables = [...assignments].filter(
    (word) => isPublic(word) && !/^(?:RAILS|RACK)_ENV=|^DATABASE_URL=/.test(startOf(word)),
  );
  const actions = [...operands]
    .filter((word) => !assignments.has(word))
    .flatMap(
      (word) => task.read({ ...assigned, args: [...taskWords(word), ...options] }, world, purpose)?.actions ?? [],
    )
    .map((action) => {
      if (lookUp(DATABASE_TASKS, action.verb)) return action;
      addPairs(action, 'variable', variables);
      return completed(action, purpose);
    });
  // A hold on `db:drop db:create db:migrate` is about the loss, and leaves migrating free.
  const losses = purpose === 'hold' ? actions.filter(({ losesTables }) => losesTables) : [];
  const reading = { effects: [], delegations: [], connections: [], runsProjectCode: true };
  return actions.length > 0 ? { ...reading, actions: losses.length > 0 ? losses : actions } : undefined;
};

/** The rule `rails db:*` arrives as `rails db`, since hosts write `:*` for "and whatever follows". */
const readWithNamespace: Grammar['read'] = (call, world, purpose) => {
  const reading = read(call, world, purpose);
  if (!reading || purpose !== 'hold' || textOf(call.args.at(-1)) !== 'db' || call.args.length > 1) return reading;
  const tasks = read({ ...call, args: [known('db:*')] }, world, purpose)?.actions ?? [];
  return { ...reading, actions: [...reading.actions, ...tasks] };
};

export const rails: Grammar = { ...task, read: readWithNamespace };
