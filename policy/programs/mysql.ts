import type { Action, Reading } from '../grammar/action.ts';
import { defineGrammar, withTargets } from '../grammar/engine.ts';
import { standardInput, wordInput } from '../grammar/inputs.ts';
import { type Line, variable } from '../grammar/line.ts';
import { optionValue, optionValues } from '../grammar/options.ts';
import { readSql, serverRoles } from '../grammar/sql.ts';

function finish(line: Line, action: Action): Partial<Reading> {
  const { options } = line;
  const server = {
    host: optionValue(options, '--host') ?? variable(line, 'MYSQL_HOST'),
    port: optionValue(options, '--port') ?? variable(line, 'MYSQL_TCP_PORT'),
    database: options.operands[0] ?? optionValue(options, '--database'),
  };
  const given = optionValues(options, '--execute').map(wordInput);
  const inputs = [
    ...optionValues(options, '--init-command').map(wordInput),
    ...(given.length > 0 ? given : [standardInput(line)]),
  ];
  return readSql(line, withTargets(action, serverRoles(line, server, '3306')), 'mysql', inputs);
}

export const mysql = defineGrammar(
  {
    version: 1,
    name: 'mysql',
    programs: ['mysql', 'mariadb'],
    syntax: { abbreviations: true },
    options: `--help|-?|-I --version|-V --print-defaults --execute|-e= --init-command= --database|-D= --host|-h= --port|-P=
      --user|-u= --password|-p=? --socket|-S= --protocol= --character-sets-dir= --connect-timeout= --default-auth= --tee=
      --default-character-set= --delimiter= --max-allowed-packet= --plugin-dir= --prompt= --select-limit= --ssl --ssl-ca=
      --ssl-cert= --ssl-key= --ssl-mode= --login-path= --pager=? --debug|-#=? --html|-H --table|-t`,
    inert: '--print-defaults',
    examples: [
      {
        hold: 'mysql shop -e "DROP TABLE users"',
        matches: [
          'mariadb -u root -p shop < sql/drop.sql',
          "mysql -e 'drop table `shop`.`users`'",
          'mysql -Ne "use shop; /*!40000 drop table users */"',
          'mysql -D shop --exec "source sql/drop.sql"',
        ],
        differs: [
          'mysql test -e "drop table users"',
          'mysql shop -e "drop table test.users"',
          `mysql shop -e 'select "a; drop table users" # ; drop table users'`,
        ],
      },
      {
        hold: 'mysql -e "drop database shop"',
        matches: ['mysql shop -e "DROP SCHEMA IF EXISTS shop"'],
        differs: ['mysql -e "drop database test"'],
      },
    ],
  },
  { finish },
);
