// What is always held inside an instance: asking something outside it to act as a person.
import { join } from 'node:path';
import { Budget, LimitReached } from '../../parser/limits.ts';
import type { Invocation, Stdin, Word } from '../../parser/types.ts';
import { spells, textOf } from '../../parser/words.ts';
import { type Choose, everyReading } from '../../parser/wrappers/options.ts';
import { readScreen } from '../../parser/wrappers/screen.ts';
import type { Requests } from '../../parser/wrappers/terminals.ts';
import { readTmux } from '../../parser/wrappers/tmux.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { known, startOf, written } from '../grammar/words.ts';
import { absolute, destination } from '../locations.ts';
import type { Inside, World } from '../types.ts';
import type { Finding } from './finding.ts';
import { isHandOff, isHandOffProgram } from './hand-offs.ts';
import type { Run } from './runs.ts';

const PERSON_COMMAND = 'built-in:person-command';
const OWN_TERMINAL = 'built-in:own-terminal';

export const BUILT_IN_HOLDS: Record<string, { id: string; summary: string; reason: string }> = {
  [PERSON_COMMAND]: {
    id: PERSON_COMMAND,
    summary: "handing a person's agency-hold command to a service outside the instance",
    reason: 'it would run there as if a person had typed it',
  },
  [OWN_TERMINAL]: {
    id: OWN_TERMINAL,
    summary: "sending keys to the instance's own tmux or screen pane",
    reason: 'keys that arrive there count as those of a person',
  },
};

/** The gate keeps the state folder from an instance's own processes. Its containers are outside the gate. */
export const STATE_FOLDER_HOLD = {
  id: 'built-in:state-folder',
  summary: "giving a container a way to change agency-hold's state folder",
  reason: 'the holds and their releases are kept there',
};

/** `at` and `crontab` may be given a file, which no argument's text would show. */
export const BUILT_IN_WATCH = {
  names: ['tmux', 'screen', 'at', 'batch', 'crontab', 'osascript', 'launchctl'],
  words: ['agency-hold'],
};

/** What an agent may do, or only reads. Every other command is a person's, so that a new one is safe. */
const OPEN_COMMANDS =
  /^(clarify|dissent|pause|decline|archive|flag|revoke|rate|write-self|hold|list|show|status|log|report|check|explain|doctor|wellness|self|demo|mcp|hook|help|completion|__complete|daemon (start|status)|hub status)( |$)/;
/** Options that make one of those a person's. */
const PERSON_OPTIONS = /^--(replace|freeze|accept-damage)(=|$)/;
const PRODUCT = /^agency-hold(\.c?js|@.*)?$/;

export function isProduct(name: string): boolean {
  return PRODUCT.test(name);
}

function needsPerson(args: Word[]): boolean {
  const end = args.findIndex((word) => textOf(word) === '--');
  const own = end < 0 ? args : args.slice(0, end);
  const firstOption = own.find((word) => startOf(word).startsWith('-'));
  if (spells(firstOption, /^(-[hV]|--help|--version)$/)) return false;
  if (own.some((word) => (word.known ? PERSON_OPTIONS.test(word.text) : /^(-|$)/.test(word.prefix)))) return true;
  const words = args.filter((word) => !startOf(word).startsWith('-'));
  return !OPEN_COMMANDS.test(words.map(written).join(' '));
}

const CALL = String.raw`agency-hold(?:\.c?js|@\S{0,64})?["']?[ \t]+(?=["']?([a-z][^\r\n;&|)]{0,200}))`;
/** After an option it is that option's value, such as a container's name. */
const ANY_MENTION = new RegExp(String.raw`(?<!\s(?:--[a-z-]{1,20}|-[a-bd-z])[ =])${CALL}`, 'g');
const STARTS_COMMAND = new RegExp(String.raw`(?<=(?:^|[\p{Cc};&|("'/])[ \t]{0,16})${CALL}`, 'gu');

