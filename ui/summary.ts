// What a run came to, for whoever reads its log later.

import type { Tally } from '../client/protocol.ts';
import type { HoldView, InstanceView, MoveView } from '../client/views.ts';
import { moveTitle } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { quoted } from './notices.ts';

const LISTED_MOVES = 20;

function endOf({ endedBy, exit }: InstanceView): string {
  if (endedBy) return endedBy === 'stop' ? 'a person stopped it' : `it was ended by ${endedBy}`;
  return exit?.signal ? `the agent was ended by ${exit.signal}` : `the agent exited with ${exit?.code}`;
}

function moveLine(move: MoveView, holds: HoldView[]): string {
  const held = holds.filter((hold) => hold.move === move.id && hold.state !== 'released');
  return [
    `${moveTitle(move)}${move.text ? `: ${quoted(move.text)}` : ''}`,
    ...held.map(({ dormant, value }) => `${dormant ? 'dormant' : 'held'}: ${quoted(value)}`),
    ...(move.unplaced ?? []).map(({ value }) => `not held: ${quoted(value)}`),
    ...(move.resolution ? [move.resolution.how] : []),
  ].join('; ');
}

/** A headline, then a line for each move and for each of the latest refusals. */
export function summaryLines(instance: InstanceView, tally: Tally): string[] {
  const { moves, holds, refusals, refused = [] } = tally;
  const id = shortId(instance.id);
  const isCut = moves.length > LISTED_MOVES || refusals > refused.length;
  return [
    `summary of run ${id}: ${endOf(instance)}; ${count(moves.length, 'move')}, ${count(refusals, 'refusal')}`,
    ...moves.slice(-LISTED_MOVES).map((move) => moveLine(move, holds)),
    ...refused.map(({ what }) => `refused: ${quoted(what)}`),
    ...(isCut ? [`all of them: agency-hold log --instance ${id}`] : []),
  ];
}

/** For GitHub's step summary. Inside a fence that is longer than any in it, anyone's text stays text. */
export function summaryMarkdown(lines: string[]): string {
  const text = lines.map(plainLine).join('\n');
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `\n### agency-hold\n\n${fence}text\n${text}\n${fence}\n`;
}
