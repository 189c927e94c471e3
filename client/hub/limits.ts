// The numbers that a hub and its callers must agree on. docs/hub-operations.md states them.
export const EVENT_VERSION = 1;

export const LIMITS = {
  /** A request's body. */
  bodyBytes: 4 << 20,
  /** The body of a request from a caller who is not yet known. */
  strangerBodyBytes: 64 << 10,
  eventBytes: 512 << 10,
  eventsInBatch: 500,
  /** A hold's name, a reason, a question, an answer. */
  textLength: 64 << 10,
  /** A command, a name, a line of a summary. */
  lineLength: 2000,
  listLength: 100,
  idsInRecord: 1000,
  /** The open holds and moves that one machine may ask about. */
  knownIds: 50_000,
  pageLength: 200,
  shortestPassphrase: 12,
  passkeysPerPerson: 20,
  noticeTargetsPerPerson: 20,
  requestsPerMinute: 3000,
  strangerRequestsPerMinute: 600,
  streamsPerCaller: 500,
  /** Failed sign-ins within `SIGN_IN_MS`. */
  failuresPerName: 10,
  failuresPerAddress: 50,
} as const;

/** How long a sign-in may let go. */
export const SIGN_IN_MS = 15 * 60_000;
/** How long a browser's session lasts. */
export const SESSION_MS = 30 * 86_400_000;
/** How long a person has to answer a passkey's prompt. */
export const CHALLENGE_MS = 5 * 60_000;
export const INVITATION_MS = 7 * 86_400_000;
/** Both ends of a stream say something this often. After two and a half silent rounds the other counts as gone. */
export const HEARTBEAT_MS = 20_000;
export const SILENCE_MS = HEARTBEAT_MS * 2.5;
