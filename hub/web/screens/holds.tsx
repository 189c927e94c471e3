// The holds, with a form to place one and a form to try a command against them.

import type { VNode } from 'preact';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { TeamHold } from '../../../client/hub/views.ts';
import type { HoldSpec } from '../../../model/hold.ts';
import { isSameSpec } from '../../../model/hold-terms.ts';
import { ago, termsAfterName } from '../../../model/phrases.ts';
import { maskSecrets } from '../../../platform/pure/secrets/mask.ts';
import { count } from '../../../platform/pure/text.ts';
import { hasRole } from '../../store/roles.ts';
import { HoldBadge } from '../item/hold.tsx';
import { useHoldName, useTerms } from '../item/naming.tsx';
import { Tried, useTriedOrder } from '../item/tried.tsx';
import { capitalised, Field, Form, makeSure, Search, Segments, Select, VERBATIM } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { MaskNote } from '../parts/mask-note.tsx';
import { Listing, ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Loaded, Note, Section } from '../parts/states.tsx';
import { Age, Code, Origin } from '../parts/text.tsx';
import { currentFilters, filterState, go, itemAddress, withQuery } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { forgetDrafts, useDraft } from '../state/storage.ts';
import { visible } from '../words.ts';
import { keptRow } from './kept.tsx';

type State = NonNullable<RouteRequest<'GET /v1/holds'>['state']>;

const NONE: Record<State, [string, string]> = {
  open: ['Nothing is held', 'A hold names a step that must not happen until a person releases it.'],
  dormant: ['No hold is dormant', 'A hold that nothing could match yet is listed here, to be repaired.'],
  released: ['Nothing has been released', 'Holds that were released for good are kept here.'],
};

const STATES = Object.keys(NONE) as State[];

/** The project that a form is for is the address's, or the only one. It is never guessed among several. */
function useProject(): { project?: string; field: VNode; canAct: boolean } {
  const { projects, me } = useOverview();
  const names = projects.map(({ name }) => name).filter((name) => hasRole(me.roles, 'member', name));
  const [chosen, choose] = filterState('project', names.length === 1 ? names[0] : undefined);
  const project = names.find((name) => name === chosen);
  const options = ['', ...names].map((name) => [name, name || 'Choose one'] as const);
  return {
    project,
    field:
      names.length > 1 || !project ? (
        <Select label="In project" isRequired state={[project, choose]} options={options} />
      ) : (
        <Origin project={project} />
      ),
    canAct: names.length > 0,
  };
}

const NoProject = (): VNode => <p class="quiet">This takes a project of which you are a member.</p>;

async function makeSureOfRepeat(project: string, spec: HoldSpec): Promise<void> {
  const search = spec.value.slice(0, 200);
  const { holds } = await call('GET /v1/holds', { project, search, limit: LIMITS.pageLength });
  const same = holds.find((hold) => !hold.released && isSameSpec(hold, spec));
  if (!same) return;
  const text = `${same.by.name} placed it ${ago(same.at)}. With two, each must be released by itself.`;
  await makeSure('This project already has that hold', visible(text), 'Place it again');
}

function PlaceForm(): VNode {
  const { project, field, canAct } = useProject();
  const name = useHoldName('new hold', 'What must not happen');
  const terms = useTerms('new hold');
  const reason = useDraft('new hold reason');
  if (!canAct) return <NoProject />;
  const place = async (): Promise<void> => {
    if (!project) return;
    const spec = { ...name.value, ...terms.value };
    await makeSureOfRepeat(project, spec);
    const hold = await call('POST /v1/holds', { project, ...spec, reason: reason[0].trim() || undefined });
    forgetDrafts('new hold');
    go(itemAddress(hold));
  };
  return (
    <Form verb="Place hold" look="primary" does={place}>
      {field}
      {name.fields}
      {terms.fields}
      <Field label="Reason (optional)" text={reason} maxLength={LIMITS.textLength} />
      <MaskNote of={reason[0]} fate="it reaches the team and its agents" />
    </Form>
  );
}

