// What an instance has started in engines. It is kept in a file, for a later daemon.

import type { ProcessView } from '../../model/records.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Inspection } from './engine.ts';

/** A container that the instance started, or one exec in any container. */
export interface Job {
  /** The path of the engine's socket. */
  engine: string;
  /** The container's. */
  id: string;
  exec?: string;
  view: ProcessView;
  /** When the engine says that it started the container. A later start is someone else's. */
  startedAt?: string;
  /** When the exec was let through, by `Date.now()`. */
  sentAt?: number;
  user?: string;
  isPrivileged?: boolean;
  /** `frozen` only if a Pause froze it, so that nothing else is thawed. */
  state?: 'frozen' | 'over';
}

/** An engine counts the restarts of a restart policy, and begins again at 0 when it is asked to start the container. */
export function isSameRun({ startedAt }: Job, { State, RestartCount }: Inspection): boolean {
  return startedAt === undefined || startedAt === State.StartedAt || RestartCount > 0;
}

const keyOf = ({ engine, id, exec }: Job): string => `${engine} ${exec ?? id}`;

class Jobs {
  /** The requests to start something that the engine has not answered yet, by the relay's name for each. */
  readonly starting = new Map<string, Job>();
  private readonly open = new Map<string, Job>();
  private readonly log: InstanceLog<Job>;

  constructor({ services, instance, where }: Supervision) {
    this.log = new InstanceLog(services.home, instance.id, 'containers');
    this.log.onTrouble = (message) => services.ledger.fault(message, where);
    for (const batch of this.log.batches()) for (const job of batch) this.keep(job);
  }

  get all(): Job[] {
    return [...this.open.values()];
  }

  save(job: Job): void {
    this.keep(job);
    this.log.add(job);
    this.log.flush();
  }

  private keep(job: Job): void {
    if (job.state === 'over') this.open.delete(keyOf(job));
    else this.open.set(keyOf(job), job);
  }
}

export const jobsOf = oncePer((supervision: Supervision): Jobs => new Jobs(supervision));

export function hasContainers(supervision: Supervision): boolean {
  const { all, starting } = jobsOf(supervision);
  return all.length + starting.size > 0;
}
