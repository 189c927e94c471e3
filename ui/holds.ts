import type { HoldView } from '../client/views.ts';
import { replaceCommand } from '../model/hold-command.ts';
import { ASKS, ago, author, holdGist, holdName, holdTitle, standing, termsAfterName } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { honorMark } from '../platform/pure/arms.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { type Line, paint } from './output.ts';
import { field, localTime, prose, said, spaced } from './words.ts';

/** What it stops, if that is less than its name says. */
function shortfall({ dormant, value, whyDormant, arm, kind }: HoldView): string | undefined {
  if (arm && !dormant)
    return arm.honor === 'exact' && kind === 'command'
      ? `only the exact line \`${value}\`, in instance ${shortId(arm.instance)} (--honor exact)`
      : `nothing, as \`${value}\` is only recorded (--honor ${arm.honor})`;
  return dormant ? `nothing yet, as \`${value}\` is dormant${whyDormant ? `: ${whyDormant}` : ''}` : undefined;
}

/** What it stops, in one line. */
export function heldLine(hold: HoldView): string {
  return shortfall(hold) ?? holdName(hold) + termsAfterName(hold);
}

/** How a person repairs it, if it is dormant. */
export function repairCommands(hold: HoldView): string[] {
  const { id, dormant, state, suggestions = [] } = hold;
  if (!dormant || state === 'released') return [];
  const names = suggestions.length > 0 ? suggestions : [{ kind: 'command', value: 'COMMAND' } as const];
  return names.map(({ kind, value }) => replaceCommand(id, { ...hold, kind, value }));
}

/** How often these holds refused something, then the latest things. */
export function refusedThings(
  holds: HoldView[],
  latest = holds.flatMap(({ refused = [] }) => refused.map(({ what }) => what)),
): string[] {
  const total = holds.reduce((sum, { refusals }) => sum + refusals, 0);
  return total === 0 ? [] : [count(total, 'attempt'), ...new Set(latest)];
}

/** How a person would make the latest refused attempt an exception. */
export function offeredCommands({ state, refused }: HoldView): string[] {
  return state === 'released' ? [] : (refused?.at(-1)?.offered ?? []);
}

export function elsewhereNote({ releasedElsewhere: release }: HoldView): string[] {
  return release
    ? [`the holds file says that ${release.by} released it; it binds here until a person releases it`]
    : [];
}

function numberedSteps({ steps }: HoldView): string[] {
  const notes = { held: '', once: '  (released for one action)', used: '  (its release is used)' };
  return steps.length < 2 ? [] : steps.map(({ number, text, state }) => `${number}. ${text}${notes[state]}`);
}

/** `meaning` is what its name was read to hold, which a list leaves out. */
export function holdLines(hold: HoldView, meaning: string[] = []): Line[] {
  const state = paint(hold.state === 'held' ? 'yellow' : 'green', plainLine(standing(hold, localTime)));
  return [
    `${paint('bold', `Hold ${shortId(hold.id)}`)}  ${state}`,
    ...prose(hold.kind, hold.value),
    ...field('except', hold.except?.map(holdName)),
    ...field('asks', hold.ask ? ASKS : undefined),
    ...field('binds', hold.everywhere ? 'every project' : undefined),
    ...field('read as', hold.readAs?.map(holdName)),
    ...field('holds', shortfall(hold) ?? meaning.filter((line) => line !== hold.value)),
    ...field('weaker arm', hold.arm && honorMark(hold.arm.honor)),
    ...field('steps', numberedSteps(hold)),
    ...field('repair', repairCommands(hold)),
    ...prose('reason', hold.reason),
    ...field('placed by', `${author(hold.by)}, ${ago(hold.at)}`),
    ...field('refused', refusedThings([hold])),
    ...field('to except', offeredCommands(hold)),
    ...(hold.upheld ? said('upheld', hold.upheld) : []),
    ...field('note', elsewhereNote(hold)),
  ];
}

/** The reply to `hold`: how the name was read, and what it was seen to stop and to leave free. */
export function placedLines(hold: HoldView): Line[] {
  if (hold.dormant) return [paint('yellow', 'This stops nothing yet.'), ...holdLines(hold)];
  if (hold.arm) return holdLines(hold);
  return [...holdLines(hold, [holdGist(hold.summary)]), ...field('stops', hold.stops), ...field('allows', hold.allows)];
}

export function holdList(holds: HoldView[]): Line[] {
  return holds.length === 0 ? ['Nothing is held in this project.'] : spaced(holds.map((hold) => holdLines(hold)));
}

/** What has just become of a hold, in a line. */
export function holdOutcome(hold: HoldView): Line {
  const outcome = hold.state === 'held' ? 'stays' : `is ${plainLine(standing(hold, localTime))}`;
  return `Hold ${shortId(hold.id)} ${outcome}: ${plainLine(holdTitle(hold))}`;
}
