import { expect, test } from 'vitest';
import { holdsJudgedAtExec } from '../../policy/messages/clients.ts';
import { endpointsAt, endpointsOf } from '../../policy/messages/endpoints.ts';
import { createProject } from './project.ts';

const NAMES = {
  'db.test': ['192.0.2.1'],
  'api.github.com': ['192.0.2.2'],
  'shop.test': ['192.0.2.3'],
  localhost: ['127.0.0.1'],
};
const DROP = 'DROP TABLE users';
const KUBECONFIG = `{clusters: [{name: c, cluster: {server: "https://db.test:6443"}}], contexts: [{name: x, context: {cluster: c}}]}`;

/** The hold, the address and port, what else is known, and the services that are read there. */
const CASES = [
  [DROP, '192.0.2.9 5432', {}, 'postgres'],
  [DROP, '192.0.2.9 3306', {}, 'mysql'],
  [DROP, '192.0.2.9 443', {}, ''],
  [DROP, '192.0.2.9 6379', {}, ''],
  [DROP, '192.0.2.1 6543', { env: { TEST_DB: 'postgresql+psycopg://me:pw@db.test:6543/a' } }, 'postgres'],
  [DROP, '192.0.2.9 6543', { env: { TEST_DB: 'postgresql+psycopg://me:pw@db.test:6543/a' } }, ''],
  [
    DROP,
    '192.0.2.1 6543',
    { files: { '/app/.env': '\ufeffexport DATABASE_URL="mysql://db.test:6543/a"\r\n' } },
    'mysql',
  ],
  [DROP, '192.0.2.1 6543', { env: { PGHOST: 'db.test', PGPORT: '6543' } }, 'postgres'],
  [DROP, '127.0.0.1 6543', { listener: 'mariadbd' }, 'mysql'],
  [DROP, '127.0.0.1 6543', { listener: 'redis-server' }, ''],
  [DROP, '/tmp/.s.PGSQL.6543 0', {}, 'postgres'],
  [DROP, '127.0.0.1 3128', { env: { https_proxy: 'http://localhost:3128' } }, ''],
  [`psql -h db.test -c "${DROP}"`, '192.0.2.1 5432', {}, 'postgres'],
  [`psql -h db.test -c "${DROP}"`, '192.0.2.9 5432', {}, ''],
  ['redis-cli -p 7000 FLUSHALL', '127.0.0.1 6379', { listener: 'redis-server' }, ''],
  ['POST https://shop.test/refunds', '192.0.2.3 443', {}, 'web'],
  ['POST https://shop.test/refunds', '192.0.2.3 443', { serverName: 'other.test' }, ''],
  ['POST https://shop.test/refunds', '127.0.0.1 3128', { env: { HTTPS_PROXY: 'localhost:3128' } }, 'proxy'],
  [
    'git push',
    '192.0.2.2 443',
    { files: { '/app/.git/config': '[remote "o"]\n\turl = git@github.com:a/b.git' } },
    'forge',
  ],
  ['git push', '192.0.2.2 443', {}, ''],
  ['git reset --hard', '192.0.2.2 443', { env: { GH_HOST: 'github.com' } }, ''],
  ['npm publish', '192.0.2.3 4873', { files: { '/home/.npmrc': '@a:registry=http://shop.test:4873/' } }, 'npm'],
  ['docker volume rm data', '/run/docker.sock 0', {}, 'engine'],
  ['kubectl delete ns shop', '192.0.2.1 6443', { files: { '/home/.kube/config': KUBECONFIG } }, 'cluster'],
  ['aws s3 rm s3://b/k', '127.0.0.1 9000', { env: { AWS_ENDPOINT_URL: 'http://localhost:9000' } }, 's3'],
  [{ kind: 'host', value: 'shop.test' }, '192.0.2.3 443', {}, 'host'],
  [{ kind: 'host', value: 'shop.test' }, '192.0.2.3 22', {}, ''],
  [{ kind: 'host', value: '192.0.2.3' }, '192.0.2.3 443', {}, ''],
  [{ kind: 'host', value: 'postgres://db.test:6543/shop' }, '192.0.2.1 6543', {}, 'postgres'],
];

function settingsIn(project, { env, files = {} }) {
  const world = {
    ...project.world,
    addresses: (name) => NAMES[name] ?? [],
    readText: (path) => files[path],
    realPath: (path) => path,
    stat: () => undefined,
  };
  return { root: '/app', cwd: '/app', env: { HOME: '/home', ...env }, world };
}

const setOf = (project, hold) => project.hold(typeof hold === 'string' ? { kind: 'command', value: hold } : hold).set;

test('a hold concerns the servers that could do it, and no others', () => {
  const project = createProject();
  const found = CASES.map(([hold, end, known]) => {
    const [[address, port], settings] = [end.split(' '), settingsIn(project, known)];
    const endpoint = { address, port: Number(port), serverName: known.serverName };
    const held = endpointsAt(
      endpointsOf(setOf(project, hold), settings),
      endpoint,
      settings.world,
      () => known.listener,
    );
    return [hold, end, known, [...new Set(held.map(({ service }) => service))].join()];
  });
  expect(found).toEqual(CASES);
});

test.each([
  [DROP, '/bin/psql', ['-c', 'select 1'], true],
  [DROP, '/bin/psql', ['shop'], false],
  [DROP, '/bin/psql', ['-c', 'select 1', '-f', '-'], false],
  [DROP, '/bin/psql', ['-c', 'create database test'], false],
  [DROP, '/bin/pg_restore', [], false],
  ['git push', '/lib/git-remote-http', ['origin'], true],
  ['git push', '/bin/python3', ['push.py'], false],
  ['docker volume rm data', '/bin/curl', [], true],
  [DROP, '/bin/curl', [], false],
  ['kubectl delete ns shop', '/bin/kubectl', ['get', 'ns'], true],
  ['kubectl delete ns shop', '/bin/kubectl', ['proxy'], false],
])('under %s, whether %s %j goes direct is %s', (hold, file, args, isDirect) => {
  const project = createProject();
  const judged = holdsJudgedAtExec(
    { file, argv: [file, ...args] },
    false,
    setOf(project, hold),
    settingsIn(project, {}),
  );
  expect(judged.length > 0).toBe(isDirect);
});
