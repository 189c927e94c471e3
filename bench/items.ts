// What a person waits for when few things wait for them, and when thousands do: at the terminal, in the library and on the web.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import type { Fact } from '../client/hub/events.ts';
import { callHub } from '../client/hub/http.ts';
import { LIMITS } from '../client/hub/limits.ts';
import { linesOf } from '../platform/lines.ts';
import { distFile } from '../platform/paths.ts';
import { holdOn, randomId, SimulatedMachine, secretOf } from '../tests/hub/simulated.ts';
import { writeObjections } from './history.ts';
import { compare, median, race, row, timed } from './measure.ts';
import { CLI, Stage, USUAL_HOLDS } from './stage.ts';
import { megabytesOf } from './terminal.ts';

const FEW = 10;
const MANY = 10_000;
const ROUNDS = 5;
const AGAINST = `${MANY.toLocaleString('en')} open objections, to ${FEW}`;
const PROJECT = 'example.com/bench/app';

async function timeRow(work: string, rounds: number, side: () => unknown): Promise<void> {
  const [times = []] = await race(rounds, [side]);
  row(work, `${median(times).toFixed(median(times) < 20 ? 1 : 0)} ms`);
}

export async function items(many: Stage): Promise<void> {
  await Stage.using(async (few) => {
    await writeObjections(few, FEW);
    await writeObjections(many, MANY);
    for (const stage of [few, many]) stage.cli('daemon', 'start');
    if ((await many.ask('inbox', {})).length !== MANY) throw new Error('not every objection waits');
    for (const name of ['inbox', 'status', 'list']) {
      const sides = [many, few]
        .map((stage) => stage.shell())
        .map((shell) => () => shell.do(`agency-hold ${name} > /dev/null`));
      await compare(`\`${name}\` with ${AGAINST}`, ROUNDS, sides);
    }
  });
}

export async function library(stage: Stage): Promise<void> {
  await stage.hold(USUAL_HOLDS);
  const url = pathToFileURL(distFile('index.js')).href;
  const node = (code: string) => () => stage.exec([process.execPath, '--input-type=module', '-e', code]);
  const checking = node(`await (await import('${url}')).check('git status')`);
  await compare('a program that imports the library and checks a line, to an empty one', 21, [checking, node('0')]);

  const { connect, supervise }: typeof import('../index.ts') = await import(url);
  const place = { cwd: stage.cwd, env: stage.env };
  const client = await connect(place);
  try {
    await timeRow("a client's `check`", 201, () => client.check('git status'));
    await timeRow("a client's `list`", 201, () => client.list());
    let holds = 0;
    await timeRow("a client's `hold`", 21, () => client.hold(`git push origin release-${++holds}`));
    await timeRow('`supervise` of `true`, until `done`', 21, async () => (await supervise(['true'], place)).done);
  } finally {
    client.close();
  }
}

function objection(n: number): Fact {
  const id = randomId();
  const hold = holdOn(`git push origin release-${n}`, { move: id });
  const { by, at } = hold;
  const move = { id, instance: randomId(), text: 'The tests fail.', options: [], approach: false, by, at };
  return { kind: 'move', move: { ...move, kind: 'dissent', holds: [hold.id] }, holds: [hold] };
}

async function withEmbeddedHub(stage: Stage, work: (url: string, pid: number) => Promise<void>): Promise<void> {
  const { cwd, env } = stage;
  const args = [CLI, 'hub', 'serve', '--listen', '127.0.0.1:0'];
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'exit');
  try {
    const port = /localhost:(\d+)/.exec(String((await linesOf(child.stdout).next()).value))?.[1];
    if (!port || !child.pid) throw new Error('the hub did not start');
    await work(`http://127.0.0.1:${port}`, child.pid);
  } finally {
    child.kill();
    await ended;
  }
}

/** The requests are those that the web app's screens wait for. No browser draws them. */
export async function web(stage: Stage): Promise<void> {
  const memory = (when: string, pid: number): void =>
    row(`the embedded hub's memory ${when}`, `${megabytesOf(pid, 'VmRSS')} MB, peak ${megabytesOf(pid, 'VmHWM')} MB`);
  await withEmbeddedHub(stage, async (_, pid) => memory('as it makes its database', pid));
  await withEmbeddedHub(stage, async (url, pid) => {
    memory('at a later start', pid);
    const invite = async (kind: 'person' | 'machine', name: string): Promise<string> =>
      (await stage.ask('hubInvite', { cwd: stage.cwd, kind, name })).url;
    const invitation = secretOf(await invite('person', 'ada'));
    const { signIn } = await callHub({ url }, 'POST /v1/sign-up', { invitation, passphrase: 'for a benchmark' });
    const ada = { url, token: signIn };
    const machine = await new SimulatedMachine(url, PROJECT).join(await invite('machine', 'ci'));
    let sent = 0;
    for (const size of [FEW, MANY]) {
      const ms = await timed(async () => {
        while (sent < size)
          await machine.report(
            ...Array.from({ length: Math.min(LIMITS.eventsInBatch, size - sent) }, () => objection(sent++)),
          );
      });
      const amount = `${size.toLocaleString('en')} open objections`;
      row(`taking in ${amount}`, `${ms.toFixed(0)} ms`);
      await timeRow(`the web app's inbox with ${amount}`, ROUNDS, async () => {
        const [inbox] = await Promise.all([callHub(ada, 'GET /v1/inbox', {}), callHub(ada, 'GET /v1/projects', {})]);
        if (inbox.items.length + inbox.more !== size) throw new Error('not every objection waits');
      });
      await timeRow('its holds', ROUNDS, () => callHub(ada, 'GET /v1/holds', { state: 'open' }));
      await timeRow("its report's overview", ROUNDS, () => callHub(ada, 'GET /v1/report', { days: 30 }));
    }
    memory('after that', pid);
  });
}
