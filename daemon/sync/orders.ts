// What a signed-in person asks of this machine: to pause or stop an instance, or to check a text.
import { LIMITS } from '../../client/hub/limits.ts';
import type { Order } from '../../client/hub/views.ts';
import { blockingMoves } from '../../model/standing.ts';
import type { Move } from '../../model/state.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import type { Core } from '../core.ts';
import { stopInstances } from '../instances/stop.ts';
import type { Supervision } from '../instances/supervision.ts';
import { PLAIN_ENVIRONMENT, signedIn } from './inbound.ts';
import { hubIdOf } from './names.ts';
import { scrubberFor } from './outbound.ts';
import type { Rows } from './rows.ts';

type OrderOutcome = NonNullable<Order['outcome']>;

async function pause({ ledger, fleet }: Core, { instance, where }: Supervision, { by, text }: Order): Promise<void> {
  const make = (): Move => {
    const facts = { text, options: [], approach: false, holds: [], by: signedIn(by), prompts: instance.launch.prompts };
    return ledger.state.moves.get(ledger.commit({ kind: 'move', ...where, move: 'pause', ...facts }).id) as Move;
  };
  const move = blockingMoves(ledger.state, instance).find(({ made }) => made.move === 'pause') ?? make();
  if (!move.report) await fleet.settle(move);
}

async function check(core: Core, rows: Rows, text: string): Promise<OrderOutcome['tried']> {
  const { ledger, binding } = core;
  const [project = ''] = rows.clones;
  const scrub = scrubberFor(core, rows);
  ledger.requireIntact('nothing can be called clear');
  const subject = { layer: 'text', text, cwd: project, env: PLAIN_ENVIRONMENT, mode: 'check' } as const;
  const { refused, doubts } = await binding.decide({ project }, { layer: 'foresight', subjects: () => [subject] });
  const findings = [
    ...refused.map(({ holdId, recognised }) => {
      const hold = ledger.state.holds.get(holdId);
      return { hold: hold && hubIdOf(hold), text: scrub.line(recognised) };
    }),
    ...doubts.map(({ reason }) => ({ text: scrub.line(reason) })),
  ];
  const verdict = refused.length > 0 ? 'held' : doubts.length > 0 ? 'opaque' : 'clear';
  return { verdict, findings: findings.slice(0, LIMITS.listLength) };
}

/** Safe to repeat, as an order comes again until the hub has its outcome. */
export async function carryOut(core: Core, rows: Rows, order: Order): Promise<OrderOutcome> {
  try {
    if (order.kind === 'check') return { tried: await check(core, rows, order.text ?? '') };
    const live = core.fleet.live.get(order.instance ?? '');
    const target = live && rows.clones.includes(live.where.project) ? live : undefined;
    if (order.kind === 'stop') await stopInstances(core, target ? [target] : [], signedIn(order.by));
    else if (order.kind !== 'pause')
      throw new Failure('this machine does not know that order; upgrade agency-hold there');
    else if (target) await pause(core, target, order);
    else throw new Failure('that instance has ended');
    return {};
  } catch (error) {
    // That message would name a pid.
    const why = errorCode(error) === 'unconfirmed' ? 'the instance has not confirmed it' : messageOf(error);
    return { error: scrubberFor(core, rows).line(why) };
  }
}
