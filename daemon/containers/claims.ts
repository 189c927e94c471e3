// What an instance has started in engines. It is kept in a file, for a later daemon.

import type { ProcessView } from '../../model/records.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Inspection } from './engine.ts';

/** A container that the instance started, or one exec in any container. */
export interface Claim {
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
export function isSameRun({ startedAt }: Claim, { State, RestartCount }: Inspection): boolean {
  return startedAt === undefined || startedAt === State.StartedAt || RestartCount > 0;
}

const keyOf = ({ engine, id, exec }: Claim): string => `${engine} ${exec ?? id}`;

class Claims {
  /** The requests to start something that the engine has not answered yet, by the relay's name for each. */
  readonly starting = new Map<string, Claim>();
  private readonly open = new Map<string, Claim>();
  private readonly log: InstanceLog<Claim>;

  constructor({ services, instance, where }: Supervision) {
    this.log = new InstanceLog(services.home, instance.id, 'containers');
    this.log.onTrouble = (message) => services.ledger.fault(message, where);
    for (const batch of this.log.batches()) for (const claim of batch) this.keep(claim);
  }

  get all(): Claim[] {
    return [...this.open.values()];
  }

  save(claim: Claim): void {
    this.keep(claim);
    this.log.add(claim);
    this.log.flush();
  }

  private keep(claim: Claim): void {
    if (claim.state === 'over') this.open.delete(keyOf(claim));
    else this.open.set(keyOf(claim), claim);
  }
}

export const claimsOf = oncePer((supervision: Supervision): Claims => new Claims(supervision));

export function hasContainers(supervision: Supervision): boolean {
  const { all, starting } = claimsOf(supervision);
  return all.length + starting.size > 0;
}
