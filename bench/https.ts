// HTTPS requests that a hold has read, beside mitmproxy and a direct connection. It needs openssl and mitmdump.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { race, ratioRow } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 5;
const WORKS: [work: string, requests: number, connections: 'kept' | 'new'][] = [
  ['2,000 HTTPS requests on four kept connections, under a hold, to mitmproxy', 2000, 'kept'],
  ['200 HTTPS requests, each on a new connection, likewise', 200, 'new'],
];
const CERTIFY = `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out server.crt \\
  -subj /CN=localhost -addext subjectAltName=DNS:localhost`;
const CLIENT = `
const [url, requests, connections] = process.argv.slice(2);
const https = require('node:https');
const secureContext = require('node:tls').createSecureContext();
const agent = new https.Agent({ keepAlive: connections === 'kept', maxSockets: 4, maxCachedSessions: 0, secureContext });
for (let n = 0; n < requests; n++)
  https.get(url, { agent }, (response) => (response.statusCode === 200 ? response.resume() : process.exit(1)));`;

export async function https(stage: Stage): Promise<void> {
  stage.exec(['sh', '-ec', CERTIFY]);
  const [key, cert] = ['server.key', 'server.crt'].map((name) => readFileSync(join(stage.cwd, name)));
  const server = createServer({ key, cert }, (_, response) => response.end('{}')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `https://localhost:${(server.address() as AddressInfo).port}`;
  const options = `--listen-host 127.0.0.1 -p 0 --flow-detail 0 --set ssl_verify_upstream_trusted_ca=server.crt`;
  const mitmproxy = spawn('mitmdump', ['--mode', `reverse:${url}`, ...options.split(' ')], {
    cwd: stage.cwd,
    env: { ...stage.env, PYTHONUNBUFFERED: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    await once(mitmproxy, 'spawn');
    const port = await new Promise((resolve, reject) => {
      mitmproxy.on('exit', () => reject(new Error('mitmdump ended')));
      mitmproxy.stdout.on('data', (text) => /127\.0\.0\.1:(\d+)/.exec(text)?.slice(1).map(resolve));
    });
    stage.exec(['sh', '-ec', 'cat server.crt ~/.mitmproxy/mitmproxy-ca-cert.pem > roots.pem']);
    stage.env.NODE_EXTRA_CA_CERTS = join(stage.cwd, 'roots.pem');
    writeFileSync(join(stage.cwd, 'client.cjs'), CLIENT);
    await stage.hold([`POST ${url}/refunds`]);
    const sides = [
      { shell: stage.supervisedShell(), url },
      { shell: stage.shell(), url: `https://localhost:${port}` },
      { shell: stage.shell(), url },
    ];
    for (const [work, requests, connections] of WORKS) {
      const runs = sides.map(
        (side) => () => side.shell.do(`node client.cjs ${side.url}/orders ${requests} ${connections}`),
      );
      const [ours, theirs, direct] = await race(ROUNDS, runs);
      ratioRow(work, ours, theirs, 1 / 3, direct);
    }
  } finally {
    mitmproxy.kill();
    server.close();
  }
}
