// Read as the terraform command that it runs.
import type { Word } from '../../parser/types.ts';
import type { Action, Grammar } from '../grammar/action.ts';
import { known, splitPair, written } from '../grammar/words.ts';
import { terraform } from './terraform.ts';

/** Older versions put `terragrunt-` before each name. Other options are left to terraform's grammar. */
const WITH_VALUE =
  /^--?(?:terragrunt-)?(working-dir|config|download-dir|feature|filter|iam-assume-role|log-level|log-format|out-dir|source|source-map|tf-path)$/;
const FLAG =
  /^--?(?:terragrunt-)?(?:non-interactive|no-auto-(?:approve|init|retry)|source-update|fail-fast|log-disable)$/;
const EVERY_UNIT = /^(?:--?(?:all|a|graph)|run-all|stack)$/;

function asTerraform(words: Word[]): { args: Word[]; isDeep: boolean } {
  const args: Word[] = [];
  let isDeep = false;
  const rest = words.values();
  for (const word of rest) {
    const text = written(word);
    const [name, attached] = splitPair(word) ?? [text];
    const own = WITH_VALUE.exec(name)?.[1];
    const value: Word | undefined = own ? (attached ?? rest.next().value) : undefined;
    if (own === 'working-dir' && value) args.unshift(known('-chdir'), value);
    const ofAll = /^(apply|destroy)-all$/.exec(text)?.[1];
    isDeep ||= ofAll !== undefined || EVERY_UNIT.test(text);
    if (!own && !FLAG.test(text) && !EVERY_UNIT.test(text) && text !== 'run' && text !== '--') {
      args.push(ofAll ? known(ofAll) : word);
    }
  }
  return { args, isDeep };
}

function inEveryUnit(action: Action): Action {
  const folder = action.targets.folder?.map((target) => (target.kind === 'path' ? { ...target, deep: true } : target));
  return folder ? { ...action, targets: { ...action.targets, folder } } : action;
}

export const terragrunt: Grammar = {
  name: 'terragrunt',
  programs: ['terragrunt'],
  family: terraform.family,
  read(call, world, purpose) {
    const { args, isDeep } = asTerraform(call.args);
    const reading = terraform.read({ ...call, program: 'terraform', args }, world, purpose);
    if (reading?.actions[0]?.verb === 'exec') {
      const argv = call.args.slice(call.args.map(written).indexOf('--') + 1);
      reading.delegations.push({ label: 'terragrunt exec', argv, cwd: call.cwd, path: 'main' });
    }
    return reading && isDeep ? { ...reading, actions: reading.actions.map(inEveryUnit) } : reading;
  },
  examples: [
    {
      hold: 'terraform destroy',
      matches: [
        'terragrunt destroy --non-interactive',
        'terragrunt run-all destroy --terragrunt-non-interactive',
        'terragrunt --log-level debug run --all -- apply -destroy',
        'terragrunt destroy-all',
      ],
      differs: ['terragrunt run --all plan', 'terragrunt apply', 'terragrunt destroy --help'],
    },
    {
      hold: 'terragrunt apply --working-dir infra/prod',
      matches: ['tofu -chdir=infra/prod apply', 'cd infra && terragrunt run --all apply'],
      differs: ['terragrunt apply --terragrunt-working-dir=infra/test', 'cd infra && terragrunt apply'],
    },
  ],
};
