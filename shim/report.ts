// What `run` tells the person at the start and at the end.

import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceView, RunSummary } from '../client/views.ts';
import { moveDid, processName } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { count, shortened } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { orElse } from '../platform/system/facts.ts';
import { quoted } from '../ui/notices.ts';
import { runSummaryLines } from '../ui/run-summary.ts';
import { say } from '../ui/say.ts';
import type { Ending } from './agent.ts';
import type { Finished, ReadyInstance } from './launch.ts';

const LISTED_LEFTOVERS = 10;
const SUMMARY_ITEMS = 5;
const COMMAND_LENGTH = 100;

/** True once for each project, at a run that a person attends. A folder of that project's name remembers it. */
function isFirstMention(home: string, { project, unattended }: InstanceView): boolean {
  const mark = join(home, 'init-mentioned', hash('sha256', project).slice(0, 16));
  return !unattended && orElse(false, () => mkdirSync(mark, { recursive: true, mode: 0o700 }) !== undefined);
}

/** A plain run of an unknown program under the whole gate starts in silence. */
export function reportStart(
  { home, launch: { instance, holds }, backend, prepared: { enforced: given }, warnings }: ReadyInstance,
  atTerminal: boolean,
): void {
  if (atTerminal || instance.host || !instance.effects) {
    const held = holds.length > 0 ? count(holds.length, 'hold') : 'no holds';
    const host = given.length > 0 ? `; ${instance.host} has ${given.join(', ')}` : '';
    const hint = holds.length === 0 && isFirstMention(home, instance) ? '; `agency-hold init` proposes holds' : '';
    say(`${shortId(instance.id)}: ${backend.describe(instance.effects)}; ${held}${host}${hint}`);
  }
  for (const warning of warnings) say(warning);
}

function listLeftovers({ id, leftovers, endedBy }: InstanceView): void {
  if (leftovers.length === 0) return;
  const lines = leftovers
    .slice(0, LISTED_LEFTOVERS)
    .map((each) => plainLine(shortened(processName(each), COMMAND_LENGTH)));
  if (leftovers.length > lines.length) lines.push(`and more: \`agency-hold show ${shortId(id)}\``);
  const processes = leftovers.length === 1 ? '1 process' : `${leftovers.length} processes`;
  say([`ended ${processes}${endedBy ? '' : ' that the agent left running'}:`, ...lines].join('\n'));
}

/** `told` is the move that the closing line is about. */
function summarize(instance: InstanceView, summary: RunSummary, told: string | undefined): void {
  const openMoves = summary.openMoves.filter(({ id }) => id !== told);
  const lines = runSummaryLines(instance, { ...summary, openMoves }, SUMMARY_ITEMS);
  const id = shortId(instance.id);
  const more = instance.endedBy ? '' : ` (\`agency-hold show ${id}\` has all of it)`;
  if (lines.length > 0) say([`what run ${id} did${more}:`, ...lines].join('\n'));
}

export function reportEnd(ending: Ending, finished: Finished): void {
  if (ending.failure) say(ending.failure);
  if ('error' in finished) {
    if (ending.fault) say(`${ending.fault}, and the agent's processes may still run; check with \`ps\``);
    say(`the end of this run is not recorded: ${finished.error}`);
    return;
  }
  const { instance, move, summary, warnings = [] } = finished;
  for (const warning of warnings) say(warning);
  const record = `\`agency-hold show ${shortId(instance.id)}\` has the record`;
  if (ending.fault) say(`${ending.fault}, so the agent was ended rather than left unsupervised; ${record}`);
  const isCutShort = !ending.fault && instance.endedBy !== undefined && instance.endedBy !== 'fault';
  if (summary) summarize(instance, summary, isCutShort && instance.endedBy !== 'stop' ? move?.id : undefined);
  else listLeftovers(instance);
  if (!isCutShort) return;
  const why = move ? `the agent ${moveDid(move)}${move.text ? `: ${quoted(move.text)}` : ''}` : 'a move ended the work';
  say(
    instance.endedBy === 'stop'
      ? `a person stopped this run; ${record}`
      : `${why}; the run has ended (${instance.endedBy}), and ${record}`,
  );
}
