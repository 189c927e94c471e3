// The format of .agency-hold/holds.json. Objects are loose, so that what a later release adds survives our writes.
import { posix } from 'node:path';
import * as z from 'zod';

export const FOLDER = '.agency-hold';
export const FILE_NAME = 'holds.json';
export const HOLDS_FILE = `${FOLDER}/${FILE_NAME}`;
const FORMAT_VERSION = 1;
/** Releases 0.2 and 0.3 gave some files this number. The format is the same. */
export const NEWEST_VERSION = 1.1;
export const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** Spaces that come with text from a web page. A shell reads them as part of a word, so the hold would miss. */
export const FALSE_SPACES = /[\u00a0\u2007\u200b\u202f]/g;

const time = z.iso.datetime({ offset: true, error: 'must be a time such as "2030-01-31T12:00:00Z"' });
const text = z.string('must be text');

const release = z.looseObject(
  { by: text.describe('Who released it.'), at: time.describe('When it was released.') },
  'must be an object with "by" and "at"',
);

const entry = z.looseObject(
  {
    id: text
      .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be 1 to 64 letters, digits, dots, dashes or underscores')
      .describe('Names the hold on every machine. A changed hold needs a new id.'),
    released: release.optional().describe('Present once a person has released the hold.'),
    kind: z.enum(['command', 'path', 'host', 'tool'], 'must be "command", "path", "host" or "tool"'),
    value: text.regex(/\S/, 'must not be empty').describe('The command, path, HOST[:PORT] or tool name that is held.'),
    cwd: text
      .regex(/^(?:[^/]|$)/, "must be relative to the project's root")
      .optional()
      .describe("The folder in which `value` is meant, from the project's root. The default is the root."),
    reason: text.optional(),
    by: text.optional().describe('Who placed it.'),
    at: time.optional().describe('When it was placed.'),
  },
  'must be an object with "id", "kind" and "value"',
);

export const holdsDocument = z
  .looseObject(
    {
      version: z.literal([FORMAT_VERSION, NEWEST_VERSION], `must be the number ${FORMAT_VERSION}`),
      holds: z.array(entry, 'must be a list of holds'),
    },
    'must be an object with "version" and "holds"',
  )
  .meta({ title: 'agency-hold holds file', description: `The holds that travel with a repository, in ${HOLDS_FILE}.` });

export type FileHold = z.infer<typeof entry>;
export type Release = z.infer<typeof release>;
export type HoldsDocument = z.infer<typeof holdsDocument>;

export function emptyDocument(): HoldsDocument {
  return { version: FORMAT_VERSION, holds: [] };
}

/** An entry's folder, also as it is typed on Windows or with a stray space. */
export const folderOf = (cwd = ''): string => cwd.trim().replaceAll('\\', '/');

/** Equal for two entries that hold the same thing. */
export function substanceOf({ kind, value, cwd }: Pick<FileHold, 'kind' | 'value' | 'cwd'>): string {
  const folder = kind === 'host' || kind === 'tool' ? '' : folderOf(cwd);
  return JSON.stringify([kind, value, posix.normalize(`./${folder}/`)]);
}

export function jsonSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(holdsDocument, { target: 'draft-7', io: 'input' }), undefined, 2)}\n`;
}

export function escapeFalseSpaces(json: string): string {
  return json.replace(FALSE_SPACES, (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
