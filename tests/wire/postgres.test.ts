// PostgreSQL's reader between real clients and a real server, with the real policy as its judge.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { setImmediate as tick } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { interestOf, mayConcern } from '../../policy/messages/index.ts';
import { frame } from '../../wire/postgres/frames.ts';
import { readPostgres } from '../../wire/postgres.ts';
import { createProject } from '../policy/project.ts';
import { servePostgres } from './postgres-server.ts';
import { through } from './through.ts';

const REASON = "not yet'; $$ drop table logs; -- é";
const REFUSED = { code: '42501', message: REASON };
const server = await servePostgres(afterAll);
const run = promisify(execFile);

/** `state.passes` is how many held messages go through. */
function judging(...holds) {
  const project = createProject();
  const state = { passes: 0, asked: 0 };
  const hold = (...specs) => {
    state.held = project.hold(...specs);
    state.interest = interestOf([state.held.set]);
  };
  hold(...holds);
  async function ask(message) {
    state.asked++;
    const endpoint = { address: '127.0.0.1', port: server.port };
    const subject = { layer: 'message', message, endpoint, cwd: project.cwd, env: {}, doubted: ['h0'] };
    return state.held.ask(subject).verdict === 'clear' || state.passes-- > 0 ? undefined : REASON;
  }
  const judge = (message) => (mayConcern(message, state.interest) ? ask(structuredClone(message)) : undefined);
  const reader = (connection) =>
    readPostgres(Object.defineProperty({ ...connection, judge }, 'interest', { get: () => state.interest }));
  return { state, hold, reader };
}

async function relayed(...holds) {
  const { reader, ...rest } = judging(...holds);
  const [database, port] = await Promise.all([server.database(), through(reader, server.port, {})]);
  async function open(name = database.name) {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'app', password: 'pw', database: name });
    await client.on('error', () => {}).connect();
    onTestFinished(() => client.end());
    return client;
  }
  const env = { PATH: '/usr/bin:/bin', ...database.env, PGHOST: '127.0.0.1', PGPORT: `${port}`, PGSSLMODE: 'disable' };
  return { ...rest, database, port, open, sh: (text) => run('bash', ['-ec', text], { env }) };
}

function packet(code, text = '') {
  const bytes = Buffer.concat([Buffer.alloc(8), Buffer.from(text)]);
  bytes.writeInt32BE(bytes.length);
  bytes.writeInt32BE(code, 4);
  return bytes;
}
const startup = (database) => packet(3 << 16, `user\0trusted\0database\0${database}\0\0`);
const query = (text) => frame('Q', text, '\0');
const parse = (text, name = '') => frame('P', `${name}\0${text}\0\0\0`);
const execute = (name = '') => Buffer.concat([frame('B', `\0${name}\0\0\0\0\0\0\0`), frame('E', '\0\0\0\0\0')]);
const SYNC = frame('S');

/** The types of the server's messages after the startup, with each error's code. */
function repliesIn(bytes) {
  const replies = [];
  for (let at = 0; at < bytes.length; at += 1 + bytes.readInt32BE(at + 1)) {
    const type = String.fromCharCode(bytes[at]);
    replies.push(type === 'E' ? /\0C(\w+)/.exec(bytes.toString('latin1', at))[1] : type);
  }
  return replies.slice(replies.indexOf('Z') + 1).join(' ');
}

test('a refusal aborts the transaction, and leaves the connection usable', async () => {
  const { open, database } = await relayed('DROP TABLE users');
  const client = await open();
  await client.query("begin; insert into logs values ('lost')");
  await expect(client.query('drop table users')).rejects.toMatchObject(REFUSED);
  await expect(client.query('select 1')).rejects.toMatchObject({ code: '25P02' });
  await client.query('commit');
  await expect(client.query('delete from users where id <> $1', [5])).resolves.toMatchObject({ rowCount: 1 });
  await expect(client.query({ name: 'a', text: 'truncate users' })).rejects.toMatchObject(REFUSED);
  expect((await client.query('select * from logs')).rows).toEqual([]);
  expect(await database.ask('select * from users')).toEqual([]);
});

test('a pipeline is answered in order, and one pass is one run of a prepared statement', async () => {
  const { port, database, state } = await relayed('psql -c "insert into logs"');
  state.passes = 1;
  const socket = connect(port, '127.0.0.1');
  const twice = [parse("insert into logs values ('a')", 's'), execute('s'), SYNC, execute('s'), execute('s'), SYNC];
  const refused = [parse('select 1'), execute(), parse("insert into logs values ('b')"), execute(), SYNC];
  socket.end(Buffer.concat([startup(database.name), ...twice, ...refused, query('execute s'), query('select 1')]));
  const replies = repliesIn(Buffer.concat(await socket.toArray()));
  expect(replies).toBe('1 2 C Z 2 42501 Z 1 2 D C 42501 Z 42501 Z T D C Z');
  expect(await database.ask('select * from logs')).toEqual([{ line: 'a' }]);
});

