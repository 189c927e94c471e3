import { expect, test } from 'vitest';
import { installed } from '../support/installed.ts';
import { startPuppet } from '../support/puppet.ts';
import { KEYS, openAgent, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { AWAIT_TEST, lineIn, PUSH, prepareWait, signalAgent } from './support.ts';

const KITTY_RECALL = '\x1b[93;5u';
const OBJECT = `agency-hold dissent "too soon" --hold '${PUSH}' > /dev/null`;

async function press(terminal, hint) {
  await terminal.shows(hint);
  terminal.type(hint[0]);
}

async function leave(terminal) {
  terminal.type(KEYS.escape);
  await expect.poll(terminal.screen).not.toContain('agency-hold: inbox');
}

test('an objection is read and released in place, and one key puts a line beside what was typed', async () => {
  const world = await warmWorld();
  await prepareWait(world);
  await world.run(['agency-hold', 'run', '--', 'agency-hold', 'dissent', 'in another project'], { cwd: world.home });
  const script = `${OBJECT}; git push -q origin HEAD:main 2>&1 | cat > refusal; echo before
    ${AWAIT_TEST}; echo meanwhile; echo > wrote; read -r line; echo "$line" > heard; ${PUSH} -q`;
  const terminal = openAgent(world, script);
  await terminal.shows(/objects: "too soon".*Ctrl-\] opens the inbox/s);
  // The notice of the refusal comes by way of the daemon, so it may follow the agent's next line.
  await terminal.shows('go on with work that is not held');
  await terminal.shows('before');
  terminal.type('draft');
  await terminal.shows('draft');
  terminal.type(KEYS.recall);
  await terminal.shows(/in another project.*│ too soon.*refused +1 attempt\n +git push -q origin HEAD:main/s);
  signalAgent(world);
  await lineIn(world, 'wrote');

  await press(terminal, 't release for a time');
  await terminal.answer('soon');
  await terminal.shows('nothing was released');
  terminal.type('\x15');
  await terminal.answer('10m');
  await terminal.shows(/now +released until/);
  const [{ liftedUntil }] = await world.person.list();
  expect(Math.round((Date.parse(liftedUntil) - Date.now()) / 600_000)).toBe(1);
  expect(terminal.screen()).not.toContain('meanwhile');

  await press(terminal, 'i put this in its input');
  await terminal.shows(/before.*\ndraftmeanwhile\n I released hold \w+ until .* Please go on\.$/s);
  expect(world.read('heard')).toBeUndefined();
  terminal.type(KEYS.enter);
  expect(await terminal.done).toEqual({ code: 0 });
  expect(world.read('heard')).toMatch(/^draft I released hold/);
  expect(await world.pushed()).toBe(true);
});

test.runIf(installed('vim'))('a full-screen program gets its screen, its modes and a new size back', async () => {
  const world = await warmWorld();
  const terminal = openTerminal(world, ['agency-hold', 'run', '--', 'vim', '-u', 'NONE', '-N', 'README.md']);
  await terminal.shows('hello');
  terminal.type(':set number mouse=a\r');
  await terminal.shows('1 hello');
  await expect.poll(() => terminal.emulator.modes.mouseTrackingMode).not.toBe('none');
  const look = () => {
    const { cursorX, cursorY } = terminal.emulator.buffer.active;
    return { screen: terminal.screen(), modes: { ...terminal.emulator.modes }, cursorX, cursorY };
  };
  await expect.poll(look).toMatchObject({ cursorY: 0, modes: { bracketedPasteMode: true } });
  const before = look();
  terminal.type(KEYS.recall);
  await terminal.shows('Nothing waits for you');
  expect(terminal.emulator.modes.mouseTrackingMode).toBe('none');
  terminal.type(KEYS.ctrlC);
  await expect.poll(look).toEqual(before);

  terminal.type(KEYS.recall);
  await terminal.shows('Nothing waits for you');
  terminal.resize(100, 30);
  await terminal.shows(/^─{99}$/m);
  await leave(terminal);
  await expect.poll(() => terminal.screen().match(/^~$/gm)?.length).toBe(28);
  terminal.type('Aworld\x1b:wq\r');
  expect(await terminal.done).toEqual({ code: 0 });
  expect(world.read('README.md')).toBe('helloworld\n');
});

