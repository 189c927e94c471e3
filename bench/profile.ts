// Where the time of supervised work goes: what the gate traps and asks, and the processor time of the gate and the daemon.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Stage } from './stage.ts';

/** As strace prints them: the gate taking a call, and the start of a frame that waits for the daemon's answer. */
const TRAPPED = /SECCOMP_IOCTL_NOTIF_RECV/g;
const QUESTION = /\\0\\0(exec|file|connect|listener|socket|changing)\\0/g;

/** The processor time that the threads of a process have had, in milliseconds. */
function processorMs(pid: number): number {
  const ofThread = (id: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'latin1'), 10) / 1e6;
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0);
}

async function countCalls(stage: Stage, gate: number, work: () => unknown): Promise<string> {
  const log = join(stage.root, 'gate.trace');
  const calls = 'trace=ioctl,write,writev,sendto,sendmsg';
  const strace = spawn('strace', ['-f', '-s', '1000000', '-e', calls, '-o', log, '-p', String(gate)]);
  const closed = once(strace, 'close');
  // Its first line says that it has attached, or why it could not.
  await Promise.race([once(strace.stderr, 'data'), closed]);
  await work();
  strace.kill('SIGINT');
  await closed;
  const trace = readFileSync(log, 'latin1');
  const [trapped, questions] = [TRAPPED, QUESTION].map((pattern) => [...trace.matchAll(pattern)].length);
  if (!trapped) return 'no calls counted, since strace may not attach to the gate';
  return `${trapped} trapped calls and ${questions} questions to the daemon`;
}

/** Does one round of the work twice more: once to time the gate and the daemon, and once to count. */
export async function profile(stage: Stage, gate: number, work: () => unknown): Promise<string> {
  const pids = [gate, stage.daemonPid()];
  const before = pids.map(processorMs);
  await work();
  const [inGate, inDaemon] = pids.map((pid, n) => (processorMs(pid) - (before[n] ?? Number.NaN)).toFixed(1));
  return `${await countCalls(stage, gate, work)}; ${inGate} ms in the gate and ${inDaemon} ms in the daemon`;
}
