// Which processes of an instance are the agent's work, and which are its host. Real hosts start each command in a
// session of its own, so a role belongs to a session. Whatever cannot be placed is a command.
import { readShellArgv } from '../../parser/shells.ts';
import type { HostProfile } from '../host-profile.ts';
import type { ProcessId } from './records.ts';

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
}

export interface Session {
  sid: number;
  /** Tells this session from a later one with the same number. */
  leaderStart: number | undefined;
  role: Role;
}

export class Roles {
  agent: ProcessId | undefined;
  onChange: (session: Session) => void = () => {};
  readonly sessions = new Map<number, Session>();
  private readonly profile: HostProfile | undefined;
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
    const inherited = known ?? this.sessionRole(caller.parentSid, undefined) ?? 'command';
    const undecided = inherited === 'helper' || (inherited === 'host' && known === undefined);
    const { role, text } = undecided ? purposeOf(profile, exec, inherited) : { role: inherited, text: undefined };
    if (role !== known) {
      const session = { sid: caller.sid, leaderStart: leaderStart ?? this.sessions.get(caller.sid)?.leaderStart, role };
      this.sessions.set(caller.sid, session);
      this.onChange(session);
    }
    const housekeeping = role !== 'command' && (role === 'helper' || profile.isHousekeeping(path, argv));
    return { role, text, housekeeping };
  }

  private sessionRole(sid: number, leaderStart: number | undefined): Role | undefined {
    if (sid === this.hostSession) return 'host';
    const session = this.sessions.get(sid);
    const reused = leaderStart !== undefined && (session?.leaderStart ?? leaderStart) !== leaderStart;
    return reused ? undefined : session?.role;
  }
}

function purposeOf(profile: HostProfile, { path, argv, cwd }: Exec, parent: Role): { role: Role; text?: string } {
  if (profile.isHelper(path, argv)) return { role: 'helper' };
  if (readShellArgv(argv)) return profile.shellPurpose(argv, cwd);
  // A sandbox is set up for the model's sake, whatever then runs in it.
  return { role: parent === 'helper' && !profile.isHousekeeping(path, argv) ? 'command' : 'service' };
}
