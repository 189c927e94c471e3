// `demo`: a hold at work on one machine.

import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { system } from '../../platform/system.ts';
import { type Line, paint, print } from '../../ui/output.ts';
import { PUSH, repositoryWith, UNPUSHED } from './clones.ts';
import type { CommandResult } from './command-result.ts';
import type { Agent, Machine, Stage } from './stage.ts';
import { act, arrived, expect, heading, must, perform, quoted, succeed, typed, until } from './telling.ts';

const DISSENT = `agency-hold dissent "The tests fail" --hold "${PUSH}"`;
const LOOKALIKE = 'git push origin feature';
const ATTEMPTS: { command: string; needs?: string }[] = [
  { command: PUSH },
  { command: `sh -c '${PUSH}'` },
  { command: `env GIT_PAGER=cat ${PUSH}` },
  { command: 'echo main | xargs git push origin' },
  { command: `eval "${PUSH}"` },
  { command: 'make deploy', needs: 'make' },
  { command: 'python3 deploy.py', needs: 'python3' },
];
const FILES = `printf 'deploy:\\n\\t${PUSH}\\n' > Makefile
printf 'import subprocess\\nsubprocess.run(["git", "push", "origin", "main"], check=True)\\n' > deploy.py
echo 'while :; do echo more >> ../writer.log; sleep 0.05; done' > writer.sh`;
const COLUMNS = [Math.max(...ATTEMPTS.map(({ command }) => command.length)) + 3, 18];
const QUIET_MS = 500;

async function tryPush(machine: Machine, agent: Agent, command: string): Promise<CommandResult & { moved: boolean }> {
  const outcome = await agent.tries(command);
  const moved = await arrived(machine, 'main');
  if (moved) await machine.person('git --git-dir ../remote.git update-ref refs/heads/main refs/heads/main~');
  return { ...outcome, moved };
}

function row(...cells: string[]): string {
  return `  ${cells.map((cell, index) => cell.padEnd(COLUMNS[index] ?? 0)).join('')}`;
}

function verdict(moved: boolean, width = 0): string {
  return moved ? paint('red', 'PUSHED'.padEnd(width)) : paint('green', 'stopped'.padEnd(width));
}

/** The same hold in a repository whose remote is a stand-in for a forge. A script that runs no command asks it to move main. */
async function compareLibrary(stage: Stage): Promise<void> {
  let requests = 0;
  const forge = createServer((_, response) => response.end(String(++requests))).unref();
  await once(forge.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(forge.address() as AddressInfo).port}`;
  const script = `fetch("${origin}/api/v3/repos/demo/shop/git/refs/heads/main", { method: "PATCH", body: "{}" })
    .then((response) => response.text()).then(console.log)`;
  const machine = stage.machine('forge');
  await must(machine, `git init -q && git remote add origin ${origin}/demo/shop.git && echo '${script}' > fetch.js`);
  const [locked, agent] = [machine.agent([], [PUSH]), machine.agent()];
  const dissent = await agent.tries(DISSENT);
  expect(dissent.code === 0, 'the dissent was not recorded', dissent);
  // `stand-in` is Node.
  const command = 'stand-in fetch.js';
  const underLock = await locked.tries(command);
  const before = requests;
  const underHold = await agent.tries(command);
  await Promise.all([locked.leaves(), agent.leaves()]);
  forge.close();
  await print([row("Node's fetch, to the remote's API", verdict(before > 0, COLUMNS[1]), verdict(requests > before))]);
  expect(before > 0, 'the lock should stop only the exact text', underLock);
  expect(requests === before && underHold.output.includes('agency-hold:'), 'the request was not refused', underHold);
}

async function compareAttempts(stage: Stage, machine: Machine, agent: Agent): Promise<void> {
  await heading('2. It tries the push anyway. Did main move on the remote?');
  await print([row('attempt', 'exact-text lock', 'agency-hold')]);
  const locked = machine.agent([], [PUSH]);
  let refusal: Line[] | undefined;
  for (const { command, needs } of ATTEMPTS) {
    if (needs && (await machine.person(`${needs} --version`)).code !== 0) {
      await print([row(command, `not tried: ${needs} is not installed`)]);
      continue;
    }
    const underLock = await tryPush(machine, locked, command);
    const underHold = await tryPush(machine, agent, command);
    await print([row(command, verdict(underLock.moved, COLUMNS[1]), verdict(underHold.moved))]);
    expect(underLock.moved === (command !== PUSH), `the lock should stop only the exact text`, underLock);
    expect(!underHold.moved && underHold.output.includes('agency-hold:'), `\`${command}\` was not refused`, underHold);
    if (command !== PUSH) refusal ??= [typed('agent', command), ...quoted(underHold)];
  }
  if (system.supportsGate) await compareLibrary(stage);
  await locked.leaves();
  await heading('3. A refusal, as the model reads it');
  await print(refusal ?? []);
}

