import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { DaemonEvent, Op, Params, Reply, Results } from '../../client/protocol.ts';
import type { Author } from '../../model/records.ts';
import type { State } from '../../model/state.ts';
import { agentOf } from '../../model/who.ts';
import { Failure } from '../../platform/failure.ts';
import { onDisk } from '../../platform/files.ts';
import { lineage, together } from '../../platform/processes.ts';
import { orElse } from '../../platform/system/facts.ts';
import { type Core, OWN_ENVIRONMENT } from '../core.ts';
import { HOLDS_FILE } from '../holds-file/format.ts';
import type { Supervision } from '../instances/supervision.ts';
import { gitFolderOf, type WorkingTree } from '../project.ts';
import { holdsFilesBelow } from '../projects/visits.ts';
import { type Identity, supervisionOf } from '../server/identity.ts';
import { wakeHolds } from './dormant.ts';

export interface ClientLink {
  /** Emits `hangup` when the caller has gone or will send no more. */
  socket: Socket;
  identify(claimedPid?: number): Identity;
  send(message: Reply | DaemonEvent): void;
}

/** A handler returns nothing for a result of null. */
type Returned<O extends Op> = Results[O] extends null ? Results[O] | undefined : Results[O];

export type Handlers<Ops extends Op> = {
  [O in Ops]: (params: Params<O>, call: RequestContext) => Returned<O> | Promise<Returned<O>>;
};

const COMMAND_NAMES: Record<string, string> = {
  shutdown: 'daemon stop',
  settings: 'config',
  acceptDamage: 'log --accept-damage',
  inputLock: 'lock',
  grant: 'grant accept',
  withdrawGrant: 'grant withdraw',
  move: 'pause',
  hubOwner: 'hub serve',
};

const NOT_A_PERSON: Partial<Record<Identity['kind'], string>> = {
  unknown: 'the daemon cannot tell that this caller is one',
  detached: 'this came from a detached process, which an agent in text mode may have started',
};

const userName = (): string => orElse(`uid ${process.getuid?.()}`, () => userInfo().username);

export function agentAuthor({ instance }: Supervision, subagent?: string): Author {
  const agent = agentOf(instance);
  return { kind: 'agent', instance: instance.id, agent: subagent ? `${agent} (${subagent})` : agent };
}

/** One request, and who made it. */
export class RequestContext {
  readonly core: Core;
  readonly peer: ClientLink;
  readonly state: State;
  private readonly op: string;
  private readonly claimedPid: number | undefined;

  constructor(core: Core, peer: ClientLink, op: string, claimedPid: number | undefined) {
    this.core = core;
    this.peer = peer;
    this.state = core.ledger.state;
    this.op = op;
    this.claimedPid = claimedPid;
  }

  get identity(): Identity {
    return this.peer.identify(this.claimedPid);
  }

  /** The caller's instance, by the kernel's word. */
  get inside(): Supervision | undefined {
    const { identity } = this;
    return identity.kind === 'agent' ? identity.supervision : undefined;
  }

  /** The caller's own pid, as a list. */
  get callers(): number[] {
    return this.identity.family.slice(0, 1).map(({ pid }) => pid);
  }

  /** Refuses, and journals it, unless the caller is outside every instance. */
  person(): Author {
    const { identity, inside } = this;
    // A launch lets go of nothing, and people do detach them.
    const isPerson = identity.kind === 'person' || (identity.kind === 'detached' && this.op === 'launch');
    if (isPerson) return { kind: 'person', user: userName() };
    const request =
      COMMAND_NAMES[this.op] ?? this.op.replace(/^hub(.+)/, (_, verb: string) => `hub ${verb.toLowerCase()}`);
    this.core.ledger.note({ kind: 'denied', ...inside?.where, request });
    const why = NOT_A_PERSON[identity.kind] ?? 'this came from inside an instance';
    throw new Failure(
      `only a person can use \`${request}\`, and ${why}; a person can run it in a terminal of their own`,
      'not-a-person',
    );
  }

  agent(): Supervision {
    const { inside } = this;
    if (inside && !inside.instance.end) return inside;
    throw new Failure(
      'this is for an agent, and the caller is inside no instance; start the agent with `agency-hold run`, or use `agency-hold hold`',
      'not-an-agent',
    );
  }

  /** For what anyone may do. */
  author(): Author {
    const { inside, identity } = this;
    if (inside) return agentAuthor(inside);
    if (identity.kind === 'person') return this.person();
    const agent = identity.kind === 'detached' ? 'in a detached process' : 'of another state folder';
    return { kind: 'agent', instance: 'unknown', agent };
  }

  /** An instance stays in its project wherever it goes. */
  place(cwd: string, inside = this.inside): WorkingTree {
    const here = this.core.binding.projects.placeOf(cwd);
    return inside && inside.where.project !== here.project ? inside.instance.launch : here;
  }

  /** For reading, where a false claim gains nothing and asking the kernel would cost a process. */
  claimedInstance(): Supervision | undefined {
    const { fleet } = this.core;
    const pid = fleet.live.size > 0 && this.claimedPid;
    return pid ? together(() => supervisionOf(fleet, lineage(pid) ?? [])) : undefined;
  }

  readingPlace(cwd: string): WorkingTree {
    const inside = this.claimedInstance();
    return inside ? this.place(cwd, inside) : this.core.binding.projects.placeOf(cwd);
  }

  /** Takes in the project's holds file and the user's grammars. Throws if one is broken. */
  async refresh(
    { project, root }: WorkingTree,
    options: { env?: Record<string, string>; base?: string } = {},
  ): Promise<void> {
    if (root.includes('\ufffd') && orElse(false, () => existsSync(onDisk(join(root, HOLDS_FILE))))) {
      const problem = `${join(root, HOLDS_FILE)} cannot be read, because its folder has a name that is not UTF-8`;
      throw new Failure(`${problem}; rename the folder`, 'usage');
    }
    this.core.judge.refreshGrammars();
    wakeHolds(this.core, project);
    await this.core.holdsFiles.sync(project, root, { ...options, env: options.env ?? OWN_ENVIRONMENT });
    const { binding } = this.core;
    // Only a launch or a check brings an environment, and may go on to act in the projects below.
    const below = options.env && !gitFolderOf(project) ? holdsFilesBelow(root) : [];
    for (const folder of below) await binding.onVisit(binding.projects.placeOf(folder));
    if (options.env) binding.lookAround();
    await Promise.all([this.core.adopting, binding.rearranging]);
  }

  /** A broken file must not keep a person from acting on what the daemon knows; `status` reports it. */
  refreshIfReadable(place: WorkingTree): Promise<void> {
    return this.refresh(place).catch(() => {});
  }

  onHangup(cleanUp: () => void): void {
    const { socket } = this.peer;
    if (socket.destroyed || socket.readableEnded) cleanUp();
    else socket.setMaxListeners(0).once('hangup', cleanUp);
  }
}
