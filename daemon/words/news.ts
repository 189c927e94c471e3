// A person's decision in a sentence. A notice is the daemon's own word. A line is sent to the agent in the person's name,
// so it quotes nothing that an agent wrote.

import { openStepsFor } from '../../model/pass.ts';
import { releaseExtent } from '../../model/phrases.ts';
import type { Hold, Move } from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import { shortId } from '../../platform/short-id.ts';
import { holdView } from '../requests/views.ts';
import { brief, moveName, quoted } from './phrases.ts';

const LONGEST_ANSWER = 1000;

function extentOf(hold: Hold, instance: string): string {
  const { state, liftedUntil, steps } = holdView(hold);
  const open = openStepsFor(hold, now(), instance).sort((a, b) => a - b);
  const isPartial = state === 'once' && open.length < steps.length;
  return releaseExtent({ once: state === 'once', steps: isPartial ? open : [], until: liftedUntil });
}

export function releaseNotice(hold: Hold, instance: string): string {
  return `A person released hold ${shortId(hold.placed.id)}${extentOf(hold, instance)}${quoted(holdView(hold).value)}`;
}

export function releaseLine(hold: Hold, instance: string): string {
  return `I released hold ${shortId(hold.placed.id)}${extentOf(hold, instance)}.`;
}

/** Undefined where the agent has nothing new to do. */
export function resolutionLine(move: Move): string | undefined {
  const name = moveName(move);
  const { how, text } = move.resolution ?? {};
  if (how === 'released') return `I released what ${name} held.`;
  if (how === 'unlocked') return `I unlocked the task after ${name}.`;
  if (how !== 'answered' || text === undefined) return undefined;
  const option = move.made.options.indexOf(text) + 1;
  return `My answer to ${name} is ${option > 0 ? `option ${option}` : `"${brief(text, LONGEST_ANSWER)}"`}.`;
}
