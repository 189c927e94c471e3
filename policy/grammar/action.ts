import * as z from 'zod';
import type { Stdin, Word } from '../../parser/types.ts';
import type { Environment, ProcessReader, World } from '../types.ts';

/** One command as a grammar sees it. Globs are already expanded where the world allows. */
export interface ProgramCall {
  program: string;
  args: Word[];
  cwd: string | undefined;
  env: Environment;
  /** Variables that the text sets to something unknown. */
  unknownEnv: string[];
  stdin: Stdin;
  /** For a hold: the variables that its own text sets. The rest of `env` does not narrow it. */
  namedEnv?: string[];
  /** For a hold: whether its own text chose `cwd`, with `cd`. */
  namedCwd?: boolean;
}

export function emptyCall(): ProgramCall {
  return { program: '', args: [], cwd: undefined, env: {}, unknownEnv: [], stdin: { from: 'inherited' } };
}

const texts = z.array(z.string());
const glob = z.boolean().optional();

/** With `glob`, the value is a pattern. */
const target = z.discriminatedUnion('kind', [
  /** With `deep`, it stands for every name below it too, as `s3://bucket` does for `s3://bucket/key`. */
  z.object({ kind: z.literal('name'), value: z.string(), deep: z.boolean().optional(), glob }),
  /** Absolute. With `deep`, it stands for everything below it too. */
  z.object({ kind: z.literal('path'), value: z.string(), deep: z.boolean(), glob }),
  /** Every possible value, as with `--all`. */
  z.object({ kind: z.literal('every') }),
  /** The text does not show it, as with a variable. */
  z.object({ kind: z.literal('unknown word'), source: z.string(), prefix: z.string(), suffix: z.string() }),
  /** The words are known, but the world does not tell what they mean. */
  z.object({ kind: z.literal('unknown fact'), why: z.string() }),
]);
export type Target = z.infer<typeof target>;

/** What a command does, apart from how it was spelled. Plain JSON: held actions are journaled. */
export const actionSchema = z.object({
  /** Programs that do the same things share a family: npm, pnpm and yarn, or terraform and tofu. */
  family: z.string(),
  /** For example `push` or `compose down`. A held verb covers the longer ones that start with its words. */
  verb: z.string(),
  /** By role, such as `remote` or `namespace`. A role that the hold leaves out covers every value. */
  targets: z.record(z.string(), z.array(target)),
  /** For example `force`. An attempt needs all of the hold's and may have more. */
  qualifiers: texts,
  /** For an attempt: the options that it was given, by their names in the table. Each meets a held qualifier too. */
  options: texts.optional(),
  /** Whether it changes nothing: a dry run, `--help`. Only a hold that is itself inert covers it. */
  inert: z.boolean(),
  /** The action in words. */
  summary: z.string(),
  /** An unknown word, as written, that stands where `verb` may go on. */
  unknownVerb: z.string().optional(),
  /** An unknown word, as written, that may be any option: it may supply a qualifier or a role that is missing. */
  unknownOption: z.string().optional(),
  /** Whether the program takes the start of a long option for the whole. */
  abbreviates: z.boolean().optional(),
  /** Whether `verb` may be a longer command's name cut short, as `acc:p` is for `accounts:purge`. */
  mayBeShort: z.boolean().optional(),
  /** Whether it drops or empties the project's existing tables. */
  losesTables: z.boolean().optional(),
  /** For a message: it concerns only what its instance made while these holds were open, so they do not cover it. */
  madeUnder: texts.optional(),
  /** It is this action only if this is true, which the grammar cannot tell. */
  assumes: z.string().optional(),
  /** Only a hold that names this role can cover it. */
  onlyForRole: z.string().optional(),
});
export type Action = z.infer<typeof actionSchema>;

/** What a command plainly does to files. `path` is absolute. */
export interface PlainEffect {
  kind: 'delete' | 'write' | 'move' | 'mode';
  path: string;
  deep: boolean;
  /** Whether a write replaces a link at the path, and not what the link leads to. */
  replacesLink?: boolean;
}

/** Something that a command runs in its turn: a package script, an alias, the program behind `npx`. */
export type Delegation = { label: string; cwd: string | undefined; file?: string; path: 'main' | 'branch' } & (
  | { text: string }
  | { argv: Word[] }
);

export interface Reading {
  actions: Action[];
  effects: PlainEffect[];
  /** What it may do at or below each path, where its words do not tell to which files. The gate sees each change. */
  possibleEffects?: PlainEffect[];
  delegations: Delegation[];
  /** Where the command connects, when its words say so. */
  connections: { host: string; port: number }[];
  /** For a command that must not be stopped halfway: how the paths start that it may change, and why no more is known. */
  unknownEffects?: { below: string; why: string };
  /** Whether it is a push that changes nothing if it is rejected. No other failure is known to have done nothing. */
  retriable?: boolean;
  /** Whether it runs the project's own code, which may heed any variable. */
  runsProjectCode?: boolean;
}

export interface Grammar {
  name: string;
  programs: string[];
  family: string;
  /** For a user's grammar: all that `restoreGrammar` needs to make it again. */
  source?: string;
  /** Undefined leaves the call to the general rule. A hold leaves out what its author did not name. */
  read(call: ProgramCall, world: World, purpose: 'hold' | 'attempt'): Reading | undefined;
  /** For a program whose commands depend on the earlier ones of their line. Whoever reads a line uses it for `read`. */
  openSession?(world: World, minded?: Minded): GrammarSession;
  /** Whether one stopped only at a held file would leave its work half done, so that its effects must be known first. */
  mustNotStopHalfway?: boolean;
  /** Whether a call that starts with this word has no effects and is none of the actions, whatever words follow. */
  isUnminded?(first: string, actions: readonly Action[]): boolean;
  /** The URLs or `HOST:PATH` addresses that a call connects to. */
  remotes?(call: ProgramCall, world: World): string[];
  /** The ways to name a hold in words, such as `never push to main`. */
  phrases?: {
    /** The command that the text means. Any other text stays as it is. */
    asCommand(text: string): string;
    /** Whether a command's last words are a phrase that `read` understands, and so not prose. */
    endsInOne(words: string[]): boolean;
  };
  examples: Example[];
  processes?: ProcessReader;
}

/** What the holds mind, so that a session asks the world nothing else. */
export interface Minded {
  /** The held actions of the grammar's family. */
  actions: Action[];
  /** Whether actions are wanted although none is held, as for an explanation. */
  explains: boolean;
  /** Where files are held, and whether writing them is, or only deleting them. */
  roots: string[];
  writes: boolean;
}

/** Reads one line's calls of a program in their order. Each is read once, since reading it notes what it changes. */
export interface GrammarSession {
  read(call: ProgramCall, purpose: 'hold' | 'attempt', mayBeSkipped?: boolean): Reading;
  /** Another command of the line writes this file. */
  noteWritten(path: string): void;
  /** How long it has waited for the program's answers. */
  waitedMs(): number;
}

export interface Example {
  hold: string;
  matches: string[];
  differs: string[];
  unknownWord?: string[];
  unknownFact?: string[];
  /** What a user's file calls those two lists. */
  hidden?: string[];
  unsure?: string[];
}

/**
 * With an `unknown word` the text does not show whether the two are the same: that is doubt, which an exec may resolve.
 * With an `unknown fact` the world does not tell, and no later layer will: that is held, and says why.
 */
export interface Comparison {
  result: 'same' | 'different' | 'unknown word' | 'unknown fact';
  why: string;
}
