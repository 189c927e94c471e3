// A person's request to one machine: to pause or stop an instance, to answer its waiting attempt, or to check a text.
import { sql } from 'kysely';
import { FIRST_HOLD_FORMAT, formatOfAll } from '../../client/hub/hold-format.ts';
import type { Order } from '../../client/hub/views.ts';
import { newId } from '../../platform/clock.ts';
import { Rejection } from '../rejection.ts';
import { now } from '../times.ts';
import { orderAsked } from './describe.ts';
import { liveInstancesOf } from './endings.ts';
import { type Member, membersOf } from './members.ts';
import type { ProjectChange } from './project.ts';

/** A machine that lacks one of the holds would call clear what that hold stops. */
async function checkerOf(change: ProjectChange): Promise<Member> {
  const { db, project } = change;
  const format = formatOfAll(await change.where('holds', sql`state <> 'released'`));
  const checker = (await membersOf(db, [project], format)).find(({ online }) => online);
  if (checker) return checker;
  const which = format > FIRST_HOLD_FORMAT ? ' that is new enough for its holds' : '';
  throw new Rejection('unavailable', `no machine of ${project}${which} is online to check it; try again when one is`);
}

export async function giveOrder(
  change: ProjectChange,
  by: string,
  { kind, instance: id, text }: Pick<Order, 'kind' | 'instance' | 'text'>,
): Promise<Order> {
  const instance = kind === 'check' ? undefined : (await liveInstancesOf(change)).find((each) => each.id === id);
  if (kind !== 'check' && !instance)
    throw new Rejection('not-found', 'no such instance is running; it may have ended, or its machine may have left');
  if (kind === 'check' && !text) throw new Rejection('bad-request', 'there is nothing to check; give a command');
  const attempt = instance?.asks?.find((ask) => ask.id === text)?.attempt;
  if ((kind === 'release' || kind === 'uphold') && attempt === undefined)
    throw new Rejection('not-found', 'that attempt waits no longer');
  const target = instance?.machine ?? (await checkerOf(change));
  const machine = { id: target.id, name: target.name };
  const order = { id: newId(), project: change.project, machine, kind, instance: instance?.id, text, by, at: now() };
  const summary = orderAsked(order, attempt ?? text);
  change.record({ kind: 'order', who: by, summary, instance: order.instance }, { order }, { at: order.at });
  await change.saveOrder(order);
  if (instance) {
    const open = instance.orders?.filter(({ outcome }) => !outcome) ?? [];
    await change.saveInstance({ ...instance, orders: [...open, order] });
  }
  return order;
}
