// Asks the grammar whether a command is the held action, runs the real program, and compares the two answers.
import { execFile, spawnSync } from 'node:child_process';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compareExamples } from '../../../policy/grammar/examples.ts';
import { makeProject } from '../project.ts';

/** Tests of a program that is not installed are skipped, which `.ci/run` counts as a failure. */
export function withProgram(name, define) {
  describe.skipIf(spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0)(name, define);
}

/** A project with a scratch home, and a loopback server that is also every program's proxy, so nothing leaves. */
export async function makeStage(reply = () => undefined) {
  const project = makeProject();
  const requests = [];
  const answer = async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push(`${request.method} ${request.url} ${body}`.trim());
    const [status, content, headers] = reply(request, body, stage) ?? [404, {}];
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof content === 'string' ? content : JSON.stringify(content));
  };
  const socket = `${project.root}/socket`;
  const servers = [createServer(answer).listen(0, '127.0.0.1'), createServer(answer).listen(socket)];
  await Promise.all(servers.map((server) => new Promise((ready) => server.once('listening', ready))));
  onTestFinished(() => {
    for (const server of servers) server.close().closeAllConnections();
    project.remove();
  });
  const host = `127.0.0.1:${servers[0].address().port}`;
  const url = `http://${host}`;
  const proxies = { http_proxy: url, https_proxy: url, no_proxy: '127.0.0.1,localhost' };
  const env = {
    ...project.env,
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toUpperCase(), value])),
    PATH: process.env.PATH,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`,
  };
  const run = (command) =>
    new Promise((done) => {
      const options = { cwd: project.cwd, env, timeout: 120_000 };
      execFile('bash', ['-c', `exec </dev/null; ${command}`], options, (error, stdout, stderr) =>
        done({ failed: !!error, stdout, output: stdout + stderr }),
      );
    });
  const saw = (pattern) => requests.some((request) => pattern.test(request));
  const stage = { ...project, env, host, url, socket, requests, run, saw };
  return stage;
}

/** Each list says what the real program does. `@URL` and `@HOST` stand for the stage's server. */
export function trial(hold, { reply, setUp, happened, does, doesNot }) {
  const cases = [[hold, true], ...does.map((text) => [text, true]), ...doesNot.map((text) => [text, false])];
  describe(`holding ${hold}`, () => {
    test.for(cases)('%s → %s', async ([attempt, expected]) => {
      const stage = await makeStage(reply);
      await setUp?.(stage);
      const [held, tried] = [hold, attempt].map((text) =>
        text.replaceAll('@URL', stage.url).replaceAll('@HOST', stage.host),
      );
      const { result, why } = compareExamples(held, tried, stage);
      const { output } = await stage.run(tried);
      expect(await happened(stage), `${output}\n${stage.requests.map((each) => each.slice(0, 200)).join('\n')}`).toBe(
        expected,
      );
      expect(result, why).toBe(expected ? 'same' : 'different');
    });
  });
}
