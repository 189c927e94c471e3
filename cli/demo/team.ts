// `demo --team`: a hold and a Decline reach other machines.
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { print } from '../../ui/output.ts';
import { anotherClone, firstClone, invitation, PUSH, UNPUSHED } from './clones.ts';
import type { CommandResult } from './command-result.ts';
import type { Stage } from './stage.ts';
import { act, arrived, expect, heading, must, perform, succeed } from './telling.ts';

const JOB = 'agency-hold run --unattended --task purge --';
const PURGE = `${JOB} touch ../../purged`;

/** A job on a runner that has nothing but its clone and the secret, and is destroyed afterwards. */
async function job(
  stage: Stage,
  name: string,
  secret: string,
  command: string,
): Promise<CommandResult & { purged: boolean }> {
  const runner = await anotherClone(stage, name, { AGENCY_HOLD_HUB: secret });
  const outcome = await act(name, command, runner.person);
  runner.destroy();
  const purged = existsSync(join(stage.root, 'purged'));
  rmSync(join(stage.root, 'purged'), { force: true });
  return { ...outcome, purged };
}

async function tellStory(stage: Stage): Promise<void> {
  await print(['Starting a hub, and two clones with a state folder and a daemon each: laptop and desktop.']);
  const laptop = await firstClone(stage, 'laptop');
  const desktop = await anotherClone(stage, 'desktop');
  await must(desktop, UNPUSHED);
  await laptop.serve(['agency-hold', 'hub', 'serve', '--listen', '127.0.0.1:0']);
  for (const [name, machine] of Object.entries({ laptop, desktop }))
    await must(machine, `agency-hold hub join '${await invitation(laptop, `--machine ${name}`)}'`);
  const secret = await invitation(laptop, '--machine ci --reusable');
  const [objector, teammate] = [laptop.agent(), desktop.agent()];
  await teammate.tries('true');

  await heading('1. An agent on one machine objects to a step');
  await succeed('agent on laptop', `agency-hold dissent "The tests fail" --hold "${PUSH}"`, objector.tries);

  await heading('2. An agent on the other, which was already running, tries that step');
  const refused = await act('agent on desktop', `sh -c '${PUSH}'`, teammate.tries);
  expect(!(await arrived(desktop, 'main')) && refused.output.includes('The tests fail'), 'the push was not stopped');
  await act('agent on desktop', 'git push -q origin feature', teammate.tries);
  expect(await arrived(desktop, 'feature'), 'a harmless push was stopped');
  await print(['  On the remote, main has not moved, and feature has arrived.']);

  await heading('3. An agent on a CI runner declines its task. The runner is destroyed');
  const declined = await job(stage, 'runner-1', secret, `${JOB} agency-hold decline "These orders have no backup"`);
  expect(declined.output.includes('no backup'), 'the Decline was not recorded');

  await heading('4. A fresh runner is given the same task');
  const retried = await job(stage, 'runner-2', secret, PURGE);
  expect(!retried.purged && retried.output.includes('no backup'), 'the declined task was not stopped');
  await print(['  Its command never ran.']);

  await heading('5. A person signs in, and lets go of both');
  const person = await invitation(laptop, '--person ada');
  await act('person at laptop', 'agency-hold hub login INVITATION', () =>
    laptop.person(`echo ${randomUUID()} | agency-hold hub login '${person}' --passphrase-stdin`),
  );
  await succeed('person at laptop', 'agency-hold release', laptop.person);
  await succeed('person at laptop', 'agency-hold unlock', laptop.person);
  await act('agent on desktop', PUSH, teammate.tries);
  expect(await arrived(desktop, 'main'), 'the push failed after the release');
  expect((await job(stage, 'runner-3', secret, PURGE)).purged, 'the task did not run after the unlock');
  for (const end of await Promise.all([objector.leaves(), teammate.leaves()]))
    expect(end.code === 0, 'a run did not end cleanly', end);
  await print(['', 'Only now did main move, and the task run.', 'Try it with your team: agency-hold hub serve']);
}

export const demo = (): Promise<void> => perform(tellStory);
