import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

/** A line of output that is already safe to print. In a pair, the text's later lines align under its first. */
export type Line = string | [lead: string, text: string];

const NARROWEST = 20;
const TAB = '    ';

/** Rows of at most `width` columns. Colours carry over, and a word that is too long is cut. */
export function wrapRows(text: string, width: number): string[] {
  return wrapAnsi(text.replaceAll('\t', TAB), width, { hard: true, trim: false })
    .split('\n')
    .map((row, index) => (index === 0 ? row : row.replace(/^ /, '')).trimEnd());
}

function hang(lead: string, text: string, columns: number): string[] {
  const indent = ' '.repeat(stringWidth(lead));
  return text
    .split('\n')
    .flatMap((paragraph) => wrapRows(paragraph, Math.max(columns - indent.length, NARROWEST)))
    .map((row, index) => (index === 0 ? lead : indent) + row);
}

export function wrapAll(lines: Line[], columns: number): string[] {
  return lines.flatMap((line) => {
    if (typeof line !== 'string') return hang(...line, columns);
    const text = line.trimStart();
    return hang(line.slice(0, line.length - text.length), text, columns);
  });
}
