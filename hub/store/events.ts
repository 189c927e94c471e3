// Takes in a machine's events. A machine can add holds and moves. What it says was let go is only a claim.

import { sql } from 'kysely';
import {
  envelope,
  type Fact,
  type MachineEvent,
  machineEvent,
  type PortableHold,
  type PortableMove,
  type SignedEvent,
} from '../../client/hub/events.ts';
import { whoRuns } from '../../client/hub/inbox.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import { signatureCheck } from '../../client/hub/signing.ts';
import type { TeamMove } from '../../client/hub/views.ts';
import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import { bindsTeam, isObjection, isOpenMove, isPersonal, isTeamsToEnd, stateAfter } from '../../model/move-rules.ts';
import { served } from '../../model/own-pass.ts';
import { orElse } from '../../platform/system/facts.ts';
import { Rejection } from '../rejection.ts';
import type { Machine } from './accounts.ts';
import { grantOf, openOwnPasses, withClaimOf } from './claims.ts';
import { describeEvent, describeStop } from './describe.ts';
import { boundBy, endOnItsMachine, liveInstancesOf, takeApplied } from './endings.ts';
import { enrol, setMember } from './members.ts';
import { endOwnPasses, meet } from './own-passes.ts';
import { takeBack, takeLeeway } from './passes.ts';
import { ProjectChange, storable } from './project.ts';
import { roleIn } from './roles.ts';
import type { Db } from './tables.ts';

type Source = TeamMove['machine'];
type Of<Kind extends Fact['kind']> = Extract<Fact, { kind: Kind }>;

/** Throws unless every event is this machine's own, for this project. `event` is absent when this hub cannot read it. */
function open(
  events: SignedEvent[],
  project: string,
  machine: Machine,
): (SignedEvent & typeof envelope._output & { event?: MachineEvent })[] {
  const isSigned = signatureCheck(machine.publicKey);
  return events.map((signed) => {
    if (Buffer.byteLength(signed.body) > LIMITS.eventBytes)
      throw new Rejection('too-large', `an event is over ${LIMITS.eventBytes >> 10} KB; send less in each`);
    const isSound = isSigned(signed) && !/\p{Cs}/u.test(signed.body);
    const body: unknown = isSound ? orElse(undefined, () => JSON.parse(signed.body)) : undefined;
    const head = envelope.safeParse(body).data;
    if (head?.project !== project || head.machine !== machine.id || head.seq <= head.prev)
      throw new Rejection('forbidden', 'an event is not signed by this machine for this project, so none was taken');
    return { ...signed, ...head, event: machineEvent.safeParse(body).data };
  });
}

/** The machine with this name that was invited to the project. Of several, the latest. */
async function machineNamed({ db, project }: ProjectChange, name: string | undefined): Promise<Source | undefined> {
  if (name === undefined) return undefined;
  const named = db.selectFrom('machines').select(['id', 'roles']).where('name', '=', storable(name));
  const found = (await named.orderBy('createdAt', 'desc').execute()).find(({ roles }) => roleIn(roles, project));
  return found && { id: found.id, name };
}

/** A hold that the hub knows stays as it is, released or not. One that a machine brings back keeps its maker. */
async function addHolds(change: ProjectChange, holds: PortableHold[], machine: Source): Promise<void> {
  const ids = holds.map(({ id }) => id);
  const known = new Set((await change.all('holds', ids)).map(({ id }) => id));
  for (const { origin, ...hold } of holds) {
    if (known.has(hold.id)) continue;
    known.add(hold.id);
    const maker = origin ? { machine: await machineNamed(change, origin.machine), restoredBy: machine } : { machine };
    await change.saveHold({ ...hold, project: change.project, ...maker, refusals: 0 }, 'binding');
    const move = await change.one('moves', hold.move);
    // A replacement joins the move of the hold that it replaces.
    if (move?.machine.id === machine.id && !move.holds.includes(hold.id))
      await change.saveMove({ ...move, holds: [...move.holds, hold.id] }, 'news');
  }
}

