// Which processes of an instance are the agent's work, and which are its host. Real hosts start each command in a
// session of its own, so a role belongs to a session. Whatever cannot be placed is a command.

import type { ProcessId } from '../../model/records.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import type { HostProfile } from './host-profile.ts';

/** A `helper` is on its way to becoming a command or a service. */
export type Role = 'host' | 'service' | 'helper' | 'command';

export interface Caller extends ProcessId {
  ppid: number;
  sid: number;
  parentSid: number;
}

export interface Exec {
  caller: Caller;
  cwd: string;
  path: string;
  argv: string[];
}

export interface ExecRole {
  role: Role;
  /** What the model wrote, when this exec is the shell that runs it. */
  text?: string;
  /** The host's own business: not judged against holds, and not shown unless asked for. */
  housekeeping: boolean;
  /** Part of how the host runs a command, and not shown unless asked for. */
  wrapper?: boolean;
  /** For a shell with `text`: whether one of the host's helpers started it. */
  viaHelper?: boolean;
}

export interface SessionRole {
  sid: number;
  /** Tells this session from a later one with the same number. */
  leaderStart: number | undefined;
  role: Role;
}

/** For what matters only while a command starts. */
const MOST_KEPT = 64;

export class Roles {
  agent: ProcessId | undefined;
  onChange: (session: SessionRole) => void = () => {};
  readonly sessions = new Map<number, SessionRole>();
  private readonly profile: HostProfile | undefined;
  /** The start time of each helper that has yet to leave the host's session, by pid. */
  private readonly earlyHelpers = new BoundedMap<number, number>(MOST_KEPT);
  /** What the model wrote, by the pid of its shell. */
  private readonly lines = new BoundedMap<number, string>(MOST_KEPT);
  private hostSession: number | undefined;

  constructor(profile: HostProfile | undefined) {
    this.profile = profile;
  }

  setAgent(agent: ProcessId, session: number | undefined): void {
    this.agent = agent;
    this.hostSession = session;
  }

  roleOf(process: ProcessId & { sid: number }): Role {
    if (process.pid === this.agent?.pid) return 'host';
    if (!this.profile) return 'command';
    return this.sessionRole(process.sid, process.pid === process.sid ? process.start : undefined) ?? 'command';
  }

  /** Takes note of an exec, in the order in which they happen. */
  classify(exec: Exec): ExecRole {
    const { profile } = this;
    const { caller, path, argv } = exec;
    // An unknown agent that replaces itself with another program has started a command.
    if (!profile) return { role: 'command', housekeeping: false };
    const leaderStart = caller.pid === caller.sid ? caller.start : undefined;
    const known = caller.pid === this.agent?.pid ? 'host' : this.sessionRole(caller.sid, leaderStart);
    // A start time of 0 is that of a process that ended before anyone looked.
    const wasHelper = [caller.start, 0].includes(this.earlyHelpers.get(caller.pid) ?? -1);
    const inherited = known ?? (wasHelper ? 'helper' : this.sessionRole(caller.parentSid, undefined)) ?? 'command';
    const undecided = inherited === 'helper' || (inherited === 'host' && known === undefined);
    const { role, text } = undecided ? purposeOf(profile, exec, inherited) : { role: inherited, text: undefined };
    if (role !== known) {
      const session = { sid: caller.sid, leaderStart: leaderStart ?? this.sessions.get(caller.sid)?.leaderStart, role };
      this.sessions.set(caller.sid, session);
      this.onChange(session);
    }
    if (text !== undefined) this.lines.set(caller.pid, text);
    if (role === 'command')
      return text === undefined
        ? { role, ...this.wrapping(profile, exec) }
        : { role, text, housekeeping: false, viaHelper: inherited === 'helper' };
    const isHelper = role === 'helper' || (role === 'host' && profile.isHelper(path, argv));
    if (isHelper && role === 'host') this.earlyHelpers.set(caller.pid, caller.start);
    return {
      role,
      wrapper: isHelper,
      housekeeping: isHelper || profile.isHousekeeping(path, argv, leaderStart !== undefined),
    };
  }

  /** Whether the host started this sandbox, and not a command of the model's. */
  isHostsSandbox(caller: Caller, argv: string[]): boolean {
    const { profile } = this;
    if (!profile || this.roleOf(caller) !== 'command') return profile !== undefined;
    return this.wrapping(profile, { caller, path: '', argv, cwd: '' }).housekeeping;
  }

  /** A sandbox hands a line on through further shells. They carry the text that was judged and listed already. */
  private wrapping(
    profile: HostProfile,
    { caller, path, argv, cwd }: Exec,
  ): Pick<ExecRole, 'housekeeping' | 'wrapper'> {
    const isHelper = profile.isHelper(path, argv);
    const shell = readShellArgv(argv);
    if (!isHelper && !shell) return { housekeeping: false };
    const purpose = profile.shellPurpose(argv, cwd, true);
    const text = purpose.role === 'command' ? purpose.text : undefined;
    // The sandbox's first process leads a session and never execs, so its layers cannot be found by session.
    const candidates = text === shell?.text ? [this.lines.get(caller.pid)] : [...this.lines.values()];
    const repeats = text !== undefined && candidates.includes(text);
    return { housekeeping: repeats, wrapper: repeats || isHelper || profile.isHousekeeping(path, argv, false) };
  }

  private sessionRole(sid: number, leaderStart: number | undefined): Role | undefined {
    if (sid === this.hostSession) return 'host';
    const session = this.sessions.get(sid);
    const reused = leaderStart !== undefined && (session?.leaderStart ?? leaderStart) !== leaderStart;
    return reused ? undefined : session?.role;
  }
}

function purposeOf(profile: HostProfile, { path, argv, cwd }: Exec, parent: Role): { role: Role; text?: string } {
  if (parent === 'host' && profile.isServer?.(path, argv)) return { role: 'host' };
  if (profile.isHelper(path, argv)) return { role: 'helper' };
  if (readShellArgv(argv)) return profile.shellPurpose(argv, cwd, parent === 'helper');
  // A sandbox is set up for the model's sake, whatever then runs in it.
  return { role: parent === 'helper' && !profile.isHousekeeping(path, argv, false) ? 'command' : 'service' };
}
