// The rules of moves, for a machine's journal and a hub's rows alike: whom a move binds, and what ends it.
import { type MoveKind, type PersonAction, RESOLUTION_OF, type Resolution } from './kinds.ts';

export type Standstill = 'waiting' | 'paused' | 'locked';

interface Manner {
  approach: boolean;
  /** The weaker arm under which it was made. */
  honor?: string;
}

/** A move as a hub has it, or as a journal has it. */
export type AnyMove = (Manner & { kind: MoveKind }) | { made: Manner & { move: MoveKind } };

const kindOf = (move: AnyMove): MoveKind => ('made' in move ? move.made.move : move.kind);
const mannerOf = (move: AnyMove): Manner => ('made' in move ? move.made : move);

const STANDSTILLS: Partial<Record<MoveKind, Standstill>> = {
  clarify: 'waiting',
  flag: 'waiting',
  pause: 'paused',
  decline: 'locked',
  revoke: 'locked',
};

const ENDED_BY: Partial<Record<MoveKind, PersonAction[]>> = {
  clarify: ['answer'],
  pause: ['resume'],
  flag: ['answer', 'resume'],
  decline: ['unlock'],
  revoke: ['override'],
};

export function isObjection(move: AnyMove): boolean {
  return kindOf(move) === 'dissent' || mannerOf(move).approach;
}

/** Whether it changes an instance's state, and so has to be made true. */
export function isTransition(move: AnyMove): boolean {
  return !isObjection(move) && mannerOf(move).honor !== 'record';
}

export function standstillOf(move: AnyMove): Standstill | undefined {
  return isTransition(move) ? STANDSTILLS[kindOf(move)] : undefined;
}

export function isOpenMove(move: AnyMove & { resolution?: object }): boolean {
  return move.resolution === undefined && kindOf(move) !== 'archive';
}

/** A flag or a revocation is about one conversation, so it ends with its instance. */
export function isPersonal(move: AnyMove): boolean {
  return kindOf(move) === 'flag' || kindOf(move) === 'revoke';
}

/** Whether it stops every instance of its task, and not only the one that made it. */
export function bindsTask(move: AnyMove): boolean {
  return standstillOf(move) !== undefined && !isPersonal(move) && !mannerOf(move).honor;
}

/** Whether it stops its task on every machine. Only a task with a name is known on more than one. */
export function bindsTeam(move: AnyMove, taskName: string | undefined): boolean {
  return taskName !== undefined && bindsTask(move);
}

export function isFinalDecline(move: AnyMove): boolean {
  return kindOf(move) === 'decline' && bindsTask(move);
}

/**
 * Whether only a signed-in person ends it on other machines. Besides a named task's moves, that is an unattended run's
 * final Decline, which refuses its command line there and has no person at its own terminal.
 */
export function isTeamsToEnd(move: AnyMove, of: { task?: string; unattended?: boolean }): boolean {
  return bindsTeam(move, of.task) || (of.unattended === true && isFinalDecline(move));
}

/** Whether a stop of all the instances that it binds ends it. A lock stays until a person lifts it. */
export function endsWithStop(move: AnyMove): boolean {
  return standstillOf(move) === 'waiting' || standstillOf(move) === 'paused';
}

/** Moves with the same key end together: a task is resumed or unlocked as a whole. Each question takes its own answer. */
export function endingKey(move: AnyMove, of: { id: string; instance: string; task?: string }): string {
  if (kindOf(move) === 'clarify' || isObjection(move)) return of.id;
  return `${kindOf(move)} ${(isPersonal(move) ? undefined : of.task) ?? of.instance}`;
}

/** The state of an instance that has ended. */
export function stateAfter(endedBy: string | undefined): 'archived' | 'ended' {
  return endedBy === 'archive' ? 'archived' : 'ended';
}

/** Whether to uphold one of an objection's holds is to uphold the objection. */
export function isUpheldWithItsHold(holdsOfObjection: unknown[]): boolean {
  return holdsOfObjection.length === 1;
}

/** What a person can do about a move, or about holds that came without one. */
export function actionsFor(
  move: (AnyMove & { resolution?: object }) | undefined,
  { hasOpenHolds, bindsLiveInstance }: { hasOpenHolds: boolean; bindsLiveInstance: boolean },
): PersonAction[] {
  if (hasOpenHolds && (!move || isObjection(move))) return ['once', 'release', 'uphold'];
  if (!move || !isOpenMove(move)) return [];
  if (isObjection(move)) return ['uphold'];
  const actions = ENDED_BY[kindOf(move)] ?? [];
  return bindsLiveInstance || STANDSTILLS[kindOf(move)] !== 'locked' ? [...actions, 'stop'] : actions;
}

/** To resume after a flag is to go on without one of its alternatives, which is recorded as an override. */
export function resolutionOf(move: AnyMove, action: 'answer' | 'resume' | 'unlock' | 'stop'): Resolution {
  return RESOLUTION_OF[action === 'resume' && kindOf(move) === 'flag' ? 'override' : action];
}

/** `option` is the number of the option that was picked, from 1. It is what travels, since the text may be masked. */
export interface Answer {
  text: string;
  option?: number;
}

/** The number of the option that a typed line names, by its words or else by its number. */
export function optionNamed(options: string[], line: string): number | undefined {
  const text = line.trim();
  const number = options.findIndex((option) => option.trim() === text) + 1 || (/^\d+$/.test(text) ? Number(text) : 0);
  return number >= 1 && number <= options.length ? number : undefined;
}

/** What the agent is to be told, or why that is no answer. */
export function answerTo(
  move: AnyMove,
  options: string[],
  { text, option }: Partial<Answer>,
): Answer | { problem: string } {
  if (option !== undefined) {
    const picked = options[option - 1];
    return picked === undefined ? { problem: `there is no option ${option}` } : { text: picked, option };
  }
  if (kindOf(move) === 'flag')
    return {
      problem:
        "a flag takes only one of the agent's alternatives; give its number, or use `stop`, or `resume` to go on and record an override",
    };
  return text?.trim() ? { text } : { problem: 'the answer is empty; say what the agent should do' };
}

/** Whether two ways to end a move tell the agent the same. A note beside a resume or an unlock makes no difference. */
export function isSameResolution(
  one: Partial<Answer> & { how: Resolution },
  other: Partial<Answer> & { how: Resolution },
): boolean {
  if (one.how !== 'answered' || other.how !== 'answered') return one.how === other.how;
  return one.option && other.option ? one.option === other.option : one.text === other.text;
}

/** `Bash(wget:*)`, `prefix_rule(…)` or a rule in JSON. */
const HOST_RULE = /^(?:\w+\(.+\)|\{".+\})$/s;

/**
 * Whether a hold is an inbox item of its own. One whose move is open waits as part of that move. A person's own hold
 * waits for nobody until it has refused something, or if it stops nothing and can be repaired.
 */
export function holdWaits(hold: {
  hasOpenMove: boolean;
  /** Some machine or file says that it was released, and no person has looked at that. */
  isClaimed: boolean;
  /** A person has upheld it, and it has refused nothing since. */
  isUpheld: boolean;
  isHeld: boolean;
  isDormant: boolean;
  value: string;
  by: { kind: string };
  refusals: number;
}): boolean {
  if (hold.hasOpenMove) return false;
  // A host's deny list guards against programs that may never be installed, so such a rule needs no repair.
  const needsRepair = hold.isDormant && !HOST_RULE.test(hold.value);
  const isNotable = hold.by.kind === 'agent' || hold.refusals > 0 || needsRepair;
  return hold.isClaimed || (isNotable && !hold.isUpheld && hold.isHeld);
}
