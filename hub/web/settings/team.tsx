// What an admin manages: people, machines and invitations.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteResponse } from '../../../client/hub/routes.ts';
import type { Role, Roles } from '../../../client/hub/views.ts';
import { capital } from '../../../platform/pure/text.ts';
import { adminLostIn, type RoleChanges, withChanges } from '../../store/roles.ts';
import { Acting, Button, Copyable, capitalised, Field, Form, makeSure, Select, VERBATIM } from '../parts/controls.tsx';
import { Badge, Loaded, Note, Section } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useQuery } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { lastHeard, moment, shortProject, visible } from '../words.ts';
import { webhooksEnding } from './ending-notices.ts';

type Accounts = RouteResponse<'GET /v1/accounts'>;
type Made = RouteResponse<'POST /v1/invite'>;

const ROLES = capitalised<Role>(['viewer', 'member', 'admin']);
const USES = Object.entries({ once: 'One machine', reusable: 'Many runners' });
const REVOKING = {
  person: 'They are signed out at once. What they decided stays.',
  machine: 'It can no longer reach the hub. The holds that it has stay in force there.',
  invitation: 'Its link stops working. Machines that have joined by it stay.',
};

export const reach = (project: string): string => (project === '*' ? 'all projects' : shortProject(project));

export const rolesText = (roles: Roles): string =>
  capital(
    Object.entries(roles)
      .map(([project, role]) => `${role} of ${reach(project)}`)
      .join(', ') || 'no role',
  );

/** The projects of which the person is an admin. */
function useGoverned(): string[] {
  const { me, projects } = useOverview();
  const named = Object.keys(me.roles).filter((project) => me.roles[project] === 'admin');
  return [...new Set([...named, ...projects.filter(({ role }) => role === 'admin').map(({ name }) => name)])];
}

/** A choice of one project that the person governs, or of all. `projects` is undefined for all. */
export function useProjectChoice(): { projects?: string[]; field: VNode } {
  const governed = useGoverned();
  const [project, setProject] = useState(governed[0] ?? '*');
  const options = governed.map((each) => [each, each === '*' ? 'All projects' : each] as const);
  return {
    projects: project === '*' ? undefined : [project],
    field: <Select<string> label="Projects" state={[project, setProject]} options={options} />,
  };
}

function Link({ made: { kind, name, url, expiresAt, restores } }: { made: Made }): VNode {
  return (
    <>
      <Note is="done">
        {kind === 'person'
          ? `Send this link to ${visible(name)}${restores ? ' alone: it replaces their passkeys and passphrase' : ''}.`
          : "Run this in the project's folder on that machine."}{' '}
        It is shown only now
        {expiresAt && `, and works until ${moment(expiresAt)}`}.
      </Note>
      <Copyable text={kind === 'person' ? url : `agency-hold hub join '${url}'`} />
    </>
  );
}

function Invite({ kind }: { kind: Made['kind'] }): VNode {
  const name = useState('');
  const role = useState<Role>('member');
  const { projects, field } = useProjectChoice();
  const use = useState('once');
  const [made, setMade] = useState<Made>();
  const invite = async (): Promise<void> => {
    setMade(undefined);
    const asked = { kind, name: name[0], role: role[0], projects, reusable: use[0] !== 'once' };
    setMade(await callSignedIn('invite', 'POST /v1/invite', asked));
    name[1]('');
  };
  return (
    <Section title={`Invite a ${kind}`}>
      <Form verb="Make invitation" look="primary" does={invite}>
        <Field label="Name" text={name} required maxLength={64} {...VERBATIM} />
        <div class="pair">
          {kind === 'person' ? (
            <Select<Role> label="Role" state={role} options={ROLES} />
          ) : (
            <Select<string> label="For" state={use} options={USES} />
          )}
          {field}
        </div>
      </Form>
      <div class="stack" role="status">
        {made && <Link made={made} />}
      </div>
    </Section>
  );
}

interface EntryProps {
  kind: keyof typeof REVOKING;
  name: string;
  id?: string;
  badge?: VNode | false;
  about: ComponentChildren;
  revokedAt?: string;
  isShared?: boolean;
  children?: ComponentChildren;
}

function Entry({ kind, name, id, badge, about, revokedAt, isShared, children }: EntryProps): VNode {
  const whom = kind === 'invitation' ? `the invitation for ${name}` : name;
  const revoke = async (): Promise<void> => {
    const warning = kind === 'person' && (await webhooksEnding(name, {}));
    await makeSure(`Revoke ${whom}?`, [REVOKING[kind], warning].filter(Boolean).join(' '), 'Revoke');
    await callSignedIn('revoke', 'POST /v1/revoke', { name: id ?? name, kind });
  };
  return (
    <li class="stack">
      <Acting>
        <div class="row">
          <div>
            <strong>{visible(name)}</strong> {revokedAt ? <Badge tone="grey">Revoked</Badge> : badge}
            <small>
              {about}
              {isShared && '. Only an admin of all its projects can revoke it.'}
            </small>
          </div>
          {!revokedAt && !isShared && (
            <Button look="danger" label={`Revoke ${whom}`} does={revoke}>
              Revoke
            </Button>
          )}
        </div>
      </Acting>
      {!revokedAt && children}
    </li>
  );
}

