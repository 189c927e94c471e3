// Turns a decision into an answer for one attempt: uses up partial releases, and journals a refusal.

import { blockingMoves, standstillOf } from '../../model/standing.ts';
import type { Hold } from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import { messageOf } from '../../platform/failure.ts';
import { type Attempt, rule } from '../../policy/admission.ts';
import type { Match } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import { faultMessage, heldMessage, type Refused, standstillMessage } from '../words/refusal.ts';
import { notePassed, type Sighting, sight } from './attempts.ts';
import type { Incidental } from './incidental.ts';
import { offersIn, takeOffers, UNTAKEN_PASS, usePasses } from './passes.ts';

const JOURNALED_LENGTH = 1000;

export interface Refusal {
  message: string;
  holds: string[];
  recognised: string;
  /** Why, when it is not a hold. */
  cause?: string;
  /** Present when it is for a hold. */
  attempt?: Sighting;
  /** It would go ahead if the hub granted the passes that these holds are offered. */
  offers?: Hold[];
  /** Those of `holds` that it counts against, when that is not all of them. */
  counted?: string[];
  /** Present when it is not the agent's attempt. */
  incidental?: Incidental;
}

/** An attempt in words: what was tried, and what kind of thing it is. */
export interface Tried {
  text: string;
  what: Refused;
}

export function isClosed({ instance, services }: Supervision): boolean {
  const { isIncomplete, state } = services.ledger;
  // A refusal would break the very command that a freeze is about to keep.
  return isIncomplete || blockingMoves(state, instance).some(({ made, report }) => !made.freeze || report);
}

export function faultRefusal(cause: string, { text, what }: Tried): Refusal {
  return { message: faultMessage(cause, text, what), holds: [], recognised: text, cause: 'fault' };
}

/** The refusal of new work, for an instance that `isClosed`. */
export function closedRefusal({ instance, services }: Supervision, tried: Tried): Refusal {
  const move = blockingMoves(services.ledger.state, instance).at(-1);
  if (!move) return faultRefusal(services.ledger.damageReport() ?? 'the journal is damaged', tried);
  const message = standstillMessage(move, tried.text, tried.what);
  return { message, holds: [], recognised: tried.text, cause: standstillOf(move) ?? 'archiving' };
}

/** Undefined when the attempt may go ahead; any release that it uses up is then on disk. */
export function heldRefusal(
  supervision: Supervision,
  matches: Match[],
  attempt: Attempt,
  tried: Tried,
  incidental?: Incidental,
): Refusal | undefined {
  if (matches.length === 0) return undefined;
  const { ledger } = supervision.services;
  const { refused, admitted, letThrough } = rule(
    ledger.state,
    matches,
    {
      ...attempt,
      instance: supervision.instance.id,
      sees: supervision.backend.seesEveryExec ? undefined : 'stand-ins',
    },
    now(),
  );
  // A release for one action is kept for what the person meant.
  if (incidental === 'cache' && admitted.length > 0)
    return { message: '', holds: [], recognised: tried.text, incidental };
  const [first] = refused;
  if (first) {
    const holds = [...new Set(refused.map(({ holdId }) => holdId))];
    const message = heldMessage(ledger.state, refused, tried.text, tried.what);
    return {
      message,
      holds,
      recognised: first.recognised,
      counted: holds.filter((id) => refused.some(({ holdId, isGeneral }) => holdId === id && !isGeneral)),
      incidental,
      attempt: incidental ? undefined : sight(supervision, attempt, tried.what, [...refused, ...letThrough], 'stopped'),
      cause: refused.every(({ remedy }) => remedy) ? 'doubt' : undefined,
    };
  }
  const offers = offersIn(admitted);
  if (offers.length > 0) {
    const offered = admitted.filter(({ hold }) => offers.includes(hold)).map(({ match }) => match);
    const message = `${heldMessage(ledger.state, offered, tried.text, tried.what).trimEnd()}\n  A person has released it, but ${UNTAKEN_PASS}.`;
    return { message, holds: offers.map(({ placed }) => placed.id), recognised: tried.text, offers };
  }
  try {
    usePasses(ledger, supervision.where, admitted);
    if (attempt.layer !== 'foresight' && incidental !== 'cache')
      notePassed(supervision, attempt, tried.what, matches, letThrough);
    return undefined;
  } catch (error) {
    return faultRefusal(messageOf(error), tried);
  }
}

/** Judges an attempt that needs a team's pass again, once the hub has said whose it is. */
export async function withTeamPasses(
  { services }: Supervision,
  judge: () => Promise<Refusal | undefined>,
): Promise<Refusal | undefined> {
  const refusal = await judge();
  return refusal?.offers && (await takeOffers(services, refusal.offers)) ? judge() : refusal;
}

export function journalRefusal(
  supervision: Supervision,
  layer: string,
  { holds, counted = holds, recognised, cause, attempt }: Omit<Refusal, 'message'>,
): void {
  const facts = { holds: counted, layer, recognised: recorded(recognised, JOURNALED_LENGTH), cause };
  const identity = { attempt: attempt?.id, spelling: attempt?.spelling };
  supervision.services.ledger.note({ kind: 'refusal', ...supervision.where, ...facts, ...identity });
}

/** Whether this is news, or was explained within the given time. */
export function isNews({ explained }: Supervision, key: string, withinMs: number): boolean {
  const MOST_REMEMBERED = 4096;
  const last = explained.get(key);
  explained.delete(key);
  explained.set(key, performance.now());
  if (explained.size > MOST_REMEMBERED) explained.delete(explained.keys().next().value ?? '');
  return last === undefined || performance.now() - last > withinMs;
}
