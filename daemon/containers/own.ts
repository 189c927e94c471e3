// What a move, a stop or a new hold does to an instance's containers and execs. Only the engine's word counts as done.

import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessView, StopReport } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import { getOrMake } from '../../platform/pure/memo.ts';
import { merged } from '../instances/enforcer.ts';
import type { Supervision } from '../instances/supervision.ts';
import { askEngine, type Inspection, inspect, inspectExec, isLive } from './engine.ts';
import { signalExecs } from './execs.ts';
import { isSameRun, type Job, jobsOf } from './jobs.ts';

const START_PATIENCE_MS = 10_000;
const CONFIRM_PATIENCE_MS = 5000;
/** An engine answers the request to start an exec before that has a process. */
const EXEC_START_MS = 2000;
/** Podman shows a container as exited until its restart policy has started it again. */
const RESTART_MS = 1500;
const LOOK_AGAIN_MS = 50;

type Treatment = 'kill' | 'freeze' | 'list';
type Chooser = (container: Inspection, engine: string) => boolean | Promise<boolean>;

const LISTED_AS = { kill: 'killed', freeze: 'frozen', list: 'running' } as const;
const SIGNALS = { kill: 'KILL', freeze: 'STOP', list: '0' } as const;

const withCause = ({ pid, command }: ProcessView, cause: string): ProcessView => ({
  pid,
  command: `${command} (${cause})`,
});

function grouped(jobs: Job[], keyOf: (job: Job) => string): Job[][] {
  const groups = new Map<string, Job[]>();
  for (const job of jobs) getOrMake(groups, keyOf(job), () => []).push(job);
  return [...groups.values()];
}

/** Undefined once it has ended for good. */
async function ifLive({ engine, id }: Job, mayRestart = true): Promise<Inspection | undefined> {
  const deadline = performance.now() + RESTART_MS;
  for (; ; await sleep(LOOK_AGAIN_MS)) {
    const now = await inspect(engine, id);
    if (!now || isLive(now)) return now;
    const policy = now.HostConfig.RestartPolicy?.Name || 'no';
    if (!mayRestart || policy === 'no' || performance.now() > deadline) return undefined;
  }
}

/** Asks again while the container is not as wanted, since it may have been between two runs. */
async function insist(job: Job, verbs: string[], isDone: (now: Inspection) => boolean): Promise<void> {
  const deadline = performance.now() + CONFIRM_PATIENCE_MS;
  for (; ; await sleep(LOOK_AGAIN_MS)) {
    let isKilled = false;
    for (const verb of verbs) {
      const { status } = await askEngine(job.engine, 'POST', `/containers/${job.id}/${verb}`);
      isKilled ||= verb === 'kill' && status < 300;
    }
    const now = await ifLive(job, !isKilled);
    if (!now || isDone(now)) return;
    if (performance.now() > deadline) throw new Error(`the engine did not ${verbs[0]} it`);
  }
}

async function isRunning({ engine, exec }: Job): Promise<boolean> {
  return (await inspectExec(engine, exec as string))?.Running === true;
}

/** For execs of one user in one container. Gives those that had processes. */
async function treatExecs(supervision: Supervision, execs: Job[], treatment: Treatment): Promise<Job[]> {
  const running: Job[] = [];
  for (const exec of execs) {
    const hasBegun = async (): Promise<boolean> => (await inspectExec(exec.engine, exec.exec as string))?.Pid !== 0;
    while (Math.abs(Date.now() - (exec.sentAt as number)) < EXEC_START_MS && !(await hasBegun()))
      await sleep(LOOK_AGAIN_MS);
    if (await isRunning(exec)) running.push(exec);
  }
  const latest = execs.at(-1) as Job;
  // Without a shell in the container, the engine's word is all that there is.
  const found = await signalExecs(supervision, latest, SIGNALS[treatment]).catch((error: unknown) => {
    if (running.length > 0) throw error;
    return false;
  });
  if (treatment === 'kill' || (treatment === 'freeze' && !found)) {
    const deadline = performance.now() + CONFIRM_PATIENCE_MS;
    for (const exec of running)
      for (; await isRunning(exec); await sleep(LOOK_AGAIN_MS))
        if (performance.now() > deadline) throw new Error('the engine says that it still runs');
  }
  // What is found although every exec has ended was left behind by one.
  return running.length === 0 && found ? [latest] : running;
}

