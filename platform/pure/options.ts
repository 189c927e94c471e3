// Splits a command's words into options and operands. What each option takes is for the caller to say.

export interface FoundOption {
  /** With its dashes. A letter of a bundle gets a dash of its own. */
  name: string;
  /** The index of its word. */
  at: number;
  /** Where its value starts in that word, if one is attached. */
  valueAt?: number;
  /** Whether nothing follows it in its word. */
  endsWord: boolean;
}

interface OptionSyntax {
  /** Whether options end at the first operand. */
  stopAtOperand?: boolean;
  /** Whether `-n=x` gives `-n` the value `x`. */
  shortEquals?: boolean;
  isOption?(word: string): boolean;
  /** Whether a word with one dash is one option, and no bundle of letters. */
  isWhole?(word: string): boolean;
  /** Whether a letter of a bundle takes the rest of its word as its value. */
  takesRest(name: string, rest: string): boolean;
  /** Called for each option in turn. Returns how many of the next words it takes. */
  found(option: FoundOption): number;
}

interface Operands {
  /** The index of each word that is neither an option nor a value. */
  operands: number[];
  /** The index of the `--` that ended the options. */
  dashes?: number;
}

function readWord(word: string, at: number, syntax: OptionSyntax): number {
  if (word.startsWith('--') || syntax.isWhole?.(word)) {
    const equals = word.indexOf('=');
    const attached = equals < 0 ? {} : { name: word.slice(0, equals), valueAt: equals + 1 };
    return syntax.found({ name: word, at, endsWord: equals < 0, ...attached });
  }
  for (let letter = 1; ; letter++) {
    const [name, rest] = [`-${word[letter]}`, word.slice(letter + 1)];
    if (rest === '') return syntax.found({ name, at, endsWord: true });
    const equals = syntax.shortEquals && rest.startsWith('=');
    if (equals || syntax.takesRest(name, rest)) {
      return syntax.found({ name, at, valueAt: letter + (equals ? 2 : 1), endsWord: false });
    }
    syntax.found({ name, at, endsWord: false });
  }
}

/** `operands` is filled as the words are read, so `found` can see how many came before an option. */
export function scanOptions(words: readonly string[], syntax: OptionSyntax, operands: number[] = []): Operands {
  let at = 0;
  let dashes: number | undefined;
  for (; at < words.length && dashes === undefined; at++) {
    const word = words[at] as string;
    if (word === '--') dashes = at;
    else if (syntax.isOption?.(word) ?? (word.length > 1 && word.startsWith('-'))) at += readWord(word, at, syntax);
    else if (syntax.stopAtOperand) break;
    else operands.push(at);
  }
  for (; at < words.length; at++) operands.push(at);
  return { operands, dashes };
}
