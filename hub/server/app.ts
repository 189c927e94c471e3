// HTTP: the checks that every request meets, and the routes of the table.

import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import { sql } from 'kysely';
import { maskedRequest } from '../../client/hub/door.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import { type HubRoute, ROUTES, type RouteName } from '../../client/hub/routes.ts';
import { ERROR_STATUS } from '../../client/hub/views.ts';
import type { HoldSpec } from '../../model/hold.ts';
import { errorCode } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { faultOf, IN_PLAIN_WORDS } from '../../platform/schema-words.ts';
import { Rejection } from '../rejection.ts';
import { isLoopback } from './address.ts';
import { requireAccess, requireRole } from './callers.ts';
import type { Hub } from './context.ts';
import { HANDLERS } from './handlers.ts';
import { openApi } from './openapi.ts';
import { servePages } from './pages.ts';

export type App = Hono<{ Bindings: HttpBindings }>;
type Exchange = Context<{ Bindings: HttpBindings }>;

const AWAY = 'the hub cannot reach its database; try again soon';

/** Behind a proxy, the last entry is the one that the proxy itself wrote. */
function addressOf({ env: { incoming } }: Exchange, hub: Hub): string {
  const forwarded = hub.isBehindProxy
    ? String(incoming.headers['x-forwarded-for'] ?? '')
        .split(',')
        .at(-1)
        ?.trim()
    : '';
  return (forwarded || incoming.socket.remoteAddress || 'local').slice(0, 64);
}

/** A page elsewhere must not reach the hub, be it by its own origin or by a name that it points at this address. */
function requireOwnSite({ env: { incoming } }: Exchange, hub: Hub): void {
  const { host = '', origin } = incoming.headers;
  const asked = URL.parse(`http://${host}`);
  if (!asked || !(asked.hostname === new URL(hub.url).hostname || isLoopback(asked.hostname)))
    throw new Rejection('wrong-host', `this hub goes by ${hub.url}; use that address, or start it with another --url`);
  const isOwn =
    origin === undefined ||
    origin === hub.url ||
    (isLoopback(asked.hostname) && URL.parse(origin)?.host === asked.host);
  if (!isOwn) throw new Rejection('forbidden', `this hub takes requests only from its own pages, at ${hub.url}`);
}

async function readBody({ env: { incoming } }: Exchange, most: number): Promise<unknown> {
  const tooLarge = (): Rejection =>
    new Rejection('too-large', `the request is over ${most >> 10} KB; send less at once`);
  if (Number(incoming.headers['content-length']) > most) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > most) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString() || '{}');
  } catch {
    throw new Rejection('bad-request', 'the body is not JSON; see /openapi.json');
  }
}

/** Every machine needs a hold's name and exceptions as they are, and a masked one would not hold what was meant. */
function requireNoSecretInName({ value, except = [] }: Partial<HoldSpec>): void {
  const hasSecret = (text: string): boolean => maskSecrets(text) !== text;
  if (value === undefined || !(hasSecret(value) || except.some((each) => hasSecret(each.value)))) return;
  const what = hasSecret(value) ? 'that name' : 'an exception';
  const fix = 'name the action without it, or use `agency-hold hold` on the machine that it is to bind';
  throw new Rejection('bad-request', `${what} seems to contain a secret, which the whole team would see; ${fix}`);
}

async function serveRoute(exchange: Exchange, hub: Hub, name: RouteName): Promise<Response> {
  const route: HubRoute = ROUTES[name];
  const address = addressOf(exchange, hub);
  if (!hub.isReady) throw new Rejection('unavailable', AWAY);
  const caller =
    route.access === 'anyone'
      ? undefined
      : await hub.callers.identify(exchange.env.incoming.headers.authorization, address);
  if (caller) requireAccess(caller, route);
  else await hub.callers.count(undefined, address);
  const given = name.startsWith('GET')
    ? exchange.req.query()
    : await readBody(exchange, caller ? LIMITS.bodyBytes : LIMITS.strangerBodyBytes);
  const { data, error } = route.request.safeParse(given, IN_PLAIN_WORDS);
  if (error) throw new Rejection('bad-request', faultOf(error));
  if (caller) requireRole(caller, route.role, (data as { project?: string }).project);
  requireNoSecretInName(data as Partial<HoldSpec>);
  const handler = HANDLERS[name] as (params: unknown, request: object) => Promise<object>;
  const result = await handler(maskedRequest(name, data), { hub, caller, address, response: exchange.env.outgoing });
  return route.streams ? RESPONSE_ALREADY_SENT : exchange.json(result);
}

/** The metrics name nobody, but show how busy the hub is, so a caller on another machine needs a token. */
async function serveMetrics(exchange: Exchange, hub: Hub): Promise<Response> {
  const { headers, socket } = exchange.env.incoming;
  const isLocal = !hub.isBehindProxy && isLoopback(socket.remoteAddress ?? '');
  if (!isLocal) await hub.callers.identify(headers.authorization, addressOf(exchange, hub));
  const { registry } = hub.metrics;
  return exchange.text(await registry.metrics(), 200, { 'content-type': registry.contentType });
}

export function createApp(hub: Hub): App {
  const app: App = new Hono();
  // A load balancer asks this by address, whatever the hub's name.
  app.get('/healthz', async (exchange) => {
    const isUp = hub.isReady && (await sql`select 1`.execute(hub.db).then(Boolean, () => false));
    return exchange.text(isUp ? 'ok\n' : `${AWAY}\n`, isUp ? 200 : 503);
  });
  app.use(async (exchange, next) => {
    exchange.env.outgoing.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    requireOwnSite(exchange, hub);
    await next();
  });
  app.get('/metrics', (exchange) => serveMetrics(exchange, hub));
  let description: object | undefined;
  app.get('/openapi.json', (exchange) => {
    description ??= openApi(hub.url);
    return exchange.json(description);
  });
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const [method = '', path = ''] = name.split(' ');
    app.on(method, path, async (exchange) => {
      const stop = hub.metrics.requests.startTimer({ route: name });
      const response = await serveRoute(exchange, hub, name).catch((error: Error) => refuse(error, exchange));
      stop({ status: response.status });
      return response;
    });
  }
  app.get('*', servePages(hub));

  function refuse(error: Error, exchange: Exchange): Response {
    // A database's message may quote what it was given, so only the code and the place are logged.
    if (!(error instanceof Rejection))
      hub.log(
        `${exchange.req.routePath} failed (${errorCode(error) ?? error.name}) ${/^ +at .*/m.exec(error.stack ?? '')?.[0].trim() ?? ''}`,
      );
    const { facts } =
      error instanceof Rejection
        ? error
        : new Rejection('internal', 'the hub failed, and whether the request took effect is unknown; see its log');
    if (facts.code === 'too-large') exchange.header('connection', 'close');
    return exchange.json({ error: facts }, ERROR_STATUS[facts.code]);
  }
  app.onError(refuse);
  app.notFound((exchange) => refuse(new Rejection('not-found', 'there is no such route; see /openapi.json'), exchange));
  return app;
}
