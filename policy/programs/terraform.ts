import type { Word } from '../../parser/types.ts';
import type { Action, Target } from '../grammar/action.ts';
import { addPairs, defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { plainWords } from '../grammar/inputs.ts';
import { type CommandLine, folderOf, variable } from '../grammar/line.ts';
import { isOn, optionValues } from '../grammar/options.ts';
import type { Rule } from '../grammar/schema.ts';
import { EVERY, named, readText, unknownFact, unknownWord } from '../grammar/targets.ts';
import { known, startOf, textOf } from '../grammar/words.ts';

const applying: Rule = {
  options: '-destroy -refresh-only -target= -replace= -exclude= -var= -var-file= -parallelism= -backup= -state-out=',
  targets: { 'variable file': { option: '-var-file', repeats: true, as: 'path', layered: true } },
};

/** TF_CLI_ARGS and TF_CLI_ARGS_name put their words after the command's name. */
const prepare: Prepare = (call) => {
  const at = call.args.findIndex((word) => !startOf(word).startsWith('-'));
  const names = at < 0 ? [] : ['TF_CLI_ARGS', `TF_CLI_ARGS_${textOf(call.args[at])}`];
  const extra = names.flatMap((name) => call.env[name] ?? []).flatMap((text) => plainWords(text) ?? []);
  return { ...call, args: call.args.toSpliced(at + 1, 0, ...extra) };
};

/** With slashes, so that `module.db` stands for what is in it. */
function address(word: Word): Target {
  return word.known
    ? { kind: 'name', value: word.text.replace(/[.[]/g, '/').replace(/[\]"]/g, ''), deep: true }
    : unknownWord(word.source);
}

function readApply(line: CommandLine, action: Action): Action {
  const { options, purpose } = line;
  const [plan] = options.operands;
  const doubt = plan && purpose === 'attempt' ? unknownFact('what a saved plan does cannot be read') : undefined;
  const targets = optionValues(options, '-target').map(address);
  const apply = withTargets(action, {
    mode: line.verb === 'destroy' || isOn(options, '-destroy') ? named('destroy') : doubt,
    address: targets.length > 0 || purpose === 'hold' ? targets : (doubt ?? EVERY),
    ...(doubt && { 'variable file': doubt }),
  });
  for (const [name, value] of Object.entries(line.call.env)) {
    if (name.startsWith('TF_VAR_') && variable(line, name))
      addPairs(apply, 'variable', [known(`${name.slice(7)}=${value}`)]);
  }
  addPairs(apply, 'variable', optionValues(options, '-var'));
  return { ...apply, verb: isOn(options, '-refresh-only') ? 'refresh' : 'apply' };
}

const finish: Finish = (line, given) => {
  const action = withTargets(given, { folder: folderOf(line) });
  if (line.verb === 'apply' || line.verb === 'destroy') return { actions: [readApply(line, action)] };
  const addresses = ['state rm', 'taint'].includes(line.verb) ? line.options.operands.map(address) : [];
  return { actions: [withTargets(action, { address: addresses })] };
};

function chosenWorkspace(line: CommandLine): string | undefined {
  return readText(line, known(`${line.call.env.TF_DATA_DIR ?? '.terraform'}/environment`))?.trim() || undefined;
}

export const terraform = defineGrammar({
  name: 'terraform',
  programs: ['terraform', 'tofu'],
  syntax: { style: 'go' },
  options: '--help|-h --version|-v -chdir= -state= -lock-timeout=',
  chdir: '-chdir',
  targets: { workspace: { env: 'TF_WORKSPACE', default: 'default' } },
  commands: {
    apply: applying,
    destroy: applying,
    taint: {},
    'force-unlock': {},
    'state rm': { options: '-dry-run -backup=', inert: '-dry-run' },
    'state mv': { options: '-dry-run -backup= -state-out=', inert: '-dry-run', targets: { from: { operand: 1 } } },
    'state push': {},
    'workspace delete': { options: '-force', targets: { name: { operand: 1 } }, qualifiers: { force: '-force' } },
  },
  prepare,
  settings: { workspace: chosenWorkspace },
  finish,
  examples: [
    {
      hold: 'terraform apply -var-file=base.tfvars -var-file=prod.tfvars',
      matches: ['tofu apply -var-file ./prod.tfvars'],
      differs: ['terraform apply -var-file=base.tfvars'],
    },
    {
      hold: 'terraform apply -auto-approve',
      matches: ['terraform apply', 'tofu -chdir=infra/prod apply saved.plan', 'terraform destroy'],
      differs: [
        'terraform plan -out apply',
        'terraform apply -help',
        'terraform -h apply',
        'terraform apply -refresh-only',
      ],
    },
    {
      hold: 'terraform destroy',
      matches: ['terraform apply --destroy', 'TF_CLI_ARGS_apply=-destroy terraform apply'],
      differs: ['terraform apply', 'terraform apply -destroy=false', 'terraform plan -destroy'],
      unknownFact: ['terraform apply saved.plan'],
    },
    {
      hold: 'terraform -chdir=infra/prod apply -target module.db',
      matches: ['cd infra/prod && terraform apply', 'cd infra && tofu -chdir=prod apply -target=module.db.disk.a[0]'],
      differs: ['terraform -chdir=infra/test apply', 'cd infra/prod && terraform apply -target module.db2'],
    },
    {
      hold: 'TF_WORKSPACE=live terraform apply -var stage=prod',
      matches: ['TF_WORKSPACE=live TF_VAR_stage=prod terraform apply'],
      differs: ['terraform apply -var stage=prod', 'TF_WORKSPACE=live terraform apply -var=stage=test'],
    },
    {
      hold: 'terraform state rm disk.a',
      matches: ['tofu state rm x.y disk.a'],
      differs: ['terraform state rm -dry-run disk.a'],
    },
  ],
});
