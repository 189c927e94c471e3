import { plainBlock, plainLine } from '../platform/plain-text.ts';
import type { Line } from './output.ts';

export const LABEL_WIDTH = 11;

/** Local time, in a form that `--since` takes back. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return plainLine(String(iso));
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

/** A label and its values, which are not yet safe to print. */
export type Labelled = [label: string, values: string[]];

/** Labelled values, one under another. Missing ones are left out, and every one is made safe to print. */
export function field(label: string, values: string | undefined | string[]): Line[] {
  return [values ?? []]
    .flat()
    .map((value, index) => [`  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)} `, plainLine(value)]);
}

/** Someone's own words, line breaks kept. */
export function prose(label: string, text: string | undefined): Line[] {
  return text ? [[`  ${label.padEnd(LABEL_WIDTH)} `, plainBlock(text, '  ')]] : [];
}

/** When a person said something, and what. */
export function said(label: string, word: { at: string; text?: string }): Line[] {
  return prose(label, [localTime(word.at), word.text].filter(Boolean).join(': '));
}

/** Blocks with an empty line between them. */
export function spaced(blocks: Line[][]): Line[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}
