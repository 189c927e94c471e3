// Calls the hub. Tokens go in a header and never in a cookie, which localhost would hand to every port.
import type { RouteName, RouteRequest, RouteResponse, StreamName } from '../../../client/hub/routes.ts';
import type { HubError, TeamHold, TeamItem } from '../../../client/hub/views.ts';
import { withQuery } from './address.ts';
import { cell } from './cell.ts';
import { store, stored } from './storage.ts';

const PATIENCE_MS = 30_000;

export type CallName = Exclude<RouteName, StreamName>;

/** `unknown`: a request to change something got no answer. `cancelled`: the person chose not to go on. */
export class Problem extends Error {
  readonly code: HubError['code'] | 'unreachable' | 'unknown' | 'cancelled' | 'device';

  constructor(code: Problem['code'], message = '') {
    super(message);
    this.code = code;
  }
}

/** A session can read, hold, pause and stop, but cannot let anything go. */
export const session = cell(stored('session'));
session.readers.add((token) => store('session', token));

/** When the hub stopped answering. */
export const lostAt = cell<string | undefined>(undefined);

function unreachable(route: RouteName): Problem {
  lostAt.set(lostAt.value ?? new Date().toISOString());
  return route.startsWith('GET')
    ? new Problem('unreachable', 'the hub does not answer')
    : new Problem('unknown', 'the hub did not answer; look again once it is back');
}

export async function send(
  route: RouteName,
  params: object,
  token: string | undefined,
  signal: AbortSignal,
): Promise<Response> {
  const [method, path = ''] = route.split(' ');
  const isRead = method === 'GET';
  const response = await fetch(isRead ? withQuery(path, { ...params }) : path, {
    method,
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: isRead ? undefined : JSON.stringify(params),
    signal,
  }).catch(() => undefined);
  const error: HubError | undefined = response?.ok ? undefined : (await response?.json().catch(() => {}))?.error;
  // A stream that this page has ended says nothing of the hub.
  if (!response && signal.reason?.name === 'AbortError') throw new Problem('cancelled');
  // A proxy's own error page has no code.
  if (!response || !(response.ok || error?.code)) throw unreachable(route);
  lostAt.set(undefined);
  if (!error) return response;
  if (error.code === 'unauthorized' && token !== undefined && token === session.value) session.set(undefined);
  throw new Problem(error.code === 'internal' && !isRead ? 'unknown' : error.code, error.message);
}

/** With the session, unless another token is given. `null` is for none. */
export async function call<Name extends CallName>(
  route: Name,
  params: RouteRequest<Name>,
  token: string | null | undefined = session.value,
): Promise<RouteResponse<Name>> {
  const response = await send(route, params, token ?? undefined, AbortSignal.timeout(PATIENCE_MS));
  return response.json().catch(() => {
    throw unreachable(route);
  });
}

/** Names what a choice is about. With `after`, the choice fails if someone else's came since this was read. */
export function subjectOf({ project, id, choice }: TeamItem | TeamHold): {
  project: string;
  id: string;
  after: string | null;
} {
  return { project, id, after: choice?.id ?? null };
}