/** Any machine may bring a move back to a hub that lost it, but it belongs to the one that has its instance. */
async function addMove(change: ProjectChange, move: PortableMove, machine: Source): Promise<void> {
  const known = await change.one('moves', move.id);
  if (!known) return change.saveMove({ ...move, project: change.project, machine }, 'binding');
  const owner = (await change.one('instances', known.instance))?.machine.id;
  if (owner === machine.id && known.machine.id !== owner) await change.saveMove({ ...known, machine }, 'news');
}

async function resolve(
  change: ProjectChange,
  { moves, how, text, option, by }: Of<'resolve'>,
  machine: Source,
  at: string,
): Promise<void> {
  for (const known of await change.all('moves', moves)) {
    const isOwn = known.machine.id === machine.id;
    const isClaim = isOpenMove(known) && (!isOwn || isTeamsToEnd(known, known));
    const move = isClaim ? withClaimOf(known, machine.id, { machine, by, at, how, text, option }) : known;
    if (isOwn && !move.applied) await takeApplied(change, move, { how, text, option, by: by.name, at });
    else if (isClaim) await change.saveMove(move, 'news');
  }
}

async function uphold(
  change: ProjectChange,
  { id, replaces, holds, move: moveId, text, by }: Of<'uphold'>,
  at: string,
): Promise<void> {
  for (const hold of await change.all('holds', holds)) {
    const grants = [grantOf(hold) ?? [], openOwnPasses(hold)].flat();
    // An uphold that was queued must not undo a release that a person gave meanwhile.
    const isDue =
      grants.length > 0
        ? grants.every((grant) => replaces?.includes(grant.id) ?? true)
        : id === undefined || hold.upheld?.id !== id;
    const ownPasses = hold.ownPasses?.filter((pass) => !replaces?.includes(pass.id));
    if (isDue && !hold.released) await takeBack(change, hold, { id, by: by.name, at, text, isTeams: false });
    else if (ownPasses?.length !== hold.ownPasses?.length) await change.saveHold({ ...hold, ownPasses }, 'binding');
  }
  const move = await change.one('moves', moveId);
  if (move && isObjection(move) && isOpenMove(move))
    await endOnItsMachine(change, move, { how: 'upheld', text, by: by.name, at });
}

async function countRefusal(change: ProjectChange, fact: Of<'refusal'>, machine: Source): Promise<void> {
  const holds = await change.all('holds', fact.holds);
  const instance = holds.length > 0 ? await change.one('instances', fact.instance) : undefined;
  const { worktree, branch } = fact.worktree === undefined && instance ? instance : fact;
  const lastRefused = instance?.machine.id === machine.id ? { ...whoRuns(instance), worktree, branch } : undefined;
  const offers = holds.length === 1 ? fact.offers : undefined;
  for (const hold of holds) {
    const row = { ...hold, refusals: hold.refusals + 1, lastRefused, offers, isRefusedAgain: hold.upheld && true };
    if (instance && hold.refusedInstances?.[instance.id] !== 'waits' && (await meet(change, instance.id, hold.id)))
      row.refusedInstances = { ...hold.refusedInstances, [instance.id]: 'waits' };
    await change.saveHold(row, 'quiet');
  }
}

async function end(change: ProjectChange, fact: Of<'end'>, machine: Source, at: string): Promise<void> {
  const { instance: id, endedBy, stoppedBy, exit, leftovers } = fact;
  const instance = await change.one('instances', id);
  if (instance?.machine.id !== machine.id) return;
  const end = { at, by: endedBy, stoppedBy, exit, leftovers };
  await change.saveInstance({ ...instance, state: stateAfter(endedBy), question: undefined, asks: undefined, end });
  await endOwnPasses(change, instance);
  for (const move of await change.where('moves', sql`instance = ${id} and (is_open or is_pending)`))
    if (isPersonal(move) && !move.isTold)
      await takeApplied(change, move, { how: 'stopped', by: stoppedBy ?? machine.name, at });
  if (instance.task === undefined) return;
  for (const move of await change.where('moves', sql`instance = ${id}`))
    if (isObjection(move) && !move.isTold) await change.saveMove({ ...move, isMoverGone: true }, 'news');
}

