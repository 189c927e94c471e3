import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, inject, it, onTestFinished, vi } from 'vitest';
import { onServer } from './postgres.ts';
import { holdOn } from './simulated.ts';
import { codeOf, createHub, emptyDatabase, following, openHub, PASSPHRASE } from './support.ts';

async function populate(hub) {
  const [kept, revoked] = [await hub.machine('kept'), await hub.machine('revoked')];
  await hub.person('ada');
  await hub.owner('POST /v1/revoke', { name: 'revoked' });
  const event = kept.event({ kind: 'hold', holds: [holdOn('git push')] });
  await kept.send(event);
  return async (again) => {
    const seen = await following(kept);
    expect([seen.acked, seen.holds]).toEqual([0, {}]);
    await kept.send(event);
    await expect.poll(() => Object.values(seen.holds)).toMatchObject([{ value: 'git push' }]);
    expect(await codeOf(revoked.send())).toBe('unauthorized');
    expect(await codeOf(again.as()('POST /v1/sign-in', { name: 'ada', passphrase: PASSPHRASE }))).toBe('ok');
  };
}

it('still knows its accounts when the embedded database is lost, so that machines can refill it', async () => {
  const hub = await createHub('PGlite');
  const expectRefill = await populate(hub);
  await hub.close();
  const { folder } = hub.options;
  fs.rmSync(join(folder, 'database'), { recursive: true });
  await emptyDatabase('PGlite', folder);
  fs.appendFileSync(join(folder, 'accounts.jsonl'), '{"v":1,"table":"peo');
  await expectRefill(await openHub(hub.options));
});

it('goes on when PostgreSQL comes back empty under it', async () => {
  const hub = await createHub('PostgreSQL');
  const expectRefill = await populate(hub);
  const stream = await following(await hub.machine('watcher'));
  const name = new URL(hub.options.database).pathname.slice(1);
  const health = async () => (await fetch(`${hub.localUrl}/healthz`)).status;
  await onServer(inject('postgresFolder'), `drop database ${name} with (force)`);
  await expect.poll(() => stream.isOpen).toBe(false);
  expect([await health(), await codeOf(hub.invite('machine', 'x'))]).toEqual([503, 'unavailable']);
  await onServer(inject('postgresFolder'), `create database ${name}`);
  await expect.poll(health).toBe(200);
  await expectRefill(hub);
});

it("locks the embedded database's folder, and syncs its log before it confirms an event", async () => {
  const hub = await createHub('PGlite');
  await expect(openHub({ folder: hub.options.folder })).rejects.toThrow(/another hub is using/);
  const machine = await hub.machine('one');
  const synced = [];
  const { fsyncSync } = fs;
  const spy = vi.spyOn(fs, 'fsyncSync').mockImplementation((fd) => {
    synced.push(fs.readlinkSync(`/proc/self/fd/${fd}`));
    fsyncSync(fd);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  await machine.report({ kind: 'hold', holds: [holdOn('git push')] });
  expect(synced).toContainEqual(expect.stringContaining('/database/pg_wal/'));
});

it('does not start on a database that a newer release has changed', async () => {
  const hub = await createHub('PostgreSQL');
  await hub.close();
  const name = new URL(hub.options.database).pathname.slice(1);
  await onServer(inject('postgresFolder'), `insert into kysely_migration values ('999', '2030-01-01')`, name);
  await expect(openHub(hub.options)).rejects.toThrow(/upgrade this one/);
});
