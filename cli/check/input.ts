// Shell text as it arrives: from words, a file or a pipe, in whatever encoding.

import { createReadStream } from 'node:fs';
import { MAX_TEXT_BYTES, oversizedText } from '../../client/check.ts';
import { decodeText } from '../../platform/decode.ts';
import { EXIT, errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { shellWord } from '../../platform/pure/quote.ts';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file; check the path',
  EISDIR: 'it is a folder; name a file',
  EACCES: 'permission denied; make it readable',
};

/** One word is shell text. Several are one command's arguments, where `NAME=value` in front still sets a variable. */
export function textOfWords(words: string[]): string {
  if (words.length === 1) return words.join('');
  return words.map((word) => word.replace(/^(\w+=)?(.*)$/s, (_, name = '', rest) => name + shellWord(rest))).join(' ');
}

export async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === '-' ? process.stdin : createReadStream(file);
  } catch (error) {
    const code = errorCode(error);
    throw new Failure(`cannot read ${file}: ${(code && READ_FAULTS[code]) || messageOf(error)}`, EXIT.usage);
  }
}

/** Stops reading at the limit, so an endless pipe is answered too. */
export async function readScript(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(file)) {
    size += chunk.length;
    if (size > MAX_TEXT_BYTES) return oversizedText();
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}
