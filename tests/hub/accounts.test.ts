import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../client/hub/limits.ts';
import { createTeam, PUSH } from './machines.ts';
import { secretOf } from './simulated.ts';
import { codeOf, createHub, following, PASSPHRASE, PROJECT as project } from './support.ts';

const ADMIN = { role: 'admin' };
const NEW = 'quite another phrase';

const use = (hub, url) => hub.as()('POST /v1/sign-up', { invitation: secretOf(url), passphrase: NEW });
const signIn = (hub, name, passphrase) => hub.as()('POST /v1/sign-in', { name, passphrase, wantsSession: true });
const setRole = (by, name, role, where = '*') => by.call('POST /v1/roles', { name, changes: { [where]: role } });
const listed = async (by) => (await by.call('GET /v1/accounts')).invitations.map(({ name }) => name);

describe('an invitation', () => {
  it('takes no account over, however the name is typed', async () => {
    const hub = await createHub('PostgreSQL');
    const zoe = await hub.person('Zoë Groß', ADMIN);
    const spellings = [
      'zoë groß',
      'ZOË GROSS',
      ' Zoë  Groß ',
      'Zoë\u00a0Groß',
      'Ｚoë Groß',
      'zoe\u0308 Groß',
      'Zoë Groß\ufe0f',
    ];
    for (const name of spellings) await expect(hub.invite('person', name), name).rejects.toThrow('that name exists');
    for (const more of [{ role: 'viewer' }, { projects: [project] }])
      await expect(hub.invite('person', 'Zoë Groß', more)).rejects.toThrow('that name exists');
    const same = { kind: 'person', name: 'Zoë Groß', ...ADMIN };
    await expect(zoe.call('POST /v1/invite', same)).rejects.toThrow('that name exists');
    expect((await signIn(hub, 'zoë  GROSS', PASSPHRASE)).person.name).toBe('Zoë Groß');

    const [first, second] = [await hub.invite('person', 'Al Bo'), await hub.invite('person', 'al  bo', ADMIN)];
    await use(hub, first);
    expect([await codeOf(use(hub, second)), await listed(zoe)]).toEqual(['invitation-gone', []]);
  });

  it('by the owner gives a hub without an admin one, and can be repeated', async () => {
    const hub = await createHub('PostgreSQL');
    await hub.person('ada');
    for (const _ of ['without an admin', 'again'])
      expect((await use(hub, await hub.invite('person', 'ada', ADMIN))).person.roles).toEqual({ '*': 'admin' });
  });

  it('restores a sign-in with the roles of today, after any number of wrong passphrases', async () => {
    const hub = await createHub('PostgreSQL');
    const [ada] = [await hub.person('ada', ADMIN), await hub.person('bo', ADMIN)];
    await Promise.allSettled(Array.from({ length: LIMITS.failuresPerName }, () => signIn(hub, 'BO', 'wrong')));
    expect(await codeOf(signIn(hub, 'bo', PASSPHRASE))).toBe('rate-limited');
    const { url, restores } = await ada.call('POST /v1/invite', { kind: 'person', name: 'bo' });
    await setRole(ada, 'bo', 'viewer');
    expect([restores, await listed(ada)]).toEqual([true, ['bo']]);
    await use(hub, url);
    expect((await signIn(hub, 'bo', NEW)).person.roles).toEqual({ '*': 'viewer' });
  });

  it('ends, and is not listed, once it would give more than its maker can, or its person is back', async () => {
    const hub = await createHub('PostgreSQL');
    const ada = await hub.person('ada', ADMIN);
    const narrow = await hub.person('narrow', { ...ADMIN, projects: [project] });
    const bo = await hub.person('bo', { projects: [project] });
    const invite = async (params) => (await narrow.call('POST /v1/invite', { kind: 'person', ...params })).url;
    const links = [await invite({ name: 'bo' }), await invite({ name: 'friend', ...ADMIN, projects: [project] })];
    await setRole(ada, 'bo', 'admin');
    expect(await listed(ada)).toEqual(['friend']);
    await setRole(ada, 'narrow', 'member', project);
    links.push(await hub.invite('person', 'bo'));
    await bo.call('POST /v1/passphrase', { passphrase: NEW });
    expect(await listed(ada)).toEqual([]);
    for (const url of links) expect(await codeOf(use(hub, url))).toBe('invitation-gone');
  });
});

it('ends other sessions, sign-ins and streams with a new passphrase', async () => {
  const hub = await createHub('PostgreSQL');
  const [ada, bo] = [await hub.person('ada'), await hub.person('bo')];
  const other = await signIn(hub, 'ada', PASSPHRASE);
  const stream = await fetch(`${hub.localUrl}/v1/live`, { headers: { authorization: `Bearer ${other.session}` } });
  const ended = stream.text().catch(() => 'ended');
  await ada.call('POST /v1/passphrase', { passphrase: NEW, keepSession: ada.session });
  const codes = (...tokens) => Promise.all(tokens.map((token) => codeOf(hub.as(token)('GET /v1/me'))));
  expect(await codes(other.signIn, other.session)).toEqual(['unauthorized', 'unauthorized']);
  expect(await codes(ada.signIn, ada.session, bo.session)).toEqual(['ok', 'ok', 'ok']);
  expect(await ended).toBe('ended');
  await ada.call('POST /v1/passphrase', { passphrase: PASSPHRASE, keepSession: other.session });
  expect(await codes(other.session), 'an ended session stays so').toEqual(['unauthorized']);
});

