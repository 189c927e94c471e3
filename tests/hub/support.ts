// A real hub in the test's own process, on either database.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { callHub } from '../../client/hub/http.ts';
import { startHub } from '../../hub/server/serve.ts';
import { databaseUrl, onServer } from './postgres.ts';
import { randomId, SimulatedMachine, secretOf } from './simulated.ts';

export const DATABASES = ['PGlite', 'PostgreSQL'];
export const PROJECT = 'example.com/acme/app';
export const PASSPHRASE = 'a long enough passphrase';

export function scratchFolder() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'ah-hub-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives a hub's folder an empty database, and returns its URL if it is PostgreSQL's. */
export async function emptyDatabase(kind, folder) {
  if (kind === 'PGlite')
    return void fs.cpSync(inject('emptyDataFolder'), join(folder, 'database'), { recursive: true });
  const name = `test_${randomId()}`;
  await onServer(inject('postgresFolder'), `create database ${name}`);
  return databaseUrl(inject('postgresFolder'), name);
}

export const codeOf = (promise) =>
  promise.then(
    () => 'ok',
    (error) => error.code,
  );

/** Starts one more hub process's worth of server. It ends with the test. */
export async function openHub(options) {
  const logged = [];
  const running = await startHub({ listen: '127.0.0.1:0', log: (line) => logged.push(line), ...options });
  onTestFinished(running.close);
  const url = running.localUrl;
  const as =
    (token) =>
    (route, params = {}) =>
      callHub({ url, token }, route, params);
  const owner = as(running.ownerToken);
  const invite = async (kind, name, more = {}) => (await owner('POST /v1/invite', { kind, name, ...more })).url;
  return {
    ...running,
    options: { ...options, listen: new URL(url).host },
    logged,
    as,
    owner,
    invite,
    machine: async (name, more = {}) => new SimulatedMachine(url, PROJECT).join(await invite('machine', name, more)),
    /** `call` has the fresh sign-in, and `browse` only the session. */
    async person(name, more = {}) {
      const invitation = secretOf(await invite('person', name, more));
      const tokens = await as()('POST /v1/sign-up', { invitation, passphrase: PASSPHRASE, wantsSession: true });
      return { ...tokens, call: as(tokens.signIn), browse: as(tokens.session) };
    },
  };
}

export async function createHub(kind, options = {}) {
  const folder = scratchFolder();
  return openHub({ folder, database: await emptyDatabase(kind, folder), ...options });
}

/** Follows the hub as a machine. `holds` and `moves` have each row as it last came. */
export async function following(machine, known = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const seen = { holds: {}, moves: {}, orders: [], position: 0, isOpen: true, stop: () => stop.abort() };
  const take = (message) => {
    for (const table of ['holds', 'moves']) for (const row of message[table]) seen[table][row.id] = row;
    seen.orders.push(...message.orders);
    seen.position = message.position;
    seen.acked ??= message.acked;
  };
  const stream = machine.follow(known, stop.signal);
  take((await stream.next()).value);
  (async () => {
    for await (const message of stream) take(message);
  })().catch(() => {
    seen.isOpen = false;
  });
  return seen;
}

export function moveOf(kind, more = {}) {
  const by = { kind: 'agent', name: 'pi' };
  return {
    id: randomId(),
    kind,
    instance: randomId(),
    options: [],
    approach: false,
    holds: [],
    by,
    at: new Date().toISOString(),
    ...more,
  };
}

export const launchOf = (id, more = {}) => ({
  kind: 'launch',
  instance: { id, agent: 'pi', enforce: 'gate', unattended: false, ...more },
});
