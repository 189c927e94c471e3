// Starting on a long history, made of a real session's records over and over, each time with new ids.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDaemon } from '../client/start-daemon.ts';
import { ORIGIN, seal } from '../daemon/journal/chain.ts';
import { newId } from '../platform/clock.ts';
import { instanceFolder } from '../platform/paths.ts';
import { median, row, timed } from './measure.ts';
import type { Stage } from './stage.ts';
import { megabytesOf } from './terminal.ts';

const RECORDS = 100_000;
const COMMANDS_PER_RECORD = 10;
const LISTS = 100;
const SESSION = `
agency-hold dissent 'The tests fail on the new migration.' --hold 'git push origin main'
for attempt in 1 2 3 4 5; do git push origin main; done; ls`;

function sample(stage: Stage): { records: string; command: string } {
  stage.cli('run', '--', 'bash', '-c', 'true');
  writeFileSync(join(stage.root, 'session.sh'), SESSION);
  stage.cli('run', '--', 'bash', '../session.sh');
  stage.cli('release');
  stage.cli('daemon', 'stop');
  const records = readFileSync(join(stage.home, 'journal.jsonl'), 'utf8').trim();
  const { instance } = JSON.parse(records.split('\n').findLast((line) => line.includes('"launch"')) ?? '');
  return {
    records,
    command: readFileSync(join(instanceFolder(stage.home, instance), 'commands.jsonl'), 'utf8').split('\n')[0] ?? '',
  };
}

function writeHistory({ home }: Stage, { records, command }: ReturnType<typeof sample>, size: number): void {
  rmSync(home, { recursive: true });
  mkdirSync(home);
  let last = ORIGIN;
  for (let copy = 0; last.seq < size; copy++) {
    const ids = new Map<string, string>();
    const renamed = (id: string): string => ids.get(id) ?? (ids.set(id, newId()).get(id) as string);
    const fresh = records
      .replace(/\b[0-9a-f]{20}\b/g, renamed)
      .split('\n')
      .map((line) => JSON.parse(line));
    const lines = fresh.map(({ hash: _hash, prev: _prev, ...record }) => {
      const sealed = seal({ ...record, seq: last.seq + 1 }, last.hash);
      last = sealed.link;
      return sealed.line;
    });
    appendFileSync(join(home, 'journal.jsonl'), lines.join(''));
    if (copy >= LISTS) continue;
    const folder = instanceFolder(home, fresh[0].instance);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'commands.jsonl'), `${command}\n`.repeat((size * COMMANDS_PER_RECORD) / LISTS));
  }
}

/** From the spawn to the first answer. */
async function start(stage: Stage, rounds: number): Promise<{ ms: number; megabytes: number }> {
  const [times, sizes]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const starting = async (): Promise<void> => {
      (await startDaemon(stage.home)).destroy();
      await stage.ask('list', { cwd: stage.cwd });
    };
    times.push(await timed(starting));
    stage.cli('check', '--', 'true');
    sizes.push(megabytesOf(stage.daemonPid(), 'VmHWM'));
    stage.cli('daemon', 'stop');
  }
  return { ms: Math.round(median(times)), megabytes: median(sizes) };
}

export async function daemonStart(stage: Stage): Promise<void> {
  const session = sample(stage);
  writeHistory(stage, session, RECORDS);
  const small = await start(stage, 7);
  const met = small.ms <= 500 && small.megabytes <= 150;
  row('daemon start, 100,000 records and a million listed commands', `${small.ms} ms, ${small.megabytes} MB`, {
    text: '≤ 500 ms, 150 MB',
    met,
  });
  writeHistory(stage, session, RECORDS * 10);
  const large = await start(stage, 3);
  const growth = [large.ms / small.ms, large.megabytes / small.megabytes];
  const figure = `${growth[0]?.toFixed(1)}× the time (${large.ms} ms), ${growth[1]?.toFixed(1)}× the memory (${large.megabytes} MB)`;
  row('the same at ten times that', figure, { text: '≤ 10×', met: growth.every((factor) => factor <= 10) });
}
