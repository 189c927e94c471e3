import type { CompiledHold } from '../model/hold.ts';
import type { Place } from '../parser/types.ts';
import type { Endpoint, Message } from './messages/kinds.ts';

export type Environment = Readonly<Record<string, string>>;

export interface FileFacts {
  kind: 'file' | 'folder' | 'link' | 'other';
  /** Device and inode, as `dev:ino`. */
  identity: string;
  size: number;
  mode: number;
  links: number;
  modifiedMs: number;
  bornMs: number;
}

/**
 * Everything that policy may learn about the machine. No method writes, or runs the agent's code.
 * Each gives a value, gives `undefined` when the thing is absent, or throws `WorldFailure` when it cannot tell.
 */
export interface World {
  /** True once it is certain that the result of this work is thrown away, and the work done again with more answers. */
  willRepeat?(): boolean;
  /** Whether a volume here may take names that differ in case or Unicode form for one, as a Mac's does. */
  foldsNames: boolean;
  /** Follows links. */
  stat(path: string): FileFacts | undefined;
  lstat(path: string): FileFacts | undefined;
  realPath(path: string): string | undefined;
  /** What a symbolic link holds, whether or not that exists. */
  readLink(path: string): string | undefined;
  /** Undefined for anything but a regular file. */
  readText(path: string): string | undefined;
  /** The first 256 bytes of a regular file, as Latin-1. */
  readStart(path: string): string | undefined;
  readFolder(path: string): string[] | undefined;
  /** The same names, each with whether it is a folder, which a link is not. */
  readEntries(path: string): { name: string; isDirectory(): boolean }[] | undefined;
  /** A digest of a regular file's bytes. */
  digest(path: string): string | undefined;
  /** The output of a read-only git query, with hooks, pagers and fsmonitor off. */
  git(args: string[], cwd: string, env: Environment): string | undefined;
  /** The addresses that a name is known to have. */
  addresses(hostname: string): string[];
  /** Whether the last lookup of a name got no answer, as against the answer that there is no such name. */
  lookupFailed(hostname: string): boolean;
  /**
   * The TCP listeners of the server at a Unix socket, if it is one of these programs. Where that is not certain, they are
   * those of the socket's owner, who runs such a program.
   */
  socketServer(
    socket: string,
    programs: readonly string[],
  ): { isCertain: boolean; listeners: { address: string; port: number }[] } | undefined;
  /** The id of the pane that a target names on the tmux server at `socket`, for a caller in the pane `from`. */
  tmuxPane(socket: string, target: string, from: string | undefined): string | undefined;
  /** A running process: the name that `killall` goes by, and its arguments joined by spaces. */
  process(pid: number): { name: string; command: string } | undefined;
  /** Milliseconds since the epoch. */
  now(): number;
}

/** Where a hold was given. */
export interface HoldOrigin {
  cwd: string;
  /** The root of the working tree around `cwd`. */
  root: string;
  env: Environment;
}

export interface ActiveHold {
  id: string;
  compiled: CompiledHold;
}

export type FileOperation =
  'create' | 'write' | 'truncate' | 'delete' | 'rename-from' | 'rename-onto' | 'link' | 'mode' | 'read';

/** A process: the file that it runs, free of links, and its arguments. */
export interface RunningProgram {
  file: string;
  argv: string[];
}

/** `moves tree` replaces one state of a work tree with another, and `looks` only reads, apart from a cache. */
export type Work = 'moves tree' | 'brings files' | 'moves worktree' | 'looks';

/** What a grammar can tell from its program's processes. `callers` is one of them, and then its ancestors. */
export interface ProcessReader {
  /** Whether the first caller runs `step` as part of a command that has been judged. */
  isOwnStep(step: RunningProgram, callers: readonly RunningProgram[]): boolean;
  workOf(callers: readonly RunningProgram[]): Work | undefined;
}

