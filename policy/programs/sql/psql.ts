import type { Word } from '../../../parser/types.ts';
import type { Action } from '../../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { fileInput, standardInput, wordInput } from '../../grammar/inputs.ts';
import { type CommandLine, variable } from '../../grammar/line.ts';
import { optionValue, optionValues } from '../../grammar/options.ts';
import { parseUrl, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known, textOf, unknown } from '../../grammar/words.ts';
import { readSql, serverRoles, statementOn } from './session.ts';

/** The database's place may hold a URL or `key=value` settings instead. */
function connectionSettings(word: Word | undefined): Map<string, Word> {
  if (!word) return new Map();
  if (!word.known) return new Map(['host', 'port', 'dbname'].map((key) => [key, unknown(word.source)]));
  const url = /^postgres(?:ql)?:\/\//.test(word.text) ? parseUrl(word.text.replace(/\/\/[^/]*@/, '//')) : undefined;
  const pairs = url
    ? [['host', url.hostname], ['port', url.port], ['dbname', url.pathname.slice(1)], ...url.searchParams]
    : Array.from(word.text.matchAll(/\b(\w+) ?= ?'?([^\s']*)/g), (match) => match.slice(1));
  if (pairs.length === 0) pairs.push(['dbname', word.text]);
  return new Map(pairs.flatMap(([key, value]) => (key && value ? [[key, known(value)]] : [])));
}

function onServer(line: CommandLine, action: Action, connection: Word | undefined): Action {
  const { options } = line;
  const settings = connectionSettings(connection);
  const setting = (key: string, name: string): Word | undefined =>
    settings.get(key) ?? optionValue(options, `--${key}`) ?? variable(line, name);
  const user = settings.get('user') ?? optionValue(options, '--username') ?? variable(line, 'PGUSER', 'USER');
  const database =
    settings.get('dbname') ?? variable(line, 'PGDATABASE') ?? (line.purpose === 'hold' ? undefined : user);
  const [host, port] = [setting('host', 'PGHOST'), setting('port', 'PGPORT')];
  const roles = serverRoles(line, { host, port, database }, '5432');
  const service = settings.get('service') ?? variable(line, 'PGSERVICE');
  const doubt = line.purpose === 'attempt' ? unknownFact('its words do not say which database it reaches') : undefined;
  if (service) return withTargets(action, { host: doubt, port: doubt, database: doubt });
  return withTargets(action, { ...roles, database: roles.database ?? doubt });
}

const finish: Finish = (line, given) => {
  const { options } = line;
  const action = onServer(line, given, optionValue(options, '--dbname') ?? options.operands[0]);
  const inputs = options.found.flatMap(({ name, values: [value] }) => {
    if (value && name === '--command') return wordInput(value);
    return value && name === '--file' ? fileInput(line, value) : [];
  });
  const variables = optionValues(options, '--set').flatMap((word) =>
    word.known && line.purpose === 'attempt'
      ? { text: `\\set ${word.text.replace('=', ' ').replace(/[\s\\]/g, ' ')}` }
      : [],
  );
  return readSql(line, action, 'postgres', [...variables, ...(inputs.length > 0 ? inputs : [standardInput(line)])]);
};