test('a statement that was prepared before the hold is held', async () => {
  const { open, hold, database } = await relayed('DROP TABLE other');
  const client = await open();
  const named = { name: 'wipe', text: 'delete from users where id = $1' };
  await client.query({ ...named, values: [9] });
  await client.query('prepare "Gone" as delete from "users"');
  hold('DELETE FROM users');
  await expect(client.query({ ...named, values: [1] })).rejects.toMatchObject(REFUSED);
  await expect(client.query('explain analyze execute "Gone"')).rejects.toMatchObject(REFUSED);
  expect(await database.hasUsers()).toBe(true);
});

test('text is read in the encoding and with the quoting that the server uses', async () => {
  const { port, database, open } = await relayed('DROP TABLE users');
  const client = await open();
  await client.query('set standard_conforming_strings = off');
  await expect(client.query("select 'a\\''; drop table users; --'")).rejects.toMatchObject(REFUSED);
  await expect(client.query("select 'a\\'; drop table users; --'")).resolves.toMatchObject({ rowCount: 1 });

  const socket = connect(port, '127.0.0.1');
  socket.write(packet(3 << 16, `user\0trusted\0database\0${database.name}\0client_encoding\0SJIS\0\0`));
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(chunk));
  await expect.poll(() => Buffer.concat(chunks).includes('Z\0\0\0\x05')).toBe(true);
  // The second byte of this character is that of a backslash.
  socket.end(frame('Q', "select E'", Buffer.from([0x95, 0x5c]), "'; drop table users; --'\0"));
  await once(socket, 'close');
  expect(repliesIn(Buffer.concat(chunks))).toBe('42501 Z');
  expect(await database.hasUsers()).toBe(true);
});

test('what the instance has made is its own, and nothing else is', async () => {
  const { open, database, hold } = await relayed('DROP TABLE users');
  const client = await open();
  const isHeld = (text, on = client) =>
    on.query(text).then(
      () => false,
      ({ code }) => code === '42501',
    );
  const pretences = [
    ['create table if not exists users ()'],
    ['create table users ()'],
    [`create database ${database.name}`],
    ['create table "Users" ()'],
    ['begin', 'create temp table users ()', 'rollback'],
    ['begin', 'create temp table users ()', 'select 1/0', 'commit'],
    ['create temp table users ()', 'discard temp'],
    ['create temp table users ()', 'drop table users'],
    ['create schema other', 'set search_path = other', 'create table users ()', 'reset all'],
    ['create schema brief', 'begin', 'set local search_path = brief', 'create table users ()', 'commit'],
  ];
  for (const texts of pretences) {
    const own = await open();
    for (const text of texts) await own.query(text).catch(() => {});
    expect(await isHeld('drop table users', own), texts.join('; ')).toBe(true);
  }
  await client.query('create temp table users ()');
  expect(await isHeld('drop table users', await open())).toBe(true);
  expect(await isHeld('drop table public.users')).toBe(true);
  expect(await isHeld('drop table users')).toBe(false);

  await client.query('create database mine');
  const mine = await open('mine');
  expect(await isHeld('create table if not exists users (); drop table users', mine)).toBe(false);
  await expect(mine.query('drop database mine')).rejects.toMatchObject({ code: '55006' });
  expect(await isHeld('drop table if exists users', mine)).toBe(false);
  hold('DROP TABLE other', 'DROP TABLE users');
  expect(await isHeld('drop table if exists users', mine)).toBe(true);
  expect(await database.hasUsers()).toBe(true);
});

test('a held database cannot be entered or copied', async () => {
  const { open, sh } = await relayed({ kind: 'host', value: `postgres://localhost:${server.port}/postgres` });
  await expect(open('postgres')).rejects.toMatchObject({ ...REFUSED, severity: 'FATAL' });
  await expect(sh("psql -U trusted replication=true -c 'IDENTIFY_SYSTEM'")).rejects.toThrow('not yet');
  expect((await (await open()).query('select id from users')).rows).toEqual([{ id: 1 }]);
});

