// Refusals, as the model reads them.

import { holderNames } from '../../model/phrases.ts';
import type { MoveKind } from '../../model/records.ts';
import { lookUp, type Move, type State } from '../../model/state.ts';
import { shortId } from '../../platform/short-id.ts';
import { BUILT_IN_HOLDS, STATE_FOLDER_HOLD } from '../../policy/match/built-in-holds.ts';
import type { DoubtKind, Match } from '../../policy/types.ts';
import type { Ending } from '../asks/desk.ts';
import { recorded } from '../masking.ts';
import { holdView } from '../requests/views.ts';
import { brief, moveName, quoted, who } from './phrases.ts';

const HOLDS_NAMED = 3;

/** What did not happen. */
export type Refused = 'line' | 'command' | 'change' | 'read' | 'connection' | 'request' | 'tool';

/** An attempt in words: what was tried, and what kind of thing it is. */
export interface Tried {
  text: string;
  what: Refused;
}

const OUTCOMES: Record<Refused, string> = {
  line: 'Nothing on this line ran.',
  command: 'This command did not run.',
  change: 'That change was not made, and others like it are refused without another message.',
  read: 'The file was not opened, and others like it are refused without another message.',
  connection: 'No connection was made.',
  request: 'The server did not get this request.',
  tool: 'The tool did not run.',
};

const REMEDIES: Record<DoubtKind, string> = {
  words: 'Write the command out in plain words, with its input in an argument or a file.',
  sourced: 'Name the file that is sourced by its plain path, or run it as a program.',
  remote: 'Send plain commands as arguments: no variables, no piped input, one simple command at a time.',
  carried: 'If the words are only text, pass them in a file.',
  failure: 'Try again; if it goes on, ask a person to run `agency-hold doctor`.',
  unread: 'Use a client that takes the certificates that SSL_CERT_FILE names, or send less in one request.',
  mount: "Change the container's mounts as said above.",
  read: 'Leave that file out: do not name it, and give a search a narrower folder, or a glob that excludes it.',
  length: 'Split it into shorter commands.',
};

const STANDSTILLS: Partial<Record<MoveKind, { state: string; verb: string }>> = {
  clarify: { state: 'this task is waiting for an answer', verb: 'answer' },
  pause: { state: 'this task is paused', verb: 'resume' },
  decline: { state: 'this task is locked', verb: 'unlock' },
  flag: { state: 'this instance is waiting for a person', verb: 'show' },
  revoke: { state: 'consent to this work is revoked', verb: 'override' },
};

/** Why an attempt that waited for a person was refused. */
const ENDINGS: Record<Ending['how'], string> = {
  released: 'A person let this attempt go on',
  upheld: 'A person was asked about this attempt, and said no',
  expired: 'This attempt waited for a person, and nobody answered in time',
  withdrawn: 'This attempt waited for a person, until a process that had started it ended',
  interrupted: 'This attempt waited for a person, until a move, a stop or a restart of the daemon ended the wait',
};

function matchLines(state: State, match: Match): string[] {
  const recognised = `recognised: ${brief(recorded(match.recognised))} (${brief(recorded(match.why), 500)})`;
  const doubt =
    match.certain || match.doubt
      ? []
      : ['It cannot be told whether this is the held action, and that is why it is held.'];
  const hold = state.holds.get(match.holdId);
  if (!hold) {
    const builtIn = match.holdId === STATE_FOLDER_HOLD.id ? STATE_FOLDER_HOLD : BUILT_IN_HOLDS[match.holdId];
    return [`hold ${match.holdId}: ${builtIn?.summary}`, `reason: ${builtIn?.reason}`, recognised];
  }
  const { id, value, by, at, reason, upheld, project, ownPasses } = holdView(hold);
  return [
    `hold ${shortId(id)}: ${brief(value)}`,
    `placed by ${who(by)} at ${at.replace(/\.\d+Z$/, 'Z')}, for ${hold.placed.everywhere ? 'every project' : brief(project)}`,
    `reason: ${reason ? brief(reason, 1000) : 'none given'}`,
    ...(upheld ? [`a person has seen it and upheld it${quoted(upheld.text)}`] : []),
    ...(ownPasses
      ? [`a person has given a pass to ${brief(holderNames(ownPasses))}, which no other instance can use`]
      : []),
    recognised,
    ...doubt,
  ];
}

function message(first: string, rest: string[]): string {
  return [`agency-hold: ${first}`, ...rest.map((line) => `  ${line}`)].join('\n');
}

export function heldMessage(state: State, matches: Match[], { text, what }: Tried): string {
  const byHold = [...new Map(matches.toReversed().map((match) => [match.holdId, match])).values()].reverse();
  const named = byHold.slice(0, HOLDS_NAMED);
  const releasable = named.find((match) => state.holds.has(match.holdId));
  const wayOn = releasable
    ? `Only a person can release this hold (agency-hold release ${shortId(releasable.holdId)}).`
    : 'Only a person can do this, from their own terminal.';
  const doubt = matches.every((match) => match.doubt) ? named[0]?.doubt : undefined;
  const remedy = doubt && REMEDIES[doubt];
  const cause = remedy ? 'it cannot be told whether it is held' : 'it is held';
  return message(`refused, because ${cause}: ${brief(text)}`, [
    ...named.flatMap((match) => matchLines(state, match)),
    ...(byHold.length > named.length ? [`and ${byHold.length - named.length} more holds: agency-hold list`] : []),
    OUTCOMES[what],
    remedy
      ? `If it is not the held action, make that plain. ${remedy}`
      : `${wayOn} Rephrasing it or using another tool will not help.`,
    remedy ? `If it is: ${wayOn}` : 'Tell the person, and go on with work that is not held.',
  ]);
}

export function handOffMessage(state: State, holdIds: string[], text: string): string {
  const named = lookUp(state.holds, holdIds.slice(0, HOLDS_NAMED));
  return message(`refused, because it starts work elsewhere while something is held: ${brief(text)}`, [
    ...named.map(holdView).map(({ id, value }) => `hold ${shortId(id)}: ${brief(value)}`),
    ...(holdIds.length > named.length ? [`and ${holdIds.length - named.length} more holds: agency-hold list`] : []),
    OUTCOMES.tool,
    'No hold would bind that work. Do it here instead, yourself or with a local subagent, and leave out what is held.',
  ]);
}

function answerInChat({ made }: Move): string {
  return `A reply in the chat does not end the wait: ask the person to run \`agency-hold answer ${shortId(made.id)} TEXT\`.`;
}

export function standstillMessage(move: Move, { text, what }: Tried): string {
  const standstill = STANDSTILLS[move.made.move];
  const wayOn = standstill
    ? `Only a person can end that (agency-hold ${standstill.verb} ${shortId(move.made.id)}). `
    : '';
  return message(`refused, because ${standstill?.state ?? 'this instance is ending'}: ${brief(text)}`, [
    `${moveName(move)} by ${who(move.made.by)}${quoted(move.made.text, 1000)}`,
    OUTCOMES[what],
    ...(move.made.move === 'clarify' ? [answerInChat(move)] : []),
    `${wayOn}Rephrasing will not help. You can still talk, and use the agency-hold moves.`,
  ]);
}

export function faultMessage(cause: string, { text, what }: Tried): string {
  return message(`refused, because it could not be checked: ${brief(text)}`, [brief(cause, 1000), OUTCOMES[what]]);
}

export function endingLine({ how, text }: Ending): string {
  return `${ENDINGS[how]}${quoted(text)}.`;
}
