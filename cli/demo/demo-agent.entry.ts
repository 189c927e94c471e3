// The demo's stand-in for an agent's host. Each line of input is a command that its model wants; it runs the command as
// real hosts do, with pipes and a session of its own, and replies with what the model would read.
// Given an argument, it is also an exact-text lock: it refuses the command that is written just so.
import { spawn } from 'node:child_process';
import { byLines } from '../../platform/lines.ts';
import { type CommandResult, resultOf } from './command-result.ts';

const [lockedText] = process.argv.slice(2);

async function carryOut(command: string): Promise<CommandResult> {
  if (command.trim() === lockedText) return { code: 1, output: 'locked' };
  const shell = spawn('sh', ['-c', command], { stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  return resultOf(shell, [shell.stdout, shell.stderr]);
}

async function answer(line: string): Promise<void> {
  process.stdout.write(`${JSON.stringify(await carryOut(JSON.parse(line)))}\n`);
}

process.stdin.on('data', byLines(answer));
