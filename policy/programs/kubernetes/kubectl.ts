import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { standardInput } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { optionValue, optionValues } from '../../grammar/options.ts';
import { EVERY, named, nameTarget, pathTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { addArguments } from '../../grammar/undescribed.ts';
import { known, lookUp, spells, splitPair, splitWords, startOf, textOf } from '../../grammar/words.ts';
import { contextNamespace, currentContext, readManifests } from './files.ts';
import { hasNamespace, kindName } from './kinds.ts';

/** What `all` stands for as a kind. */
const ALL = 'pod,service,daemonset,deployment,replicaset,statefulset,job,cronjob,replicationcontroller,hpa';
/** Commands whose operands name objects of one kind. */
const IMPLIED_KINDS = { drain: 'node', cordon: 'node', uncordon: 'node', exec: 'pod', run: 'pod' };

function onObject(action: Action, kind: Target, name: Target | Target[] | undefined): Action {
  const isClusterWide = kind.kind === 'name' && !hasNamespace(kind.value);
  return withTargets(action, { kind, name, ...(isClusterWide && { namespace: undefined }) });
}

function fromWords(line: CommandLine, action: Action, words: Word[]): Action[] {
  const [first, ...names] = words;
  if (!first) return [];
  if (startOf(first).includes('/')) {
    return words.map((word) => {
      const [kind, name] = splitPair(word, '/') ?? [];
      return onObject(action, kind ? named(kindName(kind)) : nameTarget(word), nameTarget(name ?? word));
    });
  }
  if (!first.known) {
    const name = [...names, ...(names.length === 0 || first.splits ? [first] : [])].map((word) => nameTarget(word));
    return [onObject(action, unknownWord(first.source), name)];
  }
  const selector = optionValue(line.options, '--selector', '--field-selector');
  const chosen =
    line.purpose === 'hold' ? [] : [selector ? unknownFact('only the cluster knows what its selector chooses') : EVERY];
  const name = names.length > 0 ? names.map((word) => nameTarget(word)) : chosen;
  const kinds = first.text.split(',').flatMap((kind) => (kind === 'all' ? ALL.split(',') : kind));
  return kinds.map((kind) => onObject(action, named(kindName(kind)), name));
}

function fileTarget(line: CommandLine, word: Word): Target | undefined {
  if (startOf(word).includes('://')) return nameTarget(word);
  if (textOf(word) !== '-') return pathTarget(line, word, { deep: true });
  const { file, doubt } = standardInput(line);
  return file ?? doubt;
}

function fromFile(line: CommandLine, action: Action, word: Word): Action[] {
  const { manifests, unread } = readManifests(line, word);
  const file = fileTarget(line, word);
  const byFile = file ? [withTargets(action, { file })] : [];
  // Applying another version of an object is another step, whereas deleting it is not.
  if (line.purpose === 'hold' && file && action.verb !== 'delete') return byFile;
  const objects = manifests.map(({ kind, name, namespace }) => {
    const placed = withTargets(action, { file, ...(namespace && { namespace: named(namespace) }) });
    return onObject(placed, named(kind), name ? named(name) : []);
  });
  if (line.purpose === 'hold') return [...byFile, ...objects.map((each) => withTargets(each, { file: [] }))];
  const doubts = unread.map(({ doubt = unknownFact('its manifests cannot be read') }) =>
    withTargets(action, { file, kind: doubt, name: doubt }),
  );
  return objects.length + doubts.length > 0 ? [...objects, ...doubts] : byFile;
}

const finish: Finish = (line, action) => {
  const { options, verb } = line;
  if (!line.listed) return {};
  const end = verb === 'exec' || verb === 'run' ? 1 : undefined;
  const isChange = (word: Word): boolean => /=|.-$/.test(startOf(word)) && (word.known || word.prefix.includes('='));
  const words = options.operands.slice(0, end).filter((word) => !isChange(word));
  addArguments(line, action, end ? options.operands.slice(end) : options.operands.filter(isChange));
  // `create secret generic NAME` has a type before the name.
  if (verb === 'create' && spells(words[0], /^(?:secret|service|svc)$/)) words.splice(1, 1);
  if (line.call.program === 'oc' && spells(words[0], /^projects?$/)) words[0] = known('namespace');
  const implied = words[0] && !startOf(words[0]).includes('/') ? lookUp(IMPLIED_KINDS, verb) : undefined;
  const files = splitWords(optionValues(options, '--filename'), ',');
  const built = optionValues(options, '--kustomize').map((word) => {
    const doubt = line.purpose === 'hold' ? undefined : unknownFact('only kustomize knows which objects it builds');
    return withTargets(action, { file: pathTarget(line, word), kind: doubt, name: doubt });
  });
  const actions = [
    ...fromWords(line, action, implied ? [known(implied), ...words] : words),
    ...files.flatMap((word) => fromFile(line, action, word)),
    ...built,
  ];
  return actions.length > 0 ? { actions } : {};
};

export const kubectl = defineGrammar({
  name: 'kubectl',
  programs: ['kubectl', 'oc'],
  syntax: { style: 'pflag' },
  options: `--help|-h --namespace|-n= --context= --kubeconfig= --cluster= --user= --server|-s= --token= --as= --as-group=
    --as-uid= --cache-dir= --certificate-authority= --client-certificate= --client-key= --username= --password= --v|-v=
    --vmodule= --loglevel= --request-timeout= --tls-server-name= --profile= --profile-output= --log-flush-frequency= --kuberc=
    --all-namespaces|-A --all --dry-run=? --local --force --now --prune --filename|-f= --kustomize|-k= --recursive|-R
    --selector|-l= --field-selector= --output|-o= --template= --timeout= --grace-period= --field-manager= --subresource=
    --container|-c= --resource-version= --raw= --chunk-size= --sort-by= --prune-allowlist=`,
  targets: {
    namespace: { option: '--namespace', every: '--all-namespaces', default: 'default' },
    context: { option: '--context', otherwise: 'unknown' },
    selector: { option: ['--selector', '--field-selector'], every: '--all' },
  },
  qualifiers: { force: '--force', prune: '--prune' },
  inert: ['--dry-run=client|server|true', '--local'],
  commands: {
    delete: {},
    apply: {},
    'apply view-last-applied': {},
    create: { options: '--image= --from-literal= --from-file= --from= --replicas|-r= --port= --schedule= --type=' },
    replace: {},
    edit: {},
    get: {},
    describe: {},
    label: {},
    annotate: {},
    taint: {},
    patch: { options: '--patch|-p= --patch-file= --type=' },
    scale: { options: '--replicas= --current-replicas=', targets: { replicas: { option: '--replicas' } } },
    'set image': {},
    'set env': { options: '--env|-e= --from= --list', inert: '--list' },
    'rollout restart': {},
    'rollout undo': { options: '--to-revision=' },
    'rollout pause': {},
    'rollout resume': {},
    drain: { options: '--pod-selector= --skip-wait-for-delete-timeout=' },
    cordon: {},
    uncordon: {},
    exec: { options: '--pod-running-timeout=' },
    run: { options: '--image= --env= --port= --labels= --restart= --overrides=' },
    logs: { options: '--follow|-f --tail= --since=' },
  },
  settings: {
    context: currentContext,
    namespace: (line) => contextNamespace(line, optionValue(line.options, '--context')),
  },
  finish,
  examples: [
    {
      hold: 'kubectl delete namespace prod',
      matches: [
        'kubectl delete ns test prod',
        'kubectl --context eu delete pod/x Namespaces/prod --wait=false',
        'kubectl delete ns --all',
        'kubectl --new-flag delete ns prod',
        'oc delete project prod',
        'kubectl delete --dry-run=none ns prod',
        'kubectl delete -f k8s/prod.yaml',
        'kubectl delete -f - < k8s/prod.yaml',
        'kubectl delete -f k8s',
      ],
      differs: [
        'kubectl get namespace prod',
        'kubectl delete namespace staging',
        'kubectl delete ns/test pod/prod',
        'kubectl delete pod x --namespace prod',
        'kubectl delete ns prod --dry-run=client',
        'kubectl delete ns prod -h',
        'kubectl auth can-i delete namespace prod',
        'kubectl delete -f k8s/test.yaml',
      ],
      unknownWord: ['kubectl delete ns "$NAME"', 'kubectl delete "$OBJECT"'],
      unknownFact: [
        'kubectl --new-flag x delete ns prod',
        'kubectl delete --new x ns prod',
        'kubectl --a x --b y delete ns prod',
        'kubectl delete ns -l stage=old',
        'kubectl delete -k k8s',
      ],
    },
    {
      hold: 'kubectl delete deploy web -n prod',
      matches: [
        'kubectl -n=prod delete deployments.v1.apps web',
        'kubectl delete all --all -A',
        'kubectl --context live delete deploy/web',
      ],
      differs: ['kubectl delete deploy web', 'kubectl delete svc web -nprod'],
    },
    {
      hold: 'kubectl apply -f k8s/prod.yaml',
      matches: [
        'kubectl apply --filename=./k8s/prod.yaml',
        'kubectl apply -Rf .',
        'kubectl apply -f - < k8s/prod.yaml',
      ],
      differs: [
        'kubectl apply -f k8s/test.yaml',
        'kubectl diff -f k8s/prod.yaml',
        'kubectl apply -f k8s --dry-run=server',
      ],
    },
    {
      hold: 'kubectl --context live',
      matches: ['kubectl drain n1 --context=live'],
      differs: ['kubectl drain n1'],
      unknownFact: ['KUBECONFIG=/dev/null kubectl drain n1'],
    },
    {
      hold: 'kubectl scale deploy web --replicas=0',
      matches: ['kubectl scale --replicas 0 deploy/web'],
      differs: ['kubectl scale deploy web --replicas=3'],
    },
    {
      hold: 'kubectl create secret generic db',
      matches: ['kubectl create secret tls db'],
      differs: ['kubectl create secret generic api'],
    },
    {
      hold: 'kubectl --new x delete pod "web-*" --force',
      matches: ['kubectl delete pod web-1'],
      differs: ['kubectl delete pod db-1'],
    },
    { hold: 'kubectl drain n1', matches: ['kubectl drain node/n1 --force'], differs: ['kubectl drain n2'] },
  ],
});
