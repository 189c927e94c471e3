// What is always held inside an instance: asking something outside it to act as a person.
import { join } from 'node:path';
import type { Invocation } from '../../parser/types.ts';
import { textOf } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { isOn, optionTable, optionValue, readOptions } from '../grammar/options.ts';
import { known, startOf, written } from '../grammar/words.ts';
import { absolute, destination } from '../locations.ts';
import type { Inside, World } from '../types.ts';
import { isHandOffProgram } from './hand-offs.ts';
import type { Finding } from './match-command.ts';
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

/** `at` and `crontab` may be given a file, which no argument's text would show. */
export const BUILT_IN_WATCH = { names: ['tmux', 'screen', 'at', 'batch', 'crontab'], words: ['agency-hold'] };

const PERSON_VERBS =
  /^(release|answer|resume|unlock|uphold|override|stop|prune|export|inbox|config|setup|grant|lock|daemon stop|log (\S+ )*--accept-damage)( |$)/;
const PRODUCT = /^agency-hold(\.c?js|@.*)?$/;

export function isProduct(name: string): boolean {
  return PRODUCT.test(name);
}

function isPersonCommand({ names, call }: Run): boolean {
  if (!names.some(isProduct) || call.args.some((word) => /^(-h|--help)$/.test(textOf(word) ?? ''))) return false;
  const words = call.args.filter((word) => !startOf(word).startsWith('-'));
  return words[0]?.known === false || PERSON_VERBS.test(words.map(written).join(' '));
}

/** For text whose reader we have no grammar for, such as a crontab. */
function mentionsPersonCommand(text: string): boolean {
  const mentions = text.replace(/["'\\]/g, '').matchAll(/agency-hold(?:\.c?js|@\S{0,64})?\s+(?=(\w+(?:[ \t]+\w+)?))/g);
  return [...mentions].some(([, rest = '']) => PERSON_VERBS.test(rest.replace(/\s+/, ' ')));
}

const TMUX_OPTIONS = optionTable('-c= -f= -L= -S= -T=', { stopAtOperand: true });
const TMUX_COMMAND_OPTIONS = optionTable('-t= -N= -b= -s= -c= -I', { stopAtOperand: true });
const TYPES_KEYS = /^(send(-[kp][a-z]*)?|pasteb|pa(s(te?(-[a-z]*)?)?)?)$/;

function tmuxTypesInto({ args, env, cwd }: ProgramCall, { tmuxPane, tmuxSocket }: Inside, world: World): boolean {
  if (tmuxPane === undefined) return false;
  const options = readOptions(args, TMUX_OPTIONS);
  if (tmuxSocket !== undefined) {
    const label = textOf(optionValue(options, '-L'));
    const current = label === undefined ? env.TMUX?.split(',')[0] : undefined;
    const userFolder = /tmux-\d+/.exec(tmuxSocket)?.[0] ?? '';
    const byLabel = join(env.TMUX_TMPDIR ?? '/tmp', userFolder, label ?? 'default');
    const socket = absolute(textOf(optionValue(options, '-S')) ?? (current || byLabel), cwd);
    if (socket !== undefined && destination(socket, world) !== destination(tmuxSocket, world)) return false;
  }
  const commands: string[][] = [[]];
  for (const text of options.operands.map(written)) {
    if (text !== ';') commands.at(-1)?.push(text.replace(/;$/, ''));
    if (text.endsWith(';')) commands.push([]);
  }
  let opened = false;
  return commands.some(([verb = '', ...rest]) => {
    const given = readOptions(rest.map(known), TMUX_COMMAND_OPTIONS);
    // The commands after one that opens a pane go to that pane.
    opened ||= /^(new|split)/.test(verb) && !rest.some((word) => /^-\w*d/.test(word));
    if (!TYPES_KEYS.test(verb) && !(verb.startsWith('pipe') && isOn(given, '-I'))) return false;
    const target = textOf(optionValue(given, '-t'));
    if (target === undefined) return !opened && (env.TMUX_PANE ?? tmuxPane) === tmuxPane;
    return (
      target === tmuxPane ||
      (tmuxSocket !== undefined && world.tmuxPane(tmuxSocket, target, env.TMUX_PANE) === tmuxPane)
    );
  });
}

function screenTypesInto({ args, env }: ProgramCall, { screenSession }: Inside): boolean {
  const texts = args.map(written);
  const commandAt = texts.findIndex((text) => /^-\w*X$/.test(text));
  if (screenSession === undefined || commandAt < 0) return false;
  if (!texts.slice(commandAt).some((text) => /^(stuff|paste|process)\b/.test(text))) return false;
  const namedAt = texts.findIndex((text, at) => /^-\w*[Srx]$/.test(text) && !texts[at + 1]?.startsWith('-'));
  const session = namedAt < 0 ? (env.STY ?? '') : (texts[namedAt + 1] ?? '');
  return [screenSession, screenSession.replace(/^\d+\./, '')].some((name) => name.startsWith(session));
}

function typesIntoOwnPane({ names, call }: Run, inside: Inside, world: World): boolean {
  if (names.includes('tmux')) return tmuxTypesInto(call, inside, world);
  return names.includes('screen') && screenTypesInto(call, inside);
}

/** Judges the commands of one line, in order. */
export class BuiltInHolds {
  readonly #inside: Inside;
  readonly #world: World;
  #wasMentioned = false;

  constructor(inside: Inside, world: World) {
    this.#inside = inside;
    this.#world = world;
  }

  findings({ elsewhere, children }: Invocation, run: Run): Finding[] {
    if (typesIntoOwnPane(run, this.#inside, this.#world)) {
      return [{ holdId: OWN_TERMINAL, result: 'same', why: 'it types into the pane that this instance runs in' }];
    }
    const { program, args, stdin, cwd } = run.call;
    const words = [...args, ...(stdin.from === 'text' ? [stdin.text] : [])];
    const mentions = mentionsPersonCommand(words.map(written).join(' '));
    this.#wasMentioned ||= mentions;
    const why = `${elsewhere?.service ?? program} would run it outside the instance`;
    const found: Finding = { holdId: PERSON_COMMAND, result: 'same', why };
    if (elsewhere && isPersonCommand(run)) return [found];
    if (!run.names.some(isHandOffProgram)) return [];
    if (stdin.from === 'pipe' && this.#wasMentioned) return [{ ...found, seenBy: 'nothing' }];
    if (children.length > 0) return [];
    // The parser cannot say what this service runs, so any mention counts.
    const files = [
      ...(/^(at|batch|crontab)$/.test(program) ? args : []),
      ...(stdin.from === 'file' ? [stdin.path] : []),
    ];
    const texts = files.map((word) => this.#world.readText(absolute(textOf(word) ?? '', cwd) ?? '') ?? '');
    return mentions || texts.some(mentionsPersonCommand) ? [found] : [];
  }
}
