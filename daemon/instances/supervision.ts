// One live instance: what the daemon knows of it beyond the journal, and its lines to the gate and the shim.

import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { DaemonEvent, InstanceEvent } from '../../client/protocol.ts';
import type { CommandView, Notice } from '../../client/views.ts';
import type { EndFacts, ProcessId } from '../../model/records.ts';
import type { Instance, State } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { allProcesses, readEnviron, readProcess, sameProcess } from '../../platform/processes.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Decision } from '../../policy/attempt.ts';
import type { HostProfile } from '../../policy/callers/host-profile.ts';
import { NewWork } from '../../policy/callers/new-work.ts';
import { type Exec, type ExecRole, Roles, type SessionRole } from '../../policy/callers/roles.ts';
import { isDetachedHandOff } from '../../policy/match/hand-offs.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import type { Environment, Layer } from '../../policy/types.ts';
import type { Desk } from '../asks/desk.ts';
import type { Judge } from '../decisions/judge.ts';
import { ConversationLog } from '../handover/conversation-log.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded, recordedLine } from '../masking.ts';
import type { Binding } from '../projects/binding.ts';
import { type Backend, backendOf } from './backend.ts';
import type { Enforcer } from './enforcer.ts';
import { readEnvironment } from './frames.ts';
import { HostLink } from './host-link.ts';
import { InstanceLog } from './instance-log.ts';
import { LooseTree } from './loose-tree.ts';

const RECONNECT_PATIENCE_MS = 5000;
const REMEMBERED_EXECS = 2048;
const MOST_EXECS_OF_A_PROCESS = 16;
const KEPT_EXPLANATIONS = 4096;
const KEPT_NOTICES = 5;
const KEPT_ALERTS = 20;
const KEPT_HAND_OFFS = 20;

export interface Services {
  home: string;
  ledger: Ledger;
  judge: Judge;
  binding: Binding;
  desk: Desk;
  hostProfile(name: string): HostProfile | undefined;
  /** Tells of each command as it is listed. */
  commands: EventEmitter<{ command: [CommandView] }>;
  event(instance: Instance): InstanceEvent;
  /** The pids that no agent may signal. */
  guarded(): number[];
  /** Asks the hub for the team's passes that a refused attempt lacks. True if it is worth deciding again. */
  takeOffers(decision: Decision): Promise<boolean>;
}

/** One exec of a process. `elders` are the children that it had before, which do not run below the new program. */
export interface Started extends Omit<Exec, 'caller'> {
  env?: Environment;
  elders: number[];
  subject?: Layer<'exec'>;
}

/** A process's latest exec. `started` has the earlier ones too, oldest first. */
type KnownExec = Exec & Pick<ExecRole, 'text' | 'wrapper'> & { started: Started[] };

