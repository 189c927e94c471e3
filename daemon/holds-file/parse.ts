import { namesIn } from '../../model/hold-terms.ts';
import { encodingOf } from '../../platform/decode.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { jsonLocator, parseJson, placeAt } from '../../platform/pure/json.ts';
import {
  escapeFalseSpaces,
  FALSE_SPACES,
  type FileHold,
  type HoldsDocument,
  holdsDocument,
  NEWEST_VERSION,
  substanceOf,
} from './format.ts';

const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})(?: |\r?$)/m;
const REPAIR = 'correct it, or restore the file from git';
const MEANT_KEYS: [string, RegExp][] = [
  ['holds', /^holds?$/i],
  ['value', /^values?$/i],
  ['except', /^except(?:s|ions?|[-_ ]?(?:command|path|host)s?)?$/i],
  ['ask', /^asks?$/i],
  ['cwd', /^(?:[cp]wd|cdw|(?:work(?:ing)?[-_ ]?)?(?:dir(?:ectory)?|folder))$/i],
];

export interface HoldsSource {
  /** How messages name the file. */
  name: string;
  text: string;
  document: HoldsDocument;
}

function failureAt(name: string, text: string, offset: number, message: string): Failure {
  const { line, column } = placeAt(text, offset);
  return new Failure(`${name}:${line}:${column}: ${message}`, EXIT.usage);
}

/** Strict, because a hold whose text was guessed at would hold something else. */
export function decodeHoldsFile(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
    throw failureAt(name, text, text.indexOf('\uFFFD'), 'this is not UTF-8; save the file as UTF-8');
  }
}

function describePath(path: PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return steps.join('').slice(1) || 'the file';
}

function refuseFalseSpace(name: string, text: string, { offset, length } = { offset: 0, length: 0 }): void {
  const value = text.slice(offset, offset + length);
  const at = value.search(FALSE_SPACES);
  if (at < 0) return;
  const fix = `type a plain space, or write ${escapeFalseSpaces(value.charAt(at))} if it is meant`;
  throw failureAt(name, text, offset + at, `this is a no-break or invisible space; ${fix}`);
}

/** Throws a Failure that names the place and the fix. `name` is how it names the file. */
export function parseHoldsFile(text: string, name: string): HoldsDocument {
  const marker = text.search(CONFLICT_MARKER);
  if (marker >= 0) {
    const fix = 'keep the holds of both sides, by hand or with `agency-hold export --resolve`';
    throw failureAt(name, text, marker, `a merge conflict is unresolved; ${fix}`);
  }
  const document = parseJson(text, (problem, offset) =>
    failureAt(name, text, offset, `not valid JSON: ${problem}; ${REPAIR}`),
  ) as HoldsDocument;
  const locate = jsonLocator(text);
  const offsetOf = (path: PropertyKey[]): number => locate(path)?.offset ?? offsetOf(path.slice(0, -1));
  const wrong = (path: PropertyKey[], message: string): Failure => failureAt(name, text, offsetOf(path), message);

  if (typeof document?.version === 'number' && document.version > NEWEST_VERSION) {
    const problem = `the format is version ${document.version}, and this agency-hold reads up to ${NEWEST_VERSION}`;
    throw wrong(['version'], `${problem}; upgrade agency-hold`);
  }
  const issue = holdsDocument.safeParse(document).error?.issues[0];
  if (issue) {
    const problem = locate(issue.path) ? issue.message : 'is missing';
    throw wrong(issue.path, `${describePath(issue.path)} ${problem}; ${REPAIR}`);
  }
  const substances = new Map<string, string>();
  for (const [index, entry] of document.holds.entries()) {
    if ((substances.get(entry.id) ?? substanceOf(entry)) !== substanceOf(entry)) {
      throw wrong(['holds', index, 'id'], `two different holds have the id ${entry.id}; give one of them a new id`);
    }
    substances.set(entry.id, substanceOf(entry));
    for (const [at, { value }] of namesIn(entry).entries()) {
      const path = ['holds', index, ...(at > 0 ? ['except', at - 1] : []), 'value'];
      if (value.search(FALSE_SPACES) >= 0) refuseFalseSpace(name, text, locate(path));
    }
  }
  // Not zod's copy, which would reorder the keys.
  return document;
}

export function sourceOf(text: string, name: string): HoldsSource {
  return { name, text, document: parseHoldsFile(text, name) };
}

function failureAtPath({ name, text }: HoldsSource, path: PropertyKey[], problem: string): Failure {
  return failureAt(name, text, jsonLocator(text)(path)?.offset ?? 0, `${describePath(path)} ${problem}`);
}

export function failureAtEntry(source: HoldsSource, entry: FileHold, problem: string): Failure {
  return failureAtPath(source, ['holds', source.document.holds.indexOf(entry), 'value'], problem);
}

/** Unknown keys are kept for later releases, but not one that was meant to say what is held, or where. */
export function misspelledKey(source: HoldsSource): Failure | undefined {
  const { document } = source;
  const open = [...document.holds.entries()].filter(([, entry]) => !entry.released);
  const objects = [[[], document] as const, ...open.map(([at, entry]) => [['holds', at], entry] as const)];
  for (const [path, object] of objects) {
    for (const key of Object.keys(object)) {
      const [meant] = MEANT_KEYS.find(([name, spellings]) => key !== name && spellings.test(key.trim())) ?? [];
      if (meant && (meant === 'holds') === (path.length === 0))
        return failureAtPath(source, [...path, key], `would be ignored; write it as "${meant}"`);
    }
  }
  return undefined;
}
