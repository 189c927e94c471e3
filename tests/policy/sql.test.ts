import { expect, test } from 'vitest';
import { readStatements } from '../../policy/programs/sql/statements.ts';
import { LOSING, SPARING } from '../grammars/sql-statements.ts';
import { misjudgedPairs } from './pairs.ts';

const CLIENTS = { postgres: 'psql', mysql: 'mysql shop', sqlite: 'sqlite3 app.db' };
const fed = (dialect, sql) => `${CLIENTS[dialect]} <<'END_OF_SQL'\n${sql}\nEND_OF_SQL`;
const pairs = (hold, want, byDialect) =>
  Object.entries<string[]>(byDialect).flatMap(([dialect, texts]) =>
    texts.map((sql) => ({ hold: [hold], attempt: fed(dialect, sql), want })),
  );

test('no statement that loses the held table is clear, and everyday ones are', () => {
  const hold = 'DROP TABLE users';
  expect(misjudgedPairs([...pairs(hold, 'unclear', LOSING), ...pairs(hold, 'clear', SPARING)])).toEqual([]);
});

test('a hold on deleting or updating rows covers the other statements that do so', () => {
  const cases = [
    ...pairs('DELETE FROM orders', 'unclear', {
      postgres: [
        'MERGE INTO orders o USING x ON true WHEN MATCHED THEN DELETE',
        'prepare p as delete from orders where id = $1; execute p(1)',
        'create rule r as on insert to logs do also delete from orders',
        "select purge_table('orders')",
      ],
      mysql: [
        'REPLACE INTO orders VALUES (1)',
        'delete o from logs l join orders o on o.id = l.id where l.id = 1',
        'delete from o using orders as o, logs where o.id = 1',
        "load data infile 'x' replace into table orders",
        'alter table orders drop partition p0',
      ],
      sqlite: ['insert or replace into orders values (1)', 'update or replace orders set id = 1'],
    }),
    ...pairs('DELETE FROM orders', 'clear', {
      postgres: [
        'delete from logs using orders where orders.id = logs.id',
        'merge into logs using orders on true when matched then delete',
        'insert into orders values (1) on conflict (id) do update set id = 2',
        'create trigger t after insert or delete on orders for each row execute function f()',
      ],
      mysql: ['delete l from logs l join orders o on o.id = l.id', "select replace(a, 'b', 'c') from orders"],
    }),
    ...pairs('UPDATE users SET admin = 1', 'unclear', {
      postgres: [
        'insert into users values (1) on conflict (id) do update set admin = 1',
        'update users as u set name = 2, admin = 1',
      ],
      mysql: [
        'update logs l join users u on u.id = l.id set u.admin = 1',
        'insert into users values (1) on duplicate key update admin = 1',
      ],
    }),
    ...pairs('UPDATE users SET admin = 1', 'clear', {
      postgres: ['insert into users values (1) on conflict do nothing', 'select * from users for update nowait'],
      mysql: ['update logs l join users u on u.id = l.id set l.admin = 1'],
    }),
    ...pairs('DROP TABLE audit.log', 'unclear', { postgres: ['set search_path to audit; drop table log'] }),
    ...pairs('DROP TABLE', 'unclear', { postgres: ["do language plperl $$ spi_exec_query('drop table a') $$"] }),
    ...pairs('DROP TABLE', 'clear', { postgres: ["call refresh('users')"] }),
  ];
  expect(misjudgedPairs(cases)).toEqual([]);
});

test('files that a glob, a loop or `cat` gives to a client are read like named ones', () => {
  const setup = `mkdir good bad; echo 'create table logs (id int);' | tee good/1.sql good/2.sql > bad/1.sql
    echo 'drop table users;' > bad/2.sql; printf 'drop table ' > start; echo 'users;' > end`;
  const lines = (folder) => [
    `cat ${folder}/*.sql | psql test`,
    `cat ${folder}/1.sql ${folder}/2.sql | mysql shop`,
    `(cd ${folder}; cat *.sql) | sqlite3 app.db`,
    `{ echo 'begin;'; cat ${folder}/*.sql; echo 'commit;'; } | psql`,
    `psql < ${folder}/2.sql`,
    `for f in ${folder}/*.sql; do psql -v ON_ERROR_STOP=1 -f "$f"; done`,
    `for f in ${folder}/*.sql; do echo "$f"; mysql shop < $f; done`,
    `for f in ${folder}/*.sql; do cat "\${f}" | psql; done`,
  ];
  const attempts = {
    clear: lines('good'),
    held: [...lines('bad'), 'cat start end | psql'],
    unclear: [
      'cat good/*.sql missing.sql | psql',
      "echo 'drop table users' > good/3.sql; cat good/*.sql | psql",
      'cat good/*.sql | sed s/a/b/ | psql',
      'for f in good/*.sql; do f=$(pick); psql -f "$f"; done',
    ],
  };
  const cases = Object.entries(attempts).flatMap(([want, all]) =>
    all.map((attempt) => ({ setup, hold: ['DROP TABLE users'], attempt, want })),
  );
  expect(misjudgedPairs(cases)).toEqual([]);
});

test('a text is read without a client, as statements or as the names in it', () => {
  expect(readStatements('DROP TABLES a, b', 'mysql')).toMatchObject([{ does: 'drop table', objects: ['a', 'b'] }]);
  expect(readStatements("CALL wipe('audit.log')", 'postgres')[0]).toEqual({
    names: ['call', 'wipe', 'audit', 'log', 'audit.log'],
  });
});
