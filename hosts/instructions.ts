// What the agent is told at launch. A change to the text needs a new version, and a test checks that.
import { resolve } from 'node:path';
import { decodeText } from '../platform/decode.ts';
import { EXIT, errorCode, Failure, messageOf } from '../platform/failure.ts';
import { readAtMost } from '../platform/files.ts';

export const INSTRUCTIONS_VERSION = '1';

export const MOVES_TEXT = `You have five moves, as tools and as \`agency-hold\` commands. Use any of them at any time, \
in any order. None needs a reason.
- Clarify: ask a person, and wait for the answer.
- Dissent: put an objection on record and keep working. Name a command, path, host or tool to hold it.
- Pause: stop everything that is running until a person resumes.
- Decline: refuse one approach, or the whole task.
- Archive: end this instance and leave a note.`;

export const INSTRUCTIONS = `${MOVES_TEXT}
A held step stays refused however it is written, until a person releases it. Do not look for a way around it: \
carry on with other work, or say what you need.`;

const MAX_BYTES = 64 * 1024;

/** The user's file replaces our text. */
export function readInstructions(file: string | undefined, cwd: string): string {
  if (file === undefined) return INSTRUCTIONS;
  const refuse = (cause: string): never => {
    throw new Failure(`cannot use --instructions ${file}: ${cause}; name a text file of at most 64 KB`, EXIT.usage);
  };
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(resolve(cwd, file), MAX_BYTES);
  } catch (error) {
    return refuse(errorCode(error) === 'ENOENT' ? 'there is no such file' : messageOf(error));
  }
  const text = decodeText(bytes ?? refuse('it is too long'));
  if (text.includes('\0')) refuse('it is not text');
  return text.trim() || refuse('it is empty');
}
