// A question that only a typed word answers, on a screen of our own. Nothing typed here is passed to the agent.
import { type Input, isKey } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { Field } from './field.ts';
import { keyHint, SCROLL_KEYS } from './page.ts';
import { Screen } from './screen.ts';
import { wrap } from './text.ts';

export interface WordQuestion {
  title: string;
  body(width: number): string[];
  word: string;
  /** What the word does, after "to". */
  effect: string;
}

export class Confirmation extends Screen {
  private readonly field = new Field();
  private readonly question: WordQuestion;
  private readonly onClosed: (isConfirmed: boolean) => void;

  constructor(outer: Outer, question: WordQuestion, onClosed: (isConfirmed: boolean) => void) {
    super(outer);
    this.question = question;
    this.onClosed = onClosed;
    this.page.open();
    this.draw();
  }

  take(input: Input): void {
    if (isKey(input, ...SCROLL_KEYS)) this.page.scroll(input);
    else if (isKey(input, 'escape', 'ctrl-c')) this.close();
    else if (!isKey(input, 'enter')) this.field.take(input);
    else if (this.field.text === this.question.word) this.close(true);
    else {
      this.field.clear();
      this.message = `Only the word ${this.question.word} does that.`;
    }
    this.draw();
  }

  override close(isConfirmed = false): void {
    super.close();
    this.onClosed(isConfirmed);
  }

  draw(): void {
    const { title, body, word, effect } = this.question;
    const { width } = this.page;
    const bottom = [
      ...wrap(`Type ${word} and Enter to ${effect}.`, width),
      keyHint('Esc', 'change nothing'),
      ...wrap(this.message, width),
    ];
    this.page.draw({ title, top: [''], body: body(width), bottom, field: this.field });
  }
}
