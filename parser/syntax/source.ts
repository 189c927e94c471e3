import type { Place } from '../types.ts';

/** A text, and the way from an offset in it to a place that a person can look up. */
export interface Source {
  text: string;
  locate(offset: number): Place;
}

export interface Span {
  source: Source;
  start: number;
  end: number;
}

export function sourceOf(text: string, file?: string): Source {
  const starts = [0];
  let scanned = 0;
  const locate = (offset: number): Place => {
    for (; scanned < offset; scanned++) if (text[scanned] === '\n') starts.push(scanned + 1);
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { ...(file === undefined ? {} : { file }), line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
  return { text, locate };
}

export function placeOf(span: Span): Place {
  return span.source.locate(span.start);
}

/** Text that came out of `span`. It has places of its own where it stands there letter for letter. */
export function sourceWithin(text: string, span: Span): Source {
  const found = span.source.text.slice(span.start, span.end).indexOf(text);
  return { text, locate: (offset) => span.source.locate(found < 0 ? span.start : span.start + found + offset) };
}
