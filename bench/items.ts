// What a person waits for when few things wait for them, and when thousands do: at the terminal, in the library and on the web.
import { pathToFileURL } from 'node:url';
import type { Fact } from '../client/hub/events.ts';
import { callHub } from '../client/hub/http.ts';
import { LIMITS } from '../client/hub/limits.ts';
import { distFile } from '../platform/paths.ts';
import { holdOn, randomId, SimulatedMachine } from '../tests/hub/simulated.ts';
import { writeObjections } from './history.ts';
import { HubProcess, PROJECT } from './hub/cluster.ts';
import { compare, medianMs, megabytesOf, race, row, timed } from './measure.ts';
import { type Stage, USUAL_HOLDS } from './stage.ts';

const FEW = 10;
const MANY = 10_000;
const ROUNDS = 5;
const AGAINST = `${MANY.toLocaleString('en')} open objections, to ${FEW}`;

async function timeRow(work: string, rounds: number, side: () => unknown): Promise<void> {
  const [times = []] = await race(rounds, [side]);
  row(work, medianMs(times));
}

export async function items(many: Stage): Promise<void> {
  const few = many.another();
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

/** The requests are those that the web app's screens wait for. No browser draws them. */
export async function web(stage: Stage): Promise<void> {
  const hub = new HubProcess(stage);
  const memory = (when: string): void => {
    const [now, peak] = [megabytesOf(hub.pid, 'VmRSS'), megabytesOf(hub.pid, 'VmHWM')];
    row(`the embedded hub's memory ${when}`, `${now} MB, peak ${peak} MB`);
  };
  await hub.start();
  memory('as it makes its database');
  await hub.stop('SIGTERM');
  await hub.start();
  memory('at a later start');
  const ada = hub.as(await hub.signUp());
  const machine = await new SimulatedMachine(hub.url, PROJECT).join(await hub.invite('machine', 'ci'));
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
  memory('after that');
}
