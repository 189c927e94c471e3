import { quoteArgv, quoteWord } from '../platform/pure/quote.ts';
import { maskSecrets } from '../platform/pure/secrets/mask.ts';

const LONGEST_RECORDED = 16_384;

/** Command text as it may be stored: secrets masked, and cut to a size that a list can bear. */
export function recorded(text: string, limit = LONGEST_RECORDED): string {
  // Masked before the cut, which could otherwise hide a secret's end from the mask.
  const masked = maskSecrets(text.slice(0, limit * 2));
  return masked.length > limit || text.length > limit * 2 ? `${masked.slice(0, limit)}…` : masked;
}

export function recordedLine(argv: readonly string[], limit = LONGEST_RECORDED): string {
  let room = limit * 2;
  const words: string[] = [];
  for (const word of argv) {
    words.push(word.slice(0, room));
    room -= word.length + 1;
    if (room <= 0) break;
  }
  return recorded(quoteArgv(words), limit);
}

export function recordedWords(argv: readonly string[]): string[] {
  return argv.map((word, index) => {
    const alone = maskSecrets(word);
    if (alone !== word || index < 2) return alone;
    // A word may be a secret only because of the option before it.
    const withOption = maskSecrets(quoteArgv([...argv.slice(0, 1), ...argv.slice(index - 1, index + 1)]));
    return withOption.endsWith(quoteWord(word)) ? word : '***';
  });
}
