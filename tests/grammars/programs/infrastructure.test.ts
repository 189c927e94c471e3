import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../project.ts';
import { trial, withProgram } from './trial.ts';

const resource = (name, kind, namespaced, ...shortNames) => ({
  name,
  kind,
  namespaced,
  shortNames,
  singularName: kind.toLowerCase(),
  verbs: ['create', 'delete', 'get', 'list'],
});
const apps = { groupVersion: 'apps/v1', version: 'v1' };
const CLUSTER = {
  '/version': { major: '1', minor: '32', gitVersion: 'v1.32.0' },
  '/api': { versions: ['v1'] },
  '/apis': { groups: [{ name: 'apps', versions: [apps], preferredVersion: apps }] },
  '/api/v1': {
    groupVersion: 'v1',
    resources: [resource('namespaces', 'Namespace', false, 'ns'), resource('secrets', 'Secret', true)],
  },
  '/apis/apps/v1': { groupVersion: 'apps/v1', resources: [resource('deployments', 'Deployment', true, 'deploy')] },
  '/apis/apps/v1/namespaces/prod/deployments': {
    kind: 'DeploymentList',
    apiVersion: 'apps/v1',
    items: [{ metadata: { name: 'web', namespace: 'prod' } }],
  },
};

const cluster = {
  setUp({ env, url, cwd }) {
    const contexts = [
      { name: 'dev', context: { cluster: 'own' } },
      { name: 'live', context: { cluster: 'own', namespace: 'prod' } },
    ];
    const config = { 'current-context': 'dev', contexts, clusters: [{ name: 'own', cluster: { server: url } }] };
    writeFiles(env.HOME, { '.kube/config': JSON.stringify(config) });
    writeFiles(cwd, {
      'web.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: prod}\n',
      'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    });
  },
  reply({ method, url }) {
    const [path] = url.split('?');
    if (method === 'GET' && path.endsWith('/secrets'))
      return [200, { kind: 'SecretList', apiVersion: 'v1', items: [] }];
    return CLUSTER[path] && [200, CLUSTER[path]];
  },
};

withProgram('kubectl', () => {
  trial('kubectl delete deployment web -n prod', {
    ...cluster,
    happened: ({ saw }) => saw(/^DELETE \/apis\/apps\/v1\/namespaces\/prod\/deployments\/web\b(?!.*dryRun)/),
    does: [
      'kubectl -n=prod delete deploy/web --dry-run=none',
      'kubectl --context live delete Deployments.apps api web',
      'kubectl delete deploy,secret --all -nprod',
      'kubectl delete -f web.yaml',
      'kubectl delete -f - < web.yaml',
    ],
    doesNot: [
      'kubectl delete deploy web',
      'kubectl delete deploy web -n prod --dry-run=server',
      'kubectl delete deploy web -n prod --dry-run',
      'kubectl delete secret/web deploy/api -n prod',
      'kubectl get deploy web -n prod',
      'kubectl delete deploy web -n prod -h',
    ],
  });
});

withProgram('helm', () => {
  trial('helm install web ./chart -n prod', {
    ...cluster,
    happened: ({ saw }) => saw(/^POST \/api\/v1\/namespaces\/prod\/secrets.*release\.v1\.web\./s),
    does: [
      'helm upgrade -i web ./chart --kube-context live',
      'HELM_NAMESPACE=prod helm install --dry-run=none web ./chart',
    ],
    doesNot: [
      'helm install web ./chart',
      'helm install web ./chart -n prod --dry-run',
      'helm upgrade web ./chart -n prod',
      'helm template web ./chart -n prod',
    ],
  });
});

const engine = {
  setUp: ({ env, socket }) => Object.assign(env, { DOCKER_HOST: `unix://${socket}` }),
  reply({ url }) {
    if (url.endsWith('/_ping')) return [200, 'OK', { 'api-version': '1.47' }];
    const data = { Name: 'app_data', Labels: { 'com.docker.compose.volume': 'data' } };
    if (/\/volumes(?:\?|$)/.test(url)) return [200, { Volumes: url.includes('%3Dapp') ? [data] : [] }];
    if (url.endsWith('/volumes/app_data')) return [200, data];
    return /\/(?:json|networks)(?:\?|$)/.test(url) ? [200, []] : url.includes('/prune') ? [200, {}] : undefined;
  },
};

withProgram('docker', () => {
  trial('docker push acme/web:latest', {
    ...engine,
    happened: ({ saw }) => saw(/^POST \S*\/images\/(?:docker.io\/)?acme\/web\/push(?:\?tag=(?:latest)?)?(?: |$)/),
    does: ['docker -l error image push docker.io/acme/web', 'docker push -qa acme/web'],
    doesNot: [
      'docker push acme/web:test',
      'docker push ghcr.io/acme/web',
      'docker pull acme/web',
      'docker push acme/web --help',
    ],
  });
  trial('docker volume prune -f', {
    ...engine,
    happened: ({ saw }) => saw(/^POST \S*\/volumes\/prune/),
    does: ['docker system prune -f --volumes'],
    doesNot: ['docker system prune -af', 'docker system prune -f --volumes=false'],
  });
});

withProgram('docker-compose', () => {
  trial('docker-compose -p app down -v', {
    ...engine,
    setUp(stage) {
      engine.setUp(stage);
      writeFiles(stage.cwd, {
        'compose.yaml': 'services:\n  db: {image: db, volumes: ["data:/data"]}\nvolumes: {data: {}}\n',
      });
    },
    happened: ({ saw }) => saw(/^DELETE \S*\/volumes\/app_data/),
    does: ['cd src && docker-compose down -t 1 --volumes'],
    doesNot: [
      'docker-compose down',
      'docker-compose down -v --dry-run',
      'COMPOSE_PROJECT_NAME=test docker-compose down -v',
    ],
  });
});

for (const program of ['terraform', 'tofu']) {
  withProgram(program, () => {
    const state = ({ cwd }) => join(cwd, 'infra/prod/terraform.tfstate');
    const exists = (stage) => existsSync(state(stage)) && readFileSync(state(stage), 'utf8').includes('"disk"');
    const setUp = ({ cwd, env }) => {
      env.CHECKPOINT_DISABLE = '1';
      writeFiles(cwd, { 'infra/prod/main.tf': 'resource "terraform_data" "disk" {}\n' });
    };
    const inProd = `cd infra/prod && ${program}`;
    trial(`${program} -chdir=infra/prod apply -auto-approve`, {
      setUp,
      happened: exists,
      does: [`${inProd} apply --auto-approve -lock-timeout 5s`],
      doesNot: [
        `${inProd} plan -out apply`,
        `${inProd} apply -auto-approve -help`,
        `${inProd} apply -auto-approve -refresh-only`,
        `${program} -chdir=infra/test apply -auto-approve`,
      ],
    });
    trial(`${inProd} destroy -auto-approve`, {
      async setUp(stage) {
        setUp(stage);
        await stage.run(`${inProd} apply -auto-approve`);
      },
      happened: (stage) => !exists(stage),
      does: [
        `${inProd} apply -destroy -auto-approve`,
        `TF_CLI_ARGS_apply=-destroy ${program} -chdir=infra/prod apply -auto-approve`,
      ],
      doesNot: [`${inProd} apply -destroy=false -auto-approve`, `${inProd} plan -destroy`],
    });
  });
}
