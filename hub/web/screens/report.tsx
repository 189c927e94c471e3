// How the team's moves and holds were honored and answered.
import type { VNode } from 'preact';
import { GROUPINGS } from '../../../platform/pure/report/row.ts';
import type { Share } from '../../../platform/pure/report/shares.ts';
import { measureRows, titledGroups } from '../../../platform/pure/report/table.ts';
import { Select } from '../parts/controls.tsx';
import { ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useFilters } from '../state/address.ts';
import { useQuery } from '../state/hooks.ts';

const GROUPS = [['', 'All together'] as const, ...GROUPINGS.map((by) => [by, `By ${by}`] as const)];
const PERIODS = ['7', '30', '90', '365'].map((days) => [days, `Last ${days} days`] as const);

/** The share as a dot and its interval as a line, from none to all. The text beside it says the same. */
function Interval({ share, low, high }: Share): VNode | null {
  if (share === null) return null;
  const at = (fraction: number | null): string => `${(fraction ?? 0) * 100}%`;
  return (
    <svg class="interval" aria-hidden="true">
      <line x1="0" x2="100%" y1="7" y2="7" />
      <line x1={at(low)} x2={at(high)} y1="7" y2="7" />
      <circle cx={at(share)} cy="7" r="5" />
    </svg>
  );
}

export function Report(): VNode {
  const [{ project, days = '30', ...filters }, change] = useFilters();
  const by = GROUPINGS.find((each) => each === filters.by);
  // It reads every run of the period, so it is not read again at each change.
  const query = useQuery('GET /v1/report', { project, by, days: Number(days) }, 'once');
  return (
    <Screen title="Report" up={['/history', 'History']} tools={<ProjectFilter />}>
      <div class="filters">
        <Select label="Groups" isBare value={by ?? ''} options={GROUPS} onChange={(key) => change({ by: key })} />
        <Select label="Period" isBare value={days} options={PERIODS} onChange={(last) => change({ days: last })} />
      </div>
      <Loaded query={query}>
        {(report) => (
          <>
            {report.total.runs === 0 ? (
              <Empty icon="history" title="No run has ended in this period" />
            ) : (
              titledGroups(report).map(([title, measures]) => (
                <section class="card stack">
                  <h2>
                    <Text of={title} />
                  </h2>
                  <dl class="measures">
                    {measureRows(measures).map(([name, text, share]) => (
                      <div>
                        <dt>{name}</dt>
                        <dd>
                          {text}
                          {share && <Interval {...share} />}
                        </dd>
                      </div>
                    ))}
                  </dl>
                </section>
              ))
            )}
            <h2>What this cannot see</h2>
            {report.unseen.map((sentence) => (
              <p>{sentence}</p>
            ))}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