test('Ctrl-] twice reaches the agent once, and nothing but a key acts', async () => {
  const world = await warmWorld();
  const script = String.raw`${OBJECT}; stty raw -echo; printf 'ready\035r'; head -c 12 > typed`;
  const terminal = openAgent(world, script);
  await terminal.shows('ready');
  terminal.type(KITTY_RECALL);
  await terminal.shows('r release for good');
  terminal.type(KEYS.recall);
  await terminal.shows('ready');
  terminal.type(KEYS.recall);
  await terminal.shows('r release for good');
  terminal.paste('r');
  terminal.type(`rr${KEYS.recall}`);
  await terminal.shows('ready');
  terminal.type('a\x1drbc');
  await terminal.done;
  expect(world.read('typed')).toBe(`${KITTY_RECALL}a\x1drbc`);
  expect(await world.person.list()).toMatchObject([{ state: 'held' }]);
});

test('a question that comes while the inbox is open waits its turn, and its prompt leads back there', async () => {
  const world = await warmWorld();
  await prepareWait(world);
  const terminal = openAgent(world, `${OBJECT}; echo ready; ${AWAIT_TEST}; agency-hold clarify Which? > answer`);
  await terminal.shows('ready');
  terminal.type(KEYS.recall);
  await terminal.shows('too soon');
  signalAgent(world);
  await expect.poll(() => terminal.bells).toBe(1);
  await terminal.shows(/2 waiting.*│ too soon/s);
  await leave(terminal);
  await terminal.shows(/the work waits for you.*Which\?/s);
  terminal.type(KEYS.recall);
  await press(terminal, 'a answer');
  await terminal.answer('that one');
  expect(await terminal.done).toEqual({ code: 0 });
  expect(world.read('answer')).toBe('that one\n');
  expect(terminal.isAlternate()).toBe(false);
});

test("the window's title follows the newest move, and then offers a line until the agent has heard", async () => {
  const world = await warmWorld();
  const script = String.raw`printf '\e]2;mine\a\e[?1049h'; ${OBJECT}; read; agency-hold decline --approach; read
    agency-hold list; read`;
  const terminal = openAgent(world, script);
  terminal.emulator.options.windowOptions = { pushTitle: true, popTitle: true };
  const titles = [];
  terminal.emulator.onTitleChange((text) => titles.push(text));
  // On a busy machine, the offer may replace a title before the test has looked at it.
  async function becomes(wanted) {
    await expect.poll(() => titles).toContainEqual(expect.stringMatching(wanted));
    titles.splice(0, titles.findIndex((title) => wanted.test(title)) + 1);
  }
  await becomes(/objects.*Ctrl-\]/);
  terminal.type(KEYS.enter);
  await becomes(/declines one approach/);
  await world.person.uphold((await world.person.inbox())[1].id);
  await becomes(/objects/);
  await world.person.release();
  await becomes(/has not been told yet/);
  terminal.type(KEYS.enter);
  await becomes(/^mine$/);
  expect(terminal.bells).toBe(2);
});

test('an agent hears of the release of a hold that it ran into, once, and only while that lasts', async () => {
  const world = await warmWorld();
  await world.person.hold(PUSH);
  const agent = await startPuppet(world);
  const news = async () => (await agent.do('agency-hold list')).stderr;
  await world.person.release(undefined, { once: true });
  expect(await news()).toBe('');
  await world.person.uphold();
  await agent.do(PUSH);
  await world.person.release(undefined, { once: true });
  await world.person.uphold();
  expect(await news()).toBe('');
  await world.person.release(undefined, { once: true });
  expect(await news()).toMatch(/released hold \w+ for one action: "git push origin main"/);
  expect(await news()).toBe('');
});
