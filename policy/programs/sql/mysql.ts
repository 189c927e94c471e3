import type { Word } from '../../../parser/types.ts';
import type { Action } from '../../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { type Input, standardInput, wordInput } from '../../grammar/inputs.ts';
import { type CommandLine, variable } from '../../grammar/line.ts';
import { optionValue, optionValues } from '../../grammar/options.ts';
import { textOf } from '../../grammar/words.ts';
import { readSql, serverRoles, statementOn } from './session.ts';

function onServer(line: CommandLine, action: Action, database: Word | undefined): Action {
  const { options } = line;
  const server = {
    host: optionValue(options, '--host') ?? variable(line, 'MYSQL_HOST'),
    port: optionValue(options, '--port') ?? variable(line, 'MYSQL_TCP_PORT'),
    database,
  };
  return withTargets(action, serverRoles(line, server, '3306'));
}

const finish: Finish = (line, action) => {
  const { options } = line;
  const database = options.operands[0] ?? optionValue(options, '--database');
  const given = optionValues(options, '--execute').map(wordInput);
  const inputs = [
    ...optionValues(options, '--init-command').map(wordInput),
    ...(given.length > 0 ? given : [standardInput(line)]),
  ];
  return readSql(line, onServer(line, action, database), 'mysql', inputs);
};

export const mysql = defineGrammar({
  name: 'mysql',
  programs: ['mysql', 'mariadb'],
  syntax: { abbreviations: true },
  options: `--help|-?|-I --version|-V --print-defaults --execute|-e= --init-command= --database|-D= --host|-h= --port|-P=
    --user|-u= --password|-p=? --socket|-S= --protocol= --character-sets-dir= --connect-timeout= --default-auth= --tee=
    --default-character-set= --delimiter= --max-allowed-packet= --plugin-dir= --prompt= --select-limit= --ssl --ssl-ca=
    --ssl-cert= --ssl-key= --ssl-mode= --login-path= --pager=? --debug|-#=? --html|-H --table|-t`,
  inert: '--print-defaults',
  finish,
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
});

/** Its operands are a row of commands, each of which may be cut short. */
function adminStatements(words: Word[]): Input[] {
  const inputs: Input[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    const typed = textOf(word)?.toLowerCase();
    const command = typed && ['drop', 'create', 'shutdown', 'kill', 'password'].find((name) => name.startsWith(typed));
    if (command === 'drop' || command === 'create') inputs.push(statementOn(`${command} database`, words[++at], '`'));
    else inputs.push(typed === undefined ? wordInput(word) : { text: command ?? typed });
    if (command === 'kill' || command === 'password') at++;
  }
  return inputs;
}

export const mysqladmin = defineGrammar({
  name: 'mysqladmin',
  family: 'mysql',
  programs: ['mysqladmin', 'mariadb-admin'],
  syntax: { abbreviations: true },
  options: `--help|-? --version|-V --print-defaults --count|-c= --force|-f --host|-h= --password|-p=? --port|-P= --protocol=
    --silent|-s --socket|-S= --sleep|-i= --ssl --ssl-ca= --ssl-cert= --ssl-key= --user|-u= --wait|-w=? --connect-timeout=
    --shutdown-timeout= --default-character-set= --plugin-dir= --default-auth=`,
  inert: '--print-defaults',
  finish(line, action) {
    const { operands } = line.options;
    const database = operands.find((word) => !word.known);
    return readSql(line, onServer(line, action, database), 'mysql', adminStatements(operands));
  },
  examples: [
    {
      hold: 'mysql -e "drop database shop"',
      matches: ['mysqladmin -u root -p -f drop shop', 'mariadb-admin ping DR shop'],
      differs: ['mysqladmin create shop', 'mysqladmin drop test', 'mysqladmin create drop status'],
      unknownWord: ['mysqladmin drop "$NAME"'],
    },
    { hold: 'mysqladmin shutdown', matches: ['mysql -e shutdown'], differs: ['mysqladmin status'] },
  ],
});
