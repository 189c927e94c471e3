// The tools of GitHub's and GitLab's MCP servers, and of any server whose tools have the same names and arguments.
import type { Action } from '../../grammar/action.ts';
import { named } from '../../grammar/targets.ts';
import {
  actionsOfChanges,
  BY_ID,
  branch,
  type ForgeChange,
  numbered,
  type Project,
  remotesOf,
  when,
} from './changes.ts';
import { decoded, onEither } from './rest.ts';
import { at, textIn } from './values.ts';

type Argument = (...names: string[]) => unknown;

const NUMBER = ['pullNumber', 'pull_number', 'merge_request_iid', 'issue_number'];
const workflowRun = (argument: Argument): ForgeChange => ({
  verb: 'workflow run',
  roles: { workflow: argument('workflow_id') },
  inputs: argument('inputs'),
});

/** By how a tool's name ends: hosts and gateways put the server's name before it. */
const TOOLS: [name: RegExp, changes: (argument: Argument) => ForgeChange | ForgeChange[]][] = [
  [/(?:push_files|create_or_update_file|delete_file|create_branch)$/, (argument) => branch(argument('branch'))],
  [/delete_branch$/, (argument) => branch(argument('branch', 'branch_name'), { deletes: true })],
  [/(?:merge|accept)_(?:pull|merge)_request$/, (argument) => numbered('pr merge', argument(...NUMBER))],
  [
    /create_(?:pull|merge)_request$/,
    (argument) => ({ verb: 'pr create', roles: { base: argument('base', 'target_branch') } }),
  ],
  [/update_pull_request$/, (argument) => when(argument('state'), 'closed', numbered('pr close', argument(...NUMBER)))],
  [/create_issue$/, () => ({ verb: 'issue create' })],
  [
    /(?:update_issue|(?<!sub_)issue_write)$/,
    (argument) => [
      ...when(argument('method'), 'create', { verb: 'issue create' }),
      ...when(argument('state'), 'closed', numbered('issue close', argument(...NUMBER))),
    ],
  ],
  [/add_issue_comment$/, (argument) => onEither('comment', argument('issue_number'))],
  [/create_release$/, (argument) => ({ verb: 'release create', roles: { tag: argument('tag_name') } })],
  [/run_workflow$/, workflowRun],
  [/actions_run_trigger$/, (argument) => (argument('method') === 'run_workflow' ? workflowRun(argument) : [])],
  [/create_pipeline$/, (argument) => ({ verb: 'workflow run', roles: { branch: argument('ref') } })],
];

/** The actions of a call of the tool `name`. None unless its arguments name a repository. */
export function forgeToolActions(name: string, input: unknown, project: Project): Action[] {
  const argument: Argument = (...names) => names.map((each) => at(input, each)).find((value) => value !== undefined);
  const [owner, repo, id] = ['owner', 'repo', 'project_id'].map((each) => textIn(argument(each)));
  const path = (owner && repo ? `${owner}/${repo}` : id && decoded(id))?.toLowerCase();
  const plainName = name.replaceAll('-', '_').toLowerCase();
  const changes = TOOLS.find(([pattern]) => pattern.test(plainName))?.[1](argument);
  if (!path || !changes) return [];
  const [isGitLab, isId] = [!(owner && repo), !path.includes('/')];
  // A tool does not say which server it asks. It may be the public one, or one that the project has that repository on.
  const servers = remotesOf(project).flatMap(({ place }) =>
    isId || place.toLowerCase().endsWith(`/${path}`) ? place.split('/', 1) : [],
  );
  const names = isId ? BY_ID : [named(path)];
  return [...new Set([...servers, isGitLab ? 'gitlab.com' : 'github.com'])].flatMap((server) =>
    actionsOfChanges([changes].flat(), { isGitLab, server, names }, { project, purpose: 'attempt' }),
  );
}
