import { CSI, PLAIN_PEN } from '../terminal/escapes.ts';
import { type Input, isKey } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import type { Field } from './field.ts';
import { bold, clip, dim, inverse, padded } from './text.ts';

export interface Layout {
  title: string;
  top?: string[];
  /** Scrolls when it does not fit. */
  body: string[];
  bottom: string[];
  /** On the last line, with the cursor. */
  field?: Field;
}

/** The keys that scroll a page. A screen that has no other use for the arrows takes all of them. */
export const PAGE_KEYS = ['page-up', 'page-down'];
export const SCROLL_KEYS = [...PAGE_KEYS, 'up', 'down'];

export const keyHint = (key: string, meaning: string): string => `${bold(key)} ${meaning}`;

/** A screen of our own, on the terminal's alternate one. */
export class Page {
  private readonly outer: Outer;
  private isOpen = false;
  private offset = 0;
  private bodyRows = 1;

  constructor(outer: Outer) {
    this.outer = outer;
  }

  /** One short of the terminal's: erasing after a full line would take its last character. */
  get width(): number {
    return Math.max(20, this.outer.drawableSize.columns - 1);
  }

  get rows(): number {
    return this.outer.drawableSize.rows;
  }

  open(): void {
    this.isOpen = true;
    this.outer.write(`${CSI}?1049h${PLAIN_PEN}${CSI}?7l${CSI}?2004h${CSI}2J`);
  }

  close(): void {
    if (this.isOpen) this.outer.write(`${CSI}?2004l${CSI}?7h${CSI}?25h${CSI}?1049l`);
    this.isOpen = false;
  }

  scroll(input: Input): void {
    const rows = isKey(input, ...PAGE_KEYS) ? this.bodyRows : 1;
    this.offset += isKey(input, 'up', 'page-up') ? -rows : rows;
  }

  rewind(): void {
    this.offset = 0;
  }

  draw({ title, top = [], body, bottom, field }: Layout): void {
    if (!this.isOpen) return;
    const { width, rows } = this;
    const typing = field?.render(width);
    const above = [inverse(padded(clip(` agency-hold: ${title}`, width), width)), ...top];
    const below = [...bottom, ...(typing ? [typing.line] : [])];
    this.bodyRows = Math.max(1, rows - above.length - below.length - 1);
    this.offset = Math.max(0, Math.min(this.offset, body.length - this.bodyRows));
    const visible = body.slice(this.offset, this.offset + this.bodyRows);
    const range = `── lines ${this.offset + 1}-${this.offset + visible.length} of ${body.length}; PgUp and PgDn scroll `;
    const rule = dim((visible.length < body.length ? range : '').padEnd(width, '─').slice(0, width));
    const lines = [...above, ...visible, rule, ...below].slice(-rows);
    const picture = lines.map((line, row) => `${CSI}${row + 1}H${line}${CSI}K`).join('');
    const cursor = typing ? `${CSI}${lines.length};${typing.cursor + 1}H${CSI}?25h` : '';
    this.outer.write(`${CSI}?25l${picture}${CSI}J${cursor}`);
  }
}
