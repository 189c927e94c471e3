import { callerContext, connect } from '../daemon/client.ts';
import { EXIT, Failure, messageOf } from '../daemon/failure.ts';
import { type Ending, spawnChild } from './agent.ts';
import { DaemonLink } from './daemon-link.ts';
import { inheritedStdio } from './descriptors.ts';
import { agentEnvironment } from './environment.ts';
import { findProgram } from './find-program.ts';
import { finish, report } from './finish.ts';
import { requireGate, spawnGate } from './gated-agent.ts';
import { say } from './say.ts';
import { streamSeat } from './seat.ts';
import { exitAs, relaySignals } from './signals.ts';

export interface RunOptions {
  task?: string;
  from?: string;
  unattended?: boolean;
  effects: boolean;
  enforce: 'gate' | 'text';
  instructions?: string;
  transcript: boolean;
}

export async function run(argv: string[], options: RunOptions): Promise<never> {
  const stdio = inheritedStdio();
  if (argv[0] === undefined) throw new Failure('name the agent to run, as in `agency-hold run -- claude`', EXIT.usage);
  const { cwd, env } = callerContext();
  const path = findProgram(argv[0], env.PATH);
  requireGate();
  const link = new DaemonLink(await connect());
  const { task, from, unattended, effects } = options;
  const launch = await link
    .request('launch', { cwd, env, argv, path, task, from, unattended, enforce: 'gate', effects })
    .catch((error: unknown) => {
      link.close();
      throw error;
    });
  if (launch.outcome !== 'launched') link.close();
  if (launch.outcome === 'refused') throw new Failure(launch.message, EXIT.refused);
  if (launch.outcome === 'joined') {
    const child = spawnChild({ path, argv, env }, stdio);
    relaySignals(child, () => false, child.end);
    exitAs(await child.ended);
  }
  const instance = launch.instance.id;
  link.keepAttached(instance);
  launch.warnings.forEach(say);
  const { home } = link;
  const agent = spawnGate(
    {
      path,
      argv,
      env: agentEnvironment(env, home, instance),
      home,
      instance,
      effects,
      onDaemonLost: () => link.recover(),
    },
    stdio,
  );
  relaySignals(agent, () => link.isFrozen, agent.end);
  link.listen(streamSeat(agent));
  const ending: Ending = await agent.ended;
  const finished = await finish(link, instance, ending);
  await agent.dismiss().catch(messageOf);
  exitAs(report(ending, finished));
}
