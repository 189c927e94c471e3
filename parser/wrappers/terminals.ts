// tmux and screen, which start commands and type into panes.

import { decodeEscapes } from '../syntax/escapes.ts';
import type { Word } from '../types.ts';
import { joined, spelling, toWord, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import { listed, readOptions } from './options.ts';
import type { Launch, Wrapper } from './wrapper.ts';

const KEYS = new Map(
  Object.entries({
    Enter: '\n',
    KPEnter: '\n',
    'C-m': '\n',
    'C-j': '\n',
    '^M': '\n',
    Space: ' ',
    'C-c': '\n',
    'C-u': '\n',
    'C-d': '',
    'C-l': '',
    Escape: '',
  }),
);
/** Keys that edit the line, or bring back an earlier one. */
const EDITING = /^([CM]-.+|Up|Down|Left|Right|Home|End|Tab|BSpace|DC)$/;
/** The commands that start a program, with their options that take a value. */
const STARTING: Record<string, string> = {
  'new-session new': '-c -e -f -F -n -s -t -x -y',
  'new-window neww': '-c -e -F -n -t',
  'split-window splitw': '-c -e -F -l -p -t',
  'respawn-pane respawnp respawn-window respawnw': '-c -e -t',
  'display-popup popup': '-b -c -d -e -h -s -S -t -T -w -x -y',
  'run-shell run': '-c -d -t',
  'pipe-pane pipep': '-t',
  'if-shell if': '-t',
};

function handed(service: string, target: Word | undefined): Launch {
  const named = target && { target: target.known ? target.text : target.source };
  return { elsewhere: { service, ...named, sameFiles: true }, stdin: { from: 'file', path: known('/dev/null') } };
}

/** A pane's folder is not known, nor whether a shell reads the keys. */
function typed(text: string, service: string, target: Word | undefined): Launch {
  return { ...handed(service, target), text: text.replaceAll('\r', '\n'), cwd: toWord(UNKNOWN) };
}

/** tmux takes any unambiguous start of a command's name. */
function isCommand(names: string, verb: string): boolean {
  return listed(names, verb) || (verb.length > 4 && names.split(' ').some((name) => name.startsWith(verb)));
}

function tmuxCommand([first, ...args]: Word[]): Launch[] {
  if (!first) return [];
  if (!first.known)
    return [{ unknown: { kind: 'expansion', reason: `the tmux command ${first.source} is only known when it runs` } }];
  if (isCommand('send-keys send', first.text)) {
    const line = readOptions(args, { values: '-c -N -t' });
    const key = (text: string): string =>
      line.has('-l') ? text : (KEYS.get(text) ?? (EDITING.test(text) || line.has('-H') ? UNKNOWN : text));
    return [typed(line.has('-X') ? '' : line.rest.map(valueIn).map(key).join(''), 'tmux', line.value('-t'))];
  }
  if (isCommand('paste-buffer pasteb', first.text))
    return [typed(UNKNOWN, 'tmux', readOptions(args, { values: '-b -s -t' }).value('-t'))];
  const [names, values] = Object.entries(STARTING).find(([names]) => isCommand(names, first.text)) ?? [];
  const line = readOptions(args, { values });
  if (!names || line.rest.length === 0) return [];
  const launch = {
    ...handed('tmux', line.value('-t -s')),
    cwd: line.value(names.includes('popup') ? '-d' : '-c'),
    env: line.values('-e'),
  };
  const conditional = names.startsWith('if');
  if (conditional && line.rest.length > 1) launch.cwd = toWord(UNKNOWN);
  const inner = conditional
    ? line.rest.slice(1).map((word) => ({ ...launch, text: `tmux ${valueIn(word)}`, branch: true }))
    : [];
  if (conditional || line.rest.length === 1) return [{ ...launch, text: joined(line.rest.slice(0, 1)) }, ...inner];
  return [{ ...launch, argv: line.rest }];
}

export const TMUX: Wrapper = {
  values: '-f -L -S -T',
  text: '-c',
  inert: '-V',
  launches: ({ line }) => {
    if (line.has('-c')) return undefined;
    const commands: Word[][] = [[]];
    for (const word of line.rest) {
      const text = spelling(word);
      const escaped = text.endsWith('\\;');
      if (text !== ';')
        commands
          .at(-1)
          ?.push(text.endsWith(';') ? toWord(escaped ? `${text.slice(0, -2)};` : text.slice(0, -1)) : word);
      if (text.endsWith(';') && !escaped) commands.push([]);
    }
    return commands.flatMap(tmuxCommand);
  },
};

/** screen's options are not getopt's: a value is always the next word, also in `-dmS name`. */
function readScreen(args: Word[]): { flags: string; session?: Word; rest: Word[] } {
  let [index, flags] = [0, ''];
  let session: Word | undefined;
  for (let word = args[0]; word && spelling(word).startsWith('-'); word = args[index]) {
    const text = spelling(word);
    index++;
    if (text === '--') break;
    if (/^-(ls|list|wipe|-?v(ersion)?|-help)$/.test(text)) return { flags, rest: [] };
    const next = args[index];
    const attaches = /[rRx]$/.test(text) && next !== undefined && !spelling(next).startsWith('-');
    if (text === '-Logfile') index++;
    else if (!/^-[pe]./.test(text)) {
      flags += text;
      if (text.includes('S') || attaches) session = next;
      index += text.replace(/[^cehpsStT]/g, '').length + (attaches ? 1 : 0);
    }
  }
  return { flags, session, rest: args.slice(index) };
}

export const SCREEN: Wrapper = {
  launches: ({ args }) => {
    const { flags, session, rest } = readScreen(args);
    const launch = handed('screen', session);
    if (!/[XQ]/.test(flags)) return rest.length > 0 ? [{ ...launch, argv: rest }] : [];
    const [verb = '', ...operands] = rest.map(valueIn);
    if (verb === 'stuff')
      return [typed(decodeEscapes(operands.join(' '), 'format').replace(/\^[MJ]/g, '\n'), 'screen', session)];
    if (verb === 'screen' || verb === 'exec')
      return [{ ...launch, argv: readScreen(rest.slice(1)).rest, cwd: toWord(UNKNOWN) }];
    return /^(eval|at|paste|process|source|\uffff)$/.test(verb) ? [typed(UNKNOWN, 'screen', session)] : [];
  },
};
