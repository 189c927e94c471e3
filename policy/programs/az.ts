import { defineGrammar, type Finish } from '../grammar/engine.ts';
import type { VerbFinder } from '../grammar/line.ts';

const LAST_WORD = / (?:create|delete|update|set|show|list|add|remove|purge|start|stop|restart|upload|delete-batch)$/;

/** Groups nest to any depth, and nearly every value comes after an option. */
const findVerb: VerbFinder = (verb, word) => {
  const isComplete = LAST_WORD.test(verb) || verb.split(' ').length > 7;
  return isComplete || !/^[a-z][a-z0-9-]*$/.test(word) ? undefined : `${verb} ${word}`.trim();
};

/** A group's own commands take its name after either option. */
const finish: Finish = ({ verb, purpose }, action) => {
  if (!/^group [a-z]+$/.test(verb)) return {};
  const { name = [], group = [], ...rest } = action.targets;
  const given = [...name, ...group].filter(({ kind }) => kind !== 'unknown fact');
  return {
    actions: [{ ...action, targets: { ...rest, group: given.length > 0 || purpose === 'hold' ? given : group } }],
  };
};

export const az = defineGrammar({
  name: 'az',
  syntax: { abbreviations: true, undeclared: 'values' },
  options: `--help|-h --debug --verbose --only-show-errors --output|-o= --query= --subscription= --name|-n= --yes|-y
    --resource-group|-g= --no-wait --dry-run|--dryrun|--what-if`,
  keepOptions: true,
  targets: {
    subscription: { option: '--subscription', as: 'lowercase', otherwise: 'unknown' },
    group: { option: '--resource-group', as: 'lowercase', otherwise: 'unknown' },
    name: { option: '--name', as: 'lowercase', otherwise: 'unknown' },
  },
  inert: '--dry-run',
  commands: {
    storage: {
      options: '--container-name|-c=',
      targets: { container: { option: '--container-name', otherwise: 'unknown' } },
    },
  },
  findVerb,
  finish,
  examples: [
    {
      hold: 'az group delete --name shop --yes --no-wait',
      matches: ['az group delete -n shop', 'az group delete -g Shop -o json', 'az group delete --resource shop'],
      differs: ['az group delete -n test', 'az group show -n shop', 'az group list', 'az group delete -h'],
    },
    {
      hold: 'az vm delete -g shop -n web',
      matches: ['az vm delete --name=web --resource-group shop -y'],
      differs: ['az vm delete -g shop -n db', 'az vm delete -g test -n web'],
      unknownFact: ['az vm delete -n web', 'az vm delete --ids a b'],
    },
    {
      hold: 'az storage blob delete --account-name shop -c data',
      matches: ['az storage blob delete --container-name data -n a --account-name shop'],
      differs: ['az storage blob delete -c data --account-name test'],
    },
  ],
});
