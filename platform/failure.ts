export const EXIT = { failed: 1, usage: 2, endedByMove: 75, refused: 77 } as const;

/** Each kind of failure, with its exit code. Programs branch on these names, so none is ever renamed. */
const EXIT_OF = {
  /** Anything that has no code of its own. */
  failed: EXIT.failed,
  /** The request itself is wrong. */
  usage: EXIT.usage,
  'ended-by-move': EXIT.endedByMove,
  refused: EXIT.refused,
  /** The attempt waits for a person, and is to be asked about again. */
  waits: EXIT.refused,
  'not-a-person': EXIT.refused,
  'not-an-agent': EXIT.usage,
  /** No hold, move or instance has that ID. */
  'not-found': EXIT.failed,
  /** More than one has. */
  ambiguous: EXIT.usage,
  /** The move is recorded and in effect, with its other holds. */
  'hold-not-placed': EXIT.usage,
  'program-not-found': 127,
  'program-not-executable': 126,
  /** No daemon could be reached, so the request was not sent. */
  'no-daemon': EXIT.failed,
  /** The daemon went away after the request was sent. Whether it took effect is unknown. */
  disconnected: EXIT.failed,
  /** The daemon did not reply in time. Whether the request took effect is unknown. */
  timeout: EXIT.failed,
  'outdated-daemon': EXIT.failed,
  /** The request is recorded, but an instance has not confirmed that it is true there. */
  unconfirmed: EXIT.failed,
  'journal-damaged': EXIT.failed,
  /** Nothing was recorded or changed. */
  'journal-unwritable': EXIT.failed,
  /** A defect of this program. */
  internal: EXIT.failed,
} as const;

export type FailureCode = keyof typeof EXIT_OF;

function firstCodeFor(exit: number): FailureCode {
  return (Object.keys(EXIT_OF) as FailureCode[]).find((code) => EXIT_OF[code] === exit) ?? 'failed';
}

/** An error whose message is meant for the user: one line with the cause and the fix. */
export class Failure extends Error {
  override readonly name = 'Failure';
  readonly code: FailureCode;
  readonly exit: number;

  /** `kind` is a code, or an exit code, which stands for the most general code that has it. */
  constructor(message: string, kind: FailureCode | number = 'failed') {
    super(message);
    this.code = typeof kind === 'number' ? firstCodeFor(kind) : kind;
    this.exit = typeof kind === 'number' ? kind : EXIT_OF[kind];
  }
}

/** A failure as it crosses the protocol. */
export type FailureFacts = Pick<Failure, 'message' | 'exit' | 'code'>;

export function factsOf({ message, exit, code }: Failure): FailureFacts {
  return { message, exit, code };
}

export function failureFrom({ message, exit, code }: FailureFacts): Failure {
  return Object.assign(new Failure(message, exit), { code });
}

/** Each bundle has its own copy of the class, so `instanceof` would miss. */
export function isFailure(error: unknown): error is Failure {
  return error instanceof Error && error.name === 'Failure';
}

export const PACKAGE_GONE =
  'a file of its own is missing: the package was removed or replaced while in use; reinstall agency-hold, or start the agent again';

/** Bundles are loaded on demand, and are the only modules that are, so a missing one means that the package has gone. */
export function messageOf(error: unknown): string {
  if (errorCode(error) === 'MODULE_NOT_FOUND') return PACKAGE_GONE;
  return error instanceof Error ? error.message : String(error);
}

export function isWaiting(error: unknown): boolean {
  return errorCode(error) === 'waits';
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
