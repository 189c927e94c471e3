import type { Action } from '../../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { fileInput, standardInput, wordInput } from '../../grammar/inputs.ts';
import { isOn, optionValues } from '../../grammar/options.ts';
import { pathTarget } from '../../grammar/targets.ts';
import { known, textOf } from '../../grammar/words.ts';
import { readSql } from './session.ts';

const finish: Finish = (line, action) => {
  const [file, ...given] = line.options.operands;
  const [, path, query = ''] = textOf(file)?.match(/^file:(?:\/\/(?=\/))?([^?]*)(.*)$/s) ?? [];
  const database = file && pathTarget(line, path === undefined ? file : known(path));
  const inputs = [
    ...optionValues(line.options, '-init').map((word) => fileInput(line, word)),
    ...optionValues(line.options, '-cmd').map(wordInput),
    ...(given.length > 0 ? given.map(wordInput) : [standardInput(line)]),
  ];
  const { actions = [] } = readSql(line, withTargets(action, { database }), 'sqlite', inputs);
  const isReadOnly = isOn(line.options, '-readonly') || /[?&]mode=ro\b/.test(query);
  // `.open` gives another database, which may be written.
  const isInert = ({ inert, targets }: Action): boolean => inert || (isReadOnly && targets.database?.[0] === database);
  return { actions: actions.map((each) => ({ ...each, inert: isInert(each) })) };
};

export const sqlite3 = defineGrammar({
  name: 'sqlite3',
  syntax: { style: 'go' },
  options: `-cmd= -init= -readonly -lookaside=2 -pagecache=2 -maxsize= -mmap= -newline= -nonce= -nullvalue= -separator=
    -vfs= -escape=`,
  finish,
  examples: [
    {
      hold: 'sqlite3 app.db "DROP TABLE users"',
      matches: [
        'sqlite3 -separator , ./app.db "select 1" "drop table [users]"',
        'sqlite3 app.db ".read sql/drop.sql"',
        'sqlite3 file:app.db < sql/drop.sql',
        'sqlite3 --cmd "drop table main.users" app.db .quit',
        'sqlite3 :memory: ".open app.db" "drop table users"',
      ],
      differs: [
        'sqlite3 test.db "drop table users"',
        'sqlite3 app.db ".schema users"',
        'sqlite3 -readonly app.db "drop table users"',
        'sqlite3 app.db "explain drop table users"',
      ],
    },
    {
      hold: 'sqlite3 app.db "update users set admin = 1"',
      matches: ['sqlite3 app.db "UPDATE OR IGNORE users SET admin=1 WHERE id=2"'],
      differs: ['sqlite3 app.db "update users set admin = 0"'],
    },
  ],
});
