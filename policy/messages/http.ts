// What an HTTP request means: the request itself, and whatever it asks of a service that is described here.
import { posix } from 'node:path';
import { maskCommand } from '../../platform/pure/secrets/commands.ts';
import type { Action, Target } from '../grammar/action.ts';
import { completed } from '../grammar/engine.ts';
import { named, parseUrl, urlPath, urlServer } from '../grammar/targets.ts';
import type { World } from '../types.ts';
import { engineService } from './engine.ts';
import { forgeServices } from './forge.ts';
import type { HttpMessage, HttpRefusal, HttpService, Interest, MessageTable, Origin } from './message.ts';
import { kubernetesService } from './stores/kubernetes.ts';
import { npmService } from './stores/npm.ts';
import { pypiService } from './stores/pypi.ts';
import { s3Service } from './stores/s3.ts';

const SERVICES: HttpService[] = [
  ...forgeServices,
  engineService,
  s3Service,
  kubernetesService,
  pypiService,
  npmService,
];

/** Many servers take the method from one of these, or from the parameter `_method`, in place of the request's own. */
const METHOD_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];

/** The only request headers that a message carries. */
export const READ_HEADERS = new Set([...METHOD_HEADERS, ...SERVICES.flatMap(({ headers = [] }) => headers)]);

/** The request under each method that a server may take it to have. */
export function underEachMethod(message: HttpMessage): HttpMessage[] {
  const given = METHOD_HEADERS.flatMap((name) => message.headers[name]?.split(',') ?? []);
  if (message.url.includes('?')) given.push(...(parseUrl(message.url)?.searchParams.getAll('_method') ?? []));
  if (given.length === 0) return [message];
  const methods = new Set([message.method, ...given.map((method) => method.trim().toUpperCase())]);
  return [...methods].map((method) => ({ ...message, method }));
}

/** A URL's path as a hold names it: empty for the root. */
export const pathBelowServer = (path: string): string => urlPath(path).replace(/^\/$/, '');

/**
 * The paths that a server may take a URL to have. Some decode `%2F`, drop `;parameters` or merge slashes before they
 * resolve `..`, and others do not.
 */
export function pathsOf(text: string, url: URL): string[] {
  const sent = /^(?:[a-z]+:\/\/)?[^/?#]*(\/[^?#]*)/i.exec(text)?.[1] ?? '/';
  const loose = posix.normalize(urlPath(sent.replace(/%2f/gi, '/').replace(/;[^/]*/g, '')));
  return [...new Set([url.pathname, loose].map(pathBelowServer))];
}

/** The parameters as qualifiers, without those that are secrets. */
export function parametersOf(url: URL): string[] {
  const pairs = Array.from(url.searchParams, ([name, value]) => `${name}=${value}`);
  return pairs.filter((pair) => maskCommand(`http://host/?${pair}`).endsWith(`?${pair}`));
}

/** Compares methods and paths only, because one server has several names. */
function mayBeHeld(message: HttpMessage, { verbs, requests }: Interest): boolean {
  if (!verbs.http) return false;
  const url = requests && parseUrl(message.url);
  if (!url) return true;
  const paths = pathsOf(message.url, url);
  const allows = (targets: Target[] | undefined, fits: (value: string) => boolean): boolean =>
    !targets?.length || targets.some((each) => each.kind !== 'name' || each.glob || each.deep || fits(each.value));
  return requests.some(
    (held) =>
      allows(held.method, (method) => method === message.method) &&
      allows(held.url, (value) => paths.includes(value.replace(/^[^/]*/, ''))),
  );
}

/** The server is the one that the request names, and also the one that it reaches, whatever its `Host` says. */
function plainRequest(message: HttpMessage, { endpoint }: Origin): Action[] {
  const url = parseUrl(message.url);
  if (!url) return [];
  const host = endpoint?.serverName ?? endpoint?.address;
  const reached = host && endpoint?.port && parseUrl(`${host.includes(':') ? `[${host}]` : host}:${endpoint.port}`);
  const servers = [...new Set([url, reached || url].map(urlServer))];
  const targets = {
    method: [named(message.method)],
    url: servers.flatMap((server) => pathsOf(message.url, url).map((path) => named(server + path))),
  };
  const action = { family: 'http', verb: '', targets, qualifiers: parametersOf(url), inert: false, summary: '' };
  return [completed(action, 'attempt')];
}

/** What the request does at a described service, whether a library or a command such as curl sends it. */
export function serviceActions(message: HttpMessage, origin: Origin, world: World): Action[] {
  return underEachMethod(message).flatMap((each) =>
    SERVICES.flatMap((service) => service.describe(each, origin, world)),
  );
}

/** How many bytes of the decoded body are needed to judge the request. */
export function bodyBytes(message: HttpMessage, interest: Interest): number {
  const wanted = underEachMethod(message).flatMap((each) =>
    SERVICES.map((service) => (service.mayConcern(each, interest) && service.bodyBytes?.(each)) || 0),
  );
  return Math.max(0, ...wanted);
}

/** The response that tells the request's client why it is refused. */
export function refusalFor(message: HttpMessage, reason: string): HttpRefusal {
  for (const service of SERVICES) {
    const refusal = service.refusal?.(message, reason);
    if (refusal) return refusal;
  }
  return { status: 403, type: 'text/plain; charset=utf-8', body: `${reason}\n` };
}

export const httpTable: MessageTable<HttpMessage> = {
  mayConcern: (message, interest) =>
    underEachMethod(message).some(
      (each) => mayBeHeld(each, interest) || SERVICES.some((service) => service.mayConcern(each, interest)),
    ),
  describe: (message, origin, world) => [
    ...underEachMethod(message).flatMap((each) => plainRequest(each, origin)),
    ...serviceActions(message, origin, world),
  ],
};
