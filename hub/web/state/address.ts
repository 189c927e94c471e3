// The page's address says which screen shows, and with which filters.
import { cell } from './cell.ts';

type Query = Record<string, string | number | undefined>;

/** `scrollY` is given when the person arrives at a screen, and not when only a filter changes. */
export const address = cell<{ url: URL; scrollY?: number }>({ url: new URL(location.href) });

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value || value === 0 ? [[key, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const itemAddress = ({ project, id }: { project: string; id: string }): string =>
  withQuery(`/item/${id}`, { project });
export const agentAddress = ({ project, id }: { project: string; id: string }): string =>
  withQuery(`/agents/${id}`, { project });

export function go(to: string, how: 'push' | 'replace' = 'push'): void {
  history.replaceState({ scrollY }, '');
  history[`${how}State`](null, '', to);
  address.set({ url: new URL(location.href), scrollY: 0 });
}

export const currentFilters = (): Record<string, string | undefined> =>
  Object.fromEntries(address.value.url.searchParams);

/** One filter, as the state of a control. Changing it returns a list to its first page. */
export function filterState(name: string, initial?: string): [string | undefined, (value: string) => void] {
  const set = (value: string): void => {
    const kept = Object.fromEntries(new URLSearchParams(location.search));
    history.replaceState(null, '', withQuery(location.pathname, { ...kept, before: undefined, [name]: value }));
    address.set({ url: new URL(location.href) });
  };
  return [currentFilters()[name] ?? initial, set];
}

export function followLinks(): void {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', ({ state }) =>
    address.set({ url: new URL(location.href), scrollY: state?.scrollY ?? 0 }),
  );
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.defaultPrevented);
    if (!isPlain || link?.origin !== location.origin || link.hasAttribute('download')) return;
    event.preventDefault();
    go(link.href, link.href === location.href ? 'replace' : 'push');
  });
}