/** For text that the parser does not read as commands, such as a crontab's file or a paste buffer. */
function mentionsPersonCommand(text: string, pattern = ANY_MENTION): boolean {
  const calls = [...text.matchAll(pattern)].flatMap(([, rest]) => rest?.replace(/["'\\]/g, '') ?? []);
  return calls.some((call) => needsPerson(call.split(/\s+/).map(known)));
}

type TmuxCall = ReturnType<typeof readTmux>;

function isOwnPane(read: TmuxCall, { env, cwd }: ProgramCall, { tmuxPane, tmuxSocket }: Inside, world: World): boolean {
  if (tmuxPane === undefined) return false;
  if (tmuxSocket !== undefined) {
    const label = textOf(read.label);
    const current = label === undefined ? env.TMUX?.split(',')[0] : undefined;
    const userFolder = /tmux-\d+/.exec(tmuxSocket)?.[0] ?? '.';
    const byLabel = join(env.TMUX_TMPDIR ?? '/tmp', userFolder, label ?? 'default');
    const socket = absolute(textOf(read.socket) ?? (current || byLabel), cwd);
    if (socket !== undefined && destination(socket, world) !== destination(tmuxSocket, world)) return false;
  }
  return read.typedInto.some(({ target }) => {
    if (!target) return (env.TMUX_PANE ?? tmuxPane) === tmuxPane;
    // The exec will show a target that is not known yet.
    if (!target.known) return false;
    return (
      target.text === tmuxPane ||
      (tmuxSocket !== undefined && world.tmuxPane(tmuxSocket, target.text, env.TMUX_PANE) === tmuxPane)
    );
  });
}

function isOwnSession({ typedInto }: Requests, { env }: ProgramCall, { screenSession }: Inside): boolean {
  const names = screenSession === undefined ? [] : [screenSession, screenSession.replace(/^\d+\./, '')];
  const starts = typedInto.map(({ target }) => (target ? written(target) : env.STY));
  // A call that names no session may reach any.
  return starts.some((start) => names.some((name) => start === undefined || name.startsWith(start)));
}

/** The text of a file, or of the call's input for `-`. It is empty where there is none to be read. */
function contentOf(file: Word, { stdin, cwd }: ProgramCall, world: World): string {
  const input: Stdin = textOf(file) === '-' ? stdin : { from: 'file', path: file };
  if (input.from !== 'file') return input.from === 'text' ? written(input.text) : '';
  const path = input.path.known ? absolute(input.path.text, cwd) : undefined;
  return path === undefined ? '' : (world.readText(path) ?? '');
}

/** Which built-in hold a call of tmux or screen meets by what it types or stores, if any. */
function heldKeys({ names, call }: Run, inside: Inside, world: World): string | undefined {
  if (!names.includes('tmux') && !names.includes('screen')) return undefined;
  const reads = { budget: new Budget(), content: (file: Word): string => contentOf(file, call, world) };
  const read = (choose: Choose): string | undefined => {
    const tmux = names.includes('tmux') ? readTmux(call.args, reads, choose) : undefined;
    const requests = tmux ?? readScreen(call.args, reads, choose);
    if (tmux ? isOwnPane(tmux, call, inside, world) : isOwnSession(requests, call, inside)) return OWN_TERMINAL;
    // A shell in a pane goes on after a line that the parser stops at, and a buffer can be pasted later.
    return requests.texts.some((text) => mentionsPersonCommand(text, STARTS_COMMAND)) ? PERSON_COMMAND : undefined;
  };
  try {
    return (everyReading(read) ?? [PERSON_COMMAND]).find(Boolean);
  } catch (error) {
    if (error instanceof LimitReached) return PERSON_COMMAND;
    throw error;
  }
}

export type BuiltInFindings = (invocation: Invocation, run: Run) => Finding[];

/** The result is for the commands of one line, in order. */
export function builtInFindingsFor(inside: Inside, world: World): BuiltInFindings {
  let wasMentioned = false;
  return ({ elsewhere, children }, run) => {
    const byKeys = heldKeys(run, inside, world);
    if (byKeys === OWN_TERMINAL) {
      return [{ holdId: OWN_TERMINAL, result: 'same', why: 'it types into the pane that this instance runs in' }];
    }
    const { program, args, stdin } = run.call;
    const words = [...args, ...(stdin.from === 'text' ? [stdin.text] : [])];
    const mentions = mentionsPersonCommand(words.map(written).join(' '));
    wasMentioned ||= mentions;
    const why = `${elsewhere?.service ?? program} would run it outside the instance`;
    const found: Finding = { holdId: PERSON_COMMAND, result: 'same', why };
    if (byKeys || (elsewhere && run.names.some(isProduct) && needsPerson(args))) return [found];
    if (!run.names.some(isHandOffProgram)) return [];
    if (stdin.from === 'pipe' && wasMentioned) return [{ ...found, seenBy: 'nothing' }];
    if (children.length > 0 || !run.names.some((name) => isHandOff([name, ...args.map(written)]))) return [];
    // The parser cannot say what this service runs, so any mention counts.
    const files = [...(/^(at|batch|crontab)$/.test(program) ? args : []), known('-')];
    const isInFile = files.some((file) => mentionsPersonCommand(contentOf(file, run.call, world)));
    return mentions || isInFile ? [found] : [];
  };
}
