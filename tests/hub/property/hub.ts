// A real hub in this process, which can be restarted, backed up, restored and given a wrong clock.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject } from 'vitest';
import { callHub } from '../../../client/hub/http.ts';
import { LIMITS } from '../../../client/hub/limits.ts';
import { startHub } from '../../../hub/server/serve.ts';
import { onServer } from '../postgres.ts';
import { secretOf } from '../simulated.ts';
import { emptyDatabase, PASSPHRASE } from '../support.ts';

export const PROJECT = 'app';
export const PERSON = 'ada';

// A run makes a day's worth of requests in a minute.
LIMITS.requestsPerMinute = Number.MAX_SAFE_INTEGER;

const TrueDate = Date;

/** The daemons are other processes, and keep the true time. */
export function skewClock(ms) {
  const now = () => TrueDate.now() + ms;
  const skewed = new Proxy(TrueDate, {
    construct: (_, given) => new TrueDate(...(given.length > 0 ? given : [now()])),
    get: (_, key) => (key === 'now' ? now : TrueDate[key]),
  });
  globalThis.Date = ms === 0 ? TrueDate : skewed;
}

export async function startOwnHub(kind) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'ah-hub-'));
  const database = await emptyDatabase(kind, folder);
  const logged = [];
  const options = { folder, database, log: (line) => logged.push(line) };
  let running = await startHub({ ...options, listen: '127.0.0.1:0' });
  const url = running.localUrl;
  const live = database ? new URL(database).pathname.slice(1) : 'database';
  const backup = `${live}_backup`;
  const owner = (route, params) => callHub({ url, token: running.ownerToken }, route, params);
  const invite = async (what, name, more) => (await owner('POST /v1/invite', { kind: what, name, ...more })).url;
  const invitation = secretOf(await invite('person', PERSON, { role: 'admin' }));
  const { signIn: token } = await callHub({ url }, 'POST /v1/sign-up', { invitation, passphrase: PASSPHRASE });

  async function drop(name) {
    if (database) await onServer(inject('postgresFolder'), `drop database if exists ${name} with (force)`);
    else fs.rmSync(join(folder, name), { recursive: true, force: true });
  }

  async function copy(from, to) {
    await drop(to);
    if (database) await onServer(inject('postgresFolder'), `create database ${to} template ${from}`);
    else fs.cpSync(join(folder, from), join(folder, to), { recursive: true });
  }

  async function restart(whileDown = undefined) {
    await running.close();
    await whileDown?.();
    running = await startHub({ ...options, listen: new URL(url).host });
    // This uses up the connections that were kept alive to the hub that has gone.
    while (!(await callHub({ url, token }, 'GET /v1/projects', {}).catch(({ code }) => code !== 'unreachable')));
  }

  return {
    port: Number(new URL(url).port),
    logged,
    owner,
    invite,
    /** A route, as the page of a signed-in person calls it. */
    web: (route, params) => callHub({ url, token }, route, { project: PROJECT, ...params }),
    restart,
    backUp: () => restart(() => copy(live, backup)),
    restore: () => restart(() => copy(backup, live)),
    async close() {
      await running.close();
      for (const name of [live, backup]) await drop(name);
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}
