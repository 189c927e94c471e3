// GitLab's client, for the commands that forges/ knows as requests too.
import type { Target } from '../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { named, nameTarget, unknownFact } from '../grammar/targets.ts';
import { textOf } from '../grammar/words.ts';
import { ownRepository, plainRepository, repositoryIn } from './forges/changes.ts';

const tag = { tag: { operand: 1 } };

const finish: Finish = ({ verb, options, purpose }, action) => {
  const [word] = options.operands;
  const repository = verb === 'repo delete' && word ? repositoryIn(word) : action.targets.repository;
  const roles: Record<string, Target[] | undefined> = { repository: repository?.map(plainRepository) };
  if (verb === 'mr merge' && (word || purpose === 'attempt')) {
    const number = /^(?:.*\/merge_requests\/|[!#])?(\d+)$/.exec(String(textOf(word)))?.[1];
    const byBranch = word?.known === false ? [] : [unknownFact('only GitLab knows which merge request a branch has')];
    roles.number = number ? [named(number)] : [...(word ? [nameTarget(word)] : []), ...byBranch];
  }
  return { actions: [withTargets(action, roles)] };
};

export const glab = defineGrammar({
  name: 'glab',
  syntax: { style: 'pflag' },
  options: '--help|-h --repo|-R= --yes|-y',
  targets: { repository: { option: '--repo', otherwise: 'unknown' } },
  commands: {
    'mr merge|mr accept': {
      options: '--auto-merge --message|-m= --rebase|-r --remove-source-branch|-d --sha= --squash|-s --squash-message=',
    },
    'mr create|mr new': {
      options: `--assignee|-a= --description|-d= --head|-H= --label|-l= --milestone|-m= --related-issue|-i= --reviewer=
        --source-branch|-s= --target-branch|-b= --title|-t=`,
      targets: { base: { option: '--target-branch', otherwise: 'unknown' } },
    },
    'issue create|issue new': { options: '--assignee|-a= --description|-d= --label|-l= --milestone|-m= --title|-t=' },
    'release create': {
      options: `--assets-links|-a= --milestone|-m= --name|-n= --notes|-N= --notes-file|-F= --package-name= --ref|-r=
        --released-at|-D= --tag-message|-T=`,
      targets: tag,
    },
    'release delete': { options: '--with-tag|-t', targets: tag },
    'ci run|ci create|pipeline run|pipeline create|pipe run|pipe create': {
      options: '--branch|-b= --input|-i= --variables= --variables-env= --variables-file= --variables-from|-f=',
      targets: { branch: { option: '--branch', otherwise: 'unknown' } },
    },
    'repo delete|project delete': {},
  },
  settings: { repository: ownRepository },
  finish,
  examples: [
    {
      hold: 'glab mr merge 12 --squash',
      matches: ['glab mr accept -m 13 12', 'curl -X PUT https://gitlab.com/api/v4/projects/7/merge_requests/12/merge'],
      differs: ['glab mr merge 13', 'glab mr view 12'],
      unknownFact: ['glab mr merge'],
    },
    {
      hold: 'glab ci run -b main',
      matches: ['glab pipeline run --branch=main'],
      differs: ['glab ci run -b topic', 'glab ci status'],
    },
  ],
});
