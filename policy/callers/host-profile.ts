import type { Environment } from '../types.ts';

/** A tool call as a host's hook reports it. */
export interface ToolCall {
  /** Every name that a hold may know it by, the host's own first. */
  names: string[];
  /** One of this product's own tools, or a tool that the model needs in order to reach them. */
  isMove: boolean;
  cwd?: string;
  /** The shell text, for the shell tool. */
  command?: string;
  /** The files that an edit tool would change, as given. */
  changes: { path: string; operation: 'write' | 'delete' }[];
}

/** What any call of a host's hook says. */
export interface HookEvent {
  /** `call` asks whether a tool may run, `tools` says that the host has listed the moves, and the rest decide nothing. */
  kind: 'call' | 'tools' | 'prompt' | 'report';
  /** The host's own id of the conversation. */
  conversation?: string;
  /** The file in which the host keeps that conversation. */
  conversationFile?: string;
  /** What the person has just sent to the model. */
  prompt?: string;
  /** The name of the subagent that is acting, if one is. */
  subagent?: string;
  /** The main conversation's model, where the host tells it. */
  model?: string;
  /** What the host has just asked the person in its own terminal. */
  question?: string;
  /** The tool's arguments. */
  input: Readonly<Record<string, unknown>>;
}

/** An earlier conversation: the latest one in this folder, or one by its id or the start of it. */
export type Continued = 'latest' | { id: string };

export interface ConversationMessage {
  by: 'person' | 'agent';
  text: string;
  /** Set by a host that writes a message again each time it changes. */
  id?: string;
}

export interface ConversationFormat {
  /** The command line that takes up the conversation of this id. */
  resume(id: string): string[];
  /** The message in one parsed line of a conversation's file, if it has one. */
  readMessage?(row: unknown): ConversationMessage | undefined;
}

export interface HostProfile extends HostHabits {
  name: string;
  conversations?: ConversationFormat;
  readHookEvent(payload: unknown): HookEvent;
  /** False for a command line that only manages the host, such as `claude mcp list`. */
  startsAgent(argv: string[]): boolean;
  continues(argv: string[]): Continued | undefined;
}

/** How one agent host starts processes and reports its tool calls. */
export interface HostHabits {
  /** Its first hook call comes with the first prompt, so a line that the person runs with `!` may precede it. */
  checksInLate?: boolean;
  /** Whether this command line starts it in a mode where it asks no hook before a tool, though it may call others. */
  skipsToolHook?(argv: string[]): boolean;
  /**
   * What a shell that leads a new session, or that a helper starts, is for. `text` is what the model wrote, without the
   * host's wrapper; it is undefined for an interactive shell. `viaHelper` is whether a helper led to this shell.
   */
  shellPurpose(
    argv: string[],
    cwd: string,
    viaHelper: boolean,
  ): { role: 'command'; text: string | undefined } | { role: 'service' };
  /** Whether this is the host's own server, which leads a session and starts the commands from there. */
  isServer?(path: string, argv: string[]): boolean;
  /** Whether this is a step on the host's way to a command's shell, such as its sandbox. */
  isHelper(path: string, argv: string[]): boolean;
  /** Whether the host runs this for itself. It is asked only about execs outside every command, which include
   * those of the user's MCP servers and hooks, so it is true only of what changes nothing of the user's. */
  isHousekeeping(path: string, argv: string[], leadsSession: boolean): boolean;
  /** Whether this is a git that keeps the host's snapshots, which may set the times of the project's objects. */
  isSnapshot?(path: string, argv: string[]): boolean;
  /** Files that the host keeps for itself inside a project, and the path of the program that may. */
  ownFiles?: { program: RegExp; creates: RegExp; rewrites?: RegExp };
  /** Absolute folders that the host must be able to write in every state. */
  stateFolders(env: Environment, root: string): string[];
  /** Throws when the payload is not what this host sends. */
  readToolCall(payload: unknown): ToolCall;
  /** The work that a tool call would start outside the instance, in a few words. Undefined for any other call. */
  readHandOff?(payload: unknown, env: () => Environment): Promise<string | undefined> | string | undefined;
  /** What the hook prints to let the tool run and still tell the model something, if the host has a way. */
  hookContext(text: string): string | undefined;
}
