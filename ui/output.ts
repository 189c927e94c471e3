import { plainBlock, plainJson } from '../platform/plain-text.ts';
import { ourLine } from './say.ts';

import type { Line } from './wrap.ts';

export type { Line };

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Style = keyof typeof STYLES;

export function paint(style: Style, text: string): string {
  const coloured = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return coloured ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Resolves once the text is written. After a failure it never does: the entry ends the process. */
export function write(text: string, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  return new Promise((resolve) => stream.write(text, (error) => error || resolve()));
}

function unwrapped(line: Line): string {
  if (typeof line === 'string') return line;
  const [lead, text] = line;
  return lead + text.replaceAll('\n', `\n${' '.repeat(lead.length)}`);
}

/** Wraps on a terminal only, so that a pipe gets whole lines to search. */
export async function print(lines: Line[], stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  const { isTTY, columns } = stream;
  const rows = isTTY ? (await import('./wrap.ts')).wrapAll(lines, columns || 80) : lines.map(unwrapped);
  await write(rows.map((row) => `${row}\n`).join(''), stream);
}

export function printJson(value: unknown): Promise<void> {
  return write(`${plainJson(value, 2)}\n`);
}

export interface JsonOption {
  json?: boolean;
}

export function printAs<T>(options: JsonOption, value: T, render: (value: T) => Line[]): Promise<void> {
  return options.json ? printJson(value) : print(render(value));
}

/** The daemon's own words on stderr. Resolves to whether they were written. */
export function tell(text: string): Promise<boolean> {
  return new Promise((resolve) =>
    process.stderr.write(ourLine(text.replaceAll('\n  ', '\n')), (error) => resolve(!error)),
  );
}

export async function tellAll(texts: string[]): Promise<void> {
  for (const text of texts) await tell(text);
}

/** Someone's text as lines of output. */
export function textLines(text: string): string[] {
  return plainBlock(text.trimEnd(), '').split('\n');
}
