// The words of a command that is sent as a line, as a Redis server splits them.

const WORD = /[^\S\n]*([^ \t\r\n"']*)(?:"((?:\\.|[^"\\])*)"|'((?:\\'|[^'])*)')?/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };

const unescaped = (text: string): string =>
  text.replace(/\\(?:x([\da-fA-F]{2})|(.))/g, (_, hex: string | undefined, sign: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[sign] ?? sign),
  );

/** Undefined if a quote is left open. */
export function inlineWords(bytes: Buffer): string[] | undefined {
  const line = bytes.toString('latin1').replace(/\0.*/s, '').trimEnd();
  const words: string[] = [];
  for (WORD.lastIndex = 0; WORD.lastIndex < line.length; ) {
    const [whole, bare, double, single = ''] = WORD.exec(line) ?? [];
    if (!whole) return undefined;
    const quoted = double === undefined ? single.replaceAll("\\'", "'") : unescaped(double);
    words.push(Buffer.from(bare + quoted, 'latin1').toString());
  }
  return words;
}
