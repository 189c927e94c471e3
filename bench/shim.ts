// What `run` costs: its start, output through its PTY, and its memory while the terminal is slow.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from 'node-pty';
import { distFile } from '../daemon/paths.ts';

const OUTPUT_BYTES = 100e6;
const LINE = 'src/module/file.test.ts \x1b[32mpassed\x1b[0m in 12 ms, with a line of ordinary length\n';
const START_ROUNDS = 31;
const OUTPUT_ROUNDS = 5;
const SLOW_SECONDS = 10;

const cwd = mkdtempSync(join(tmpdir(), 'ah-bench-'));
const env = { PATH: process.env.PATH, HOME: cwd, TERM: 'xterm-256color', AGENCY_HOLD_HOME: join(cwd, 'state') };
const CLI = distFile('agency-hold.cjs');
const RUN = [CLI, 'run', '--'];

function piped(args: string[]): void {
  execFileSync(process.execPath, args, { cwd, env });
}

function atTerminal(program: string, args: string[]): Promise<void> {
  const terminal = spawn(program, args, { cwd, env, encoding: null });
  terminal.onData(() => {});
  return new Promise((resolve, reject) => {
    terminal.onExit(({ exitCode, signal }) => (exitCode || signal ? reject(new Error(`${args} failed`)) : resolve()));
  });
}

async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function compare(name: string, rounds: number, ours: () => unknown, theirs: () => unknown): Promise<void> {
  const pairs: [number, number][] = [];
  for (let round = 0; round < rounds; round++) pairs.push([await timed(ours), await timed(theirs)]);
  const [a, b] = ([0, 1] as const).map((side) => median(pairs.map((pair) => pair[side])).toFixed(0));
  console.log(`${name}: ${median(pairs.map(([mine, other]) => mine / other)).toFixed(2)}× (${a} ms, ${b} ms)`);
}

async function slowReader(): Promise<void> {
  const terminal = spawn(process.execPath, [...RUN, 'yes', LINE], { cwd, env, encoding: null });
  const ended = new Promise((resolve) => terminal.onExit(resolve));
  terminal.onData(() => {
    terminal.pause();
    setTimeout(() => terminal.resume(), 10);
  });
  const sizes: number[] = [];
  for (let second = 0; second < SLOW_SECONDS; second++) {
    await sleep(1000);
    sizes.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${terminal.pid}/status`, 'latin1'))?.[1]) >> 10);
  }
  terminal.kill('SIGTERM');
  await ended;
  console.log(`the shim's memory each second, with endless output and a slow reader: ${sizes.join(' ')} MB`);
}

try {
  writeFileSync(join(cwd, 'output'), Buffer.alloc(OUTPUT_BYTES, LINE));
  piped([...RUN, 'true']);
  await compare(
    'run -- true, to node -e 0',
    START_ROUNDS,
    () => piped([...RUN, 'true']),
    () => piped(['-e', '0']),
  );
  await compare(
    'the same at a terminal',
    START_ROUNDS,
    () => atTerminal(process.execPath, [...RUN, 'true']),
    () => atTerminal(process.execPath, ['-e', '0']),
  );
  await compare(
    '100 MB through the PTY, recorded, to script',
    OUTPUT_ROUNDS,
    () => atTerminal(process.execPath, [...RUN, 'cat', 'output']),
    () => atTerminal('script', ['-qec', 'cat output', 'typescript']),
  );
  await slowReader();
} finally {
  piped([CLI, 'daemon', 'stop']);
  rmSync(cwd, { recursive: true, force: true });
}
