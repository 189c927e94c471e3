// What changes a resource at a Kubernetes API server. A gateway may put any path before the server's own.
import type { Action, Target } from '../../grammar/action.ts';
import { field, listField, textField, yamlDocuments } from '../../grammar/inputs.ts';
import { named, normaliseUrl, unknownFact } from '../../grammar/targets.ts';
import { clustersOf, filesDeclaring } from '../../programs/kubernetes/files.ts';
import { kindName } from '../../programs/kubernetes/kinds.ts';
import { kubectl } from '../../programs/kubernetes/kubectl.ts';
import type { World } from '../../types.ts';
import { amended, asCommand, forbidden, jsonBody, onlyReads, pathOfRequest } from '../as-command.ts';
import type { HttpMessage, HttpService, Origin } from '../message.ts';

interface Resource {
  namespace?: string;
  plural: string;
  /** Absent for a collection. */
  name?: string;
  part?: string;
}

const PATH =
  /\/(?:(api)\/v1|apis\/[^/]+\/v\d\w*)(?:\/namespaces\/([^/]+)(?=\/(?!status$|finalize$).))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?\/?$/;
/** Many other servers have an `/api/v1`, so only the core group's own resources count there. */
const CORE =
  /^(?:configmaps|endpoints|events|limitranges|namespaces|nodes|persistentvolume(?:claim)?s|pods|podtemplates|replicationcontrollers|resourcequotas|secrets|serviceaccounts|services)$/;
const FORBIDDEN = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'Forbidden', code: 403 };
/** An API server takes no larger body. */
const MOST_BYTES = 3 << 20;

/** Undefined for what only reads. A review is posted, but it is a question, and an `exec` may start as a GET. */
function changedBy(message: HttpMessage): Resource | undefined {
  const [, core, namespace, plural, name, part] = PATH.exec(pathOfRequest(message)) ?? [];
  if (!plural || (core && !CORE.test(plural)) || /(?:access|rules|subject|token)reviews$/.test(plural))
    return undefined;
  return onlyReads(message) && part !== 'exec' ? undefined : { namespace, plural, name, part };
}

/** What the body puts at a path, as an object, a merge patch or a JSON patch. */
function valueSet(body: unknown, ...keys: string[]): unknown {
  if (!Array.isArray(body)) return field(body, ...keys);
  const found = body.map((step) => {
    const path = textField(step, 'path')?.split('/').slice(1) ?? [];
    const leadsThere = path.every((key, at) => key.replaceAll('~1', '/') === keys[at]);
    return leadsThere && field(step, 'op') !== 'test' ? field(step, 'value', ...keys.slice(path.length)) : undefined;
  });
  return found.findLast((value) => value !== undefined);
}

/** The server takes a deletion's options from its body if there is one, and only otherwise from its query. */
function deletion(message: HttpMessage, query: URLSearchParams, body: unknown): string[] {
  const options = message.body?.text ? body : { ...Object.fromEntries(query), dryRun: query.getAll('dryRun') };
  const selector = query.get('labelSelector') || query.get('fieldSelector');
  return [
    'delete',
    ...(listField(options, 'dryRun').includes('All') ? ['--dry-run=server'] : []),
    ...(String(field(options, 'gracePeriodSeconds')) === '0' ? ['--force'] : []),
    ...(selector ? [`--selector=${selector}`] : []),
  ];
}

/** The commands that are a patch or a replacement of one field. */
function edits({ part }: Resource, { method }: HttpMessage, body: unknown): string[][] {
  const replicas = valueSet(body, 'spec', 'replicas');
  // A `Scale` leaves out a count of 0.
  if (part === 'scale') return [['scale', ...(body === undefined ? [] : [`--replicas=${replicas ?? 0}`])]];
  const isClosed = valueSet(body, 'spec', 'unschedulable');
  const restart = valueSet(body, 'spec', 'template', 'metadata', 'annotations', 'kubectl.kubernetes.io/restartedAt');
  return [
    ...(method === 'PUT' ? [['replace'], ['edit']] : [['patch'], ['edit']]),
    ...(typeof replicas === 'number' ? [['scale', `--replicas=${replicas}`]] : []),
    ...(isClosed === undefined ? [] : [[isClosed ? 'cordon' : 'uncordon']]),
    ...(restart && method === 'PATCH' ? [['rollout', 'restart']] : []),
  ];
}

