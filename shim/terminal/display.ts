import { writeSync } from 'node:fs';
import { orElse } from '../../platform/system/facts.ts';
import { ourLine } from '../../ui/say.ts';
import { BELL, CSI, ESC } from '../../ui/terminal/escapes.ts';
import { asPaste } from '../../ui/terminal/keys.ts';
import type { Outer, Size } from '../../ui/terminal/outer.ts';
import { AgentScreen } from './agent-screen.ts';
import type { Pty } from './pty.ts';
import { Transcript } from './transcript.ts';

const MOST_BACKLOG_BYTES = 1 << 17;
const MOST_WITHHELD_BYTES = 1 << 22;
const REDRAW_NUDGE_MS = 100;

interface Note {
  text?: string;
  /** Our own words for the window's title, used while a line would garble the screen. The newest is shown. */
  title?: string;
  /** The title comes without the bell. */
  isQuiet?: boolean;
  /** Whether it is still worth showing. */
  isCurrent?(): boolean;
}

const titled = (title: string): string => `${ESC}]2;${title}${ESC}\\`;
const isCurrent = (note: Note): boolean => note.isCurrent?.() ?? true;

/** Carries the agent's output to the person's terminal and the transcript, and fits our own notes in between. */
export class Display {
  private readonly screen = new AgentScreen();
  private readonly outer: Outer;
  private readonly pty: Pty;
  private readonly transcript?: Transcript;
  private size: Size;
  /** The agent's output since the screen was borrowed. */
  private withheld?: Buffer[];
  private withheldBytes = 0;
  private notes: Note[] = [];
  private isReading = false;
  private isStarted = false;
  private title?: string;

  constructor(outer: Outer, pty: Pty, transcriptFile: string | undefined) {
    this.outer = outer;
    this.pty = pty;
    this.size = outer.size;
    const onFailure = (text: string): void => this.note({ text, title: 'the transcript has stopped' });
    if (transcriptFile) this.transcript = new Transcript(transcriptFile, outer.drawableSize, onFailure);
    pty.onOutput = (chunk) => this.receive(chunk);
    outer.onWritten = () => this.regulate();
    // Node puts the line settings back at exit, but not the modes. This comes ahead of the crash's message, which
    // would be lost with an alternate screen.
    const tidy = (): unknown => this.isStarted && orElse(0, () => writeSync(1, this.screen.tidy(true)));
    process.prependOnceListener('uncaughtException', tidy);
  }

  start(): void {
    this.isStarted = true;
    this.regulate();
  }

  /** Gives the agent the terminal's size, unless the screen is borrowed: it could not draw now. */
  resize(): void {
    const { size } = this.outer;
    if (this.withheld || (size.columns === this.size.columns && size.rows === this.size.rows)) return;
    this.size = size;
    this.screen.isExact = false;
    this.pty.resize(size);
    this.transcript?.resize(this.outer.drawableSize);
  }

  note(note: Note): void {
    this.notes.push(note);
    this.showNotes();
  }

  /** Drops the notes that are out of date. */
  review(): void {
    this.notes = this.notes.filter(isCurrent);
    this.showNotes();
  }

  /** Hands the agent one line of text as the terminal would hand it a paste. */
  paste(text: string): void {
    this.pty.write(Buffer.from(this.screen.modes.marksPastes ? asPaste(text) : text));
  }

  /** Until `giveBack`, nothing that the agent writes reaches the terminal. */
  borrow(): void {
    if (this.withheld) return;
    this.pty.drain();
    this.withheld = [];
    this.outer.write(this.screen.borrow());
  }

  giveBack(): void {
    const { withheld } = this;
    if (!withheld) return;
    this.withheld = undefined;
    this.withheldBytes = 0;
    this.outer.write(this.screen.giveBack());
    for (const chunk of withheld) this.pass(chunk);
    this.resize();
    if (this.screen.modes.isAlternate && !this.screen.isExact) this.askForRedraw();
    this.showNotes();
    this.regulate();
  }

  /** Passes on the last output, restores the modes and prints the notes that had to wait. */
  close(wasCutOff: boolean): void {
    this.giveBack();
    this.pty.drain();
    this.isStarted = false;
    this.regulate();
    this.transcript?.end();
    const wasAlternate = this.screen.modes.isAlternate;
    this.outer.write(this.screen.tidy(wasCutOff));
    this.showTitle(undefined);
    this.printNotes(wasAlternate || this.screen.isAtLineStart);
  }

  private receive(chunk: Buffer): void {
    if (this.withheld) {
      this.withheld.push(chunk);
      this.withheldBytes += chunk.length;
    } else this.pass(chunk);
    this.transcript?.output(chunk);
    if (this.notes.length > 0 || this.title) this.showNotes();
    this.regulate();
  }

  private pass(chunk: Buffer): void {
    this.screen.follow(chunk);
    this.outer.write(chunk);
  }

  /** Back-pressure: an agent that writes faster than the terminal reads has to wait, as it would without us. */
  private regulate(): void {
    const hasRoom = this.withheld ? this.withheldBytes < MOST_WITHHELD_BYTES : this.outer.backlog < MOST_BACKLOG_BYTES;
    if ((hasRoom && this.isStarted) === this.isReading) return;
    this.isReading = !this.isReading;
    this.pty.setReading(this.isReading);
  }

  /** Programs draw everything anew when their size changes, and many only then. */
  private askForRedraw(): void {
    this.pty.resize({ ...this.size, columns: Math.max(1, this.size.columns - 1) });
    setTimeout(() => this.pty.resize(this.size), REDRAW_NUDGE_MS);
  }

  private showNotes(): void {
    const { modes, unfinished, isAtLineStart } = this.screen;
    if (!this.withheld && unfinished) return;
    if (!this.withheld && !modes.isDrawing) this.printNotes(isAtLineStart);
    this.showTitle(modes.isDrawing ? this.notes.findLast(({ title }) => title)?.title : undefined);
    if (!modes.isDrawing) return;
    const unheard = this.notes.filter(({ title, isQuiet }) => title && !isQuiet);
    for (const note of unheard) note.isQuiet = true;
    if (unheard.length > 0) this.outer.write(BELL);
  }

  /** Without one, the window gets back the title that it had, or none where the terminal saves no titles. */
  private showTitle(title: string | undefined): void {
    if (title === this.title) return;
    const save = this.title === undefined ? `${CSI}22;0t` : '';
    this.outer.write(title === undefined ? `${titled('')}${CSI}23;0t` : save + titled(`agency-hold: ${title}`));
    this.title = title;
  }

  private printNotes(isAtLineStart: boolean): void {
    const lines = this.notes.filter(isCurrent).flatMap(({ text }) => (text ? ourLine(text) : []));
    this.notes = [];
    if (lines.length === 0) return;
    this.pass(Buffer.from(`${isAtLineStart ? '' : '\n'}${lines.join('')}`.replaceAll('\n', '\r\n')));
  }
}
