// The relay beside a direct connection, PgBouncer and mitmproxy. It needs PostgreSQL, pgbouncer, mitmdump and openssl.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, readArgv } from '../platform/processes.ts';
import { atMost, compare, median, race, row } from './measure.ts';
import { type Shell, type Stage, USUAL_HOLDS } from './stage.ts';

const TRANSACTIONS = 8000;
const REQUESTS = 1000;
/** PostgreSQL and PgBouncer refuse to run as root. */
const SERVERS_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Usage: URL METHOD REQUESTS MEGABYTES. Sends over four connections, and prints the last status and the milliseconds. */
const CLIENT = `
const [url, method, requests, megabytes] = process.argv.slice(2);
const https = require('node:https');
const agent = new https.Agent({ keepAlive: true });
const block = Buffer.alloc(2 ** 20);
let [left, status] = [Number(requests), 0];
const one = () => new Promise((done) => {
  const request = https.request(url, { method, agent }, (response) => {
    status = response.statusCode;
    response.resume().on('end', done);
  });
  if (megabytes > 0) require('node:stream').Readable.from(Array(Number(megabytes)).fill(block)).pipe(request);
  else request.end();
});
const began = performance.now();
Promise.all([1, 2, 3, 4].map(async () => { while (left-- > 0) await one(); })).then(() => {
  console.log(status, performance.now() - began);
  agent.destroy();
});
`;

