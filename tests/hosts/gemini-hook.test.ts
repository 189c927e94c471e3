// What the script of Gemini's extension starts. Gemini runs it in every session, supervised or not.
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

const HOOK = '/bin/sh "$HOME/.gemini/extensions/agency-hold/hook.sh"';
const PUSH = JSON.stringify({
  hook_event_name: 'BeforeTool',
  tool_name: 'run_shell_command',
  tool_input: { command: 'git push' },
});

/** Each Node that starts with `NOTING` in its environment leaves the file `started`. */
const NOTING = 'NODE_OPTIONS="-r $WORLD/note.cjs"';

async function setUp() {
  const world = await createWorld();
  world.write(`${world.root}/note.cjs`, `require('fs').writeFileSync('${world.app}/started', '')`);
  await world.cli('setup', 'gemini', '--yes');
  await world.cli('hold', 'git push');
  return world;
}

test('outside a run it starts no Node', async () => {
  const world = await setUp();
  for (const purpose of ['judge', 'context', 'model'])
    expect(await world.sh(`${NOTING} ${HOOK} ${purpose}`, { input: PUSH })).toMatchObject({ code: 0, stderr: '' });
  expect(world.read('started')).toBeUndefined();
});

test('inside a run it refuses a held call, also with an empty environment', async () => {
  const world = await setUp();
  const { code, stderr } = await world.agent(`echo '${PUSH}' | env -i ${NOTING} ${HOOK} judge`);
  expect([code, world.read('started')]).toEqual([2, '']);
  expect(stderr).toContain('git push');
});

test('with only the variables that Gemini always keeps, a run without the grant starts no Node', async () => {
  const world = await setUp();
  const stripped = `env -i ${NOTING} $(env | grep ^GEMINI_CLI_) ${HOOK}`;
  const script = `#!/bin/sh\necho {} | ${stripped} model; echo $?; echo '${PUSH}' | ${stripped} judge; echo $?`;
  world.write(`${world.bin}/gemini`, script, 0o755);
  expect((await world.cli('run', '--', 'gemini')).stdout).toBe('0\n2\n');
  expect(world.read('started')).toBeUndefined();
});
