import stringWidth from 'string-width';
import { plainLine } from '../../platform/plain-text.ts';
import { CSI } from '../terminal/escapes.ts';
import { wrapRows } from '../wrap.ts';

const graphemes = new Intl.Segmenter();
const PIECE_LENGTH = 256;

const styled = (code: number, text: string): string => (process.env.NO_COLOR ? text : `${CSI}${code}m${text}${CSI}0m`);
export const bold = (text: string): string => styled(1, text);
export const dim = (text: string): string => styled(2, text);
export const inverse = (text: string): string => styled(7, text);

/** What a reader sees as characters. The segmenter's time grows with the square of the length, so it gets pieces. */
export function characters(text: string): string[] {
  const pieces = text.match(new RegExp(`[^]{1,${PIECE_LENGTH}}`, 'gu')) ?? [];
  return pieces.flatMap((piece) => Array.from(graphemes.segment(piece), ({ segment }) => segment));
}

/** The longest run from the start that fits in `width` columns. */
export function fitting(parts: string[], width: number): string[] {
  let used = 0;
  const end = parts.findIndex((part) => {
    used += stringWidth(part);
    return used > width;
  });
  return end < 0 ? parts : parts.slice(0, end);
}

/** Anyone's text as one harmless line of at most `width` columns. */
export function clip(text: string, width: number): string {
  const line = plainLine(text.slice(0, width * 8));
  return stringWidth(line) <= width ? line : `${fitting(characters(line), width - 1).join('')}…`;
}

/** Anyone's text as harmless lines of at most `width` columns. `first` and `rest` go before them, and are ours. */
export function wrap(text: string, width: number, first = '', rest = ' '.repeat(stringWidth(first))): string[] {
  const room = Math.max(2, width - stringWidth(first));
  return wrapRows(plainLine(text), room).map((each, index) => (index === 0 ? first : rest) + each);
}

/** Short pieces of our own, as many on a line as fit. */
export function flow(pieces: string[], width: number): string[] {
  const lines: string[] = [];
  for (const piece of pieces) {
    const joined = `${lines.at(-1)}   ${piece}`;
    if (lines.length > 0 && stringWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(piece);
  }
  return lines;
}

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}
