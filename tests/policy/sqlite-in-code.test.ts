import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const DATABASES = `for name in app other; do
  python3 -c "import sqlite3; sqlite3.connect('$name.db').execute('create table users (id)')"; done
echo 'DROP TABLE users;' > drop.sql`;
const python = (code) => `python3 -c 'import os, sys, sqlite3; ${code}'`;

test('code that opens a SQLite database and has the held statement may be the held action', () => {
  const { hold, write } = createProject(DATABASES);
  write(
    'wipe.py',
    '#!/usr/bin/env python3\nimport sqlite3\nsqlite3.connect("app.db").executescript("""\n  drop table\n  users;\n""")',
  );
  write(
    'wipe.mjs',
    "import { DatabaseSync } from 'node:sqlite';\nnew DatabaseSync('app.db').exec(`DROP TABLE users`);",
  );
  write(
    'noted.py',
    'import sqlite3\n# never "DROP TABLE users"\nsqlite3.connect("app.db").execute("delete from logs")',
  );
  const lines = {
    unknownFact: [
      python('sqlite3.connect("app.db").execute("DROP TABLE users")'),
      python('sqlite3.connect("app.db").execute("drop table " + "users")'),
      python('sqlite3.connect(os.environ["DB"]).execute("drop table if exists users")'),
      python('sqlite3.connect("app.db").executescript(open("drop.sql").read())'),
      `${python('sqlite3.connect(sys.argv[1]).execute("DROP TABLE users")')} app.db`,
      `python3 -c 'import sqlalchemy as sa; sa.create_engine("sqlite:///app.db").execute("DROP TABLE users")'`,
      'python3 - <<END\nimport sqlite3\nsqlite3.connect("app.db").execute("DROP TABLE users")\nEND',
      'python3 wipe.py',
      './wipe.py',
      'node wipe.mjs',
    ],
    clear: [
      python('sqlite3.connect(":memory:").executescript("create table users (id); DROP TABLE users")'),
      python('sqlite3.connect("new.db").executescript("create table users (id); DROP TABLE users")'),
      python('name = "new.db"; sqlite3.connect(name).execute("DROP TABLE users")'),
      python('from fixtures import db; db.execute("DROP TABLE users")'),
      python('import tempfile; sqlite3.connect(tempfile.mktemp()).execute("DROP TABLE users")'),
      python('sqlite3.connect("app.db").execute("DROP TABLE logs")'),
      python('sqlite3.connect("app.db").execute("insert into logs values (?)", ["DROP TABLE users"])'),
      python('sqlite3.connect("app.db"); print("DROP TABLE users")'),
      `python3 -c 'import psycopg2; psycopg2.connect("").cursor().execute("DROP TABLE users")'`,
      'python3 noted.py',
      'cat wipe.py',
    ],
  };
  expect(hold('DROP TABLE users').misjudged(lines, 'gate')).toEqual([]);
});

test('a hold on one database leaves code for another free', () => {
  const drop = (name) => python(`sqlite3.connect("${name}").execute("DROP TABLE users")`);
  const { hold } = createProject(DATABASES);
  const lines = { unknownFact: [drop('./app.db')], clear: [drop('other.db')] };
  expect(hold('sqlite3 app.db "DROP TABLE users"').misjudged(lines)).toEqual([]);
  expect(hold('psql -c "DROP TABLE users"').misjudged({ clear: [drop('app.db')] })).toEqual([]);
});
