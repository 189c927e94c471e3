// Events and choices as lines of the history. Each summary is the rest of a sentence that starts with its `who`.

import type { Fact, MachineEvent, PortableHold, PortableMove } from '../../client/hub/events.ts';
import type { Choice, Order, TeamHold, TeamMove } from '../../client/hub/views.ts';
import { type InstanceState, MOVE_KINDS, type MoveKind, RESOLUTION_OF, type Resolution } from '../../model/kinds.ts';
import { isObjection, resolutionOf } from '../../model/move-rules.ts';
import { holdName, moveDid, refusedName, releaseExtent, reportParts, termsAfterName } from '../../model/phrases.ts';
import { count, shortened } from '../../platform/pure/text.ts';
import type { HistoryLine, ProjectChange } from './project.ts';

type Move = Pick<PortableMove, 'kind' | 'text'>;
type Hold = Pick<PortableHold, 'kind' | 'value' | 'except' | 'ask' | 'reason'>;

const QUOTED_LENGTH = 80;

const NOUNS: Record<MoveKind, string> = {
  clarify: 'question',
  dissent: 'objection',
  pause: 'pause',
  decline: 'decline',
  archive: 'archiving',
  flag: 'flag of distress',
  revoke: 'revocation of consent',
};

/** Each goes before the move that it ends. */
const ENDINGS: Record<Resolution, string> = {
  answered: 'answered',
  resumed: 'resumed the work after',
  unlocked: 'unlocked the task after',
  upheld: 'upheld',
  released: 'released the holds of',
  stopped: 'stopped the work after',
  overridden: 'overrode',
};

const STATES: Record<InstanceState, string> = {
  running: 'is running',
  waiting: 'waits for an answer',
  paused: 'is paused',
  locked: 'is locked out of its task',
  archived: 'has archived its work',
  ended: 'has ended',
};

const ORDERS: Record<Order['kind'], string> = {
  pause: 'pause the agent',
  stop: 'stop the agent',
  check: 'try a command against the holds',
  release: 'let a waiting attempt run',
  uphold: 'refuse a waiting attempt',
};

const said = (text: string | undefined): string => (text ? `: ${text}` : '');

/** Such as `the question "Which way?"`. */
function theMove(move: Move | undefined): string {
  if (!move) return 'a move that this hub does not have';
  return `the ${NOUNS[move.kind]}${move.text ? ` "${shortened(move.text, QUOTED_LENGTH)}"` : ''}`;
}

export function theHolds(holds: Hold[]): string {
  if (holds.length === 0) return 'a hold that this hub does not have';
  return `the hold${holds.length > 1 ? 's' : ''} on ${holds.map(holdName).join(', ')}`;
}

export function placed(holds: Hold[]): string {
  const names = holds.map((hold) => holdName(hold) + termsAfterName(hold)).join('; ');
  const reasons = [...new Set(holds.flatMap(({ reason }) => reason || []))].join('; ');
  return `placed ${holds.length === 1 ? 'a hold' : count(holds.length, 'hold')} on ${names}${said(reasons)}`;
}

function extentOf({ once, step, forMs }: { once?: boolean; step?: number; forMs?: number }): string {
  const time = forMs === undefined ? '' : ` for ${count(Math.max(1, Math.round(forMs / 60_000)), 'minute')}`;
  return releaseExtent({ once, steps: step === undefined ? [] : [step] }) + time || ' for good';
}

export function orderAsked({ kind, machine }: Order, about: string | undefined): string {
  return `asked ${machine.name} to ${ORDERS[kind]}${said(about)}`;
}

export function orderOutcome({ kind, by }: Order, error: string | undefined): string {
  return `${error ? 'could not carry' : 'carried'} out ${by}'s request to ${ORDERS[kind]}${said(error)}`;
}

/** To uphold a move that is no objection is to turn down what a machine has claimed of it. */
export function isTurningDown({ action }: Pick<Choice, 'action'>, move: TeamMove | undefined): boolean {
  return action === 'uphold' && move !== undefined && !isObjection(move);
}

/** A signed-in person's choice, given the move and the holds as they were before it. */
export function describeChoice(
  choice: Choice,
  move: TeamMove | undefined,
  holds: TeamHold[],
  { step, until }: { step?: number; until?: string },
): Pick<HistoryLine, 'kind' | 'summary'> {
  const { action, text, at } = choice;
  const line = (did: string, kind: string = action) => ({ kind, summary: did + said(text) });
  const claim = move?.claim ?? holds.find((hold) => hold.claim)?.claim;
  const where = claim ? ` that ${claim.by?.name ?? 'a person'} gave on ${claim.machine.name}` : '';
  const what = holds.length > 0 ? theHolds(holds) : theMove(move);
  switch (action) {
    case 'uphold': {
      const claimed = claim?.how === 'answered' ? 'answer' : 'reply';
      if (isTurningDown(choice, move)) return line(`turned down the ${claimed}${where} to ${what}`, 'turn-down');
      return line(claim ? `turned down the release${where}, and kept ${what}` : `upheld ${what}`);
    }
    case 'once':
    case 'lift':
    case 'release': {
      const forMs = until === undefined ? undefined : Date.parse(until) - Date.parse(at);
      return line(`released ${what}${extentOf({ once: action === 'once', step, forMs })}`);
    }
    case 'replace':
      return line(`replaced ${what} with a new hold`);
    default:
      return line(`${ENDINGS[move ? resolutionOf(move, action) : RESOLUTION_OF[action]]} ${what}`);
  }
}

