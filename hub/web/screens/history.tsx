// Who did what.
import type { VNode } from 'preact';
import { Search, Select } from '../parts/controls.tsx';
import { ProjectFilter, Screen } from '../parts/screen.tsx';
import { KINDS, Timeline } from '../parts/timeline.tsx';
import { currentFilters, filterState, withQuery } from '../state/address.ts';

const OPTIONS = [
  ['', 'Everything'] as const,
  ...Object.entries(KINDS).map(([kind, [label]]) => [kind, label] as const),
];

export function History(): VNode {
  const { project, kind, search } = currentFilters();
  return (
    <Screen
      title="History"
      tools={
        <>
          <ProjectFilter />
          <a class="button" href={withQuery('/report', { project })}>
            Report
          </a>
        </>
      }
    >
      <div class="filters">
        <Search label="Search history" />
        <Select label="Kind" isBare state={filterState('kind')} options={OPTIONS} />
      </div>
      <Timeline filter={{ project, kind, search }} />
    </Screen>
  );
}
