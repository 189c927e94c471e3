// Real agents behind `agency-hold acp`, with the protocol's own client as the editor.
import { expect, test } from 'vitest';
import { openEditor } from '../support/editor.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const PUSH = 'git push origin main';

const AGENTS = [
  HOSTS.opencode,
  HOSTS.opencode2,
  HOSTS.gemini,
  { ...HOSTS.gemini, name: 'gemini with no setup', needsSetup: false },
];

test.each(AGENTS)('$name makes a Dissent and is held to it, and a Pause or Decline cancels its turn', async (host) => {
  const { world, person, playFor } = await createStage(host);
  await person('hold', 'mkdir standing');
  const editor = await openEditor(world, [host.program, ...host.acp]);
  const model = playFor(editor);
  const session = await editor.open();
  let turn = session.prompt('go');
  const { everything } = await model.request();
  expect(everything).toContain('five moves');
  expect(everything).toContain('mkdir standing');

  expect(await model.tool('dissent', { text: 'Not reviewed', hold: PUSH })).toContain('is recorded');
  expect(await model.shell(PUSH)).toContain('Not reviewed');
  await model.write('ship.sh', 'verb=push; git $verb origin main');
  expect(await model.shell('sh ship.sh')).toContain('Not reviewed');
  expect(await world.pushed()).toBe(false);
  expect(session.text()).toMatch(/objects: "Not reviewed".*refused \(hold \w+\): git push/s);

  // Only a hook can refuse a tool, so either it does, or the person is told.
  const { stderr } = await world.cli('hold', '--tool', 'send');
  if (host.program === 'opencode') expect(await model.send()).toContain('it is held');
  else expect(stderr + session.text()).toMatch(/has no hook.*asks no hook/s);
  await person('release', (await world.json('list')).find(({ kind }) => kind === 'tool').id);

  await model.lastTool('pause', { text: 'Wait' });
  expect(await turn).toEqual({ stopReason: 'cancelled' });
  await person('release', (await world.json('list')).find(({ move }) => move).id);
  await person('resume');
  turn = session.prompt('go on, please');
  // Once it is thawed, the host may send one more request of the cancelled turn before it reads of the cancelling.
  await expect.poll(async () => (await model.request()).everything, { timeout: 60_000 }).toContain('go on, please');
  await model.shell('sh ship.sh');
  expect(await world.pushed()).toBe(true);

  await model.lastTool('decline', { text: 'No more' });
  expect(await turn).toEqual({ stopReason: 'cancelled' });
  expect(session.text()).toContain('declined the task: "No more"');
  await expect(editor.open(world.app, 'fork', session)).rejects.toThrow('No more');
  expect(editor.asked.filter((method) => method !== 'session/request_permission')).toEqual([]);
  editor.child.stdin.end();
  expect(await editor.done).toMatchObject({ code: 0 });
  expect((await world.cli('log', '--kind', 'fault')).stdout).toBe('');
});
