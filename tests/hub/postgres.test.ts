// The hub on PostgreSQL as people deploy it: psql's connection strings, PgBouncer, few privileges, and failovers.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, inject, it, onTestFinished, vi } from 'vitest';
import { readConnectionString } from '../../hub/store/connection-string.ts';
import { openPostgres } from '../../hub/store/postgres.ts';
import { findProgram } from '../../platform/files.ts';
import { onServer, type Postgres, startPostgres } from './postgres.ts';
import { holdOn, randomId, SimulatedMachine } from './simulated.ts';
import { codeOf, following, openHub, PROJECT, scratchFolder } from './support.ts';

const PASSWORD = "p@ss w/o:r#d?'\\%é";
const ESCAPED = encodeURIComponent(PASSWORD);
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
let postgres: Postgres;
let folder: string;
let port: number;
let closedPort: number;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Forwards to the socket in `relay.folder`. Connections that `silence` picks stay open and carry nothing more. */
async function startRelay(folder) {
  const links = [];
  const server = net.createServer((near) => {
    const far = net.connect(join(relay.folder, '.s.PGSQL.5432'));
    const link = { near, far, isSilent: false };
    links.push(link);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from
        .on('data', (data) => link.isSilent || to.write(data))
        .on('error', () => {})
        .on('close', () => link.isSilent || to.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const silence = (first = 0) => {
    for (const link of links.slice(first)) link.isSilent = true;
  };
  const relay = { folder, port: server.address().port, silence };
  onTestFinished(() => {
    server.close();
    for (const { near, far } of links) near.destroy() && far.destroy();
  });
  return relay;
}

beforeAll(async () => {
  postgres = await startPostgres();
  ({ folder } = postgres);
  [port, closedPort] = [await freePort(), await freePort()];
  for (const name of ['server', 'other']) {
    const args = `req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout ${name}.key -out ${name}.crt`;
    execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'ignore', ...NOBODY });
  }
  for (const statement of [
    `create role odd login password $$${PASSWORD}$$`,
    `create role raw login password 'a#b?c:d'`,
    'create role plain login',
    'create role localhost login',
    'create database "my hub"',
  ])
    await onServer(folder, statement);
  const rules = ['local all all trust', 'hostssl all odd,raw all scram-sha-256', 'hostssl all localhost all cert'];
  fs.writeFileSync(join(folder, 'data/pg_hba.conf'), [...rules, 'hostnossl all plain all trust', ''].join('\n'));
  await postgres.stop();
  const tls = `-c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -c ssl_ca_file=../other.crt`;
  await postgres.start(port, tls.split(' '));
  const write = (name, text) => fs.writeFileSync(join(folder, name), text, { mode: 0o600 });
  write('pass', `# A comment\n*:*:*:raw:wrong\nlocalhost:${port}:*:odd:${PASSWORD.replace(/[:\\]/g, '\\$&')}\n`);
  write(
    'services',
    `[other]\nuser=raw\n\n[hub]\n# A comment\nhost=localhost\nport=${port}\nuser=plain\ndbname=my hub\n`,
  );
  write('own.key', fs.readFileSync(join(folder, 'other.key')));
});
afterAll(() => postgres.remove());

async function connect(text, env = {}) {
  const database = openPostgres(readConnectionString(text, env));
  onTestFinished(database.close);
  const lost = [];
  await database.listen({ signal() {}, lost: (error) => lost.push(error.message), async found() {} });
  return { ...database, lost };
}

it('connects as psql does, and where psql does not, says why', async () => {
  vi.stubEnv('HOME', scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const odd = `postgres://odd:${ESCAPED}@localhost:${port}/my%20hub`;
  const byAddress = odd.replace('localhost', '127.0.0.1');
  const words = `host=localhost port=${port} dbname='my hub'`;
  const root = `sslrootcert=${folder}/server.crt`;
  const cases = [
    [odd],
    [`${odd}?sslmode=require&connect_timeout=5&keepalives=1&gssencmode=disable`],
    [`${odd}?sslmode=allow`],
    [`${odd}?ssl=true&channel_binding=require`],
    [`${odd}?sslmode=verify-full&${root}`],
    [`${byAddress}?sslmode=verify-ca&${root}`],
    [`${odd}?sslmode=verify-full&hostaddr=127.0.0.1&${root}&options=-c%20search_path%3Dpublic`],
    [`postgresql://raw:a#b?c:d@localhost:${port}/postgres`],
    [`postgres://plain@127.0.0.1:${closedPort},localhost:${port}/postgres?target_session_attrs=read-write`],
    [`postgres://hub@${encodeURIComponent(folder)}:${port}/postgres?sslmode=require`],
    [`postgres:///postgres?host=${folder}&port=${port}&user=hub`],
    [` ${words}  user = odd password='${PASSWORD.replace(/['\\]/g, '\\$&')}' `],
    [`${words} user=odd passfile=${folder}/pass`],
    [`${words} user=localhost sslcert=${folder}/other.crt sslkey=${folder}/own.key`],
    ['service=hub', { PGSERVICEFILE: `${folder}/services`, PGUSER: 'raw' }],
    [
      'postgres://',
      { PGHOST: 'localhost', PGPORT: `${port}`, PGUSER: 'odd', PGPASSWORD: PASSWORD, PGDATABASE: 'my hub' },
    ],
    [`${byAddress}?sslmode=verify-full&${root}`, {}, /name on its certificate/],
    [`${odd}?sslmode=require&sslrootcert=${folder}/other.crt`, {}, /sslrootcert=FILE/],
    [odd, { PGSSLMODE: 'verify-full' }, /sslrootcert=FILE/],
    [`${odd}?sslmode=verify-ca`, {}, /sslrootcert=FILE/],
    [`${odd}?sslmode=disable`, {}, /pg_hba/],
    [`${odd}?sslmode=requir`, {}, /sslmode.*one of/],
    [`${odd}?sslmod=require`, {}, /has sslmod,/],
    [`${words} user=plain channel_binding=require`, {}, /channel binding/],
    [`${words} user=odd`, {}, /asks for a password/],
    [`${words} user=odd password=secret`, {}, /check the user and the password/],
    [`${words} user=odd password='secret`, {}, /no PostgreSQL URL/],
    [`${words} user=plain dbname=none sslmode=disable`, {}, /createdb/],
    [`postgres://odd:secret%@localhost:${port}/postgres`, {}, /%25/],
    [`postgres://localhost:secret/x@localhost:${port}/postgres`, {}, /%2F/],
  ];
  const who = `select concat_ws(' ', user, current_database(), ssl) as who from pg_stat_ssl where pid = pg_backend_pid()`;
  for (const [text, env = {}, refusal] of cases) {
    const { PATH, HOME } = process.env;
    const psql = spawnSync('psql', ['-wXAtc', who, text], { env: { PATH, HOME, ...env }, encoding: 'utf8' });
    expect(psql.status === 0, `${text}: ${psql.stderr}`).toBe(!refusal);
    const ours = await connect(text, env).then(
      async ({ db, close }) => (await sql.raw(who).execute(db).finally(close)).rows[0].who,
      (error) => error.message,
    );
    expect.soft(ours, text).toEqual(refusal ? expect.stringMatching(refusal) : psql.stdout.trim());
    expect(ours).not.toContain('secret');
  }
});

async function newDatabase(where = inject('postgresFolder'), name = `test_${randomId()}`) {
  await onServer(where, `create database ${name}`);
  return name;
}

const hubOn = (database) => openHub({ folder: scratchFolder(), database });
const heldIn = (seen) => Object.values(seen.holds).map(({ value }) => value);
const health = async (hub) => (await fetch(`${hub.localUrl}/healthz`)).status;

async function expectHoldsToSpread(hub) {
  const machine = await hub.machine(`m${randomId()}`);
  const seen = await following(machine);
  await machine.report({ kind: 'hold', holds: [holdOn('make deploy')] });
  await expect.poll(() => heldIn(seen)).toContain('make deploy');
}

it('works behind PgBouncer in session mode, and names transaction mode', async () => {
  const [name, own] = [await newDatabase(), await freePort()];
  const target = `host=${inject('postgresFolder')} dbname=${name} user=hub`;
  const settings = `listen_addr=127.0.0.1\nlisten_port=${own}\nunix_socket_dir=\nauth_type=any`;
  const databases = ['session', 'transaction'].map((mode) => `${mode} = ${target} pool_mode=${mode}\n`).join('');
  fs.writeFileSync(join(folder, 'bouncer.ini'), `[databases]\n${databases}[pgbouncer]\n${settings}\n`);
  const program = findProgram('pgbouncer', `${process.env.PATH}:/usr/sbin`) ?? expect.fail('install pgbouncer');
  const bouncer = spawn(program, ['bouncer.ini'], { cwd: folder, stdio: 'ignore', ...NOBODY });
  onTestFinished(() => void bouncer.kill('SIGKILL'));
  const url = (mode) => `postgres://hub@127.0.0.1:${own}/${mode}?sslmode=disable`;
  await expect.poll(() => codeOf(connect(url('session')))).toBe('ok');
  await expectHoldsToSpread(await hubOn(url('session')));
  await expect(hubOn(url('transaction'))).rejects.toThrow(/transaction mode; set its pool_mode to session/);
});

it('names a missing privilege, and starts once it is granted', async () => {
  const [name, where] = [await newDatabase(), inject('postgresFolder')];
  await onServer(where, `create role ${name} login; revoke create on schema public from public`, name);
  const database = `host=${where} user=${name}`;
  await expect(hubOn(database)).rejects.toThrow(/lacks a privilege.*GRANT USAGE, CREATE ON SCHEMA public/);
  await onServer(where, `grant usage, create on schema public to ${name}`, name);
  await expectHoldsToSpread(await hubOn(database));
});

it('comes back after a silent failover, with the holds that it missed', async () => {
  const [name, relay] = [await newDatabase(), await startRelay(inject('postgresFolder'))];
  const hub = await hubOn(`postgres://hub@127.0.0.1:${relay.port}/${name}?sslmode=disable`);
  const other = await hubOn(`host=${relay.folder} user=hub dbname=${name}`);
  const [near, far] = [await hub.machine('near'), await other.machine('far')];
  const before = await following(near);
  relay.silence();
  const crowd = Promise.all(Array.from({ length: 20 }, () => health(hub)));
  await far.report({ kind: 'hold', holds: [holdOn('git push')] });
  await expect.poll(() => before.isOpen).toBe(false);
  await expect.poll(() => health(hub)).toBe(200);
  expect(await crowd).toContain(503);
  expect([heldIn(before), heldIn(await following(near))]).toEqual([[], ['git push']]);
  await expectHoldsToSpread(hub);
});

it('gives up a query whose connection alone is silent, and not one that is only slow', async () => {
  const relay = await startRelay(inject('postgresFolder'));
  const cut = await connect(`postgres://hub@127.0.0.1:${relay.port}/postgres?sslmode=disable`);
  const slow = await connect(`host=${relay.folder} user=hub dbname=postgres`);
  relay.silence(1);
  const results = await Promise.allSettled([sql`select 1`.execute(cut.db), sql`select pg_sleep(13)`.execute(slow.db)]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  expect([cut.lost, slow.lost]).toEqual([[expect.stringContaining('a query had no answer')], []]);
  await sql`select 1`.execute(cut.db);
});

it('leaves a server that has become read-only for the next one that takes writes', async () => {
  const [name, where] = [await newDatabase(), inject('postgresFolder')];
  const second = (statement) =>
    execFileSync('psql', ['-Xc', statement, `host=${folder} port=${port} user=hub dbname=postgres`]);
  const makeReadOnly = async (value) => {
    second(`alter system set default_transaction_read_only = ${value}`);
    second('select pg_reload_conf()');
  };
  second(`create database ${name}`);
  const hub = await hubOn(`host=${folder},${where} port=${port},5432 user=hub dbname=${name}`);
  const machine = await new SimulatedMachine(hub.localUrl, PROJECT).join(await hub.invite('machine', 'one'));
  onTestFinished(() => makeReadOnly('off'));
  await makeReadOnly('on');
  await expect.poll(() => hub.logged).toEqual([expect.stringContaining('read-only'), 'has the database again']);
  await following(machine);
  await machine.report({ kind: 'hold', holds: [holdOn('git push')] });
  expect(await onServer(where, 'select id from holds', name)).toHaveLength(1);
});
