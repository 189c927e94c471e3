// Backups, the move to PostgreSQL, and embedded databases that cannot be opened.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, inject, it } from 'vitest';
import { backUp, restore } from '../../hub/server/backup.ts';
import { MAJOR } from '../../hub/store/embedded.ts';
import { TABLE_NAMES } from '../../hub/store/migrations.ts';
import { projectRoot } from '../support/world.ts';
import { createMachine } from './machines.ts';
import { onServer } from './postgres.ts';
import { holdOn } from './simulated.ts';
import { codeOf, createHub, emptyDatabase, following, openHub, scratchFolder } from './support.ts';

const ODD = 'echo "a\\b" \'{x,y}\' \u2028 é 🙂 NULL';
const newFile = () => join(scratchFolder(), 'hub.backup');
const linesIn = (file) => gunzipSync(fs.readFileSync(file)).toString().split('\n').sort();
const heldIn = (seen) => Object.values(seen.holds).map(({ value }) => value);

it.each(['PGlite', 'PostgreSQL'])('a running embedded hub is backed up, and goes on in %s', async (kind) => {
  const hub = await createHub('PGlite');
  const { folder } = hub.options;
  const [kept, revoked, ada] = [await hub.machine('kept'), await hub.machine('revoked'), await hub.person('ada')];
  const values = [ODD, ...Array.from({ length: 210 }, (_, index) => `deploy ${index}`)];
  for (let at = 0; at < values.length; at += 20)
    await kept.report({ kind: 'hold', holds: values.slice(at, at + 20).map((value) => holdOn(value)) });
  const before = await ada.browse('GET /v1/holds');
  const file = newFile();
  await backUp({ folder }, file);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  await expect(backUp({ folder }, file)).rejects.toThrow(/exists/);
  await expect(restore({ folder }, file)).rejects.toThrow(/stop it first/);
  const { port } = JSON.parse(fs.readFileSync(join(folder, 'backup-door.json'), 'utf8'));
  expect((await fetch(`http://127.0.0.1:${port}`)).status).toBe(401);
  await hub.owner('POST /v1/revoke', { name: 'revoked' });
  await hub.close();

  const database = kind === 'PGlite' ? undefined : await emptyDatabase(kind, folder);
  if (database) await (await openHub({ folder: scratchFolder(), database })).close();
  const aside = await restore({ folder, database }, file);
  expect(fs.existsSync(join(aside ?? join(folder, 'database'), 'PG_VERSION'))).toBe(true);
  const again = newFile();
  await backUp({ folder, database }, again);
  const restored = new Set(linesIn(again));
  expect(linesIn(file).filter((line) => !restored.has(line))).toEqual([expect.stringContaining('"revoked"')]);

  await openHub({ ...hub.options, database });
  expect((await ada.browse('GET /v1/holds')).holds.map(({ id }) => id)).toEqual(before.holds.map(({ id }) => id));
  expect(await codeOf(revoked.send())).toBe('unauthorized');
  const seen = await following(kept);
  await kept.report({ kind: 'hold', holds: [holdOn('git push')] });
  await expect.poll(() => heldIn(seen).sort()).toEqual([...values, 'git push'].sort());
});

