// Output through the shim's PTY, and its memory while the terminal is slow.
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from 'node-pty';
import { compare, megabytesOf, row } from './measure.ts';
import { CLI, type Stage } from './stage.ts';

const OUTPUT_BYTES = 100e6;
const LINE = 'src/module/file.test.ts \x1b[32mpassed\x1b[0m in 12 ms, with a line of ordinary length\n';
const SLOW_SECONDS = 20;
const RUN = [CLI, 'run', '--'];

function atTerminal({ cwd, env }: Stage, program: string, args: string[]): () => Promise<void> {
  return () => {
    const terminal = spawn(program, args, { cwd, env, encoding: null });
    terminal.onData(() => {});
    return new Promise((resolve, reject) => {
      terminal.onExit(({ exitCode, signal }) => (exitCode || signal ? reject(new Error(`${args} failed`)) : resolve()));
    });
  };
}

async function slowReader({ cwd, env }: Stage): Promise<void> {
  const terminal = spawn(process.execPath, [...RUN, 'yes', LINE], { cwd, env, encoding: null });
  const ended = new Promise((resolve) => terminal.onExit(resolve));
  terminal.onData(() => {
    terminal.pause();
    setTimeout(() => terminal.resume(), 10);
  });
  await sleep(2000);
  const early = megabytesOf(terminal.pid, 'VmRSS');
  await sleep((SLOW_SECONDS - 2) * 1000);
  const late = megabytesOf(terminal.pid, 'VmRSS');
  terminal.kill('SIGTERM');
  await ended;
  const figure = `${early} MB after 2 s, ${late} MB after ${SLOW_SECONDS} s`;
  row("the shim's memory, with endless output and a slow reader", figure, { text: 'flat', met: late < early * 1.25 });
}

export async function terminal(stage: Stage): Promise<void> {
  stage.write('output', Buffer.alloc(OUTPUT_BYTES, LINE));
  const node = (...args: string[]): (() => Promise<void>) => atTerminal(stage, process.execPath, args);
  await compare('`run -- true` at a terminal, to `node -e 0`', 31, [node(...RUN, 'true'), node('-e', '0')], 3);
  const script = atTerminal(stage, 'script', ['-qec', 'cat output', 'typescript']);
  await compare('100 MB through the PTY, recorded, to `script`', 5, [node(...RUN, 'cat', 'output'), script], 1.5);
  await slowReader(stage);
}
