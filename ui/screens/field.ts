import stringWidth from 'string-width';
import { plainLine } from '../../platform/plain-text.ts';
import type { Input } from '../terminal/keys.ts';
import { characters, fitting } from './text.ts';

const shown = (character: string): string => (character === '\n' ? '⏎' : plainLine(character));

/** One line of typing. A paste goes in as text, line breaks and all, and never sends it. */
export class Field {
  private before: string[] = [];
  private after: string[] = [];

  get text(): string {
    return [...this.before, ...this.after].join('').trim();
  }

  clear(): void {
    this.before = [];
    this.after = [];
  }

  take(input: Input): void {
    if (input.kind === 'text' || input.kind === 'paste') {
      this.before = this.before.concat(characters(input.text.replace(/\r\n?/g, '\n')));
    }
    if (input.kind !== 'key') return;
    if (input.name === 'backspace') this.before.pop();
    else if (input.name === 'ctrl-u') this.before = [];
    else if (input.name === 'ctrl-w') this.before = characters(this.before.join('').trimEnd().replace(/\S*$/, ''));
    else if (input.name === 'left') this.after.unshift(...this.before.splice(-1));
    else if (input.name === 'right') this.before.push(...this.after.splice(0, 1));
    else if (input.name === 'ctrl-a') [this.before, this.after] = [[], this.before.concat(this.after)];
    else if (input.name === 'ctrl-e') [this.before, this.after] = [this.before.concat(this.after), []];
  }

  /** The part around the cursor that fits, and the cursor's column from 0. */
  render(width: number): { line: string; cursor: number } {
    const left = `> ${fitting(this.before.slice(-width).map(shown).reverse(), width - 3)
      .reverse()
      .join('')}`;
    const cursor = stringWidth(left);
    return { line: left + fitting(this.after.slice(0, width).map(shown), width - cursor).join(''), cursor };
  }
}