it("lets nothing go by a terminal's sign-in after a demotion or a new passphrase", { timeout: 120_000 }, async () => {
  const hub = await createHub('PostgreSQL');
  const team = await createTeam(hub, 'laptop');
  const [laptop] = team.machines;
  const admin = await hub.person('admin', ADMIN);
  await laptop.logIn(await hub.invite('person', 'ada'));
  const { id } = await admin.call('POST /v1/holds', { project: team.project, kind: 'command', value: PUSH });
  await expect.poll(() => laptop.says('list'), { timeout: 60_000 }).toContain(PUSH);
  const release = async () => (await laptop.run(['agency-hold', 'release', id])).stderr;

  await setRole(admin, 'ada', 'viewer');
  expect(await release()).toContain('ada is no member');
  await setRole(admin, 'ada', 'member');
  await hub.as((await signIn(hub, 'ada', PASSPHRASE)).signIn)('POST /v1/passphrase', { passphrase: NEW });
  expect(await release()).toContain('sign in');
  expect(await laptop.pushes()).toBe(false);
});

it('keeps the last admin, also when two act at once', async () => {
  const hub = await createHub('PostgreSQL');
  const ada = await hub.person('ada', ADMIN);
  await hub.person('narrow', { ...ADMIN, projects: ['other'] });
  await hub.invite('person', 'not yet here', ADMIN);
  for (const [route, params] of [
    ['POST /v1/roles', { changes: { '*': 'member' } }],
    ['POST /v1/roles', { changes: { [project]: 'viewer' } }],
    ['POST /v1/roles', { roles: {} }],
    ['POST /v1/revoke', {}],
  ])
    await expect(ada.call(route, { name: 'ADA', ...params })).rejects.toThrow('ada is the only admin of');

  const bo = await hub.person('bo', ADMIN);
  for (const names of [
    ['ada', 'bo'],
    ['bo', 'ada'],
  ]) {
    await Promise.allSettled([setRole(ada, names[0], 'member'), setRole(bo, names[1], 'member')]);
    expect(await hub.admins()).toHaveLength(1);
    for (const name of names) await hub.owner('POST /v1/roles', { name, roles: { '*': 'admin' } });
  }
  await Promise.allSettled([ada.call('POST /v1/revoke', { name: 'bo' }), bo.call('POST /v1/revoke', { name: 'ada' })]);
  expect(await hub.admins()).toHaveLength(1);
});

it("shows a project's admin its machines, and each reader what was done to accounts there", async () => {
  const hub = await createHub('PGlite');
  const ada = await hub.person('ada', ADMIN);
  const narrow = await hub.person('narrow', { ...ADMIN, projects: [project] });
  await following(await hub.machine('everywhere'));
  await hub.machine('idle');
  await hub.machine('both', { projects: [project, 'hidden'] });
  await hub.machine('own', { projects: [project] });
  const { machines } = await narrow.call('GET /v1/accounts');
  expect(machines.map(({ name, projects, isShared }) => [name, projects, isShared]).sort()).toEqual([
    ['both', [project], true],
    ['everywhere', [project], true],
    ['own', [project], undefined],
  ]);

  await ada.call('POST /v1/invite', { kind: 'person', name: 'bo', role: 'viewer' });
  await narrow.call('POST /v1/revoke', { name: 'own' });
  await ada.call('POST /v1/revoke', { name: 'both' });
  await setRole(ada, 'narrow', 'member', project);
  await hub.person('cy');
  await ada.call('POST /v1/revoke', { name: 'cy' });
  const history = async (by, params) =>
    (await by.call('GET /v1/history', params)).entries.map(({ who, summary }) => `${who} ${summary}`);
  const seen = await history(narrow, { kind: 'account' });
  expect(seen.slice(0, 7)).toEqual([
    'ada revoked cy in all projects',
    "cy joined, invited by the hub's owner to all projects",
    "the hub's owner invited cy as member of all projects",
    `ada changed the role of narrow in ${project} from admin to member`,
    `ada revoked the machine both in ${project}`,
    `narrow revoked the machine own in ${project}`,
    'ada invited bo as viewer of all projects',
  ]);
  expect(seen.join()).not.toContain('hidden');
  expect(await history(ada, { kind: 'account', project })).toEqual(seen);
  expect(await history(ada, { search: 'revoked the machine both' })).toHaveLength(2);
  expect((await ada.call('GET /v1/projects')).map(({ name }) => name)).toEqual([project]);
});
