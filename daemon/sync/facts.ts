// What each journal record tells a hub. There is no outbox: an event is made again whenever the hub lacks it.

import type { Fact, MachineEvent } from '../../client/hub/events.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { PortableRun } from '../../client/hub/report.ts';
import type { Author, JournalRecord, ProcessView, RecordOf } from '../../model/records.ts';
import { stateOf } from '../../model/standing.ts';
import { type Hold, holdsOfMove, instancesOf, lookUp, type Move, type State } from '../../model/state.ts';
import type { Lookup } from '../../model/table.ts';
import { isFromElsewhere } from '../../model/team.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { branchOf } from '../project.ts';
import { hubIdOf } from './names.ts';
import { portableAuthor, portableHold, type Scrubber, whyKept } from './portable.ts';

/** An older record may be of another branch than today's. */
const FRESH_MS = 60_000;

export interface Source {
  state: State;
  /** The project's clones. */
  projects: string[];
  scrub: Scrubber;
  runOf(end: RecordOf<'end'>): PortableRun | undefined;
}

/** The hub knows what came from it. */
const isHubs = (by: Author | undefined): boolean =>
  by?.machine !== undefined || (by?.kind === 'person' && by.signedIn === true);

const isOfWeakerArm = (thing: Hold | Move): boolean =>
  ('placed' in thing ? thing.placed.arm : thing.made.honor) !== undefined;

export const taskNameOf = (name: string | undefined): string | undefined => name?.slice(0, LIMITS.lineLength);

function branchAt({ state, scrub }: Source, instance: string, at: string): string | undefined {
  const root = state.instances.get(instance)?.launch.root;
  return root && Date.now() - Date.parse(at) < FRESH_MS ? scrub.line(branchOf(root)) : undefined;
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
      holds: holds.map(({ id }) => id).slice(0, LIMITS.idsInRecord),
      unplaced: scrub.lines([...unplaced.map(({ value, why }) => `${value} (${why})`), ...kept]),
      branch: branchAt(source, instance, at),
      by: portableAuthor(by),
      at,
    },
  };
}

function launchFact(source: Source, launch: RecordOf<'launch'>): Fact {
  const { instance: id, argv, host, enforce, unattended, taskName, at } = launch;
  const [agent, task] = [source.scrub.line(quoteArgv(argv)), taskNameOf(taskName)];
  return { kind: 'launch', instance: { id, agent, host, task, branch: branchAt(source, id, at), enforce, unattended } };
}

function sharedFact(source: Source, { hold: holdId, move: moveId, instance }: RecordOf<'hub-share'>): Fact | undefined {
  const { state } = source;
  const [move, launch] = [state.moves.get(moveId ?? ''), state.instances.get(instance ?? '')?.launch];
  if (move) return moveFact(source, move);
  return launch ? launchFact(source, launch) : holdsFact(source, lookUp(state.holds, [holdId ?? '']));
}

function claimFact({ state, scrub }: Source, record: RecordOf<'hub-share'>): Fact | undefined {
  const [hold, move] = [state.holds.get(record.hold ?? ''), state.moves.get(record.move ?? '')];
  if (hold?.released) return { kind: 'release', holds: [hubIdOf(hold)], by: portableAuthor(hold.released.by) };
  if (!move?.resolution || !move.resolvedBy) return undefined;
  const { how, text } = move.resolution;
  return { kind: 'resolve', moves: [hubIdOf(move)], how, text: scrub.said(text), by: portableAuthor(move.resolvedBy) };
}

