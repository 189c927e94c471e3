// Requests to GitHub and GitLab that do what a `git push`, `gh` or `glab` command does, whichever program sends them.
import type { Word } from '../../parser/types.ts';
import type { Action } from '../grammar/action.ts';
import { named, urlPath, urlServer } from '../grammar/targets.ts';
import { type Asker, actionsOfChanges, BY_ID } from './forges/changes.ts';
import { graphqlActions } from './forges/graphql.ts';
import { decoded, routeOf } from './forges/rest.ts';
import { Hidden, isObject, nested, parseBody, shown } from './forges/values.ts';

/** GitHub Enterprise serves GitHub's paths below `/api/v3`. */
const GITHUB_PATH = /^(?:\/api\/v3)?\/(?:repos\/(?<name>[^/]+\/[^/]+)|repositories\/\d+)(?<endpoint>\/.*|)$/s;
/** GitLab may be served below a folder. A project is its number, or its path with the slashes escaped. */
const GITLAB_PATH = /^(?<folder>.*?)\/api\/v4\/projects\/(?:\d+|(?<name>[^/]+))(?<endpoint>\/.*|)$/s;
const GRAPHQL_PATH = /^(?:(?<folder>.*)\/api)?\/graphql$/s;

/** Undefined for a request that changes nothing at a forge, whatever its body. Otherwise gives its actions. */
export function forgeRequest(
  method: string,
  url: URL,
): ((body: string | Hidden, asker: Asker) => Action[]) | undefined {
  const path = urlPath(url.pathname);
  const graphql = GRAPHQL_PATH.exec(path);
  const gitLab = GITLAB_PATH.exec(path);
  const { folder = '', name, endpoint } = (graphql ?? gitLab ?? GITHUB_PATH.exec(path))?.groups ?? {};
  const server = urlServer(url).replace(/^(?:api|uploads)\./, '') + folder;
  const fieldsOf = (body: string | Hidden): unknown => {
    const fields = parseBody(body);
    return isObject(fields) && !Array.isArray(fields)
      ? { ...fields, ...nested(url.searchParams), ...(!gitLab && fields) }
      : fields;
  };
  const route = endpoint === undefined ? undefined : routeOf(gitLab !== null, method, endpoint);
  if (!route)
    return graphql && method === 'POST' ? (body, asker) => graphqlActions(fieldsOf(body), server, asker) : undefined;
  const names = name === undefined ? BY_ID : [named(decoded(name).toLowerCase())];
  return (body, asker) => actionsOfChanges(route(fieldsOf(body)), { isGitLab: gitLab !== null, server, names }, asker);
}

/** For a client that is given the whole URL. `body` is absent when its words do not show all of it. */
export function forgeActionsAt(url: URL, method: string, body: Word | undefined, purpose: Asker['purpose']): Action[] {
  return forgeRequest(method, url)?.(body ? shown(body) : new Hidden('its body'), { purpose }) ?? [];
}

/** The other families whose programs can do a held action. */
export function alsoDoneBy({ family, verb, targets }: Action): string[] {
  if (family === 'gh' || family === 'glab' || family === 'docker') return ['http'];
  if (family === 'pypi') return ['pip'];
  if (family === 'helm' && verb === 'uninstall') return ['kubectl'];
  const isLocal = targets.remote?.every((each) => each.kind === 'name' && !/^[^/]+\//.test(each.value));
  return family === 'git' && verb === 'push' && !isLocal ? ['gh', 'http'] : [];
}