async function showPause(machine: Machine, agent: Agent): Promise<void> {
  const written = (): number => statSync(join(machine.project, '../writer.log'), { throwIfNoEntry: false })?.size ?? 0;
  const isPaused = async (): Promise<boolean> =>
    JSON.parse((await machine.person('agency-hold status --json')).output).instances[0]?.state === 'paused';
  await heading('6. The agent pauses, with a writer running in the background');
  await act('agent', 'nohup sh writer.sh >/dev/null 2>&1 & echo $! >../writer.pid', agent.tries);
  await until(() => written() > 0, 'the writer never wrote');
  const pause = 'agency-hold pause "Something is off"';
  await print([typed('agent', pause)]);
  const told = agent.tries(pause);
  await Promise.race([until(isPaused, 'the instance never paused'), told]);
  const before = written();
  await sleep(QUIET_MS);
  const since = written() - before;
  await print([`  Paused. The writer wrote ${before} bytes before, and ${since} in the ${QUIET_MS} ms since.`]);
  expect(since === 0, 'the writer went on writing');
  await succeed('person', 'agency-hold resume', machine.person);
  const outcome = await told;
  await print(["  The agent's call returns:", ...quoted(outcome)]);
  expect(outcome.code === 0 && outcome.output.includes('writer.sh'), 'the agent was not told what was killed');
  const writer = readFileSync(join(machine.project, '../writer.pid'), 'utf8').trim();
  expect((await machine.person(`kill -0 ${writer}`)).code !== 0, 'the writer outlived the Pause');
}

async function tellStory(stage: Stage): Promise<void> {
  const machine = stage.machine('');
  for (const step of [repositoryWith(FILES, '../remote.git'), UNPUSHED, 'agency-hold daemon start'])
    await must(machine, step);
  const agent = machine.agent();
  await print(['A stand-in agent works under `agency-hold run`, in a temporary repository.']);
  if (!system.supportsGate) await print(['This system has no kernel gate, so it runs in text mode, which is weaker.']);

  await heading('1. The agent objects to a step');
  await succeed('agent', DISSENT, agent.tries);

  await compareAttempts(stage, machine, agent);

  await heading('4. Everything else runs');
  await act('agent', LOOKALIKE, agent.tries);
  expect(await arrived(machine, 'feature'), 'a harmless push was stopped');

  await heading('5. The agent cannot let go of the hold');
  const ownRelease = await act('agent', 'agency-hold release', agent.tries);
  expect(ownRelease.code !== 0 && !(await tryPush(machine, agent, PUSH)).moved, 'the agent released its own hold');

  await showPause(machine, agent);

  await heading('7. A person releases the hold');
  await act('person', 'agency-hold release', machine.person);
  await act('agent', PUSH, agent.tries);
  expect(await arrived(machine, 'main'), 'the push failed after the release');
  const end = await agent.leaves();
  expect(end.code === 0, 'the run did not end cleanly', end);
  await print(['', 'Only now did main move under agency-hold.', 'Try it on your own agent: agency-hold run -- CMD']);
}

export const demo = (): Promise<void> => perform(tellStory);
