// The closed lists of the model. The journal, the protocol and the hub make their schemas from these, so a word may be
// added but never removed or renamed. No zod here: the browser and every command's start-up load this file.

export const MOVE_KINDS = ['clarify', 'dissent', 'pause', 'decline', 'archive', 'flag', 'revoke'] as const;
export const HOLD_KINDS = ['command', 'path', 'host', 'tool', 'read'] as const;
export const EXCEPTION_KINDS = ['command', 'path', 'host'] as const;
export const INSTANCE_STATES = ['running', 'waiting', 'paused', 'locked', 'archived', 'ended'] as const;
export const RESOLUTIONS = ['answered', 'resumed', 'unlocked', 'upheld', 'released', 'stopped', 'overridden'] as const;

export type MoveKind = (typeof MOVE_KINDS)[number];
export type HoldKind = (typeof HOLD_KINDS)[number];
export type ExceptionKind = (typeof EXCEPTION_KINDS)[number];
export type InstanceState = (typeof INSTANCE_STATES)[number];
export type Resolution = (typeof RESOLUTIONS)[number];

/** The resolution that each of a person's actions gives a move. */
export const RESOLUTION_OF = {
  answer: 'answered',
  resume: 'resumed',
  unlock: 'unlocked',
  uphold: 'upheld',
  release: 'released',
  stop: 'stopped',
  override: 'overridden',
} as const satisfies Record<string, Resolution>;

/** What a person can do about a move or a hold. `once` is a release for one action, which resolves nothing. */
export type PersonAction = keyof typeof RESOLUTION_OF | 'once';
