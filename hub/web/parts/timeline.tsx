// Entries of the history, newest first. Only the pages near the screen are in the document, so any number stays smooth.
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RouteRequest, RouteResponse } from '../../../client/hub/routes.ts';
import type { HistoryEntry } from '../../../client/hub/views.ts';
import { MOVE_KINDS } from '../../../model/kinds.ts';
import { ACTIONS, MOVES } from '../../../model/phrases.ts';
import { whoName } from '../../../model/who.ts';
import { capital } from '../../../platform/pure/text.ts';
import { agentAddress, itemAddress } from '../state/address.ts';
import { call, session } from '../state/api.ts';
import { useAction, useIsNear, useQuery } from '../state/hooks.ts';
import { dayOf, shortProject, timeOf, visible } from '../words.ts';
import { Badge, Empty, Failed, Loaded, MOVE_LOOKS, type Tone } from './states.tsx';
import { Text } from './text.tsx';

type Filter = RouteRequest<'GET /v1/history'>;
type Page = RouteResponse<'GET /v1/history'>;

const PAGE_LENGTH = 100;

const toneOf = (action: string): Tone => (action === 'stop' ? 'red' : action === 'uphold' ? 'amber' : 'green');

export const KINDS: Record<string, [string, Tone]> = {
  ...Object.fromEntries(MOVE_KINDS.map((kind) => [kind, [MOVES[kind].name, MOVE_LOOKS[kind][1]]])),
  hold: ['Hold', 'amber'],
  refusal: ['Refusal', 'red'],
  claim: ['Claim', 'amber'],
  ...Object.fromEntries(Object.entries(ACTIONS).map(([kind, { done }]) => [kind, [capital(done), toneOf(kind)]])),
  'turn-down': ['Turned down', 'amber'],
  account: ['Account', 'grey'],
  prune: ['Pruning', 'grey'],
  resolve: ['At a terminal', 'blue'],
  admit: ['Let through', 'green'],
  order: ['Request', 'grey'],
  launch: ['Start', 'grey'],
  end: ['End', 'grey'],
};

const heights = new WeakMap<Page, number>();
/** The last long list that was read, so that Back returns to the same place in it. */
let kept: { key: string; pages: Page[] } | undefined;

function Row({ entry, filter }: { entry: HistoryEntry; filter: Filter }): VNode {
  const { project, item, instance, kind, who, machine, agent, cursor } = entry;
  const [isWhole, setIsWhole] = useState(false);
  const whole = useQuery('GET /v1/history', isWhole ? { project, entry: cursor } : undefined, 'once');
  const { summary, isCut } = whole.data?.entries[0] ?? entry;
  const [label, tone] = KINDS[kind] ?? ['Machine', 'grey'];
  const href = item ? itemAddress({ project, id: item }) : instance && agentAddress({ project, id: instance });
  const place = [kind !== 'account' && shortProject(project), machine !== who && machine !== agent?.machine && machine];
  const Tag = href ? 'a' : 'div';
  return (
    <>
      <Tag class="entry" href={href}>
        <time dateTime={entry.at}>{timeOf(entry.at)}</time>
        <Badge tone={tone}>{label}</Badge>
        <span class="summary">
          <strong>
            <Text of={who} />
          </strong>
          {kind === 'refusal' ? ' refused ' : ' '}
          <Text of={summary} />
          {agent && instance !== filter.instance && (
            <div class="quiet">
              Agent: <Text of={whoName(agent)} />
            </div>
          )}
        </span>
        {!filter.instance && !filter.item && <small>{visible(place.filter(Boolean).join(' · '))}</small>}
      </Tag>
      <Failed problem={whole.problem} />
      {isCut && (
        <div style={{ padding: '0 1rem' }}>
          <button type="button" class="link" onClick={() => (isWhole ? whole.reload() : setIsWhole(true))}>
            Show the rest
          </button>
        </div>
      )}
    </>
  );
}

function Rows({ pages, index: pageIndex, filter }: { pages: Page[]; index: number; filter: Filter }): VNode {
  const page = pages[pageIndex] as Page;
  // A list's only page stays in the document, where it can be searched and printed.
  const isOnly = pages.length === 1;
  const element = useRef<HTMLOListElement>(null);
  const isShown = useIsNear(element, '1500px', !heights.has(page)) || !heights.has(page) || isOnly;
  const rows = useMemo(
    () =>
      isShown &&
      page.entries.map((entry, index) => {
        const earlier = page.entries[index - 1] ?? pages[pageIndex - 1]?.entries.at(-1);
        return (
          <li key={entry.cursor}>
            {(!earlier || dayOf(earlier.at) !== dayOf(entry.at)) && <p class="label day">{dayOf(entry.at)}</p>}
            <Row entry={entry} filter={filter} />
          </li>
        );
      }),
    [page, isShown],
  );
  useLayoutEffect(() => {
    if (isShown) heights.set(page, element.current?.offsetHeight ?? 0);
  }, [rows]);
  return (
    <ol ref={element} style={{ height: isShown ? '' : `${heights.get(page)}px` }}>
      {rows}
    </ol>
  );
}

function Older({ load }: { load(): Promise<void> }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const action = useAction();
  const isNear = useIsNear(element, '800px');
  useEffect(() => {
    if (isNear) action.run(load);
  }, [isNear]);
  return (
    <div ref={element} class="stack older">
      <Failed problem={action.problem} />
      <button type="button" aria-disabled={action.isBusy} onClick={() => action.run(load)}>
        Show older
      </button>
    </div>
  );
}

/** A timeline of one page follows the hub. A longer one does not move while it is read, and offers what is new. */
export function Timeline({ filter }: { filter: Filter }): VNode {
  const asked = { ...filter, limit: PAGE_LENGTH };
  const key = JSON.stringify([asked, session.value]);
  const newest = useQuery('GET /v1/history', asked);
  const [long, setLong] = useState(kept);
  const keep = (pages?: Page[]): void => {
    kept = pages && { key, pages };
    setLong(kept);
  };
  const showNewest = (): void => {
    keep();
    scrollTo(0, 0);
  };
  return (
    <Loaded query={newest}>
      {(first) => {
        const pages = long?.key === key ? long.pages : [first];
        const next = pages.at(-1)?.next;
        const load = async (): Promise<void> =>
          keep([...pages, await call('GET /v1/history', { ...asked, before: next })]);
        if (first.entries.length === 0)
          return (
            <Empty icon="history" title={filter.search || filter.kind ? 'Nothing matches' : 'Nothing has happened yet'}>
              <p>Each move, refusal and decision is listed here, with who made it.</p>
            </Empty>
          );
        return (
          <>
            {pages[0]?.entries[0]?.cursor !== first.entries[0]?.cursor && (
              <button type="button" class="primary newer" onClick={showNewest}>
                Show what is new
              </button>
            )}
            <div class="card timeline">
              {pages.map((_, index) => (
                <Rows key={index} pages={pages} index={index} filter={filter} />
              ))}
            </div>
            {next !== undefined && <Older key={next} load={load} />}
          </>
        );
      }}
    </Loaded>
  );
}
