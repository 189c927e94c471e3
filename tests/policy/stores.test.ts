import { expect, test } from 'vitest';
import { interestOf, mayConcern } from '../../policy/messages/index.ts';
import { createProject } from './project.ts';

const SIGNED = { 'x-amz-content-sha256': 'UNSIGNED-PAYLOAD' };
const request = (line, body = '', headers = {}, isWhole = true) => {
  const [method, url] = line.split(' ');
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  return { kind: 'http', method, url, headers, body: { text, isWhole } };
};
const s3 = (line, body, headers) => request(line, body, { ...SIGNED, ...headers });
const cluster = (line, body) => request(line.replace(' ', ' https://live.test:6443'), body);
const registry = (line, body, isWhole) => request(line.replace(' ', ' https://npm.test/base'), body, {}, isWhole);
const keys = (...all) => `<Delete>${all.map((key) => `<Object><Key>${key}</Key></Object>`).join('')}</Delete>`;
const published = (tag) => ({ 'dist-tags': { [tag]: '1.0.0' }, versions: { '1.0.0': {} }, _attachments: { a: {} } });
const upload = (url, action = 'file_upload') =>
  request(`POST ${url}`, `--x\r\nContent-Disposition: form-data; name=":action"\r\n\r\n${action}\r\n--x--`, {
    'content-type': 'multipart/form-data; boundary=x',
  });
const WEB = '/apis/apps/v1/namespaces/prod/deployments';

const FILES = `mkdir -p ../home/.kube k8s ui api
echo '{"contexts": [{"name": "live", "context": {"cluster": "a"}}, {"name": "dev", "context": {"cluster": "b"}}],
"clusters": [{"name": "a", "cluster": {"server": "https://live.test:6443"}}, {"name": "b", "cluster": {"server": "https://dev.test"}}]}' > ../home/.kube/config
echo '{kind: Deployment, metadata: {name: web}}' > k8s/web.yaml
echo '{"workspaces": ["ui", "api"]}' > package.json
for name in ui api; do echo '{"name": "@app/'$name'"}' > $name/package.json; done`;

test('an exec of `uv publish` meets a hold on `twine upload`', () => {
  const { hold, write } = createProject();
  write('../bin/uv', '\x7fELF');
  expect(hold('twine upload').exec(['uv', 'publish']).verdict).toBe('held');
});

