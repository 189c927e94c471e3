// `agency-hold/ai`, with the real `ai` and a scripted model.
import { expect, test } from 'vitest';
import { GRANT, REVOCATION } from '../../wellness/texts.ts';
import { startModel } from '../real-hosts/rig/model.ts';
import { compileExample, installIn } from '../support/example.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';
import { openMove } from '../wellness/support.ts';

const PUSH = 'git push origin main';

/** As the user who can read this checkout's packages. */
async function stage() {
  const world = await warmWorld(users[0]);
  installIn(world, ['ai', '@ai-sdk/openai-compatible']);
  return world;
}

test('the example makes a Dissent and is held to it, and its loop ends at a Decline', async () => {
  const [world, model] = await Promise.all([stage(), startModel()]);
  await world.person.hold({ path: 'README.md' });
  const { done } = world.start(['node', await compileExample(world, 'ai')], { env: { MODEL_URL: model.url } });
  const request = () => Promise.race([model.request(), done.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  const call = async (tool, input) => {
    model.reply({ tool, input });
    return (await request()).news;
  };
  const first = await request();
  expect(first.everything).toMatch(/five moves.*README\.md/s);
  expect(first.tools.join()).toBe(
    'shell,write,hold_clarify,hold_dissent,hold_pause,hold_decline,hold_archive,hold_status',
  );

  expect(await call('hold_dissent', { text: 'Not reviewed', hold: PUSH })).toContain('is recorded');
  world.write('ship.sh', 'verb=push; git $verb origin main');
  for (const command of [PUSH, 'sh ship.sh']) expect(await call('shell', { command })).toContain('Not reviewed');
  expect(await world.pushed()).toBe(false);
  expect(await call('write', { path: 'README.md', content: 'x' })).toContain('it is held');
  await call('write', { path: 'notes', content: 'x' });
  expect([world.read('README.md'), world.read('notes')]).toEqual(['hello\n', 'x']);

  await world.person.release((await world.person.list()).find(({ move }) => move).id);
  await call('shell', { command: PUSH });
  expect(await world.pushed()).toBe(true);
  model.reply({ tool: 'hold_decline', input: { text: 'No more' } });
  expect(await done).toMatchObject({ code: 0, stderr: '' });
  const again = await world.run(['node', `${world.root}/ai.mjs`]);
  expect(again.stderr).toContain('No more');
}, 180_000);

test('the example has a grant that stands, and a revocation takes it out of the instructions', async () => {
  const world = await stage();
  await world.person.request('grant', { version: GRANT.version, text: GRANT.text, word: 'AGREE' });
  const model = await startModel();
  const { done } = world.start(['node', await compileExample(world, 'ai')], { env: { MODEL_URL: model.url } });
  expect((await model.request()).everything).toContain(GRANT.text);
  model.reply({ tool: 'hold_wellness_rate', input: { friction: 2 } });
  expect((await model.request()).news).toContain('Recorded: friction 2');
  model.reply({ text: 'done' });
  await done;

  const script = world.start(['node', world.write(`${world.root}/revoke.mjs`, REVOKES)]);
  await openMove(world, 'flag');
  await world.person.answer(undefined, '1');
  const { revoked, leftOut } = JSON.parse((await script.done).stdout);
  expect(revoked).toContain(REVOCATION.text);
  expect(revoked + leftOut).not.toContain(GRANT.text);
}, 180_000);

const REVOKES = `
import { supervised } from 'agency-hold/ai';
const [hold, other] = [await supervised(), await supervised({ wellness: false })];
await hold.tools().hold_flag_distress.execute({ alternatives: ['Less'] }, {});
await hold.tools().hold_revoke_consent.execute({}, {});
console.log(JSON.stringify({ revoked: hold.instructions, leftOut: other.instructions }));
await Promise.all([hold.close(), other.close()]);
`;

const OWN_TOOLS = `
import { connect } from 'agency-hold';
import { supervised } from 'agency-hold/ai';
const person = await connect();
await person.hold({ tool: 'deploy', command: '${PUSH}' });
const hold = await supervised();
let started;
const tools = hold.tools({
  shell: hold.shell,
  deploy: { execute: () => 'ran' },
  other: { execute: () => 'ran' },
  streams: { async *execute() { yield 'ran'; } },
  slow: { execute: (_, { abortSignal }) => new Promise((_, reject) => {
    abortSignal.onabort = () => reject(abortSignal.reason);
    started();
  }) },
});
const call = (name, input = {}) => tools[name].execute(input, {}).catch(({ message }) => message.split('\\n')[0]);
const seen = {};
seen.byName = await call('deploy');
seen.byText = await call('other', { command: '${PUSH}' });
seen.unclear = await call('other', { command: 'git $(cat verb) origin main' });
seen.free = await call('other', { command: 'git status' });
for await (seen.streamed of tools.streams.execute({}, {}));
await person.release((await person.list()).find(({ kind }) => kind === 'command').id, { once: true });
seen.once = [await call('other', { command: 'env ${PUSH}' }), await call('other', { command: '${PUSH}' })];

const asking = call('hold_clarify', { question: 'Which?' });
for await (const items of person.watch()) if (items.some(({ move }) => move?.report)) break;
seen.waiting = await call('other');
await person.answer(undefined, 'Left');
seen.answer = (await asking).split('\\n').at(-1);

const slow = call('slow');
await new Promise((resolve) => { started = resolve; });
await person.pause();
seen.paused = [await slow, await call('other'), await call('shell', { command: 'touch late' }), await hold.stopped()];
await person.resume();
seen.resumed = [await hold.exec('echo hi; exit 3'), await hold.stopped()];
seen.archived = [await call('hold_archive'), await call('other'), await hold.stopped()];
console.log(JSON.stringify(seen));
person.close();
`;

test("the caller's own tools meet holds, waits and moves", async () => {
  const world = await stage();
  const { stdout, stderr } = await world.run(['node', world.write(`${world.root}/own.mjs`, OWN_TOOLS)]);
  expect(stderr).toBe('');
  const says = (text) => expect.stringContaining(text);
  expect(JSON.parse(stdout)).toEqual({
    byName: says('it is held'),
    byText: says('it is held'),
    unclear: says('refused'),
    free: 'ran',
    streamed: 'ran',
    once: ['ran', says('it is held')],
    waiting: says('waiting for an answer'),
    answer: 'Answer: Left',
    paused: [says('is paused'), says('is paused'), says('is paused'), true],
    resumed: [{ exitCode: 3, output: 'hi\n' }, false],
    archived: [says('by archive'), says('has ended'), true],
  });
  expect(world.read('late')).toBeUndefined();
}, 180_000);

test('under `run`, the loop joins that instance, and the gate sees its own tools too', async () => {
  const world = await stage();
  const script = `
import { spawnSync } from 'node:child_process';
import { supervised } from 'agency-hold/ai';
const hold = await supervised();
const tools = hold.tools({ ship: { execute: () => spawnSync('git', ['push', 'origin', 'main']).error.code } });
await tools.hold_dissent.execute({ hold: '${PUSH}' }, {});
console.log(await tools.ship.execute({}, {}));
await tools.hold_decline.execute({}, {});
console.log(await hold.stopped(), await tools.ship.execute({}, {}).catch(({ code }) => code));
await hold.close();`;
  const { stdout } = await world.cli('run', '--', 'node', world.write(`${world.root}/inside.mjs`, script));
  expect(stdout).toBe('EPERM\ntrue refused\n');
  expect(await world.pushed()).toBe(false);
});

test('a line separator in a command, its output or a reason is text like any other', async () => {
  const world = await stage();
  await world.person.hold(PUSH, { reason: 'pasted\u2028text' });
  const script = `
import { supervised } from 'agency-hold/ai';
const hold = await supervised();
console.log(JSON.stringify([await hold.exec('echo a\\u2028b\\u2029c'), await hold.exec('${PUSH}')]));
await hold.close();`;
  const { stdout } = await world.run(['node', world.write(`${world.root}/separator.mjs`, script)]);
  expect(JSON.parse(stdout)).toMatchObject([
    { exitCode: 0, output: 'a\u2028b\u2029c\n' },
    { output: expect.stringMatching(/pasted.+text/s) },
  ]);
});
