import type { HoldView } from '../client/views.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortId } from '../platform/short-id.ts';
import { type Line, paint } from './output.ts';
import { ago, author, count, field, localTime, prose, spaced } from './words.ts';

function standing(hold: HoldView): string {
  if (hold.state === 'once') return 'released for one action';
  if (hold.state === 'lifted' && hold.liftedUntil) return `released until ${localTime(hold.liftedUntil)}`;
  return hold.state;
}

export function holdLines(hold: HoldView): Line[] {
  const { upheld, releasedElsewhere: elsewhere } = hold;
  const state = paint(hold.state === 'held' ? 'yellow' : 'green', standing(hold));
  return [
    `${paint('bold', `Hold ${shortId(hold.id)}`)}  ${state}`,
    ...prose(hold.kind, hold.value),
    ...field('holds', hold.summary.length === 1 && hold.summary[0] === hold.value ? [] : hold.summary),
    ...prose('reason', hold.reason),
    ...field('placed by', `${author(hold.by)}, ${ago(hold.at)}`),
    ...field('refused', hold.refusals > 0 ? count(hold.refusals, 'attempt') : undefined),
    ...prose('upheld', upheld && [localTime(upheld.at), upheld.text].filter(Boolean).join(': ')),
    ...field(
      'note',
      elsewhere && `the holds file says that ${elsewhere.by} released it; it binds here until a person releases it`,
    ),
  ];
}

export function holdList(holds: HoldView[]): Line[] {
  return holds.length === 0 ? ['Nothing is held in this project.'] : spaced(holds.map(holdLines));
}

/** What has just become of a hold, in a line. */
export function holdOutcome(hold: HoldView): Line {
  const outcome = hold.state === 'held' ? 'stays' : `is ${standing(hold)}`;
  return `Hold ${shortId(hold.id)} ${outcome}: ${plainLine(hold.value)}`;
}
