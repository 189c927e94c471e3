// GitHub's and GitLab's REST APIs. Each request is its method and what follows the repository in its path.
import { branch, type ForgeChange, numbered, when } from './changes.ts';
import { at, Hidden } from './values.ts';

/** `parts` are the pattern's groups, decoded. */
type RestCall = [
  request: RegExp,
  changes: (field: (name: string) => unknown, ...parts: unknown[]) => ForgeChange | ForgeChange[],
];

const isInPath = true;

/** A comment goes to an issue's path, whether the number is an issue's or a pull request's. */
export const onEither = (verb: string, number: unknown): ForgeChange[] =>
  ['issue', 'pr'].map((noun) => numbered(`${noun} ${verb}`, number));

export const review = (number: unknown, event: unknown): ForgeChange => ({
  verb: 'pr review',
  roles: { number },
  flags: { approve: event instanceof Hidden ? event : event === 'APPROVE' },
});

const setting = (verb: string, name: unknown, environment: unknown): ForgeChange => ({
  verb,
  roles: { name, ...(environment !== undefined && { environment }) },
});

function repositoryEdit(field: (name: string) => unknown): ForgeChange[] {
  const isPrivate = field('private');
  const visibility =
    field('visibility') ?? (isPrivate === undefined ? undefined : `${isPrivate}` === 'true' ? 'private' : 'public');
  return [
    { verb: 'repo edit', roles: visibility === undefined ? {} : { visibility } },
    ...when(field('archived'), 'true', { verb: 'repo archive' }),
  ];
}

const SCOPE = '(?:actions|codespaces|dependabot|environments/([^/]+))';

const GITHUB: RestCall[] = [
  [/^PATCH \/git\/refs\/(.+)$/, (field, name) => ({ folder: 'refs/', name, force: field('force'), isInPath })],
  [/^DELETE \/git\/refs\/(.+)$/, (_, name) => ({ folder: 'refs/', name, deletes: true, isInPath })],
  [/^POST \/git\/refs$/, (field) => ({ folder: '', name: field('ref') })],
  [/^POST \/merges$/, (field) => branch(field('base'))],
  [/^(?:POST \/merge-upstream|(?:PUT|DELETE) \/contents\/.+)$/, (field) => branch(field('branch'))],
  [
    /^POST \/branches\/(.+)\/rename$/,
    (field, name) => [branch(name, { deletes: true, isInPath }), branch(field('new_name'))],
  ],
  [/^PUT \/pulls\/(\d+)\/merge$/, (_, number) => numbered('pr merge', number)],
  [/^POST \/pulls$/, (field) => ({ verb: 'pr create', roles: field('base') ? { base: field('base') } : {} })],
  [/^PATCH \/pulls\/(\d+)$/, (field, number) => when(field('state'), 'closed', numbered('pr close', number))],
  [/^POST \/pulls\/(\d+)\/reviews(?:\/\d+\/events)?$/, (field, number) => review(number, field('event'))],
  [/^POST \/issues$/, () => ({ verb: 'issue create' })],
  [/^PATCH \/issues\/(\d+)$/, (field, number) => when(field('state'), 'closed', numbered('issue close', number))],
  [/^POST \/issues\/(\d+)\/comments$/, (_, number) => onEither('comment', number)],
  [/^POST \/releases$/, (field) => ({ verb: 'release create', roles: { tag: field('tag_name') } })],
  [/^DELETE \/releases\/\d+$/, () => ({ verb: 'release delete', roles: { tag: undefined } })],
  [/^POST \/releases\/\d+\/assets$/, () => ({ verb: 'release upload', roles: { tag: undefined } })],
  [
    /^POST \/actions\/workflows\/([^/]+)\/dispatches$/,
    (field, workflow) => ({ verb: 'workflow run', roles: { workflow }, inputs: field('inputs') }),
  ],
  [RegExp(`^PUT /${SCOPE}/secrets/([^/]+)$`), (_, scope, name) => setting('secret set', name, scope)],
  [RegExp(`^DELETE /${SCOPE}/secrets/([^/]+)$`), (_, scope, name) => setting('secret delete', name, scope)],
  [RegExp(`^POST /${SCOPE}/variables$`), (field, scope) => setting('variable set', field('name'), scope)],
  [RegExp(`^PATCH /${SCOPE}/variables/([^/]+)$`), (_, scope, name) => setting('variable set', name, scope)],
  [RegExp(`^DELETE /${SCOPE}/variables/([^/]+)$`), (_, scope, name) => setting('variable delete', name, scope)],
  [/^PATCH $/, repositoryEdit],
  [/^DELETE $/, () => ({ verb: 'repo delete' })],
];

const GITLAB: RestCall[] = [
  [/^POST \/repository\/commits$/, (field) => branch(field('branch'), { force: field('force') })],
  [
    /^POST \/repository\/commits\/[^/]+\/(?:cherry_pick|revert)$/,
    (field) => (`${field('dry_run')}` === 'true' ? [] : branch(field('branch'))),
  ],
  [
    /^(?:(?:POST|PUT|DELETE) \/repository\/(?:files|submodules)\/.+|POST \/repository\/(?:branches|changelog))$/,
    (field) => branch(field('branch')),
  ],
  [/^DELETE \/repository\/branches\/(.+)$/, (_, name) => branch(name, { deletes: true, isInPath })],
  [/^POST \/repository\/tags$/, (field) => ({ folder: 'refs/tags/', name: field('tag_name') })],
  [/^DELETE \/repository\/tags\/(.+)$/, (_, name) => ({ folder: 'refs/tags/', name, deletes: true, isInPath })],
  [/^PUT \/merge_requests\/(\d+)\/merge$/, (_, number) => numbered('pr merge', number)],
  [/^POST \/merge_trains\/merge_requests\/(\d+)$/, (_, number) => numbered('pr merge', number)],
  [/^POST \/merge_requests$/, (field) => ({ verb: 'pr create', roles: { base: field('target_branch') } })],
  [/^POST \/issues$/, () => ({ verb: 'issue create' })],
  [/^POST \/releases$/, (field) => ({ verb: 'release create', roles: { tag: field('tag_name') } })],
  [/^DELETE \/releases\/([^/]+)$/, (_, tag) => ({ verb: 'release delete', roles: { tag } })],
  [/^POST \/(?:trigger\/)?pipeline$/, (field) => ({ verb: 'workflow run', roles: { branch: field('ref') } })],
  [/^POST \/ref\/(.+)\/trigger\/pipeline$/, (_, name) => ({ verb: 'workflow run', roles: { branch: name } })],
  [/^POST \/pipeline_schedules\/\d+\/play$/, () => ({ verb: 'workflow run', roles: { branch: undefined } })],
  [/^DELETE $/, () => ({ verb: 'repo delete' })],
];

/** Leaves a malformed escape as it is. */
export const decoded = (part: string): string =>
  String(new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get('part'));

/** Undefined for a request that is none of the table's. Otherwise gives what it changes with a body. */
export function routeOf(
  isGitLab: boolean,
  method: string,
  endpoint: string,
): ((body: unknown) => ForgeChange[]) | undefined {
  // A POST to a path that has only PATCH can mean nothing else.
  const methods = method === 'POST' && !isGitLab ? [method, 'PATCH'] : [method];
  for (const each of methods) {
    for (const [request, changes] of isGitLab ? GITLAB : GITHUB) {
      const parts = request.exec(`${each} ${endpoint}`)?.slice(1);
      if (parts)
        return (body) => [changes((name) => at(body, name), ...parts.map((part) => part && decoded(part)))].flat();
    }
  }
  return undefined;
}
