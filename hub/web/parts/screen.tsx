// What all screens share: the heading, the project filter and paging.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useFilter, useFilters, withQuery } from '../state/address.ts';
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
        <a class="up" href={up[0]}>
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
  const state = useFilter('project');
  const [project = ''] = state;
  const names = useOverview().projects.map(({ name }) => name);
  if (names.length < 2 && !project) return null;
  const options = [...new Set(['', ...names, project])].map((name) => [name, name || 'All projects'] as const);
  return <Select label="Project" isBare state={state} options={options} />;
}

export function Pager({ next }: { next?: number }): VNode | null {
  const { before, ...filters } = useFilters();
  if (next === undefined && !before) return null;
  return (
    <nav class="buttons" aria-label="Pages">
      {before && (
        <a class="button" href={withQuery(location.pathname, filters)}>
          Newest
        </a>
      )}
      {next !== undefined && (
        <a class="button" href={withQuery(location.pathname, { ...filters, before: next })}>
          Older
        </a>
      )}
    </nav>
  );
}
