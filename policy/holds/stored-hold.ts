// What the journal keeps of a hold. Later releases read these records: add optional fields, or raise the version.

import type { CompiledHold } from '../../model/hold.ts';
import type { Action } from '../grammar/action.ts';
import type { Spellings } from '../grammar/spellings.ts';

export const STORED_VERSION = 2;

export class HoldError extends Error {
  override readonly name = 'HoldError';
}

/** The file behind a held program or script, as it was when the hold was placed. */
export interface HeldFile {
  /** Free of links. */
  path: string;
  /** The name that it was given by, when that was a link. */
  entry?: string;
  /** Device, inode and birth time, which a rename keeps. */
  identity?: string;
  size?: number;
  digest?: string;
  /** For a script: a digest of its code without comments. */
  essence?: string;
  /** For a script: a digest of each line of its code. */
  lines?: string[];
  /** For a script: its place in the project, which finds it in the other worktrees. */
  inProject?: { path: string; gitFolder: string };
}

export interface HeldCommand {
  text: string;
  /** Absent for a script, which is known by its file alone. */
  name?: string;
  /** Its other names: those behind a link, and programs that run the same tasks. */
  aliases?: string[];
  file?: HeldFile;
  /** Its file is several programs, told apart by the name that they are called by. */
  multiCall?: boolean;
  /** What its grammar made of it. An attempt must be one of these. */
  actions?: Action[];
  /** The `source` of the user's grammar that made `actions`, which outlasts changes to its file. */
  grammar?: string;
  /** The words that an attempt must have under the general rule. */
  words: string[];
  /** For each word that names a file, that file. */
  wordPaths?: Record<string, string>;
  /** The host or container, when the command was to run there. */
  on?: string;
  /** Other spellings of its words. */
  spellings?: Spellings;
  variables?: HeldVariable[];
  /** Options that a host's rule singles out, and that `actions` or `words` do not tell from the plain command. */
  options?: string[];
  /** It is held only below this wrapper. */
  under?: string;
  /** It is held only when this program runs its output. */
  into?: string;
  /** Which of the hold's `steps` it comes from, counted from 1. */
  step?: number;
}

/** The commands that a pattern matches, whatever they do. */
export interface HeldLine {
  text: string;
  /** Regular expressions that must match one after the other. */
  parts: string[];
  /** The `parts` of each exception. */
  except?: string[][];
  /** Whether it is matched against a line as it was written, and not against one command's words. */
  asWritten?: boolean;
  /** Whether it is matched against `{"command":"…"}`. */
  inJson?: boolean;
  program?: string;
  /** Without `program`: a text that each match has in its program's name or in an argument. */
  clue?: string;
  /** The text before its first star, when no held command stands beside it to judge unknown words. */
  lead?: string;
}

/** A variable in the name that narrows it: to one target, or to calls that turn a safeguard off. */
export interface HeldVariable {
  name: string;
  target?: string;
  override?: string;
}

export type HeldPath = {
  step?: number;
} /** No change at or below `path`; with `glob`, only where that matches the rest of the path. */ & (
  | { kind: 'change'; path: string; glob?: string }
  /** What a held command would write. */
  | { kind: 'content'; path: string; glob?: string }
  | { kind: 'mode'; path: string; glob?: string; deep: boolean }
  /** What a held command would delete or move. When `names` is not all of it, birth times tell the rest. */
  | {
      kind: 'removal';
      path: string;
      names: string[];
      bornBeforeMs?: number;
      /** A folder in it whose contents are left free. */
      spares?: string;
      /** In the place of `names`. With `deep`, what is below a match counts too. */
      glob?: string;
      deep?: boolean;
    }
);

export interface HeldHost {
  host: string;
  port?: number;
}

export interface HeldThings {
  commands: HeldCommand[];
  paths: HeldPath[];
  hosts: HeldHost[];
  tools: string[];
  lines?: HeldLine[];
}

export interface StoredHold extends CompiledHold, HeldThings {}

export type WithHold<T> = T & { holdId: string };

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

/** A hold that cannot be read must never pass for no hold. */
export function readStoredHold(id: string, compiled: CompiledHold): StoredHold {
  if (compiled.v === 1 || compiled.v === STORED_VERSION) return renamed(compiled as StoredHold, FROM_JOURNAL);
  throw new HoldError(`hold ${id} has format ${compiled.v}, which this release cannot read; upgrade agency-hold`);
}

/** A host or container as `on` has it. */
export function placeName(target: string | undefined): string | undefined {
  return target
    ?.replace(/^\w+:\/\/(.*?)(?::\d+)?\/?$/, '$1')
    .replace(/^.*@/, '')
    .toLowerCase();
}
