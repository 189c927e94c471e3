import { closeSync } from 'node:fs';
import { callerContext } from '../client/connection.ts';
import type { Launch } from '../client/protocol.ts';
import { INSTRUCTIONS_VERSION, readInstructions } from '../hosts/instructions.ts';
import { checkLaunch, detectHost, type PreparedLaunch, prepareLaunch } from '../hosts/launch.ts';
import { EXIT, Failure, isFailure, messageOf } from '../platform/failure.ts';
import { shortId } from '../platform/short-id.ts';
import type { Ending, Program } from './agent.ts';
import { requireGate, spawnGate } from './backends/gate/gated-agent.ts';
import { spawnChild } from './child-agent.ts';
import type { DaemonLink } from './daemon-link.ts';
import { inheritedStdio, type Stdio } from './descriptors.ts';
import { agentEnvironment } from './environment.ts';
import { findProgram } from './find-program.ts';
import { finish, report } from './finish.ts';
import { requestLaunch } from './launch.ts';
import { say } from './say.ts';
import { canDraw, hasTerminal, type Seat, streamSeat } from './seat.ts';
import { exitAs, relaySignals, stopRelaying } from './signals.ts';

export interface RunOptions {
  task?: string;
  from?: string;
  unattended?: boolean;
  effects: boolean;
  enforce: 'gate' | 'text';
  instructions?: string;
  transcript: boolean;
  wellness?: boolean;
}

interface Run {
  options: RunOptions;
  launch: Extract<Launch, { outcome: 'launched' }>;
  link: DaemonLink;
  stdio: Stdio;
  atTerminal: boolean;
}

function announce({ options, launch, atTerminal }: Run, prepared: PreparedLaunch): void {
  const { instance, holds } = launch;
  const isText = options.enforce === 'text';
  if (atTerminal || instance.host || isText || !options.effects) {
    const gate = options.effects ? 'commands, files and connections' : 'commands only, not files or connections';
    const how = isText ? 'text checks only, weaker than the gate' : `the gate checks ${gate}`;
    const count = `${holds.length || 'no'} hold${holds.length === 1 ? '' : 's'}`;
    const given = prepared.enforced.length > 0 ? `; ${instance.host} has ${prepared.enforced.join(', ')}` : '';
    say(`${shortId(instance.id)}: ${how}; ${count}${given}`);
  }
  for (const warning of [...launch.warnings, ...prepared.warnings]) say(warning);
}

async function seatAgent({ options, launch, link, stdio, atTerminal }: Run, program: Program): Promise<Seat> {
  const instance = launch.instance.id;
  const transcript = options.transcript ? launch.transcript : undefined;
  const terminal = atTerminal ? await import('./terminal/terminal-seat.ts') : undefined;
  if (options.enforce === 'text') {
    const { startWithoutGate } = await import('./backends/text/start.ts');
    return startWithoutGate(link, { instance, programs: launch.programs }, program, (final) =>
      terminal ? terminal.seatWithoutGate(final, link, transcript) : streamSeat(spawnChild(final, stdio)),
    );
  }
  const plan = { ...program, home: link.home, instance, effects: options.effects, onDaemonLost: () => link.recover() };
  return terminal ? terminal.seatUnderGate(plan, stdio, link, transcript) : streamSeat(spawnGate(plan, stdio));
}

async function supervise({ launch, link, atTerminal }: Run, seat: Seat): Promise<Ending> {
  const { agent } = seat;
  let cause: Ending | undefined;
  const endFrozen = (signal: number): void => {
    cause ??= { signal };
    agent.end();
  };
  relaySignals(agent, () => link.isFrozen, endFrozen, atTerminal ? ['SIGHUP'] : []);
  link.listen(seat);
  const ending = await agent.ended;
  // First, since a slow terminal must not keep a tree alive that has lost its gate.
  const finishing = finish(link, launch.instance.id, ending);
  cause = (await seat.leave(ending)) ?? cause;
  stopRelaying();
  const [finished] = await Promise.all([finishing, agent.dismiss()]);
  const result = report(ending, finished);
  if (result === ending) leaveTerminalAsItIs();
  return result === ending ? (cause ?? ending) : result;
}

/** At exit Node puts back the settings that it found, even under a pager in the same pipeline. */
function leaveTerminalAsItIs(): void {
  process.once('exit', () => [0, 1, 2].forEach((fd) => void closeSync(fd)));
}

async function joinInstance(program: Program, stdio: Stdio): Promise<Ending> {
  const child = spawnChild(program, stdio);
  relaySignals(child, () => false, child.end, []);
  const ending = await child.ended;
  await child.dismiss();
  if (ending.failure) say(ending.failure);
  leaveTerminalAsItIs();
  return ending;
}

export async function run(argv: string[], options: RunOptions): Promise<never> {
  const stdio = inheritedStdio();
  if (argv[0] === undefined) throw new Failure('name the agent to run, as in `agency-hold run -- claude`', EXIT.usage);
  if (options.task === '') throw new Failure('--task needs a name; give one, or leave the option out', EXIT.usage);
  const { cwd, env } = callerContext();
  const path = findProgram(argv[0], env.PATH);
  const { task, from, unattended, enforce, instructions: instructionsFile } = options;
  const text = readInstructions(instructionsFile, cwd);
  const host = detectHost(argv, path);
  if (host) checkLaunch(host, argv);
  if (enforce === 'gate') requireGate();

  const atTerminal = hasTerminal();
  const effects = options.effects && enforce === 'gate';
  const instructions = instructionsFile === undefined ? INSTRUCTIONS_VERSION : 'own';
  const wellness = options.wellness ? await import('../wellness/offer.ts') : undefined;
  const grant = await wellness?.offerGrant({ unattended });
  const params = {
    cwd,
    env,
    argv,
    path,
    host,
    task,
    from,
    unattended,
    enforce,
    effects,
    instructions,
    ...(grant && { grant, prompts: wellness?.PROMPT_VERSIONS }),
  };
  const { launch, link } = await requestLaunch(params, atTerminal && canDraw() && !unattended);
  if (launch.outcome === 'joined') exitAs(await joinInstance({ path, argv, env }, stdio));

  const thisRun: Run = { options, launch, link, stdio, atTerminal };
  const { home } = link;
  const instance = launch.instance.id;
  let prepared: PreparedLaunch | undefined;
  let seat: Seat;
  try {
    const { handover } = launch;
    const given = { env: agentEnvironment(env, home, instance), instructions: text, handover, wellness: !!grant };
    prepared = await prepareLaunch({ host, argv, path, cwd, home, instance, enforce, ...given });
    announce(thisRun, prepared);
    seat = await seatAgent(thisRun, { path: prepared.path, argv: prepared.argv, env: prepared.env });
  } catch (error) {
    const known = isFailure(error);
    const failure = known ? error.message : `the agent was not started: ${messageOf(error).split('\n')[0]}`;
    const ending = { code: known ? error.exit : EXIT.failed, failure };
    prepared?.cleanup();
    exitAs(report(ending, await finish(link, instance, ending)));
  }
  const ending = await supervise(thisRun, seat);
  prepared.cleanup();
  exitAs(ending);
}
