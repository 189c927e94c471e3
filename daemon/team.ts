// All that the rest of the daemon knows of teams. A lone machine is a team of one, and `sync/` takes its place when a
// hub is first used.

import type { HubResults, HubView } from '../client/hub-requests.ts';
import type { Params } from '../client/protocol.ts';
import type { Author, PlacedHold } from '../model/records.ts';
import type { Hold, Move } from '../model/state.ts';
import type { WorkingTree } from './project.ts';

/** The part of a request's context that `sync/` uses. */
export interface Requester {
  /** Throws unless the caller is one. */
  person(): Author;
  place(cwd: string): WorkingTree;
  readingPlace(cwd: string): WorkingTree;
  onHangup(cleanUp: () => void): void;
}

export interface Target {
  cwd: string;
  id?: string;
}

export interface TeamChoice {
  action: 'answer' | 'once' | 'release' | 'uphold' | 'resume' | 'unlock' | 'stop';
  text?: string;
  /** The number of the option that an answer picked. */
  option?: number;
  forMs?: number;
  step?: number;
  /** For a pass: the instance that is to have it, where the hub is not to choose. */
  instance?: string;
  /** For a stop: the task is left waiting if another machine has an instance of it. */
  sparesOthers?: boolean;
}

/** `warnings` say how far something has come in the team, and are ready to print. */
export interface Team {
  /** Whether ending the daemon would lose a sign-in, or strand events. */
  readonly isBusy: boolean;
  /** Joins the project if it is due to, and takes in what the hubs have. `secret` is a runner's. */
  prepare(
    call: Requester,
    cwd: string | undefined,
    secret: string | undefined,
    env?: Record<string, string>,
  ): Promise<void>;
  /** Before a verdict. Warns of the team's holds that this machine lacks, or throws if it may then call nothing clear. */
  vouchFor(project: string): string[];
  /** For new holds, or a move: waits briefly for the machines that are online, and gives warnings. */
  announce(project: string, holds: PlacedHold[], move?: Move): Promise<string[]>;
  /** For a hold that was replaced here. With a sign-in, the team's is released too. Gives warnings. */
  replace(old: Hold, holds: PlacedHold[]): Promise<string[]>;
  /** A person's choice. What is done for the team is journaled when this returns; `left` is for this machine alone. */
  submit<Thing extends Hold | Move>(
    things: Thing[],
    choice: TeamChoice,
  ): Promise<{ left: Thing[]; warnings: string[] }>;
  /** Whether it was let go here alone, and a person who is signed in can still do that for the team. */
  awaitsChoice(thing: Hold | Move): boolean;
  /** All for which that is so, oldest first. */
  awaitingChoice(): { holds: Hold[]; moves: Move[] };
  /** What an uphold of these holds would end on other machines: a release, or an attempt that waits. */
  atStake(holds: Hold[]): Promise<'released' | 'blocked' | 'unknown' | undefined>;
  /** Undefined when the target is no other machine's business. */
  pause(call: Requester, target: Target, text?: string): Promise<{ move: Move; warnings: string[] } | undefined>;
  stop(call: Requester, target: Target): Promise<string[] | undefined>;
  /** Sends what is queued. Gives a warning if a hold or move stays. */
  flush(project: string): Promise<string[]>;
  /** All that is amiss between the project and a hub, or between any project and one. */
  problems(project?: string): string[];
  /** Of every project, unless one is given. */
  views(project?: string): HubView[];
}

export type HubOps = {
  [O in keyof HubResults]: (params: Params<O>, call: Requester) => HubResults[O] | Promise<HubResults[O]>;
};

export const UNTAKEN_PASS =
  'its one pass is for the whole team and must be taken at the hub, which is out of reach; `agency-hold hub status` says why';

export const LONE_MACHINE: Team = {
  isBusy: false,
  prepare: async () => {},
  vouchFor: () => [],
  announce: async () => [],
  replace: async () => [],
  submit: async (left) => ({ left, warnings: [] }),
  awaitsChoice: () => false,
  awaitingChoice: () => ({ holds: [], moves: [] }),
  atStake: async () => undefined,
  pause: async () => undefined,
  stop: async () => undefined,
  flush: async () => [],
  problems: () => [],
  views: () => [],
};