/** The instance has got or used a pass of this hold. */
async function serve(change: ProjectChange, id: string | undefined, instance: string | undefined): Promise<void> {
  const hold = await change.one('holds', id);
  if (instance !== undefined && hold?.refusedInstances?.[instance] === 'waits')
    await change.saveHold({ ...hold, refusedInstances: served(hold.refusedInstances, instance) }, 'quiet');
}

async function derive(change: ProjectChange, { fact, at, states = [] }: MachineEvent, machine: Source): Promise<void> {
  const { project } = change;
  if (fact.kind === 'admit') await serve(change, fact.hold, fact.instance);
  if (fact.kind === 'release' && fact.holder) await serve(change, fact.holds[0], fact.holder);
  if (fact.kind === 'move') await addMove(change, fact.move, machine);
  if (fact.kind === 'move' || fact.kind === 'hold') await addHolds(change, fact.holds, machine);
  else if (fact.kind === 'resolve') await resolve(change, fact, machine, at);
  else if (fact.kind === 'uphold') await uphold(change, fact, at);
  else if (fact.kind === 'end') await end(change, fact, machine, at);
  else if ('leeway' in fact && fact.leeway)
    await takeLeeway(change, fact.leeway, { machine, at, by: fact.kind === 'release' ? fact.by : undefined });
  else if (fact.kind === 'settle') {
    const move = await change.one('moves', fact.move);
    if (move?.machine.id === machine.id) await change.saveMove({ ...move, report: fact.report }, 'news');
  } else if (fact.kind === 'release') {
    for (const hold of await change.all('holds', fact.holds))
      if (!hold.released)
        await change.saveHold(withClaimOf(hold, machine.id, { machine, by: fact.by, at, how: 'released' }), 'news');
  } else if (fact.kind === 'refusal' && fact.cause !== REFUSED_BY_PERSON) {
    await countRefusal(change, fact, machine);
  } else if (fact.kind === 'delivered') {
    for (const move of await change.all('moves', fact.moves))
      if (move.resolution) await change.saveMove({ ...move, isTold: true }, 'news', { isUntold: false });
  } else if (fact.kind === 'launch' && !(await change.one('instances', fact.instance.id))) {
    await change.saveInstance({ ...fact.instance, project, machine, state: 'running', startedAt: at });
  }
  for (const { instance: id, state, question, asks, worktree, branch } of states) {
    const instance = await change.one('instances', id);
    const now = { ...(worktree && { worktree, branch }), state, question, asks: asks?.length ? asks : undefined };
    if (instance?.machine.id === machine.id && !instance.end) await change.saveInstance({ ...instance, ...now });
  }
}

export function takeEvents(
  db: Db,
  machine: Machine,
  { project, events }: RouteParams<'POST /v1/events'>,
): Promise<RouteResponse<'POST /v1/events'> & { taken: number }> {
  const opened = open(events, project, machine).sort((a, b) => a.seq - b.seq);
  return ProjectChange.run(db, project, async (change) => {
    let acked = await enrol(change.db, project, machine.id);
    let taken = 0;
    for (const { seq, prev, at, body, signature, event } of opened) {
      if (seq <= acked || prev > acked) continue;
      const line = await describeEvent(change, event, machine.name);
      const stop = describeStop(event, machine.name);
      if (stop) change.record(stop, { seq }, { at, machine: machine.id });
      const move = event?.fact.kind === 'move' ? event.fact.move : undefined;
      // A move is in the timeline of every instance that it stops.
      if (move && bindsTeam(move, move.task))
        line.items?.push(...boundBy(move, await liveInstancesOf(change)).map(({ id }) => id));
      change.recordEvent(line, { at, machine: machine.id, seq, body, signature });
      if (event) await derive(change, event, { id: machine.id, name: machine.name });
      acked = seq;
      taken++;
    }
    await setMember(change.db, project, machine.id, { acked });
    return { acked, taken, unread: opened.filter(({ seq, event }) => !event && seq <= acked).map(({ seq }) => seq) };
  });
}
