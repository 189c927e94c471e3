// The shim's side of the control socket in docs/gate-protocol.md.

import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { isatty } from 'node:tty';
import { EXIT, Failure } from '../../platform/failure.ts';
import { isProgram } from '../../platform/files.ts';
import { byLines } from '../../platform/lines.ts';
import { gateBinary } from '../../platform/paths.ts';
import { system } from '../../platform/system.ts';
import type { Agent, Ending, Program } from '../agent.ts';
import { type Stdio, withSlot } from '../descriptors.ts';
import type { Backend, InstancePlan } from './backend.ts';

const WEAKER_WAY = '`agency-hold run --enforce text` works without it, and is weaker';

function requireGate(): void {
  if (!system.supportsGate) throw new Failure(`the kernel gate needs Linux; ${WEAKER_WAY}`, EXIT.refused);
  if (isProgram(gateBinary())) return;
  throw new Failure(`the gate ${gateBinary()} is missing, so reinstall agency-hold; ${WEAKER_WAY}`, EXIT.refused);
}

/** With the `master` of a PTY, which must not reach the agent, the gate also gets the person's terminal. */
function spawnGate(program: Program, plan: InstancePlan, agentStdio: Stdio, master?: number): Agent {
  const { id, link, effects, sudo } = plan;
  // node-pty's master survives an exec, so the control socket takes its number.
  const controlFd = master ?? agentStdio.length;
  let stdio = withSlot(agentStdio, controlFd, 'pipe');
  const options = ['--home', link.home, '--instance', id, '--control-fd', String(controlFd)];
  if (master !== undefined) {
    options.push('--terminal-fd', String(stdio.length));
    stdio = [...stdio, 1];
  }
  if (!effects) options.push('--no-effects');
  if (sudo) options.push('--sudo');
  const gate = spawn(gateBinary(), ['run', ...options, '--', program.path, ...program.argv], {
    cwd: program.cwd,
    env: program.env,
    stdio,
  });
  const control = gate.stdio?.[controlFd] as Duplex | undefined;
  const send = (line: string): void => void control?.write(`${line}\n`);
  const gone = new Promise<string>((resolve) => {
    gate.on('error', (error) => resolve(`could not start (${error.message})`));
    gate.on('exit', (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with ${code}`));
  });

  const news = new EventEmitter<{ started: []; ended: [Ending] }>();
  const ended = new Promise<Ending>((resolve) => news.once('ended', resolve));
  const agent: Agent = {
    pipes: gate.stdio,
    started: new Promise((resolve) => news.once('started', resolve)),
    ended: ended.then(async (ending) =>
      !sudo || (await sudo.close()) ? ending : { fault: 'a sudo command did not end' },
    ),
    signal: (signal) => send(`signal ${signal}`),
    continue: () => send('continue'),
    end: () => send('end'),
    async dismiss() {
      send('bye');
      await gone;
    },
  };

  if (gate.pid) sudo?.serve(gate.pid, agent);

  const receive = (line: string): void => {
    const [verb, first, ...rest] = line.split(' ');
    if (verb === 'started') news.emit('started');
    else if (verb === 'stopped') agent.onStopped?.(Number(first));
    else if (verb === 'lingering') agent.onLingering?.();
    else if (verb === 'lost') link.recover();
    else if (verb === 'exited') news.emit('ended', { code: Number(first) });
    else if (verb === 'signaled') news.emit('ended', { signal: Number(first) });
    else if (verb === 'failed') news.emit('ended', { code: Number(first), failure: rest.join(' ') });
  };
  control?.on('data', byLines(receive)).on('error', () => {});
  // The gate's last line may still be unread when its exit is seen.
  const LAST_LINE_MS = 100;
  void gone.then((how) => setTimeout(() => news.emit('ended', { fault: `the gate ${how}` }), LAST_LINE_MS));
  return agent;
}

export const gateBackend: Backend = {
  hasGate: true,
  require: requireGate,
  describe: (effects) =>
    `the gate checks ${effects ? 'commands, files and connections' : 'commands only, not files or connections'}`,
  start: spawnGate,
  startOnPty(program, instance, stdio, Ptys, size) {
    const pty = Ptys.open(size);
    const streams = [pty.slave, pty.slave, isatty(2) ? pty.slave : 2];
    return { pty, agent: spawnGate(program, instance, [...streams, ...stdio.slice(streams.length)], pty.master) };
  },
};
