import type { Word } from '../../parser/types.ts';
import type { Action, Target } from '../grammar/action.ts';
import { addPairs, defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { fileInput, plainWords, readYaml, textField } from '../grammar/inputs.ts';
import type { CommandLine } from '../grammar/line.ts';
import { optionValue, optionValues } from '../grammar/options.ts';
import type { Rule } from '../grammar/schema.ts';
import { named, nameTarget, unknownFact, unknownWord } from '../grammar/targets.ts';
import { after, known, splitPair, startOf, textOf, written } from '../grammar/words.ts';
import { actionsOfChanges, ownRepository, plainRepository, repositoryIn } from './forges/changes.ts';
import { graphqlActions } from './forges/graphql.ts';
import { routeOf } from './forges/rest.ts';
import { Hidden, nested, parseBody, shown } from './forges/values.ts';
import { workflowNames } from './workflows.ts';

const TEXTS = '--body|-b= --body-file|-F= --title|-t=';
const FIELDS = '--field|-F= --raw-field|-f=';
const on = (role: string, options = ''): Rule => ({ options, targets: { [role]: { operand: 1 } } });
const scoped: Rule = {
  options: '--body|-b= --app|-a= --env|-e= --env-file|-f= --org|-o= --repos|-r= --visibility|-v=',
  targets: { name: { operand: 1, as: 'lowercase', otherwise: 'unknown' }, environment: { option: '--env' } },
};

const prepare: Prepare = (call, world) => {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME, HOME } = call.env;
  const name = textOf(call.args[0]);
  if (!name || /^(?:pr|issue|repo|release|api|run|workflow|auth)$/.test(name)) return call;
  const folder = GH_CONFIG_DIR ?? `${XDG_CONFIG_HOME ?? `${HOME}/.config`}/gh`;
  const alias = textField(readYaml({ cwd: call.cwd, world }, `${folder}/config.yml`), 'aliases', name);
  // The others run gh again through a shell, or place their arguments themselves.
  const words = alias === undefined || alias.startsWith('!') ? undefined : plainWords(alias.replace(/ "?\$\d"?/g, ''));
  return words ? { ...call, args: [...words, ...call.args.slice(1)] } : call;
};

