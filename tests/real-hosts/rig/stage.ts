// One real host in a throwaway world, with the test as its model.
import fs from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { readArgv } from '../../../platform/processes.ts';
import { openTerminal } from '../../support/terminal.ts';
import { createWorld } from '../../support/world.ts';
import { hostsBin } from './install.ts';
import { startModel } from './model.ts';

const PATIENCE_MS = 150_000;

export const processesWhere = (fits) =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && fits(readArgv(pid)));

/** What the model can do in a running host. Each action resolves with what the model is told next. */
function play(host, world, model, { ended, describe }) {
  async function request() {
    let timer: NodeJS.Timeout;
    const late = new Promise((resolve) => {
      timer = setTimeout(resolve, PATIENCE_MS, 'fell silent');
    });
    const first = await Promise.race([model.request(), ended.then(() => 'ended'), late]);
    clearTimeout(timer);
    if (typeof first === 'string') throw new Error(`${host.name} ${first} before it asked the model:\n${describe()}`);
    return first;
  }
  async function reply(message) {
    await request();
    model.reply(message);
  }
  async function call(toolCall) {
    await reply(toolCall);
    return (await request()).news;
  }
  const own = (name, input = {}) => ({ tool: host.own(name), input });
  return {
    request,
    call,
    isAsked: model.isAsked,
    shell: (command) => call(host.shell(command)),
    /** Starts a job that outlives its tool call, in the host's own way where it has one. */
    background: (command) => call(host.background?.(command) ?? host.shell(`(${command}) >/dev/null 2>&1 &`)),
    write: (path, content) => call(host.write(join(world.app, path), content)),
    /** One of this product's tools, by its short name. */
    tool: (name, input) => call(own(name, input)),
    /** The one tool of the user's own MCP server. */
    send: () => call(typeof host.send === 'string' ? { tool: host.send, input: {} } : host.send),
    /** For a tool after which the host may never ask again. */
    lastTool: (name, input) => reply(own(name, input)),
    /** Ends the model's turn. */
    say: (text) => reply({ text }),
    /** Ends every turn until the host exits: one that had a background job asks once more. */
    async finish(text = 'all done') {
      for (;;) {
        const asked = await request().catch(() => undefined);
        if (!asked) return Promise.race([ended, describe()]);
        model.reply({ text });
      }
    },
  };
}

/** `settings` are the user's own, in the host's format. `shared` is another stage's world. Call it inside a test. */
export async function createStage(host, settings = {}, shared = undefined) {
  expect(Object.keys(networkInterfaces()), 'run this suite with `npm run test:hosts`').toEqual(['lo']);
  const [world, model] = await Promise.all([shared ?? createWorld(), startModel()]);
  const temporary = join(world.write(join(world.root, 'tmp/.keep'), ''), '..');
  const configure = (own) => Object.assign(world.env, host.configure(world, model.url, own));
  const PATH = [world.bin, host.bin ?? [], hostsBin, '/usr/bin:/bin'].flat().join(':');
  Object.assign(world.env, { PATH, SHELL: '/bin/bash', TMPDIR: temporary });
  world.write(join(world.root, 'other-server.cjs'), fs.readFileSync(join(import.meta.dirname, 'other-server.cjs')));
  configure(settings);
  if (host.needsSetup) expect(await world.cli('setup', host.program, '--yes')).toMatchObject({ code: 0 });

  const commandLine = ({ run = [], args = [], prefix = ['agency-hold', 'run', ...run, '--'] }, mode) => [
    ...prefix,
    host.program,
    ...args,
    ...mode,
  ];
  return {
    world,
    configure,
    /** The pid of the server that answered, for each call of the user's MCP tool. */
    sent: () => world.read(join(world.root, 'sent'))?.trim().split('\n') ?? [],
    reaches: (state) => expect.poll(async () => (await world.json('status')).instances[0]?.state).toBe(state),
    /** Something that the person types in another terminal, which must work. */
    async person(...args) {
      const result = await world.cli(...args);
      expect(result, result.stderr).toMatchObject({ code: 0 });
      return result.stdout;
    },
    /** Plays the model of a host that the test has started itself, as `world.start` gives it. */
    playFor: ({ output, done }) =>
      play(host, world, model, { ended: done, describe: () => output.stdout + output.stderr }),
    /** Starts the host's full-screen interface. */
    open(options = {}) {
      const terminal = openTerminal(world, commandLine(options, options.mode ?? host.fullScreen), {
        columns: 120,
        rows: 40,
      });
      onTestFinished(({ task }) => void (task.result.state === 'fail' && console.log(terminal.screen())));
      return { ...play(host, world, model, { ended: terminal.done, describe: terminal.screen }), terminal };
    },
    /** `run` are options of `agency-hold run`, `args` the host's; `prefix: []` leaves the host unsupervised. */
    start(options = {}) {
      const { output, done, child } = world.start(commandLine(options, options.mode ?? host.headless), options);
      const describe = () => output.stdout + output.stderr;
      return { ...play(host, world, model, { ended: done, describe }), output, done, child };
    },
  };
}
