import { CSI, ESC, escapePattern } from '../../ui/terminal/escapes.ts';

const MODE_CHANGE = escapePattern(String.raw`\e(?:\[([?<=>]?)([\d;]*)([hlur]| q)|\[>4(?:;(\d*))?m|([=>c]))`, 'g');
const CUT_SHORT = escapePattern(String.raw`^\e(?:\[[0-?]{0,80} ?)?$`);
const ALTERNATE_SCREENS = [47, 1047, 1049];
const ON_BY_DEFAULT = [7, 25];
const MOUSE_TRACKING = [9, 1000, 1002, 1003];
const ORIGIN = 6;
const BRACKETED_PASTE = 2004;
const SYNCHRONIZED = 2026;
// Cursor keys, reverse video, keypad, margins, mouse encodings, focus, paste, graphemes, theme and size reports.
const OTHERS = [1, 5, 66, 69, 1004, 1005, 1006, 1007, 1015, 1016, 2004, 2027, 2031, 2048];
const FOLLOWED = new Set([...ON_BY_DEFAULT, ...MOUSE_TRACKING, ...OTHERS, ORIGIN, SYNCHRONIZED]);
const DEEPEST_KEYBOARD_STACK = 16;

interface ModeChange {
  set: string;
  reset: string;
}

/** The kitty keyboard protocol's flags. The first entry is what was there before any push. */
class KeyboardStack {
  private flags = [0];

  apply(operation: string, [value, how]: number[]): void {
    const top = this.flags.length - 1;
    const now = this.flags[top] ?? 0;
    const given = value ?? 0;
    if (operation === '>' && top < DEEPEST_KEYBOARD_STACK) this.flags.push(given);
    else if (operation === '<') this.flags = (value || 1) > top ? [0] : this.flags.slice(0, -(value || 1));
    else if (operation === '=') this.flags[top] = how === 2 ? now | given : how === 3 ? now & ~given : given;
  }

  get set(): string {
    return this.flags
      .map((flags, depth) => (depth > 0 ? `${CSI}>${flags}u` : flags ? `${CSI}=${flags}u` : ''))
      .join('');
  }

  get reset(): string {
    const pushes = this.flags.length - 1;
    return (pushes > 0 ? `${CSI}<${pushes}u` : '') + (this.flags[0] ? `${CSI}=0u` : '');
  }
}

/** Follows what the agent's output does to the terminal's modes, so that it can be undone and done again. */
export class Modes {
  private alternate?: number;
  private region?: string;
  private readonly changes = new Map<number | string, ModeChange>();
  private mainKeyboard = new KeyboardStack();
  private alternateKeyboard = new KeyboardStack();
  private cutShort = '';

  get isAlternate(): boolean {
    return this.alternate !== undefined;
  }

  get marksPastes(): boolean {
    return this.changes.has(BRACKETED_PASTE);
  }

  /** Whether a program manages the screen, so that a line of ours would garble it. */
  get isDrawing(): boolean {
    return this.undo() !== '';
  }

  /** Returns where in the chunk a fresh alternate screen begins, if one does. */
  follow(chunk: Buffer): number | undefined {
    if (this.cutShort === '' && !chunk.includes(0x1b)) return undefined;
    const carried = this.cutShort.length;
    const text = this.cutShort + chunk.toString('latin1');
    let freshScreen: number | undefined;
    for (const match of text.matchAll(MODE_CHANGE)) {
      const wasAlternate = this.isAlternate;
      this.apply(match);
      if (this.isAlternate && !wasAlternate) freshScreen = match.index + match[0].length - carried;
    }
    const last = text.slice(text.lastIndexOf(ESC));
    this.cutShort = CUT_SHORT.test(last) ? last : '';
    return freshScreen;
  }

  /** What brings the terminal back to the main screen and its defaults. Empty when nothing is changed. */
  undo(): string {
    const resets = [...this.changes.values()].map((change) => change.reset).join('');
    const region = this.region ? keepingCursor(`${CSI}r`) : '';
    const leave = this.isAlternate ? `${this.alternateKeyboard.reset}${CSI}?${this.alternate}l` : '';
    // Leaving restores the modes that were saved with the cursor, so the resets come after it.
    return `${leave}${region}${this.mainKeyboard.reset}${resets}`;
  }

  /** The reverse of `undo`. `picture` paints the alternate screen. */
  redo(picture: string): string {
    const enter = this.isAlternate ? `${CSI}?${this.alternate}h${this.alternateKeyboard.set}${picture}` : '';
    const region = this.region ? keepingCursor(this.region) : '';
    return `${this.mainKeyboard.set}${enter}${region}${[...this.changes.values()].map((change) => change.set).join('')}`;
  }

  private apply([whole, prefix, parameters, final, otherKeys, short]: RegExpMatchArray): void {
    const numbers = parameters ? parameters.split(';').map(Number) : [];
    if (short === 'c') this.forget();
    else if (short) this.note('keypad', short === '=', whole, `${ESC}>`);
    else if (!final) this.note('other keys', Number(otherKeys) > 0, whole, `${CSI}>4m`);
    else if (final === ' q') this.note('cursor shape', (numbers[0] ?? 0) > 0, whole, `${CSI}0 q`);
    else if (final === 'u')
      (this.isAlternate ? this.alternateKeyboard : this.mainKeyboard).apply(prefix ?? '', numbers);
    else if (final === 'r') this.region = prefix ? this.region : numbers.some(Boolean) ? whole : undefined;
    else if (prefix === '?') for (const mode of numbers) this.switchMode(mode, final === 'h');
    else if (!prefix && numbers.includes(4)) this.note('insert', final === 'h', `${CSI}4h`, `${CSI}4l`);
  }

  private switchMode(mode: number, on: boolean): void {
    if (ALTERNATE_SCREENS.includes(mode)) {
      if (on && !this.isAlternate) this.alternateKeyboard = new KeyboardStack();
      this.alternate = on ? (this.alternate ?? mode) : undefined;
    }
    if (!FOLLOWED.has(mode)) return;
    // Turning one kind of tracking off turns them all off.
    if (!on && MOUSE_TRACKING.includes(mode)) for (const kind of MOUSE_TRACKING) this.changes.delete(kind);
    const set = `${CSI}?${mode}${on ? 'h' : 'l'}`;
    const reset = `${CSI}?${mode}${on ? 'l' : 'h'}`;
    // Setting the origin again would move the cursor, and a frame left open would hide the screen.
    const again = mode === ORIGIN || mode === SYNCHRONIZED ? '' : set;
    this.note(mode, on !== ON_BY_DEFAULT.includes(mode), again, reset);
  }

  private note(name: number | string, isChanged: boolean, set: string, reset: string): void {
    this.changes.delete(name);
    if (isChanged) this.changes.set(name, { set, reset });
  }

  private forget(): void {
    this.changes.clear();
    this.alternate = undefined;
    this.region = undefined;
    this.mainKeyboard = new KeyboardStack();
  }
}

/** Setting the scrolling region sends the cursor home. */
function keepingCursor(sequence: string): string {
  return `${ESC}7${sequence}${ESC}8`;
}
