// What the end of a run adds to the team's report: counts and names, and no text of the agent's.
import { LIMITS } from '../../client/hub/limits.ts';
import type { PortableRun } from '../../client/hub/report.ts';
import { Runs } from '../../client/report/runs.ts';
import type { RecordOf } from '../../model/records.ts';
import type { RunRow } from '../../platform/pure/report/row.ts';
import type { Ledger } from '../journal/ledger.ts';
import { hubIdOf } from './names.ts';
import type { Scrubber } from './portable.ts';

/** These can end a wait or wake a hold without naming the run. */
const OF_HOLDS = /"kind":"(hold|wake|release|uphold|resolve)"/;

export function portableRunOf(ledger: Ledger, end: RecordOf<'end'>, scrub: Scrubber): PortableRun | undefined {
  const rows: RunRow[] = [];
  const runs = new Runs({}, (row) => rows.push(row));
  const first = ledger.state.instances.get(end.instance)?.launch.seq ?? end.seq;
  const isWanted = (line: string): boolean => line.includes(end.instance) || OF_HOLDS.test(line);
  for (const record of ledger.recordsWhere(first, end.seq, isWanted)) runs.take(record);
  runs.finish();
  const row = rows.findLast(({ instance }) => instance === end.instance);
  if (!row) return undefined;
  const { host, offer, honor, counts, askSeconds } = row;
  const names = { task: scrub.line(row.task), label: scrub.line(row.label), model: scrub.line(row.model), host };
  const allowed = Object.entries(row.allowed ?? {}).flatMap(([id, count]) => {
    const hold = ledger.state.holds.get(id);
    return hold ? [[hubIdOf(hold), count] as const] : [];
  });
  const ofAsks = askSeconds && {
    askSeconds: askSeconds.slice(0, LIMITS.idsInRecord),
    allowed: Object.fromEntries(allowed),
  };
  return { ...names, ...ofAsks, offer, honor, counts, answerSeconds: row.answerSeconds.slice(0, LIMITS.idsInRecord) };
}
