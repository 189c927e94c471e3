// How a waiting item looks, in the prompt and in the inbox alike.

import { basename } from 'node:path';
import type { InboxItem, MoveView } from '../../client/views.ts';
import { age, ago, authorName, firstOf, holdTitle, moveDid } from '../../model/phrases.ts';
import { lastName, whoName } from '../../model/who.ts';
import { shortId } from '../../platform/short-id.ts';
import { itemFacts, reportFacts } from '../moves.ts';
import { ATTEMPT_WAITS, waitsInTerminal } from '../notices.ts';
import { LABEL_WIDTH } from '../words.ts';
import { bold, clip, dim, padded, wrap } from './text.ts';

const LONGEST_TEXT = 8_000;
const LONGEST_OPTION = 1_000;
const LISTED = 8;
const LISTED_PROCESSES = 4;
// Every line of the agent's own words starts with this, so none can pass for one of ours.
const QUOTE_BAR = '  │ ';

/** Such as `5m`, for a narrow column. */
function shortAge(at: string): string {
  const passed = age(at);
  return passed ? `${passed[0]}${passed[1][0]}` : 'now';
}

function abridged(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}… (\`agency-hold show\` has the rest)` : text;
}

function quote(text: string, width: number): string[] {
  const lines = abridged(text, LONGEST_TEXT).replaceAll('\t', '    ').split(/\r?\n/);
  return lines.flatMap((line) => wrap(line, width, QUOTE_BAR, QUOTE_BAR));
}

function labelled(label: string, values: string[], width: number): string[] {
  return values.flatMap((value, index) =>
    wrap(abridged(value, LONGEST_OPTION), width, dim(padded(index === 0 ? label : '', LABEL_WIDTH))),
  );
}

function headline(move: MoveView): string {
  return `${basename(authorName(move.by))} ${moveDid(move)}${(move.number ?? 1) > 1 ? ` (objection ${move.number})` : ''}`;
}

export function describe(item: InboxItem, width: number): string[] {
  const { id, at, who, move, holds, instance, question, ask } = item;
  const words = ask?.attempt ?? question ?? move?.text ?? holds[0]?.reason;
  const options = (move?.options ?? []).flatMap((option, index) =>
    wrap(abridged(option, LONGEST_OPTION), width, `  ${bold(padded(String(index + 1), 3))}`),
  );
  const run =
    instance && `${shortId(instance.id)} (${instance.endedAt ? 'ended' : instance.state}) ${instance.argv.join(' ')}`;
  const { holds: held, rest } = itemFacts(item);
  const shownId = question === undefined ? id : (instance?.id ?? id);
  const oneLine = (text: string): string => clip(text, width - LABEL_WIDTH);
  const facts = [
    ...labelled('agent', who ? [whoName(who)] : [], width),
    // A person must see all that a release lets go, so this list alone is never cut.
    ...labelled('held', held, width),
    ...rest.flatMap(([label, values]) => labelled(label, firstOf(values, LISTED), width)),
    ...reportFacts(move?.report).flatMap(([label, values]) =>
      labelled(label, firstOf(values, LISTED_PROCESSES).map(oneLine), width),
    ),
    ...labelled('instance', run ? [oneLine(run)] : [], width),
    ...labelled('record', [`agency-hold show ${shortId(shownId)} (${ago(at)})`], width),
  ];
  const withoutMove = question === undefined ? (ask ? ATTEMPT_WAITS : 'a step is held') : waitsInTerminal(instance);
  const title = [bold(clip(move ? headline(move) : withoutMove, width))];
  const parts = [[...title, ...(words ? quote(words, width) : [])], options, facts].filter((part) => part.length > 0);
  return parts.flatMap((part, index) => (index === 0 ? part : ['', ...part]));
}

/** The name that is likeliest to tell an agent from the others, in a narrow column, and the start of its instance's id. */
function shortWho({ who, project }: InboxItem, width: number): string {
  if (!who) return clip(basename(project), width);
  return `${clip(who.task ?? lastName(who.worktree ?? project), width - 5)} ${who.instance.slice(0, 4)}`;
}

/** The item in one line of a list. */
export function summarize(item: InboxItem, width: number): string {
  const { at, move, holds, question, ask } = item;
  const what =
    ask?.attempt ||
    (question && `waiting in its terminal: ${question}`) ||
    move?.text ||
    holds.map(holdTitle).join(', ');
  const columns = `${padded(shortAge(at), 4)} ${padded(move?.kind ?? (ask ? 'attempt' : question ? 'asks' : 'hold'), 8)}${padded(shortWho(item, 19), 20)}`;
  const honor = move?.honor ?? holds[0]?.arm?.honor;
  return clip(`${columns}${honor ? `(--honor ${honor}) ` : ''}${what.slice(0, width * 4).replace(/\s+/g, ' ')}`, width);
}
