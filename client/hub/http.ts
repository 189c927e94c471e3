// Calls a hub's routes from Node.
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { json } from 'node:stream/consumers';
import { errorCode, messageOf } from '../../platform/failure.ts';
import { linesOf } from '../../platform/lines.ts';
import { SILENCE_MS } from './limits.ts';
import type { RouteName, RouteRequest, RouteResponse, StreamName } from './routes.ts';
import type { HubError } from './views.ts';

const PATIENCE_MS = 10_000;

export interface HubAddress {
  url: string;
  token?: string;
}

/** With `unreachable`, whether the request took effect is unknown. */
export class HubFailure extends Error {
  override readonly name = 'HubFailure';
  readonly code: HubError['code'] | 'unreachable';
  readonly choice: HubError['choice'];

  constructor({ code, message, choice }: Omit<HubError, 'code'> & { code: HubFailure['code'] }) {
    super(message);
    this.code = code;
    this.choice = choice;
  }
}

function unreachable({ url }: HubAddress, cause: unknown): HubFailure {
  return new HubFailure({
    code: 'unreachable',
    message: `cannot reach the hub at ${url} (${errorCode(cause) ?? messageOf(cause)})`,
  });
}

async function send(
  hub: HubAddress,
  route: RouteName,
  params: object,
  signal: AbortSignal | undefined,
  timeout: number,
): Promise<IncomingMessage> {
  const [method, path = ''] = route.split(' ');
  const url = new URL(path, hub.url);
  if (method === 'GET')
    for (const [key, value] of Object.entries(params))
      if (value !== undefined) url.searchParams.set(key, String(value));
  const headers = { 'content-type': 'application/json', ...(hub.token && { authorization: `Bearer ${hub.token}` }) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const open = url.protocol === 'https:' ? secureRequest : plainRequest;
    const request = open(url, { method, headers, signal, timeout }, resolve);
    request.on('timeout', () => request.destroy(new Error('it does not answer')));
    request.on('error', (error) => reject(unreachable(hub, error)));
    request.end(method === 'GET' ? undefined : JSON.stringify(params));
  });
  if (response.statusCode === 200) return response;
  const { error } = ((await json(response).catch(() => undefined)) ?? {}) as { error?: HubError };
  // A proxy's own error page says nothing of the hub.
  throw error?.code ? new HubFailure(error) : unreachable(hub, `HTTP ${response.statusCode}`);
}

export async function callHub<Name extends Exclude<RouteName, StreamName>>(
  hub: HubAddress,
  route: Name,
  params: RouteRequest<Name>,
  { signal, timeoutMs = PATIENCE_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<RouteResponse<Name>> {
  const response = await send(hub, route, params, signal, timeoutMs);
  return (await json(response).catch((error: unknown) => {
    throw unreachable(hub, error);
  })) as RouteResponse<Name>;
}

/** A stream's messages. It ends only by failing: when the hub closes it or falls silent, or `signal` aborts. */
export async function* followHub<Name extends StreamName>(
  hub: HubAddress,
  route: Name,
  params: RouteRequest<Name>,
  signal?: AbortSignal,
): AsyncGenerator<RouteResponse<Name>, never> {
  const response = await send(hub, route, params, signal, SILENCE_MS);
  try {
    for await (const line of linesOf(response)) {
      if (line.startsWith('data: ')) yield JSON.parse(line.slice('data: '.length));
    }
  } catch (error) {
    throw unreachable(hub, error);
  } finally {
    response.destroy();
  }
  throw unreachable(hub, 'it closed the connection');
}
