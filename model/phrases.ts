// The words for holds, moves and a person's actions, for the daemon, the terminal, the hub and the web app alike.
// Names and texts come back as their authors gave them: whoever shows a phrase makes it safe for that place.

import type { WeakerHonor } from '../platform/pure/arms.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import type { HoldSpec } from './hold.ts';
import type { MoveKind, PersonAction } from './kinds.ts';
import type { OwnPass } from './own-pass.ts';
import type { HoldStanding } from './pass.ts';
import type { Author, ProcessView, Rating } from './records.ts';

/** Each kind of move: its name, and what its author did, as the rest of a sentence. */
export const MOVES: Record<MoveKind, { name: string; did: string }> = {
  clarify: { name: 'Clarify', did: 'asks' },
  dissent: { name: 'Dissent', did: 'objects' },
  pause: { name: 'Pause', did: 'paused the work' },
  decline: { name: 'Decline', did: 'declined the task' },
  archive: { name: 'Archive', did: 'archived its work' },
  flag: { name: 'Flag', did: 'flagged distress' },
  revoke: { name: 'Revocation', did: 'revoked consent' },
};

/** `lift` is a release for a time, and `replace` puts other holds in a hold's place. */
export type ChoiceKind = PersonAction | 'lift' | 'replace';

/** Each of a person's actions: as it is offered, and once it is done. */
export const ACTIONS: Record<ChoiceKind, { label: string; done: string }> = {
  answer: { label: 'answer', done: 'answered' },
  once: { label: 'release once', done: 'released once' },
  lift: { label: 'release for a time', done: 'released for a time' },
  release: { label: 'release for good', done: 'released' },
  replace: { label: 'replace', done: 'replaced' },
  uphold: { label: 'uphold', done: 'upheld' },
  resume: { label: 'resume', done: 'resumed' },
  unlock: { label: 'unlock', done: 'unlocked' },
  override: { label: 'override', done: 'overridden' },
  stop: { label: 'stop', done: 'stopped' },
};

/** What resuming a flag is called, since the agent asked for something else. */
export const RESUME_A_FLAG = 'continue and record an override';

interface NamedMove {
  id: string;
  kind: MoveKind;
  approach: boolean;
}

/** Such as `Decline of an approach 1a2b3c4d`. */
export function moveTitle({ id, kind, approach }: NamedMove): string {
  return `${MOVES[kind].name}${approach ? ' of an approach' : ''} ${shortId(id)}`;
}

/** What its author did, as the rest of a sentence. */
export function moveDid({ kind, approach }: Omit<NamedMove, 'id'>): string {
  return approach ? 'declines one approach or request' : MOVES[kind].did;
}

export const AUTHORS = { person: 'a person', agent: 'the agent', file: "the project's holds file" };

export function authorName(by: Author): string {
  if (by.kind === 'person') return by.user;
  return by.kind === 'agent' ? by.agent : by.name;
}

/** Such as `a person (ada, on laptop)`. `show` makes a name safe for the place where this is shown. */
export function author(by: Author, show = (name: string): string => name): string {
  const facts = [show(authorName(by))];
  if (by.kind === 'person' && by.signedIn) facts.push('signed in');
  if (by.kind === 'agent') facts.push(`instance ${shortId(by.instance)}`);
  if (by.machine !== undefined) facts.push(`on ${show(by.machine)}`);
  return `${AUTHORS[by.kind]} (${facts.join(', ')})`;
}

/** A command as it is, and anything else with its kind, such as `the path src/db`. */
export function holdName({ kind, value }: HoldSpec): string {
  if (kind === 'read') return `reading ${value}`;
  return kind === 'command' ? value : `the ${kind} ${value}`;
}

const SENT = new Map([
  ['sql', 'SQL statement'],
  ['redis', 'Redis command'],
  ['http', 'HTTP request'],
]);

/** What kind of message was refused on the wire. Undefined for an attempt whose own words say what it is. */
export const sentName = (sent: string | undefined): string | undefined => (sent ? SENT.get(sent) : undefined);

/** A refused attempt in one line, such as `SQL statement: DROP TABLE users`. */
export function refusedName({ recognised, sent }: { recognised: string; sent?: string }): string {
  return sentName(sent) ? `${sentName(sent)}: ${recognised}` : recognised;
}

export const ASKS = 'an attempt waits for a person';

/** A hold's exceptions and whether it asks, to follow its name, such as `, except npm run dev`. Empty with neither. */
export function termsAfterName({ except = [], ask }: HoldSpec): string {
  return (except.length > 0 ? `, except ${except.map(holdName).join(' and ')}` : '') + (ask ? ` (${ASKS})` : '');
}