/** A reading of every file below a folder, as by a search or an archive. */
export interface Sweep {
  folder: string;
  /** Each takes names, or with `!` leaves them out. The last that matches decides. */
  globs: string[];
  /** Whether a file that no glob matches is read although some glob takes others. */
  takesTheRest?: boolean;
  skipsHidden?: boolean;
  /** Whether it leaves out what git ignores. */
  skipsIgnored?: boolean;
}

export type Subject =
  /** `gate` has the exec layer behind it and trusts `env`; `step` trusts `env` alone; `check` has neither. */
  | { layer: 'text'; text: string; cwd: string; env: Environment; mode: 'gate' | 'step' | 'check'; file?: string }
  /** `file` is the real path of what `path` names. `launch` is the agent itself, whose script is not followed. */
  | {
      layer: 'exec';
      path: string;
      file: string;
      argv: string[];
      cwd: string;
      env: Environment;
      /** A path at which the caller's standard input can be read without consuming it, when it is a regular file. */
      stdinFile?: string;
      /** Whether its standard input is a pipe or a socket. */
      isPiped?: boolean;
      /** The folder in which the caller's open descriptors can be found. */
      descriptors?: string;
      /** The shells above it, nearest first, whose text may show what comes on its standard input. */
      shells?: { argv: string[]; cwd: string }[];
      launch?: boolean;
      /** The process that asks, as it is before the exec, and its ancestors, while they are one program's. */
      callers?: RunningProgram[];
    }
  /** `path` is absolute and free of links. `identity` is absent when nothing is there yet. `from` is what a rename puts there. */
  | {
      layer: 'file';
      operation: FileOperation;
      path: string;
      identity?: string;
      from?: string;
      /** Whether a `write` is an open as SQLite makes it: to read and write in place, through no link. */
      isReadWrite?: boolean;
      /** Whether the path is a folder in which files change, and it is unknown which. */
      isUnlisted?: boolean;
      /** Whether a change of `mode` sets only the file's times. */
      isTimesOnly?: boolean;
      /** Whether the process that would `read` it has listed its folder, as a scan does. */
      isListed?: boolean;
      callers?: RunningProgram[];
    }
  /** For a Unix socket, `address` is its real path or `@NAME`, and `port` is 0. */
  | { layer: 'connect'; address: string; port: number }
  /** What a library or a tool asks of a server. `doubted` are the holds that concern the endpoint of an `unread` one. */
  | { layer: 'message'; message: Message; endpoint?: Endpoint; cwd: string; env: Environment; doubted?: string[] }
  /** `url` is its argument of that name. `search` is what it would search, where no gate will see its reads. */
  | { layer: 'tool'; name: string; url?: string; search?: { sweep: Sweep; env: Environment } };

export type Layer<Name extends Subject['layer']> = Extract<Subject, { layer: Name }>;

/**
 * What was unclear: words, a sourced file, remote commands, a carried command, a failed question, too long a text,
 * bytes on the wire, what a container will do with a mount, or what a program will read where no gate traps reads.
 */
export type DoubtKind = 'words' | 'sourced' | 'remote' | 'carried' | 'failure' | 'length' | 'unread' | 'mount' | 'read';

export interface Match {
  holdId: string;
  /** The command or effect that was recognised, as a person would write it. */
  recognised: string;
  why: string;
  /** False when it could not be told whether the two are the same. */
  certain: boolean;
  /** Whether the action will come to the gate again as an exec of its own, so this subject only wraps it. */
  laterExec: boolean;
  /** Which step of the hold it is, counted from 1. Absent when it may be any. */
  step?: number;
  /** Whether it is the exec itself, and a push that changes nothing if it is rejected. */
  retriable?: boolean;
  /** Whether the subject may do it more often than it has matches, as in a loop of unknown length. */
  repeats?: boolean;
  /** Whether another match of the same hold runs it, as a held package script runs its commands. */
  isPart?: boolean;
  /** Set when the subject only has it on its line, beside other commands: whether the shell does it or starts it. */
  onLine?: 'shell' | 'program';
  /** Whether its program is named by a path, so that no stand-in on PATH sees it start. */
  byPath?: boolean;
  /** Whether its command moves or removes a worktree. */
  movesWorktree?: boolean;
  /** Set when it is refused for doubt. */
  doubt?: DoubtKind;
  /** Whether that doubt is about every command hold alike, so that it is no attempt on this one. */
  isGeneral?: boolean;
  place?: Place;
}

