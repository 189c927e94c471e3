// What becomes of a trapped `connect` that the relay is to read.
import { constants } from 'node:os';
import { messageOf } from '../../platform/failure.ts';
import { CANNOT_TAKE_SOCKETS } from '../../platform/pure/socket-taking.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import type { HeldEndpoint } from '../../policy/messages/endpoints.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Supervision } from '../instances/supervision.ts';
import { openRelay } from './relays.ts';
import { routeTo } from './routes.ts';
import { noteUnread } from './unread.ts';

/** How a call opens a stream, as docs/gate-protocol.md defines it. */
export type Opening = 'stream' | 'fast-open' | 'other-network' | 'out-of-reach';

/** The caller's socket is connected to the relay, or its call fails as it would have without one. */
export type Diversion = { relay: Endpoint & { ticket: string } } | { errno: number };

const OBSTACLES: Partial<Record<Opening, string>> = {
  'other-network': 'its socket is in another network namespace, as in a sandbox',
  'out-of-reach': CANNOT_TAKE_SOCKETS,
};

/** Gives `unread` when the relay cannot see the connection: why, and the holds for which that is doubt. */
export async function divert(
  supervision: Supervision,
  caller: Caller,
  endpoint: Endpoint,
  opening: Opening,
  held: HeldEndpoint[],
): Promise<Diversion | { unread: string; doubted: HeldEndpoint[] } | undefined> {
  const route = routeTo(held);
  if (!route) return undefined;
  // A kernel that has Fast Open turned off says this, and clients then connect in the usual way.
  if (opening === 'fast-open') return { errno: constants.errno.EOPNOTSUPP };
  const obstacle = OBSTACLES[opening];
  if (obstacle && route.ifUnread === 'pass') noteUnread(supervision, endpoint, obstacle);
  if (obstacle) return { unread: obstacle, doubted: held.filter(({ ifUnread }) => ifUnread === 'refuse') };
  try {
    const opened = await openRelay(supervision, caller, endpoint, route);
    if (!('errno' in opened)) return { relay: opened };
    const numbers: Record<string, number | undefined> = constants.errno;
    return { errno: numbers[opened.errno] ?? constants.errno.ECONNREFUSED };
  } catch (error) {
    return { unread: messageOf(error), doubted: held };
  }
}

/**
 * For a connection to an engine that no hold concerns. Undefined if it must go direct, as a sudo command's does to a
 * socket that only root may open. Its work is then a hand-off.
 */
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