function TryForm(): VNode {
  const { project, field, canAct } = useProject();
  const text = useDraft('try');
  const [asked, setAsked] = useTriedOrder();
  if (!canAct) return <NoProject />;
  const check = async (): Promise<void> => {
    if (project) setAsked(await call('POST /v1/orders', { project, kind: 'check', text: text[0] }));
  };
  const isCurrent = asked?.text === maskSecrets(text[0]) && asked.project === project;
  return (
    <div class="stack">
      <Form verb="Try it" does={check}>
        {field}
        <Field
          label="Command to try"
          hint="A machine reads it. Nothing is run."
          text={text}
          class="mono"
          required
          {...VERBATIM}
        />
        <MaskNote of={text[0]} fate="it is tried" />
      </Form>
      <div role="status">{isCurrent && <Tried key={asked.id} order={asked} askAgain={check} />}</div>
    </div>
  );
}

const FORMS = { new: ['Place a hold', PlaceForm, 'plus'], try: ['Try a command', TryForm, 'search'] } as const;

function row(hold: TeamHold): VNode {
  return (
    <a class="line" href={itemAddress(hold)}>
      <span class="row">
        <span class="title clipped">
          {hold.kind !== 'command' && <span class="quiet">{hold.kind} </span>}
          <Code of={hold.value.slice(0, 500)} />
          <span class="quiet">{visible(termsAfterName(hold).slice(0, 500))}</span>
        </span>
        <HoldBadge hold={hold} />
      </span>
      {hold.reason && <span class="clipped">{visible(hold.reason.slice(0, 500))}</span>}
      {hold.claims?.map(({ machine }) => (
        <small>Released on {visible(machine.name)} alone</small>
      ))}
      {hold.released && (
        <small>
          {hold.replacedBy ? 'Replaced' : 'Released'} by {visible(hold.released.by)} <Age at={hold.released.at} />
        </small>
      )}
      <span class="row">
        <Origin project={hold.project} who={hold.released ? undefined : hold.by.name} />
        <small>
          {hold.refusals > 0 && `${count(hold.refusals, 'refusal')} · `}
          <Age at={hold.at} />
        </small>
      </span>
    </a>
  );
}

export function Holds({ id }: { id?: string }): VNode {
  const { project, search, before } = currentFilters();
  const [chosen, choose] = filterState('state');
  const state = STATES.find((each) => each === chosen) ?? 'open';
  const asked = { project, state, search, before: Number(before) || undefined };
  const query = useQuery('GET /v1/holds', id ? undefined : asked);
  const dormant = useQuery(
    'GET /v1/holds',
    id || state !== 'open' ? undefined : { project, search, state: 'dormant' },
  ).data;
  if (id) {
    const [title, Own] = FORMS[id === 'try' ? 'try' : 'new'];
    return (
      <Screen title={title} up={['/holds', 'Holds']}>
        <div class="card narrow">
          <Own />
        </div>
      </Screen>
    );
  }
  const empty = dormant?.holds.length ? (
    <p class="quiet">No other hold is open.</p>
  ) : (
    <Empty icon="hold" title={search ? `No ${state} hold matches` : NONE[state][0]}>
      {NONE[state][1]}
    </Empty>
  );
  return (
    <Screen title="Holds" tools={<ProjectFilter />}>
      <div class="beside">
        <div class="stack">
          <div class="buttons on-phone">
            {Object.entries(FORMS).map(([name, [title, , icon]]) => (
              <a class="button" href={withQuery(`/holds/${name}`, { project })}>
                <Icon name={icon} />
                {title}
              </a>
            ))}
          </div>
          <div class="filters">
            <Segments label="State" state={[state, choose]} options={capitalised(STATES)} />
            <Search label="Search holds" />
          </div>
          {dormant?.holds[0] && (
            <Note is="warning" title={`${dormant.next ? 'Over ' : ''}${count(dormant.holds.length, 'dormant hold')}:`}>
              placed, but stopping nothing yet.{' '}
              <a href={withQuery('/holds', { project, search, state: 'dormant' })}>See what to repair</a>
            </Note>
          )}
          <Loaded query={query}>
            {({ holds, kept, next }) => (
              <Listing
                items={[...kept, ...holds]}
                next={next}
                look="card list"
                empty={empty}
                row={(hold) => ('why' in hold ? keptRow(hold) : row(hold))}
              />
            )}
          </Loaded>
        </div>
        <div class="stack on-desk">
          {Object.values(FORMS).map(([title, Own]) => (
            <Section title={title}>
              <Own />
            </Section>
          ))}
        </div>
      </div>
    </Screen>
  );
}
