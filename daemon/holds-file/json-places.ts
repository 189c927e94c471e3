// JSON.parse does not say where a value is, often not where a fault is, and lets a repeated key hide the first.
const MAX_DEPTH = 64;
const SPACE = /[ \t\r\n]*/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

export interface JsonFault {
  offset: number;
  problem: string;
}

export interface JsonPlaces {
  /** Where each value starts, by its path as JSON. */
  offsets: Map<string, number>;
  fault?: JsonFault;
}

/** The offset after the closing quote of the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

export function scanJson(text: string): JsonPlaces {
  const offsets = new Map<string, number>();
  let at = 0;

  const stop = (problem: string, offset = at): never => {
    const found = /^(?:\/[/*]|#)/.test(text.slice(offset, offset + 2)) ? 'comments are not allowed' : problem;
    throw { offset, problem: offset < text.length ? found : 'the file ends too early' } satisfies JsonFault;
  };
  const skip = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    const found = pattern.test(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const take = (character: string): boolean => {
    skip(SPACE);
    if (text[at] !== character) return false;
    at++;
    return true;
  };
  const string = (): string => {
    const start = at - 1;
    at = endOfString(text, start);
    try {
      return JSON.parse(text.slice(start, at));
    } catch {
      return stop('this text has no closing quote on its line, a raw tab or a bad backslash escape', start);
    }
  };
  const member = (path: (string | number)[]): void => {
    if (!take('"')) stop('expected a key in double quotes');
    const start = at - 1;
    const key = string();
    if (offsets.has(JSON.stringify([...path, key]))) stop(`${JSON.stringify(key.slice(0, 40))} is given twice`, start);
    if (!take(':')) stop('expected a colon');
    value([...path, key]);
  };
  const items = (close: string, item: (index: number) => void): void => {
    if (take(close)) return;
    let index = 0;
    do {
      const comma = at - 1;
      if (index > 0 && take(close)) stop('this comma has nothing after it', comma);
      item(index++);
    } while (take(','));
    if (!take(close)) stop(`expected a comma or ${close}`);
  };
  const value = (path: (string | number)[]): void => {
    skip(SPACE);
    if (path.length > MAX_DEPTH) stop('nested too deeply');
    offsets.set(JSON.stringify(path), at);
    if (take('{')) items('}', () => member(path));
    else if (take('[')) items(']', (index) => value([...path, index]));
    else if (take('"')) string();
    else if (!skip(SCALAR)) stop('expected a value');
  };

  try {
    value([]);
    skip(SPACE);
    if (at < text.length) stop('expected the end of the file');
    return { offsets };
  } catch (fault) {
    return { offsets, fault: fault as JsonFault };
  }
}
