// The reply to `uphold --all`.
import type { Results } from '../client/protocol.ts';
import type { InboxItem } from '../client/views.ts';
import { holdTitle, moveTitle } from '../model/phrases.ts';
import { whoName } from '../model/who.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortId } from '../platform/short-id.ts';
import type { Line } from './output.ts';

const WHY_LEFT = {
  blocked: 'an agent waits on it',
  released: 'an uphold would take back a release; give its ID to do that',
  unknown: 'an attempt may be waiting under it on another machine; give its ID to uphold it',
  other: 'it takes another choice',
};

function nameOf({ id, move, ask, holds: [hold], who }: InboxItem): string {
  const alone =
    hold && !ask ? `Hold ${shortId(id)} (${holdTitle(hold)})` : ask ? `Waiting attempt ${shortId(id)}` : 'A question';
  return plainLine((move ? moveTitle(move) : alone) + (who ? `, from ${whoName(who)},` : ''));
}

export function upheldLines({ upheld, left }: Results['upholdAll']): Line[] {
  return [
    ...(upheld.length === 0 ? ['There is nothing to uphold in this project.'] : []),
    ...upheld.map((item) => `${nameOf(item)} is upheld.`),
    ...left.map(({ item, why }) => `${nameOf(item)} stays in the inbox: ${WHY_LEFT[why]}.`),
  ];
}
