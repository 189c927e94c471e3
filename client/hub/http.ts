// Calls a hub's routes from Node.
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { json } from 'node:stream/consumers';
import { errorCode, messageOf } from '../../platform/failure.ts';
import { linesOf } from '../../platform/lines.ts';
import { SILENCE_MS } from './limits.ts';
import { type Network, proxyName, requestOptions, tlsFix } from './network.ts';
import type { RouteName, RouteRequest, RouteResponse, StreamName } from './routes.ts';
import { ERROR_STATUS, type HubError } from './views.ts';

const PATIENCE_MS = 10_000;

export interface HubAddress {
  url: string;
  token?: string;
  network?: Network;
}

/** With `unreachable`, whether the request took effect is unknown. */
export class HubFailure extends Error {
  override readonly name = 'HubFailure';
  readonly code: HubError['code'] | 'unreachable';
  readonly choice: HubError['choice'];
  /** The HTTP status, if the hub or something in front of it gave one. */
  readonly status: number | undefined;
  /** Whether the message says what to do. */
  hasFix = false;

  constructor({ code, message, choice }: Omit<HubError, 'code'> & { code: HubFailure['code'] }, status?: number) {
    super(message);
    this.code = code;
    this.choice = choice;
    this.status = status;
  }
}

function unreachable({ url, network }: HubAddress, cause: unknown, status?: number): HubFailure {
  const proxy = network?.proxy;
  const why = String(errorCode(cause) ?? messageOf(cause));
  const again = `then run \`agency-hold hub join ${url}\``;
  const tls = tlsFix(why, url);
  const fixes: Record<number, string> = {
    407: `put the proxy's user and password in ${url.startsWith('https:') ? 'HTTPS' : 'HTTP'}_PROXY, ${again}`,
    413: 'let the proxy in front of the hub take bodies of 4 MB (in nginx, `client_max_body_size 4m`)',
  };
  const fix = tls ?? fixes[status ?? 0] ?? (proxy && `to go direct, add the hub to NO_PROXY, ${again}`);
  const hub = `the hub at ${url}${proxy ? ` through the proxy ${proxyName(proxy)}` : ''}`;
  const message = `${tls ? 'TLS failed with' : 'cannot reach'} ${hub} (${why})${fix ? `; ${fix}` : ''}`;
  return Object.assign(new HubFailure({ code: 'unreachable', message }, status), { hasFix: Boolean(fix) });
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
    const opening = new AbortController();
    const options = { method, headers, signal, timeout, ...requestOptions(url, hub.network ?? {}, opening.signal) };
    const request = open(url, options, resolve);
    const giveUp = (cause: unknown): void => {
      clearTimeout(timer);
      reject(unreachable(hub, cause));
      opening.abort();
    };
    // A request's own timeout begins only once it has a socket, which a silent proxy never gives it.
    const timer = setTimeout(giveUp, timeout, 'the proxy does not answer').unref();
    request.on('socket', () => clearTimeout(timer));
    request.on('timeout', () => request.destroy(new Error('it does not answer')));
    request.on('error', giveUp);
    request.end(method === 'GET' ? undefined : JSON.stringify(params));
  });
  if (response.statusCode === 200) return response;
  const { error } = ((await json(response).catch(() => undefined)) ?? {}) as { error?: HubError };
  // A proxy's own error page says nothing of the hub.
  const { statusCode } = response;
  throw error?.code && error.code in ERROR_STATUS
    ? new HubFailure(error, statusCode)
    : unreachable(hub, `HTTP ${statusCode}`, statusCode);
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
