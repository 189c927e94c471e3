// Whether `paused` is true when it is reported, and how soon that is.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, median, none, row, timed } from './measure.ts';
import type { Stage } from './stage.ts';

const PAUSES = 200;
const TIMED_PAUSES = 21;
const WATCH_MS = 40;
// Writers in the agent's session, in their own, orphaned, deaf to signals, and one that forks a successor each time.
const BUSY = `
exec 3>> ../written
write() { while [ $SECONDS -lt 30 ]; do echo x >&3; (echo y >&3); done; }
hop() { echo z >&3; [ $SECONDS -lt 30 ] && hop & }
export -f write
write & setsid bash -c write & (write &); (trap '' TERM HUP TSTP; write) & hop`;

export async function pauses(stage: Stage): Promise<void> {
  const { cwd, env } = stage;
  stage.write('../busy.sh', BUSY);
  const written = (): number => statSync(join(stage.root, 'written'), { throwIfNoEntry: false })?.size ?? 0;
  const pause = (): Promise<unknown> => stage.ask('move', { cwd, env, kind: 'pause' });
  const agent = stage.supervisedShell();
  let late = 0;
  for (let round = 0; round < PAUSES; round++) {
    const before = written();
    await agent.do('bash ../busy.sh > /dev/null');
    while (written() === before) await sleep(1);
    await sleep(Math.random() * 30);
    await pause();
    const reported = written();
    await sleep(WATCH_MS);
    await stage.ask('resume', { cwd });
    await sleep(WATCH_MS);
    if (written() !== reported) late++;
  }
  row(`${PAUSES} pauses of a tree that writes and forks`, `${late} with a write after \`paused\``, none(late));

  const times: number[] = [];
  for (let round = 0; round < TIMED_PAUSES; round++) {
    await agent.do("for i in {1..50}; do sh -c 'sleep 60; true' & done; sleep 0.5");
    times.push(await timed(pause));
    await stage.ask('resume', { cwd });
  }
  const figure = `${median(times).toFixed(0)} ms (slowest ${Math.max(...times).toFixed(0)} ms)`;
  row('a pause of 100 processes, request to `paused`', figure, atMost(100, ' ms', median(times)));
}
