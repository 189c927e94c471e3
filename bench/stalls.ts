// An agent's commands while a person asks the same daemon for something big, and the daemon's memory afterwards.
import { setTimeout as sleep } from 'node:timers/promises';
import { writeHistory } from './history.ts';
import { atMost, megabytesOf, row } from './measure.ts';
import { type Shell, type Stage, USUAL_HOLDS } from './stage.ts';

const RECORDS = 100_000;
const MEGABYTE = 1 << 20;
const MOST_MEGABYTES = 150;
const SOON_MS = 5000;
const LINE = 'git status --short && cp "$source" build/out.txt | tee -a log\n';

/** The daemon is asked about `mkdir` each time, since a hold names it. Prints each command's microseconds. */
const PROBE = `until [ -e ../over ]; do
  began=\${EPOCHREALTIME/./}; mkdir -p .; took+=" $((\${EPOCHREALTIME/./} - began))"; read -t 0.005 <> ../never
done; echo $took; took=; rm ../over`;

const WORK: Record<string, string> = {
  '`log`': 'agency-hold log --json',
  '`report`': 'agency-hold report --json',
  'a 5 MB `check`': 'for i in 1 2; do agency-hold check --file ../big.sh || [ $? != 2 ]; done',
  '`log --verify`, `log --commands` and `prune`':
    'agency-hold log --verify; agency-hold log --commands --json; agency-hold prune --older-than 0s --dry-run',
  '`list --released`, `status` and `export`':
    'agency-hold list --released --json; agency-hold status; agency-hold export',
  'a `check --jsonl` of 10,000 lines': 'agency-hold check --jsonl ../lines.jsonl',
};

async function delaysDuring(stage: Stage, agent: Shell, work: string): Promise<{ mean: number; longest: number }> {
  const probing = agent.do(PROBE);
  const { code, output } = await stage.attempt(['sh', '-ec', `{ ${work}; } > /dev/null`]);
  stage.write('../over', '');
  const delays = (await probing).split(' ').map((microseconds) => Number(microseconds) / 1000);
  if (code !== 0) throw new Error(`${work} failed: ${output}`);
  return { mean: delays.reduce((sum, delay) => sum + delay) / delays.length, longest: Math.max(...delays) };
}

function writeScript(stage: Stage, name: string, megabytes: number): void {
  stage.write(`../${name}`, LINE.repeat((megabytes * MEGABYTE) / LINE.length));
}

export async function stalls(stage: Stage): Promise<void> {
  await writeHistory(stage, RECORDS);
  await stage.hold([...USUAL_HOLDS, 'mkdir held']);
  writeScript(stage, 'big.sh', 5);
  stage.write('../lines.jsonl', `${JSON.stringify({ command: LINE })}\n`.repeat(10_000));
  stage.exec(['mkfifo', '../never']);
  const agent = stage.supervisedShell();
  await delaysDuring(stage, agent, 'sleep 2');
  for (const [name, work] of Object.entries(WORK)) {
    const quiet = await delaysDuring(stage, agent, 'sleep 1');
    const { mean, longest } = await delaysDuring(stage, agent, work);
    const ratio = mean / quiet.mean;
    const times = `${mean.toFixed(1)} ms, ${quiet.mean.toFixed(1)} ms; at most ${longest.toFixed(0)} ms, ${quiet.longest.toFixed(0)} ms`;
    const figure = `${ratio.toFixed(2)}× (${times})`;
    row(`an agent's command during ${name}, to its quiet delay`, figure, atMost(2, '×', ratio));
  }
}

export async function memory(stage: Stage): Promise<void> {
  await stage.hold([...USUAL_HOLDS, 'mkdir held']);
  const agent = stage.supervisedShell();
  const hook = await stage.hookOf(agent);
  const call = (tool_name: string, tool_input: object): Promise<unknown> =>
    stage.attempt(hook, {
      input: JSON.stringify({ hook_event_name: 'PreToolUse', tool_name, tool_input, cwd: stage.cwd }),
    });
  writeScript(stage, 'big.sh', 5);
  writeScript(stage, 'long.sh', 0.1);
  await Promise.all([
    ...[1, 2, 3].map(() => stage.attempt(['agency-hold', 'check', '--file', '../big.sh'])),
    stage.attempt(['sh', '-c', 'agency-hold explain --json -- "$(cat ../long.sh)" > /dev/null']),
    call('Write', { file_path: 'big.txt', content: 'x'.repeat(40 * MEGABYTE) }),
    call('Bash', { command: LINE.repeat(MEGABYTE / LINE.length) }),
    agent.do('mkdir -p $(printf ". %.0s" {1..100000}); true'),
  ]);
  const peak = megabytesOf(stage.daemonPid(), 'VmHWM');
  await sleep(SOON_MS);
  const megabytes = megabytesOf(stage.daemonPid(), 'VmRSS');
  const figure = `${megabytes} MB (${peak} MB at the peak)`;
  row(`the daemon's memory ${SOON_MS / 1000} s after huge inputs`, figure, atMost(MOST_MEGABYTES, ' MB', megabytes));
}
