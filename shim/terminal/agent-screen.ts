import { CSI, END_SEQUENCE, escapePattern, PLAIN_PEN } from '../../ui/terminal/escapes.ts';
import { Modes } from './modes.ts';

const MOST_REMEMBERED_BYTES = 1 << 19;
const TAIL_BYTES = 1024;
const SEQUENCE = escapePattern(
  String.raw`\e(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\e]*(?:\x07|\e\\)?|[ -/]*[0-~])|[\x05\x07]`,
  'g',
);
// Only what paints: a query played again would be answered again, and a notification sent again.
const PAINTS = escapePattern(
  String.raw`^\e(?:\[[\d;:]*[@A-MPSTXZ\x60abdefmrsu]|\[(?:4|\?6|\?7)[hl]|\]8;.*|[78DEM]|[()][0AB])$`,
  's',
);
const UNFINISHED = escapePattern(
  String.raw`(?:\e(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07\e]*\e?|[ -/]*)|[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$`,
);

/** What the agent has put on the terminal, kept so that the screen can be borrowed and given back. */
export class AgentScreen {
  readonly modes = new Modes();
  /** False once the picture cannot be painted from memory alone, and the program must be asked to draw. */
  isExact = true;
  private painted: Buffer[] = [];
  private paintedBytes = 0;
  private tail: Buffer = Buffer.alloc(0);

  follow(chunk: Buffer): void {
    this.tail = chunk.length >= TAIL_BYTES ? chunk : Buffer.concat([this.tail.subarray(-TAIL_BYTES), chunk]);
    const freshScreen = this.modes.follow(chunk);
    if (!this.modes.isAlternate) return;
    if (freshScreen !== undefined) {
      this.painted = [];
      this.paintedBytes = 0;
      this.isExact = true;
    }
    const part = chunk.subarray(freshScreen);
    this.painted.push(part);
    this.paintedBytes += part.length;
    if (this.paintedBytes <= MOST_REMEMBERED_BYTES * 2) return;
    this.painted = [Buffer.concat(this.painted).subarray(-MOST_REMEMBERED_BYTES)];
    this.paintedBytes = MOST_REMEMBERED_BYTES;
    this.isExact = false;
  }

  /** The start of a sequence or a character whose rest has not come yet. */
  get unfinished(): string {
    return UNFINISHED.exec(this.tail.subarray(-TAIL_BYTES).toString('latin1'))?.[0] ?? '';
  }

  get isAtLineStart(): boolean {
    return this.tail.length === 0 || this.tail.at(-1) === 0x0a;
  }

  borrow(): string {
    return END_SEQUENCE + this.modes.undo();
  }

  giveBack(): Buffer {
    const { unfinished } = this;
    const all = this.modes.isAlternate ? Buffer.concat(this.painted).toString('latin1') : '';
    const picture = all
      .slice(0, all.length - unfinished.length)
      .replace(SEQUENCE, (sequence) => (PAINTS.test(sequence) ? sequence : ''));
    return Buffer.from(this.modes.redo(`${PLAIN_PEN}${CSI}2J${picture}`) + unfinished, 'latin1');
  }

  /** What leaves the terminal fit for a shell. Empty after a program that tidied up itself. */
  tidy(wasCutOff: boolean): string {
    const undo = this.modes.undo();
    if (undo === '' && !wasCutOff) return '';
    return `${this.unfinished ? END_SEQUENCE : ''}${undo}${PLAIN_PEN}`;
  }
}
