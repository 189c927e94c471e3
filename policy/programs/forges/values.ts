// The JSON that a request carries, parts of which may not be shown.
import type { Word } from '../../../parser/types.ts';
import type { Target } from '../../grammar/action.ts';
import { named, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { lookUp } from '../../grammar/words.ts';

/** Stands in the place of a value that cannot be read. With `isWord` it is a shell's, which an exec will show. */
export class Hidden {
  readonly source: string;
  readonly isWord: boolean;

  constructor(source: string, isWord = false) {
    this.source = source;
    this.isWord = isWord;
  }
}

export const shown = (word: Word): string | Hidden => (word.known ? word.text : new Hidden(word.source, true));

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !(value instanceof Hidden);

/** The value below those keys. All that is below a hidden value is hidden. */
export function at(value: unknown, ...[key, ...rest]: string[]): unknown {
  if (key === undefined || value instanceof Hidden) return value;
  return isObject(value) ? at(lookUp(value, key), ...rest) : undefined;
}

export const textIn = (value: unknown): string | undefined =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;

/** `spell` gives the one spelling of a value that is shown. */
export function targetOf(role: string, value: unknown, spell = (text: string): string => text): Target {
  const text = textIn(value);
  if (text !== undefined) return named(spell(text));
  return value instanceof Hidden ? unknownWord(value.source) : unknownFact(`it does not say which ${role} it acts on`);
}

/** A form's fields as JSON. A name such as `inputs[stage]` is a path, as it is to `gh api` and to GitLab. */
export function nested(fields: Iterable<[string, unknown]>): Record<string, unknown> {
  const whole: Record<string, unknown> = Object.create(null);
  for (const [name, value] of fields) {
    const [last = name, ...above] = name.replaceAll(']', '').split('[').reverse();
    const parent = above.reduceRight((object, key) => {
      const child = object[key];
      return isObject(child) ? child : (Object.assign(object, { [key]: Object.create(null) })[key] as typeof object);
    }, whole);
    parent[last] = value;
  }
  return whole;
}

/** JSON, or a form. Any other text is hidden. */
export function parseBody(text: string | Hidden): unknown {
  if (text instanceof Hidden) return text;
  try {
    return JSON.parse(text);
  } catch {
    return /^(?:[\w%[\].-]+=|$)/.test(text) ? nested(new URLSearchParams(text)) : new Hidden('its body');
  }
}