it("restores a release's backup, but no damaged one, and nothing over a hub's data", async () => {
  const unpacked = scratchFolder();
  const releases = join(projectRoot, 'fixtures/releases');
  const archive = fs
    .readdirSync(releases)
    .map((name) => join(releases, name, 'hub.tar.xz'))
    .find(fs.existsSync);
  execFileSync('tar', ['-C', unpacked, '--no-same-owner', '-xf', archive]);
  const file = newFile();
  await backUp({ folder: join(unpacked, 'hub') }, file);
  const folder = scratchFolder();
  const options = { folder, database: await emptyDatabase('PostgreSQL', folder) };
  const whole = fs.readFileSync(file);
  for (const [bytes, message] of [
    [whole.subarray(0, -5), /damaged/],
    ['', /damaged/],
    [gzipSync('{}'), /damaged/],
    [gzipSync(gunzipSync(whole).toString().replace('"v":1', '"v":2')), /upgrade this one/],
  ]) {
    fs.writeFileSync(`${file}.bad`, bytes);
    await expect(restore(options, `${file}.bad`)).rejects.toThrow(message);
  }
  await expect(restore(options, `${file}.none`)).rejects.toThrow(/cannot read/);
  await expect(backUp(options, newFile())).rejects.toThrow(/no hub has used/);

  const stranger = await createHub('PostgreSQL');
  await stranger.person('eve', { role: 'admin' });
  const name = new URL(options.database).pathname.slice(1);
  const copy = fs.readdirSync(stranger.options.folder).find((each) => each.startsWith('accounts'));
  fs.copyFileSync(join(stranger.options.folder, copy), join(folder, `accounts-${name}.jsonl`));
  await restore(options, file);
  await expect(restore(options, file)).rejects.toThrow(/never replaces/);
  expect(await (await openHub(options)).admins()).not.toContain('eve');
  const ask = (statement) => onServer(inject('postgresFolder'), statement, name);
  expect(await ask(`select from holds where data->>'value' = 'acme release'`)).toHaveLength(1);
  const tables = await ask(`select tablename from pg_tables where schemaname = 'public' and tablename !~ '^kysely'`);
  expect(tables.map(({ tablename }) => tablename).sort()).toEqual(TABLE_NAMES.toSorted());
});

it('has commands for a person, and none for an agent', async () => {
  const [machine, hub] = [await createMachine(), await createHub('PostgreSQL')];
  await hub.person('ada', { role: 'admin' });
  const { database, folder } = hub.options;
  const empty = await emptyDatabase('PostgreSQL', folder);
  expect((await machine.agent('agency-hold hub backup saved')).stderr).toContain('only a person');
  expect((await machine.cli('hub', 'backup', 'saved')).stderr).toContain("has no hub's database");
  await machine.says('hub', 'backup', 'saved', '--database', database);
  await machine.says('hub', 'restore', 'saved', '--database', empty);
  expect(await (await openHub({ folder: scratchFolder(), database: empty })).admins()).toEqual(['ada']);
});

const contentsOf = (data) =>
  execFileSync('sh', ['-c', 'find . -type f -exec cksum {} + | sort'], { cwd: data }).toString();

it.each([
  ['lacks PG_VERSION', 'rm PG_VERSION', /damaged.*hub restore/],
  ['has an empty PG_VERSION', ': >PG_VERSION', /damaged.*hub restore/],
  ['is of another major', 'echo 16 >PG_VERSION', /of PostgreSQL 16.*hub backup.*hub restore/],
  ['has a torn control file', 'truncate -s 100 global/pg_control', /damaged.*hub restore/],
  ['has lost its log', 'rm pg_wal/0*', /damaged.*hub restore/],
])('leaves a folder that %s as it is, and says how to recover', async (_, damage, message) => {
  const folder = scratchFolder();
  await emptyDatabase('PGlite', folder);
  const data = join(folder, 'database');
  expect(fs.readFileSync(join(data, 'PG_VERSION'), 'utf8').trim()).toBe(MAJOR);
  execFileSync('sh', ['-c', damage], { cwd: data });
  const stored = () => contentsOf(data).replace(/.*postmaster.*\n/g, '');
  const before = stored();
  await expect(openHub({ folder })).rejects.toThrow(message);
  expect(stored()).toBe(before);
});

it("says how to recover when a table's file is gone", async () => {
  const hub = await createHub('PGlite');
  await hub.close();
  // PostgreSQL numbers what users make from 16384 on.
  execFileSync('sh', ['-c', 'rm base/*/165??'], { cwd: join(hub.options.folder, 'database') });
  await expect(openHub(hub.options)).rejects.toThrow(/damaged.*hub restore/);
});
