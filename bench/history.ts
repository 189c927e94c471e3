// A long history, made of a real day's records over and over, each time with new ids.
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ORIGIN, seal } from '../daemon/journal/chain.ts';
import { newId } from '../platform/clock.ts';
import { instanceFolder } from '../platform/paths.ts';
import type { Stage } from './stage.ts';

const LISTS = 100;
const COMMANDS_PER_LIST = 2000;
const OBJECTING = `
agency-hold dissent 'The tests fail on the new migration.' --hold 'git push origin main'
for attempt in 1 2 3 4 5; do git push origin main; done; ls`;
const ARCHIVING = `rm .env; agency-hold archive 'The migration is done.'`;

async function run(stage: Stage, script: string): Promise<void> {
  stage.write('../agent.sh', script);
  await stage.attempt(['agency-hold', 'run', '--', 'bash', '../agent.sh']);
}

async function liveADay(stage: Stage): Promise<void> {
  stage.write('.env', '');
  await run(stage, 'true');
  await run(stage, OBJECTING);
  stage.cli('release');
  stage.cli('hold', '--path', '.env');
  await run(stage, ARCHIVING);
  stage.cli('release');
}

export async function writeHistory(stage: Stage, size: number): Promise<void> {
  await liveADay(stage);
  repeatJournal(stage, (_, records) => records < size);
}

/** Each is of an instance of its own, and has an open hold. */
export async function writeObjections(stage: Stage, count: number): Promise<void> {
  await run(stage, `agency-hold dissent 'The tests fail.' --hold 'git push origin main'; ls`);
  repeatJournal(stage, (copies) => copies < count);
}

/** Replaces the state folder. The first instances have lists of their commands. */
function repeatJournal(stage: Stage, goesOn: (copies: number, records: number) => boolean): void {
  const { home } = stage;
  stage.cli('daemon', 'stop');
  const day = readFileSync(join(home, 'journal.jsonl'), 'utf8')
    .replace(/,"prev":.*/g, '}')
    .trim();
  const { instance } = JSON.parse(day.split('\n').findLast((line) => line.includes('"launch"')) as string);
  const [command] = readFileSync(join(instanceFolder(home, instance), 'commands.jsonl'), 'utf8').split('\n');
  rmSync(home, { recursive: true });
  mkdirSync(home, { mode: 0o700 });
  let last = ORIGIN;
  for (let copy = 0; goesOn(copy, last.seq); copy++) {
    const ids = new Map<string, string>();
    const renamed = (id: string): string => ids.get(id) ?? (ids.set(id, newId()).get(id) as string);
    const records = day.replace(/(?<=")[0-9a-f]{20}(?=")/g, renamed).split('\n');
    const lines = records.map((line) => {
      const sealed = seal(Object.assign(JSON.parse(line), { seq: last.seq + 1 }), last.hash);
      last = sealed.link;
      return sealed.line;
    });
    appendFileSync(join(home, 'journal.jsonl'), lines.join(''));
    if (copy >= LISTS) continue;
    const folder = instanceFolder(home, renamed(instance));
    stage.write(join(folder, 'commands.jsonl'), `${command}\n`.repeat(COMMANDS_PER_LIST));
  }
}
