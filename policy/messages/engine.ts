// Docker's Engine API, and Podman's own paths beside it. A request becomes the words of the command that sends it, and
// docker's grammar says what those do.

import type { Action, Target } from '../grammar/action.ts';
import { completed, withTargets } from '../grammar/engine.ts';
import { named, parseUrl, unknownFact, urlPath, urlServer } from '../grammar/targets.ts';
import { docker } from '../programs/docker/grammar.ts';
import { decoded } from '../programs/forges/rest.ts';
import type { World } from '../types.ts';
import { asCommand, forbidden } from './as-command.ts';
import type { HttpMessage, HttpRefusal, HttpService, Origin } from './message.ts';

/** `name` is what the pattern has captured. */
type RequestRule = [request: RegExp, words: (name: string, query: URLSearchParams) => string[]];

const PREFIX = /^(?:\/v\d+\.[\w.-]+)?(?:\/libpod)?/;
const USUAL_PORTS = [2375, 2376];
const ID = /^(?:sha256:)?[\da-f]{64}$/;

/** The engine takes every value but these for true. */
const flag = (query: URLSearchParams, option: string, ...names: string[]): string[] =>
  names.some((name) => !/^(?:|0|no|false|none)$/i.test(query.get(name)?.trim() ?? 'no')) ? [option] : [];

/** Without a tag, the engine takes every tag of the image. */
function tagged(name: string, query: URLSearchParams): string[] {
  const tag = query.get('tag');
  if (tag) return ['--', `${name.replace(/[:@][^/]*$/, '')}${tag.includes(':') ? '@' : ':'}${tag}`];
  return /[:@][^/]*$/.test(name) ? ['--', name] : ['--all-tags', '--', name];
}

const removal = (kind: string, query: URLSearchParams): string[] => [
  kind,
  'rm',
  ...flag(query, '--force', 'force'),
  ...flag(query, '--all', 'all'),
  ...(kind === 'container' ? flag(query, '--volumes', 'v', 'volumes') : []),
  '--',
];

/** `--all` is sent as the filter `dangling` set to false for images, and as the filter `all` for volumes. */
function prune(kind: string, query: URLSearchParams): string[] {
  const isAll = /"dangling"\W+(?:false|0)|"all"\W+(?:true|1)/i.test(query.getAll('filters').join());
  return [kind, 'prune', ...(isAll ? ['--all'] : flag(query, '--all', 'all')), ...flag(query, '--volumes', 'volumes')];
}

const RULES: RequestRule[] = [
  [/^DELETE \/images\/remove$/, (_, query) => [...removal('image', query), ...query.getAll('images')]],
  ...['volume', 'container', 'image', 'network', 'service'].map(
    (kind): RequestRule => [new RegExp(`^DELETE /${kind}s/(.+)$`), (name, query) => [...removal(kind, query), name]],
  ),
  ...['stop', 'kill', 'restart', 'exec'].map(
    (verb): RequestRule => [new RegExp(`^POST /containers/(.+)/${verb}$`), (name) => ['container', verb, '--', name]],
  ),
  [/^POST \/(volume|container|image|network)s\/prune$/, prune],
  [/^POST \/build\/prune$/, (_, query) => prune('builder', query)],
  [/^POST \/(system)\/prune$/, prune],
  [/^POST \/images\/(.+)\/push$/, (name, query) => ['push', ...tagged(query.get('destination') || name, query)]],
];

const pathOf = ({ pathname }: URL): string => decoded(urlPath(pathname)).replace(PREFIX, '');

/** With `name`, the words are about that in the place of what the request names. */
function wordsOf(message: HttpMessage, name?: string): string[] | undefined {
  const url = message.method === 'GET' ? undefined : parseUrl(message.url);
  if (!url) return undefined;
  const request = `${message.method} ${pathOf(url)}`;
  for (const [pattern, words] of RULES) {
    const match = pattern.exec(request);
    if (match) return words(name ?? (match[1] as string), url.searchParams);
  }
  return undefined;
}

/** For a request that a hold could match and that gives a full ID: the path at which the engine describes its owner. */
export function lookupOf(message: HttpMessage): string | undefined {
  if (!wordsOf(message)) return undefined;
  const [, kind, id] = /^\/(container|image|network)s\/([^/]+)/.exec(pathOf(parseUrl(message.url) as URL)) ?? [];
  return id !== undefined && ID.test(id) ? `/${kind}s/${id}${kind === 'network' ? '' : '/json'}` : undefined;
}

/** The values of `--host` that lead to the request's server. Undefined if nothing says that it is an engine. */
function hostsOf({ url: text }: HttpMessage, { endpoint, env }: Origin, world: World): string[] | undefined {
  const url = parseUrl(text) as URL;
  const isSocket = endpoint?.port === 0;
  const leadsThere = (given: URL | undefined): boolean =>
    !!given && (isSocket ? world.realPath(given.pathname) === endpoint.address : urlServer(given) === urlServer(url));
  const own = [env.DOCKER_HOST, env.CONTAINER_HOST].flatMap((host) => (host && leadsThere(parseUrl(host)) ? host : []));
  if (isSocket) return [...own, `unix://${endpoint.address}`];
  const isEngine = own.length > 0 || USUAL_PORTS.includes(Number(url.port)) || /^\/v1\.\d\d\//.test(url.pathname);
  return isEngine ? [...own, `tcp://${url.host}`] : undefined;
}

/** Libraries name what they have looked up by its ID, which may be that of the held name. A volume has only a name. */
function withDoubtOfIds(action: Action): Action {
  const doubt = unknownFact('it gives an ID, and only the engine knows whose that is');
  const isId = (target: Target): boolean => target.kind === 'name' && ID.test(target.value);
  const { image, tag } = action.targets;
  if (image?.some(isId) || (tag?.some(isId) && action.verb === 'image rm'))
    return withTargets(action, { image: doubt, tag: doubt });
  const roles = Object.entries(action.targets).filter(
    ([role, all]) => !/^(?:volume|tag)$/.test(role) && all.some(isId),
  );
  return withTargets(action, Object.fromEntries(roles.map(([role, all]) => [role, [...all, doubt]])));
}

export const engineRefusal = (reason: string): HttpRefusal => forbidden({ message: reason });

export const engineService: HttpService = {
  mayConcern: (message, { verbs }) => verbs.docker !== undefined && wordsOf(message) !== undefined,

  describe(message, origin, world) {
    const words = wordsOf(message);
    const hosts = words && hostsOf(message, origin, world);
    if (!words || !hosts) return [];
    const spellings = [words, ...(message.names ?? []).map((name) => wordsOf(message, name) ?? words)];
    const actions = spellings.flatMap((each) => asCommand(docker, each, world, origin.cwd, origin.env));
    return actions.map((action) => {
      const contexts = action.targets.engine?.filter((each) => each.kind !== 'name' || !each.value.includes('://'));
      const engine = [...new Set(hosts)].map(named).concat(contexts ?? []);
      const placed = withTargets(action, { engine });
      return completed(message.names ? placed : withDoubtOfIds(placed), 'attempt');
    });
  },

  refusal: (message, reason) => wordsOf(message) && engineRefusal(reason),
};
