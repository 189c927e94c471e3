// The format of .agency-hold/holds.json. Objects are loose, so that what a later release adds survives our writes.
import { posix } from 'node:path';
import * as z from 'zod';
import { namesIn } from '../../model/hold-terms.ts';
import { EXCEPTION_KINDS, HOLD_KINDS } from '../../model/kinds.ts';

export const FOLDER = '.agency-hold';
export const FILE_NAME = 'holds.json';
export const HOLDS_FILE = `${FOLDER}/${FILE_NAME}`;
const FORMAT_VERSION = 1;
/** Releases 0.2 and 0.3 gave some files this number. The format is the same. */
const SAME_VERSION = 1.1;
/** A file with a held read. Earlier releases refuse that kind, and this number has them say to upgrade. */
export const NEWEST_VERSION = 2;
export const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** Spaces that come with text from a web page. A shell reads them as part of a word, so the hold would miss. */
export const FALSE_SPACES = /[\u00a0\u2007\u200b\u202f]/g;

const time = z.iso.datetime({ offset: true, error: 'must be a time such as "2030-01-31T12:00:00Z"' });
const text = z.string('must be text');

const release = z.looseObject(
  { by: text.describe('Who released it.'), at: time.describe('When it was released.') },
  'must be an object with "by" and "at"',
);

const name = text.regex(/\S/, 'must not be empty');

/** Strict, because an exception without a field that narrows it would free too much. */
const exception = z.strictObject(
  { kind: z.enum(EXCEPTION_KINDS, 'must be "command", "path" or "host"'), value: name },
  'must be an object with only "kind" and "value"',
);

const entry = z.looseObject(
  {
    id: text
      .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be 1 to 64 letters, digits, dots, dashes or underscores')
      .describe('Names the hold on every machine. A changed hold needs a new id.'),
    released: release.optional().describe('Present once a person has released the hold.'),
    kind: z.enum(HOLD_KINDS, 'must be "command", "path", "read", "host" or "tool"'),
    value: name.describe('The command, path, HOST[:PORT] or tool name that is held.'),
    except: z.array(exception, 'must be a list of exceptions').optional().describe('What this hold leaves free.'),
    ask: z.boolean('must be true or false').optional().describe('Whether an attempt waits for a person.'),
    cwd: text
      .regex(/^(?:[^/]|$)/, "must be relative to the project's root")
      .optional()
      .describe(
        "The folder in which `value` and `except` are meant, from the project's root. The default is the root.",
      ),
    reason: text.optional(),
    by: text.optional().describe('Who placed it.'),
    at: time.optional().describe('When it was placed.'),
  },
  'must be an object with "id", "kind" and "value"',
);

export const holdsDocument = z
  .looseObject(
    {
      version: z.literal(
        [FORMAT_VERSION, SAME_VERSION, NEWEST_VERSION],
        `must be the number ${FORMAT_VERSION} or ${NEWEST_VERSION}`,
      ),
      holds: z.array(entry, 'must be a list of holds'),
    },
    'must be an object with "version" and "holds"',
  )
  .meta({ title: 'agency-hold holds file', description: `The holds that travel with a repository, in ${HOLDS_FILE}.` });

export type FileHold = z.infer<typeof entry>;
/** What an entry holds. */
export type Substance = Pick<FileHold, 'kind' | 'value' | 'cwd' | 'except' | 'ask'>;
export type ReleaseMark = z.infer<typeof release>;
export type HoldsDocument = z.infer<typeof holdsDocument>;

export function emptyDocument(): HoldsDocument {
  return { version: FORMAT_VERSION, holds: [] };
}

/** An entry's folder, also as it is typed on Windows or with a stray space. */
export const folderOf = (cwd = ''): string => cwd.trim().replaceAll('\\', '/');

export function dependsOnFolder(hold: Substance): boolean {
  return namesIn(hold).some(({ kind }) => kind !== 'host' && kind !== 'tool');
}

/** Equal for two entries that hold the same thing on the same terms. Stored aliases are digests of it. */
export function substanceOf(hold: Substance): string {
  const { kind, value, cwd, except = [], ask } = hold;
  const folder = dependsOnFolder(hold) ? folderOf(cwd) : '';
  const terms = [...new Set(except.map((each) => `${each.kind} ${each.value}`))].sort();
  return JSON.stringify([kind, value, posix.normalize(`./${folder}/`), ...terms, ...(ask ? ['ask'] : [])]);
}

export function jsonSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(holdsDocument, { target: 'draft-7', io: 'input' }), undefined, 2)}\n`;
}

export function escapeFalseSpaces(json: string): string {
  return json.replace(FALSE_SPACES, (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
