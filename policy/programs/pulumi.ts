import type { Target } from '../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { folderOf } from '../grammar/line.ts';

const changing = {
  options: `--parallel|-p= --message|-m= --config-file= --config|-c= --target|-t= --target-dependents --diff --debug|-d
    --json|-j --refresh|-r=? --skip-preview|-f --preview-only --exclude-protected --suppress-outputs --show-config`,
  targets: { resource: { option: '--target', repeats: true, otherwise: 'every' as const } },
  inert: '--preview-only',
};

/** `org/project/prod` and `prod` are one stack. */
function shortName(target: Target): Target {
  return target.kind === 'name' ? { ...target, value: target.value.replace(/^.*\//, '') } : target;
}

const finish: Finish = (line, action) => {
  return { actions: [withTargets(action, { folder: folderOf(line), stack: action.targets.stack?.map(shortName) })] };
};

export const pulumi = defineGrammar({
  name: 'pulumi',
  syntax: { style: 'pflag' },
  options: '--help|-h --cwd|-C= --color= --emoji|-e --non-interactive --tracing= --verbose|-v= --stack|-s= --yes|-y',
  chdir: '--cwd',
  targets: { stack: { option: '--stack', env: 'PULUMI_STACK', otherwise: 'unknown' } },
  commands: {
    'up|update': changing,
    'destroy|down|dn': changing,
    refresh: changing,
    'stack rm|stack remove': {
      options: '--force|-f --preserve-config',
      targets: { stack: { option: '--stack', operand: 1, otherwise: 'unknown' } },
    },
    'state delete': { options: '--force', targets: { resource: { operandsFrom: 1, otherwise: 'unknown' } } },
  },
  finish,
  examples: [
    {
      hold: 'pulumi destroy --yes',
      matches: ['pulumi destroy -y', 'pulumi down -s prod', 'pulumi -C infra dn -yf'],
      differs: ['pulumi preview', 'pulumi destroy --preview-only', 'pulumi destroy -h', 'pulumi stack ls'],
    },
    {
      hold: 'pulumi up -s prod -m ship',
      matches: ['pulumi up --stack prod', 'pulumi update --stack=shop/web/prod --yes'],
      differs: ['pulumi up -s dev', 'pulumi preview -s prod'],
      unknownFact: ['pulumi up'],
    },
    { hold: 'pulumi stack rm prod --force', matches: ['pulumi stack rm -s prod'], differs: ['pulumi stack rm dev'] },
  ],
});
