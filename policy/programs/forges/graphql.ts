// GitHub's and GitLab's GraphQL mutations. A query changes nothing.
import type { DocumentNode, FieldNode, OperationDefinitionNode, SelectionSetNode } from 'graphql/language/ast.js';
import { parse } from 'graphql/language/parser.js';
import { valueFromASTUntyped } from 'graphql/utilities/valueFromASTUntyped.js';
import type { Action } from '../../grammar/action.ts';
import { actionsOf } from '../../grammar/summary.ts';
import { lookUp } from '../../grammar/words.ts';
import { type Asker, actionsOfChanges, BY_ID, branch, type ForgeChange, numbered, remotesOf, when } from './changes.ts';
import { onEither, review } from './rest.ts';
import { at, Hidden, parseBody, targetOf, textIn } from './values.ts';

type Mutations = Record<string, (input: (...keys: string[]) => unknown) => ForgeChange | ForgeChange[]>;

function refUpdate(update: unknown): ForgeChange {
  const after = at(update, 'afterOid');
  const deletes = after instanceof Hidden ? after : /^0+$/.test(String(after));
  return { folder: '', name: at(update, 'name'), force: at(update, 'force'), deletes };
}

/** These name a pull request or an issue by a node id, which does not show its number. */
const GITHUB: Mutations = {
  createCommitOnBranch: (input) => branch(input('branch', 'branchName')),
  createRef: (input) => ({ folder: '', name: input('name') }),
  updateRef: (input) => branch(undefined, { force: input('force') }),
  updateRefs: (input) => [input('refUpdates')].flat().map(refUpdate),
  deleteRef: () => branch(undefined, { deletes: true }),
  mergeBranch: (input) => branch(input('base')),
  mergePullRequest: () => numbered('pr merge'),
  enablePullRequestAutoMerge: () => numbered('pr merge'),
  enqueuePullRequest: () => numbered('pr merge'),
  createPullRequest: (input) => ({ verb: 'pr create', roles: { base: input('baseRefName') } }),
  closePullRequest: () => numbered('pr close'),
  updatePullRequest: (input) => when(input('state'), 'closed', numbered('pr close')),
  addPullRequestReview: (input) => review(undefined, input('event')),
  submitPullRequestReview: (input) => review(undefined, input('event')),
  addComment: () => onEither('comment', undefined),
  createIssue: () => ({ verb: 'issue create' }),
  closeIssue: () => numbered('issue close'),
  updateIssue: (input) => when(input('state'), 'closed', numbered('issue close')),
  deleteIssue: () => numbered('issue delete'),
  archiveRepository: () => ({ verb: 'repo archive' }),
  updateRepository: () => ({ verb: 'repo edit' }),
};

/** Each of these names its repository in `projectPath`. */
const GITLAB: Mutations = {
  commitCreate: (input) => branch(input('branch')),
  createBranch: (input) => branch(input('name')),
  branchDelete: (input) => branch(input('name'), { deletes: true }),
  mergeRequestAccept: (input) => numbered('pr merge', input('iid')),
  mergeRequestCreate: (input) => ({ verb: 'pr create', roles: { base: input('targetBranch') } }),
  createIssue: () => ({ verb: 'issue create' }),
  releaseCreate: (input) => ({ verb: 'release create', roles: { tag: input('tagName') } }),
  releaseDelete: (input) => ({ verb: 'release delete', roles: { tag: input('tagName') } }),
  pipelineCreate: (input) => ({ verb: 'workflow run', roles: { branch: input('ref') } }),
};

/** The fields at the top of an operation, through its fragments. */
function topFields({ definitions }: DocumentNode, operation: OperationDefinitionNode): FieldNode[] {
  const fragments = new Map(
    definitions.flatMap((each) => (each.kind === 'FragmentDefinition' ? [[each.name.value, each] as const] : [])),
  );
  const sets = new Set<SelectionSetNode | undefined>([operation.selectionSet]);
  const fields: FieldNode[] = [];
  for (const set of sets) {
    for (const each of set?.selections ?? []) {
      if (each.kind === 'Field') fields.push(each);
      else sets.add((each.kind === 'InlineFragment' ? each : fragments.get(each.name.value))?.selectionSet);
    }
  }
  return fields;
}

/** The name and input of each mutation that the request runs. Throws if its query is not GraphQL. */
function mutationsOf(request: unknown, query: string): [name: string, input: unknown][] {
  const document = parse(query, { noLocation: true });
  const chosen = textIn(at(request, 'operationName'));
  const given = at(request, 'variables');
  const values = typeof given === 'string' ? parseBody(given) : given;
  return document.definitions.flatMap((operation) => {
    if (operation.kind !== 'OperationDefinition' || operation.operation !== 'mutation') return [];
    if (chosen && operation.name && operation.name.value !== chosen) return [];
    const variables = Object.fromEntries(
      (operation.variableDefinitions ?? []).map(({ variable: { name }, defaultValue }) => [
        name.value,
        at(values, name.value) ?? (defaultValue && valueFromASTUntyped(defaultValue)),
      ]),
    );
    return topFields(document, operation).flatMap(({ name, arguments: args }): [string, unknown][] => {
      const input = args?.find((each) => each.name.value === 'input');
      return input ? [[name.value, valueFromASTUntyped(input.value, variables)]] : [];
    });
  });
}

/** A query that cannot be read may be any mutation, if the server is a forge. Other servers have GraphQL too. */
function anyMutation(query: Hidden, server: string, asker: Asker): Action[] {
  const isForge =
    /^git(?:hub|lab)\.com$/.test(server) ||
    remotesOf(asker.project).some(({ place }) => place.startsWith(`${server}/`));
  if (!isForge) return [];
  const unknownVerb = query.source;
  const commands = Object.entries({ gh: ['pr', 'issue', 'repo'], glab: ['mr', 'issue', 'release', 'ci'] }).flatMap(
    ([family, nouns]) => nouns.map((noun) => actionsOf(family)(noun, {}, {}, { unknownVerb })),
  );
  if (query.isWord) return [...commands, actionsOf('git')('', {}, {}, { unknownVerb })];
  const push = branch(query, { force: query });
  return [...commands, ...actionsOfChanges([push], { isGitLab: false, server, names: BY_ID }, asker)];
}

function requestActions(request: unknown, server: string, asker: Asker): Action[] {
  const query = at(request, 'query');
  if (query instanceof Hidden) return anyMutation(query, server, asker);
  if (typeof query !== 'string' || !query.includes('mutation')) return [];
  let mutations: ReturnType<typeof mutationsOf>;
  try {
    mutations = mutationsOf(request, query);
  } catch {
    return anyMutation(new Hidden('its query'), server, asker);
  }
  return mutations.flatMap(([name, input]) => {
    const project = at(input, 'projectPath');
    const isGitLab = Object.hasOwn(GITLAB, name) && project !== undefined;
    const changes = lookUp(isGitLab ? GITLAB : GITHUB, name)?.((...keys) => at(input, ...keys)) ?? [];
    const given = isGitLab ? project : at(input, 'branch', 'repositoryNameWithOwner');
    const names = given === undefined ? BY_ID : [targetOf('repository', given, (text) => text.toLowerCase())];
    return actionsOfChanges([changes].flat(), { isGitLab, server, names }, asker);
  });
}

/** `body` is one request, or a batch of them. A hold on a request is about that request alone. */
export function graphqlActions(body: unknown, server: string, asker: Asker): Action[] {
  return asker.purpose === 'hold' ? [] : [body].flat().flatMap((request) => requestActions(request, server, asker));
}
