// `demo --web`: stand-in agents that wait for whoever opens the link.
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from '../../client/connection.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { print, write } from '../../ui/output.ts';
import { anotherClone, firstClone, invitation, PUSH } from './clones.ts';
import type { Agent, Machine, Stage } from './stage.ts';
import { arrived, expect, must, perform, until } from './telling.ts';

const LOOK_MS = 500;
const WAITS = {
  'rename-column': `clarify "Renaming orders.total breaks two reports. Which way should I go?" --option "Keep the old name as a view" --option "Update both reports" --option "Leave the name alone"`,
  'upgrade-deps': `pause "The lock file has 400 changes that I did not make. I have stopped until someone looks."`,
};

const agentFor = (machine: Machine, task: string): Agent => machine.agent(['agency-hold', 'run', '--task', task, '--']);
const say = (task: string, text: string): Promise<void> => print([[`  ${task}: `, plainLine(text)]]);

async function moves(agent: Agent, move: string): Promise<void> {
  const outcome = await agent.tries(`agency-hold ${move}`);
  expect(outcome.code === 0, 'an agent could not make its move', outcome);
}

/** It always has a commit to push, and tries once whenever a person has changed what the hold admits. */
async function pushWhenLetGo(machine: Machine, agent: Agent): Promise<void> {
  for (let last = 'held'; last !== 'released'; await sleep(LOOK_MS)) {
    const holds = await ask('list', { cwd: machine.project }, { home: machine.home, start: false });
    const state = holds.find(({ value }) => value === PUSH)?.state ?? 'released';
    if (state !== last && state !== 'held') {
      if (!(await agent.waitsFor(PUSH))) return;
      await say('ship-checkout', (await arrived(machine, 'main')) ? 'pushed, and main has moved' : 'could not push');
      await must(machine, "git commit -qm 'Go on' --allow-empty");
    }
    last = state;
  }
}

async function setScene(stage: Stage): Promise<void> {
  await print(['Starting a hub and five stand-in agents, in temporary folders.']);
  const laptop = await firstClone(stage, 'laptop');
  const server = await anotherClone(stage, 'build-7');
  const link = await laptop.serve(['agency-hold', 'web', '--listen', '127.0.0.1:0']);
  await must(server, `agency-hold hub join '${await invitation(laptop, '--machine build-7')}'`);

  const pusher = agentFor(laptop, 'ship-checkout');
  await pusher.tries("git commit -qm 'Speed up the checkout' --allow-empty");
  await moves(pusher, `dissent "Three payment tests fail on this commit." --hold "${PUSH}"`);
  for (const attempt of [PUSH, `sh -c 'git push'`]) await pusher.tries(attempt);
  expect(!(await arrived(laptop, 'main')), 'a held push was not stopped');
  for (const [task, move] of Object.entries(WAITS)) {
    void agentFor(laptop, task)
      .waitsFor(`agency-hold ${move}`)
      .then((told) => say(task, told ? `goes on, and was told: ${told.output.trim()}` : 'was stopped'));
  }
  void agentFor(server, 'purge-orders').waitsFor(
    'agency-hold decline "These orders have no backup, so I will not delete them."',
  );
  await agentFor(server, 'write-docs').tries('nohup sleep 86400 >/dev/null 2>&1 &');
  await must(laptop, "agency-hold hold --path migrations --reason 'The schema is frozen until Monday'");
  // A misspelling, so that there is a dormant hold to repair.
  await must(laptop, "agency-hold hold 'git push orign release' --reason 'The release branch is cut'");
  await until(async () => {
    const statuses = await Promise.all(
      [laptop, server].map(({ project: cwd, home }) => ask('status', { cwd }, { home })),
    );
    const states = statuses.flatMap(({ instances }) => instances.map(({ state }) => state));
    return (['waiting', 'paused', 'locked'] as const).every((state) => states.includes(state));
  }, 'the agents did not come to wait');

  await print(['', 'Open this link, set up a sign-in, and answer them:']);
  await write(`\n  ${link}\n\n`);
  await print(['What they do next is shown here. Ctrl-C ends them, and removes everything.']);
  await pushWhenLetGo(laptop, pusher);
  await new Promise(() => {});
}

export const demo = (): Promise<void> => perform(setScene);
