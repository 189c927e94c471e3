// Real git libraries push under the gate, over HTTP to `git http-backend` and to a remote that is a folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { readHttp } from '../../wire/http/index.ts';
import { createWorld, projectRoot } from '../support/world.ts';
import { through } from './through.ts';

const require = createRequire(import.meta.url);
const python = (code) => (spec) => `/usr/bin/python3 -c 'import sys; ${code}' "$(git remote get-url origin)" ${spec}`;
const dulwich = python('from dulwich import porcelain; porcelain.push(".", sys.argv[1], sys.argv[2])');
const pygit2 = python('import pygit2; pygit2.Repository(".").remotes["origin"].push(sys.argv[2:])');
const isomorphic = (spec) => `node ../isomorphic.cjs ${spec}`;

const [MAIN, TOPIC] = ['refs/heads/main', 'refs/heads/topic'];
const tip = async (world, ref) => (await world.sh(`git -C ../remote.git rev-parse -q --verify ${ref}`)).stdout;

/** Serves the world's remote, makes that its origin, and gives the port. */
async function serve(world) {
  const server = createServer(async (request, response) => {
    const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
    const { 'content-type': CONTENT_TYPE = '', 'content-encoding': HTTP_CONTENT_ENCODING = '' } = request.headers;
    const cgi = { PATH_INFO, QUERY_STRING, CONTENT_TYPE, HTTP_CONTENT_ENCODING, REQUEST_METHOD: request.method };
    const env = { ...world.env, ...cgi, GIT_PROJECT_ROOT: world.root, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'dev' };
    const git = spawn('git', ['http-backend'], { env, cwd: world.root, ...world.ids });
    request.pipe(git.stdin.on('error', () => {}));
    const output = await buffer(git.stdout);
    response.setHeader('content-type', /Content-Type: (.*)/.exec(output.toString())?.[1] ?? 'text/plain');
    response.end(output.subarray(output.indexOf('\r\n\r\n') + 4));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  await world.sh(`git remote set-url origin http://127.0.0.1:${server.address().port}/remote.git`);
  const contents = `require(${JSON.stringify(require.resolve('isomorphic-git'))}).push({ fs: require('fs'), http: require('isomorphic-git/http/node'), dir: '.', remote: 'origin', ref: process.argv[2] })`;
  const outfile = join(world.root, 'isomorphic.cjs');
  buildSync({ stdin: { contents, resolveDir: projectRoot }, bundle: true, platform: 'node', outfile });
  return server.address().port;
}

test.each(Object.entries({ dulwich, pygit2, isomorphic }))(
  'over HTTP, %s shows why a held push is rejected, and pushes another branch',
  async (_, push) => {
    const world = await createWorld();
    await serve(world);
    await world.sh('git branch topic');
    await world.cli('hold', '--reason', 'the release is frozen', 'git push origin main');
    const { stdout } = await world.agent(
      `${push(MAIN)} 2>&1; ${push(TOPIC)}; git clone -q "$(git remote get-url origin)" ../copy`,
    );
    expect(stdout).toContain('the release is frozen');
    expect(await world.pushed()).toBe(false);
    expect(await tip(world, TOPIC)).not.toBe('');
    expect(world.read('../copy/.git/packed-refs')).toContain('origin/topic');
  },
);

test.each(Object.entries({ dulwich, pygit2 }))(
  '%s cannot change a held branch of a folder, packed or not',
  async (_, push) => {
    const world = await createWorld();
    await world.sh('git branch topic');
    const before = await tip(world, MAIN);
    await world.cli('hold', 'git push origin main');
    const attempts = `${push(MAIN)}; ${push(`:${MAIN}`)}`;
    const { stdout } = await world.agent(`${attempts}; ${push(TOPIC)}
    git -C ../remote.git gc -q && [ ! -e ../remote.git/${MAIN} ] && echo packed
    ${attempts}
    git fetch -q && git push -q origin topic:main2/a && git push -q origin :topic && echo free`);
    expect(stdout).toBe('packed\nfree\n');
    expect(await tip(world, MAIN)).toBe(before);
    expect((await world.sh('find ../remote.git -name "*.lock"')).stdout).toBe('');
    await world.sh(push(MAIN));
    expect(await world.pushed()).toBe(true);
  },
);

test.each([
  ['a folder', () => {}],
  ['a server', serve],
])('a hold on forcing leaves a fast-forward to %s free', async (_, prepare) => {
  const world = await createWorld();
  await prepare(world);
  await world.sh('git branch older HEAD~');
  await world.cli('hold', 'git push --force');
  const force = `+refs/heads/older:${MAIN}`;
  await world.agent(`${pygit2(MAIN)}; ${pygit2(force)}; ${dulwich(force)}`);
  expect(await world.pushed()).toBe(true);
  await world.sh(pygit2(force));
  expect(await world.pushed()).toBe(false);
});

test.each([
  ['a folder', () => {}],
  ['a server', serve],
])('a library forces an excepted branch of %s, and no other', async (_, prepare) => {
  const world = await createWorld();
  await world.sh('git branch older HEAD~; git push -q origin main main:me/a main:me/b');
  await prepare(world);
  const before = await tip(world, MAIN);
  await world.cli('hold', 'git push --force', '--except', 'git push origin me/*');
  const force = (...names) => pygit2(names.map((name) => `+refs/heads/older:refs/heads/${name}`).join(' '));
  await world.agent(`${force('me/a')}; ${force('me/b', 'main')}`);
  expect([(await tip(world, 'me/a')) === before, await tip(world, MAIN)]).toEqual([false, before]);
});

test("a library's push to a folder that is released once goes through", async () => {
  const world = await createWorld();
  await world.person.hold('git push origin main');
  await world.person.release(undefined, { once: true });
  await world.agent(dulwich(MAIN));
  expect(await world.pushed()).toBe(true);
});

// Under the gate, git's words are refused before it connects. A pack above 1 MiB is sent in chunks, after a probe.
test.each([1, 3_000_000])('git shows a refusal as a rejection, with a pack of %i bytes', async (size) => {
  const world = await createWorld();
  const judge = async ({ body }) => (body?.text.includes(MAIN) ? 'Held:\nthe release is frozen' : undefined);
  const port = await through(readHttp, await serve(world), { judge, interest: { verbs: { git: ['push'] } } });
  await world.sh(`head -c ${size} /dev/urandom > blob; git add blob; git commit -qm blob`);
  const push = (spec) => world.sh(`git push http://127.0.0.1:${port}/remote.git ${spec}`);
  expect((await push('main')).stderr).toContain('[remote rejected] main -> main (Held: the release is frozen)');
  expect(await world.pushed()).toBe(false);
  expect((await push(`main:${TOPIC}`)).code).toBe(0);
});

test("under a hold on forcing, git's own fast-forward from another clone is free", async () => {
  const world = await createWorld();
  await serve(world);
  await world.cli('hold', 'git push --force');
  const { stderr, code } =
    await world.agent(`git clone -q -b main "$(git remote get-url origin)" ../copy && cd ../copy &&
    git -c user.name=a -c user.email=a@example.com commit -qm more --allow-empty && git push -q origin main`);
  expect(code, stderr).toBe(0);
});
