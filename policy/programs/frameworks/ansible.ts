import type { Word } from '../../../parser/types.ts';
import type { Target } from '../../grammar/action.ts';
import { addPairs, defineGrammar, type Finish, type Prepare } from '../../grammar/engine.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { optionValues } from '../../grammar/options.ts';
import { EVERY, named } from '../../grammar/targets.ts';
import { splitWords, startOf, textOf } from '../../grammar/words.ts';
import { isPublic } from './framework.ts';

/** `python -m ansible playbook` is `ansible-playbook`. Commands for a single module are left to the general rule. */
const prepare: Prepare = (call) => {
  if (call.program !== 'ansible') return call;
  return textOf(call.args[0]) === 'playbook' ? { ...call, args: call.args.slice(1) } : undefined;
};

/** In an attempt, `all` and a list of nothing but exclusions stand for any name. */
function chosen({ purpose }: CommandLine, given: Target[]): Target[] {
  const targets = given.flatMap((target): Target[] =>
    target.kind === 'name'
      ? target.value
          .split(/[,:]/)
          .filter((name) => /^[^!]/.test(name))
          .map((name) => ({ kind: 'name', value: name.replace(/^&/, ''), glob: name.includes('*') }))
      : [target],
  );
  const isAll = targets.length === 0 || targets.some((target) => target.kind === 'name' && target.value === 'all');
  return isAll ? (purpose === 'hold' ? [] : [EVERY]) : targets;
}

const finish: Finish = (line, action) => {
  for (const role of ['hosts', 'tags']) action.targets[role] = chosen(line, action.targets[role] ?? []);
  const values = optionValues(line.options, '--extra-vars');
  const isWhole = (word: Word): boolean => /^[@{[]/.test(startOf(word));
  const pairs = values.filter((word) => !isWhole(word));
  addPairs(action, 'variable', splitWords(pairs, ' ').filter(isPublic));
  const files = values.flatMap((word) => textOf(word)?.match(/^@(?:\.\/)?(.*)/)?.[1] ?? []);
  if (files.length > 0) action.targets['input file'] = files.map(named);
};

export const ansible = defineGrammar({
  name: 'ansible',
  programs: ['ansible-playbook', 'ansible'],
  runsProjectCode: true,
  syntax: { style: 'pflag', abbreviations: true },
  options: `--help|-h --verbose|-v --check|-C --diff|-D --private-key|--key-file= --user|-u= --connection|-c= --timeout|-T=
    --ssh-common-args= --sftp-extra-args= --scp-extra-args= --ssh-extra-args= --ask-pass|-k --forks|-f= --list-hosts
    --connection-password-file|--conn-pass-file= --inventory|--inventory-file|-i= --limit|-l= --force-handlers
    --flush-cache --module-path|-M= --become|-b --become-method= --become-user= --ask-become-pass|-K --extra-vars|-e=
    --become-password-file|--become-pass-file= --tags|-t= --skip-tags= --vault-id= --ask-vault-password|--ask-vault-pass
    --vault-password-file|--vault-pass-file= --syntax-check --list-tasks --list-tags --step --start-at-task=`,
  targets: {
    playbook: { operandsFrom: 1, as: 'path' },
    inventory: {
      option: '--inventory',
      repeats: true,
      env: 'ANSIBLE_INVENTORY',
      as: 'path',
      deep: true,
      otherwise: 'unknown',
    },
    hosts: { option: '--limit' },
    tags: { option: '--tags', repeats: true },
  },
  inert: ['--check', '--syntax-check', '--list-hosts', '--list-tasks', '--list-tags'],
  prepare,
  finish,
  examples: [
    {
      hold: 'ansible-playbook -i hosts/live site.yml',
      matches: [
        'ansible-playbook ./site.yml --inventory=hosts/live -bl web',
        'ansible playbook -i hosts a.yml site.yml',
      ],
      differs: [
        'ansible-playbook -i hosts/test site.yml',
        'ansible-playbook -i hosts/live other.yml',
        'ansible-playbook -i hosts/live site.yml -CD',
        'ansible-playbook -i hosts/live site.yml --syntax-check',
        'ansible-playbook -i hosts/live site.yml --list-tasks',
      ],
      unknownFact: ['ansible-playbook site.yml'],
    },
    {
      hold: 'ansible-playbook site.yml --limit live --tags db -e stage=live',
      matches: [
        'ansible-playbook site.yml -e "a=1 stage=live"',
        'ansible-playbook site.yml -l "test:li*" -e stage=live',
      ],
      differs: [
        'ansible-playbook site.yml -l test',
        'ansible-playbook site.yml -t web',
        'ansible-playbook site.yml -e stage=test',
      ],
    },
  ],
});
