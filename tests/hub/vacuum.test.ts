import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openEmbedded } from '../../hub/store/embedded.ts';
import { emptyDatabase, scratchFolder } from './support.ts';

it('the embedded database gives back the space of deleted rows, and gathers statistics', async () => {
  const folder = scratchFolder();
  await emptyDatabase('PGlite', folder);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const { db, close } = await openEmbedded(join(folder, 'database'));
  onTestFinished(() => close().finally(vi.useRealTimers));
  const size = async () => Number((await sql`select pg_relation_size('notes') as size`.execute(db)).rows[0].size);
  await sql`create table notes as select repeat('x', 1000) from generate_series(1, 1000)`.execute(db);
  await sql`create table numbers as select generate_series(1, 1000) as number`.execute(db);
  await sql`delete from notes`.execute(db);
  expect(await size()).toBeGreaterThan(1_000_000);

  // PostgreSQL counts deleted rows a moment late, so more than one round may be needed.
  await expect.poll(() => vi.advanceTimersByTimeAsync(60_000).then(size)).toBe(0);
  const described = async () => (await sql`select attname from pg_stats where tablename = 'numbers'`.execute(db)).rows;
  await expect.poll(described).toEqual([{ attname: 'number' }]);
});
