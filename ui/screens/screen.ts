import type { Input } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { Page } from './page.ts';

/** Something that takes the person's keys, and draws itself on a page. */
export abstract class Screen {
  readonly page: Page;
  /** What the person was told last. */
  protected message = '';

  constructor(outer: Outer) {
    this.page = new Page(outer);
  }

  abstract take(input: Input): void;
  abstract draw(): void;

  tell(message: string): void {
    this.message = message;
    this.draw();
  }

  close(): void {
    this.page.close();
  }
}
