import { defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { isOn } from '../grammar/options.ts';
import { isFolder, named } from '../grammar/targets.ts';
import { known } from '../grammar/words.ts';

const OPTIONS = `--help|-h --version|-v --cwd= --local-config|-A= --global-config|-Q= --debug|-d --no-color --api= --yes|-y
  --scope|-S|--team|-T= --token|-t=`;
const DEPLOYING = `--prod --target= --force|-f --with-cache --public|-p --env|-e= --build-env|-b= --meta|-m= --regions=
  --prebuilt --archive= --no-wait --skip-domain --logs|-l --name|-n= --no-clipboard`;
const COMMAND =
  /^(?:alias(?:es)?|ln|bisect|build|certs?|deploy|dev(?:elop)?|dns|domains?|env|git|help|init|inspect|install|i|integration(?:-resource)?|ir|link|list|ls|login|logout|logs?|projects?|promote|pull|redeploy|remove|rm|rollback|targets?|teams?|switch|telemetry|whoami)$/;

/** With no command, or a folder in its place, it deploys. Any other plain word may be a newer command. */
const prepare: Prepare = (call, world, commandAt) => {
  const first = call.args[commandAt(call.args)];
  const isPath = (text: string): boolean => /[./]/.test(text) || isFolder({ cwd: call.cwd, world }, known(text));
  const deploys = !first || (first.known && !COMMAND.test(first.text) && isPath(first.text));
  return deploys ? { ...call, args: [known('deploy'), ...call.args] } : call;
};

const finish: Finish = ({ verb, options, purpose }, action) => {
  const inProduction = withTargets({ ...action, verb: 'deploy' }, { environment: named('production') });
  if (verb === 'deploy' && isOn(options, '--prod')) return { actions: [inProduction] };
  return verb === 'promote' && purpose === 'attempt' ? { actions: [action, inProduction] } : {};
};

export const vercel = defineGrammar({
  name: 'vercel',
  programs: ['vercel', 'vc'],
  options: `${OPTIONS} ${DEPLOYING}`,
  chdir: '--cwd',
  targets: { scope: { option: '--scope', otherwise: 'unknown' } },
  commands: {
    deploy: { targets: { environment: { option: '--target', as: 'lowercase', default: 'preview' } } },
    promote: { targets: { deployment: { operand: 1 } } },
    rollback: { targets: { deployment: { operand: 1 } } },
    'status|promote status|rollback status': {},
    'remove|rm': { options: '--safe|-s --hard', targets: { name: { operandsFrom: 1 } } },
    'project remove|project rm|projects remove|projects rm': { targets: { name: { operand: 1 } } },
    'domains remove|domains rm|domain remove|domain rm': { targets: { name: { operand: 1 } } },
    'env remove|env rm': { targets: { name: { operand: 1 }, environment: { operand: 2, otherwise: 'unknown' } } },
  },
  prepare,
  finish,
  examples: [
    {
      hold: 'vercel --prod --yes',
      matches: ['vercel deploy --target=production', 'vc . --prod', 'vercel --token a src --prod', 'vercel promote a'],
      differs: [
        'vercel',
        'vercel deploy',
        'vercel build --prod',
        'vercel ls --prod',
        'vercel promote status',
        'vercel --prod -h',
      ],
    },
    {
      hold: 'vercel deploy',
      matches: ['vercel', 'vercel --prod'],
      differs: ['vercel dev', 'vercel -v', 'vercel env pull'],
    },
    { hold: 'vercel rm shop -y', matches: ['vercel remove blog shop'], differs: ['vercel rm blog'] },
  ],
});