function Access({ person: { name, roles } }: { person: Accounts['people'][number] }): VNode {
  const projects = [...new Set([...useGoverned(), ...Object.keys(roles)])];
  const { me } = useOverview();
  // Only what was chosen here is kept and sent, so that the rest follows what other admins do.
  const [changes, setChanges] = useState<RoleChanges>({});
  const [isSaved, setIsSaved] = useState(false);
  const [made, setMade] = useState<Made>();
  const chosen = withChanges(roles, changes);
  const choose = (project: string, role: Role | ''): void => {
    setIsSaved(false);
    setChanges({ ...changes, [project]: role || null });
  };
  const save = async (): Promise<void> => {
    const lost = adminLostIn(roles, chosen).map(reach).join(', ');
    const warning = lost && (await webhooksEnding(name, chosen));
    const text = [visible(`${name} will no longer be an admin of ${lost}.`), warning].join(' ');
    if (warning || (lost && name === me.name)) await makeSure(`Change the roles of ${name}?`, text, 'Change roles');
    await callSignedIn('change their roles', 'POST /v1/roles', { name, changes });
    setChanges({});
    setIsSaved(true);
  };
  const restore = async (): Promise<void> =>
    setMade(await callSignedIn('invite', 'POST /v1/invite', { kind: 'person', name }));
  return (
    <details>
      <summary>
        Roles and sign-in
        <span class="unseen"> of {visible(name)}</span>
      </summary>
      <div class="stack">
        <Form verb="Save roles" does={save}>
          {projects.map((project) => (
            <Select<Role | ''>
              label={`In ${reach(project)}`}
              state={[chosen[project], (role) => choose(project, role)]}
              options={[['', project !== '*' && chosen['*'] ? 'As in all projects' : 'No role'], ...ROLES]}
            />
          ))}
        </Form>
        <div role="status">{isSaved && <Note is="done">The roles are saved.</Note>}</div>
        <Button does={restore}>Restore sign-in</Button>
        {made && <Link made={made} />}
      </div>
    </details>
  );
}

function List({ title, none, children }: { title: string; none: string; children(all: Accounts): VNode[] }): VNode {
  return (
    <Loaded query={useQuery('GET /v1/accounts', {})}>
      {(accounts) => {
        const entries = children(accounts);
        return (
          <Section title={title}>
            {entries.length > 0 ? <ul class="rows">{entries}</ul> : <p class="quiet">{none}</p>}
          </Section>
        );
      }}
    </Loaded>
  );
}

export const People = (): VNode => (
  <>
    <List title="People" none="Nobody is in your projects yet.">
      {({ people }) =>
        people.map((person) => (
          <Entry key={person.name} kind="person" {...person} about={<Text of={rolesText(person.roles)} />}>
            <Access person={person} />
          </Entry>
        ))
      }
    </List>
    <Invite kind="person" />
  </>
);

export const Machines = (): VNode => (
  <>
    <List title="Machines" none="No machine has joined yet.">
      {({ machines }) =>
        machines.map(({ online, seenAt, projects, isRunner, ...machine }) => (
          <Entry
            key={machine.id}
            kind="machine"
            {...machine}
            badge={<Badge tone={online ? 'green' : 'amber'}>{online ? 'Online' : 'Unreachable'}</Badge>}
            about={visible(
              `${isRunner ? 'Runner for' : 'For'} ${projects.map(reach).join(', ')}${online ? '' : lastHeard(seenAt)}`,
            )}
          />
        ))
      }
    </List>
    <Invite kind="machine" />
  </>
);

export const Invitations = (): VNode => (
  <List title="Open invitations" none="None is open. Make one under People or Machines.">
    {({ invitations }) =>
      invitations.map(({ id, kind, name, roles, reusable, restores, by, expiresAt }) => (
        <Entry
          key={id}
          kind="invitation"
          id={id}
          name={name}
          badge={<Badge tone="grey">{reusable ? 'Runners' : restores ? 'Restores sign-in' : capital(kind)}</Badge>}
          about={
            <Text
              of={`${kind === 'person' ? rolesText(roles) : `For ${Object.keys(roles).map(reach).join(', ')}`}. By ${by}${expiresAt ? `, until ${moment(expiresAt)}` : ''}.`}
            />
          }
        />
      ))
    }
  </List>
);
