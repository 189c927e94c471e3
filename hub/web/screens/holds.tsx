// The holds, with a form to place one and a form to try a command against them.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { Order, TeamHold } from '../../../client/hub/views.ts';
import { termsAfterName } from '../../../model/phrases.ts';
import { maskSecrets } from '../../../platform/pure/secrets/mask.ts';
import { count } from '../../../platform/pure/text.ts';
import { hasRole } from '../../store/roles.ts';
import { HoldBadge, useHoldName } from '../item/hold.tsx';
import { Tried } from '../item/tried.tsx';
import { capitalised, Field, Form, Search, Segments, Select, VERBATIM } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { MaskNote } from '../parts/mask-note.tsx';
import { Listing, ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Loaded, Section } from '../parts/states.tsx';
import { Age, Code, Place } from '../parts/text.tsx';
import { go, itemAddress, useFilter, useFilters, withQuery } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { useDraft } from '../state/storage.ts';
import { visible } from '../words.ts';

type State = NonNullable<RouteRequest<'GET /v1/holds'>['state']>;

const NONE: Record<State, [string, string]> = {
  open: ['Nothing is held', 'A hold names a step that must not happen until a person releases it.'],
  dormant: ['No hold is dormant', 'A hold that nothing could match yet is listed here, to be repaired.'],
  released: ['Nothing has been released', 'Holds that were released for good are kept here.'],
};

const STATES = Object.keys(NONE) as State[];

/** The project that a form is for, and a field to choose among those in which the person may act. */
function useProject(): { project?: string; field: VNode | false } {
  const { projects, me } = useOverview();
  const filters = useFilters();
  const [chosen, choose] = useState<string>();
  const names = projects.map(({ name }) => name).filter((name) => hasRole(me.roles, 'member', name));
  const project = [chosen, filters.project].find((name) => name && names.includes(name)) ?? names[0];
  const options = names.map((name) => [name, name] as const);
  return {
    project,
    field: names.length > 1 && <Select label="In project" state={[project, choose]} options={options} />,
  };
}

const NoProject = (): VNode => <p class="quiet">This takes a project of which you are a member.</p>;

function PlaceForm(): VNode {
  const { project, field } = useProject();
  const { name, fields, clear } = useHoldName('new hold', 'What must not happen');
  const reason = useDraft('new hold reason');
  if (!project) return <NoProject />;
  const place = async (): Promise<void> => {
    const hold = await call('POST /v1/holds', { project, ...name, reason: reason[0].trim() || undefined });
    clear();
    reason[1]('');
    go(itemAddress(hold));
  };
  return (
    <Form verb="Place hold" look="primary" does={place}>
      {field}
      {fields}
      <Field label="Reason (optional)" text={reason} />
      <MaskNote of={reason[0]} fate="it reaches the team and its agents" />
    </Form>
  );
}

function TryForm(): VNode {
  const { project, field } = useProject();
  const text = useDraft('try');
  const [asked, setAsked] = useState<Order>();
  if (!project) return <NoProject />;
  const check = async (): Promise<void> =>
    setAsked(await call('POST /v1/orders', { project, kind: 'check', text: text[0] }));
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
      <span class="row">
        <Place project={hold.project} who={hold.by.name} />
        <small>
          {hold.refusals > 0 && `${count(hold.refusals, 'refusal')} · `}
          <Age at={hold.at} />
        </small>
      </span>
    </a>
  );
}

export function Holds({ id }: { id?: string }): VNode {
  const { project, search, before } = useFilters();
  const [chosen, choose] = useFilter('state');
  const state = STATES.find((each) => each === chosen) ?? 'open';
  const asked = { project, state, search, before: Number(before) || undefined };
  const query = useQuery('GET /v1/holds', id ? undefined : asked);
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
  const empty = (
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
          <Loaded query={query}>
            {({ holds, next }) => <Listing items={holds} next={next} look="card list" empty={empty} row={row} />}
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
