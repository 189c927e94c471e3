// What tmux and screen have in common: commands in a language of their own, and keys that are typed into a pane.
import type { Word } from '../types.ts';
import { toWord, UNKNOWN } from '../values.ts';
import { known } from '../words.ts';
import { handedTo, type Launch } from './wrapper.ts';
import { NO_INPUT } from './xargs.ts';

/** What one call asks of its server. */
export interface Requests {
  launches: Launch[];
  /** `target` is absent for the caller's own pane. Panes that the same call opened are left out. */
  typedInto: { target?: Word }[];
  /** What is typed, or stored so that it can be pasted. */
  texts: string[];
}

/** Commands inside commands, and files that source files. */
export const MAX_DEPTH = 8;

export function handed(service: string, target: Word | undefined): Launch {
  return { elsewhere: handedTo(service, target, true), stdin: NO_INPUT };
}

export function unread(service: string, reason: string): Launch {
  return { ...handed(service, undefined), unknown: { kind: 'unread', reason } };
}

export function pasted(service: string, target: Word | undefined): Launch {
  const reason = `${service} is told to paste or run something that the command does not show`;
  return { ...handed(service, target), unknown: { kind: 'pasted', reason } };
}

/** The character that Ctrl and this key send. */
export function control(key: string): string {
  return String.fromCharCode(key === '?' ? 0x7f : key.charCodeAt(0) & 0x1f);
}

const CONTROLS = new Map([
  // These end the line, whether they run it or drop it.
  ...[...'JMOCUZ\\'].map((key) => [control(key), '\n'] as const),
  ...[...'DLSQ['].map((key) => [control(key), ''] as const),
]);

const HISTORY = /!!|^![\w?-]+/gm;

/** Whether the keys start a line by bringing back an earlier one, and then run it. */
function runsHistory(keys: string): boolean {
  const starts = [control('P'), control('R'), `${control('[')}[A`];
  const lines = keys.split(/[\r\n]/).slice(0, -1);
  return lines.some((line) => starts.some((start) => line.startsWith(start)) || /^(sudo )?![!\w?-]/.test(line));
}

/**
 * Keys as the text that a shell in the pane would get. Any other control key, and `!`, may edit the line or bring back
 * an earlier one. The pane's folder is not known, nor whether a shell reads the keys.
 */
export function typed(keys: string, service: string, target: Word | undefined): Launch {
  const text = keys
    .replace(/\p{Cc}/gu, (key, at: number) =>
      key === control('[') && /[[O.]/.test(keys.charAt(at + 1)) ? UNKNOWN : (CONTROLS.get(key) ?? UNKNOWN),
    )
    .replace(HISTORY, UNKNOWN);
  return {
    ...handed(service, target),
    ...(runsHistory(keys) && pasted(service, target)),
    text,
    cwd: toWord(UNKNOWN),
  };
}

const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|#\{|[^\s;'"\\])+|[;\n'"]/gs;
const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:\\.|[^'"\\])+)/gs;

/** Splits a server's own language into commands. `decode` reads what is not in single quotes. */
export function splitCommands(text: string, decode: (text: string) => string): Word[][] {
  const commands: Word[][] = [[]];
  const source = text.replaceAll('\\\n', '').replace(/^[ \t]*#.*/gm, '');
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    // Braces quote the commands between them.
    if (token === '{') start = depth++ === 0 ? index + 1 : start;
    else if (token === '}' && depth > 0) {
      if (--depth === 0) commands.at(-1)?.push(toWord(source.slice(start, index)));
    } else if (depth > 0) continue;
    else if (token === ';' || token === '\n') commands.push([]);
    else if (token === '\\;') commands.at(-1)?.push(known(';'));
    else {
      const value = token.replace(
        PIECE,
        (_, single?: string, double?: string, bare = '') => single ?? decode(double ?? bare),
      );
      commands.at(-1)?.push(toWord(value));
    }
  }
  if (depth > 0) commands.push([toWord(UNKNOWN)]);
  return commands;
}

const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', e: control('['), s: ' ' };

/** Reads backslash escapes. A variable is the server's, and so unknown. */
export function decodeServerText(text: string): string {
  return text.replace(/\\([0-7]{1,3})|\\u([\da-f]{4})|\\(.)|\$(?:\w+|\{\w+\})/gis, (_, octal, hex, other?: string) => {
    if (octal ?? hex) return String.fromCharCode(Number.parseInt(octal ?? hex, octal ? 8 : 16));
    return other === undefined ? UNKNOWN : (ESCAPED[other] ?? other);
  });
}
