// How the team's moves and holds were honored and answered.
import type { VNode } from 'preact';
import { GROUPINGS } from '../../../platform/pure/report/row.ts';
import type { Share } from '../../../platform/pure/report/schema.ts';
import { type MeasureRow, measureRows, overviewSections, titledGroups } from '../../../platform/pure/report/table.ts';
import { Select } from '../parts/controls.tsx';
import { ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Loaded, Section } from '../parts/states.tsx';
import { Paragraphs } from '../parts/text.tsx';
import { currentFilters, filterState } from '../state/address.ts';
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

function Rows({ title, rows }: { title: string; rows: MeasureRow[] }): VNode {
  return (
    <Section title={title}>
      <dl class="measures">
        {rows.map(([name, text, share]) => (
          <div>
            <dt>{name}</dt>
            <dd>
              {text}
              {share && <Interval {...share} />}
            </dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

export function TeamReport(): VNode {
  const { project, ...filters } = currentFilters();
  const days = filterState('days', '30');
  const by = GROUPINGS.find((each) => each === filters.by);
  // It reads every run of the period, so it is not read again at each change.
  const query = useQuery('GET /v1/report', { project, by, days: Number(days[0]) }, 'once');
  return (
    <Screen title="Report" up={['/history', 'History']} tools={<ProjectFilter />}>
      <div class="filters">
        <Select label="Groups" isBare state={filterState('by')} options={GROUPS} />
        <Select label="Period" isBare state={days} options={PERIODS} />
      </div>
      <Loaded query={query}>
        {(report) => (
          <>
            {overviewSections(report).map(([title, rows]) => (
              <Rows title={title} rows={rows} />
            ))}
            {report.total.runs === 0 ? (
              <Empty icon="history" title="No run has ended in this period" />
            ) : (
              titledGroups(report).map(([title, measures]) => <Rows title={title} rows={measureRows(measures)} />)
            )}
            <h2>What this cannot see</h2>
            <Paragraphs of={report.unseen} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}
