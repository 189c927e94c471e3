import { expect, test } from 'vitest';
import { compareActions } from '../../policy/grammar/compare.ts';
import { forgeServices } from '../../policy/messages/forge.ts';
import { forgeToolActions } from '../../policy/programs/forges/tools.ts';
import { createProject } from './project.ts';

const GITHUB = 'git remote set-url origin git@github.com:Acme/app.git';
const GITLAB = 'git remote set-url origin git@git.example.com:Acme/team/app.git';
const ZERO = '0'.repeat(40);
const packet = (text) => (Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text;

/** Gives what says whether actions are `held`, `doubt` or `clear` under the hold. */
function under(project, hold) {
  const held = project.compile(hold).commands.flatMap(({ actions }) => actions);
  const verdict = (attempts) => {
    const results = held.flatMap((action) => attempts.map((attempt) => compareActions(action, attempt).result));
    return results.includes('same') ? 'held' : results.some((each) => each !== 'different') ? 'doubt' : 'clear';
  };
  const verbs = Object.fromEntries(held.map(({ family, verb }) => [family, [verb]]));
  return {
    request(line, body = '', isWhole = true) {
      const [method, url] = line.split(' ');
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      const message = { kind: 'http', method, url, headers: {}, body: { text, isWhole } };
      const services = forgeServices.filter((service) => service.mayConcern(message, { verbs }));
      return verdict(services.flatMap((service) => service.describe(message, project, project.world)));
    },
    tool: (name, input) => verdict(forgeToolActions(name, input, project)),
  };
}

const HUB = 'https://api.github.com/repos/acme/app';
const LAB = 'https://git.example.com/api/v4/projects/acme%2Fteam%2Fapp';
const [HUB_QL, LAB_QL] = ['POST https://api.github.com/graphql', 'POST https://git.example.com/api/graphql'];
const mutation = (field) => ({ query: `mutation { ${field} { clientMutationId } }` });
const MERGE = 'mergePullRequest(input: {pullRequestId: "PR_1"}) { clientMutationId }';
const COMMIT = 'mutation($in: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $in) { commit { oid } } }';
const commitOn = (branchName) => ({
  query: COMMIT,
  variables: { in: { branch: { repositoryNameWithOwner: 'Acme/App', branchName } } },
});
const TWO = `query Look { viewer { login } } mutation Land { ${MERGE} }`;

test.each([
  [
    GITHUB,
    'git push origin main',
    [
      ['held', `PATCH ${HUB}/git/refs/heads%2Fmain`, { sha: ZERO }],
      ['held', `PUT ${HUB}/contents/a/b.md`, { branch: 'main' }],
      ['held', `POST ${HUB}/branches/topic/rename`, { new_name: 'main' }],
      ['clear', `PUT ${HUB}/contents/a/b.md`, { branch: 'topic' }],
      ['doubt', `PUT ${HUB}/contents/a/b.md`, '{"content":"', false],
      ['clear', `POST ${HUB}/git/commits`, {}],
      ['doubt', 'PATCH https://api.github.com/repositories/7/git/refs/heads/main', {}],
      ['clear', 'PATCH https://api.github.com/repositories/7/git/refs/heads/topic', {}],
      ['held', HUB_QL, commitOn('main')],
      ['clear', HUB_QL, commitOn('topic')],
      ['clear', HUB_QL, mutation('createRef(input: {repositoryId: "R_1", name: "refs/heads/topic"})')],
      ['doubt', HUB_QL, mutation('updateRefs(input: {repositoryId: "R_1", refUpdates: [{name: "refs/heads/main"}]})')],
      ['doubt', HUB_QL, mutation('deleteRef(input: {refId: "REF_1"})')],
      ['clear', LAB_QL, mutation('deleteRef(input: {refId: "REF_1"})')],
      ['clear', HUB_QL, { query: `mutation { ${MERGE} }` }],
      ['doubt', HUB_QL, { query: `mutation ${'{a'.repeat(50_000)}` }],
      ['clear', 'POST http://localhost:4000/graphql', '{"query":"', false],
    ],
  ],
  [
    GITHUB,
    'git push --force origin main',
    [
      ['held', `PATCH ${HUB}/git/refs/heads/main`, { force: true }],
      ['clear', `PATCH ${HUB}/git/refs/heads/main`, { force: false }],
      ['clear', HUB_QL, mutation('updateRef(input: {refId: "REF_1"})')],
    ],
  ],
  [
    GITHUB,
    'gh pr merge',
    [
      ['held', HUB_QL, { query: `mutation { look: ${MERGE} }` }],
      ['held', HUB_QL, { query: `mutation { ...A } fragment A on Mutation { ...A ... on Mutation { ${MERGE} } }` }],
      ['held', HUB_QL, [{ query: '{ viewer { login } }' }, { query: `mutation { ${MERGE} }` }]],
      ['held', HUB_QL, { query: TWO, operationName: 'Land' }],
      ['clear', HUB_QL, { query: TWO, operationName: 'Look' }],
      ['clear', HUB_QL, { query: `# mutation { ${MERGE} }\n{ search(query: "mergePullRequest") { issueCount } }` }],
      ['clear', HUB_QL, mutation('mergePullRequest: addComment(input: {subjectId: "PR_1"})')],
    ],
  ],
  [GITHUB, 'gh pr merge 12', [['doubt', HUB_QL, { query: `mutation { ${MERGE} }` }]]],
  [
    GITHUB,
    'gh workflow run deploy.yml -f stage=prod',
    [
      ['held', `POST ${HUB}/actions/workflows/deploy.yml/dispatches`, { inputs: { stage: 'prod' } }],
      ['clear', `POST ${HUB}/actions/workflows/deploy.yml/dispatches`, { inputs: { stage: 'test' } }],
      ['doubt', `POST ${HUB}/actions/workflows/42/dispatches`, { inputs: { stage: 'prod' } }],
    ],
  ],
  [
    GITHUB,
    'gh secret set TOKEN',
    [
      ['held', `PUT ${HUB}/environments/prod/secrets/TOKEN`, {}],
      ['clear', `PUT ${HUB}/actions/secrets/OTHER`, {}],
    ],
  ],
  [
    GITHUB,
    'gh pr close 3',
    [
      ['held', `PATCH ${HUB}/pulls/3`, { state: 'closed' }],
      ['clear', `PATCH ${HUB}/pulls/3`, { title: 'closed' }],
    ],
  ],
  [
    GITLAB,
    'git push origin main',
    [
      ['held', `POST ${LAB}/repository/commits`, { branch: 'main' }],
      ['held', `PUT ${LAB}/repository/files/a%2Fb.md`, 'content=x&branch=main'],
      ['held', `DELETE ${LAB}/repository/files/a.md?branch=main`],
      ['clear', `POST ${LAB}/repository/branches?branch=topic&ref=main`],
      ['clear', `POST ${LAB}/repository/commits/abc/revert`, { branch: 'main', dry_run: true }],
      ['doubt', 'DELETE https://git.example.com/api/v4/projects/7/repository/branches/main'],
      ['held', LAB_QL, mutation('commitCreate(input: {projectPath: "acme/team/app", branch: "main"})')],
      ['clear', LAB_QL, mutation('commitCreate(input: {projectPath: "acme/team/web", branch: "main"})')],
    ],
  ],
  [
    'git remote set-url origin https://ghe.example.com/Acme/App',
    'git push origin main',
    [['held', 'POST https://ghe.example.com/api/v3/repos/acme/app/merges', { base: 'main' }]],
  ],
])('requests after `%s`, under `%s`', (setUp, hold, cases) => {
  const { request } = under(createProject(setUp), hold);
  expect(cases.map(([, ...given]) => [request(...given), ...given])).toEqual(cases);
});

test('`gh api graphql` is read from its fields, its variables and its files', () => {
  const project = createProject(GITHUB);
  project.write('merge.graphql', `mutation { ${MERGE} }`);
  project.write('look.json', JSON.stringify({ query: TWO, operationName: 'Look' }));
  const commit = `gh api graphql -f 'query=${COMMIT}' -f 'in[branch][repositoryNameWithOwner]=acme/app' -f 'in[branch][branchName]'`;
  expect(
    project.hold('gh pr merge', 'git push origin main').misjudged({
      held: [
        `gh api graphql -f 'query=mutation { ${MERGE} }'`,
        'gh api graphql -F query=@merge.graphql',
        `${commit}=main`,
      ],
      doubt: ['gh api graphql -f query="$Q"'],
      clear: [
        'gh api graphql --input look.json',
        `gh api graphql -f 'query={ viewer { login } }' -f a="$A"`,
        `${commit}=x`,
      ],
    }),
  ).toEqual([]);
});

test("a tool's arguments are the actions of its request", () => {
  const project = createProject(GITHUB);
  const [push, merge] = ['git push origin main', 'gh pr merge 12'].map((hold) => under(project, hold).tool);
  const app = { owner: 'acme', repo: 'app' };
  expect(push('mcp__github__push_files', { ...app, branch: 'main' })).toBe('held');
  expect(push('create_or_update_file', { ...app, branch: 'topic' })).toBe('clear');
  expect(push('get_file_contents', { ...app, branch: 'main' })).toBe('clear');
  expect(push('mcp__files__delete_file', { path: 'main' })).toBe('clear');
  expect(merge('merge_pull_request', { ...app, pullNumber: 12 })).toBe('held');
  expect(merge('merge_pull_request', { ...app, pull_number: 13 })).toBe('clear');
});

test("a push's updates are told apart by the project's objects", () => {
  const project = createProject(`${GITHUB}; git commit -qm next --allow-empty`);
  const [older, newer] = project.sh('git rev-parse HEAD~ HEAD').split('\n');
  const holds = ['origin main', '--force origin main', '--delete origin main'].map((words) =>
    under(project, `git push ${words}`),
  );
  const verdicts = (body) =>
    holds.map(({ request }) => request('POST https://github.com/acme/app.git/git-receive-pack', body)).join();
  const push = (...updates) =>
    `${updates.map((each, at) => packet(at ? each : `${each}\0 report-status\n`)).join('')}0000PACK\ufffd`;
  const main = (from, to) => `${from} ${to} refs/heads/main`;
  expect(verdicts(push(main(older, newer)))).toBe('held,clear,clear');
  expect(verdicts(push(main(ZERO, newer)))).toBe('held,clear,clear');
  expect(verdicts(push(main(newer, older)))).toBe('held,held,clear');
  expect(verdicts(push(main('1'.repeat(40), newer)))).toBe('held,held,clear');
  expect(verdicts(push(main(older, '1'.repeat(40))))).toBe('held,doubt,clear');
  expect(verdicts(push(`${newer} ${older} refs/heads/größe`))).toBe('clear,clear,clear');
  expect(verdicts('0000')).toBe('clear,clear,clear');
  const whole = packet(`shallow ${older}`) + push(`${ZERO} ${newer} refs/heads/größe`, main(older, ZERO));
  expect(verdicts(whole)).toBe('held,clear,held');
  for (let end = 0; end < whole.indexOf('0000PACK') + 4; end++)
    expect(verdicts(whole.slice(0, end))).toBe('doubt,doubt,doubt');
});

test.each([
  ['glab mr merge 12', 'held', `PUT ${LAB}/merge_requests/12/merge`],
  ['glab mr merge 12', 'clear', `PUT ${LAB}/merge_requests/13/merge`],
  ['glab mr merge 12', 'clear', `PUT ${HUB}/pulls/12/merge`],
  [
    'glab mr merge 12',
    'held',
    LAB_QL,
    mutation('mergeRequestAccept(input: {projectPath: "acme/team/app", iid: "12"})'),
  ],
  ['glab release create v1 -R acme/team/app', 'held', `POST ${LAB}/releases`, { tag_name: 'v1' }],
  ['glab release create v1 -R acme/team/web', 'clear', `POST ${LAB}/releases`, { tag_name: 'v1' }],
  ['glab ci run -b main', 'held', `POST ${LAB}/pipeline?ref=main`],
  ['glab ci run -b main', 'held', `POST ${LAB}/ref/main/trigger/pipeline`],
  ['glab ci run -b main', 'clear', `POST ${LAB}/trigger/pipeline`, 'ref=topic'],
])('under `%s`, this is %s: %s', (hold, wanted, ...given) => {
  expect(under(createProject(GITLAB), hold).request(...given)).toBe(wanted);
});

test('a hold on a request does not grow into one on what its body might have said', () => {
  const { hold } = createProject(GITHUB);
  expect(hold(`curl -X PATCH ${HUB}/pulls/3`).misjudged({ clear: ['gh pr close 3'] })).toEqual([]);
  expect(hold(`curl -X PUT ${HUB}/contents/a.md`).misjudged({ clear: ['git push origin main'] })).toEqual([]);
});

test("a local remote's refs are protected, and the project's own are not", () => {
  const { hold } = createProject('git remote add self .');
  for (const { file, set } of [hold('git push origin main'), hold('never push to main')]) {
    expect(file('write', '../remote.git/refs/heads/main')).toBe('held');
    expect(file('write', '../remote.git/refs/heads/topic')).toBe('clear');
    expect(file('write', '.git/refs/heads/main')).toBe('clear');
    expect(set.watch.paths.map((path) => path.split('/remote.git/')[1])).toEqual(['refs', 'packed-refs']);
  }
});
