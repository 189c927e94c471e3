// The model's phrases, and other people's text, as the daemon puts them in a message: masked, cut and on one line.
import { author, firstOf, moveTitle, processName } from '../../model/phrases.ts';
import type { Author, ProcessView } from '../../model/records.ts';
import type { Move } from '../../model/state.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { shortened } from '../../platform/pure/text.ts';

const LISTED = 20;

/** Someone's text on one line, cut if it is long. It is masked first, since a cut could hide a secret's end from the mask. */
export function brief(text: string, limit = 300): string {
  return plainLine(shortened(maskSecrets(text), limit));
}

export function quoted(text: string | undefined, limit?: number): string {
  return text ? `: "${brief(text, limit)}"` : '';
}

export function who(by: Author): string {
  return author(by, (name) => brief(name, 80));
}

export function moveName({ made }: { made: Pick<Move['made'], 'id' | 'move' | 'approach'> }): string {
  return moveTitle({ ...made, kind: made.move });
}

export function bulleted(heading: string, items: string[]): string[] {
  return items.length === 0 ? [] : [heading, ...firstOf(items, LISTED).map((item) => `  ${brief(item)}`)];
}

export function processLines(heading: string, processes: ProcessView[]): string[] {
  return bulleted(heading, processes.map(processName));
}
