// The frame around the screens, and which one an address shows.
import type { FunctionComponent, VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect } from 'preact/hooks';
import { MakingSure } from './parts/controls.tsx';
import { Icon, type IconName } from './parts/icon.tsx';
import { Screen } from './parts/screen.tsx';
import { Empty, Loaded, Note } from './parts/states.tsx';
import { Text } from './parts/text.tsx';
import { Agents } from './screens/agents.tsx';
import { History } from './screens/history.tsx';
import { Holds } from './screens/holds.tsx';
import { Inbox } from './screens/inbox.tsx';
import { ItemOrKept } from './screens/kept.tsx';
import { TeamReport } from './screens/report.tsx';
import { Settings } from './screens/settings.tsx';
import { Join, SignIn, SignInAgain } from './screens/sign-in.tsx';
import { address } from './state/address.ts';
import { lostAt, session } from './state/api.ts';
import { useCells } from './state/cell.ts';
import { useQuery } from './state/hooks.ts';
import { reconnect } from './state/live.ts';
import { Overview } from './state/overview.ts';
import { keepDraftsOf } from './state/storage.ts';
import { moment } from './words.ts';

/** The first part of the address's path picks the screen, and the second is its `id`. Tabs form the navigation. */
const SCREENS: { path: string; show: FunctionComponent<{ id: string }>; tab?: [string, IconName] }[] = [
  { path: '', show: Inbox, tab: ['Inbox', 'inbox'] },
  { path: 'holds', show: Holds, tab: ['Holds', 'hold'] },
  { path: 'agents', show: Agents, tab: ['Agents', 'agent'] },
  { path: 'history', show: History, tab: ['History', 'history'] },
  { path: 'settings', show: Settings, tab: ['Settings', 'settings'] },
  { path: 'report', show: TeamReport },
  { path: 'item', show: ItemOrKept },
];

const focusHeading = (): void => document.querySelector('h1')?.focus({ preventScroll: true });

function Shown({ path, id }: { path: string; id: string }): VNode {
  const [error] = useErrorBoundary();
  const Own = SCREENS.find((screen) => screen.path === path)?.show;
  if (Own && !error) return <Own id={id} />;
  return (
    <Screen title={error ? 'Something broke' : 'Not found'} up={['/', 'Inbox']}>
      <Empty icon="alert" title={error ? 'This screen could not be shown' : 'Nothing has this address'}>
        <p>{error ? 'Reload the page. What you typed is kept, and so is every hold.' : 'Check the link.'}</p>
      </Empty>
    </Screen>
  );
}

function Offline(): VNode {
  const since = lostAt.value;
  return (
    <div class="offline" role="status">
      {since && (
        <Note is="warning" title={`The hub has not answered since ${moment(since)}.`}>
          This may be out of date.{' '}
          <button type="button" class="link" onClick={reconnect}>
            Retry
          </button>
        </Note>
      )}
    </div>
  );
}

function Frame({ path, id }: { path: string; id: string }): VNode {
  const me = useQuery('GET /v1/me', {});
  const projects = useQuery('GET /v1/projects', {});
  const inbox = useQuery('GET /v1/inbox', {});
  const waiting = inbox.data ? inbox.data.items.length + inbox.data.more : 0;
  useEffect(() => {
    if (inbox.data) navigator.setAppBadge?.(waiting).catch(() => {});
  }, [waiting, !inbox.data]);
  if (me.data) keepDraftsOf(me.data.name);
  const data = me.data && projects.data && { me: me.data, projects: projects.data, inbox };
  return (
    <div class="frame">
      <nav class="main-nav" aria-label="Main">
        <button type="button" class="skip" onClick={focusHeading}>
          Skip to the content
        </button>
        <p class="inline brand on-desk">
          <img src="/icon.svg" alt="" width="28" height="28" />
          agency-hold
        </p>
        {SCREENS.map(
          ({ path: own, tab }) =>
            tab && (
              <a href={`/${own}`} aria-current={own === path ? 'page' : undefined}>
                <Icon name={tab[1]} />
                {tab[0]}
                {own === '' && waiting > 0 && (
                  <span class="waiting">
                    {waiting}
                    <span class="unseen"> waiting</span>
                  </span>
                )}
              </a>
            ),
        )}
        <p class="inline quiet who on-desk">
          <Icon name="person" />
          {me.data && <Text of={me.data.name} />}
        </p>
      </nav>
      <main class="stack">
        <Offline />
        {!data && <h1 class="unseen">agency-hold</h1>}
        <Loaded query={{ ...me, data, problem: data ? undefined : (me.problem ?? projects.problem) }}>
          {(facts) => (
            <Overview.Provider value={facts}>
              <Shown key={`${path}/${id}`} path={path} id={id} />
              <SignInAgain />
            </Overview.Provider>
          )}
        </Loaded>
        <MakingSure />
      </main>
    </div>
  );
}

export function App(): VNode {
  useCells();
  const here = address.value;
  const { pathname, hash } = here.url;
  const [, path = '', id = ''] = pathname.split('/');
  useLayoutEffect(() => {
    if (here.scrollY === undefined) return;
    focusHeading();
    scrollTo(0, here.scrollY);
  }, [here]);
  if (path === 'join') return <Join secret={hash.slice(1)} />;
  return session.value ? <Frame path={path} id={id} /> : <SignIn />;
}
