// What the end of a run adds to the team's report: counts and names, and no text of the agent's.
import { LIMITS } from '../../client/hub/limits.ts';
import type { PortableRun } from '../../client/hub/report.ts';
import { Runs } from '../../client/report/runs.ts';
import type { RecordOf } from '../../model/records.ts';
import type { Ledger } from '../journal/ledger.ts';
import { hubIdOf } from './names.ts';
import type { Scrubber } from './portable.ts';

/** These can end a wait or wake a hold without naming the run. */
const OF_HOLDS = /"kind":"(hold|wake|release|uphold|resolve)"/;

export function portableRunOf(ledger: Ledger, end: RecordOf<'end'>, scrub: Scrubber): PortableRun | undefined {
  let run: PortableRun | undefined;
  const runs = new Runs({}, ({ instance, task, label, host, model, offer, honor, counts, answerSeconds, ...asks }) => {
    if (instance !== end.instance) return;
    const names = { task: scrub.line(task), label: scrub.line(label), model: scrub.line(model) };
    const allowed = Object.entries(asks.allowed ?? {}).flatMap(([id, count]) => {
      const hold = ledger.state.holds.get(id);
      return hold ? [[hubIdOf(hold), count] as const] : [];
    });
    const ofAsks = asks.askSeconds && {
      askSeconds: asks.askSeconds.slice(0, LIMITS.idsInRecord),
      allowed: Object.fromEntries(allowed),
    };
    run = {
      ...names,
      ...ofAsks,
      host,
      offer,
      honor,
      counts,
      answerSeconds: answerSeconds.slice(0, LIMITS.idsInRecord),
    };
  });
  const first = ledger.state.instances.get(end.instance)?.launch.seq ?? end.seq;
  for (const record of ledger.recordsWhere(
    first,
    end.seq,
    (line) => line.includes(end.instance) || OF_HOLDS.test(line),
  ))
    runs.take(record);
  runs.finish();
  return run;
}
