// The relay beside a direct connection, PgBouncer and mitmproxy. It needs PostgreSQL, pgbouncer, mitmdump and openssl.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, readArgv } from '../platform/processes.ts';
import { postgresFor } from './hub/cluster.ts';
import { atMost, compare, median, megabytesOf, race, ratioOf, row } from './measure.ts';
import { type Shell, type Stage, USUAL_HOLDS } from './stage.ts';

const TRANSACTIONS = 8000;
const REQUESTS = 1000;
/** PgBouncer refuses to run as root. */
const BOUNCERS_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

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

async function freePort(stage: Stage): Promise<number> {
  const probe = createServer();
  const port = await stage.listen(probe);
  await once(probe.close(), 'close');
  return port;
}

/** Starts a server, and waits until it listens at the port. */
async function serve(stage: Stage, port: number, program: string, args: string[], options = {}): Promise<void> {
  const child = spawn(program, args, { cwd: stage.root, stdio: 'ignore', ...options });
  await once(child, 'spawn');
  stage.atEnd(() => child.kill('SIGQUIT') && once(child, 'close'));
  while (child.exitCode === null) {
    const socket = connect(port, '127.0.0.1');
    const isUp = await once(socket, 'connect').catch(() => false);
    socket.destroy();
    if (isUp) return;
    await sleep(50);
  }
  throw new Error(`${program} ended with ${child.exitCode}`);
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
  const ratio = ratioOf(theirs, ours);
  const figure = `${ratio.toFixed(2)}× its rate (${rate(ours)}, ${rate(theirs)})`;
  row(work, figure, { text: `≥ ${least}×`, met: ratio >= least }, `${rate(direct)} direct`);
}

async function database(stage: Stage): Promise<void> {
  const bin = `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql').at(-1)}/bin`;
  const [postgres, port] = [await postgresFor(stage), await freePort(stage)];
  await postgres.stop();
  await postgres.start(port, ['-F']);
  const [cwd, bouncer] = [postgres.folder, await freePort(stage)];
  const databases = `*=host=127.0.0.1 port=${port} user=hub`;
  const settings = `listen_addr=127.0.0.1\nlisten_port=${bouncer}\nunix_socket_dir=\nauth_type=any`;
  const file = stage.write(join(cwd, 'bouncer.ini'), `[databases]\n${databases}\n[pgbouncer]\n${settings}\n`);
  await serve(stage, bouncer, '/usr/sbin/pgbouncer', [file], { cwd, ...BOUNCERS_USER });
  const to = (at: number): string => `'host=127.0.0.1 port=${at} user=hub dbname=postgres sslmode=disable'`;
  const bench = (shell: Shell, at: number) => () =>
    shell.do(`${bin}/pgbench -nS -c 4 -t ${TRANSACTIONS / 4} ${to(at)}`);
  const [plain, supervised] = [stage.shell(), stage.supervisedShell()];
  await plain.do(`${bin}/pgbench -iq ${to(port)}`);
  const sides = [bench(supervised, port), bench(plain, port)];
  await compare('`pgbench -S` that no hold concerns, against direct', 5, sides, 1.05);
  await stage.hold(['DROP TABLE users']);
  const times = await race(5, [bench(supervised, port), bench(plain, bouncer), bench(plain, port)]);
  await relayOf(supervised);
  rateRow('`pgbench -S` under a hold, against PgBouncer', TRANSACTIONS, times, 1);
}

async function web(stage: Stage): Promise<void> {
  const [key, cert] = [join(stage.root, 'key.pem'), join(stage.root, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  stage.exec(['openssl', ...request.split(' '), '-keyout', key, '-out', cert]);
  const client = stage.write('../client.cjs', CLIENT);
  const block = Buffer.alloc(2 ** 20);
  const server = createHttpsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (asked, response) => {
    const megabytes = Number(asked.url?.slice(1));
    asked
      .resume()
      .on('end', () => (megabytes ? Readable.from(Array(megabytes).fill(block)).pipe(response) : response.end('ok')));
  });
  const url = `https://localhost:${await stage.listen(server)}`;
  const mitm = await freePort(stage);
  const proxy = ['-q', '--mode', `reverse:${url}`, '--listen-host', '127.0.0.1', '-p', `${mitm}`];
  const settings = ['--set', `confdir=${stage.root}`, '--set', `ssl_verify_upstream_trusted_ca=${cert}`];
  await serve(stage, mitm, 'mitmdump', [...proxy, ...settings]);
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
  const times = await race(3, sides, (side) => side());
  rateRow('HTTPS requests under a hold, against mitmproxy', REQUESTS, times, 3);

  const relay = await relayOf(supervised);
  const peakAfter = async (megabytes: number): Promise<number> => {
    await send(supervised, `${url}/${megabytes} POST 1 ${megabytes}`);
    return megabytesOf(relay, 'VmHWM');
  };
  const [before, after] = [await peakAfter(128), await peakAfter(1024)];
  const work = "the relay's peak memory after 1 GB each way over HTTPS, against 128 MB";
  row(work, `+${after - before} MB (${after} MB, ${before} MB)`, atMost(32, ' MB', after - before));
}

export async function wire(stage: Stage): Promise<void> {
  await stage.hold(USUAL_HOLDS);
  await database(stage);
  await web(stage);
}
