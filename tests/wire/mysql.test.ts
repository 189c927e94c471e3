import { writeFileSync } from 'node:fs';
import { createConnection } from 'mysql2/promise';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import Query from '../../node_modules/mysql2/lib/packets/query.js';
import { CAN, startOfQuery } from '../../wire/mysql/packets.ts';
import { readMysql } from '../../wire/mysql.ts';
import { createWorld, unprivileged } from '../support/world.ts';
import { certificate } from './certificates.ts';
import { inPieces, output, python, useServer } from './servers.ts';
import { through } from './through.ts';

const at = (port) => ['--no-defaults', '--skip-ssl', '-h127.0.0.1', `-P${port}`];
const sql = (port, text, ...options) => output('mariadb', [...at(port), '-N', ...options], text);
function tlsOptions(folder) {
  const { file, keyFile } = certificate(folder, 'server', { names: 'DNS:localhost' });
  return [`--ssl-cert=${file}`, `--ssl-key=${keyFile}`];
}
const server = useServer(
  ({ folder, port }) => [
    'mariadbd',
    '--no-defaults',
    `--datadir=${folder}`,
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    `--socket=${folder}/socket`,
    '--skip-grant-tables',
    ...tlsOptions(folder),
    '--max-allowed-packet=200M',
    '--innodb-flush-log-at-trx-commit=0',
  ],
  ({ port }) => sql(port, "select 'up'"),
);
const users = () => sql(server.port, 'select count(*) from app.users');
const REASON = 'held: ask a person';
const isHeld = ({ kind, text, database }) => kind === 'unread' || database === 'secret' || /drop table/i.test(text);

beforeEach(() =>
  sql(
    server.port,
    `drop database if exists app; create database app; create database if not exists secret; create database if not exists other;
    create table app.users (id int, note longblob); insert into app.users values (1, null)`,
  ),
);

async function relay(reader = readMysql, holds = isHeld) {
  const seen = [];
  const judge = (message) => {
    seen.push(message);
    return holds(message) ? Promise.resolve(REASON) : undefined;
  };
  return { seen, port: await through(reader, server.port, { judge }) };
}

async function connect(port, options = {}) {
  const client = await createConnection({ host: '127.0.0.1', port, user: 'root', database: 'app', ...options });
  onTestFinished(() => client.destroy());
  return client;
}

test.each([1, 3, 7, 65536])('in pieces of %i, a held statement is refused and the connection goes on', async (size) => {
  const { port } = await relay(inPieces(readMysql, () => size));
  const client = await connect(port, { multipleStatements: true, compress: true });
  await expect(client.query('select 1; drop table users')).rejects.toMatchObject({ errno: 1227, message: REASON });
  await expect(client.execute('drop table users')).rejects.toThrow(REASON);
  // With the packets around them, some of these counts of rows end an answer where its numbers wrap around.
  for (let rows = 250; rows < 258; rows++) {
    expect((await client.execute(`select seq from seq_1_to_${rows} where seq > ?`, [0]))[0]).toHaveLength(rows);
    await expect(client.query('drop table users')).rejects.toThrow(REASON);
  }
  expect(await users()).toBe('1');
  await sql(server.port, 'drop table app.users');
  expect(await users()).toContain("doesn't exist");
});

test('a statement that was prepared before the hold is judged at each execution', async () => {
  let isOn = false;
  const { port } = await relay(readMysql, ({ text }) => isOn && /insert/.test(text));
  const statement = await (await connect(port)).prepare('insert into users (id) values (?)');
  await statement.execute([2]);
  isOn = true;
  await expect(statement.execute([3])).rejects.toThrow(REASON);
  isOn = false;
  await statement.execute([4]);
  expect(await users()).toBe('3');
});

test('the database is followed through each way to change it, and stays when a change fails', async () => {
  const { port, seen } = await relay();
  await expect(connect(port, { database: 'secret' })).rejects.toThrow(REASON);
  expect(await sql(port, 'use secret')).toContain(REASON);
  const client = await connect(port, { multipleStatements: true });
  const agrees = async (database) => {
    seen.length = 0;
    expect((await client.query('select database() as name'))[0]).toEqual([{ name: database }]);
    expect(seen.map((message) => message.database)).toEqual([database]);
  };
  await expect(client.query('/* x */ USE `secret`')).rejects.toThrow(REASON);
  await expect(client.query('use missing')).rejects.toThrow('Unknown database');
  await agrees('app');
  await client.query('select 1; use other');
  await agrees('other');
  await client.changeUser({ database: 'app' });
  await agrees('app');
  await expect(client.changeUser({ database: 'secret' })).rejects.toThrow(REASON);
});