test('COPY, function calls, replication commands and cancelling work as they do directly', async () => {
  const { sh, open, port, state } = await relayed('DROP TABLE users');
  const { stdout } = await sh(`
    yes 'drop table users;' | head -n 200000 | psql -qc 'copy logs from stdin'
    psql -Atc 'copy logs to stdout' | wc -l
    psql -qAtc '\\lo_import /etc/passwd' -c 'select count(*) from pg_largeobject_metadata'
    psql -U trusted replication=true -Atc IDENTIFY_SYSTEM | wc -l`);
  expect(stdout).toBe('200000\n1\n1\n');
  const client = await open();
  const sleeping = client.query('select pg_sleep(100)').catch(({ code }) => code);
  await expect.poll(() => server.direct("select 1 from pg_stat_activity where wait_event = 'PgSleep'")).toHaveLength(1);
  const cancel = packet(80877102, '12345678');
  cancel.writeInt32BE(client.processID, 8);
  cancel.writeInt32BE(client.secretKey, 12);
  await connect(port, '127.0.0.1').end(cancel).toArray();
  expect(await sleeping).toBe('57014');
  expect(state.asked).toBe(0);
});

test('a statement past the limit is refused, and the next one runs', async () => {
  const client = await (await relayed('DROP TABLE users')).open();
  await expect(client.query(`select '${'a'.repeat(64 << 20)}'`)).rejects.toMatchObject(REFUSED);
  expect((await client.query(`select length('${'a'.repeat(8 << 20)}')`)).rows).toEqual([{ length: 8 << 20 }]);
});

/** What reaches a server that says only `answer`, and what the client hears, when the client's bytes come in these parts. */
async function feed(reader, parts, answer = '', more = {}) {
  const [sent, heard, said, got] = Array.from({ length: 4 }, () => new PassThrough());
  const client = Duplex.from({ readable: sent, writable: heard }).on('error', () => {});
  const legs = { client, server: Duplex.from({ readable: said, writable: got }).on('error', () => {}) };
  const chunks = { got: [], heard: [] };
  got.on('data', (chunk) => chunks.got.push(chunk)).on('end', () => said.end());
  heard.on('data', (chunk) => chunks.heard.push(chunk));
  said.write(answer);
  const reading = reader({ ...legs, endpoint: { address: '127.0.0.1', port: 1 }, isSecure: false, ...more }).catch(
    () => {},
  );
  for (const part of parts) await tick(sent.write(part));
  sent.end();
  await tick(await reading);
  await tick();
  return { got: Buffer.concat(chunks.got).toString('latin1'), heard: Buffer.concat(chunks.heard).toString() };
}

test('wherever the bytes are split, all but the held ones reach the server unchanged', async () => {
  const { reader } = judging('DROP TABLE users');
  const free = [
    packet(80877104),
    startup('shop'),
    query('select 1'),
    parse('select 2'),
    execute(),
    SYNC,
    frame('d', 'row'),
  ];
  const bytes = Buffer.concat([...free, query('drop table users'), ...free.slice(2)]);
  const expected = Buffer.concat([...free, query('x'.repeat(36)), ...free.slice(2)]).toString('latin1');
  const splits = Array.from(bytes, (_, at) => [bytes.subarray(0, at), bytes.subarray(at)]);
  for (const parts of [...splits, Array.from(bytes, (byte) => Buffer.of(byte))]) {
    const { got } = await feed(reader, parts, 'N');
    expect(got.replace(/agency_hold_refused_\w+/, 'x'.repeat(36))).toBe(expected);
  }
});

test('damaged bytes never hang the reader, or carry a whole held query past it', async () => {
  const { reader } = judging('DROP TABLE users');
  let seed = 25;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (let round = 0; round < 300; round++) {
    const rest = Buffer.concat([parse('select 1', 'a'), execute('a'), SYNC, query('select 2')]);
    for (let count = 0; count < 3; count++) rest[random(rest.length)] = random(256);
    const { got } = await feed(reader, [startup('shop'), query('drop table users'), rest]);
    expect(got).toContain('agency_hold_refused');
    expect(got).not.toContain('drop table users');
  }
});

test('encryption is handed to the relay, or is doubt', async () => {
  const { reader } = judging('DROP TABLE users');
  let secured = 0;
  const secure = async () => void secured++;
  expect(await feed(reader, [packet(80877103)], 'S', { secure })).toMatchObject({ heard: 'S' });
  expect(await feed(reader, [Buffer.alloc(20, 0x16)], '', { secure })).toEqual({ got: '', heard: '' });
  expect(secured).toBe(2);
  expect((await feed(reader, [packet(80877104)], 'G')).heard).toContain(REASON);
});
