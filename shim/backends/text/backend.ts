import { messageOf } from '../../../platform/failure.ts';
import { system } from '../../../platform/system.ts';
import { stty } from '../../../ui/terminal/outer.ts';
import type { Agent, Ending, Program } from '../../agent.ts';
import { spawnChild } from '../../child-agent.ts';
import type { Backend, InstancePlan } from '../backend.ts';
import { installStandIns } from './stand-ins.ts';

const UNSEEN = 'what a program itself writes, connects to or starts by path';

/** Starts the agent with no gate. Where the stand-ins or the daemon cannot do their part, the run ends as a fault. */
function startWithoutGate<Started extends { agent: Agent }>(
  program: Program,
  plan: InstancePlan,
  start: (program: Program) => Started,
): Started {
  const { id: instance, link } = plan;
  const standIns = installStandIns(plan, program.env);
  const started = start({ ...program, env: standIns.env });
  const { agent } = started;
  const broken = new Promise<Ending>((resolve) => {
    const fail = (what: string, error: unknown): void => {
      resolve({ fault: `${what} (${messageOf(error)})` });
      agent.end();
    };
    if (agent.pid !== undefined) {
      // An agent that is gone before the daemon hears of it has merely been quick.
      const QUICK_EXIT_MS = 100;
      link
        .insist('spawned', { instance, pid: agent.pid })
        .catch((error: unknown) =>
          setTimeout(() => fail('the daemon could not follow the agent', error), QUICK_EXIT_MS),
        );
    }
    link.listen({
      update({ programs }) {
        try {
          standIns.add(programs);
          // A daemon that misses this sends the programs again when the shim attaches to it.
          link.request('covered', { instance, programs }).catch(() => {});
        } catch (error) {
          fail('a stand-in for a held program could not be written', error);
        }
      },
    });
  });
  agent.ended = Promise.race([broken, agent.ended]);
  return started;
}

export const textBackend: Backend = {
  hasGate: false,
  // Throws where no process can be looked at, and so none could be stopped.
  require: () => void system.readProcess(process.pid),
  describe: () =>
    `${system.supportsGate ? '' : 'this system has no kernel gate, so '}text checks only, weaker than the gate (they miss ${UNSEEN})`,
  start: (program, instance, stdio) =>
    startWithoutGate(program, instance, (final) => ({ agent: spawnChild(final, stdio) })).agent,
  startOnPty: (program, instance, _stdio, Ptys, size) =>
    startWithoutGate(program, instance, (final) => {
      // The settings must be in place before the agent reads them, and node-pty can only give its own.
      const script = 'PATH=/bin:/usr/bin:$PATH stty "$0" 2>/dev/null; exec "$@"';
      const argv = ['sh', '-c', script, stty(1, '-g'), final.path, ...final.argv.slice(1)];
      return Ptys.fork({ ...final, path: '/bin/sh', argv }, size);
    }),
};
