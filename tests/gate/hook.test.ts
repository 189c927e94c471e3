import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { createRig, IMPATIENT } from './rig.ts';

/** `reply` gives what the daemon answers, or undefined for silence. */
function serve(rig, reply) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let request = '';
    socket.setEncoding('utf8').on('error', () => {});
    socket.on('data', (chunk) => {
      request += chunk;
    });
    socket.on('end', () => reply(request) !== undefined && socket.end(reply(request)));
  });
  server.listen(join(rig.home, 'daemon.sock'));
  onTestFinished(() => void server.close());
}

async function hook(rig, payload, args = ['--home', rig.home, '--instance', 'i1', 'claude']) {
  const child = spawn(rig.gate, ['hook', ...args]);
  rig.hookPid = child.pid;
  child.stdin.on('error', () => {});
  if (payload !== undefined) child.stdin.end(payload);
  const exit = new Promise((resolve) => child.on('exit', resolve));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exit]);
  return { code, stdout, stderr };
}

const blocked = (cause) => ({ code: 2, stdout: '', stderr: expect.stringMatching(`^agency-hold: .*${cause}.*\n$`) });

test('carries a large call there and the answer back', async () => {
  const rig = createRig({});
  serve(rig, (request) => `0${request}`);
  const payload = 'é'.repeat(2_000_000);
  expect(await hook(rig, payload)).toEqual({ code: 0, stdout: `hook 1 i1 claude\n${payload}`, stderr: '' });
});

test.each([
  ['0', { code: 0, stdout: '', stderr: '' }],
  ['2it is held\n', { code: 2, stdout: '', stderr: 'it is held\n' }],
  ['', blocked('no verdict')],
  ['{"error":"an older daemon"}', blocked('no verdict')],
])('turns the reply %j into an exit code', async (reply, result) => {
  const rig = createRig({});
  serve(rig, () => reply);
  expect(await hook(rig, '{}')).toEqual(result);
});

test('blocks when the daemon is silent or missing, the host stalls, or its own arguments are wrong', async () => {
  const [silent, missing] = [createRig({}, IMPATIENT), createRig({}, IMPATIENT)];
  serve(silent, () => undefined);
  const results = await Promise.all([hook(silent, '{}'), hook(missing, '{}'), hook(silent), hook(silent, '{}', [])]);
  expect(results).toEqual(['did not answer', 'did not answer', 'did not send', 'command line'].map(blocked));
});

test('waits for a daemon that is being started again', async () => {
  const rig = createRig({});
  const result = hook(rig, '{}');
  // It naps after each try.
  const naps = () => Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(readFileSync(`/proc/${rig.hookPid}/status`))[1]);
  await expect.poll(naps).toBeGreaterThan(4);
  serve(rig, () => '0');
  expect(await result).toMatchObject({ code: 0 });
});
