// Two state folders with one key. Each must become a machine of its own, or the hub would count one on the other's word.
import { envelope } from '../../client/hub/events.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import { machineId } from '../../client/hub/signing.ts';
import { Rejection } from '../rejection.ts';
import { now } from '../times.ts';
import type { AccountCopy } from './account-copy.ts';
import type { Machine } from './accounts.ts';
import { prunedBefore } from './prune.ts';
import { hashOf } from './secrets.ts';
import type { Db } from './tables.ts';

/** Whether an event numbered up to `acked` is missing from those that the hub has or has pruned, and so is no mere repeat. */
export async function isKeyShared(
  db: Db,
  machine: Machine,
  { project, events }: RouteParams<'POST /v1/events'>,
  acked: number,
): Promise<boolean> {
  const envelopeOf = ({ body }: { body: string }): typeof envelope._output => envelope.parse(JSON.parse(body));
  const given = events.map(envelopeOf).filter(({ seq }) => seq <= acked);
  const stored = await db
    .selectFrom('events')
    .select('body')
    .where('project', '=', project)
    .where('machine', '=', machine.id)
    .where('seq', '=', (row) => row.fn.any(row.val(given.map(({ seq }) => seq))))
    .execute();
  const times = new Map(stored.map(envelopeOf).map(({ seq, at }) => [seq, at]));
  const before = (await prunedBefore(db, [project])).get(project);
  const mayBePruned = (at: string): boolean => before !== undefined && Date.parse(at) < Date.parse(before);
  return given.some(({ seq, at }) => (times.has(seq) ? times.get(seq) !== at : !mayBePruned(at)));
}

/** The copy keeps the original's invitation, so that revoking that name shuts both out. */
export function admitCopy(
  accounts: AccountCopy,
  caller: Machine,
  { publicKey, token }: RouteParams<'POST /v1/separate'>,
): Promise<{ name: string }> {
  return accounts.change(async (db, save) => {
    const id = machineId(publicKey);
    const found = await db.selectFrom('machines').selectAll().where('id', 'in', [id, caller.id]).execute();
    const [known, original] = [id, caller.id].map((wanted) => found.find((each) => each.id === wanted));
    if (!original || original.revokedAt) throw new Rejection('unauthorized', 'this machine was revoked; join again');
    if (known && known.tokenHash !== hashOf(token)) throw new Rejection('forbidden', 'another machine has this key');
    const name = known?.name ?? `${original.name.replace(/-[0-9a-f]{6}$/, '')}-${id.slice(0, 6)}`;
    if (!known)
      await save('machines', { ...original, id, name, publicKey, tokenHash: hashOf(token), createdAt: now() });
    return { name };
  });
}
