// What each journal record tells a hub. There is no outbox: an event is made again whenever the hub lacks it.

import { type Fact, id, type Leeway, type MachineEvent } from '../../client/hub/events.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import { asksOf } from '../../model/ask.ts';
import { choicesBefore, holdStanding, openOwnPasses, openSteps } from '../../model/pass.ts';
import { authorName } from '../../model/phrases.ts';
import type { JournalRecord, ProcessView, RecordOf, Whereabouts } from '../../model/records.ts';
import { stateOf } from '../../model/standing.ts';
import { type Hold, holdsOfMove, instancesOf, lookUp, type Move, type State } from '../../model/state.ts';
import type { Lookup } from '../../model/table.ts';
import { isFromElsewhere, isOfUnattendedRun } from '../../model/team.ts';
import { lastName, whoIs, whoMoved } from '../../model/who.ts';
import { now } from '../../platform/clock.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import type { Ledger } from '../journal/ledger.ts';
import { declinedLine } from '../retries.ts';
import { hubIdOf } from './names.ts';
import { isHubs, portableAuthor, portableHold, portableOffers, type Scrubber, whyKept } from './portable.ts';
import { portableRunOf } from './run-row.ts';

interface Source {
  ledger: Ledger;
  state: State;
  /** The project's clones. */
  projects: string[];
  scrub: Scrubber;
}

const isOfWeakerArm = (thing: Hold | Move): boolean =>
  ('placed' in thing ? thing.placed.arm : thing.made.honor) !== undefined;

export const taskNameOf = (name: string | undefined): string | undefined => name?.slice(0, LIMITS.lineLength);

function portablePlace({ scrub }: Source, { worktree, branch }: Whereabouts): Whereabouts {
  return { worktree: worktree && scrub.line(lastName(worktree)), branch: scrub.line(branch) };
}

/** What the team has released is left out, or a hub that lost its database would hold it again. */
function holdsFact({ state, projects, scrub }: Source, holds: Hold[]): Extract<Fact, { kind: 'hold' }> {
  const shared = holds.filter(
    (hold) => projects.includes(hold.project) && !whyKept(hold) && !isHubs(hold.released?.by),
  );
  return { kind: 'hold', holds: shared.map((hold) => portableHold(state, hold, scrub)) };
}

function moveFact(source: Source, move: Move): Fact | undefined {
  const { state, scrub } = source;
  const { move: kind, instance, text, options, approach, freeze, unplaced = [], by, at } = move.made;
  const all = holdsOfMove(state, move);
  const { holds } = holdsFact(source, all);
  const isOver = isHubs(move.resolvedBy);
  if (isOver || move.made.honor || !source.projects.includes(move.made.project))
    return holds.length > 0 ? { kind: 'hold', holds } : undefined;
  const kept = all.flatMap((hold) => whyKept(hold) ?? []).map((why) => `a hold stays on its machine, because ${why}`);
  const line = declinedLine(state, move);
  return {
    kind: 'move',
    holds,
    move: {
      id: hubIdOf(move),
      kind,
      instance,
      task: taskNameOf(state.tasks.get(move.task)?.name),
      text: scrub.said(text),
      options: options.slice(0, LIMITS.listLength).map((option) => scrub.said(option, LIMITS.lineLength)),
      approach,
      freeze,
      ...(line && { line, unattended: isOfUnattendedRun(state, move) }),
      holds: holds.map(({ id }) => id).slice(0, LIMITS.idsInRecord),
      unplaced: scrub.lines([...unplaced.map(({ value, why }) => `${value} (${why})`), ...kept]),
      ...portablePlace(source, whoMoved(state, move)),
      by: portableAuthor(by),
      at,
    },
  };
}

function launchFact(source: Source, launch: RecordOf<'launch'>): Fact {
  const { instance: id, argv, host, enforce, unattended, taskName, root, branch } = launch;
  const [agent, task] = [source.scrub.line(quoteArgv(argv)), taskNameOf(taskName)];
  const place = portablePlace(source, { worktree: root, branch });
  return { kind: 'launch', instance: { id, agent, host, task, ...place, enforce, unattended } };
}

const found = <Thing>(things: Lookup<Thing>, id: string | undefined): Thing | undefined =>
  id === undefined ? undefined : things.get(id);

/** The latest of them, but for those that an earlier release named by their time. */
const choiceIds = (choices: string[] = []): string[] =>
  choices.filter((each) => id.safeParse(each).success).slice(-LIMITS.idsInRecord);

