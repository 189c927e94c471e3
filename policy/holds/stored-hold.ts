// What the journal keeps of a hold. Later releases read these records: add optional fields, or raise the version.

import * as z from 'zod';
import type { CompiledHold } from '../../model/hold.ts';
import { type Action, actionSchema } from '../grammar/action.ts';

export const STORED_VERSION = 3;

export class HoldError extends Error {
  override readonly name = 'HoldError';
}

const texts = z.array(z.string());
const textByName = z.record(z.string(), z.string());

/** The file behind a held program or script, as it was when the hold was placed. */
const heldFile = z.object({
  /** Free of links. */
  path: z.string(),
  /** The name that it was given by, when that was a link. */
  entry: z.string().optional(),
  /** Device, inode and birth time, which a rename keeps. */
  identity: z.string().optional(),
  size: z.number().optional(),
  digest: z.string().optional(),
  /** For a script: a digest of its code without comments. */
  essence: z.string().optional(),
  /** For a script: a digest of each line of its code. */
  lines: texts.optional(),
  /** For a script: its place in the project, which finds it in the other worktrees. */
  inProject: z.object({ path: z.string(), gitFolder: z.string() }).optional(),
});
export type HeldFile = z.infer<typeof heldFile>;

/** A variable in the name that narrows it: to one target, or to calls that turn a safeguard off. */
const heldVariable = z.object({
  name: z.string(),
  target: z.string().optional(),
  override: z.string().optional(),
});
export type HeldVariable = z.infer<typeof heldVariable>;

const heldCommand = z.object({
  text: z.string(),
  /** Absent for a script, which is known by its file alone. */
  name: z.string().optional(),
  /** Its other names: those behind a link, and programs that run the same tasks. */
  aliases: texts.optional(),
  file: heldFile.optional(),
  /** Its file is several programs, told apart by the name that they are called by. */
  multiCall: z.boolean().optional(),
  /** What its grammar made of it. An attempt must be one of these. */
  actions: z.array(actionSchema).optional(),
  /** For a push: the git folders of the remotes on this machine that it may go to. */
  remoteFolders: texts.optional(),
  /** The `source` of the user's grammar that made `actions`, which outlasts changes to its file. */
  grammar: z.string().optional(),
  /** The words that an attempt must have under the general rule. */
  words: texts,
  /** For each word that names a file, that file. */
  wordPaths: textByName.optional(),
  /** The host or container, when the command was to run there. */
  on: z.string().optional(),
  /** Other spellings of its words. */
  spellings: textByName.optional(),
  variables: z.array(heldVariable).optional(),
  /** Options that a host's rule singles out, and that `actions` or `words` do not tell from the plain command. */
  options: texts.optional(),
  /** It is held only below this wrapper. */
  under: z.string().optional(),
  /** It is held only when this program runs its output. */
  into: z.string().optional(),
  /** Which of the hold's `steps` it comes from, counted from 1. */
  step: z.number().optional(),
  /** Releases 0.2 and 0.3 marked the commands of their own reading so. Only reread.ts looks at it. */
  byConvention: z.boolean().optional(),
});
export type HeldCommand = z.infer<typeof heldCommand>;

/** The commands that a pattern matches, whatever they do. */
const heldLine = z.object({
  text: z.string(),
  /** Regular expressions that must match one after the other. */
  parts: texts,
  /** The `parts` of each exception. */
  except: z.array(texts).optional(),
  /** Whether it is matched against a line as it was written, and not against one command's words. */
  asWritten: z.boolean().optional(),
  /** Whether it is matched against `{"command":"…"}`. */
  inJson: z.boolean().optional(),
  program: z.string().optional(),
  /** Without `program`: a text that each match has in its program's name or in an argument. */
  clue: z.string().optional(),
  /** The text before its first star, when no held command stands beside it to judge unknown words. */
  lead: z.string().optional(),
});
export type HeldLine = z.infer<typeof heldLine>;

const place = z.object({ path: z.string(), glob: z.string().optional(), step: z.number().optional() });

const heldPath = z.discriminatedUnion('kind', [
  /** No change at or below `path`; with `glob`, only where that matches the rest of the path. */
  place.extend({
    kind: z.literal('change'),
    /** Set for a folder around an excepted worktree. It is too big to be searched for other names of a file. */
    isFence: z.boolean().optional(),
  }),
  /** No reading, renaming or linking of the same paths. */
  place.extend({ kind: z.literal('read') }),
  /** What a held command would write. */
  place.extend({ kind: z.literal('content') }),
  place.extend({ kind: z.literal('mode'), deep: z.boolean() }),
  /** What a held command would delete or move. When `names` is not all of it, birth times tell the rest. */
  place.extend({
    kind: z.literal('removal'),
    names: texts,
    bornBeforeMs: z.number().optional(),
    /** A folder in it whose contents are left free. */
    spares: z.string().optional(),
    /** For a `glob`, which stands in the place of `names`: whether what is below a match counts too. */
    deep: z.boolean().optional(),
  }),
]);
export type HeldPath = z.infer<typeof heldPath>;

