// What a waiting item means, in the words of a one-line notice.

import type { InboxItem, InstanceView } from '../client/views.ts';
import { GRANT_STAYS } from '../model/grant-stays.ts';
import { isOpenMove, isTransition } from '../model/move-rules.ts';
import { AUTHORS, holdTitle, moveDid } from '../model/phrases.ts';
import { whoName } from '../model/who.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortened } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';

const QUOTE_LENGTH = 200;
export const KEY_HINT = 'Ctrl-] opens the inbox';

/** Whether work stands still until a person deals with it. */
export function blocks({ move }: InboxItem): boolean {
  return move !== undefined && isOpenMove(move) && isTransition(move);
}

/** Whether the prompt comes for it. */
export function prompts(item: InboxItem): boolean {
  return item.ask !== undefined || blocks(item);
}

export const ATTEMPT_WAITS = 'an attempt waits for you';

/** Whether it ends this run, so that there is nothing to ask a person. */
export function endsRun(item: InboxItem, { unattended }: InstanceView): boolean {
  return unattended && blocks(item) && !item.move?.freeze;
}

export function quoted(text: string): string {
  return `"${plainLine(shortened(text, QUOTE_LENGTH))}"`;
}

/** For an item that is a host's own question. */
export function waitsInTerminal({ host = 'the agent' }: Partial<InstanceView> = {}): string {
  return `${host} is waiting in its terminal`;
}

export function noticeOf(item: InboxItem, hasKey = false): string {
  return newsOf(item, hasKey) + (item.who ? `; from ${plainLine(whoName(item.who))}` : '');
}

function newsOf({ id, move, holds, actions, instance, question, ask }: InboxItem, hasKey: boolean): string {
  if (ask)
    return `an attempt waits for a person: ${quoted(ask.attempt)}; \`agency-hold release ${shortId(id)}\` lets it go on, and \`agency-hold uphold ${shortId(id)}\` refuses it`;
  if (question !== undefined) return `${waitsInTerminal(instance)}: ${quoted(question)}`;
  const who = move?.by.kind === 'person' ? plainLine(move.by.user) : AUTHORS.agent;
  const what = move ? `${who} ${moveDid(move)}` : 'a hold waits';
  const options = move?.options.length ? ` (${move.options.map(quoted).join(', ')})` : '';
  const held = holds.length > 0 ? `; held: ${holds.map((hold) => quoted(holdTitle(hold))).join(', ')}` : '';
  const honor = move?.honor ?? holds[0]?.arm?.honor;
  const arm = honor ? ` (--honor ${honor})` : '';
  const action = actions.find((name) => name !== 'once' && name !== 'stop') ?? 'show';
  const command = `agency-hold ${action} ${shortId(id)}${action === 'answer' ? ' TEXT' : ''}`;
  return `${what}${move?.text ? `: ${quoted(move.text)}` : ''}${options}${held}${arm}${move?.grantStays ? `; ${GRANT_STAYS}` : ''}; ${hasKey ? `${KEY_HINT}, or` : 'a person can'} run \`${command}\``;
}

/** The items that are not in `seen` yet. It adds them. */
export function newItems(seen: Set<string>, items: InboxItem[]): InboxItem[] {
  const fresh = items.filter((item) => !seen.has(item.id));
  for (const item of fresh) seen.add(item.id);
  return fresh;
}
