import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Settings } from '../client/views.ts';
import { decodeText } from '../platform/decode.ts';
import { errorCode, Failure, messageOf } from '../platform/failure.ts';
import { parseJson, placeAt } from '../platform/pure/json.ts';

const SETTINGS_VERSION = 1;

const stored = z.strictObject({
  version: z.literal(SETTINGS_VERSION, `must be ${SETTINGS_VERSION}; a higher one needs a newer agency-hold`),
  notify: z.string().optional(),
  transcripts: z.boolean().default(true),
});

const fileIn = (home: string): string => join(home, 'settings.json');

/** Read at each use, so that an edit by hand needs no restart. */
export function readSettings(home: string): Settings {
  const file = fileIn(home);
  let cause: string;
  try {
    const text = decodeText(readFileSync(file));
    const parsed = stored.safeParse(
      parseJson(text, (problem, offset) => new Error(`line ${placeAt(text, offset).line}: ${problem}`)),
    );
    if (parsed.success) return { notify: parsed.data.notify, transcripts: parsed.data.transcripts };
    cause = parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return { transcripts: true };
    cause = messageOf(error).replace(/\n.*/s, '');
  }
  throw new Failure(`cannot read ${file} (${cause}); correct it, or delete it to have the defaults`);
}

export function writeSettings(home: string, settings: Settings): void {
  const file = fileIn(home);
  try {
    const text = `${JSON.stringify({ version: SETTINGS_VERSION, ...settings }, undefined, 2)}\n`;
    writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  } catch (error) {
    throw new Failure(`cannot write ${file} (${errorCode(error)}); make room on that disk, or make it writable`);
  }
}
