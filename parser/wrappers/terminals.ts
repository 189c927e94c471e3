// What tmux and screen have in common: commands in a language of their own, and keys that are typed into a pane.
import type { UnknownText, Word } from '../types.ts';
import { isKnown, toWord, UNKNOWN } from '../values.ts';
import { known } from '../words.ts';
import { handedTo, type Launch } from './wrapper.ts';
import { NO_INPUT } from './xargs.ts';

/** Commands inside commands, and files that source files. */
export const MAX_DEPTH = 8;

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

/** What one call asks of its server. A `target` is absent for the caller's own pane. */
export class Requests {
  readonly launches: Launch[] = [];
  /** Panes that the same call opened are left out. */
  readonly typedInto: { target?: Word }[] = [];
  /** What is typed, or stored so that it can be pasted. */
  readonly texts: string[] = [];
  readonly #service: string;

  constructor(service: string) {
    this.#service = service;
  }

  start(target: Word | undefined, launch: Launch): void {
    this.launches.push({ elsewhere: handedTo(this.#service, target, true), stdin: NO_INPUT, ...launch });
  }

  unread(reason: string, kind: UnknownText['kind'] = 'unread'): void {
    this.start(undefined, { unknown: { kind, reason } });
  }

  /** Gives back text that the server takes from a buffer or a file, and reports it if not all of it is known. */
  pasted(text: string, target?: Word): string {
    if (!isKnown(text)) this.start(target, { unknown: this.#unshown });
    return text;
  }

  /**
   * Takes keys as the text that a shell in the pane would get. Any other control key, and `!`, may edit the line or bring
   * back an earlier one. The pane's folder is not known, nor whether a shell reads the keys.
   */
  enter(keys: string, target: Word | undefined): void {
    const text = keys
      .replace(/\p{Cc}/gu, (key, at: number) =>
        key === control('[') && /[[O.]/.test(keys.charAt(at + 1)) ? UNKNOWN : (CONTROLS.get(key) ?? UNKNOWN),
      )
      .replace(HISTORY, UNKNOWN);
    this.start(target, { unknown: runsHistory(keys) ? this.#unshown : undefined, text, cwd: toWord(UNKNOWN) });
    this.texts.push(keys);
  }

  get #unshown(): Launch['unknown'] {
    return {
      kind: 'pasted',
      reason: `${this.#service} is told to paste or run something that the command does not show`,
    };
  }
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
