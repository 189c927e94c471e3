// Requests to GitHub's REST API that do what a `git push` or a `gh` command does, whichever program sends them.
import type { Word } from '../../parser/types.ts';
import type { Action, Target } from '../grammar/action.ts';
import { actionsOf } from '../grammar/summary.ts';
import { named, unknownFact, unknownWord, urlPath, urlServer } from '../grammar/targets.ts';
import { known, textOf } from '../grammar/words.ts';

export interface ForgeRequest {
  method: string;
  /** As `github.com`. */
  server: string;
  /** `owner/name` */
  repository: Target[];
  /** What follows the repository in the path. */
  endpoint: string;
  /** Undefined when the body cannot be read. */
  fields: Map<string, Word> | undefined;
}

type Purpose = 'hold' | 'attempt';

/** Requests that are a `gh` command under another name. */
const COMMANDS: [request: RegExp, verb: string, role?: string][] = [
  [/^PUT \/pulls\/(\d+)\/merge$/, 'pr merge', 'number'],
  [/^POST \/pulls$/, 'pr create'],
  [/^POST \/issues$/, 'issue create'],
  [/^POST \/releases$/, 'release create', 'tag'],
  [/^DELETE \/releases\/\d+$/, 'release delete', 'tag'],
  [/^POST \/actions\/workflows\/([^/]+)\/dispatches$/, 'workflow run', 'workflow'],
  [/^DELETE $/, 'repo delete'],
];
/** Requests that change a ref. It is in the path, or else in the field; `folder` goes before its name. */
const REF_CHANGES: { request: RegExp; folder: string; field?: string; deletes?: boolean }[] = [
  { request: /^PATCH \/git\/refs\/(.+)$/, folder: 'refs/' },
  { request: /^DELETE \/git\/refs\/(.+)$/, folder: 'refs/', deletes: true },
  { request: /^POST \/git\/refs$/, folder: '', field: 'ref' },
  { request: /^POST \/merges$/, folder: 'refs/heads/', field: 'base' },
  { request: /^POST \/merge-upstream$/, folder: 'refs/heads/', field: 'branch' },
  { request: /^(?:PUT|DELETE) \/contents\/.+$/, folder: 'refs/heads/', field: 'branch' },
  { request: /^POST \/branches\/(.+)\/rename$/, folder: 'refs/heads/', deletes: true },
];

function commandOf({ method, endpoint, repository, fields }: ForgeRequest, purpose: Purpose): Action[] {
  const said = `${method} ${endpoint}`;
  const [pattern, verb, role] = COMMANDS.find(([each]) => each.test(said)) ?? [];
  if (!pattern || !verb) return [];
  const value = pattern.exec(said)?.[1] ?? textOf(fields?.get('tag_name'));
  if (role && !value && purpose === 'hold') return [];
  const target = value ? named(value) : unknownFact(`its words do not say which ${role} it acts on`);
  const targets = { repository, ...(role && { [role]: [target] }) };
  return [{ family: 'gh', verb, targets, qualifiers: [], inert: false, summary: `gh ${verb}` }];
}

function pushOf(request: ForgeRequest, purpose: Purpose): Action[] {
  const { method, endpoint, fields, repository } = request;
  const said = `${method} ${endpoint}`;
  const change = REF_CHANGES.find((each) => each.request.test(said));
  if (!change) return [];
  const word = change.field === undefined ? undefined : fields?.get(change.field);
  const name = change.request.exec(said)?.[1]?.replaceAll('%2F', '/') ?? textOf(word);
  // A hold on one file's contents, or on an unnamed ref, is not one on every push.
  if (purpose === 'hold' && (change.field || repository.some(({ kind }) => kind !== 'name'))) return [];
  const unnamed =
    word?.known === false ? unknownWord(word.source) : unknownFact('its words do not say which branch it changes');
  const force = fields?.get('force');
  const remote = repository.map((each) => (each.kind === 'name' ? named(`${request.server}/${each.value}`) : each));
  const ref = [name === undefined ? unnamed : named(change.folder + name)];
  const push = actionsOf('git')(
    'push',
    { remote, ref },
    { force: textOf(force) === 'true', delete: change.deletes ?? false },
  );
  const mayForce = method === 'PATCH' && purpose === 'attempt' && (!fields || force?.known === false);
  return [mayForce ? { ...push, unknownOption: 'its body' } : push];
}

export function forgeActions(request: ForgeRequest, purpose: Purpose): Action[] {
  return [...commandOf(request, purpose), ...pushOf(request, purpose)];
}

function fieldsOf(body: Word | undefined): ForgeRequest['fields'] {
  try {
    const entries = Object.entries(JSON.parse(textOf(body) ?? ''));
    return new Map(entries.map(([name, value]) => [name, known(String(value))]));
  } catch {
    return undefined;
  }
}

/** For a client that is given the whole URL. GitHub Enterprise serves the same paths below `/api/v3`. */
export function forgeActionsAt(url: URL, method: string, body: Word | undefined, purpose: Purpose): Action[] {
  const [, name, endpoint] = /^(?:\/api\/v3)?\/repos\/([^/]+\/[^/]+)(.*)$/s.exec(urlPath(url.pathname)) ?? [];
  if (name === undefined || endpoint === undefined) return [];
  const server = urlServer(url).replace(/^api\./, '');
  return forgeActions(
    { method, server, repository: [named(name.toLowerCase())], endpoint, fields: fieldsOf(body) },
    purpose,
  );
}

/** The other families whose programs can do a held action. */
export function alsoDoneBy({ family, verb, targets }: Action): string[] {
  if (family === 'gh') return ['http'];
  if (family === 'helm' && verb === 'uninstall') return ['kubectl'];
  const isLocal = targets.remote?.every((each) => each.kind === 'name' && !/^[^/]+\//.test(each.value));
  return family === 'git' && verb === 'push' && !isLocal ? ['gh', 'http'] : [];
}
