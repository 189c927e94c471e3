// A question that only a typed word answers, on a screen of our own. Nothing typed here is passed to the agent.
import type { Input } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { Field } from './field.ts';
import { keyHint, Page, SCROLLS } from './page.ts';
import { wrap } from './text.ts';

export interface WordQuestion {
  title: string;
  body(width: number): string[];
  word: string;
  /** What the word does, after "to". */
  effect: string;
}

export class Confirmation {
  private readonly page: Page;
  private readonly field = new Field();
  private readonly question: WordQuestion;
  private readonly settle: (isConfirmed: boolean) => void;
  private message = '';

  constructor(outer: Outer, question: WordQuestion, settle: (isConfirmed: boolean) => void) {
    this.question = question;
    this.settle = settle;
    this.page = new Page(outer);
    this.page.open();
    this.draw();
  }

  take(input: Input): void {
    const name = input.kind === 'key' ? input.name : '';
    const scroll = SCROLLS[name];
    if (scroll) this.page.scroll(...scroll);
    else if (name === 'escape' || name === 'ctrl-c') this.close();
    else if (name !== 'enter') this.field.take(input);
    else if (this.field.text === this.question.word) this.close(true);
    else {
      this.field.clear();
      this.message = `Only the word ${this.question.word} does that.`;
    }
    this.draw();
  }

  close(isConfirmed = false): void {
    this.page.close();
    this.settle(isConfirmed);
  }

  tell(message: string): void {
    this.message = message;
    this.draw();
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