/** For all the jobs on one container. Gives those that the treatment reached. */
async function treat(
  supervision: Supervision,
  jobs: Job[],
  treatment: Treatment,
  isChosen: Chooser,
): Promise<ProcessView[]> {
  const first = jobs[0] as Job;
  const mark = (some: Job[], state: Job['state']): void => {
    for (const job of some) jobsOf(supervision).save({ ...job, state });
  };
  const container = await ifLive(first);
  if (!container) {
    mark(jobs, 'over');
    return [];
  }
  if (!(await isChosen(container, first.engine))) return [];
  const own = jobs.find((job) => !job.exec && isSameRun(job, container));
  if (own) {
    if (treatment === 'kill') {
      // A frozen process dies only once it is thawed.
      await insist(own, container.State.Paused ? ['kill', 'unpause'] : ['kill'], () => false);
      mark(jobs, 'over');
    } else if (treatment === 'freeze' && !container.State.Paused) {
      // Noted first, so that a later daemon thaws it.
      mark([own], 'frozen');
      await insist(own, ['pause'], ({ State }) => State.Paused);
    }
    return [own.view];
  }
  const execs = jobs.filter(({ exec }) => exec);
  const views: ProcessView[] = [];
  for (const group of grouped(execs, ({ user, isPrivileged }) => `${user} ${isPrivileged}`)) {
    if (treatment === 'freeze') mark(group.slice(-1), 'frozen');
    views.push(...(await treatExecs(supervision, group, treatment)).map(({ view }) => view));
    if (treatment === 'kill') mark(group, 'over');
  }
  return views;
}

/** Treats the chosen containers of the instance, and its execs in other chosen ones. What could not be treated is listed as running, with the cause. */
export async function treatContainers(
  supervision: Supervision,
  treatment: Treatment,
  isChosen: Chooser = () => true,
): Promise<StopReport> {
  const jobs = jobsOf(supervision);
  await supervision.until(() => jobs.starting.size === 0, START_PATIENCE_MS);
  const starting = new Set(jobs.starting.values());
  const started = jobs.all.filter((each) => !starting.has(each));
  const treating = grouped(started, ({ engine, id }) => `${engine} ${id}`).map(async (some) => {
    try {
      return { [LISTED_AS[treatment]]: await treat(supervision, some, treatment, isChosen) };
    } catch (error) {
      const { view } = some.find(({ exec }) => !exec) ?? (some.at(-1) as Job);
      return { running: [withCause(view, messageOf(error))] };
    }
  });
  const unanswered = [...starting].map(({ view }) => withCause(view, 'the engine is still starting it'));
  // The next move should not wait for these again.
  jobs.starting.clear();
  return merged([...(await Promise.all(treating)), { running: unanswered }]);
}

export async function thawContainers(supervision: Supervision): Promise<void> {
  const jobs = jobsOf(supervision);
  const thaw = async (job: Job): Promise<void> => {
    try {
      const container = await inspect(job.engine, job.id);
      const isThere = container !== undefined && isLive(container);
      if (isThere && job.exec) await signalExecs(supervision, job, 'CONT');
      else if (isThere && container.State.Paused) await insist(job, ['unpause'], ({ State }) => !State.Paused);
    } catch (error) {
      const message = `${job.view.command} may still be frozen: ${messageOf(error)}`;
      supervision.services.ledger.fault(message, supervision.where);
    }
    jobs.save({ ...job, state: undefined });
  };
  await Promise.all(jobs.all.filter(({ state }) => state === 'frozen').map(thaw));
}
