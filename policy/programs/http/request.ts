// A request, whichever program makes it: its method, its URL, and the parameters in that URL.

import type { Word } from '../../../parser/types.ts';
import type { Action, Reading, Target } from '../../grammar/action.ts';
import { effectsOn, withTargets } from '../../grammar/engine.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { named, nameTarget, parseUrl, pathOf, pathTarget, unknownWord, urlServer } from '../../grammar/targets.ts';
import { textOf, written } from '../../grammar/words.ts';
import {
  parametersOf,
  pathBelowServer,
  pathsOf,
  READ_HEADERS,
  serviceActions,
  underEachMethod,
} from '../../messages/http.ts';
import type { HttpMessage } from '../../messages/message.ts';
import { forgeActionsAt, forgeRequest } from '../forge.ts';

export interface ClientRequest {
  url: Word;
  /** Absent when the words do not choose one. */
  method?: Word;
  /** Absent when the words do not show all of it. */
  body?: Word;
  /** Whether it goes to the URL's own host. */
  direct?: boolean;
  /** Each as `NAME: VALUE`. */
  headers?: Word[];
  /** The Unix socket that it goes to. */
  socket?: Word;
}

const PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ftp:': 21, 'sftp:': 22, 'ws:': 80, 'wss:': 443 };
/** The start of a URL, up to a point after its host has ended. */
const WHOLE_HOST = /^(?:[a-z]+:\/\/)?[^/?#]+[/?#](?<!:\/)/i;

function knownPart(word: Word): URL | undefined {
  return word.known || WHOLE_HOST.test(word.prefix) ? parseUrl(word.known ? word.text : word.prefix) : undefined;
}

function urlTarget(line: CommandLine, word: Word, url: URL | undefined): Target {
  if (!url) return word.known ? named(word.text) : unknownWord(word.source);
  const path = pathBelowServer(url.pathname);
  const value = urlServer(url) + path;
  if (!word.known && !/[?#]/.test(word.prefix))
    return { kind: 'unknown word', source: word.source, prefix: value, suffix: '' };
  // A hold without a path is about the whole server.
  return { kind: 'name', value, deep: line.purpose === 'hold' && path === '' };
}

/** The request as the wire would show it, if the words give its URL. */
function asMessage({ url: word, method, body, headers = [] }: ClientRequest): HttpMessage | undefined {
  const url = word.known ? parseUrl(word.text) : undefined;
  if (!url) return undefined;
  const pairs = headers.flatMap((header) => {
    const [, name, value] = /^([\w-]+):(.*)$/s.exec(written(header)) ?? [];
    return name && value && READ_HEADERS.has(name.toLowerCase()) ? [[name.toLowerCase(), value.trim()]] : [];
  });
  const text = textOf(body);
  return {
    kind: 'http',
    method: method ? written(method).toUpperCase() : 'GET',
    url: url.href,
    headers: Object.fromEntries(pairs),
    ...(text !== undefined && !text.startsWith('@') && { body: { text, isWhole: true } }),
  };
}

/** What the request does at a described service. A forge's table also reads holds, and bodies that are partly unknown. */
function atServices(line: CommandLine, request: ClientRequest): Action[] {
  const { purpose, world, cwd = '/', call } = line;
  const message = asMessage(request);
  if (!message) return [];
  const url = new URL(message.url);
  if (purpose === 'hold' || forgeRequest(message.method, url))
    return request.method ? forgeActionsAt(url, message.method, request.body, purpose) : [];
  const address = pathOf(line, request.socket);
  const endpoint = address === undefined ? undefined : { address, port: 0 };
  return serviceActions(message, { endpoint, cwd, env: call.env }, world);
}

function toAction(line: CommandLine, action: Action, given: ClientRequest): Action {
  const { url: word, method } = given;
  const url = knownPart(word);
  const message = line.purpose === 'attempt' ? asMessage(given) : undefined;
  const overrides = message ? underEachMethod(message).slice(1) : [];
  const otherPaths = message && url ? pathsOf(written(word), url).slice(1) : [];
  const usual = line.purpose === 'hold' ? undefined : named('GET');
  const spreads = line.options.unknown.find((each) => each !== word || each.splits);
  const methods = method ? nameTarget(method, (text) => text.toUpperCase()) : usual;
  const request = withTargets(action, {
    method: methods && [
      methods,
      ...overrides.map((each) => named(each.method)),
      ...(spreads ? [unknownWord(spreads.source)] : []),
    ],
    url: [urlTarget(line, word, url), ...otherPaths.map((path) => named(urlServer(url as URL) + path))],
  });
  if (line.purpose === 'attempt') request.qualifiers.push(line.call.program);
  // A hold on a request that changes something is about that change, however the server is checked.
  else if (method && !/^(?:GET|HEAD)$/i.test(written(method)))
    request.qualifiers = request.qualifiers.filter((each) => each !== 'insecure');
  if (!word.known) return { ...request, unknownOption: word.source };
  if (url) request.qualifiers.push(...parametersOf(url));
  return request;
}

/** `saved` are the files that the answers go to. A hold on a request does not protect them. */
export function readRequests(
  line: CommandLine,
  action: Action,
  requests: ClientRequest[],
  saved: Word[],
): Partial<Reading> {
  const connections = requests.flatMap(({ url: word, direct = true }) => {
    const url = direct && line.purpose === 'attempt' ? knownPart(word) : undefined;
    const port = url && (Number(url.port) || PORTS[url.protocol]);
    return url && port ? { host: url.hostname.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname, port } : [];
  });
  const files = line.purpose === 'hold' ? [] : saved.map((word) => pathTarget(line, word));
  const others = action.inert ? [] : requests.flatMap((request) => atServices(line, request));
  const actions = [...requests.map((request) => toAction(line, action, request)), ...others];
  return { actions, connections, effects: effectsOn('write', files) };
}

/** For a hold without a URL, such as `curl -X DELETE`. */
export function withoutUrl(line: CommandLine, action: Action, method: Word | undefined): Partial<Reading> {
  const held = withTargets(action, { method: method && nameTarget(method, (text) => text.toUpperCase()) });
  if (line.purpose === 'attempt' || (!method && held.qualifiers.length === 0)) held.qualifiers.push(line.call.program);
  return { actions: [held] };
}
