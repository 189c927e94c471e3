// Text for the page.
import { whoRuns } from '../../client/hub/inbox.ts';
import type { Presence, TeamInstance } from '../../client/hub/views.ts';
import { ago } from '../../model/phrases.ts';

/** Line breaks and tabs, and the joiners and selectors that emoji and scripts such as Persian need. */
const HARMLESS = /[\n\t]|(?<=\P{ASCII})(?:\u200c\P{ASCII}|\u200d\P{ASCII}|\ufe0e|\ufe0f)/u;
/** Controls, direction marks and all that has no width. */
const INVISIBLE = new RegExp(String.raw`(?!${HARMLESS.source})[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{DI}]`, 'gu');

const spelledOut = (character: string): string =>
  `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`;

/** Someone's text, with nothing in it that cannot be seen or that reorders the rest. */
export const visible = (text: string): string => text.replaceAll('\r\n', '\n').replace(INVISIBLE, spelledOut);

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

export const dayOf = (at: string): string => DAY.format(new Date(at));
export const timeOf = (at: string | number): string => TIME.format(new Date(at));

/** The time, and the day unless it is today. */
export const moment = (at: string): string => (dayOf(at) === DAY.format() ? timeOf(at) : `${dayOf(at)}, ${timeOf(at)}`);

/** Goes after a machine's name or state. */
export const lastHeard = (seenAt?: string): string => (seenAt ? ` (last heard ${ago(seenAt)})` : '');

/** Why nothing new is known of a machine, as the start of a sentence. */
export function whyAway({ name, gone, seenAt }: Presence): string {
  if (gone) return gone === 'left' ? `${name} has left the project` : `${name} was revoked`;
  return `${name} is unreachable${lastHeard(seenAt)}`;
}

/** The agent's program, and its task if that has a name. */
export function agentName(instance: TeamInstance): string {
  const { agent, task } = whoRuns(instance);
  return task ? `${agent} · ${task}` : agent;
}

/** `github.com/acme/app` is `acme/app`. */
export const shortProject = (name: string): string => name.replace(/^[^/]+\.[^/]+\/(?=.)/, '');
