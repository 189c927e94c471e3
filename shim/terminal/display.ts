import { writeSync } from 'node:fs';
import { ourLine } from '../../ui/say.ts';
import { BELL, CSI, ESC } from '../../ui/terminal/escapes.ts';
import type { Outer, Size } from '../../ui/terminal/outer.ts';
import { AgentScreen } from './agent-screen.ts';
import type { Pty } from './pty.ts';
import { Transcript } from './transcript.ts';

const MOST_BACKLOG_BYTES = 1 << 17;
const MOST_WITHHELD_BYTES = 1 << 22;
const REDRAW_NUDGE_MS = 100;

export interface Note {
  text: string;
  /** Our own words for the window's title, used with the bell while a line would garble the screen. */
  title?: string;
  /** Whether it is still worth a line when the run ends. */
  isCurrent?(): boolean;
}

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
  private hasTitle = false;

  constructor(outer: Outer, pty: Pty, transcriptFile: string | undefined) {
    this.outer = outer;
    this.pty = pty;
    this.size = outer.size;
    const onFailure = (text: string): void => this.note({ text, title: 'the transcript has stopped' });
    if (transcriptFile) this.transcript = new Transcript(transcriptFile, outer.drawableSize, onFailure);
    pty.onOutput = (chunk) => this.receive(chunk);
    outer.onWritten = () => this.regulate();
    // Ahead of the crash's message, which would be lost with an alternate screen.
    process.prependOnceListener('uncaughtException', () => this.tidyAfterCrash());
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
    this.transcript?.flush();
    const wasAlternate = this.screen.modes.isAlternate;
    this.outer.write(this.screen.tidy(wasCutOff));
    if (this.hasTitle) this.outer.write(`${CSI}23;0t`);
    this.printNotes(wasAlternate || this.screen.isAtLineStart);
  }

  /** Node puts the line settings back at exit, but not the modes. */
  private tidyAfterCrash(): void {
    try {
      if (this.isStarted) writeSync(1, this.screen.tidy(true));
    } catch {
      // The terminal has gone too.
    }
  }

  private receive(chunk: Buffer): void {
    if (this.withheld) {
      this.withheld.push(chunk);
      this.withheldBytes += chunk.length;
    } else this.pass(chunk);
    this.transcript?.output(chunk);
    if (this.notes.length > 0) this.showNotes();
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
    if (this.withheld || this.screen.unfinished) return;
    if (!this.screen.modes.isDrawing) {
      this.printNotes(this.screen.isAtLineStart);
      return;
    }
    for (const note of this.notes) {
      if (!note.title) continue;
      this.outer.write(`${this.hasTitle ? '' : `${CSI}22;0t`}${ESC}]2;agency-hold: ${note.title}${ESC}\\${BELL}`);
      this.hasTitle = true;
      note.title = undefined;
    }
  }

  private printNotes(isAtLineStart: boolean): void {
    const lines = this.notes.filter((note) => note.isCurrent?.() ?? true).map((note) => ourLine(note.text));
    this.notes = [];
    if (lines.length === 0) return;
    this.pass(Buffer.from(`${isAtLineStart ? '' : '\n'}${lines.join('')}`.replaceAll('\n', '\r\n')));
  }
}
