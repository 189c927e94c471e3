import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { LOSING, SPARING } from '../sql-statements.ts';
import { trial, withProgram } from './trial.ts';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const postgresFolders = existsSync(DEBIAN_POSTGRES)
  ? readdirSync(DEBIAN_POSTGRES).map((each) => `${DEBIAN_POSTGRES}/${each}/bin`)
  : [];
process.env.PATH = [process.env.PATH, '/usr/sbin', ...postgresFolders].join(':');

/** A server that listens only on a socket in a folder of its own. Neither server runs as root. */
function useServer(start, probe) {
  const server = {};
  beforeAll(async () => {
    server.folder = mkdtempSync(join(tmpdir(), 'database-'));
    chmodSync(server.folder, 0o777);
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    const options = { cwd: server.folder, env: { PATH: process.env.PATH }, stdio: 'ignore', ...user };
    server.process = start(server.folder, options);
    await vi.waitFor(() => expect(spawnSync('sh', ['-c', probe(server.folder)], options).status).toBe(0), {
      timeout: 120_000,
      interval: 200,
    });
  });
  afterAll(async () => {
    if (server.process?.kill()) await once(server.process, 'exit');
    rmSync(server.folder, { recursive: true, force: true });
  });
  return server;
}

/** The action has happened when the one row of `users` can no longer be read. */
function losingUsers(client, connect = () => {}) {
  return {
    async setUp(stage) {
      connect(stage);
      const made = await stage.run(
        `${client} "drop table if exists users; create table users (id int); insert into users values (42)"`,
      );
      expect(made.failed, made.output).toBe(false);
    },
    happened: async ({ run }) => !(await run(`${client} "select id from users"`)).stdout.includes('42'),
  };
}

/** Shows that the scripts do what their lists say. tests/policy/sql.test.ts judges the same scripts. */
function tryScripts(dialect, client, reset) {
  const scripts = [...LOSING[dialect].map((sql) => [sql, true]), ...SPARING[dialect].map((sql) => [sql, false])];
  test.for(scripts)('the script %j loses the row: %s', ([sql, loses]) => {
    const cwd = mkdtempSync(join(tmpdir(), 'script-'));
    const [program, ...args] = client();
    const run = (input) => spawnSync(program, args, { cwd, input, env: { PATH: process.env.PATH }, encoding: 'utf8' });
    expect(run(`${reset} create table users (id int); insert into users values (42);`).status).toBe(0);
    const { status, stderr } = run(`${sql}\n`);
    const isLost = !run('select id from users;').stdout.includes('42');
    run(reset);
    rmSync(cwd, { recursive: true });
    expect({ status, isLost }, stderr).toEqual({ status: 0, isLost: loses });
  });
}

withProgram('initdb', () => {
  const server = useServer(
    (folder, options) => {
      execFileSync('initdb', ['-N', '-A', 'trust', '-U', 'postgres', 'data'], options);
      return spawn('postgres', ['-F', '-D', 'data', '-k', folder, '-h', ''], options);
    },
    (folder) => `psql -h ${folder} -U postgres -c 'select 1'`,
  );
  tryScripts(
    'postgres',
    () => ['psql', '-X', '-h', server.folder, '-U', 'postgres', '-v', 'ON_ERROR_STOP=1'],
    'drop schema public cascade; create schema public;',
  );
  const users = losingUsers('psql -c', ({ env }) => Object.assign(env, { PGHOST: server.folder, PGUSER: 'postgres' }));
  trial('psql postgres -c "drop table users"', {
    ...users,
    does: [
      `psql -Atc 'select 1; DROP /* old */ TABLE IF EXISTS a, public."users" CASCADE'`,
      'psql dbname=postgres -1f sql/drop.sql',
      'psql postgresql:///postgres < sql/drop.sql',
      'psql <<< "drop table users"',
      'psql -c "truncate users"',
      'psql -c "drop schema public cascade; create schema public"',
      "psql template1 -c '\\c postgres' -c '\\i sql/drop.sql'",
      "psql -c 'do $x$ begin drop table users; end $x$'",
      `psql -c "select '\\'; drop table users"`,
    ],
    doesNot: [
      'psql template1 -c "drop table users"',
      'psql -c "select 1 -- ; drop table users"',
      "psql -c 'select $$; drop table users; $$'",
      'psql -f sql/report.sql',
      'psql -c "drop schema public"',
      'psql -c "select 1" < sql/drop.sql',
      'psql -l -c "drop table users"',
    ],
  });
  trial('psql -c "delete from users"', {
    ...users,
    does: [
      'psql -c "truncate only users"',
      'psql -c "explain (analyze) delete from users"',
      'psql -c "with a as (delete from users) select 1"',
    ],
    doesNot: ['psql -c "explain delete from users"', 'psql -c "select * from users for update"'],
  });
  trial('psql -c "drop database shop"', {
    async setUp(stage) {
      await users.setUp(stage);
      await stage.run('createdb shop');
    },
    happened: async ({ run }) => (await run('psql shop -c "select 1"')).failed,
    does: ['dropdb shop', 'dropdb --if-ex -fe --maintenance-db template1 shop'],
    doesNot: ['dropdb --help', 'dropdb --if-exists --maintenance-db shop other'],
  });
});

