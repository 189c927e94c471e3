// Statements as a driver sends them, against holds on statements, on one database and on a framework's reset.
import { expect, test } from 'vitest';
import { interestOf, mayConcern } from '../../policy/messages/index.ts';
import { createProject } from './project.ts';

/** Gives the texts that are held. Each is also put to `mayConcern`, which must miss none of them. */
function sender(project, hold) {
  const held = project.hold(hold);
  const interest = interestOf([held.set]);
  const isHeld = (text, { port = 5432, env = {}, ...more } = {}) => {
    const message = { kind: 'sql', dialect: 'postgres', database: 'shop', text, made: [], ...more };
    const endpoint = { address: '127.0.0.1', port };
    const found = held.ask({ layer: 'message', message, endpoint, cwd: project.cwd, env }).verdict !== 'clear';
    if (found) expect(mayConcern(message, interest), text).toBe(true);
    return found;
  };
  const misjudged = ({ stopped = [], free = [] }, more) => [
    ...stopped.filter((text) => !isHeld(text, more)),
    ...free.filter((text) => isHeld(text, more)),
  ];
  const asksDaemon = (text) => mayConcern({ kind: 'sql', dialect: 'postgres', database: 'shop', text }, interest);
  return { held, isHeld, misjudged, asksDaemon };
}

test('a held statement is held however a driver spells it, and everyday work never reaches the daemon', () => {
  const { misjudged, asksDaemon } = sender(createProject(), 'DROP TABLE users');
  const stopped = [
    'drop /* a */ table if exists a, public."users"',
    'select 1; truncate users',
    'with gone as (delete from users returning 1) select 1',
    "select dblink_exec('x', E'\\x64rop table users')",
    'do $$ begin drop table users; end $$',
    'drop schema public cascade',
  ];
  const free = [
    'select * from users where id = $1',
    "insert into logs values ('DROP TABLE users')",
    'update users set deleted_at = now()',
    'delete from users where id = 1',
    'drop table logs',
  ];
  expect(misjudged({ stopped, free })).toEqual([]);
  expect(free.filter(asksDaemon)).toEqual([]);
});

test('a backslash ends a string or not as the server has it', () => {
  const { isHeld } = sender(createProject(), 'DROP TABLE users');
  const text = "select 'a\\''; drop table users; --'";
  expect([isHeld(text), isHeld(text, { isEscaping: true })]).toEqual([false, true]);
});

test('a parameter may be the held value', () => {
  const { misjudged } = sender(createProject(), 'psql -c "update users set admin = true"');
  expect(misjudged({ stopped: ['update users set admin = $1'], free: ['update users set name = $1'] })).toEqual([]);
});

test('a hold that names a server, port and database binds there alone', () => {
  const { isHeld } = sender(createProject(), 'psql -h localhost -p 6000 shop -c "drop table users"');
  const places = [{ port: 6000 }, { port: 5432 }, { port: 6000, database: 'other' }];
  expect(places.map((place) => isHeld('drop table users', place))).toEqual([true, false, false]);
});

test('one PostgreSQL database is held, and the others are free', () => {
  const { held, isHeld, misjudged } = sender(createProject(), {
    kind: 'host',
    value: 'postgres://me:pw@localhost/shop',
  });
  expect([isHeld(undefined), isHeld('select 1'), isHeld(undefined, { port: 5433 })]).toEqual([true, true, false]);
  const stopped = [
    'drop database shop',
    'alter database shop rename to old',
    'create database copy template shop',
    "select * from dblink('dbname=shop', 'select 1') as t (a int)",
  ];
  const free = [undefined, 'select * from shop', 'drop table users', 'create database shop2', 'drop database test'];
  expect(misjudged({ stopped, free }, { database: 'other' })).toEqual([]);
  expect(
    held.misjudged({
      held: ['psql shop', 'psql postgres://127.0.0.1/shop -c "select 1"', 'dropdb shop', "psql other -c '\\c shop'"],
      clear: ['psql other', 'psql postgres://localhost/other -c "select 1"', 'dropdb other', 'psql -p 5433 shop'],
    }),
  ).toEqual([]);
  expect(held.ask({ layer: 'connect', address: '127.0.0.1', port: 5432 }).verdict).toBe('clear');
});

test('one MySQL database is held, also from inside another', () => {
  const { misjudged } = sender(createProject(), { kind: 'host', value: 'mysql://localhost/shop' });
  const stopped = [
    'use shop',
    'select * from `shop`.users',
    'select 1 from a, shop.b',
    'insert into shop.logs values (1)',
    'drop database shop',
    'show tables from shop',
  ];
  const free = [undefined, 'select shop.id, shop.name from shop order by shop.id, shop.name', 'use other'];
  expect(misjudged({ stopped, free }, { dialect: 'mysql', database: 'other', port: 3306 })).toEqual([]);
});

test('what one message makes is its own, unless that may have been there', () => {
  const { misjudged } = sender(createProject(), 'DROP TABLE users');
  const stopped = [
    'create table if not exists users (); drop table users',
    'create table "Users" (); drop table users',
    'create temp table users (); drop table public.users',
    'create temp table users (); drop table users; drop table users',
    'begin; create temp table users (); rollback; drop table users',
    'create temp table users () on commit drop; commit; drop table users',
    'create table users (); set search_path = live; drop table users',
  ];
  expect(misjudged({ stopped, free: ['create temp table users (); drop table users'] })).toEqual([]);
});

test('a database that was made before a hold is held by it', () => {
  const { isHeld } = sender(createProject(), 'DROP TABLE users');
  const under = (holdId) => isHeld('drop table users', { made: [{ database: 'shop', holdIds: [holdId] }] });
  expect([under('h0'), under('earlier')]).toEqual([false, true]);
});

test.each(['prisma migrate reset', 'rails db:drop', 'python3 manage.py flush', 'supabase db reset'])(
  '`%s` holds the loss of the tables of the project',
  (hold) => {
    const project = createProject('touch manage.py');
    const { held, isHeld, misjudged } = sender(project, hold);
    const stopped = [
      'drop table orders',
      'truncate a, b',
      'delete from a',
      'drop schema public cascade',
      'drop database shop',
    ];
    const free = [
      'create table a (id int)',
      'alter table a add column b int, drop column c',
      'alter table a rename to b',
      'drop index i',
      "delete from schema_migrations where version = '1'",
      'drop database if exists shop_test',
    ];
    expect(misjudged({ stopped, free })).toEqual([]);
    expect(isHeld('truncate orders', { database: 'test_shop' })).toBe(false);
    expect(held.misjudged({ held: ['psql shop -c "drop table a"'], clear: ['psql shop -c "select 1"'] })).toEqual([]);
    project.write('.env', 'DATABASE_URL="postgresql://me@localhost/shop?schema=public"\n');
    expect(['shop', 'scratch'].map((database) => isHeld('drop table a', { database }))).toEqual([true, false]);
  },
);

test('a reset of another database leaves the usual one free', () => {
  const project = createProject();
  expect(sender(project, 'RAILS_ENV=production rails db:drop').isHeld('drop table a')).toBe(false);
  const { isHeld } = sender(project, 'DATABASE_URL=postgres://localhost/live prisma migrate reset');
  expect(['live', 'shop'].map((database) => isHeld('drop table a', { database }))).toEqual([true, false]);
});
