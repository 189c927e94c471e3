import type { AgencyHold } from '../client/api.ts';
import type { Client } from '../client/connection.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { isAgent } from './session.ts';

interface IdAndText {
  id?: string;
  text?: string;
}

const HEX = /^[0-9a-f]+$/;
/** Shorter prefixes match words and numbers by chance. */
const SURE_PREFIX_LENGTH = 4;

export function joined(words: string[]): string | undefined {
  return words.length > 0 ? words.join(' ') : undefined;
}

/**
 * Reads `[ID] [TEXT…]`. A mistyped id goes to the daemon as an id, to be refused, and never as text about something else.
 * Undefined when the first word could as well be either.
 */
export function splitWords(words: string[], knownIds: string[], needsText: boolean): IdAndText | undefined {
  const [first, ...rest] = words;
  if (first === undefined) return {};
  const [asId, asText] = [{ id: first, text: joined(rest) }, { text: joined(words) }];
  const known = HEX.test(first) && knownIds.some((id) => id.startsWith(first));
  if (known && first.length >= SURE_PREFIX_LENGTH) return asId;
  if (needsText && rest.length === 0) return asText;
  const textIsQuoted = rest.length === 1 && rest.some((word) => /\s/.test(word)) && !/\s/.test(first);
  if (first === '' || textIsQuoted) return asId;
  if (!HEX.test(first)) return asText;
  const mixed = /\d/.test(first) && /[a-f]/.test(first);
  if (mixed || first.length >= (rest.length === 0 && /\d/.test(first) ? 1 : 6)) return asId;
  return known ? undefined : asText;
}

async function knownIds(client: AgencyHold): Promise<string[]> {
  const [inbox, holds, { instances }] = await Promise.all([
    client.inbox(),
    client.list(),
    client.status({ all: true }),
  ]);
  return [...inbox, ...inbox.flatMap((item) => item.holds), ...holds, ...instances].map(({ id }) => id);
}

export async function idAndText(
  client: AgencyHold,
  connection: Client,
  words: string[],
  needsText = false,
): Promise<IdAndText> {
  const [first] = words;
  const split = splitWords(words, first && HEX.test(first) ? await knownIds(client) : [], needsText);
  if (split) return split;
  // An agent's request must reach the daemon however it is worded, to be refused and journaled.
  if (await isAgent(connection)) return { text: joined(words) };
  const fix = `give at least ${SURE_PREFIX_LENGTH} characters of the ID, then the text`;
  throw new Failure(`'${first}' could be an ID or the start of the text; ${fix}`, EXIT.usage);
}