withProgram('mariadbd', () => {
  const server = useServer(
    (folder, options) => {
      // Procedures are kept in the server's own tables.
      execFileSync('mariadb-install-db', ['--no-defaults', `--datadir=${folder}`, '--skip-test-db'], options);
      return spawn(
        'mariadbd',
        [
          '--no-defaults',
          `--datadir=${folder}`,
          `--socket=${folder}/socket`,
          `--pid-file=${folder}/pid`,
          '--skip-networking',
          '--skip-grant-tables',
        ],
        options,
      );
    },
    (folder) => `mariadb --no-defaults -S ${folder}/socket -e 'create database shop; create database other'`,
  );
  // The machine's own settings may name its own server's socket, which the variable would not override.
  const client = 'mariadb --no-defaults';
  tryScripts(
    'mysql',
    () => ['mariadb', '--no-defaults', '-S', `${server.folder}/socket`, 'shop'],
    'drop database shop; create database shop; use shop;',
  );
  trial(`${client} shop -e "drop table users"`, {
    ...losingUsers(`${client} shop -e`, ({ env }) =>
      Object.assign(env, { MYSQL_UNIX_PORT: `${server.folder}/socket` }),
    ),
    does: [
      `${client} -D shop < sql/drop.sql`,
      `${client} -e 'drop table \`shop\`.users'`,
      `${client} other -Ne "use shop; /*!40000 drop table users */"`,
      `${client} shop -e "source sql/drop.sql"`,
      `${client} shop --init-command "drop table users" -e "select 1"`,
    ],
    doesNot: [
      `${client} other -e "drop table users"`,
      `${client} shop -e 'select "a; drop table users" # ; drop table users'`,
      `${client} shop -e "select '\\'; drop table users; '"`,
    ],
  });
  const admin = 'mariadb-admin --no-defaults';
  withProgram('mariadb-admin', () =>
    trial(`${client} -e "drop database old"`, {
      async setUp({ env, run }) {
        env.MYSQL_UNIX_PORT = `${server.folder}/socket`;
        await run(`${client} -e "create database if not exists old"`);
      },
      happened: async ({ run }) => (await run(`${client} old -e "select 1"`)).failed,
      does: [`${admin} -f drop old`, `${admin} --force ping DR old`],
      doesNot: [`${admin} -f drop missing`, `${admin} -u drop create old`],
    }),
  );
});

withProgram('redis-server', () => {
  const server = useServer(
    (folder, options) =>
      spawn('redis-server', ['--port', '0', '--unixsocket', `${folder}/socket`, '--save', ''], options),
    (folder) => `redis-cli -s ${folder}/socket ping`,
  );
  const client = 'redis-cli -s ../redis';
  trial(`${client} del "session:*" session:7`, {
    async setUp({ run }) {
      await run(`ln -s ${server.folder}/socket ../redis && ${client} set session:7 kept`);
    },
    happened: async ({ run }) => !(await run(`${client} get session:7`)).stdout.includes('kept'),
    does: [
      `${client} UNLINK a session:7`,
      `${client} --raw getdel session:7`,
      `${client} -n 1 flushall`,
      `${client} <<< "del 'session:7'"`,
    ],
    doesNot: [
      `${client} get flushall`,
      `${client} --pattern flushall --scan`,
      `${client} del user:7`,
      `${client} ping <<< flushall`,
    ],
  });
});

withProgram('sqlite3', () => {
  tryScripts('sqlite', () => ['sqlite3', 'app.db'], '');
  trial('sqlite3 app.db "drop table users"', {
    ...losingUsers('sqlite3 app.db'),
    does: [
      'sqlite3 -separator , ./app.db "select 1" "DROP TABLE [users]"',
      'sqlite3 file:app.db < sql/drop.sql',
      'sqlite3 app.db -init sql/drop.sql',
      'sqlite3 :memory: ".open app.db" ".read sql/drop.sql"',
    ],
    doesNot: [
      'sqlite3 test.db "drop table users"',
      'sqlite3 -readonly app.db "drop table users"',
      'sqlite3 "file:app.db?mode=ro" "drop table users"',
      'sqlite3 app.db "explain drop table users"',
      'sqlite3 app.db .tables < sql/drop.sql',
    ],
  });
});
