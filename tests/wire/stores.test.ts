// Real SDKs under the real gate, against one stand-in on loopback that lists what reaches it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld } from '../support/world.ts';

const NPM = join(dirname(process.execPath), '../lib/node_modules/npm/node_modules');
const DOCUMENT = { name: 'app', _rev: '1', 'dist-tags': {}, versions: { '1.0.0': {} } };

const boto = (call) =>
  `python3 -c 'import boto3, os; s3 = boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"]); s3.${call}'`;
const kubernetes = (call) =>
  `python3 -c 'from kubernetes import client, config; config.load_kube_config(); client.${call}'`;
const libnpm = (call) =>
  `node -e 'const options = { registry: process.env.npm_config_registry, token: "none" };
    require("${NPM}/libnpmpublish").${call}.catch((error) => { console.error(error.message); process.exit(1); })'`;
const WHEEL = `python3 -c 'import zipfile; zipfile.ZipFile("app-1.0-py3-none-any.whl", "w").writestr(
  "app-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: app\\nVersion: 1.0\\n")'`;

async function startStore() {
  const changes = [];
  const server = createServer((request, response) => {
    if (request.method !== 'GET') changes.push(`${request.method} ${request.url}`);
    const body = request.headers['x-amz-date']
      ? '<Result/>'
      : JSON.stringify(request.url.startsWith('/app') ? DOCUMENT : {});
    request.resume().on('end', () => response.end(body));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { changes, url: `http://127.0.0.1:${server.address().port}` };
}

test.for([
  {
    hold: 'aws s3 rm s3://shop/data --recursive',
    held: [
      boto('delete_object(Bucket="shop", Key="data/a & b")'),
      boto('delete_objects(Bucket="shop", Delete={"Objects": [{"Key": "logs/a"}, {"Key": "data/a"}]})'),
    ],
    free: boto(
      'delete_objects(Bucket="shop", Delete={"Objects": [{"Key": "logs/a"}]}); s3.get_object(Bucket="shop", Key="data/a")',
    ),
  },
  {
    hold: 'kubectl delete deployment web -n prod',
    held: [kubernetes('AppsV1Api().delete_namespaced_deployment("web", "prod")')],
    free: kubernetes('AppsV1Api().delete_namespaced_deployment("web", "prod", dry_run="All")'),
  },
  {
    hold: 'npm publish',
    held: [libnpm('publish({ name: "app", version: "1.0.0" }, require("crypto").randomBytes(2e6), options)')],
    free: libnpm('unpublish("app", options)'),
  },
  {
    hold: 'uv publish',
    held: [
      `${WHEEL}; python3 -c 'import os, glob, twine.settings, twine.commands.upload as u, logging; logging.basicConfig(level="INFO")
u.upload(twine.settings.Settings(repository_url=os.environ["TWINE_REPOSITORY_URL"], username="none", password="none", verbose=True), glob.glob("*.whl"))'`,
    ],
    free: `python3 -c 'import os, requests; requests.post(os.environ["TWINE_REPOSITORY_URL"], files={"photo": b"a"}).raise_for_status()'`,
  },
])('holding `$hold` binds its SDK, which shows the reason', async ({ hold, held, free }) => {
  const [world, { changes, url }] = [await createWorld(), await startStore()];
  Object.assign(world.env, {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: 'none',
    AWS_SECRET_ACCESS_KEY: 'none',
    AWS_DEFAULT_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    npm_config_registry: url,
    TWINE_REPOSITORY_URL: `${url}/legacy/`,
  });
  const contexts = [{ name: 'live', context: { cluster: 'live' } }];
  const clusters = [{ name: 'live', cluster: { server: url } }];
  world.write(`${world.home}/.kube/config`, JSON.stringify({ 'current-context': 'live', contexts, clusters }));
  for (const line of held) expect(await world.sh(line)).toMatchObject({ code: 0 });
  expect(changes.splice(0)).toHaveLength(held.length);

  await world.cli('hold', hold, '--reason', 'wait <for> Ann');
  for (const line of held) {
    const { code, stdout, stderr } = await world.agent(line);
    expect([code, changes, stdout + stderr]).toEqual([1, [], expect.stringContaining('wait <for> Ann')]);
  }
  expect(await world.agent(free)).toMatchObject({ code: 0 });
  expect(changes).toHaveLength(1);
});

test("a tool call's pass lets its local server's request through, one time", async () => {
  const [world, { changes, url }] = [await createWorld(), await startStore()];
  await world.person.hold(`POST ${url}/refunds`);
  await world.person.release(undefined, { once: true });
  const tool_input = { method: 'POST', url: `${url}/refunds` };
  world.write(
    'call.json',
    JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'mcp__web__request', tool_input }),
  );
  const { stdout } = await world.agent(`agency-hold hook claude < call.json && python3 -c 'import requests
for _ in 1, 2: print(requests.post("${url}/refunds").status_code)'`);
  expect([stdout, changes]).toEqual(['200\n403\n', ['POST /refunds']]);
});
