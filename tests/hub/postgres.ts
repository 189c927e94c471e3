// A PostgreSQL server of the caller's own, on a socket in a temporary folder. It never runs as root.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { findProgram } from '../../platform/files.ts';

const DEBIAN = '/usr/lib/postgresql';
const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : [];
const PATH = [...versions, process.env.PATH].join(':');

export const databaseUrl = (folder: string, name: string): string => `postgres://hub@localhost/${name}?host=${folder}`;

export async function onServer(folder: string, statement: string, database = 'postgres'): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client(databaseUrl(folder, database)).on('error', () => {});
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

export interface Postgres {
  folder: string;
  /** With a port, it listens on loopback too, and `onServer` does not reach it. */
  start(port?: number, more?: string[]): Promise<void>;
  /** SIGQUIT is a crash, from which the next start recovers. */
  stop(signal?: 'SIGINT' | 'SIGQUIT'): Promise<void>;
  remove(): Promise<void>;
}

export async function startPostgres(): Promise<Postgres> {
  if (!findProgram('initdb', PATH))
    throw new Error('these tests need PostgreSQL; on Debian: apt-get install postgresql');
  const folder = fs.mkdtempSync(join(tmpdir(), 'ah-pg-'));
  fs.chmodSync(folder, 0o777);
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { cwd: folder, env: { PATH }, stdio: 'ignore', ...user } as const;
  execFileSync('initdb', ['--no-sync', '-U', 'hub', '-A', 'trust', '-E', 'UTF8', 'data'], options);
  let server: ReturnType<typeof spawn> | undefined;
  const postgres: Postgres = {
    folder,
    async start(port, more = []) {
      const place = port ? ['-p', String(port), '-h', '127.0.0.1'] : ['-h', ''];
      server = spawn('postgres', ['-D', 'data', '-k', folder, ...place, ...more], options);
      while (!(await onServer(`${folder}&port=${port ?? 5432}`, 'select 1').catch(() => undefined))) {
        if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
        await sleep(25);
      }
    },
    async stop(signal = 'SIGINT') {
      if (server?.kill(signal)) await once(server, 'exit');
    },
    async remove() {
      await postgres.stop('SIGQUIT');
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}
