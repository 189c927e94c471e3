// A PostgreSQL server of the test's own on loopback, with TLS and passwords. It never runs as root.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { certificate } from './certificates.ts';

const DEBIAN = '/usr/lib/postgresql';
const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : [];
const PATH = [...versions, process.env.PATH].join(':');
const TABLES = 'create table users (id int); insert into users values (1); create table logs (line text)';

/** The user `app` has a password, and `trusted` needs none. `atEnd` is given what removes the server. */
export async function servePostgres(atEnd) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'ah-pg-'));
  fs.chmodSync(folder, 0o777);
  const ids = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { cwd: folder, env: { PATH }, stdio: 'ignore', ...ids };
  const { file, keyFile } = certificate(folder, 'server', { names: 'DNS:localhost' });
  if (ids.uid) fs.chownSync(keyFile, ids.uid, ids.gid);
  execFileSync('initdb', ['--no-sync', '-U', 'trusted', '-E', 'UTF8', 'data'], options);
  const rules = ['host all trusted all trust', 'host replication trusted all trust', 'host all app all scram-sha-256'];
  fs.writeFileSync(join(folder, 'data/pg_hba.conf'), [...rules, 'local all all trust\n'].join('\n'));
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const settings = ['ssl=on', `ssl_cert_file=${file}`, `ssl_key_file=${keyFile}`].flatMap((each) => ['-c', each]);
  const args = ['-F', '-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', folder, ...settings];
  const server = spawn('postgres', args, options);
  atEnd(async () => {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
    fs.rmSync(folder, { recursive: true, force: true });
  });

  async function direct(text, database = 'postgres') {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'trusted', database }).on('error', () => {});
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  while (!(await direct("create user app superuser password 'pw'").catch(() => undefined))) {
    if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
    await sleep(25);
  }
  let count = 0;
  return {
    port,
    folder,
    direct,
    /** A new database with the tables `users`, of one row, and `logs`. */
    async database() {
      const name = `shop${count++}`;
      await direct(`create database ${name}`);
      await direct(TABLES, name);
      const env = { PGHOST: 'localhost', PGPORT: `${port}`, PGUSER: 'app', PGPASSWORD: 'pw', PGDATABASE: name };
      return {
        name,
        env: { ...env, DATABASE_URL: `postgresql://app:pw@localhost:${port}/${name}` },
        ask: (text) => direct(text, name),
        hasUsers: async () => (await direct('select id from public.users', name).catch(() => [])).length === 1,
      };
    },
  };
}
