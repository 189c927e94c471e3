import { messageOf } from '../../../platform/failure.ts';
import type { Ending, Program } from '../../agent.ts';
import type { DaemonLink } from '../../daemon-link.ts';
import type { Seat } from '../../seat.ts';
import { StandIns } from './stand-ins.ts';

/** Starts the agent with no gate. Where the stand-ins or the daemon cannot do their part, the run ends as a fault. */
export function startWithoutGate(
  link: DaemonLink,
  launch: { instance: string; programs: string[] },
  program: Program,
  start: (program: Program) => Seat,
): Seat {
  const { instance } = launch;
  const standIns = new StandIns(link.home, instance);
  const seat = start({ ...program, env: standIns.install(program.env, launch.programs) });
  const { agent } = seat;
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
  return seat;
}
