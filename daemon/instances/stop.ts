// A person's stop, which must work even when the gate does not.

import type { Author } from '../../model/records.ts';
import { Failure } from '../../platform/failure.ts';
import { isAlive } from '../../platform/processes.ts';
import { shortId } from '../../platform/short-id.ts';
import { treatContainers } from '../containers/own.ts';
import type { Fleet } from './fleet.ts';
import type { Supervision } from './supervision.ts';

const END_PATIENCE_MS = 3000;

async function endNow(fleet: Fleet, supervision: Supervision): Promise<void> {
  const { instance } = supervision;
  fleet.reconcile(supervision).catch(() => {});
  if (await supervision.until(() => instance.end, END_PATIENCE_MS)) return;
  const leftovers = await fleet.killLeftovers(supervision);
  fleet.recordEnd(supervision, { leftovers });
  const { id, supervisor } = instance;
  if (supervisor && isAlive(supervisor))
    throw new Failure(`instance ${shortId(id)} could not be ended; its pid is ${supervisor.pid}`, 'unconfirmed');
}

async function endContainers(supervision: Supervision): Promise<void> {
  const { running } = await treatContainers(supervision, 'kill');
  if (running.length === 0) return;
  const listed = running.map(({ command }) => command).join('; ');
  throw new Failure(
    `instance ${shortId(supervision.instance.id)} may have left these running: ${listed}`,
    'unconfirmed',
  );
}

export async function stopInstances({ fleet }: { fleet: Fleet }, live: Supervision[], by: Author): Promise<void> {
  // Stopping only tightens, so it goes ahead on a disk that takes no record.
  for (const { where } of live) fleet.ledger.note({ kind: 'stop', ...where, by });
  await Promise.all(live.map((each) => endNow(fleet, each).finally(() => endContainers(each))));
}
