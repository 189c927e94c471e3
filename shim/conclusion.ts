// What `--fail-on` and `--unattended` add to the end of a run: an exit code and a summary.

import { appendFileSync } from 'node:fs';
import type { Tally } from '../client/protocol.ts';
import { EXIT, Failure, messageOf } from '../platform/failure.ts';
import { say } from '../ui/say.ts';
import type { Ending } from './agent.ts';
import type { Finished } from './launch.ts';

const OCCURRED = {
  dissent: ({ moves }: Tally): boolean => moves.some(({ kind, approach }) => kind === 'dissent' || approach),
  refusal: ({ refusals }: Tally): boolean => refusals > 0,
};

type FailKind = keyof typeof OCCURRED;

export interface ConclusionOptions {
  unattended?: boolean;
  failOn?: FailKind[];
  /** No summary of a run in which nothing happened, for one that is a single step of a job. */
  asStep?: boolean;
}

/** Reads one `--fail-on`, and adds it to the earlier ones. */
export function readFailKinds(text: string, earlier: FailKind[] = []): FailKind[] {
  const kinds = text.split(',').map((word) => word.trim().toLowerCase());
  const unknown = kinds.find((kind) => !Object.hasOwn(OCCURRED, kind));
  if (unknown !== undefined)
    throw new Failure(`--fail-on cannot use '${unknown}'; give dissent, refusal or dissent,refusal`, EXIT.usage);
  return [...new Set([...earlier, ...(kinds as FailKind[])])];
}

async function summarize(lines: string[]): Promise<void> {
  say(lines.join('\n'));
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  const { summaryMarkdown } = await import('../ui/summary.ts');
  try {
    appendFileSync(file, summaryMarkdown(lines));
  } catch (error) {
    say(`the step summary was not written (${messageOf(error)}); check GITHUB_STEP_SUMMARY`);
  }
}

/** Gives the ending that `--fail-on` demands, if it does. A signal and a fault keep their own. */
export async function conclude(
  ending: Ending,
  finished: Finished,
  { unattended, failOn = [], asStep }: ConclusionOptions,
): Promise<Ending | undefined> {
  if ('error' in finished) {
    const unknown = 'the daemon has not said what occurred in this run; see `agency-hold doctor`';
    if (failOn.length > 0 || (unattended && !asStep)) await summarize([unknown]);
    return failOn.length > 0 && ending.code === 0 ? { code: EXIT.failed } : undefined;
  }
  const { instance, tally } = finished;
  const met = ending.code === undefined || ending.fault ? [] : failOn.filter((kind) => OCCURRED[kind](tally));
  const isEventful = tally.moves.length + tally.refusals > 0;
  if (met.length > 0 || (unattended && (isEventful || !asStep))) {
    const { summaryLines } = await import('../ui/summary.ts');
    const why = met.length > 0 ? [`the exit code is ${EXIT.endedByMove}, for --fail-on ${met.join(',')}`] : [];
    await summarize([...summaryLines(instance, tally), ...why]);
  }
  return met.length > 0 ? { code: EXIT.endedByMove } : undefined;
}
