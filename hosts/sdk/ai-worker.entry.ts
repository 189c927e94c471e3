// The agent of an instance whose loop runs elsewhere. Moves must come from inside, and commands must start there.

import { spawn } from 'node:child_process';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { moverContext } from '../../client/connection.ts';
import { messageOf } from '../../platform/failure.ts';
import { findProgram } from '../../platform/files.ts';
import { byLines } from '../../platform/lines.ts';
import { orElse } from '../../platform/system/facts.ts';
import { currentLink } from '../agent-link.ts';
import { textFrom } from '../tool.ts';
import { toolsFor } from '../tools.ts';
import type { CommandResult, Job, JobReply, Order } from './worker-protocol.ts';

const KEPT_OUTPUT = 64 * 1024;
/** A job left in the background keeps the pipes open, so the wait for the last output is short. */
const LAST_OUTPUT_MS = 200;

const SHELL = findProgram('bash', process.env.PATH) ?? '/bin/sh';
const running = new Map<number, AbortController>();

function runCommand(command: string, cwd: string | undefined, signal: AbortSignal): Promise<CommandResult> {
  const child = spawn(SHELL, ['-c', command], { cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const { pid } = child;
  signal.addEventListener('abort', () => pid && orElse(false, () => process.kill(-pid, 'SIGKILL')));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
    });
  }
  return new Promise((resolve, reject) => {
    const finish = (): void => resolve({ exitCode: child.exitCode, signal: child.signalCode ?? undefined, output });
    child.on('error', (error) =>
      reject(new Error(`cannot start ${SHELL} in ${cwd ?? 'its folder'}: ${error.message}`)),
    );
    child.on('close', finish).on('exit', () => setTimeout(() => yieldTurn().then(finish), LAST_OUTPUT_MS));
  });
}

async function carryOut(job: Job, signal: AbortSignal): Promise<unknown> {
  if ('command' in job) return runCommand(job.command, job.cwd, signal);
  const link = currentLink();
  const tool = toolsFor({ wellness: true }).find(({ name }) => name === job.tool);
  if (!link || !tool) throw new Error(`${job.tool} was not made: the instance is not known here`);
  return textFrom(tool, job.input, { link, ...moverContext(), signal });
}

async function obey(line: string): Promise<void> {
  const order: Order = JSON.parse(line);
  const { id } = order;
  if ('cancel' in order) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  const reply: JobReply = await carryOut(order, controller.signal).then(
    (result) => ({ id, result }),
    (error: unknown) => ({ id, error: messageOf(error) }),
  );
  running.delete(id);
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}

process.stdin.on('data', byLines(obey)).on('end', () => process.exit());