test.for([
  [
    'aws s3 rm s3://shop/data --recursive',
    [
      s3('DELETE https://shop.s3.eu-west-1.amazonaws.com/data/a%20b'),
      s3('DELETE https://s3.amazonaws.com/shop/data/a?versionId=1'),
      s3('DELETE https://shop.objects.test/data/a'),
      s3('DELETE https://objects.test/shop/data/a'),
      request('DELETE http://127.0.0.1:9000/shop/data/a?X-Amz-Signature=0'),
      s3('POST http://localhost:9000/shop?delete', keys('logs/a', 'd&#97;ta/a')),
      s3('POST http://localhost:9000/shop?delete', keys('<![CDATA[data/a]]>')),
    ],
    [
      s3('GET https://shop.s3.amazonaws.com/data/a'),
      s3('PUT https://shop.s3.amazonaws.com/data/a'),
      s3('DELETE https://other.s3.amazonaws.com/shop/data/a'),
      s3('DELETE https://shop.s3.amazonaws.com/data/a?tagging'),
      s3('DELETE https://shop.s3.amazonaws.com/data/a?uploadId=1'),
      s3('DELETE https://lambda.us-east-1.amazonaws.com/shop/data/a'),
      s3('POST http://localhost:9000/shop?delete', keys('logs/a', 'data-old/a')),
      request('DELETE http://localhost:3000/shop/data/a'),
    ],
  ],
  [
    'aws s3 sync build s3://site',
    [
      s3('PUT https://site.s3.amazonaws.com/a'),
      s3('POST https://site.s3.amazonaws.com/a?uploadId=1'),
      s3('PUT https://site.s3.amazonaws.com/a', '', { 'x-amz-copy-source': '/old/a' }),
    ],
    [s3('PUT https://old.s3.amazonaws.com/a', '', { 'x-amz-copy-source': '/site/a' })],
  ],
  ['aws s3 rb s3://shop', [s3('DELETE https://shop.s3.amazonaws.com/')], [s3('DELETE http://localhost/shop?cors')]],
  ['aws s3 mb s3://shop', [s3('PUT http://localhost/shop')], [s3('PUT http://localhost/other')]],
  [
    'aws s3api put-bucket-policy --bucket shop',
    [s3('PUT http://localhost/shop?policy')],
    [s3('PUT http://localhost/other?policy')],
  ],
  [
    'kubectl delete deploy web -n prod',
    [
      cluster(`DELETE ${WEB}/web`),
      cluster(`DELETE ${WEB}`),
      cluster(`DELETE ${WEB}?labelSelector=a%3Db`),
      cluster(`DELETE /k8s/clusters/c-1${WEB}/web`),
      cluster('DELETE /api/v1/namespaces/prod'),
      // The server ignores the query when there is a body.
      cluster(`DELETE ${WEB}/web?dryRun=All`, {}),
    ],
    [
      cluster(`GET ${WEB}/web`),
      cluster(`DELETE ${WEB}/api`),
      cluster(`DELETE ${WEB}/web?dryRun=All`),
      cluster(`DELETE ${WEB}/web`, { dryRun: ['All'] }),
      cluster('DELETE /apis/apps/v1/namespaces/test/deployments/web'),
      cluster('DELETE /api/v1/namespaces/test'),
    ],
  ],
  [
    'kubectl --context live delete',
    [cluster('DELETE /api/v1/nodes/a'), cluster('POST /api/v1/namespaces/a/pods/b/eviction', {})],
    [request('DELETE https://dev.test/api/v1/nodes/a'), cluster('DELETE /api/v1/users/7')],
  ],
  [
    'kubectl scale deploy web --replicas=0',
    [
      cluster(`PUT ${WEB}/web/scale`, { spec: {} }),
      cluster(`PATCH ${WEB}/web`, { spec: { replicas: 0 } }),
      cluster(`PATCH ${WEB}/web`, [{ op: 'replace', path: '/spec/replicas', value: 0 }]),
      cluster(`PUT ${WEB}/web/scale`, 'k8s\0'),
    ],
    [
      cluster(`PATCH ${WEB}/web/scale`, { spec: { replicas: 3 } }),
      cluster(`PATCH ${WEB}/web/scale?dryRun=All`, { spec: { replicas: 0 } }),
      cluster(`PATCH ${WEB}/web`, { metadata: { labels: { a: 'b' } } }),
    ],
  ],
  [
    'kubectl drain n1',
    [cluster('POST /api/v1/namespaces/a/pods/b/eviction', {})],
    [cluster('DELETE /api/v1/namespaces/a/pods/b')],
  ],
  [
    'kubectl apply -f k8s/web.yaml',
    [cluster(`POST ${WEB}`, { metadata: { name: 'web' } })],
    [cluster(`POST ${WEB}`, { metadata: { name: 'api' } })],
  ],
  [
    'npm publish --tag latest',
    [registry('PUT /app', published('latest')), registry('PUT /app', '{"_attachments": {"a": {"data": "AA', false)],
    [
      registry('PUT /app', published('next')),
      registry('PUT /app', { name: 'a setting' }),
      registry('POST /-/npm/v1/security/advisories/bulk', {}),
      registry('GET /app'),
    ],
  ],
  [
    'npm publish -w @app/ui',
    [registry('PUT /@app%2fui', published('latest'))],
    [registry('PUT /@app%2fapi', published('latest'))],
  ],
  [
    'npm unpublish @app/ui@1.0.0',
    [registry('DELETE /@app%2fui/-rev/1'), registry('DELETE /@app/ui/-/ui-1.0.0.tgz/-rev/1')],
    [registry('DELETE /@app/ui/-/ui-1.0.1.tgz/-rev/1'), registry('PUT /@app%2fui/-rev/1', { maintainers: [] })],
  ],
  [
    'npm dist-tag add app@2.0.0 latest',
    [registry('PUT /-/package/app/dist-tags/latest', '"2.0.0"')],
    [registry('PUT /-/package/app/dist-tags/next', '"2.0.0"'), registry('DELETE /-/package/app/dist-tags/latest')],
  ],
  ['uv publish', [upload('https://index.test/legacy/')], [upload('https://index.test/photos', 'resize')]],
  [
    'twine upload -r pypi dist/*',
    [upload('https://upload.pypi.org/legacy/')],
    [upload('https://test.pypi.org/legacy/')],
  ],
])('holding `%s` binds the requests that do it, and no others', ([name, held, free]) => {
  const { hold, cwd, env } = createProject(FILES);
  const { ask, set } = hold(name);
  const isRefused = (message) => ask({ layer: 'message', message, cwd, env }).verdict === 'held';
  expect(held.filter((message) => !mayConcern(message, interestOf([set])) || !isRefused(message))).toEqual([]);
  expect(free.filter(isRefused)).toEqual([]);
});
