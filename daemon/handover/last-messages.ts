// The end of a conversation, from the host's own file.
import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { errorCode } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { ConversationMessage } from '../../policy/callers/host-profile.ts';
import { recorded } from '../masking.ts';
import { paced } from '../pace.ts';

const TAIL_BYTES = 16 * 2 ** 20;
/** A longer line is a tool's result or a picture, and parsing it would keep agents waiting. */
const LONGEST_LINE = 2 ** 20;
const MOST_MESSAGES = 20;
const LONGEST_MESSAGE = 4000;
const ROOM = 12_000;

async function tailOf(file: string): Promise<Buffer | undefined> {
  // Opening a named pipe would wait for ever.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) return undefined;
    const length = Math.min(stats.size, TAIL_BYTES);
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, stats.size - length);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

function* linesBackwards(bytes: Buffer): Generator<string> {
  for (let end = bytes.length; end > 0; ) {
    const start = bytes.lastIndexOf('\n', end - 1) + 1;
    if (end > start && end - start <= LONGEST_LINE) yield bytes.toString('utf8', start, end);
    end = start - 1;
  }
}

/** The messages, oldest first and masked, or why the file could not be read. */
export async function lastMessages(
  file: string,
  readMessage: (row: unknown) => ConversationMessage | undefined,
): Promise<ConversationMessage[] | { unreadable: string }> {
  const tail = await tailOf(file).catch((error: unknown) => String(errorCode(error)));
  if (!Buffer.isBuffer(tail)) return { unreadable: tail ?? 'not a file' };
  const messages: ConversationMessage[] = [];
  let room = ROOM;
  for await (const line of paced(linesBackwards(tail))) {
    // The start of the tail, or the host's end, may have cut a line.
    const message = readMessage(orElse(undefined, () => JSON.parse(line)));
    if (!message || (message.id !== undefined && messages.some(({ id }) => id === message.id))) continue;
    const text = recorded(message.text, LONGEST_MESSAGE);
    room -= text.length;
    if (room < 0 || messages.unshift({ ...message, text }) === MOST_MESSAGES) break;
  }
  return messages;
}
