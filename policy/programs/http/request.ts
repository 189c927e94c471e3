// A request, whichever program makes it: its method, its URL, and the parameters in that URL.

import type { Word } from '../../../parser/types.ts';
import { maskCommand } from '../../../platform/pure/secrets/commands.ts';
import type { Action, Reading, Target } from '../../grammar/action.ts';
import { withTargets } from '../../grammar/engine.ts';
import type { Line } from '../../grammar/line.ts';
import { named, nameTarget, parseUrl, unknownWord, urlPath, urlServer } from '../../grammar/targets.ts';
import { written } from '../../grammar/words.ts';
import { forgeActionsAt } from '../forge.ts';

export interface Request {
  url: Word;
  /** Absent when the words do not choose one. */
  method?: Word;
  /** Absent when the words do not show all of it. */
  body?: Word;
  /** Whether it goes to the URL's own host. */
  direct?: boolean;
}

const PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ftp:': 21, 'sftp:': 22, 'ws:': 80, 'wss:': 443 };
/** The start of a URL, up to a point after its host has ended. */
const WHOLE_HOST = /^(?:[a-z]+:\/\/)?[^/?#]+[/?#](?<!:\/)/i;

function knownPart(word: Word): URL | undefined {
  return word.known || WHOLE_HOST.test(word.prefix) ? parseUrl(word.known ? word.text : word.prefix) : undefined;
}

function urlTarget(line: Line, word: Word, url: URL | undefined): Target {
  if (!url) return word.known ? named(word.text) : unknownWord(word.source);
  const path = urlPath(url.pathname).replace(/^\/$/, '');
  const value = urlServer(url) + path;
  if (!word.known && !/[?#]/.test(word.prefix))
    return { kind: 'unknown word', source: word.source, prefix: value, suffix: '' };
  // A hold without a path is about the whole server.
  return { kind: 'name', value, deep: line.purpose === 'hold' && path === '' };
}

function toAction(line: Line, action: Action, { url: word, method }: Request): Action {
  const url = knownPart(word);
  const usual = line.purpose === 'hold' ? undefined : named('GET');
  const spreads = line.options.unknown.find((each) => each !== word || each.splits);
  const methods = method ? nameTarget(method, (text) => text.toUpperCase()) : usual;
  const request = withTargets(action, {
    method: spreads && methods ? [methods, unknownWord(spreads.source)] : methods,
    url: urlTarget(line, word, url),
  });
  if (line.purpose === 'attempt') request.qualifiers.push(line.call.program);
  // A hold on a request that changes something is about that change, however the server is checked.
  else if (method && !/^(?:GET|HEAD)$/i.test(written(method)))
    request.qualifiers = request.qualifiers.filter((each) => each !== 'insecure');
  if (!word.known) return { ...request, unknownOption: word.source };
  for (const [name, value] of url?.searchParams ?? []) {
    const pair = `?${name}=${value}`;
    if (maskCommand(`http://host/${pair}`).endsWith(pair)) request.qualifiers.push(pair.slice(1));
  }
  return request;
}

export function readRequests(line: Line, action: Action, requests: Request[]): Partial<Reading> {
  const connections = requests.flatMap(({ url: word, direct = true }) => {
    const url = direct && line.purpose === 'attempt' ? knownPart(word) : undefined;
    const port = url && (Number(url.port) || PORTS[url.protocol]);
    return url && port ? { host: url.hostname.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname, port } : [];
  });
  const others = requests.flatMap(({ url: word, method, body }) => {
    const url = word.known ? parseUrl(word.text) : undefined;
    return url && method && !action.inert ? forgeActionsAt(url, written(method).toUpperCase(), body, line.purpose) : [];
  });
  return { actions: [...requests.map((request) => toAction(line, action, request)), ...others], connections };
}

/** For a hold without a URL, such as `curl -X DELETE`. */
export function withoutUrl(line: Line, action: Action, method: Word | undefined): Partial<Reading> {
  const held = withTargets(action, { method: method && nameTarget(method, (text) => text.toUpperCase()) });
  if (line.purpose === 'attempt' || (!method && held.qualifiers.length === 0)) held.qualifiers.push(line.call.program);
  return { actions: [held] };
}