/** As it is now, so the last event about a hold is always right. A team's offer or time limit is left out. */
function leewayOf(hold: Hold): Leeway {
  const { fromTeam, liftedUntil, pass } = hold;
  const moment = now();
  const steps = openSteps(hold, moment).filter((step) => !fromTeam?.steps?.includes(step));
  const isOwn = pass ? steps.length > 0 : !fromTeam && holdStanding(hold, moment) === 'lifted';
  const ownPasses = openOwnPasses(hold, moment).map(({ instance, steps, choice }) => ({ instance, steps, choice }));
  return {
    hold: hubIdOf(hold),
    ownPasses: ownPasses.length > 0 ? ownPasses : undefined,
    steps: steps.length > 0 ? steps : undefined,
    forMs: isOwn && liftedUntil ? Math.ceil(liftedUntil.uptimeMs - moment.uptimeMs) : undefined,
    pass: fromTeam?.isOffer ? undefined : fromTeam?.id,
    // The hub takes an own pass that is heard of and not listed to be used.
    heard: choiceIds(hold.choices?.filter((choice) => !hold.choicesElsewhere?.includes(choice))),
  };
}

function releaseFact(hold: Hold, { once, step, until, at, by, holder }: RecordOf<'release'>): Fact {
  const fact = { kind: 'release' as const, holds: [hubIdOf(hold)], by: portableAuthor(by) };
  const forMs = until && Math.max(1, Date.parse(until.at) - Date.parse(at));
  return once || until ? { ...fact, once, step, forMs, holder, leeway: leewayOf(hold) } : fact;
}

/** What a `hub-share` record says that the hub lacks. */
function lackedFact(source: Source, record: RecordOf<'hub-share'>): Fact | undefined {
  const { state, scrub } = source;
  const [hold, move] = [found(state.holds, record.hold), found(state.moves, record.move)];
  if (hold && record.ended) {
    const { id = record.id, text, by = hold.by } = hold.upheld ?? {};
    const upheld = { id: choiceIds([id])[0], text: scrub.said(text), by: portableAuthor(by) };
    return { kind: 'uphold', holds: [hubIdOf(hold)], replaces: [record.ended], ...upheld };
  }
  if (!record.claim) {
    const launch = found(state.instances, record.instance)?.launch;
    return move ? moveFact(source, move) : launch ? launchFact(source, launch) : hold && holdsFact(source, [hold]);
  }
  if (hold?.released) return { kind: 'release', holds: [hubIdOf(hold)], by: portableAuthor(hold.released.by) };
  if (!move?.resolution || !move.resolvedBy) return undefined;
  const { how, text, option } = move.resolution;
  const by = portableAuthor(move.resolvedBy);
  return { kind: 'resolve', moves: [hubIdOf(move)], how, text: scrub.said(text), option, by };
}