export const psql = defineGrammar({
  name: 'psql',
  syntax: { abbreviations: true },
  options: `--help|-? --version|-V --command|-c= --dbname|-d= --file|-f= --list|-l --set|--variable|-v= --log-file|-L=
    --output|-o= --field-separator|-F= --pset|-P= --record-separator|-R= --table-attr|-T= --host|-h= --port|-p=
    --username|-U= --password|-W --csv --html|-H --single-transaction|-1 --no-align|-A --tuples-only|-t --quiet|-q
    --no-psqlrc|-X --no-password|-w --expanded|-x`,
  inert: '--list',
  finish,
  examples: [
    {
      hold: 'psql -c "DROP TABLE users"',
      matches: [
        `psql shop -Atc 'select 1; drop /* old */ table if exists a, public."users" cascade;'`,
        'psql -1 -f sql/drop.sql',
        'psql < sql/drop.sql',
        'psql <<< "drop table users"',
        "psql -c '\\i sql/drop.sql'",
        "psql -c 'do $$ begin drop table users; end $$'",
        'psql "$DATABASE_URL" -c "drop table users"',
      ],
      differs: [
        'psql -c "drop table users_old"',
        'psql -c "drop table audit.users"',
        'psql -c "select 1 -- drop table users"',
        'psql -f sql/report.sql',
        'psql -c "select 1" < sql/drop.sql',
        'psql "$DATABASE_URL" -c "select 1"',
        'psql',
      ],
      unknownWord: ['psql -c "$SQL"', 'psql -f missing.sql'],
    },
    {
      hold: 'psql -h db -d shop -c "delete from orders"',
      matches: [
        'psql postgres://me@DB/shop -c "DELETE FROM orders WHERE id = 1"',
        'psql "host=db dbname=shop" -c "truncate table orders"',
        'PGHOST=db PGDATABASE=shop psql -c "with gone as (delete from orders returning *) select 1"',
        'psql -h db shop -c "explain analyze delete from orders"',
        `psql -h db test -c '\\c shop' -c "delete from orders"`,
      ],
      differs: [
        'psql -h db test -c "delete from orders"',
        'psql shop -c "delete from orders"',
        'psql -h db shop -c "explain delete from orders"',
      ],
      unknownFact: ['psql service=live -c "delete from orders"'],
    },
    {
      hold: 'psql -c "begin; delete from orders where id = 1; commit"',
      matches: ['psql -c "delete from orders where id=1"', 'psql -c "delete from orders"'],
      differs: ['psql -c "begin; delete from orders where id = 2; commit"'],
      unknownFact: ['psql -c "delete from orders where id < 9"'],
    },
    { hold: 'psql -f sql/drop.sql', matches: ['psql -c "drop table users"'], differs: ['psql -f sql/report.sql'] },
    {
      hold: 'psql shop -c "drop table users"',
      matches: [
        'psql shop -c "drop schema public cascade"',
        'psql -c "drop database shop"',
        'psql shop -c "truncate users"',
      ],
      differs: [
        'psql shop -c "drop schema public"',
        'psql shop -c "drop schema audit cascade"',
        'psql shop -c "delete from users where id = 1"',
      ],
    },
    {
      hold: 'psql -c "truncate audit.log"',
      matches: ['psql -c "drop schema audit cascade"', 'psql -c "drop table audit.log"'],
      differs: ['psql -c "drop table log"'],
    },
    { hold: 'psql -c drop', matches: ['psql -c "drop index i"'], differs: ['psql -c "create index i on t (a)"'] },
    { hold: 'psql shop', matches: ['psql -d shop -c "select 1"'], differs: ['psql test', 'psql shop -l'] },
  ],
});

export const dropdb = defineGrammar({
  name: 'dropdb',
  family: 'psql',
  syntax: { abbreviations: true },
  options: `--help|-? --version|-V --echo|-e --force|-f --interactive|-i --if-exists --host|-h= --port|-p= --username|-U=
    --no-password|-w --password|-W --maintenance-db=`,
  finish(line, given) {
    const [name] = line.options.operands;
    const other = known(textOf(name) === 'postgres' ? 'template1' : 'postgres');
    const usual = line.purpose === 'attempt' ? other : undefined;
    const action = onServer(line, given, optionValue(line.options, '--maintenance-db') ?? usual);
    const database = name?.known === false ? unknownWord(name.source) : action.targets.database;
    return readSql(line, withTargets(action, { database }), 'postgres', [statementOn('drop database', name, '"')]);
  },
  examples: [
    {
      hold: 'dropdb -f -h db shop',
      matches: [
        'PGHOST=db dropdb --if-exists shop',
        'psql -h db -c "drop database shop"',
        'psql -h db shop -c "drop schema public cascade"',
      ],
      differs: ['dropdb shop', 'dropdb -h db -U shop test', 'dropdb --help'],
      unknownWord: ['dropdb -h db "$NAME"'],
    },
    { hold: 'psql shop -c "drop table users"', matches: ['dropdb shop'], differs: ['dropdb test'] },
  ],
});
