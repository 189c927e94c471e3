// The requests by which an engine is given work, and the sockets at which engines listen.
import { basename } from 'node:path';
import { parseUrl, urlPath } from '../grammar/targets.ts';
import { decoded } from '../programs/forges/rest.ts';
import type { Environment } from '../types.ts';
import type { EngineRequest, HttpMessage } from './message.ts';

const USUAL_SOCKETS = ['docker.sock', 'docker.raw.sock', 'podman.sock'];
const PATH =
  /^(?:\/v\d[\w.-]*)?(\/libpod)?\/(?:containers\/(?:create|(.+)\/(start|restart|exec|archive))|exec\/([^/]+)\/start)$/;

export function engineRequestOf({ method, url }: HttpMessage): EngineRequest | undefined {
  const isCopyOut = method === 'GET' && url.includes('/archive?');
  const parsed = method === 'POST' || method === 'PUT' || isCopyOut ? parseUrl(url) : undefined;
  const match = parsed && PATH.exec(decoded(urlPath(parsed.pathname)));
  if (!parsed || !match) return undefined;
  const [, libpod, container, verb = 'create', exec] = match;
  const named = { isLibpod: libpod !== undefined, name: exec ?? container };
  const path = parsed.searchParams.get('path') ?? undefined;
  if (verb === 'archive') return { kind: isCopyOut ? 'copy-out' : 'copy', ...named, path };
  if (isCopyOut) return undefined;
  return { kind: exec ? 'exec-start' : (verb as EngineRequest['kind']), ...named };
}

/** The last parts of the paths that count as an engine's socket, for a process with this environment. */
export function engineSocketNames({ DOCKER_HOST, CONTAINER_HOST }: Environment): string[] {
  const given = [DOCKER_HOST, CONTAINER_HOST].flatMap((host) => (host?.startsWith('unix:') ? basename(host) : []));
  return [...new Set([...USUAL_SOCKETS, ...given])];
}
