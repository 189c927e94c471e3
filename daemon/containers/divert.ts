// A connection to an engine that no hold concerns.
import type { Caller } from '../../policy/callers/roles.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Diversion, Opening } from '../wire/redirect.ts';
import { openRelay } from '../wire/relays.ts';

/** Undefined if it must go direct, as a sudo command's does to a socket that only root may open. Its work is then a hand-off. */
export async function divertToEngine(
  supervision: Supervision,
  caller: Caller,
  endpoint: Endpoint,
  opening: Opening,
): Promise<Diversion | undefined> {
  if (opening !== 'stream') return undefined;
  const route = { protocol: 'http' as const, ifUnread: 'pass' as const, holdIds: [] };
  const opened = await openRelay(supervision, caller, endpoint, route).catch(() => undefined);
  return opened && 'ticket' in opened ? { relay: opened } : undefined;
}
