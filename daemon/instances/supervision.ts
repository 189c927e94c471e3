// One live instance: what the daemon knows of it beyond the journal, and its lines to the gate and the shim.

import { EventEmitter, once } from 'node:events';
import type { DaemonEvent, InstanceEvent } from '../../client/protocol.ts';
import type { CommandView, Notice } from '../../client/views.ts';
import type { ProcessId } from '../../model/records.ts';
import type { Instance, State } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { allProcesses, readEnviron, readProcess } from '../../platform/processes.ts';
import type { PassUse } from '../../policy/attempt.ts';
import type { HostProfile } from '../../policy/callers/host-profile.ts';
import { NewWork } from '../../policy/callers/new-work.ts';
import { type Exec, type ExecRole, Roles, type Session } from '../../policy/callers/roles.ts';
import { isDetachedHandOff } from '../../policy/match/hand-offs.ts';
import type { Environment } from '../../policy/types.ts';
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
import { type Started, startedWith } from './started.ts';

const RECONNECT_PATIENCE_MS = 5000;
const REMEMBERED_EXECS = 2048;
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
  onCommand(command: CommandView): void;
  event(instance: Instance): InstanceEvent;
  /** The pids that no agent may signal. */
  guarded(): number[];
  /** Asks their hubs for the passes that these holds are offered. */
  takePasses(uses: PassUse[]): Promise<void>;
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
  readonly execs = new Map<number, Exec & Pick<ExecRole, 'text' | 'wrapper'> & { started: Started[] }>();
  /** When each kind of refusal was last explained, by process. */
  readonly explained = new Map<string, number>();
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
    this.commands.onTrouble = (message) => services.ledger.fault(message, this.where);
    this.conversation = new ConversationLog(services.home, id);
    this.conversation.rows.onTrouble = this.commands.onTrouble;
    this.looseTree = new LooseTree(instance, () => this.knownProcesses());
    // A later daemon must still tell the host's services from its commands.
    const sessions = new InstanceLog<Session>(services.home, id, 'sessions');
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

  setAgent(pid: number): void {
    const agent = readProcess(pid);
    if (agent) this.roles.setAgent({ pid, start: agent.start }, agent.sid);
  }

  /** macOS shows none for its own programs, whose best likeness is then the launch's. */
  environmentOf(pid: number | undefined): Environment {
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
    this.services.onCommand({ ...row, instance: this.instance.id });
  }

  private remember(exec: Exec, { text, wrapper }: ExecRole): void {
    const { caller, cwd, path, argv } = exec;
    const started = startedWith(exec, this.execs.get(caller.pid), () => {
      const { own, others } = this.services.binding.holdSets.bindingOn(this.where);
      return [own, ...others.values()].some(({ set }) => set.excepted.all.length > 0);
    });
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
