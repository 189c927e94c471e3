import { encodingOf } from '../../platform/decode.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import {
  escapeFalseSpaces,
  FALSE_SPACES,
  type FileHold,
  FORMAT_VERSION,
  type HoldsDocument,
  holdsDocument,
  substanceOf,
} from './format.ts';
import { endOfString, scanJson } from './json-places.ts';

const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})(?: |\r?$)/m;
const REPAIR = 'correct it, or restore the file from git';

export interface HoldsSource {
  /** How messages name the file. */
  name: string;
  text: string;
  document: HoldsDocument;
}

function failureAt(name: string, text: string, offset: number, message: string): Failure {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return new Failure(`${name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${message}`, EXIT.usage);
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

function refuseFalseSpace(name: string, text: string, valueAt: number): void {
  const value = text.slice(valueAt, endOfString(text, valueAt));
  const at = value.search(FALSE_SPACES);
  if (at < 0) return;
  const fix = `type a plain space, or write ${escapeFalseSpaces(value.charAt(at))} if it is meant`;
  throw failureAt(name, text, valueAt + at, `this is a no-break or invisible space; ${fix}`);
}

/** Throws a Failure that names the place and the fix. `name` is how it names the file. */
export function parseHoldsFile(text: string, name: string): HoldsDocument {
  const marker = text.search(CONFLICT_MARKER);
  if (marker >= 0) {
    const fix = 'keep the holds of both sides, by hand or with `agency-hold export --resolve`';
    throw failureAt(name, text, marker, `a merge conflict is unresolved; ${fix}`);
  }
  const { offsets, fault } = scanJson(text);
  if (fault) throw failureAt(name, text, fault.offset, `not valid JSON: ${fault.problem}; ${REPAIR}`);
  const offsetOf = (path: PropertyKey[]): number => offsets.get(JSON.stringify(path)) ?? offsetOf(path.slice(0, -1));
  const wrong = (path: PropertyKey[], message: string): Failure => failureAt(name, text, offsetOf(path), message);

  const document = JSON.parse(text) as HoldsDocument;
  if (typeof document?.version === 'number' && document.version > FORMAT_VERSION) {
    const problem = `the format is version ${document.version}, and this agency-hold reads up to ${FORMAT_VERSION}`;
    throw wrong(['version'], `${problem}; upgrade agency-hold`);
  }
  const issue = holdsDocument.safeParse(document).error?.issues[0];
  if (issue) {
    const problem = offsets.has(JSON.stringify(issue.path)) ? issue.message : 'is missing';
    throw wrong(issue.path, `${describePath(issue.path)} ${problem}; ${REPAIR}`);
  }
  const substances = new Map<string, string>();
  for (const [index, entry] of document.holds.entries()) {
    if ((substances.get(entry.id) ?? substanceOf(entry)) !== substanceOf(entry)) {
      throw wrong(['holds', index, 'id'], `two different holds have the id ${entry.id}; give one of them a new id`);
    }
    substances.set(entry.id, substanceOf(entry));
    refuseFalseSpace(name, text, offsetOf(['holds', index, 'value']));
  }
  // Not zod's copy, which would reorder the keys.
  return document;
}

export function sourceOf(text: string, name: string): HoldsSource {
  return { name, text, document: parseHoldsFile(text, name) };
}

export function failureAtEntry({ name, text, document }: HoldsSource, entry: FileHold, problem: string): Failure {
  const path = ['holds', document.holds.indexOf(entry), 'value'];
  return failureAt(
    name,
    text,
    scanJson(text).offsets.get(JSON.stringify(path)) ?? 0,
    `${describePath(path)} ${problem}`,
  );
}