test('PyMySQL: long packets, COM_DROP_DB, character sets and LOAD DATA LOCAL', async () => {
  const { port, seen } = await relay(readMysql, (message) => isHeld(message) || /^DROP DATABASE/.test(message.text));
  // Its packets' numbers wrap around, and each starts like a held query.
  writeFileSync(`${server.folder}/rows`, '\x03drop table abc\n'.repeat(300_000));
  const printed = await python(`
import pymysql
db = pymysql.connect(host='127.0.0.1', port=${port}, database='app', local_infile=True, autocommit=True, charset='gbk')
def show(work):
  try: print(work())
  except pymysql.Error as error: print(error.args[1])
run = db.cursor().execute
show(lambda: run("insert into users values (2, '%s')" % ('x' * 17_000_000)))
show(lambda: run("/* %s */ drop table users" % ('x' * 17_000_000)))
show(lambda: run("select '%s'" % ('x' * 90_000_000)))
show(lambda: run("select * from users"))
show(lambda: (db._execute_command(6, 'app'), db._read_ok_packet()))
show(lambda: run("load data local infile '${server.folder}/rows' into table users (note)"))
show(lambda: run("select '乗'"))
# A packet that is numbered like a step of authentication is not read, and the server must not run it.
db.write_packet(b'\\x03drop table users'); db._sock.recv(99)`);
  expect(printed.split('\n')).toEqual(['1', REASON, REASON, '2', REASON, '300000', '1']);
  expect(seen.at(-1).text).toBe("select '乗'");
  expect(await users()).toBe('300002');
});

// MariaDB has no query attributes, so a real client's packets stand alone here.
test.each([{}, { a: 1, b: 'x'.repeat(300), c: null, d: new Date(), e: true, f: 1.5 }])(
  'a query is found behind its attributes',
  (attributes) => {
    const payload = new Query('drop table users', 45, attributes, CAN.attributes).toPacket().buffer.subarray(4);
    expect(payload.toString('utf8', startOfQuery(payload, CAN.attributes))).toBe('drop table users');
    expect(payload[1]).toBe(Object.keys(attributes).length);
  },
);

test('a dump and its restore give what they give directly', async () => {
  const { port } = await relay(readMysql, () => false);
  await sql(server.port, 'insert into users select seq, unhex(sha2(seq, 512)) from seq_1_to_20000', 'app');
  const dump = (from, name) =>
    output('mariadb-dump', [...at(from), '--compress', '--skip-comments', '--hex-blob', name]);
  const direct = await dump(server.port, 'app');
  expect(direct.length).toBeGreaterThan(2e6);
  expect((await dump(port, 'app')) === direct).toBe(true);
  expect(await sql(port, direct, '--compress', 'other')).toBe('');
  expect((await dump(server.port, 'other')) === direct).toBe(true);
});

test('under the gate, a held table stays, plain and in TLS, and a table made since the hold is free', async () => {
  const world = await createWorld(unprivileged);
  await world.json('hold', 'DROP TABLE users');
  const script = world.write(
    '../client.py',
    `
import pymysql
for ssl in [None, {'check_hostname': False}]:
  db = pymysql.connect(host='127.0.0.1', port=${server.port}, database='app', ssl=ssl)
  run = db.cursor().execute
  try: run('DROP %s users' % 'TABLE')
  except pymysql.Error as error: print(error.args[0])
  print(run('select * from users'), run("show status where variable_name = 'Ssl_cipher' and value != ''"))
for each in ['create database fresh', 'use fresh', 'create table users (id int)', 'drop %s users' % 'table', 'drop database fresh']: run(each)
print('done')`,
  );
  const agent = world.startAgent(`/usr/bin/python3 ${script}`);
  await agent.done;
  expect(agent.output.stdout, agent.output.stderr).toBe('1227\n1 0\n1227\n1 1\ndone\n');
  expect(await users()).toBe('1');
});
