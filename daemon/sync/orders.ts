// What a signed-in person asks of this machine: to pause or stop an instance, to answer its waiting attempt, or to check a text.

import { LIMITS } from '../../client/hub/limits.ts';
import type { Order } from '../../client/hub/views.ts';
import { asksOf } from '../../model/ask.ts';
import { blockingMoves, endedByStop } from '../../model/standing.ts';
import type { Instance, Move } from '../../model/state.ts';
import { moveBindsTeam } from '../../model/team.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { type Core, OWN_ENVIRONMENT } from '../core.ts';
import { stopInstances } from '../instances/stop.ts';
import type { Supervision } from '../instances/supervision.ts';
import { whereaboutsOf } from '../instances/whereabouts.ts';
import { signedIn } from './inbound.ts';
import { hubIdOf } from './names.ts';
import type { Rows } from './rows.ts';

type OrderOutcome = NonNullable<Order['outcome']>;

async function pause({ ledger, fleet }: Core, { instance, where }: Supervision, { by, text }: Order): Promise<void> {
  const make = (): Move => {
    const facts = { text, options: [], approach: false, holds: [], by: signedIn(by), prompts: instance.launch.prompts };
    const { id } = ledger.commit({ kind: 'move', ...where, ...whereaboutsOf(instance), move: 'pause', ...facts });
    return ledger.state.moves.get(id) as Move;
  };
  const move = blockingMoves(ledger.state, instance).find(({ made }) => made.move === 'pause') ?? make();
  if (!move.report) await fleet.settle(move);
}

/** It ends the instance's waits as a terminal's stop does. The hub ends those of a named task, which may run elsewhere. */
async function stop(core: Core, instance: Instance, { by: name }: Order): Promise<void> {
  const { ledger, fleet } = core;
  const { project, task } = instance.launch;
  const by = signedIn(name);
  await stopInstances(core, fleet.of([instance]), by);
  const waits = endedByStop(ledger.state, task, [instance]).filter((move) => !moveBindsTeam(ledger.state, move));
  const moves = waits.map(({ made }) => made.id);
  if (moves.length > 0) ledger.commit({ kind: 'resolve', project, instance: instance.id, moves, how: 'stopped', by });
}

async function answer({ ledger, fleet }: Core, instance: Instance, { kind, text, by }: Order): Promise<void> {
  const ask = asksOf(ledger.state, instance.id).find(({ id }) => id === text);
  if (!ask) throw new Failure('that attempt waits no longer');
  await fleet.desk.answer(ask, kind === 'release' ? 'released' : 'upheld', signedIn(by));
}

async function check({ core, clones, scrubber: scrub }: Rows, text: string): Promise<OrderOutcome['tried']> {
  const { ledger, binding } = core;
  const [project] = clones;
  if (project === undefined) throw new Failure('this machine has left the project');
  ledger.requireIntact('nothing can be called clear');
  const subject = { layer: 'text', text, cwd: project, env: OWN_ENVIRONMENT, mode: 'check' } as const;
  const { refused, matched, doubts } = await binding.decide(
    { project },
    { layer: 'foresight', subjects: () => [subject] },
  );
  // A match that a pass or a time limit lets through is listed too, so that the page can name that release.
  const findings = [
    ...matched.map(({ holdId, recognised }) => {
      const hold = ledger.state.holds.get(holdId);
      return { hold: hold && hubIdOf(hold), text: scrub.line(recognised) };
    }),
    ...doubts.map(({ reason }) => ({ text: scrub.line(reason) })),
  ];
  const verdict = refused.length > 0 ? 'held' : doubts.length > 0 ? 'opaque' : 'clear';
  return { verdict, findings: findings.slice(0, LIMITS.listLength) };
}

/** Safe to repeat, as an order comes again until the hub has its outcome. */
export async function carryOut(rows: Rows, order: Order): Promise<OrderOutcome> {
  const { core } = rows;
  try {
    const { kind, text, instance: id } = order;
    if (kind === 'check' && text) return { tried: await check(rows, text) };
    const instance = id === undefined ? undefined : core.ledger.state.instances.get(id);
    if (!instance || !rows.clones.includes(instance.launch.project))
      throw new Failure('it does not have that instance');
    const [live] = core.fleet.of([instance]);
    if (kind === 'stop') await stop(core, instance, order);
    else if (kind === 'release' || kind === 'uphold') await answer(core, instance, order);
    else if (kind !== 'pause') throw new Failure('this machine does not know that order; upgrade agency-hold there');
    else if (live) await pause(core, live, order);
    else throw new Failure('that instance has ended');
    return {};
  } catch (error) {
    // The message of an unconfirmed stop names a pid, which must not leave the machine.
    const why = errorCode(error) === 'unconfirmed' ? 'the instance has not confirmed it' : messageOf(error);
    return { error: rows.scrubber.line(why) };
  }
}