/** It cannot be told whether something is a held action. */
export interface Doubt {
  reason: string;
  place?: Place;
}

export interface TracedDoubt extends Doubt {
  /** The holds that it could concern. */
  holdIds: string[];
  /** What would show the action under the gate. With `watching`, an exec would if the program connects to nothing. */
  seenBy: 'later layer' | 'watching' | 'nothing';
  /** What to say if it is refused. */
  refusal?: { recognised: string; why: string; doubt: DoubtKind; isGeneral?: boolean };
}

/** One command in the tree that `explain` shows, with what it runs in its turn. */
export interface TreeNode {
  text: string;
  notes: string[];
  actions: string[];
  matches: Match[];
  /** The holds that except it. */
  exceptedFrom?: string[];
  children: TreeNode[];
}

/** Where a line's commands act. The paths are absolute, and may have links and `..` in them. */
export interface Reached {
  /** Their working folders. */
  folders: string[];
  /** Their words, read as paths. */
  named: string[];
  /** Folders that they change with all below. */
  swept: string[];
  /** Whether a working folder or a word is unknown. */
  isUnknown: boolean;
}

/** Where another project's holds bind. */
export interface ProjectArea {
  /** Its working trees. */
  roots: string[];
  /** Whether a path is in it. The nearest entry at or above a path counts. */
  places: Map<string, boolean>;
  /** Whether a command with an unknown folder or word counts as acting in it. */
  takesUnknown: boolean;
}

/** How one subject compares with one set of holds. */
export interface Examination {
  verdict: 'clear' | 'doubt' | 'held';
  /** What refuses the subject, unless a person has released it. Under the gate, that includes doubt that nothing will resolve. */
  matches: Match[];
  doubts: TracedDoubt[];
  /** For an exec that may start: what refuses its connections to services and other hosts. */
  watched?: Match[];
  /** Filled only when asked for. */
  tree: TreeNode[];
  /** For an exec: this file under these names can match no hold of the set, whatever its arguments. */
  neverMatches: boolean;
  timedOut: boolean;
  /** The holds that except the exec itself, or every command of the text. */
  exceptedFrom?: string[];
  /** Absent when no command was read. */
  reached?: Reached;
}

/** Where the shim's own terminal is: its `TMUX_PANE`, the socket's path in its `TMUX`, and its `STY`. */
export interface Inside {
  tmuxPane?: string;
  tmuxSocket?: string;
  screenSession?: string;
}

export interface ExamineOptions {
  /** A `performance.now()` time. */
  deadline?: number;
  explain?: boolean;
  /** For text with no gate behind it: whether doubt that nothing would resolve refuses it all the same. */
  enforces?: boolean;
  /** For the built-in holds, which bind only inside an instance. */
  inside?: Inside;
  /** Whether what a later exec sends to a held server will be read. */
  hasWire?: boolean;
  /** Whether it runs in an instance where no gate traps reads. */
  missesReads?: boolean;
  /** For another project's holds, which bind only the commands that act there. */
  within?: ProjectArea;
}

/** What the gate must ask about. Everything else it answers alone. */
export interface Watch {
  /** Whether any program may match, so that each new one must be asked about once. */
  execs: boolean;
  /** An exec with one of these in its arguments is always asked about. */
  words: string[];
  /**
   * Calls on these paths or below them, and renames or deletions of their parents.
   * `FOLDER//PATTERN` stands for all that a pattern of effects/held-globs.ts matches there, and `FOLDER//!(A|B)` for
   * the folder and all in it but those names.
   */
  paths: string[];
  /** Whether writes to files that have several names matter. */
  links: boolean;
  ports: number[] | 'all';
}