/** Each command that would send the request, without the object that it acts on. */
function commandsOf(resource: Resource, message: HttpMessage, body: unknown): string[][] {
  const query = new URL(message.url).searchParams;
  const { part, name } = resource;
  if (part === 'exec') return [['exec']];
  if (message.method === 'DELETE' && !part) {
    const words = deletion(message, query, body);
    return [name || words.some((word) => word.startsWith('--selector')) ? words : [...words, '--all']];
  }
  const isDry = [...query.getAll('dryRun'), ...listField(body, 'deleteOptions', 'dryRun')].includes('All');
  if (part === 'eviction') return isDry ? [] : [['delete']];
  if (query.getAll('dryRun').includes('All') || (part && part !== 'scale')) return [];
  const commands = message.method === 'POST' ? [['create']] : edits(resource, message, body);
  const isWholeObject = message.method !== 'PATCH' || field(body, 'kind') !== undefined;
  return isWholeObject && !part ? [...commands, ['apply']] : commands;
}

/** `kubectl apply` takes no object by name, so its roles are read as those of `replace`. */
function byKubectl(words: string[], world: World): Action[] {
  if (words[0] !== 'apply') return asCommand(kubectl, words, world);
  return asCommand(kubectl, words.with(0, 'replace'), world).map((action) => ({ ...action, verb: 'apply' }));
}

function contextsAt({ url }: HttpMessage, { cwd, env }: Origin, world: World): Target[] {
  const reached = normaliseUrl(url);
  const found = clustersOf({ cwd, world }, env).filter(({ server }) => reached.startsWith(`${normaliseUrl(server)}/`));
  return found.length > 0 ? found.map(({ context }) => named(context)) : [unknownFact('no context names its server')];
}

function describe(message: HttpMessage, origin: Origin, world: World): Action[] {
  const resource = changedBy(message);
  if (!resource) return [];
  const { plural, part, namespace } = resource;
  const isYaml = message.body?.isWhole && message.headers['content-type']?.includes('yaml');
  const body = isYaml ? yamlDocuments(message.body?.text)?.[0] : jsonBody(message);
  const name = resource.name ?? (message.method === 'POST' ? textField(body, 'metadata', 'name') : undefined);
  const context = contextsAt(message, origin, world);
  const unread = unknownFact('its body cannot be read');
  const passed = part === 'exec' ? ['--', ...new URL(message.url).searchParams.getAll('command')] : [];
  const object = [...(namespace ? [`--namespace=${namespace}`] : []), name ? `${plural}/${name}` : plural, ...passed];
  const actions = commandsOf(resource, message, body).flatMap((words) => byKubectl([...words, ...object], world));
  const hasManifest = name && actions.some(({ verb }) => verb === 'apply');
  const file = hasManifest
    ? filesDeclaring({ cwd: origin.cwd, world }, { kind: kindName(plural), name, namespace })
    : [];
  const described = actions.map((action) =>
    amended(action, {
      context,
      file,
      ...(!namespace && { namespace: undefined }),
      ...(message.method === 'POST' && !name && { name: body === undefined ? unread : undefined }),
      ...(action.verb === 'scale' && body === undefined && { replicas: unread }),
    }),
  );
  if (part !== 'eviction' || described.length === 0) return described;
  const node = unknownFact('only the cluster knows which node the pod is on');
  const drains = asCommand(kubectl, ['drain', 'node'], world).map((action) => amended(action, { context, name: node }));
  return [...described, ...drains];
}

export const kubernetesService: HttpService = {
  headers: ['content-type'],
  // Deleting a namespace removes the releases in it.
  mayConcern: (message, { verbs }) => (verbs.kubectl ?? verbs.helm) !== undefined && changedBy(message) !== undefined,
  bodyBytes: (message) => (changedBy(message)?.part === 'exec' ? 0 : MOST_BYTES),
  describe,
  refusal: (message, reason) => changedBy(message) && forbidden({ ...FORBIDDEN, message: reason }),
};
