// A hold as it is named, and as one machine has read that name.
import type { ExceptionKind, HoldKind } from './kinds.ts';

/** What one hold leaves free. It never weakens another hold. */
export interface HoldException {
  kind: ExceptionKind;
  value: string;
}

/** A hold as its author gave it. */
export interface HoldSpec {
  kind: HoldKind;
  value: string;
  except?: HoldException[];
  /** An attempt waits for a person, instead of being refused at once. */
  ask?: boolean;
}

/** A hold resolved against the world when it was placed. It is journaled, so it is plain JSON with a version. */
export interface CompiledHold {
  v: number;
  /** One line for each thing that is held, inferred effects included. */
  summary: string[];
  /** Whether it needs the file traps. */
  holdsFiles: boolean;
  /** Names whose addresses must be looked up for it. */
  hostnames: string[];
  /** The text of each held step of a line that has several. */
  steps?: string[];
  /** What the name was read as, when that is not how it was given. */
  readAs?: HoldSpec[];
  /** A command that it was seen to stop, and a near one that it was seen to leave free. */
  examples?: { stops?: string; allows?: string };
  /** Present when nothing here could match it as it was placed. */
  dormancy?: Dormancy;
}

export interface Dormancy {
  /** What is missing, in words. */
  why: string;
  /** Names from the project that its author may have meant. */
  suggestions: HoldSpec[];
  /** It wakes when one of these paths exists, and has that text. */
  awaits: { path: string; has?: string }[];
}
