import { addPairs, defineGrammar, type Finish } from '../../grammar/engine.ts';
import { variable } from '../../grammar/line.ts';
import { isOn, optionValue, optionValues } from '../../grammar/options.ts';
import type { Rule } from '../../grammar/schema.ts';
import { splitWords } from '../../grammar/words.ts';
import { contextNamespace, currentContext } from './files.ts';

const inert = '--dry-run=true|client|server';
const release = { operand: 1 };
const deploying: Rule = {
  options: `--values|-f= --set|--set-string|--set-literal= --set-file= --set-json= --version= --repo= --username= --password=
    --ca-file= --cert-file= --key-file= --keyring= --labels|-l= --name-template= --post-renderer= --post-renderer-args=
    --server-side=? --install|-i --force|--force-replace`,
  targets: {
    release,
    values: { option: '--values', repeats: true, split: ',', as: 'path', layered: true, otherwise: 'unknown' },
  },
  qualifiers: { force: '--force' },
  inert,
};

const finish: Finish = (line, action) => {
  const settings = optionValues(line.options, '--set');
  addPairs(action, 'value', splitWords(settings, ','));
  const mayInstall = line.verb === 'upgrade' && isOn(line.options, '--install');
  return mayInstall ? { actions: [action, { ...action, verb: 'install' }] } : {};
};

export const helm = defineGrammar({
  name: 'helm',
  syntax: { style: 'pflag' },
  options: `--help|-h --namespace|-n= --kube-context= --kubeconfig= --kube-apiserver= --kube-as-group= --kube-as-user= --qps=
    --kube-ca-file= --kube-tls-server-name= --kube-token= --burst-limit= --color|--colour= --content-cache= --dry-run=?
    --registry-config= --repository-cache= --repository-config= --timeout= --description= --output|-o= --history-max=`,
  targets: {
    namespace: { option: '--namespace', env: 'HELM_NAMESPACE', default: 'default' },
    context: { option: '--kube-context', env: 'HELM_KUBECONTEXT', otherwise: 'unknown' },
  },
  commands: {
    install: deploying,
    upgrade: deploying,
    'uninstall|un|delete|del': { options: '--cascade=', targets: { release: { operandsFrom: 1 } }, inert },
    rollback: { targets: { release, revision: { operand: 2, otherwise: 'unknown' } }, inert },
    push: { targets: { chart: { operand: 1, as: 'path' }, registry: { operand: 2 } } },
  },
  settings: {
    context: currentContext,
    namespace: (line) =>
      contextNamespace(line, optionValue(line.options, '--kube-context') ?? variable(line, 'HELM_KUBECONTEXT')),
  },
  finish,
  examples: [
    {
      hold: 'helm upgrade web . -f base.yml -f prod.yml',
      matches: ['helm upgrade web . --values a.yml,./prod.yml'],
      differs: ['helm upgrade web . -f base.yml -f test.yml'],
    },
    {
      hold: 'helm uninstall web -n prod',
      matches: [
        'helm del api web --namespace=prod',
        'HELM_NAMESPACE=prod helm un web',
        'helm --kube-context live delete web',
      ],
      differs: ['helm uninstall web', 'helm uninstall web -n prod --dry-run', 'helm status web -n prod'],
    },
    {
      hold: 'helm upgrade --install web ./chart --set stage=prod',
      matches: [
        'helm install web repo/web --set a=1,stage=prod',
        'helm upgrade --version 2 web . --set-string stage=prod --dry-run=none',
      ],
      differs: [
        'helm upgrade web . --set stage=test',
        'helm upgrade api web --set stage=prod',
        'helm template web . --set stage=prod',
      ],
    },
  ],
});
