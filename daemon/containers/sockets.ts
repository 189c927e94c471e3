// Every connection to an engine's socket goes through the relay, so that the daemon learns what is started there.

import { basename } from 'node:path';
import { oncePer } from '../../platform/pure/memo.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import { engineSocketNames } from '../../policy/messages/engine-requests.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Supervision } from '../instances/supervision.ts';

const linkedTo = new Set<string>();

/** Those that the gate asks about even while nothing is held. */
export const socketNamesOf = oncePer((supervision: Supervision): string[] =>
  engineSocketNames(supervision.environmentOf(supervision.roles.agent?.pid)),
);

/** `given` is the path as the caller wrote it. Once that has been a link to the endpoint, the endpoint is known without it. */
export function isEngineSocket(supervision: Supervision, { pid }: Caller, endpoint: Endpoint, given?: string): boolean {
  if (endpoint.port !== 0) return false;
  const names = [...socketNamesOf(supervision), ...engineSocketNames(supervision.environmentOf(pid))];
  if (given !== undefined && names.includes(basename(given))) linkedTo.add(endpoint.address);
  return linkedTo.has(endpoint.address) || names.includes(basename(endpoint.address));
}
