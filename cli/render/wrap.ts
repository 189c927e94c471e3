import stringWidth from 'string-width';
import type { Line } from '../output.ts';

const NARROWEST = 20;
const TAB = '    ';
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code must not be cut in two
const COLOUR_OR_CHARACTER = /\x1b\[\d+m|./gsu;

function wrap(text: string, width: number): string[] {
  const rows: string[] = [];
  let row = '';
  let used = 0;
  const append = (piece: string): void => {
    const size = stringWidth(piece);
    if (size > width) {
      for (const character of piece.match(COLOUR_OR_CHARACTER) ?? []) append(character);
      return;
    }
    if (used + size > width) {
      rows.push(row.trimEnd());
      [row, used] = ['', 0];
      if (piece.startsWith(' ')) return;
    }
    row += piece;
    used += size;
  };
  for (const piece of text.replaceAll('\t', TAB).match(/ +|[^ ]+/g) ?? []) append(piece);
  return [...rows, row];
}

function hang(lead: string, text: string, columns: number): string[] {
  const indent = ' '.repeat(stringWidth(lead));
  return text
    .split('\n')
    .flatMap((paragraph) => wrap(paragraph, Math.max(columns - indent.length, NARROWEST)))
    .map((row, index) => (index === 0 ? lead : indent) + row);
}

export function wrapAll(lines: Line[], columns: number): string[] {
  return lines.flatMap((line) => {
    if (typeof line !== 'string') return hang(...line, columns);
    const text = line.trimStart();
    return hang(line.slice(0, line.length - text.length), text, columns);
  });
}
