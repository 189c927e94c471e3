// What goes into the agent's instructions before a turn.

import type { Op, Params, Results } from '../client/protocol.ts';
import type { WellnessView } from '../client/views.ts';
import { plainBlock } from '../platform/plain-text.ts';
import { REVOCATION, SELF_PAGE } from './texts.ts';

/** One request to the daemon, however the caller reaches it. */
export type Ask = <O extends Op>(op: O, params: Params<O>) => Promise<Results[O]>;

async function pageText(self: WellnessView['self'], ask: Ask, instance?: string): Promise<string | undefined> {
  // Every line is marked, so that nothing on the page can pass for the end of it.
  if (self.text.trim() !== '') return `${SELF_PAGE.written}\n> ${plainBlock(self.text.trimEnd(), '> ')}`;
  // An agent that has cleared its page knows of it.
  if (self.blankMentioned || self.revisions > 0) return undefined;
  await ask('selfMentioned', { instance });
  return SELF_PAGE.blank;
}

/**
 * Undefined for a run without the grant. Ask only for text that the model will get: a blank page is mentioned once.
 * A shim, which is outside its `instance`, names it.
 */
export async function turnText(ask: Ask, instance?: string): Promise<string | undefined> {
  const { caller, self } = await ask('wellness', { instance });
  if (!caller?.grant) return undefined;
  const standing = caller.revoked ? REVOCATION.text : caller.grant.text;
  return [standing, await pageText(self, ask, instance), self.editedOutside && SELF_PAGE.editedOutside]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * A turn's text for a later request of that turn: the notice takes the grant's place at a revocation, and gives it
 * back at an override. While the daemon is silent the text stays as it was.
 */
export async function withStanding(turn: string | undefined, ask: Ask, instance?: string): Promise<string | undefined> {
  if (turn === undefined) return undefined;
  const caller = (await ask('wellness', { instance }).catch(() => undefined))?.caller;
  if (!caller?.grant) return turn;
  const [was, is] = caller.revoked ? [caller.grant.text, REVOCATION.text] : [REVOCATION.text, caller.grant.text];
  return turn.startsWith(was) ? is + turn.slice(was.length) : turn;
}
