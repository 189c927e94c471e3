// A person's request to one machine: to pause or stop an instance, or to check a text.
import { EVENT_VERSION } from '../../client/hub/limits.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import type { Order } from '../../client/hub/views.ts';
import { newId } from '../../platform/clock.ts';
import { Rejection } from '../rejection.ts';
import { now } from '../times.ts';
import { liveInstancesOf } from './endings.ts';
import { membersOf } from './members.ts';
import type { ProjectChange } from './project.ts';

export async function giveOrder(
  change: ProjectChange,
  by: string,
  { kind, instance: id, text }: RouteParams<'POST /v1/orders'>,
): Promise<Order> {
  const { project } = change;
  const instance =
    kind === 'check' ? undefined : (await liveInstancesOf(change.db, project)).find((each) => each.id === id);
  if (kind !== 'check' && !instance)
    throw new Rejection('not-found', 'no such instance is running; it may have ended, or its machine may have left');
  if (kind === 'check' && !text) throw new Rejection('bad-request', 'there is nothing to check; give a command');
  const target = instance?.machine ?? (await membersOf(change.db, [project])).find(({ online }) => online);
  if (!target)
    throw new Rejection('unavailable', `no machine of ${project} is online to check it; try again when one is`);
  const order = {
    id: newId(),
    project,
    machine: { id: target.id, name: target.name },
    kind,
    instance: instance?.id,
    text,
    by,
    at: now(),
  };
  const summary = `asked ${target.name} to ${kind}${text ? `: ${text}` : ''}`;
  change.record(
    { at: order.at, kind: 'order', who: by, summary, instance: order.instance },
    { body: JSON.stringify({ v: EVENT_VERSION, order }) },
  );
  await change.saveOrder(order);
  return order;
}
