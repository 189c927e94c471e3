// Tells one attempt from the next. An attempt belongs to the outermost process in which a hold matched, so the later
// layers that see it there or below, and each entry of PATH, are the same attempt.

import { spellingOf } from '../../model/arms.ts';
import type { ProcessId, Spelling } from '../../model/records.ts';
import { lookUp } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { readProcess, sameProcess } from '../../platform/processes.ts';
import { shellLine } from '../../platform/pure/quote.ts';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import type { Exec, ExecRole } from '../../policy/callers/roles.ts';
import type { Match } from '../../policy/types.ts';
import { perInstance, type Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import type { Refused } from '../words/refusal.ts';
import { JOURNALED_LENGTH } from './passes.ts';

const LAYERS = {
  line: 'exec',
  command: 'exec',
  change: 'file',
  read: 'file',
  connection: 'connect',
  request: 'wire',
  tool: 'hook',
};
const MOST_REMEMBERED = 256;
/** The agent's own process, and a shell that opens a redirect, outlive an attempt. So theirs ends after this long a lull. */
const ONE_EDIT_MS = 1000;

type AttemptEnd = 'stopped' | 'released' | 'let-through';

interface Identified {
  id: string;
  /** False if the journal has all of this already. */
  isNews: boolean;
}

export type AttemptIdentity = Identified & { spelling: Spelling };

interface SeenAttempt {
  id: string;
  process: ProcessId;
  holds: string[];
  outcome: AttemptEnd;
  at: number;
  isBrief: boolean;
  /** Only text has shown it so far. */
  awaitsExec: boolean;
}

const seenIn = perInstance((): SeenAttempt[] => []);

/** A hook's call has no process, and is always a new attempt. */
function identify(supervision: Supervision, attempt: Attempt, matches: Match[], outcome: AttemptEnd): Identified {
  const family = attempt.lineage?.() ?? [];
  const [caller] = family;
  if (!caller) return { id: newId(), isNews: true };
  const { agent } = supervision.roles;
  const isAgent = (process: ProcessId): boolean => process.pid === agent?.pid;
  const [seen, at] = [seenIn(supervision), performance.now()];
  const holds = matches.map(({ holdId }) => holdId);
  const awaitsExec = matches.every(({ laterExec }) => laterExec);
  const isAbove = (each: SeenAttempt): boolean =>
    family.some((process) => sameProcess(process, each.process)) && (!each.isBrief || at - each.at < ONE_EDIT_MS);
  const alike = seen.filter((each) => each.holds.some((hold) => holds.includes(hold)));
  // A job in the background may have lost the shell that started it.
  const earlier = alike.findLast(isAbove) ?? (family.some(isAgent) ? undefined : alike.findLast((e) => e.awaitsExec));
  // A step that a person released is one attempt, and the refused repeat of it another.
  if (earlier && (earlier.outcome === outcome || earlier.outcome === 'let-through')) {
    const isNews = earlier.outcome !== outcome || holds.some((hold) => !earlier.holds.includes(hold));
    Object.assign(earlier, { outcome, at, awaitsExec, holds: [...new Set([...earlier.holds, ...holds])] });
    if (!isAbove(earlier)) earlier.process = caller;
    return { id: earlier.id, isNews };
  }
  const id = newId();
  const isBrief = isAgent(caller) || attempt.reach?.() === 'redirect';
  if (seen.push({ id, process: caller, holds, outcome, at, isBrief, awaitsExec }) > MOST_REMEMBERED) seen.shift();
  return { id, isNews: true };
}

export function identifyAttempt(
  supervision: Supervision,
  attempt: Attempt,
  what: Refused,
  matches: Match[],
  outcome: AttemptEnd,
): AttemptIdentity {
  const ids = matches.map(({ holdId }) => holdId);
  const holds = lookUp(supervision.state.holds, ids).map(({ placed }) => placed);
  const spelling = LAYERS[what] === 'exec' ? spellingOf(holds, attempt.line?.()) : 'other';
  return { ...identify(supervision, attempt, matches, outcome), spelling };
}

/** Journals an attempt that these holds matched and did not stop. */
export function notePassed(
  supervision: Supervision,
  attempt: Attempt,
  what: Refused,
  { matched, letThrough }: Decision,
): void {
  const [outcome, passed] =
    letThrough.length > 0 ? (['let-through', letThrough] as const) : (['released', matched] as const);
  if (!passed[0]) return;
  const { id, isNews, spelling } = identifyAttempt(supervision, attempt, what, passed, outcome);
  if (!isNews) return;
  supervision.services.ledger.note({
    kind: 'attempt',
    ...supervision.where,
    holds: [...new Set(passed.map(({ holdId }) => holdId))],
    layer: attempt.layer === 'tool' ? 'hook' : LAYERS[what],
    recognised: recorded(passed[0].recognised, JOURNALED_LENGTH),
    attempt: id,
    spelling,
    outcome,
  });
}

/**
 * The line that the agent gave its shell, if this exec is that shell. An unknown agent's line is the first program that
 * it starts in a new process: a shell's text, else that program's words. A shell in a session of its own counts too,
 * unless another line started it.
 */
export function givenLine(
  supervision: Supervision,
  { caller, argv }: Exec,
  role: ExecRole,
  family: ProcessId[],
): string | undefined {
  const { profile, roles } = supervision;
  if (profile) return role.text;
  const agentAt = family.findIndex(({ pid }) => pid === roles.agent?.pid);
  if (agentAt < 0) return undefined;
  const before = family.slice(0, agentAt).flatMap((process) => supervision.execOf(process) ?? []);
  const text = readShellArgv(argv)?.text;
  if (before.length === 0) return text ?? shellLine(argv);
  const isAbove = ({ process }: SeenAttempt): boolean =>
    family.slice(0, agentAt).some((each) => sameProcess(each, process));
  const isOfAnotherLine =
    caller.parentSid !== readProcess(roles.agent?.pid ?? 0)?.sid ||
    before.some((each) => readShellArgv(each.argv)) ||
    seenIn(supervision).some((each) => each.outcome !== 'stopped' && isAbove(each));
  return caller.pid === caller.sid && !isOfAnotherLine ? text : undefined;
}