function childrenOf(pid: number): number[] {
  const listed = orElse('', () => readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1'));
  return listed.split(' ').filter(Boolean).map(Number);
}

/** For what a module keeps about each live instance. It is made when it is first asked for. */
export function perInstance<Kept>(make: () => Kept): (supervision: Supervision) => Kept {
  return oncePer(make);
}

export class Supervision {
  readonly instance: Instance;
  readonly services: Services;
  readonly backend: Backend;
  /** Undefined for an agent that is no known host. */
  readonly profile: HostProfile | undefined;
  readonly roles: Roles;
  readonly host: HostLink;
  readonly newWork = new NewWork();
  readonly commands: InstanceLog<Omit<CommandView, 'instance'>>;
  readonly conversation: ConversationLog;
  readonly looseTree: LooseTree;
  /** The latest exec of each process, since a program may change its folder and its title later. */
  readonly execs = new Map<number, KnownExec>();
  /** When each kind of refusal was last explained, by process. */
  readonly explained = new BoundedMap<string, number>(KEPT_EXPLANATIONS);
  /** Without a gate: the programs that the shim has a stand-in for. */
  readonly standIns = new Set<string>();
  /** The latest commands that left work with an outside service. */
  detached: string[] = [];
  /** What the agent could not be told when it happened. */
  notices: (Notice & { isRefusal: boolean })[] = [];
  /** What the agent was launched with. A later daemon does not have it. */
  launchEnvironment: Environment = {};
  /** The agent's own exec, which the gate does not ask about. Absent in a daemon that did not launch it. */
  launched?: Started;
  /** Set once the daemon has begun to end what is left of the instance without its gate. */
  leftovers?: Promise<EndFacts['leftovers']>;
  frozen = false;
  /** The policy that the present enforcer has acknowledged. */
  applied: string | undefined;
  enforcer: Enforcer | undefined;
  hasHadEnforcer = false;
  private shim: ((event: DaemonEvent) => void) | undefined;
  private readonly earlyAlerts: DaemonEvent[] = [];
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private queue: Promise<unknown> = Promise.resolve();
  private lastLine: string | undefined;
  private sweepAt = REMEMBERED_EXECS;

  constructor(instance: Instance, services: Services) {
    const { id, launch } = instance;
    this.instance = instance;
    this.services = services;
    this.backend = backendOf(instance);
    this.profile = launch.host === undefined ? undefined : services.hostProfile(launch.host);
    this.roles = new Roles(this.profile);
    this.commands = new InstanceLog(services.home, id, 'commands');
    this.commands.onTrouble = (message) => this.fault(message);
    this.conversation = new ConversationLog(services.home, id);
    this.conversation.rows.onTrouble = this.commands.onTrouble;
    this.looseTree = new LooseTree(instance, () => this.knownProcesses());
    // A later daemon must still tell the host's services from its commands.
    const sessions = new InstanceLog<SessionRole>(services.home, id, 'sessions');
    for (const batch of sessions.batches()) for (const session of batch) this.roles.sessions.set(session.sid, session);
    const hadCommands = [...this.roles.sessions.values()].some(({ role }) => role === 'command');
    this.host = new HostLink(this, hadCommands);
    this.roles.onChange = (session) => {
      sessions.add(session);
      sessions.flush();
    };
  }

  get state(): State {
    return this.services.ledger.state;
  }

  get where(): { project: string; instance: string } {
    return { project: this.instance.launch.project, instance: this.instance.id };
  }

  /** The gate's process, once it has connected. */
  get gate(): ProcessId | undefined {
    return this.backend.hasGate ? this.instance.supervisor : undefined;
  }

  /** The holds that bind it: its own, and then those of each other project. */
  get holdSets(): HoldSet[] {
    return this.services.binding.holdSets.setsOn(this.where);
  }

  /** Undefined if none is known, or if that pid was then another process's. */
  execOf(process: ProcessId): KnownExec | undefined {
    const known = this.execs.get(process.pid);
    return known && sameProcess(known.caller, process) ? known : undefined;
  }

  fault(message: string): void {
    this.services.ledger.fault(message, this.where);
  }

  setAgent(pid: number): void {
    const agent = readProcess(pid);
    if (agent) this.roles.setAgent({ pid, start: agent.start }, agent.sid);
  }

  /** A process's variables, by default the agent's. macOS shows none for its own programs, so the launch's stand in. */
  environmentOf(pid = this.roles.agent?.pid): Environment {
    const entries = pid === undefined ? [] : readEnviron(pid);
    return entries.length > 0 ? readEnvironment(entries) : this.launchEnvironment;
  }

  setEnforcer(enforcer: Enforcer | undefined): void {
    this.enforcer = enforcer;
    this.hasHadEnforcer = true;
    this.applied = undefined;
    this.changed();
  }

  /** Wakes whatever is in `until`. */
  changed(): void {
    this.changes.emit('change');
  }

  /** Whether the condition came true in time. */
  async until(condition: () => unknown, patienceMs: number): Promise<boolean> {
    const signal = condition() ? undefined : AbortSignal.timeout(patienceMs);
    while (signal && !signal.aborted && !condition()) await once(this.changes, 'change', { signal }).catch(() => {});
    return Boolean(condition());
  }

  /** Runs `work` when nothing else acts on the tree. Gives undefined if the instance has ended first. */
  exclusively<T>(work: (enforcer: Enforcer) => Promise<T>): Promise<T | undefined> {
    const turn = this.queue.then(async () => {
      await this.until(() => this.enforcer || this.instance.end, RECONNECT_PATIENCE_MS);
      if (this.instance.end) return undefined;
      if (!this.enforcer) throw new Error('its gate is not connected');
      return work(this.enforcer);
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  /** Returns what detaches it again. */
  attachShim(send: (event: DaemonEvent) => void): () => void {
    this.shim = send;
    for (const alert of this.earlyAlerts.splice(0)) send(alert);
    return () => {
      if (this.shim === send) this.shim = undefined;
    };
  }

  /** Returns whether a shim is attached. */
  tellShim(event: DaemonEvent): boolean {
    if (this.shim) this.shim(event);
    else if (event.event === 'alert' && this.earlyAlerts.length < KEPT_ALERTS) this.earlyAlerts.push(event);
    return this.shim !== undefined;
  }

  tellAgentLater(text: string, isRefusal = false): void {
    this.notices = [...this.notices, { id: newId(), text, isRefusal }].slice(-KEPT_NOTICES);
  }

  /** Lists an exec that has been judged. */
  list(exec: Exec, role: ExecRole, refused: boolean, at = Date.now()): void {
    if (!refused) this.remember(exec, role);
    if (role.text !== undefined) this.host.sawLine(role);
    const command = commandText(exec, role);
    // A line of one command is followed by that command's own exec.
    const isEcho = role.text === undefined && command === this.lastLine;
    if (isEcho || role.text !== undefined) this.lastLine = isEcho ? undefined : command;
    const row = {
      at: new Date(at).toISOString(),
      pid: exec.caller.pid,
      cwd: exec.cwd,
      command,
      refused: refused || undefined,
      isChild: (this.profile && role.role === 'command' && role.text === undefined) || undefined,
      housekeeping: (isEcho || role.wrapper || role.role !== 'command') && !refused ? true : undefined,
    };
    if (!refused && isDetachedHandOff(exec.argv))
      this.detached = [...this.detached, row.command].slice(-KEPT_HAND_OFFS);
    this.commands.add(row);
    this.services.commands.emit('command', { ...row, instance: this.instance.id });
  }

  /** An exec that was judged has its `env`, and its process still waits. */
  private remember(exec: Exec & { env?: Environment }, { text, wrapper }: ExecRole): void {
    const { caller, cwd, path, argv, env } = exec;
    const earlier = this.execOf(caller)?.started.slice(1 - MOST_EXECS_OF_A_PROCESS) ?? [];
    // Only an excepted command needs more than the words.
    const mayBeExcepted = env && this.holdSets.some(({ excepted }) => excepted.all.length > 0);
    const facts = mayBeExcepted ? { env, elders: childrenOf(caller.pid) } : { elders: [] };
    const started = [...earlier, { cwd, path, argv, ...facts }];
    this.execs.set(caller.pid, { caller, cwd, path, argv, text, wrapper, started });
    if (this.execs.size < this.sweepAt) return;
    // Most have ended, and one list of what runs is far quicker than a failed look-up for each.
    const starts = new Map(allProcesses().map(({ pid, start }) => [pid, start]));
    for (const [pid, { caller }] of this.execs) if (starts.get(pid) !== caller.start) this.execs.delete(pid);
    this.sweepAt = this.execs.size + REMEMBERED_EXECS;
  }

  private knownProcesses(): ProcessId[] {
    const leaders = [...this.roles.sessions.values()].flatMap(({ sid, leaderStart }) =>
      leaderStart ? { pid: sid, start: leaderStart } : [],
    );
    const callers = [...this.execs.values()].map(({ caller }) => caller);
    return [this.instance.supervisor ?? [], this.roles.agent ?? [], leaders, callers].flat();
  }
}

/** The command as the model wrote it, where that is known. */
export function commandText({ argv }: Exec, { text }: ExecRole): string {
  return text === undefined ? recordedLine(argv) : recorded(text);
}
