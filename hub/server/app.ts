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

type Env = { Bindings: HttpBindings };
type HttpContext = Context<Env>;

const UNKNOWN_EFFECT = 'the hub failed, and whether the request took effect is unknown; see its log';
const AWAY = 'the hub cannot reach its database; try again soon';

/** Behind a proxy, the last entry is the one that the proxy itself wrote. */
function addressOf({ env: { incoming } }: HttpContext, hub: Hub): string {
  const forwarded = hub.isBehindProxy && incoming.headersDistinct['x-forwarded-for']?.at(-1)?.split(',').at(-1)?.trim();
  return (forwarded || incoming.socket.remoteAddress || 'local').slice(0, 64);
}

/** A page elsewhere must not reach the hub, be it by its own origin or by a name that it points at this address. */
function requireOwnSite({ env: { incoming } }: HttpContext, hub: Hub): void {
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

async function readBody({ env: { incoming } }: HttpContext, most: number): Promise<unknown> {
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

async function serveRoute(context: HttpContext, hub: Hub, name: RouteName): Promise<Response> {
  const route: HubRoute = ROUTES[name];
  const address = addressOf(context, hub);
  if (!hub.isReady) throw new Rejection('unavailable', AWAY);
  const caller =
    route.access === 'anyone'
      ? undefined
      : await hub.callers.identify(context.env.incoming.headers.authorization, address);
  if (caller) requireAccess(caller, route);
  else await hub.callers.count(undefined, address);
  const given = name.startsWith('GET')
    ? context.req.query()
    : await readBody(context, caller ? LIMITS.bodyBytes : LIMITS.strangerBodyBytes);
  const { data, error } = route.request.safeParse(given, IN_PLAIN_WORDS);
  if (error) throw new Rejection('bad-request', faultOf(error));
  if (caller) requireRole(caller, route.role, (data as { project?: string }).project);
  requireNoSecretInName(data as Partial<HoldSpec>);
  const handler = HANDLERS[name] as (params: unknown, request: object) => Promise<object | undefined>;
  const result = await handler(maskedRequest(name, data), { hub, caller, address, response: context.env.outgoing });
  return route.streams ? RESPONSE_ALREADY_SENT : context.json(result ?? {});
}

/** The metrics name nobody, but show how busy the hub is, so a caller on another machine needs a token. */
async function serveMetrics(context: HttpContext, hub: Hub): Promise<Response> {
  const { headers, socket } = context.env.incoming;
  const isLocal = !hub.isBehindProxy && socket.remoteAddress !== undefined && isLoopback(socket.remoteAddress);
  if (!isLocal) await hub.callers.identify(headers.authorization, addressOf(context, hub));
  const { registry } = hub.metrics;
  return context.text(await registry.metrics(), 200, { 'content-type': registry.contentType });
}

export function createApp(hub: Hub): Hono<Env> {
  const app = new Hono<Env>();
  // A load balancer asks this by address, whatever the hub's name.
  app.get('/healthz', async (context) => {
    const isUp = hub.isReady && (await sql`select 1`.execute(hub.db).then(Boolean, () => false));
    return context.text(isUp ? 'ok\n' : `${AWAY}\n`, isUp ? 200 : 503);
  });
  app.use(async (context, next) => {
    context.env.outgoing.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    requireOwnSite(context, hub);
    await next();
  });
  app.get('/metrics', (context) => serveMetrics(context, hub));
  let description: object | undefined;
  app.get('/openapi.json', (context) => {
    description ??= openApi(hub.url);
    return context.json(description);
  });
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const [method = '', path = ''] = name.split(' ');
    app.on(method, path, async (context) => {
      const stop = hub.metrics.requests.startTimer({ route: name });
      const response = await serveRoute(context, hub, name).catch((error: Error) => refuse(error, context));
      stop({ status: response.status });
      return response;
    });
  }
  app.get('*', servePages(hub));

  function refuse(error: Error, context: HttpContext): Response {
    if (error instanceof Rejection) {
      if (error.facts.code === 'too-large') context.header('connection', 'close');
      return context.json({ error: error.facts }, ERROR_STATUS[error.facts.code]);
    }
    // A database's message may quote what it was given, so only the code and the place are logged.
    const place = error.stack?.match(/(?<=^ +)at .*/m) ?? [];
    hub.log([context.req.routePath, `failed (${errorCode(error) ?? error.name})`, ...place].join(' '));
    return refuse(new Rejection('internal', UNKNOWN_EFFECT), context);
  }
  app.onError(refuse);
  app.notFound((context) => refuse(new Rejection('not-found', 'there is no such route; see /openapi.json'), context));
  return app;
}