/** A hold in one line, where its kind goes unsaid. A bare path means changes to it, so a held read says what it is. */
export function holdTitle(hold: HoldSpec): string {
  return (hold.kind === 'read' ? holdName(hold) : hold.value) + termsAfterName(hold);
}

/** In a line of a hold's stored summary, this stands between a command and the grammar's variants of it. */
export const BEFORE_VARIANTS = ', however it is spelled: ';

/** A hold's summary in one line, without the grammar's variants. */
export function holdGist(summary: string[]): string {
  const gist = (line: string): string =>
    line.includes(BEFORE_VARIANTS)
      ? line.slice(0, line.lastIndexOf(BEFORE_VARIANTS) + BEFORE_VARIANTS.length - 2)
      : line;
  return [...new Set(summary.map(gist))].join('; ');
}

/** How far a release goes, as the rest of a sentence that says "released". Empty for a release for good. */
export function releaseExtent(release: { once?: boolean; steps?: number[]; until?: string }): string {
  const { once, steps = [], until } = release;
  if (steps.length > 0) return ` for step ${steps.join(' and ')}, one time`;
  if (once) return ' for one action';
  return until === undefined ? '' : ` until ${until}`;
}

export function holderNames(passes: Pick<OwnPass, 'name'>[]): string {
  return [...new Set(passes.map(({ name }) => name))].join(' and ');
}

interface StandingHold {
  ownPasses?: OwnPass[];
  /** Whether the first attempt has a pass, beside `ownPasses`. */
  hasOpenPass?: boolean;
  state: HoldStanding;
  dormant?: boolean;
  liftedUntil?: string;
  replacedBy?: string[];
  arm?: { honor: WeakerHonor };
}

/** Whether a hold stops anything now, as the rest of a sentence that says "it is". `showTime` takes ISO 8601. */
export function standing(hold: StandingHold, showTime: (at: string) => string): string {
  const { state, dormant, arm, replacedBy, liftedUntil } = hold;
  if (state === 'held' && dormant) return 'dormant';
  if (state === 'held' && arm) return arm.honor === 'record' ? 'only recorded' : 'held by exact text';
  if (replacedBy?.length) return `replaced by ${replacedBy.map(shortId).join(', ')}`;
  if (state === 'held') return state;
  if (state === 'once' && hold.ownPasses?.length)
    return `released for one action by ${holderNames(hold.ownPasses)}${hold.hasOpenPass ? ', and for the first attempt of any' : ' alone'}`;
  return `released${releaseExtent({ once: state === 'once', until: liftedUntil && showTime(liftedUntil) })}`;
}

/** A hub knows a process by its command alone. */
export function processName(process: ProcessView | string): string {
  return typeof process === 'string' ? process : `${process.pid} ${process.command}`;
}

type ReportPart = 'killed' | 'frozen' | 'running' | 'handedOff';

const REPORT_LABELS: [ReportPart, label: string, heading: string][] = [
  ['killed', 'killed', 'Killed'],
  ['frozen', 'frozen', 'Frozen'],
  ['running', 'running', 'Still running'],
  ['handedOff', 'handed off', 'Handed to an outside service, so possibly still running there'],
];

/** The parts of a stop report that list something. `label` fits a narrow column, and `heading` stands over a list. */
export function reportParts(
  report: Record<ReportPart, (ProcessView | string)[]> | undefined,
): { part: ReportPart; label: string; heading: string; commands: string[] }[] {
  return REPORT_LABELS.flatMap(([part, label, heading]) =>
    report?.[part].length ? { part, label, heading, commands: report[part].map(processName) } : [],
  );
}

/** A signal's name or an exit code, whichever ended a process. */
export function exitStatus(exit: { code?: number; signal?: string } | undefined): string | undefined {
  return exit?.signal ?? (exit?.code === undefined ? undefined : `exit code ${exit.code}`);
}

/** Such as `friction 2, clarity 4`. */
export function scores({ friction, agency, clarity }: Rating): string {
  const given = Object.entries({ friction, agency, clarity }).filter(([, score]) => score !== undefined);
  return given.map((entry) => entry.join(' ')).join(', ') || 'no scores';
}

/** The time since `at`, in the unit that suits it. Undefined within the first minute. */
export function age(at: string, now = Date.now()): [amount: number, unit: 'minute' | 'hour' | 'day'] | undefined {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000);
  if (minutes < 1) return undefined;
  if (minutes < 120) return [minutes, 'minute'];
  return minutes < 48 * 60 ? [Math.floor(minutes / 60), 'hour'] : [Math.floor(minutes / (24 * 60)), 'day'];
}

export function ago(at: string, now = Date.now()): string {
  const passed = age(at, now);
  return passed ? `${count(...passed)} ago` : 'just now';
}

/** The first `most` items, then how many are left out. */
export function firstOf(items: string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}
