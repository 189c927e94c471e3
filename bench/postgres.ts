// pgbench under a hold on a statement, beside PgBouncer and a direct connection. It needs Debian's postgresql and pgbouncer.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { race, ratioRow } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 7;
const VERSIONS = '/usr/lib/postgresql';
const NOBODY = 65534;
const WORKS: [work: string, options: string][] = [
  ['`pgbench -S`, 10,000 queries on one connection, under a hold, to PgBouncer', '-t 10000'],
  ['on eight connections, likewise', '-c 8 -t 1250'],
  ['on eight connections and prepared, likewise', '-c 8 -t 1250 -M prepared'],
];

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function postgres(stage: Stage): Promise<void> {
  const folder = join(stage.root, 'postgres');
  mkdirSync(folder);
  chmodSync(stage.root, 0o755);
  chmodSync(folder, 0o777);
  const PATH = [
    ...readdirSync(VERSIONS).map((version) => join(VERSIONS, version, 'bin')),
    '/usr/sbin:/usr/bin:/bin',
  ].join(':');
  // Neither server runs as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const options = { cwd: folder, env: { PATH }, stdio: 'ignore', ...user } as const;
  const [port, bouncerPort] = [await freePort(), await freePort()];
  execFileSync('initdb', ['--no-sync', '-U', 'app', '-A', 'trust', 'data'], options);
  const settings = `listen_addr = 127.0.0.1\nlisten_port = ${bouncerPort}\nunix_socket_dir =\nauth_type = any`;
  writeFileSync(
    join(folder, 'bouncer.ini'),
    `[databases]\npostgres = host=127.0.0.1 port=${port} user=app\n[pgbouncer]\n${settings}\n`,
  );
  const servers = [
    spawn('postgres', ['-F', '-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', folder], options),
    spawn('pgbouncer', ['bouncer.ini'], options),
  ];
  try {
    await Promise.all(servers.map((server) => once(server, 'spawn')));
    Object.assign(stage.env, { PGHOST: '127.0.0.1', PGPORT: `${port}`, PGUSER: 'app', PGDATABASE: 'postgres' });
    stage.exec(['timeout', '60', 'sh', '-c', 'until pg_isready; do sleep 0.1; done; pgbench -i']);
    await stage.hold(['DROP TABLE users']);
    const sides = [
      { shell: stage.supervisedShell(), port },
      { shell: stage.shell(), port: bouncerPort },
      { shell: stage.shell(), port },
    ];
    for (const [work, more] of WORKS) {
      const runs = sides.map((side) => () => side.shell.do(`pgbench -n -S -p ${side.port} ${more}`));
      const [ours, theirs, direct] = await race(ROUNDS, runs);
      ratioRow(work, ours, theirs, 1, direct);
    }
  } finally {
    await Promise.all(servers.map((server) => server.kill('SIGQUIT') && once(server, 'exit')));
  }
}
