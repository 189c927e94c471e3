// Reads what a call of tmux asks its server to run or type, now or later.
import type { Word } from '../types.ts';
import { spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { known, showWord, textOf } from '../words.ts';
import { type Choose, getopt, type OptionLine, readOptions } from './options.ts';
import { decodeServerText, MAX_DEPTH, Requests, splitCommands } from './terminals.ts';
import { commandNamed, keyNamed } from './tmux-names.ts';
import type { Launch, Reads, Wrapper } from './wrapper.ts';

const OPTIONS = getopt('2CDlNuvVc:f:L:S:T:');
/** Options whose value the server runs in a shell. tmux takes any start of their names. */
const SHELL_OPTIONS = ['default-command', 'lock-command', 'copy-command', 'editor'];

/** In an argv, a `;` that is a word or ends one separates commands. */
function splitArgv(words: Word[]): Word[][] {
  const commands: Word[][] = [[]];
  for (const word of words) {
    const text = spelling(word);
    if (!text.endsWith(';')) commands.at(-1)?.push(word);
    else if (text.endsWith('\\;')) commands.at(-1)?.push(toWord(`${text.slice(0, -2)};`));
    else {
      if (text !== ';') commands.at(-1)?.push(toWord(text.slice(0, -1)));
      commands.push([]);
    }
  }
  return commands;
}

/** The server fills in `#{…}` and its short forms. */
function formatted(word: Word | undefined): string {
  return word ? valueIn(word).replace(/##|#\{[^}]*\}|#[DFHhIPSTW]/g, (form) => (form === '##' ? '#' : UNKNOWN)) : '';
}

class Reader extends Requests {
  readonly reads: Reads;
  /** What has been typed into each target. Keys from several commands make one line. */
  readonly keys = new Map<string, { target?: Word; text: string }>();
  /** What this call has put into buffers, by name. The empty name is for the one that is pasted by default. */
  readonly buffers = new Map<string, string>();
  /** Whether commands without a target now go to a pane that this call opened. */
  opened = false;
  readonly #choose: Choose;
  #depth = 0;

  constructor(reads: Reads, choose: Choose) {
    super('tmux');
    this.reads = reads;
    this.#choose = choose;
  }

  command([first, ...args]: Word[], mayBeOther = false): void {
    if (!first || /^(%\w+|\w+=.*)$/s.test(spelling(first))) return;
    const name = commandNamed(spelling(first));
    if (name === undefined && !mayBeOther)
      this.unread(
        `it is not known what the tmux command ${showWord(first)} does`,
        first.known ? 'unread' : 'expansion',
      );
    const [letters, act] = (name && COMMANDS[name]) || [];
    if (name !== 'send-keys' && name !== 'set-buffer') {
      // Wherever the server fills in a format, it runs each `#(…)`.
      for (const word of args)
        for (const [, text] of spelling(word).matchAll(/#\(((?:[^()]|\([^()]*\))*)\)/g))
          this.run(undefined, { text, branch: true });
    }
    if (letters) act?.(readOptions(args, getopt(letters), this.#choose), this);
  }

  /** Reads commands that the server keeps, or runs on a condition. */
  later(commands: Word[][], mayBeOther = false): void {
    const [from, { opened }] = [this.launches.length, this];
    if (this.#depth++ >= MAX_DEPTH) this.unread('tmux commands are nested too deeply');
    else for (const command of commands) this.command(command, mayBeOther);
    this.#depth--;
    this.opened = opened;
    for (const launch of this.launches.slice(from)) Object.assign(launch, { branch: true, cwd: toWord(UNKNOWN) });
  }

  text(text: string, mayBeOther = false): void {
    this.reads.budget.checkSize(text.length);
    this.later(splitCommands(text, decodeServerText), mayBeOther);
  }

  file(file: Word): void {
    this.text(this.pasted(this.reads.content(file)));
  }

  run(line: OptionLine | undefined, launch: Launch): void {
    this.start(line?.value('-t -s'), launch);
  }

  type(line: OptionLine, text: string): void {
    const target = line.value('-t');
    const name = target ? spelling(target) : '';
    if (target || !this.opened) this.typedInto.push({ target });
    this.keys.set(name, { target, text: (this.keys.get(name)?.text ?? '') + text });
  }

  store(line: OptionLine, text: string): void {
    const name = spelling(line.value('-b') ?? known(''));
    const whole = (line.has('-a') ? (this.buffers.get(name) ?? UNKNOWN) : '') + text;
    this.buffers.set(name, whole);
    this.texts.push(whole);
  }
}

type Act = (line: OptionLine, reader: Reader) => void;

function start(line: OptionLine, reader: Reader, folder = '-c'): void {
  const [only, ...more] = line.rest;
  const given = line.value(folder);
  const place = { cwd: given && toWord(formatted(given)), env: line.values('-e') };
  if (only) reader.run(line, more.length > 0 ? { ...place, argv: line.rest } : { ...place, text: valueIn(only) });
}

const open: Act = (line, reader) => {
  start(line, reader);
  reader.opened ||= !line.has('-d -A -S');
};

const sendKeys: Act = (line, reader) => {
  const words = line.rest.map(line.has('-F') ? formatted : valueIn);
  if (line.has('-X') && words[0]?.includes('pipe') && words[1]) reader.run(line, { text: words[1], branch: true });
  const key = (word: string): string => {
    if (line.has('-H')) return /^(0x)?[\da-f]{1,2}$/i.test(word) ? keyNamed(word.replace(/^(0x)?/i, '0x')) : UNKNOWN;
    return line.has('-l') ? word : keyNamed(word);
  };
  const times = Math.min(Number(textOf(line.value('-N'))) || 1, 8);
  reader.type(line, line.has('-X') ? '' : words.map(key).join('').repeat(Math.max(times, 1)));
};

/** One word is a command's text, and more are its argv. */
function keep(words: Word[], reader: Reader): void {
  if (words.length === 1 && words[0]) reader.text(valueIn(words[0]));
  else reader.later(splitArgv(words));
}

const setOption: Act = (line, reader) => {
  const [name = '', value = ''] = line.rest.map(valueIn);
  if (name.length > 1 && SHELL_OPTIONS.some((option) => option.startsWith(name)))
    reader.run(line, { text: value, branch: true });
  // Hooks and aliases are options too.
  else if (!name.startsWith('@')) reader.text(value.replace(/^[\w-]+=/, ''), true);
};

/** `%%` and `%1` stand for what a person chooses or types. */
const prompt: Act = (line, reader) => {
  for (const word of line.rest) reader.text(valueIn(word).replace(/%%%?|%\d/g, UNKNOWN), true);
};

const detach: Act = (line, reader) => {
  for (const word of line.values('-E')) reader.run(line, { text: valueIn(word) });
};

const runShell: Act = (line, reader) => {
  if (line.has('-C')) reader.text(formatted(line.rest[0]));
  else reader.run(line, { text: formatted(line.rest[0]), cwd: line.value('-c') });
};

const ifShell: Act = (line, reader) => {
  if (!line.has('-F')) reader.run(line, { text: formatted(line.rest[0]) });
  for (const word of line.rest.slice(1)) reader.text(valueIn(word));
};

const pipePane: Act = (line, reader) => {
  reader.run(line, { text: formatted(line.rest[0]) });
  if (!line.has('-I')) return;
  reader.pasted(UNKNOWN, line.value('-t'));
  reader.type(line, '');
  reader.texts.push(formatted(line.rest[0]));
};

const paste: Act = (line, reader) => {
  const text = reader.buffers.get(spelling(line.value('-b') ?? known(''))) ?? UNKNOWN;
  reader.pasted(text, line.value('-t'));
  reader.type(line, text.replaceAll('\n', valueIn(line.value('-s') ?? known('\n'))));
};

const source: Act = (line, reader) => {
  for (const file of line.has('-n') ? [] : line.rest) reader.file(file);
};

/** The commands that run or type something, each with its options as a getopt string. */
const COMMANDS: Record<string, [string, Act]> = {
  'new-session': ['AdDEPXc:e:F:f:n:s:t:x:y:', open],
  'new-window': ['abdkPSc:e:F:n:t:', open],
  'split-window': ['bdfhIPvZc:e:F:l:p:t:', open],
  'respawn-pane': ['kc:e:t:', start],
  'respawn-window': ['kc:e:t:', start],
  'display-popup': ['BCEb:c:d:e:h:s:S:t:T:w:x:y:', (line, reader) => start(line, reader, '-d')],
  'detach-client': ['aPE:s:t:', detach],
  'run-shell': ['bCc:d:t:', runShell],
  'if-shell': ['bFt:', ifShell],
  'pipe-pane': ['IOot:', pipePane],
  'send-keys': ['FHlMRXN:t:', sendKeys],
  'send-prefix': ['2t:', (line, reader) => reader.type(line, '')],
  'set-buffer': ['awb:n:t:', (line, reader) => reader.store(line, line.rest.map(valueIn).join(''))],
  'load-buffer': ['wb:t:', (line, reader) => reader.store(line, reader.reads.content(line.rest[0] ?? known('-')))],
  'paste-buffer': ['dprs:b:t:', paste],
  'source-file': ['Fnqv', source],
  'bind-key': ['nrN:T:', (line, reader) => keep(line.rest.slice(1), reader)],
  'set-hook': ['agpRuwt:', (line, reader) => keep(line.rest.slice(1), reader)],
  'set-option': ['aFgopqsuUwt:', setOption],
  'set-window-option': ['aFgoqut:', setOption],
  'confirm-before': ['bp:t:', prompt],
  'command-prompt': ['1bFkiNI:p:t:T:', prompt],
  'display-menu': ['Oc:t:T:x:y:', prompt],
  'display-panes': ['bNd:t:', prompt],
  'choose-buffer': ['NrZF:f:K:O:t:', prompt],
  'choose-client': ['NrZF:f:K:O:t:', prompt],
  'choose-tree': ['GNrswZF:f:K:O:t:', prompt],
};

/** Whether this word names a command that starts or types something at once. */
export function isTmuxHandOff(word: string): boolean {
  return !!commandNamed(word)?.match(/^(new|split|respawn|run|if|pipe|send|paste|source)-|^display-popup$/);
}

/** `socket` and `label` are the values of `-S` and `-L`. */
export function readTmux(args: Word[], reads: Reads, choose: Choose): Requests & { socket?: Word; label?: Word } {
  const line = readOptions(args, OPTIONS, choose);
  const reader = new Reader(reads, choose);
  for (const file of line.values('-f')) reader.file(file);
  for (const command of splitArgv(line.rest)) reader.command(command);
  // In control mode, commands come on standard input too.
  if (line.has('-C')) reader.file(known('-'));
  for (const { target, text } of reader.keys.values()) reader.enter(text, target);
  return Object.assign(reader, { socket: line.value('-S'), label: line.value('-L') });
}

export const TMUX: Wrapper = {
  ...OPTIONS,
  text: '-c',
  inert: '-V',
  launches: (call) => (call.line.has('-c') ? undefined : readTmux(call.args, call, call.choose).launches),
};
