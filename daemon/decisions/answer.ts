// Carries out the decision on an instance's attempt: journals the passes that it uses, or words its refusal.

import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import type { HoldException } from '../../model/hold.ts';
import { standstillOf } from '../../model/move-rules.ts';
import { blockingMoves } from '../../model/standing.ts';
import type { Move } from '../../model/state.ts';
import { loadParser } from '../../parser/load.ts';
import { isWaiting, messageOf } from '../../platform/failure.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import type { Supervision } from '../instances/supervision.ts';
import { whereaboutsOf } from '../instances/whereabouts.ts';
import { recorded } from '../masking.ts';
import { UNTAKEN_PASS } from '../team.ts';
import {
  endingLine,
  faultMessage,
  handOffMessage,
  heldMessage,
  standstillMessage,
  type Tried,
} from '../words/refusal.ts';
import { type AttemptIdentity, identifyAttempt, notePassed } from './attempts.ts';
import { handedTo } from './handed-passes.ts';
import { offeredFor } from './offered.ts';
import { JOURNALED_LENGTH, usePasses } from './passes.ts';

export interface Refusal {
  message: string;
  holds: string[];
  recognised: string;
  /** The folder in which it was tried, if the attempt has one. */
  cwd?: string;
  /** Why, when it is not a hold. */
  cause?: string;
  /** Present when it is for a hold. */
  attempt?: AttemptIdentity;
  /** Those of `holds` that it counts against, when that is not all of them. */
  counted?: string[];
  /** For a person: the commands that would make it an exception. */
  offered?: string[];
  /** What each of those commands would except. */
  exceptions?: HoldException[];
  /** The kind of the message, for one that was refused on the wire. */
  sent?: string;
  /** Present when it is not the agent's attempt. */
  incidental?: Decision['incidental'];
}

export type { Tried };

export function isClosed({ instance, services }: Supervision): boolean {
  const { isIncomplete, state } = services.ledger;
  // A move that freezes counts only once it has a report, since a refusal would break the command that it is to keep.
  return isIncomplete || blockingMoves(state, instance).some(({ made, report }) => !made.freeze || report);
}

/** A refusal that counts against no hold. */
function refusalFor(cause: string, message: string, { text }: Tried): Refusal {
  return { message, holds: [], recognised: text, cause };
}

function faultRefusal(problem: string, tried: Tried): Refusal {
  return refusalFor('fault', faultMessage(problem, tried), tried);
}

/** The refusal of new work, for an instance that `isClosed`. */
export function closedRefusal({ instance, services }: Supervision, tried: Tried): Refusal {
  const move = blockingMoves(services.ledger.state, instance).at(-1);
  if (!move) return faultRefusal(services.ledger.damageReport() ?? 'the journal is damaged', tried);
  return refusalFor(standstillOf(move) ?? 'archiving', standstillMessage(move, tried), tried);
}

function refusalOf(supervision: Supervision, attempt: Attempt, decision: Decision, tried: Tried, lock?: Move): Refusal {
  const [{ refusal, refused, letThrough, incidental }, { text, what }] = [decision, tried];
  if (refusal === 'standstill') {
    if (!lock || isClosed(supervision)) return closedRefusal(supervision, tried);
    return refusalFor('continued conversation', standstillMessage(lock, tried), tried);
  }
  const holds = [...new Set(refused.map(({ holdId }) => holdId))];
  if (refusal === 'hand-off') return refusalFor(refusal, handOffMessage(supervision.state, holds, text), tried);
  const message = heldMessage(supervision.state, refused, tried);
  if (refusal === 'untaken pass')
    return { message: `${message}\n  A person has released it, but ${UNTAKEN_PASS}.`, holds, recognised: text };
  const [subject] = attempt.subjects();
  return {
    message,
    holds,
    cwd: subject && 'cwd' in subject ? subject.cwd : undefined,
    recognised: refused[0]?.recognised ?? text,
    counted: holds.filter((id) => refused.some(({ holdId, isGeneral }) => holdId === id && !isGeneral)),
    incidental,
    ...(refusal === 'held' && !incidental && offeredFor(supervision, attempt, decision)),
    attempt: incidental
      ? undefined
      : identifyAttempt(supervision, attempt, what, [...refused, ...letThrough], 'stopped'),
    cause: refusal === 'doubt' ? 'doubt' : undefined,
  };
}

/**
 * Without a refusal the attempt may go ahead, and any pass that it uses is on disk. `lock` is the move that locks the
 * conversation of a tool call. It throws a `waits` failure while the attempt waits for a person.
 */
export async function answerAttempt(
  supervision: Supervision,
  attempt: Attempt,
  tried: (decision?: Decision) => Tried,
  lock?: Move,
): Promise<{ refusal: Refusal; decision?: undefined } | { refusal?: undefined; decision: Decision }> {
  const { services, where, backend } = supervision;
  attempt.instance = where.instance;
  if (!backend.seesEveryExec) attempt.sees = 'stand-ins';
  attempt.hasWire = backend.seesEffects && supervision.instance.launch.effects;
  attempt.missesReads = !supervision.instance.launch.trapsReads;
  try {
    // Housekeeping is not examined, so nothing else would load the parser that `isOnlyMoves` needs.
    if (attempt.isHousekeeping) await loadParser();
    const handed = handedTo(supervision, attempt);
    attempt.isHandedOn = handed?.covers;
    const asker = { ...where, cwd: supervision.instance.launch.cwd, text: (asked: Decision) => tried(asked).text };
    const { decision, ending, spend } = await services.desk.decide(asker, attempt, async () => {
      const first = await services.binding.decide(where, attempt);
      return first.refusal && (await services.takeOffers(first)) ? services.binding.decide(where, attempt) : first;
    });
    if (decision.refusal) {
      const refusal = refusalOf(supervision, attempt, decision, tried(decision), lock);
      if (ending) refusal.message += `\n  ${endingLine(ending)}`;
      if (ending?.how === 'upheld') refusal.cause = REFUSED_BY_PERSON;
      return { refusal };
    }
    handed?.take();
    spend?.();
    usePasses(services.ledger, where, decision.uses);
    if (decision.matched.length > 0 && decision.incidental !== 'cache')
      notePassed(supervision, attempt, tried().what, decision);
    return { decision };
  } catch (error) {
    if (isWaiting(error)) throw error;
    return { refusal: faultRefusal(messageOf(error), tried()) };
  }
}

export function journalRefusal(
  supervision: Supervision,
  layer: string,
  { holds, counted = holds, recognised, cause, attempt, offered, exceptions, sent, cwd }: Omit<Refusal, 'message'>,
): void {
  const facts = { holds: counted, layer, recognised: recorded(recognised, JOURNALED_LENGTH), cause };
  const identity = { attempt: attempt?.id, spelling: attempt?.spelling };
  const where = { ...supervision.where, ...whereaboutsOf(supervision.instance, cwd) };
  supervision.services.ledger.note({ kind: 'refusal', ...where, ...facts, ...identity, offered, exceptions, sent });
}

/** False if the refusal with this key was explained within the given time. */
export function isNews({ explained }: Supervision, key: string, withinMs: number): boolean {
  const last = explained.get(key);
  explained.set(key, performance.now());
  return last === undefined || performance.now() - last > withinMs;
}
