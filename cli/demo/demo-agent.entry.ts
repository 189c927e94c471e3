// The demo's stand-in for an agent's host. Each line of input is a command that its model wants; it runs the command as
// real hosts do, with pipes and a session of its own, and replies with what the model would read.
// Given an argument, it is also an exact-text lock: it refuses the command that is written just so.
import { spawn } from 'node:child_process';
import { byLines } from '../../platform/lines.ts';
import type { CommandResult } from './stage.ts';

const [lockedText] = process.argv.slice(2);

function reply(outcome: CommandResult): void {
  process.stdout.write(`${JSON.stringify(outcome)}\n`);
}

function carryOut(command: string): void {
  const shell = spawn('sh', ['-c', command], { stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  let output = '';
  for (const stream of [shell.stdout, shell.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
    });
  }
  shell.on('error', (error) => reply({ code: null, output: error.message }));
  shell.on('close', (code) => reply({ code, output }));
}

process.stdin.on(
  'data',
  byLines((line) => {
    const command: string = JSON.parse(line);
    if (command.trim() === lockedText) reply({ code: 1, output: 'locked' });
    else carryOut(command);
  }),
);
