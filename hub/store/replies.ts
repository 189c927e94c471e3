// What a machine reports beside its position: how it read holds, and what became of orders.
import { FIRST_HOLD_FORMAT, formatOf } from '../../client/hub/hold-format.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import type { Order } from '../../client/hub/views.ts';
import { endsWithStop } from '../../model/move-rules.ts';
import type { Machine } from './accounts.ts';
import { stopWaits } from './choices.ts';
import { orderOutcome, theHolds } from './describe.ts';
import { blockersOf, liveInstancesOf } from './endings.ts';
import { type HistoryLine, ProjectChange } from './project.ts';
import type { Db } from './tables.ts';

/** A stop of a named task's last instance ends what the task waits for, as it does on one machine. */
async function endStoppedTask(change: ProjectChange, { instance, by }: Order): Promise<void> {
  const { task, end } = (await change.one('instances', instance)) ?? {};
  if (!end?.stoppedBy || (await liveInstancesOf(change)).some((each) => each.task === task)) return;
  await stopWaits(change, by, (await blockersOf(change, task)).filter(endsWithStop));
}

export function takeReplies(
  db: Db,
  machine: Machine,
  { project, unplaced = {}, readings = [], outcomes = [] }: RouteParams<'POST /v1/applied'>,
): Promise<void> {
  return ProjectChange.run(db, project, async (change) => {
    const record = (line: Omit<HistoryLine, 'who'>, body: object): void =>
      change.record({ ...line, who: machine.name }, body, { machine: machine.id });
    // A hold that no machine has been able to read stops nothing, and needs repair like any dormant one.
    const unread = (await change.all('holds', Object.keys(unplaced)))
      .filter(({ reading }) => !reading)
      .map(({ id }) => ({ hold: id, reading: { summary: [], dormant: true, whyDormant: unplaced[id] } }));
    const member = change.db.selectFrom('members').where('project', '=', project).where('machine', '=', machine.id);
    const { holdFormat = FIRST_HOLD_FORMAT } = (await member.select('holdFormat').executeTakeFirst()) ?? {};
    for (const { hold: id, reading } of [...readings, ...unread]) {
      const hold = await change.one('holds', id);
      // A machine that is too old for the hold was not sent its name.
      if (!hold || formatOf(hold) > holdFormat) continue;
      // The first reading stays, until the hold wakes on some machine.
      if (hold.reading && !(hold.reading.dormant && !reading.dormant)) continue;
      const name = theHolds([hold]);
      const summary = reading.dormant ? `found that ${name} stops nothing yet` : `worked out what ${name} stops`;
      record({ kind: 'reading', summary, items: [id] }, { hold: id, reading });
      await change.saveHold({ ...hold, reading }, 'news');
    }
    for (const { order: id, ...outcome } of outcomes) {
      const order = await change.one('orders', id);
      if (order?.machine.id !== machine.id || order.outcome) continue;
      const summary = orderOutcome(order, outcome.error);
      record({ kind: 'outcome', summary, instance: order.instance }, { order: id, outcome });
      await change.saveOrder({ ...order, outcome });
      const instance = await change.one('instances', order.instance);
      if (instance?.orders) {
        const orders = instance.orders.map((each) => (each.id === id ? { ...order, outcome } : each));
        await change.saveInstance({ ...instance, orders });
      }
      if (order.kind === 'stop' && !outcome.error) await endStoppedTask(change, order);
    }
  });
}
