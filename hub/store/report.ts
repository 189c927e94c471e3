// A team's report, from the row that each run's end carries.
import { sql } from 'kysely';
import { machineEvent } from '../../client/hub/events.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import { isPersonal } from '../../model/move-rules.ts';
import { HoldTally } from '../../platform/pure/report/overview.ts';
import type { RunRow } from '../../platform/pure/report/row.ts';
import { type Report, Tally } from '../../platform/pure/report/tally.ts';
import { inMs } from '../times.ts';
import { eventPages, overviewOf } from './overview.ts';
import { rowsWhere } from './project.ts';
import { prunedBefore, readable } from './prune.ts';
import type { Db } from './tables.ts';

const DAY_MS = 86_400_000;

/**
 * A run's row is made when the run ends, and counts the answers up to then. The hub may know of more: a person can
 * answer much later, and a stop resolves its move only after the run has ended.
 */
async function addLateAnswers(db: Db, projects: string[], rows: RunRow[]): Promise<void> {
  const waiting = rows.filter(({ counts }) => counts['answers.waiting']);
  if (waiting.length === 0) return;
  const isTheirs = sql`project = any(${projects}) and instance = any(${waiting.map(({ instance }) => instance)})`;
  const waits = new Map(waiting.map(({ project, instance }) => [`${project} ${instance}`, [] as number[]]));
  for (const move of await rowsWhere(db, 'moves', isTheirs, 'changed')) {
    const answer = move.resolution ?? move.claim;
    if (!answer || move.by.kind !== 'agent' || isPersonal(move)) continue;
    const seconds = Math.max(0, Date.parse(answer.at) - Date.parse(move.at)) / 1000;
    waits.get(`${move.project} ${move.instance}`)?.push(seconds);
  }
  for (const { project, instance, counts, answerSeconds } of waiting) {
    const { 'answers.answered': answered = 0, 'answers.waiting': open = 0 } = counts;
    const late = waits.get(`${project} ${instance}`)?.slice(answered, answered + open) ?? [];
    counts['answers.waiting'] = open - late.length;
    counts['answers.answered'] = answered + late.length;
    answerSeconds.push(...late);
  }
}

export async function reportOf(
  db: Db,
  projects: string[],
  { by, days }: RouteParams<'GET /v1/report'>,
): Promise<Report> {
  const tally = new Tally(by);
  const since = inMs(-days * DAY_MS);
  const holds = new HoldTally();
  let withoutRow = 0;
  for await (const events of eventPages(db, projects, since, ['end'])) {
    const rows: RunRow[] = [];
    for (const { body } of events) {
      const { fact, project, at } = machineEvent.safeParse(JSON.parse(body)).data ?? {};
      if (fact?.kind !== 'end' || !fact.run) withoutRow++;
      else rows.push({ ...fact.run, instance: fact.instance, project, endedAt: at });
    }
    await addLateAnswers(db, projects, rows);
    for (const row of rows) {
      tally.add(row);
      for (const [hold, yeses] of Object.entries(row.allowed ?? {})) holds.allow(hold, yeses);
    }
  }
  const pruned = [...(await prunedBefore(db, projects))].filter(([, before]) => before > since);
  const measures = tally.report([
    ...pruned.map(
      ([project, before]) =>
        `The history of ${project} before ${readable(before)} was pruned. Runs and attempts from before then count only if they concern something that was still open.`,
    ),
    "A run's measures, and its asks' answers, are counted once it has ended and its machine has told the hub.",
    "A weaker arm's moves stay on their machine, so an answer after the end of that run is not seen.",
    ...(withoutRow > 0 ? [`Runs whose machine sent no counts (${withoutRow}) are left out.`] : []),
  ]);
  return { overview: await overviewOf(db, projects, since, holds), ...measures };
}