const heldHost = z.object({
  host: z.string(),
  port: z.number().optional(),
  /** Only this database is held there. `client` is the family of the programs that reach it. */
  database: z.object({ client: z.enum(['psql', 'mysql']), name: z.string() }).optional(),
});
export type HeldHost = z.infer<typeof heldHost>;

const exceptedPath = place.omit({ step: true });
export type ExceptedPath = z.infer<typeof exceptedPath>;

/** What one hold leaves free. A host here may also be `*.NAME`, for the names below it. */
const exceptions = z.object({ commands: z.array(heldCommand), paths: z.array(exceptedPath), hosts: z.array(heldHost) });
export type Exceptions = z.infer<typeof exceptions>;

const heldThings = z.object({
  commands: z.array(heldCommand),
  paths: z.array(heldPath),
  hosts: z.array(heldHost),
  tools: texts,
  lines: z.array(heldLine).optional(),
  exceptions: exceptions.optional(),
});
export type HeldThings = z.infer<typeof heldThings>;

/** All that enforcing a hold depends on. */
const enforced = heldThings.extend({ holdsFiles: z.boolean(), hostnames: texts });

export interface StoredHold extends CompiledHold, HeldThings {}

export type WithHold<T> = T & { holdId: string; exceptions?: Exceptions };

/** Kinds of target and fields of an action, each with the name that it has in the journal. */
const JOURNAL_NAMES = [
  ['unknown word', 'hidden'],
  ['unknown fact', 'unsure'],
  ['unknownVerb', 'hiddenVerb'],
  ['unknownOption', 'hiddenOption'],
] as const;
const TO_JOURNAL = new Map<string, string>(JOURNAL_NAMES);
const FROM_JOURNAL = new Map<string, string>(JOURNAL_NAMES.map(([name, stored]) => [stored, name]));

function renamed(hold: StoredHold, names: Map<string, string>): StoredHold {
  const rename = (name: string): string => names.get(name) ?? name;
  const inAction = (action: Action): Action => {
    const fields = Object.entries(action).map(([field, value]) => [rename(field), value]);
    const roles = Object.entries(action.targets).map(([role, targets]) => [
      role,
      targets.map((target) => ({ ...target, kind: rename(target.kind) })),
    ]);
    return { ...Object.fromEntries(fields), targets: Object.fromEntries(roles) };
  };
  const commands = hold.commands.map((each) =>
    each.actions ? { ...each, actions: each.actions.map(inAction) } : each,
  );
  return { ...hold, commands };
}

/** The hold as a replay of the journal gives it. Its actions can be compared only after `readStoredHold`. */
export function asStored(hold: StoredHold): StoredHold {
  return JSON.parse(JSON.stringify(renamed(hold, TO_JOURNAL)));
}

/** A hold is bound again whenever another is placed or released, and is read only the first time. */
const alreadyRead = new WeakMap<CompiledHold, StoredHold>();

function validated(id: string, compiled: CompiledHold): StoredHold {
  if (![1, 2, STORED_VERSION].includes(compiled.v))
    throw new HoldError(`hold ${id} has format ${compiled.v}, which this release cannot read; upgrade agency-hold`);
  try {
    return { ...compiled, ...enforced.parse(renamed(compiled as StoredHold, FROM_JOURNAL)) };
  } catch (error) {
    const part = error instanceof z.ZodError ? error.issues[0]?.path.join('.') : 'commands';
    throw new HoldError(`hold ${id} is stored with unreadable ${part}; a person can release it and place it again`);
  }
}

/** Throws for a hold that cannot be read, which must never pass for no hold. */
export function readStoredHold(id: string, compiled: CompiledHold): StoredHold {
  const hold = alreadyRead.get(compiled) ?? validated(id, compiled);
  alreadyRead.set(compiled, hold);
  return hold;
}

/** A host or container as `on` has it. */
export function placeName(target: string | undefined): string | undefined {
  return target
    ?.replace(/^\w+:\/\/(.*?)(?::\d+)?\/?$/, '$1')
    .replace(/^.*@/, '')
    .toLowerCase();
}
