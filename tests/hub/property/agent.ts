// A long-lived agent under the real gate. It asks the daemon over its own socket, so no step starts a command line.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { inject } from 'vitest';
import { SOCKET_NAME } from '../../../platform/paths.ts';
import { readProcess } from '../../../platform/processes.ts';
import { eventually } from './waiting.ts';

const PUPPET = `
const { spawnSync } = require('node:child_process');
const { createConnection } = require('node:net');
const { createInterface } = require('node:readline');
const say = (message) => console.log(JSON.stringify(message));
const asked = new Set();
let daemon;
function connect() {
  const socket = createConnection(process.argv[2]).on('close', () => {
    daemon = undefined;
    for (const id of asked) say({ id, error: { code: 'disconnected' } });
    asked.clear();
  });
  createInterface({ input: socket }).on('error', () => {}).on('line', (line) => {
    if (asked.delete(JSON.parse(line).id)) console.log(line);
  });
  return socket;
}
say({ id: 0, result: process.pid });
createInterface({ input: process.stdin }).on('close', () => process.exit(0)).on('line', (line) => {
  const { id, argv, op, params } = JSON.parse(line);
  if (argv) return say({ id, result: String(spawnSync(argv[0], argv.slice(1)).stdout) === 'ran\\n' });
  asked.add(id);
  (daemon ??= connect()).write(JSON.stringify({ v: 1, id, op, params }) + '\\n');
});
`;

export async function startAgent(machine, task) {
  const { supervise } = createRequire(import.meta.url)(join(inject('packageFolder'), 'dist', 'index.js'));
  const { app: cwd, env } = machine;
  const argv = ['node', machine.write(join(machine.root, 'puppet.cjs'), PUPPET), join(machine.state, SOCKET_NAME)];
  const run = await supervise(argv, { cwd, env, task, stdio: ['pipe', 'pipe', 'ignore'] });
  run.stdin.on('error', () => {});
  const waiting = new Map();
  createInterface({ input: run.stdout }).on('line', (line) => {
    const reply = JSON.parse(line);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  let lastId = 0;
  let hasEnded = false;
  const done = run.done.then(() => {
    hasEnded = true;
    for (const settle of waiting.values()) settle({});
  });
  const { result: pid } = await new Promise((resolve) => waiting.set(0, resolve));
  if (pid === undefined) throw new Error(`the agent did not start: ${JSON.stringify(await run.done)}`);
  /** What the kernel says of the agent's process. */
  const condition = () => (hasEnded ? 'gone' : /^[Tt]$/.test(readProcess(pid)?.state) ? 'frozen' : 'awake');

  /** Gives nothing if the agent is frozen or gone before it replies. */
  async function send(request) {
    if (condition() !== 'awake') return undefined;
    const id = ++lastId;
    let reply = null;
    const replied = new Promise((resolve) => waiting.set(id, resolve)).then((given) => {
      reply = given;
    });
    run.stdin.write(`${JSON.stringify({ id, ...request })}\n`);
    const isSilent = () => !reply && condition() === 'awake';
    await eventually(() => isSilent() && `the agent does not reply to ${JSON.stringify(request)}`, replied);
    if (reply?.error) throw Object.assign(new Error(reply.error.message ?? reply.error.code), reply.error);
    return reply?.result;
  }

  return {
    id: run.id,
    machine,
    task,
    condition,
    runs: async (...words) => (await send({ argv: words })) === true,
    move: (params) => send({ op: 'move', params: { cwd, env, ...params } }),
    /** What it has not been told yet. Each notice comes again until `hear` is given it. */
    notices: async () => (await send({ op: 'contact', params: {} }))?.notices ?? [],
    async hear(notices) {
      if (notices.length > 0) await send({ op: 'delivered', params: { notices: notices.map(({ id }) => id) } });
    },
    async end() {
      await run.stop();
      await done;
    },
  };
}
