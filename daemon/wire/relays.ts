// The daemon's side of each instance's relay.
import type { Caller } from '../../policy/callers/roles.ts';
import type { Endpoint, Protocol } from '../../policy/messages/message.ts';
import type { Supervision } from '../instances/supervision.ts';

export interface RelayOptions {
  /** Absent when only the first bytes can tell. */
  protocol?: Protocol;
  /** What becomes of a connection that cannot be read. */
  ifUnread: 'refuse' | 'pass';
}

/** Where to connect the caller's socket, or the name of the error with which its `connect` is to fail. */
export type Opened = { address: string; port: number } | { errno: string };

/** Rejects when the relay cannot be had, and the connection must then be refused. */
export async function openRelay(
  _supervision: Supervision,
  _caller: Caller,
  _endpoint: Endpoint,
  _options: RelayOptions,
): Promise<Opened> {
  throw new Error('its relay is not running');
}
