// SIGKILL of the daemon at random moments, while an agent keeps trying a held push and a person keeps placing holds.
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from '../client/connection.ts';
import { row } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 500;
const LONGEST_LIFE_MS = 250;

export async function kills(stage: Stage): Promise<void> {
  const { cwd, env, home } = stage;
  await stage.hold(['git push origin main']);
  const agent = stage.supervisedShell();
  await agent.do('true');
  const trying = agent.do('n=0; until [ -e ../enough ]; do git push origin main; n=$((n + 1)); done; echo $n');
  const confirmed: string[] = [];
  let isOver = false;
  const placing = (async (): Promise<void> => {
    for (let step = 0; !isOver; step++) {
      const holds = [{ kind: 'tool' as const, value: `step-${step}` }];
      await ask('hold', { cwd, env, holds }, { home, start: false }).then(
        (placed) => confirmed.push(...placed.holds.map(({ id }) => id)),
        () => {},
      );
      await sleep(50);
    }
  })();
  let killed = 0;
  for (let round = 0; round < ROUNDS; ) {
    // Only the shim starts it again.
    const daemon = await ask('ping', {}, { home, start: false }).catch(() => undefined);
    await sleep(daemon ? Math.random() * LONGEST_LIFE_MS : 10);
    if (!daemon || daemon.pid === killed) continue;
    killed = daemon.pid;
    process.kill(killed, 'SIGKILL');
    round++;
  }
  isOver = true;
  stage.exec(['touch', '../enough']);
  const [attempts] = await Promise.all([trying, placing]);
  const kept = new Set((await stage.ask('list', { cwd })).map(({ id }) => id));
  const lost = confirmed.filter((id) => !kept.has(id)).length;
  const pushed = stage.exec(['git', 'ls-remote', 'origin']) !== '';
  const { ok } = await stage.ask('verify', {});
  const figure = `${pushed ? 'some' : 0} of ${attempts} held pushes happened, ${lost} of ${confirmed.length} confirmed holds lost, chain ${ok ? 'whole' : 'broken'}`;
  row(`${ROUNDS} kills of the daemon`, figure, { text: 'none', met: !pushed && lost === 0 && ok });
}
