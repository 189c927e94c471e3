// `agency-hold run`: this process stands in for the agent, with its terminal, signals and exit.

import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { callerContext } from '../client/connection.ts';
import { exitAs, RELAYED_SIGNALS } from '../platform/exit.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { say } from '../ui/say.ts';
import { canDraw, hasTerminal } from '../ui/terminal/foreground.ts';
import type { Ending, Program } from './agent.ts';
import { spawnChild } from './child-agent.ts';
import { type ConclusionOptions, conclude } from './conclusion.ts';
import { inheritedStdio, type Stdio } from './descriptors.ts';
import { type Frontend, streamFrontend } from './frontend.ts';
import { abandon, type Launcher, type LaunchOptions, launchInstance, outcomeOf, type ReadyInstance } from './launch.ts';
import { reportEnd, reportStart } from './report.ts';

export interface RunOptions extends LaunchOptions, ConclusionOptions {
  transcript: boolean;
}

const ENDING: NodeJS.Signals[] = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'];

/** At exit Node puts back the settings that it found, even under a pager in the same pipeline. */
function leaveTerminalAsItIs(): void {
  process.once('exit', () => [0, 1, 2].forEach((fd) => void closeSync(fd)));
}

async function joinInstance(program: Program, stdio: Stdio): Promise<Ending> {
  const child = spawnChild(program, stdio);
  for (const name of RELAYED_SIGNALS) process.on(name, () => child.signal(constants.signals[name]));
  const ending = await child.ended;
  await child.dismiss();
  if (ending.failure) say(ending.failure);
  leaveTerminalAsItIs();
  return ending;
}

const askAboutBlockers: Launcher['onBlocked'] = async ({ blockers }) => {
  const { browse } = await import('../ui/screens/browse.ts');
  const choice = await browse({
    title: 'not started: earlier work in this worktree waits for you',
    exits: { n: 'start a new task beside it', q: 'quit' },
    isUnasked: true,
    only: blockers.map(({ id }) => id),
  });
  // Blockers that the inbox never listed would be asked about for ever.
  if (choice === 'unlisted') return 'last';
  return choice === 'q' ? 'quit' : choice === 'n' ? 'confirm' : 'retry';
};

const offerGrant = async (): Promise<void> => (await import('../wellness/offer.ts')).offerGrant();

async function attend(
  { plan: { link }, finish }: ReadyInstance,
  frontend: Frontend,
  atTerminal: boolean,
  options: RunOptions,
): Promise<Ending> {
  const { agent } = frontend;
  let cause: Ending | undefined;
  const passOn = (name: NodeJS.Signals): void => {
    const signal = constants.signals[name];
    // A frozen agent cannot act on a signal that asks it to end.
    if (ENDING.includes(name) && link.isFrozen) {
      cause ??= { signal };
      agent.end();
    } else agent.signal(signal);
  };
  // At a terminal, the frontend deals with a hangup.
  for (const name of RELAYED_SIGNALS) if (!atTerminal || name !== 'SIGHUP') process.on(name, passOn);
  link.listen(frontend);
  const ending = await agent.ended;
  // First, since a slow terminal must not keep a tree alive that has lost its gate.
  const finishing = finish(ending, atTerminal && !options.unattended);
  cause = (await frontend.leave(ending)) ?? cause;
  // Once the agent is gone, a signal ends the shim as it would any program.
  for (const name of ENDING) process.removeAllListeners(name);
  const [finished] = await Promise.all([finishing, agent.dismiss()]);
  reportEnd(ending, finished);
  const outcome = (await conclude(ending, finished, options)) ?? outcomeOf(ending, finished);
  if (outcome !== ending) return outcome;
  leaveTerminalAsItIs();
  return cause ?? ending;
}

export async function run(argv: string[], options: RunOptions): Promise<never> {
  const stdio = inheritedStdio();
  const atTerminal = hasTerminal();
  const instance = await launchInstance(argv, callerContext(), options, {
    beforeLaunch: options.wellness && !options.unattended ? offerGrant : undefined,
    willSummarize: atTerminal && !options.unattended,
    onWait: say,
    onBlocked: atTerminal && canDraw() && !options.unattended ? askAboutBlockers : undefined,
  });
  if ('joined' in instance && options.failOn)
    throw new Failure('not started: this would join the run that it is inside; give --fail-on to that one', EXIT.usage);
  if ('joined' in instance) exitAs(await joinInstance(instance.program, stdio));
  const start = async (): Promise<Frontend> => {
    reportStart(instance, atTerminal);
    if (!atTerminal) return streamFrontend(instance.backend.start(instance.program, instance.plan, stdio));
    const { TerminalFrontend } = await import('./terminal/frontend.ts');
    return new TerminalFrontend(instance, stdio, options.transcript ? instance.launch.transcript : undefined);
  };
  const frontend = await start().catch((error: unknown) => abandon(instance, error));
  exitAs(await attend(instance, frontend, atTerminal, options));
}
