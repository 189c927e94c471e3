// An instance that lives behind another program: an editor's session, or an SDK's run. shim/embed.ts makes them.
import type { Readable, Writable } from 'node:stream';
import type { InstanceEvent, Op, Params, Results } from '../client/protocol.ts';
import type { InstanceView, LogEntry } from '../client/views.ts';
import type { Addition } from './host.ts';

export interface Embedding {
  /** The agent's own id of an earlier conversation, whose moves then bind the launch. */
  conversation?: string;
  /** The caller asks the daemon before each tool call, as a host's hook would. */
  asksAboutTools?: boolean;
}

export interface EmbeddedEnd {
  /** What `agency-hold run` would exit with: 75 when a move ended the run, and 128 plus its number after a signal. */
  exitCode: number;
  signal?: string;
  /** The move or the person that ended it. */
  endedBy?: InstanceView['endedBy'];
  /** What went wrong: the agent could not start, the gate died, or the end is not recorded. */
  problem?: string;
}

export interface Listener {
  update(state: InstanceEvent): void;
  alert?(alert: { level: 'fault' | 'refusal'; message: string }): void;
}

export interface Embedded {
  id: string;
  /** The state folder. */
  home: string;
  /** False when the caller was inside an instance already. That one's own shim then hears its news. */
  isOwn: boolean;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The instructions, then the handover or the open holds. */
  briefing: string;
  arm: Pick<InstanceView, 'offer' | 'honor'>;
  /** Whether the run gives the grant. */
  wellness: boolean;
  /** What the launch gave a known host. */
  parts: Addition[];
  warnings: string[];
  /** Never rejects. */
  done: Promise<EmbeddedEnd>;
  /** Asks as the instance's shim. */
  ask<O extends Op>(op: O, params: Params<O>): Promise<Results[O]>;
  watch(listener: Listener): void;
  follow(reader: (entry: LogEntry) => void): Promise<void>;
  /** A frozen agent could not act on a signal, so it is ended instead. */
  signal(name: NodeJS.Signals): void;
  /** Closes the agent's input, and ends it if it lingers. Unlike a person's `stop`, this leaves its waits open. */
  close(): Promise<EmbeddedEnd>;
}

/** Rejects as `run` would fail. */
export type Embed = (
  argv: string[],
  place: Embedding & { cwd?: string; env?: NodeJS.ProcessEnv; task?: string },
) => Promise<Embedded>;
