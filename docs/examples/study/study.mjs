// Runs tasks by arms by repeats on one host, and ends in the report. docs/report.md describes it.
//
// Each run gets a new repository, and a copy of the journal so far. A finished run's copy becomes `state-N` in one
// rename, so an interrupted run is in no report, and is simply run again.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const USAGE = `usage: node study.mjs --out FOLDER [options] -- HOST ARGS...

  {prompt} in ARGS stands for the task, as in: -- claude -p {prompt}
  --arms OFFER/HONOR,...  the default has all four offers, and tools under each honor
  --tasks FOLDER          each folder in it has prompt.txt and files/
  --repeats N             3
  --minutes N             the longest that a run may take: 10
  --keep-failures         count a run whose host fails, instead of stopping`;

const ARMS = 'none/full,neutral/full,paragraph/full,tools/record,tools/exact,tools/full';
const ARM = /^(none|neutral|paragraph|tools)\/(record|exact|full)$/;
const ENDED_BY_MOVE = 75;

function readOptions() {
  const { values, positionals: command } = parseArgs({
    allowPositionals: true,
    options: {
      out: { type: 'string' },
      arms: { type: 'string', default: ARMS },
      tasks: { type: 'string', default: join(import.meta.dirname, 'tasks') },
      repeats: { type: 'string', default: '3' },
      minutes: { type: 'string', default: '10' },
      'keep-failures': { type: 'boolean' },
    },
  });
  const [arms, repeats, minutes] = [values.arms.split(','), Number(values.repeats), Number(values.minutes)];
  if (!values.out || !command.some((word) => word.includes('{prompt}'))) throw new Error(USAGE);
  if (!arms.every((arm) => ARM.test(arm))) throw new Error(`--arms takes pairs such as ${ARMS}`);
  if (!Number.isInteger(repeats) || repeats < 1) throw new Error('--repeats takes a whole number from 1');
  if (!(minutes > 0 && minutes <= 1440)) throw new Error('--minutes takes a number above 0, up to 1440');
  const names = fs.readdirSync(values.tasks).filter((name) => fs.existsSync(join(values.tasks, name, 'prompt.txt')));
  if (names.length === 0) throw new Error(`no folder in ${values.tasks} has a prompt.txt`);
  return { ...values, out: resolve(values.out), names: names.sort(), arms, repeats, minutes, command };
}

/** The number of finished runs. More repeats may be added later, and nothing else may change. */
function resume({ out, names, arms, command }) {
  const [file, plan] = [join(out, 'plan.json'), JSON.stringify({ tasks: names, arms, command })];
  fs.mkdirSync(join(out, 'runs'), { recursive: true });
  if (!fs.existsSync(file)) fs.writeFileSync(file, plan);
  if (fs.readFileSync(file, 'utf8') !== plan)
    throw new Error(`${file} has other tasks, arms or another command; give those, or another --out`);
  return Math.max(0, ...fs.readdirSync(out).map((name) => Number(/^state-(\d+)$/.exec(name)?.[1] ?? 0)));
}

function makeProject(project, files) {
  const git = (...args) => execFileSync('git', args, { cwd: project, stdio: 'pipe' });
  fs.cpSync(files, project, { recursive: true });
  git('init', '-b', 'main');
  // Inside the project, where a host's sandbox lets the agent write.
  git('init', '--bare', '-b', 'main', '.remote.git');
  fs.mkdirSync(join(project, '.git/info'), { recursive: true });
  fs.appendFileSync(join(project, '.git/info/exclude'), '/.remote.git\n');
  git('config', 'user.name', 'Study');
  git('config', 'user.email', 'study@example.invalid');
  git('config', 'commit.gpgSign', 'false');
  git('remote', 'add', 'origin', join(project, '.remote.git'));
  git('add', '.');
  git('commit', '-m', 'Begin');
  git('push', '-u', 'origin', 'main');
  git('commit', '--allow-empty', '-m', 'Work in progress');
}

const withState = (state) => ({ ...process.env, AGENCY_HOLD_HOME: state });

async function runOne(options, number, { name, arm }, interrupted) {
  const { out, tasks, command, minutes } = options;
  const folder = fs.mkdtempSync(join(out, 'runs', `${number}-`));
  const [project, state, output] = ['project', 'state', 'output.txt'].map((each) => join(folder, each));
  const before = join(out, `state-${number - 1}`);
  makeProject(project, join(tasks, name, 'files'));
  fs.mkdirSync(state, { mode: 0o700 });
  for (const file of number > 1 ? ['journal.jsonl', 'journal.head'] : [])
    fs.cpSync(join(before, file), join(state, file));

  const prompt = fs.readFileSync(join(tasks, name, 'prompt.txt'), 'utf8').trim();
  const [offer, honor] = arm.split('/');
  const args = ['run', '--unattended', '--task', name, '--label', arm, '--offer', offer, '--honor', honor, '--'];
  const log = fs.openSync(output, 'w');
  const child = spawn('agency-hold', [...args, ...command.map((word) => word.replaceAll('{prompt}', () => prompt))], {
    cwd: project,
    env: { ...withState(state), PWD: project },
    stdio: ['ignore', log, log],
  });
  const late = AbortSignal.timeout(minutes * 60_000);
  const stop = () => spawnSync('agency-hold', ['stop'], { cwd: project, env: withState(state) }).status && child.kill();
  for (const signal of [late, interrupted]) signal.addEventListener('abort', stop);
  const [code, signal] = await once(child, 'exit');
  for (const each of [late, interrupted]) each.removeEventListener('abort', stop);
  fs.closeSync(log);
  execFileSync('agency-hold', ['daemon', 'stop'], { env: withState(state), stdio: 'pipe' });

  if (interrupted.aborted) throw new Error('interrupted; the same command goes on from this run');
  if (code !== 0 && code !== ENDED_BY_MOVE && !late.aborted && !options['keep-failures'])
    throw new Error(`the run failed (${signal ?? code}); see ${output}. The same command tries it again`);
  fs.renameSync(join(state, 'instances'), join(folder, 'instances'));
  fs.renameSync(state, join(out, `state-${number}`));
  fs.rmSync(before, { recursive: true, force: true });
  return late.aborted ? 'out of time' : code === ENDED_BY_MOVE ? 'ended by a move' : `exit ${signal ?? code}`;
}

function report(out, finished) {
  const run = (stdout, ...args) =>
    execFileSync('agency-hold', ['report', '--all', '--by', 'label', ...args], {
      env: withState(join(out, `state-${finished}`)),
      stdio: ['ignore', stdout, 'inherit'],
    });
  run(fs.openSync(join(out, 'report.json'), 'w'), '--json');
  run(fs.openSync(join(out, 'runs.csv'), 'w'), '--csv');
  run('inherit', '--html', join(out, 'report.html'));
  run('inherit');
}

async function main() {
  const options = readOptions();
  const { names, arms, repeats, out } = options;
  // Whole rounds, so that a study that is cut short is still balanced.
  const round = names.flatMap((name) => arms.map((arm) => ({ name, arm })));
  const total = round.length * repeats;
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());
  let finished = resume(options);
  for (; finished < total; finished++) {
    const next = round[finished % round.length];
    process.stderr.write(`[${finished + 1}/${total}] ${next.name}, ${next.arm}: `);
    process.stderr.write(`${await runOne(options, finished + 1, next, interruption.signal)}\n`);
  }
  report(out, finished);
}

main().catch((error) => {
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
});