async function listening(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

class Servers {
  readonly folder = mkdtempSync(join(tmpdir(), 'ah-bench-wire-'));
  private readonly children: ChildProcess[] = [];

  /** Gives the port at which it listens. */
  async start(argv: (port: number) => string[], user: object = SERVERS_USER): Promise<number> {
    const probe = createServer();
    const port = await listening(probe);
    await once(probe.close(), 'close');
    const [program, ...args] = argv(port) as [string, ...string[]];
    const child = spawn(program, args, { cwd: this.folder, stdio: 'ignore', ...user });
    await once(child, 'spawn');
    this.children.push(child);
    while (child.exitCode === null) {
      const socket = connect(port, '127.0.0.1');
      const isUp = await once(socket, 'connect').catch(() => false);
      socket.destroy();
      if (isUp) return port;
      await sleep(50);
    }
    throw new Error(`${program} ended with ${child.exitCode}`);
  }

  async clear(): Promise<void> {
    await Promise.all(this.children.filter((child) => child.kill('SIGQUIT')).map((child) => once(child, 'close')));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Throws unless the shell's instance has a relay, so that no row times a direct connection by mistake. */
async function relayOf(shell: Shell): Promise<number> {
  const all = allProcesses();
  for (let pid: number | undefined = Number(await shell.do('echo $$')); pid && pid !== process.pid; ) {
    const relay = all.find((each) => each.ppid === pid && readArgv(each.pid)[1]?.endsWith('relay.cjs'));
    if (relay) return relay.pid;
    pid = all.find((each) => each.pid === pid)?.ppid;
  }
  throw new Error('the connection was not relayed');
}

function rateRow(work: string, count: number, [ours = [], theirs = [], direct = []]: number[][], least: number): void {
  const rate = (times: number[]): string => `${Math.round((1000 * count) / median(times))}/s`;
  const ratio = Number(median(ours.map((time, round) => (theirs[round] ?? Number.NaN) / time)).toFixed(2));
  const figure = `${ratio.toFixed(2)}× its rate (${rate(ours)}, ${rate(theirs)})`;
  row(work, figure, { text: `≥ ${least}×`, met: ratio >= least }, `${rate(direct)} direct`);
}

async function database(stage: Stage, servers: Servers): Promise<void> {
  const { folder } = servers;
  const bin = `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql').at(-1)}/bin`;
  execFileSync(`${bin}/initdb`, ['-ND', 'data', '-U', 'app', '-A', 'trust'], { cwd: folder, ...SERVERS_USER });
  const port = await servers.start((at) => [
    `${bin}/postgres`,
    '-FD',
    'data',
    '-p',
    `${at}`,
    '-h',
    '127.0.0.1',
    '-k',
    folder,
  ]);
  const bouncer = await servers.start((at) => {
    const settings = `listen_addr=127.0.0.1\nlisten_port=${at}\nunix_socket_dir=\nauth_type=any`;
    writeFileSync(
      join(folder, 'bouncer.ini'),
      `[databases]\n*=host=127.0.0.1 port=${port} user=app\n[pgbouncer]\n${settings}\n`,
    );
    return ['/usr/sbin/pgbouncer', 'bouncer.ini'];
  });
  const to = (at: number): string => `'host=127.0.0.1 port=${at} user=app dbname=postgres sslmode=disable'`;
  const bench = (shell: Shell, at: number) => () =>
    shell.do(`${bin}/pgbench -nS -c 4 -t ${TRANSACTIONS / 4} ${to(at)}`);
  const [plain, supervised] = [stage.shell(), stage.supervisedShell()];
  await plain.do(`until ${bin}/pg_isready -qd ${to(port)}; do sleep 0.1; done; ${bin}/pgbench -iq ${to(port)}`);
  await compare(
    '`pgbench -S` that no hold concerns, against direct',
    5,
    [bench(supervised, port), bench(plain, port)],
    1.05,
  );
  await stage.hold(['DROP TABLE users']);
  const times = await race(5, [bench(supervised, port), bench(plain, bouncer), bench(plain, port)]);
  await relayOf(supervised);
  rateRow('`pgbench -S` under a hold, against PgBouncer', TRANSACTIONS, times, 1);
}

async function web(stage: Stage, servers: Servers): Promise<void> {
  const [key, cert, client] = ['key.pem', 'cert.pem', 'client.cjs'].map((name) => join(stage.root, name)) as [
    string,
    string,
    string,
  ];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  stage.exec(['openssl', ...request.split(' '), '-keyout', key, '-out', cert]);
  writeFileSync(client, CLIENT);
  const block = Buffer.alloc(2 ** 20);
  const server = createHttpsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (asked, response) => {
    const megabytes = Number(asked.url?.slice(1));
    asked
      .resume()
      .on('end', () => (megabytes ? Readable.from(Array(megabytes).fill(block)).pipe(response) : response.end('ok')));
  }).unref();
  const url = `https://localhost:${await listening(server)}`;
  const settings = [`confdir=${stage.root}`, `ssl_verify_upstream_trusted_ca=${cert}`].flatMap((each) => [
    '--set',
    each,
  ]);
  const mitm = await servers.start(
    (at) => ['mitmdump', '-q', '--mode', `reverse:${url}`, '--listen-host', '127.0.0.1', '-p', `${at}`, ...settings],
    {},
  );
  stage.env.NODE_EXTRA_CA_CERTS = cert;
  await stage.hold([`POST ${url}/refunds`]);
  const [plain, supervised] = [stage.shell(), stage.supervisedShell()];
  const send = async (shell: Shell, words: string, { status = 200, prefix = '' } = {}): Promise<number> => {
    const [got, time] = (await shell.do(`${prefix} node ${client} ${words}`)).split(' ').map(Number);
    if (got !== status || time === undefined) throw new Error(`${words} gave ${got}`);
    return time;
  };
  await send(supervised, `${url}/refunds POST 1 0`, { status: 403 });
  const prefix = `NODE_EXTRA_CA_CERTS=${stage.root}/mitmproxy-ca-cert.pem`;
  const sides = [
    () => send(supervised, `${url}/orders GET ${REQUESTS} 0`),
    () => send(plain, `https://localhost:${mitm}/orders GET ${REQUESTS} 0`, { prefix }),
    () => send(plain, `${url}/orders GET ${REQUESTS} 0`),
  ];
  // The client times itself, so that Node's start is left out.
  const times = sides.map((): number[] => []);
  await race(
    3,
    sides.map((side, at) => async () => times[at]?.push(await side())),
  );
  rateRow(
    'HTTPS requests under a hold, against mitmproxy',
    REQUESTS,
    times.map((each) => each.slice(1)),
    3,
  );

  const relay = await relayOf(supervised);
  const peakAfter = async (megabytes: number): Promise<number> => {
    await send(supervised, `${url}/${megabytes} POST 1 ${megabytes}`);
    return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${relay}/status`, 'latin1'))?.[1]) / 1024);
  };
  const [before, after] = [await peakAfter(128), await peakAfter(1024)];
  const work = "the relay's peak memory after 1 GB each way over HTTPS, against 128 MB";
  row(work, `+${after - before} MB (${after} MB, ${before} MB)`, atMost(32, ' MB', after - before));
  server.close();
}

export async function wire(stage: Stage): Promise<void> {
  const servers = new Servers();
  chmodSync(servers.folder, 0o1777);
  try {
    await stage.hold(USUAL_HOLDS);
    await database(stage, servers);
    await web(stage, servers);
  } finally {
    await servers.clear();
  }
}
