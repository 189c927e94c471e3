// Many instances on one daemon.
import { readdirSync } from 'node:fs';
import { atMost, median, none, row, timed } from './measure.ts';
import { type Shell, type Stage, USUAL_HOLDS } from './stage.ts';

const INSTANCES = 50;
const ATTEMPTS = 20;
const SLOW_PARSES = 5;
/** tree-sitter takes many seconds over this, so it runs into the deadline. */
const SLOW_TEXT = `cat > /dev/null <<END\n${'$a '.repeat(20_000)}\nEND\ngit status`;

async function longestWait(shell: Shell, meanwhile: Promise<unknown>): Promise<number> {
  let isOver = false;
  const ending = meanwhile.finally(() => {
    isOver = true;
  });
  const waits: number[] = [];
  // The daemon is asked about `mkdir` each time, since a hold names it.
  while (!isOver) waits.push(await timed(() => shell.do('mkdir -p .')));
  await ending;
  return Math.max(...waits) - median(waits);
}

export async function crowd(stage: Stage): Promise<void> {
  await stage.hold([...USUAL_HOLDS, 'mkdir held']);
  const shells = Array.from({ length: INSTANCES }, () => stage.supervisedShell());
  await Promise.all(shells.map((shell) => shell.do('true')));
  await Promise.all(
    shells.map((shell, n) =>
      shell.do(`for i in {1..${ATTEMPTS}}; do mkdir held leak-${n}-$i; mkdir free-${n}-$i; done; true`),
    ),
  );
  const made = (prefix: string): number => readdirSync(stage.cwd).filter((name) => name.startsWith(prefix)).length;
  const wrong = made('leak-') + INSTANCES * ATTEMPTS - made('free-');
  row(`${INSTANCES} instances at once`, `${wrong} wrong of ${INSTANCES * ATTEMPTS * 2} verdicts`, none(wrong));

  stage.write('../slow', SLOW_TEXT);
  const [slow, other] = shells as [Shell, Shell];
  const parsing = slow.do(`for i in {1..${SLOW_PARSES}}; do bash -c "$(< ../slow)" > /dev/null; done`);
  const delay = await longestWait(other, parsing);
  const work = "the longest delay to another instance's command during slow parses";
  row(work, `${delay.toFixed(0)} ms`, atMost(100, ' ms', delay));
}