function factOf(source: Source, record: JournalRecord, isOwn: boolean): Fact | undefined {
  const { state, scrub } = source;
  const ids = (things: Lookup<Hold | Move>, local: string[]): string[] =>
    lookUp(things, local)
      .filter((thing) => !isOfWeakerArm(thing))
      .map(hubIdOf)
      .slice(0, LIMITS.idsInRecord);
  const commands = (processes: ProcessView[]): string[] => scrub.lines(processes.map(({ command }) => command));
  const move = record.kind === 'move' && state.moves.get(record.id);
  if (move) return moveFact(source, move);
  if (record.kind === 'hold' && !isHubs(record.by)) {
    const placed = record.holds.map(({ id }) => id);
    return holdsFact(source, lookUp(state.holds, placed));
  }
  if (!isOwn) return undefined;
  switch (record.kind) {
    case 'hub-share':
      return lackedFact(source, record);
    case 'launch':
      return launchFact(source, record);
    case 'end': {
      const { instance, endedBy, exit, leftovers } = record;
      const stoppedBy = state.instances.get(instance)?.stoppedBy;
      return {
        kind: 'end',
        instance,
        endedBy,
        stoppedBy: stoppedBy && scrub.line(authorName(stoppedBy)),
        exit: exit?.signal ?? exit?.code?.toString(),
        leftovers: commands(leftovers),
        run: portableRunOf(source.ledger, record, scrub),
      };
    }
    case 'question':
    case 'ask':
    case 'ask-end':
      return { kind: 'state' };
    case 'settle': {
      const settled = state.moves.get(record.move);
      if (!settled || isFromElsewhere(settled) || isOfWeakerArm(settled)) return { kind: 'state' };
      const { killed, frozen, running, handedOff } = record.report;
      const report = { killed: commands(killed), frozen: commands(frozen), running: commands(running) };
      return { kind: 'settle', move: record.move, report: { ...report, handedOff: scrub.lines(handedOff) } };
    }
    case 'resolve': {
      const { how, text, option, by, isFromHub } = record;
      const moves = ids(state.moves, record.moves);
      if (isFromHub || by.machine !== undefined || moves.length === 0) return { kind: 'state' };
      return { kind: 'resolve', moves, how, text: scrub.said(text), option, by: portableAuthor(by) };
    }
    case 'release':
    case 'refund': {
      const hold = state.holds.get(record.hold);
      if (!hold || whyKept(hold)) return undefined;
      if (record.kind === 'refund') return { kind: 'state', leeway: leewayOf(hold) };
      return isHubs(record.by) ? undefined : releaseFact(hold, record);
    }
    case 'uphold': {
      const [holds, [move]] = [ids(state.holds, record.holds), ids(state.moves, record.move ? [record.move] : [])];
      if (isHubs(record.by) || (!move && holds.length === 0)) return undefined;
      // It replaces the choices that this machine had heard of by then, and no later one.
      const replaces = choiceIds(lookUp(state.holds, record.holds).flatMap((hold) => choicesBefore(hold, record.id)));
      const [text, by] = [scrub.said(record.text), portableAuthor(record.by)];
      return { kind: 'uphold', id: record.id, replaces, holds, move, text, by };
    }
    case 'refusal':
    case 'admit': {
      const holds = lookUp(state.holds, record.kind === 'admit' ? [record.hold] : record.holds);
      const [first] = holds;
      // An attempt would show what the hold itself may not.
      if (holds.some((hold) => whyKept(hold) || !source.projects.includes(hold.project))) return undefined;
      const attempt = { instance: record.instance || undefined, recognised: scrub.line(record.recognised) };
      if (record.kind === 'admit')
        return first && { kind: 'admit', hold: hubIdOf(first), ...attempt, leeway: leewayOf(first) };
      return {
        kind: 'refusal',
        holds: holds.map(hubIdOf).slice(0, LIMITS.idsInRecord),
        cause: record.cause,
        sent: record.sent,
        offers: first && record.exceptions && portableOffers(first, record.exceptions, scrub),
        ...portablePlace(source, record),
        ...attempt,
      };
    }
    case 'delivered':
      return record.instance === '' ? undefined : { kind: 'delivered', moves: ids(state.moves, record.moves) };
    default:
      return undefined;
  }
}

const NAMES_A_STATE: JournalRecord['kind'][] = ['question', 'ask', 'ask-end', 'hub-share'];

function waitingIn({ state, scrub }: Source, instance: string): NonNullable<MachineEvent['states']>[number]['asks'] {
  const asks = asksOf(state, instance).slice(0, LIMITS.listLength);
  if (asks.length === 0) return undefined;
  return asks.map(({ id, at, attempt, holds }) => ({
    id,
    at,
    attempt: scrub.line(attempt),
    holds: lookUp(state.holds, holds).map(hubIdOf),
  }));
}

/** As they are now, so the last event about an instance is always right. */
function statesAfter(source: Source, record: JournalRecord): MachineEvent['states'] {
  const { state, scrub } = source;
  const moves = record.kind === 'settle' ? [record.move] : record.kind === 'resolve' ? record.moves : [];
  const named = NAMES_A_STATE.includes(record.kind) && 'instance' in record && record.instance ? [record.instance] : [];
  const instances = [
    ...lookUp(state.moves, moves.slice(0, 1)).flatMap(({ task }) => instancesOf(state, task)),
    ...lookUp(state.instances, named),
  ];
  return instances
    .filter(({ end }) => !end)
    .map((each) => ({
      instance: each.id,
      state: stateOf(state, each),
      ...portablePlace(source, whoIs(each)),
      question: scrub.line(each.host.question?.text),
      asks: waitingIn(source, each.id),
    }));
}

/** `isOwn` when the record is one of the project's. Another's may still place a hold on it. */
export function newsOf(
  source: Source,
  record: JournalRecord,
  isOwn: boolean,
): Pick<MachineEvent, 'fact' | 'states'> | undefined {
  const fact = factOf(source, record, isOwn);
  if (!fact || (fact.kind === 'hold' && fact.holds.length === 0)) return undefined;
  const states = statesAfter(source, record);
  if (states?.length) return { fact, states };
  return fact.kind === 'state' && !fact.leeway ? undefined : { fact };
}
