import { StringDecoder } from 'node:string_decoder';
import { CSI, ESC, escapePattern } from './escapes.ts';

/** What came from the terminal. Only `text` and `key` are a person's typing. */
export type Input =
  /** `inBurst` when it came in one read with other typing, which fingers rarely manage. */
  | { kind: 'text'; text: string; inBurst: boolean }
  /** `enter`, `escape`, `backspace`, `up`, `ctrl-c` and so on; `other` for one that means nothing here. */
  | { kind: 'key'; name: string; bytes: Buffer }
  | { kind: 'paste'; text: string }
  /** The terminal's answer to a query. */
  | { kind: 'reply'; bytes: Buffer };

export const isKey = (input: Input, ...names: string[]): boolean => input.kind === 'key' && names.includes(input.name);

const PASTE_START = `${CSI}200~`;
const PASTE_END = `${CSI}201~`;
const TOKEN = escapePattern(
  String.raw`\e(?:\[M[^]{3}|\[(?!M)[0-?]*[ -/]*[@-~]|O[ -~]|[\]P_^X][^]*?(?:\x07|\e\\)|[^\[\]OP_^X\e]|(?=\e))|[\0-\x1a\x1c-\x1f\x7f]|[^\0-\x1f\x7f]+`,
  'y',
);
const POINTER_OR_FOCUS = escapePattern(String.raw`^\e\[(?:M[^]*|<?[\d;]+[Mm]|[IO])$`);
const REPLY = escapePattern(String.raw`^\e(?:[\]P_^X]|\[[?>=]|\[[\d;]*(?:[Rcnt]|\$y)$)`);
const KITTY_KEY = escapePattern(String.raw`^\e\[(?<code>\d+)[\d:]*(?:;(?<modifiers>\d*)(?::(?<event>\d))?[\d;:]*)?u$`);
const XTERM_KEY = escapePattern(String.raw`^\e\[27;(?<modifiers>\d+);(?<code>\d+)~$`);
const MULTI_LINE = escapePattern(String.raw`^[^\e]*[\r\n][^\e\r\n][^\e]*$`);
const NAMES: Record<string, string> = {
  '\r': 'enter',
  '\n': 'enter',
  '\b': 'backspace',
  '\x7f': 'backspace',
  [ESC]: 'escape',
  [`${CSI}A`]: 'up',
  [`${CSI}B`]: 'down',
  [`${CSI}C`]: 'right',
  [`${CSI}D`]: 'left',
  [`${ESC}OA`]: 'up',
  [`${ESC}OB`]: 'down',
  [`${CSI}5~`]: 'page-up',
  [`${CSI}6~`]: 'page-down',
};
const CONTROL = 4;
const LOCK_KEYS = 64 | 128;
const RELEASE = '3';
const LONE_ESCAPE_MS = 60;
const UNFINISHED_MS = 1000;

/** Names a key in the classic encoding, kitty's or xterm's. A key's release has no name. */
export function keyName(token: string): string | undefined {
  if (Object.hasOwn(NAMES, token)) return NAMES[token];
  if (token.length === 1 && token < ' ') return `ctrl-${String.fromCharCode(token.charCodeAt(0) + 64).toLowerCase()}`;
  const { code, modifiers, event } = (KITTY_KEY.exec(token) ?? XTERM_KEY.exec(token))?.groups ?? {};
  if (event === RELEASE) return undefined;
  const isControl = ((Number(modifiers || 1) - 1) & ~LOCK_KEYS) === CONTROL;
  return isControl ? `ctrl-${String.fromCharCode(Number(code))}` : 'other';
}

/** A slow line may bring two presses of a key in one read. */
export function doubledKey(bytes: string): string | undefined {
  const half = bytes.slice(bytes.length / 2);
  return bytes === half + half ? keyName(half) : undefined;
}

export function asPaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

/** Tells typing from pastes and replies, however the bytes are split. Mouse and focus reports are dropped. */
export class InputDecoder {
  private unread = '';
  private timer?: NodeJS.Timeout;
  private readonly text = new StringDecoder();
  private readonly emit: (input: Input) => void;

  constructor(emit: (input: Input) => void) {
    this.emit = emit;
  }

  feed(chunk: Buffer): void {
    clearTimeout(this.timer);
    const bytes = chunk.toString('latin1');
    // Where a terminal does not mark a paste, text that goes on after a line break gives it away.
    const isUnmarkedPaste = this.unread === '' && MULTI_LINE.test(bytes);
    this.unread += isUnmarkedPaste ? asPaste(bytes) : bytes;
    const inBurst = [...chunk.toString()].length > 1;
    while (this.unread !== '' && this.takeToken(inBurst));
    if (this.unread === '') return;
    this.timer = setTimeout(() => this.giveUp(), this.unread === ESC ? LONE_ESCAPE_MS : UNFINISHED_MS).unref();
  }

  private takeToken(inBurst: boolean): boolean {
    if (this.unread.startsWith(PASTE_START)) {
      const end = this.unread.indexOf(PASTE_END);
      if (end < 0) return false;
      const text = Buffer.from(this.unread.slice(PASTE_START.length, end), 'latin1').toString();
      this.unread = this.unread.slice(end + PASTE_END.length);
      this.emit({ kind: 'paste', text });
      return true;
    }
    TOKEN.lastIndex = 0;
    const token = TOKEN.exec(this.unread)?.[0];
    if (token === undefined) return false;
    this.unread = this.unread.slice(token.length);
    const bytes = Buffer.from(token, 'latin1');
    if (token >= ' ' && token !== '\x7f') this.emit({ kind: 'text', text: this.text.write(bytes), inBurst });
    else if (REPLY.test(token)) this.emit({ kind: 'reply', bytes });
    else if (!POINTER_OR_FOCUS.test(token)) {
      const name = keyName(token);
      if (name) this.emit({ kind: 'key', name, bytes });
    }
    return true;
  }

  private giveUp(): void {
    const { unread } = this;
    this.unread = '';
    if (unread === ESC) this.emit({ kind: 'key', name: 'escape', bytes: Buffer.from(ESC) });
    // A sequence that never ends must not swallow the interrupt key.
    else if (unread.endsWith('\x03')) this.emit({ kind: 'key', name: 'ctrl-c', bytes: Buffer.from('\x03') });
  }
}
