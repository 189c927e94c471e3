// What all screens share: the heading, the project filter and paging.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { currentFilters, filterState, withQuery } from '../state/address.ts';
import { useOverview } from '../state/overview.ts';
import { Select } from './controls.tsx';
import { Icon } from './icon.tsx';

interface ScreenProps {
  title: string;
  /** The address and the name of the screen above this one. */
  up?: [string, string];
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Screen({ title, up, tools, children }: ScreenProps): VNode {
  const waiting = useOverview().inbox.data?.items.length;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${title} · agency-hold`;
  }, [title, waiting]);
  return (
    <>
      {up && (
        <a class="inline up" href={up[0]}>
          <Icon name="back" />
          {up[1]}
        </a>
      )}
      <div class="row heading">
        <h1 tabIndex={-1}>{title}</h1>
        {tools && <div class="tools">{tools}</div>}
      </div>
      {children}
    </>
  );
}

export function ProjectFilter(): VNode | null {
  const state = filterState('project');
  const [project = ''] = state;
  const names = useOverview().projects.map(({ name }) => name);
  if (names.length < 2 && !project) return null;
  const options = [...new Set(['', ...names, project])].map((name) => [name, name || 'All projects'] as const);
  return <Select label="Project" isBare state={state} options={options} />;
}

interface ListingProps<Item> {
  items: Item[];
  /** Where the next page begins, if there is one. */
  next?: number;
  look: 'tiles' | 'card list';
  empty: VNode;
  row(item: Item): VNode;
}

export function Listing<Item extends { project: string; id: string }>(props: ListingProps<Item>): VNode {
  const { items, next, look, empty, row } = props;
  const filters = currentFilters();
  const link = (text: string, before?: number): VNode => (
    <a class="button" href={withQuery(location.pathname, { ...filters, before })}>
      {text}
    </a>
  );
  const rows = items.map((item) => <li key={`${item.project} ${item.id}`}>{row(item)}</li>);
  return (
    <>
      {rows.length === 0 ? empty : <ul class={look}>{rows}</ul>}
      <nav class="buttons" aria-label="Pages">
        {filters.before && link('Newest')}
        {next !== undefined && link('Older', next)}
      </nav>
    </>
  );
}
