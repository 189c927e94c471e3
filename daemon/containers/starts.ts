// Answers the relay about the requests that give an engine work, and notes what they start as the instance's jobs.
import { basename } from 'node:path';
import type { EngineAnswer, EngineQuestion, Sender } from '../../client/relay-channel.ts';
import { isAlive, sameProcess } from '../../platform/processes.ts';
import { isClosed } from '../decisions/answer.ts';
import { processView } from '../instances/enforcer.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recordedLine } from '../masking.ts';
import { type Inspection, inspect, inspectExec, isLive } from './engine.ts';
import { isSameRun, type Job, jobsOf } from './jobs.ts';
import { vet } from './vet.ts';

const CLIENT = /^(docker|podman)(-compose|-remote)?$/;
const NO_NEW_WORK =
  'agency-hold: refused, because the task is not running; `agency-hold status` says what it waits for';

/** The execs of clients whose work is noted as a job, and so is no hand-off. */
export const followed = new WeakSet<object>();

/** Compose is a child of the `docker` that was typed. */
function follow(supervision: Supervision, { family }: Sender): void {
  for (const process of family.slice(0, 2)) {
    const exec = supervision.execs.get(process.pid);
    if (!exec || !sameProcess(exec.caller, process) || followed.has(exec) || !CLIENT.test(basename(exec.path)))
      continue;
    followed.add(exec);
    const at = supervision.detached.lastIndexOf(recordedLine(exec.argv));
    if (at >= 0) supervision.detached.splice(at, 1);
  }
}

const nameOf = ({ Name }: Inspection): string => Name.replace(/^\//, '');

function containerJob(engine: string, container: Inspection): Job {
  const argv = ['container', `${nameOf(container)}:`, container.Path, ...(container.Args ?? [])];
  return { engine, id: container.Id, view: processView({ pid: container.State.Pid, argv }) };
}

/** Undefined if there is nothing to start, or the container runs already and is someone else's. */
async function jobFor(supervision: Supervision, { route, request }: EngineQuestion): Promise<Job | undefined> {
  const [engine, name] = [route.endpoint.address, request.name as string];
  if (request.kind !== 'exec-start') {
    const container = await inspect(engine, name);
    if (!container) return undefined;
    const earlier = jobsOf(supervision).all.find(({ id, exec }) => id === container.Id && !exec);
    const isOwn = !isLive(container) || (earlier && isSameRun(earlier, container));
    return isOwn ? containerJob(engine, container) : undefined;
  }
  const exec = await inspectExec(engine, name);
  const container = exec && (await inspect(engine, exec.ContainerID));
  if (!exec || !container) return undefined;
  const { entrypoint, arguments: args, user, privileged: isPrivileged } = exec.ProcessConfig;
  const argv = ['exec', 'in', `${nameOf(container)}:`, entrypoint, ...(args ?? [])];
  const view = processView({ pid: container.State.Pid, argv });
  return { engine, id: container.Id, exec: exec.ID, view, user, isPrivileged, sentAt: Date.now() };
}

/** Undefined if the sender may start work now. */
function obstacle(supervision: Supervision, { caller, family }: Sender): EngineAnswer | undefined {
  const { instance, newWork, roles } = supervision;
  if (instance.stopped) return { refusal: NO_NEW_WORK };
  // A refusal would break a command that is only frozen.
  if (supervision.frozen) return isAlive(caller) ? { isEarly: true } : { refusal: NO_NEW_WORK };
  const mayWork = !isClosed(supervision) || newWork.admitsChange(roles.roleOf(caller), () => family);
  return mayWork ? undefined : { refusal: NO_NEW_WORK };
}

export async function answerEngineRequest(supervision: Supervision, asked: EngineQuestion): Promise<EngineAnswer> {
  const { route, request, key } = asked;
  if (['create', 'exec', 'copy', 'copy-out'].includes(request.kind)) return vet(supervision, asked);
  // The verdict is the last wait, so that a new hold is either in it or finds the job.
  const job = await jobFor(supervision, asked);
  const answer = obstacle(supervision, route.sender) ?? (await vet(supervision, asked));
  if (answer.refusal !== undefined || answer.isEarly) return answer;
  // A move may have come meanwhile. From here on, one waits for this start.
  const late = obstacle(supervision, route.sender);
  if (late || !job) return late ?? answer;
  jobsOf(supervision).save(job);
  jobsOf(supervision).starting.set(key, job);
  follow(supervision, route.sender);
  return answer;
}

export async function noteEngineAnswer(supervision: Supervision, key: string): Promise<void> {
  const jobs = jobsOf(supervision);
  const job = jobs.starting.get(key);
  const container = job && !job.exec && (await inspect(job.engine, job.id).catch(() => null));
  if (job && container) jobs.save({ ...containerJob(job.engine, container), startedAt: container.State.StartedAt });
  else if (job && container === undefined) jobs.save({ ...job, state: 'over' });
  jobs.starting.delete(key);
  supervision.changed();
}
