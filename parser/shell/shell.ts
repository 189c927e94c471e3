// One shell process as it is walked. Nothing is ever run: a walk only records what would be.
import { resolve } from 'node:path';
import { Budget } from '../limits.ts';
import type { Statement } from '../syntax/nodes.ts';
import { placeOf, type Source, type Span } from '../syntax/source.ts';
import type { Elsewhere, Invocation, ParseContext, Parsed, Stdin, StreamPart, UnknownText, Word } from '../types.ts';
import { isKnown, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import type { State, Variable } from './state.ts';

/**
 * How a command ends. `assumed` is the success of a `cd`, which the walk relies on but cannot know. `undecided` is a
 * test on words that are unknown, which unlike a program is as likely to fail as not.
 */
export type Status = 'ok' | 'failed' | 'unknown' | 'assumed' | 'undecided';

export type Builtin = (args: Word[], shell: Shell, invocation: Invocation) => Status;

/** What all the shells of one parse share. */
export class Walk {
  readonly parsed: Parsed = { invocations: [], unknown: [], timedOut: false };
  /** The contents of the files that the text has written so far. */
  readonly written = new Map<string, string>();
  /** What can be read from each `<(…)`. */
  readonly pipes = new WeakMap<Word, Stdin>();
  /** The file behind each word that is just `"$(cat file)"`. */
  readonly contents = new WeakMap<Word, Stdin>();
  /** Where each file that is being read was when it was opened. */
  readonly opened = new WeakMap<Word, string | undefined>();
  /** The texts that each command or script path has given. */
  readonly programs = new Map<Span | string, Map<string, Statement>>();
  /** The function bodies and script paths that are being walked. */
  readonly active: (Statement | string | undefined)[] = [];
  /** How many names `mktemp` has given. */
  scratchNames = 0;
  readonly context: ParseContext;
  readonly budget: Budget;
  /** The command that was reached last. */
  span: Span;
  readonly execute: (statement: Statement, shell: Shell) => Status;

  constructor(source: Source, context: ParseContext, execute: Walk['execute']) {
    this.context = context;
    this.budget = new Budget(context.deadline);
    this.span = { source, start: 0, end: 0 };
    this.execute = execute;
  }
}

/** Where commands are recorded, and what they read and print. */
export interface Frame {
  into: Invocation[];
  /** The command whose children are being recorded. */
  within?: Invocation;
  /** Shared by the commands that read the same stream. */
  input: { stdin: Stdin };
  output: Stdin[];
  downstream: boolean;
  wrappers: number;
  /** Whether what is recorded may run any number of times. */
  repeats?: boolean;
  elsewhere?: Elsewhere;
}

const MAX_STREAM_PARTS = 1000;

/** The states in which a jump arrives at its target. */
export type Landing = State[];

export function textInput(value: string): Stdin & { from: 'pipe' | 'text' } {
  return value === UNKNOWN ? { from: 'pipe' } : { from: 'text', text: toWord(value) };
}

export function contentOf(stdin: Stdin): string {
  return stdin.from === 'text' ? spelling(stdin.text) : UNKNOWN;
}

export function resolvePath(cwd: string | undefined, path: string): string | undefined {
  if (!isKnown(path)) return undefined;
  return path.startsWith('/') ? resolve(path) : cwd === undefined ? undefined : resolve(cwd, path);
}

export class Shell {
  readonly walk: Walk;
  state: State;
  frame: Frame;
  path: Invocation['path'];
  /** Jumps that were seen and have not landed. While there is one, what follows may not be reached. */
  jumps = 0;
  readonly exits: Landing = [];
  readonly calls: { returns: Landing; shadowed?: Map<string, Variable | undefined> }[] = [];
  readonly loops: { breaks: Landing; continues: Landing }[] = [];
  /** The status of the latest command, for `$?` and a bare `return`. */
  status: Status = 'unknown';

  constructor(walk: Walk, state: State, frame: Frame, path: Invocation['path']) {
    this.walk = walk;
    this.state = state;
    this.frame = frame;
    this.path = path;
  }

  get seesLocalFiles(): boolean {
    return this.frame.elsewhere?.sameFiles !== false;
  }

  run(statement: Statement): Status {
    if (this.state.dead) return this.status;
    this.status = this.walk.budget.nested(() => this.walk.execute(statement, this));
    return this.status;
  }

  within<T>(change: Partial<Frame>, work: () => T): T {
    const { frame } = this;
    this.frame = { ...frame, ...change };
    const result = work();
    this.frame = frame;
    return result;
  }

  /** Does `work`, then puts `path` back, or sets it to `branch` if `work` may have jumped, as `exit` does. */
  rejoining<T>(work: () => T): T {
    const { path, jumps } = this;
    const result = work();
    this.path = this.jumps > jumps ? 'branch' : path;
    return result;
  }

  /** Walks alternatives, of which exactly one runs. */
  either(ways: (() => unknown)[]): void {
    this.rejoining(() => {
      const start = this.state;
      const ends = ways.map((way) => {
        this.state = start.copy();
        this.path = 'branch';
        this.mayPrint(way);
        return this.state;
      });
      for (const end of ends.slice(0, -1)) this.state.merge(end);
    });
  }

  maybe(work: () => unknown): void {
    this.either([work, (): void => {}]);
  }

  /** Walks something whose output may or may not appear. */
  mayPrint<T>(work: () => T): T {
    const output: Stdin[] = [];
    const result = this.within({ output }, work);
    if (output.length > 0) this.print(UNKNOWN);
    return result;
  }

  jump(landing: Landing): void {
    landing.push(this.state.copy());
    this.state.dead = true;
    this.jumps++;
  }

  land(landing: Landing): void {
    this.jumps -= landing.length;
    for (const state of landing.splice(0)) this.state.merge(state);
  }

  print(value: string): void {
    this.frame.output.push(textInput(value));
  }

  /** For a command of which neither the output nor the status is known. */
  opaque(): Status {
    this.print(UNKNOWN);
    return 'unknown';
  }

  /** For a command that is not walked. */
  unread(reason: string, more?: Partial<UnknownText>): Status {
    this.unknown('unread', reason, more);
    return this.opaque();
  }

  /** What was printed into `output`, as the next command reads it. */
  gathered(output: Stdin[]): Stdin {
    if (output.length === 1 && output[0]) return output[0];
    const pieces = output.map(contentOf);
    this.walk.budget.checkSize(pieces.reduce((size, piece) => size + piece.length, 0));
    const whole = textInput(pieces.join('').replace(/\uffff+/g, UNKNOWN));
    if (pieces.every(isKnown)) return whole;
    const parts = output.flatMap((each) => this.partsOf(each) ?? [undefined]);
    return parts.length <= MAX_STREAM_PARTS && parts.every((part) => part !== undefined) ? { ...whole, parts } : whole;
  }

  private partsOf(stream: Stdin): StreamPart[] | undefined {
    if (stream.from === 'inherited') return undefined;
    if (stream.from === 'text' && stream.text.known) return [{ text: stream.text.text }];
    if (stream.from !== 'file') return stream.parts;
    if (!stream.path.known && stream.path.among) return [{ path: stream.path }];
    const path = this.localPath(stream.path);
    return path === undefined ? undefined : [{ path: toWord(path) }];
  }

  /** Takes the standard input. What is left of it for later commands is unknown. */
  consume(): Stdin {
    const { input } = this.frame;
    const { stdin } = input;
    if (stdin.from === 'text') input.stdin = { from: 'pipe' };
    return stdin;
  }

  get stdin(): Stdin {
    const { stdin } = this.frame.input;
    return stdin.from === 'file' ? { from: 'file', path: this.fromHere(stdin.path) } : stdin;
  }

  /** Names a file so that it is found from here, though it was opened before a `cd`. */
  fromHere(file: Word): Word {
    const path = this.localPath(file);
    return path === this.localPath({ ...file }) ? file : toWord(path ?? UNKNOWN);
  }

  localPath(file: Word): string | undefined {
    if (this.walk.opened.has(file)) return this.walk.opened.get(file);
    return this.seesLocalFiles ? resolvePath(this.state.cwd, valueIn(file)) : undefined;
  }

  /** What earlier commands of the text have left in a file. */
  writtenTo(file: Word): string | undefined {
    const path = this.localPath(file);
    return path === undefined ? undefined : this.walk.written.get(path);
  }

  /** What reading a file gives, as far as the text itself tells. */
  opened(file: Word): Stdin {
    if (/^\/(dev\/stdin|dev\/fd\/0|proc\/self\/fd\/0)$/.test(spelling(file))) return this.frame.input.stdin;
    const path = file.known ? { ...file } : file;
    this.walk.opened.set(path, this.localPath(file));
    return this.walk.pipes.get(file) ?? { from: 'file', path };
  }

  /** Reports text that may run something which cannot be named. */
  unknown(kind: UnknownText['kind'], reason: string, more: Partial<UnknownText> = {}): void {
    const { elsewhere, within } = this.frame;
    const place = placeOf(this.walk.span);
    this.walk.parsed.unknown.push({ kind, reason, place, path: this.path, elsewhere, within, ...more });
  }
}
