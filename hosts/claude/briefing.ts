// Claude Code replaces a hook's context that is too long with its first 2 KB, so a long briefing comes in pieces.

import { paragraphs } from '../agent-link.ts';
import type { Run } from '../run-file.ts';

/** In UTF-16 code units, for each hook by itself. */
export const LONGEST_CONTEXT = 10_000;

/** The first has the holds and names a file with the whole, as a hook in the user's own settings gives no other. */
export function briefingPieces({ briefing = '', long }: Pick<Run, 'briefing' | 'long'>): string[] {
  if (!long) return [briefing];
  const heading = (part: number, parts: number): string =>
    `agency-hold's briefing, part ${part} of ${parts}. If a part is missing, read the whole in ${long.file}\n\n`;
  const room = LONGEST_CONTEXT - heading(briefing.length, briefing.length).length;
  const pieces: string[] = [];
  let rest = paragraphs(briefing.slice(long.instructionsEnd).trim(), briefing.slice(0, long.instructionsEnd));
  while (rest.length > room) {
    const lineEnd = rest.lastIndexOf('\n', room - 1) + 1;
    const splitsPair = (rest.codePointAt(room - 1) ?? 0) > 0xffff;
    const end = lineEnd > room / 2 ? lineEnd : room - Number(splitsPair);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest].map((piece, at, all) => heading(at + 1, all.length) + piece);
}