function factOf(source: Source, record: JournalRecord, isOwn: boolean): Fact | undefined {
  const { state, scrub } = source;
  const ids = (things: Lookup<Hold | Move>, local: string[]): string[] =>
    lookUp(things, local)
      .filter((thing) => !isOfWeakerArm(thing))
      .map(hubIdOf)
      .slice(0, LIMITS.idsInRecord);
  const commands = (processes: ProcessView[]): string[] => scrub.lines(processes.map(({ command }) => command));
  const move = state.moves.get(record.kind === 'move' ? record.id : '');
  if (move) return moveFact(source, move);
  if (record.kind === 'hold' && !isHubs(record.by)) {
    const placed = record.holds.map(({ id }) => id);
    return holdsFact(source, lookUp(state.holds, placed));
  }
  if (!isOwn) return undefined;
  switch (record.kind) {
    case 'hub-share':
      return record.claim ? claimFact(source, record) : sharedFact(source, record);
    case 'launch':
      return launchFact(source, record);
    case 'end': {
      const { instance, endedBy, exit, leftovers } = record;
      return {
        kind: 'end',
        instance,
        endedBy,
        exit: exit?.signal ?? exit?.code?.toString(),
        leftovers: commands(leftovers),
        run: source.runOf(record),
      };
    }
    case 'question':
      return { kind: 'state' };
    case 'settle': {
      const settled = state.moves.get(record.move);
      if (!settled || isFromElsewhere(settled) || isOfWeakerArm(settled)) return { kind: 'state' };
      const { killed, frozen, running, handedOff } = record.report;
      const report = { killed: commands(killed), frozen: commands(frozen), running: commands(running) };
      return { kind: 'settle', move: record.move, report: { ...report, handedOff: scrub.lines(handedOff) } };
    }
    case 'resolve': {
      const { moves, how, text, by } = record;
      if (isHubs(by) || ids(state.moves, moves).length === 0) return { kind: 'state' };
      return { kind: 'resolve', moves: ids(state.moves, moves), how, text: scrub.said(text), by: portableAuthor(by) };
    }
    case 'release':
      if (record.once || record.until || isHubs(record.by) || state.holds.get(record.hold)?.placed.arm)
        return undefined;
      return { kind: 'release', holds: ids(state.holds, [record.hold]), by: portableAuthor(record.by) };
    case 'uphold': {
      if (isHubs(record.by)) return undefined;
      const [[upheld], text] = [ids(state.moves, [record.move ?? '']), scrub.said(record.text)];
      if (!upheld && ids(state.holds, record.holds).length === 0) return undefined;
      return {
        kind: 'uphold',
        holds: ids(state.holds, record.holds),
        move: upheld,
        text,
        by: portableAuthor(record.by),
      };
    }
    case 'refusal':
    case 'admit': {
      const holds = lookUp(state.holds, record.kind === 'admit' ? [record.hold] : record.holds);
      const [first] = holds;
      // An attempt would show what the hold itself may not.
      if (holds.some((hold) => whyKept(hold) || !source.projects.includes(hold.project))) return undefined;
      const attempt = { instance: record.instance || undefined, recognised: scrub.line(record.recognised) };
      if (record.kind === 'admit') return first && { kind: 'admit', hold: hubIdOf(first), ...attempt };
      return {
        kind: 'refusal',
        holds: holds.map(hubIdOf).slice(0, LIMITS.idsInRecord),
        cause: record.cause,
        ...attempt,
      };
    }
    case 'delivered':
      return record.instance === '' ? undefined : { kind: 'delivered', moves: ids(state.moves, record.moves) };
    default:
      return undefined;
  }
}

/** As they are now, so the last event about an instance is always right. */
function statesAfter({ state, scrub }: Source, record: JournalRecord): MachineEvent['states'] {
  const moves = record.kind === 'settle' ? [record.move] : record.kind === 'resolve' ? record.moves : [];
  const named = record.kind === 'question' || record.kind === 'hub-share' ? [record.instance ?? ''] : [];
  const instances = [
    ...lookUp(state.moves, moves.slice(0, 1)).flatMap(({ task }) => instancesOf(state, task)),
    ...lookUp(state.instances, named),
  ];
  return instances
    .filter(({ end }) => !end)
    .map((each) => ({
      instance: each.id,
      state: stateOf(state, each),
      question: scrub.line(each.host.question?.text),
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
  return fact.kind === 'state' ? undefined : { fact };
}