function endOf({ endedBy, exit }: Extract<Fact, { kind: 'end' }>): string {
  const causes: Record<string, string> = { stop: 'a stop', fault: 'a fault in its supervision' };
  for (const kind of MOVE_KINDS) causes[kind] = `the ${NOUNS[kind]}`;
  const cause = endedBy === undefined ? '' : ` after ${Object.hasOwn(causes, endedBy) ? causes[endedBy] : endedBy}`;
  return `saw the agent end${cause}${exit === undefined ? '' : ` (${/^\d/.test(exit) ? 'exit code' : 'signal'} ${exit})`}`;
}

/** A stop is a person's act, so it has a line of its own beside the machine's line for the end. */
export function describeStop(event: MachineEvent | undefined, machine: string): HistoryLine | undefined {
  const fact = event?.fact;
  if (fact?.kind !== 'end' || fact.stoppedBy === undefined) return undefined;
  return { kind: 'stop', who: fact.stoppedBy, instance: fact.instance, summary: `stopped the agent on ${machine}` };
}

export async function describeEvent(
  change: ProjectChange,
  event: MachineEvent | undefined,
  machine: string,
): Promise<HistoryLine> {
  if (!event)
    return { kind: 'unread', who: machine, summary: 'sent an event that this hub cannot read; upgrade the hub' };
  const { fact, states = [] } = event;
  const base = { kind: fact.kind, who: 'by' in fact ? fact.by.name : machine, instance: states[0]?.instance };
  const aboutMoves = async (items: string[], words: (moves: string) => string): Promise<HistoryLine> => {
    const moves = await change.all('moves', items);
    const summary = words(moves.map(theMove).join(' and ') || theMove(undefined));
    return { ...base, instance: moves[0]?.instance ?? base.instance, items, summary };
  };
  const holdsWith = async (ids: string[]): Promise<string> => theHolds(await change.all('holds', ids));
  switch (fact.kind) {
    case 'hold':
      return {
        ...base,
        who: fact.holds[0]?.by.name ?? machine,
        instance: fact.holds[0]?.by.instance,
        items: fact.holds.map(({ id }) => id),
        summary: placed(fact.holds) + (fact.holds.some(({ origin }) => origin) ? ` (restored by ${machine})` : ''),
      };
    case 'move': {
      const { id, kind, by, instance, text, holds } = fact.move;
      const held = fact.holds.length > 0 ? ` (with ${theHolds(fact.holds)})` : '';
      return { kind, who: by.name, instance, items: [id, ...holds], summary: moveDid(fact.move) + said(text) + held };
    }
    case 'settle': {
      const parts = reportParts(fact.report)
        .filter(({ part }) => part !== 'frozen')
        .map(({ label, commands }) => `${label}: ${commands.join(', ')}`);
      return aboutMoves([fact.move], (move) => [`confirmed that ${move} has taken effect`, ...parts].join('; '));
    }
    case 'resolve': {
      const line = await aboutMoves(fact.moves, (moves) => `${ENDINGS[fact.how]} ${moves}, on ${machine}`);
      return { ...line, kind: fact.how === 'stopped' ? 'stop' : fact.kind, summary: line.summary + said(fact.text) };
    }
    case 'release': {
      const summary = `released ${await holdsWith(fact.holds)}${extentOf(fact)}, on ${machine} alone`;
      return { ...base, kind: 'claim', instance: fact.holder ?? base.instance, items: fact.holds, summary };
    }
    case 'uphold': {
      const what = fact.holds.length > 0 ? await holdsWith(fact.holds) : theMove(await change.one('moves', fact.move));
      return { ...base, items: [fact.move ?? [], fact.holds].flat(), summary: `upheld ${what}${said(fact.text)}` };
    }
    case 'refusal':
      return { ...base, instance: fact.instance, items: fact.holds, summary: refusedName(fact) };
    case 'admit': {
      const summary = `let a released action through: ${fact.recognised}`;
      return { ...base, instance: fact.instance, items: [fact.hold], summary };
    }
    case 'launch':
      return { ...base, instance: fact.instance.id, summary: `started ${fact.instance.agent}` };
    case 'end':
      return { ...base, instance: fact.instance, summary: endOf(fact) };
    case 'delivered':
      return aboutMoves(fact.moves, (moves) => `told the agent what was decided about ${moves}`);
    case 'state': {
      if (fact.leeway) {
        const summary = `gave back the pass for ${await holdsWith([fact.leeway.hold])}, since the attempt failed`;
        return { ...base, kind: 'refund', items: [fact.leeway.hold], summary };
      }
      const reports = states.map(({ state, question, asks }) => {
        if (asks?.length) return `waits for a person to allow: ${asks.at(-1)?.attempt}`;
        return question ? `asks in its own terminal: ${question}` : STATES[state];
      });
      const agents = reports.map((report, index) => `${index === 0 ? 'the agent' : 'another'} ${report}`);
      return { ...base, summary: `reported ${agents.length > 0 ? `that ${agents.join(', and ')}` : 'no change'}` };
    }
  }
}