/** A pull request or an issue is given by its number, URL or branch, or is the current branch's. */
function numbered(line: CommandLine, action: Action): Action {
  const [word] = line.options.operands;
  if (word && !word.known) return withTargets(action, { number: unknownWord(word.source) });
  const [, repository, number] =
    word?.text.match(/^(?:https?:\/\/[^/]+\/([^/]+\/[^/]+)\/\w+\/|#)?(\d+)(?:[/#?].*)?$/) ?? [];
  const doubt = unknownFact('only GitHub knows which pull request a branch has');
  const byBranch: Target[] = [
    ...(word ? [named(word.text)] : []),
    ...(word || line.purpose === 'attempt' ? [doubt] : []),
  ];
  return withTargets(action, {
    number: number ? named(number) : byBranch,
    ...(repository && { repository: named(repository) }),
  });
}

/** The text of a file that a command sends. */
const sentFile = (line: CommandLine, file: Word): string | Hidden =>
  fileInput(line, file).text ?? new Hidden(`what is in ${written(file)}`, !file.known);

/** A word's text, or with `@` before it that of the file which it names. */
const sentText = (line: CommandLine, word: Word): string | Hidden =>
  startOf(word).startsWith('@') ? sentFile(line, after(word, 1)) : shown(word);

/** What `gh api` sends. For GraphQL, each field but the query and the operation's name is a variable. */
function apiBody(line: CommandLine, isGraphql: boolean): unknown {
  const input = optionValue(line.options, '--input');
  if (input) return parseBody(sentFile(line, input));
  const fields: [string, unknown][] = [];
  for (const option of ['--field', '--raw-field']) {
    for (const field of optionValues(line.options, option)) {
      const [name, value] = splitPair(field) ?? [];
      if (name === undefined || !value) return new Hidden(written(field), true);
      fields.push([name, option === '--field' ? sentText(line, value) : shown(value)]);
    }
  }
  const body = nested(fields);
  return isGraphql ? { ...body, variables: body } : body;
}

function readApi(line: CommandLine, action: Action): Action[] {
  const { options, purpose } = line;
  const [word] = options.operands;
  const fields = optionValues(options, '--field', '--raw-field');
  const hasBody = fields.length > 0 || optionValue(options, '--input');
  const chosen = optionValue(options, '--method') ?? (hasBody ? known('POST') : undefined);
  const method = chosen ?? known('GET');
  const path = textOf(word)
    ?.replace(/^https?:\/\/[^/]+(?:\/api\/v3)?|\?.*/gs, '')
    .replace(/^\/|\/$/g, '');
  const [, owner, rest = path] = path?.match(/^repos\/([^/]+\/[^/]+)(.*)$/s) ?? [];
  const isOwn = owner === undefined || /^[{:]/.test(owner);
  const request = withTargets(action, {
    // A hold that names no method holds every method.
    method: chosen || purpose === 'attempt' ? nameTarget(method, (text) => text.toUpperCase()) : undefined,
    endpoint: word && (rest === undefined ? unknownWord(written(word)) : named(rest || '/')),
    ...(!isOwn && { repository: named(owner) }),
  });
  if (path === 'graphql') addPairs(request, 'field', fields);
  const server = textOf(optionValue(options, '--hostname')) ?? line.call.env.GH_HOST ?? 'github.com';
  const names = (request.targets.repository ?? []).map(plainRepository);
  const project = { cwd: line.cwd, world: line.world, env: line.call.env };
  const asker = purpose === 'hold' ? { purpose } : { purpose, project };
  const route = owner && rest !== undefined && routeOf(false, written(method).toUpperCase(), rest);
  const others = route
    ? actionsOfChanges(route(apiBody(line, false)), { isGitLab: false, server, names }, asker)
    : /^(?:api\/)?graphql$/.test(String(path))
      ? graphqlActions(apiBody(line, true), server, asker)
      : [];
  return [request, ...others.map((each) => ({ ...each, inert: action.inert }))];
}

const finish: Finish = (line, action) => {
  const [operand] = line.options.operands;
  if (line.verb === 'workflow run') addPairs(action, 'input', optionValues(line.options, '--field', '--raw-field'));
  if (action.targets.workflow)
    action.targets.workflow = action.targets.workflow.flatMap((each) => workflowNames(line, each));
  if (line.listed && line.verb.startsWith('repo ') && operand) action.targets.repository = repositoryIn(operand);
  const isNumbered = line.listed && /^(?:pr|issue) (?!create)/.test(line.verb);
  const actions = line.verb === 'api' ? readApi(line, action) : [isNumbered ? numbered(line, action) : action];
  return {
    actions: actions.map((each) => withTargets(each, { repository: each.targets.repository?.map(plainRepository) })),
  };
};

export const gh = defineGrammar({
  name: 'gh',
  syntax: { style: 'pflag' },
  options: '--help|-h --repo|-R=',
  targets: { repository: { option: '--repo', env: 'GH_REPO', otherwise: 'unknown' } },
  commands: {
    'pr merge': {
      options: `${TEXTS} --subject|-t= --author-email|-A= --match-head-commit= --admin --disable-auto`,
      qualifiers: { admin: '--admin' },
      inert: '--disable-auto',
    },
    'pr create|pr new': {
      options: `${TEXTS} --base|-B= --head|-H= --assignee|-a= --label|-l= --milestone|-m= --project|-p= --reviewer|-r=
        --template|-T= --dry-run`,
      targets: { base: { option: '--base', otherwise: 'unknown' } },
      inert: '--dry-run',
    },
    'pr close': { options: '--comment|-c=' },
    'pr comment': { options: TEXTS },
    'pr review': { options: `${TEXTS} --approve|-a`, qualifiers: { approve: '--approve' } },
    'issue create|issue new': { options: TEXTS },
    'issue close': { options: '--comment|-c= --reason|-r=' },
    'issue comment': { options: TEXTS },
    'issue delete': {},
    'release create|release new': on(
      'tag',
      '--notes|-n= --notes-file|-F= --notes-start-tag= --target= --title|-t= --discussion-category=',
    ),
    'release delete': on('tag'),
    'release upload': on('tag'),
    'repo delete': {},
    'repo archive': {},
    'repo edit': {
      options: '--visibility= --description|-d= --homepage|-h= --default-branch= --add-topic=',
      targets: { visibility: { option: '--visibility' } },
    },
    'workflow run': on('workflow', `${FIELDS} --ref|-r=`),
    'secret set': scoped,
    'secret delete|secret remove': scoped,
    'variable set': scoped,
    'variable delete|variable remove': scoped,
    api: {
      options: `${FIELDS} --method|-X= --header|-H= --input= --jq|-q= --template|-t= --cache= --hostname= --preview|-p=`,
    },
  },
  prepare,
  settings: { repository: ownRepository },
  finish,
  examples: [
    {
      hold: 'gh pr merge 12 --squash',
      matches: [
        'gh pr merge -t 13 "#12" --admin',
        'gh pr -R acme/app merge https://github.com/acme/app/pull/12',
        'gh land 12',
        'gh api -X PUT "repos/{owner}/{repo}/pulls/12/merge"',
      ],
      differs: [
        'gh pr merge 13',
        'gh pr view 12',
        'gh pr merge 12 --disable-auto',
        'gh api repos/acme/app/pulls/12/merge',
      ],
      unknownFact: ['gh pr merge', 'gh pr merge feature'],
    },
    {
      hold: 'gh repo delete acme/app',
      matches: ['gh repo delete https://github.com/Acme/app.git --yes', 'gh api --method delete /repos/acme/app'],
      differs: ['gh repo delete acme/test', 'gh repo view acme/app'],
      unknownFact: ['gh repo delete app'],
    },
    {
      hold: 'gh release create v1',
      matches: ['gh release new -t One v1 dist/app', 'gh api repos/acme/app/releases -f tag_name=v1'],
      differs: ['gh release create v2 -n v1', 'gh release view v1'],
    },
    {
      hold: 'gh workflow run deploy.yml -f stage=prod',
      matches: ['gh workflow run -r main deploy.yml --field stage=prod'],
      differs: ['gh workflow run deploy.yml -f stage=test', 'gh workflow run test.yml -f stage=prod'],
    },
  ],
});
