export const MASK = '***';

/** Where a secret is in a text: its first index, and the one after its last. */
export type Span = [start: number, end: number];

/** In order, and with those that touch made one. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

export function withMasks(text: string, spans: Span[]): string {
  let result = '';
  let copied = 0;
  for (const [start, end] of merged(spans)) {
    result += text.slice(copied, start) + MASK;
    copied = end;
  }
  return result + text.slice(copied);
}

/** The secret is the pattern's last group, or else all of it, and ends where the match does. */
export function spansOf(text: string, pattern: RegExp, wanted?: (match: RegExpExecArray) => boolean): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (wanted?.(match) ?? true) spans.push([pattern.lastIndex - (match.at(-1) as string).length, pattern.lastIndex]);
  }
  return spans;
}
