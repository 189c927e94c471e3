import fs from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { LIMITS, SIGN_IN_MS } from '../../client/hub/limits.ts';
import { ROUTES } from '../../client/hub/routes.ts';
import { readAddress } from '../../hub/server/address.ts';
import { subscriptionTo } from './push.ts';
import { randomId, SimulatedMachine, secretOf } from './simulated.ts';
import { codeOf, createHub, DATABASES, following, PASSPHRASE, PROJECT } from './support.ts';

const project = PROJECT;
const item = { project, id: 'none' };
const SECRET = 'x'.repeat(43);
/** Nothing waits for a person in that test, so nothing is sent. */
const NOWHERE = 'http://127.0.0.1:1/topic';
const PEOPLE = 'viewer member admin';
const SESSIONS = `${PEOPLE} viewer-session member-session admin-session`;
const MEMBERS = 'member admin member-session admin-session';
const ALL = `${SESSIONS} machine other-machine other-admin owner revoked stranger`;
const response = { clientDataJSON: '', attestationObject: '', authenticatorData: '', signature: '' };
const credential = { id: 'none', rawId: 'none', type: 'public-key', response };

/** Each route with a sound request, and everyone who gets past its checks. */
const TABLE = {
  'POST /v1/join': [{ invitation: SECRET, publicKey: SECRET, token: SECRET }, ALL],
  'POST /v1/invitation': [{ invitation: SECRET }, ALL],
  'POST /v1/sign-up': [{ invitation: SECRET, passphrase: PASSPHRASE }, ALL],
  'POST /v1/sign-in': [{ name: 'admin', passphrase: PASSPHRASE }, ALL],
  'GET /v1/me': [{}, `${SESSIONS} other-admin`],
  'POST /v1/passkeys/challenge': [{}, ALL],
  'POST /v1/passkeys/sign-up': [{ invitation: SECRET, label: 'phone', credential }, ALL],
  'POST /v1/passkeys/sign-in': [{ credential }, ALL],
  'POST /v1/passkeys/add': [{ label: 'phone', credential }, `${PEOPLE} other-admin`],
  'POST /v1/passkeys/rename': [{ id: 'none', label: 'phone' }, `${PEOPLE} other-admin`],
  'POST /v1/passkeys/remove': [{ id: 'none' }, `${PEOPLE} other-admin`],
  'POST /v1/sync': [{ project, holds: [], moves: [] }, 'machine'],
  'POST /v1/events': [{ project, events: [] }, 'machine'],
  'POST /v1/applied': [{ project, position: 0 }, 'machine'],
  'POST /v1/pass': [{ project, hold: 'a', pass: 'a', attempt: 'a' }, 'machine'],
  'POST /v1/separate': [{ publicKey: SECRET, token: SECRET }, 'machine other-machine'],
  'POST /v1/leave': [{ project }, 'machine'],
  'GET /v1/coverage': [item, `${SESSIONS} machine`],
  'GET /v1/projects': [{}, `${SESSIONS} machine other-machine other-admin`],
  'GET /v1/live': [{}, `${SESSIONS} other-admin`],
  'GET /v1/inbox': [{ project }, SESSIONS],
  'GET /v1/item': [item, SESSIONS],
  'GET /v1/holds': [{ project }, SESSIONS],
  'GET /v1/instances': [{ project }, SESSIONS],
  'GET /v1/report': [{ project }, SESSIONS],
  'GET /v1/history': [{ project }, SESSIONS],
  'POST /v1/holds': [{ project, kind: 'command', value: 'npm publish' }, MEMBERS],
  'POST /v1/uphold': [item, MEMBERS],
  'POST /v1/orders': [{ project, kind: 'stop', instance: 'none' }, MEMBERS],
  'GET /v1/order': [item, MEMBERS],
  'POST /v1/stop': [item, MEMBERS],
  'POST /v1/put-away': [{ project, machine: 'none' }, MEMBERS],
  'POST /v1/let-go': [{ ...item, action: 'release' }, 'member admin'],
  'POST /v1/let-run': [{ project, instance: 'none', attempt: 'none' }, 'member admin'],
  'POST /v1/replace': [{ ...item, kind: 'command', value: 'x' }, 'member admin'],
  'POST /v1/confirm': [{ project, ids: ['none'] }, 'member admin'],
  'POST /v1/prune': [{ project, olderThanMs: 86_400_000 }, 'admin owner'],
  'GET /v1/notices': [{}, `${SESSIONS} other-admin`],
  'POST /v1/notices/push': [
    { label: 'phone', subscription: subscriptionTo(NOWHERE).subscription },
    `${PEOPLE} other-admin`,
  ],
  'POST /v1/notices/webhook': [{ label: 'team', kind: 'ntfy', url: NOWHERE, projects: [project] }, 'admin'],
  'POST /v1/notices/test': [{ id: 'none' }, `${SESSIONS} other-admin`],
  'POST /v1/notices/remove': [{ id: 'none' }, `${PEOPLE} other-admin`],
  'GET /v1/accounts': [{}, 'admin admin-session other-admin'],
  'POST /v1/invite': [{ kind: 'machine', name: 'new', projects: [project] }, 'admin owner'],
  'POST /v1/roles': [{ name: 'viewer', roles: { [project]: 'viewer' } }, 'admin owner'],
  'POST /v1/revoke': [{ name: 'viewer', kind: 'person' }, 'admin owner'],
  'POST /v1/sign-out': [{}, 'member admin member-session admin-session other-admin'],
  'POST /v1/passphrase': [{ passphrase: PASSPHRASE }, `${PEOPLE} other-admin`],
};

/** The status alone, so that it serves for streams too. */
function statusOf(url, route, params, headers = {}, body = JSON.stringify(params)) {
  const [method, path] = route.split(' ');
  const query = method === 'GET' ? `?${new URLSearchParams(params)}` : '';
  return new Promise((resolve, reject) => {
    request(url + path + query, { method, headers, agent: false }, (response) => {
      resolve(response.statusCode);
      response.destroy();
    })
      .on('error', reject)
      .end(method === 'GET' ? undefined : body);
  });
}

describe.each(DATABASES)('on %s', (database) => {
  it('lets each kind of caller use its own routes, in its own projects, and no others', async () => {
    const hub = await createHub(database);
    const tokens = { stranger: undefined, revoked: (await hub.person('gone', { role: 'admin' })).signIn };
    await hub.owner('POST /v1/revoke', { name: 'gone' });
    tokens.machine = (await hub.machine('one', { projects: [project] })).address.token;
    tokens['other-machine'] = (await hub.machine('two', { projects: ['other'] })).address.token;
    tokens['other-admin'] = (await hub.person('neighbour', { role: 'admin', projects: ['other'] })).signIn;
    for (const role of PEOPLE.split(' ')) {
      const { signIn, session } = await hub.person(role, { role, projects: [project] });
      Object.assign(tokens, { [role]: signIn, [`${role}-session`]: session });
    }
    tokens.owner = hub.ownerToken;

    expect(Object.keys(TABLE).sort()).toEqual(Object.keys(ROUTES).sort());
    for (const [route, [params, wanted]] of Object.entries(TABLE)) {
      // The rows before this one have signed everyone out.
      if (route === 'POST /v1/passphrase') {
        await hub.person('viewer', { role: 'viewer', projects: [project] });
        for (const [key, name] of [...PEOPLE.split(' ').map((role) => [role, role]), ['other-admin', 'neighbour']]) {
          tokens[key] = (await hub.as()('POST /v1/sign-in', { name, passphrase: PASSPHRASE })).signIn;
        }
      }
      const admitted = [];
      for (const [name, token] of Object.entries(tokens)) {
        const status = await statusOf(hub.localUrl, route, params, token && { authorization: `Bearer ${token}` });
        expect([200, 401, 403, 404, 410], `${route} as ${name}`).toContain(status);
        if (status !== 401 && status !== 403) admitted.push(name);
      }
      expect(admitted.sort(), route).toEqual(wanted.split(' ').sort());
    }
    expect(hub.logged).toEqual([]);
  });

  it('shows a person only their own projects, and keeps an admin from reaching past them', async () => {
    const hub = await createHub(database);
    const [all, narrow] = [
      await hub.person('all', { role: 'admin' }),
      await hub.person('narrow', { role: 'admin', projects: ['other'] }),
    ];
    for (const name of [project, 'other'])
      await all.call('POST /v1/holds', { project: name, kind: 'command', value: name });
    expect((await narrow.call('GET /v1/holds')).holds.map(({ value }) => value)).toEqual(['other']);
    const { entries } = await narrow.call('GET /v1/history');
    expect([...new Set(entries.map((entry) => entry.project))]).toEqual(['other', '*']);
    expect((await narrow.call('GET /v1/projects')).map(({ name }) => name)).toEqual(['other']);
    expect((await narrow.call('GET /v1/accounts')).people.map(({ name }) => name)).toEqual(['narrow']);
    for (const [route, params] of [
      ['POST /v1/invite', { kind: 'person', name: 'friend' }],
      ['POST /v1/invite', { kind: 'person', name: 'ALL', projects: ['other'] }],
      ['POST /v1/roles', { name: 'narrow', roles: { '*': 'admin' } }],
      ['POST /v1/revoke', { name: 'all' }],
    ])
      expect(await codeOf(narrow.call(route, params)), JSON.stringify(params)).toBe('forbidden');
    const { url } = await narrow.call('POST /v1/invite', { kind: 'person', name: 'later', projects: ['other'] });
    await hub.person('later', { role: 'admin' });
    expect(await codeOf(hub.as()('POST /v1/sign-up', { invitation: secretOf(url), passphrase: PASSPHRASE }))).toBe(
      'invitation-gone',
    );
  });

  it('takes an invitation once and in time, unless it is reusable, and ends what is revoked', async () => {
    const hub = await createHub(database);
    const joining = (url) => new SimulatedMachine(hub.localUrl, project).join(url);
    const single = await hub.invite('machine', 'laptop');
    const results = await Promise.allSettled([joining(single), joining(single), joining(single)]);
    const winners = results.filter(({ status }) => status === 'fulfilled');
    expect(winners).toHaveLength(1);
    expect(await codeOf(winners[0].value.join(single))).toBe('ok');
    expect(await codeOf(joining(await hub.invite('machine', 'late', { lastsMs: 1 })))).toBe('invitation-gone');
    expect(await codeOf(joining(await hub.invite('person', 'ada')))).toBe('bad-request');

    const reusable = await hub.invite('machine', 'ci', { reusable: true });
    const runners = [await joining(reusable), await joining(reusable)];
    const stream = await following(runners[0]);
    expect(await hub.owner('POST /v1/revoke', { name: 'ci' })).toMatchObject({
      machines: [expect.any(String), expect.any(String)],
      invitations: 1,
    });
    await expect.poll(() => stream.isOpen).toBe(false);
    expect([
      await codeOf(runners[1].send()),
      await codeOf(joining(reusable)),
      await codeOf(runners[0].join(reusable)),
    ]).toEqual(['unauthorized', 'invitation-gone', 'invitation-gone']);
    expect(await codeOf(winners[0].value.send())).toBe('ok');
  });

  it('limits failed sign-ins, ends a sign-in after its time, and restores a lost one', async () => {
    const hub = await createHub(database);
    const ada = await hub.person('Ada', { role: 'admin' });
    const signIn = (passphrase, name = 'ada') => codeOf(hub.as()('POST /v1/sign-in', { name, passphrase }));
    expect([await signIn(PASSPHRASE), await signIn(PASSPHRASE, 'nobody')]).toEqual(['ok', 'unauthorized']);
    const tries = await Promise.all(Array.from({ length: LIMITS.failuresPerName + 3 }, () => signIn('wrong')));
    expect(tries.filter((code) => code === 'rate-limited')).toHaveLength(3);
    expect(await signIn(PASSPHRASE)).toBe('rate-limited');

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + SIGN_IN_MS + 1000, shouldAdvanceTime: true });
    try {
      expect([await codeOf(ada.call('GET /v1/me')), await codeOf(ada.browse('GET /v1/me'))]).toEqual([
        'unauthorized',
        'ok',
      ]);
      expect(await signIn(PASSPHRASE)).toBe('ok');
      const invitation = secretOf(await hub.invite('person', 'Ada'));
      const restored = await hub.as()('POST /v1/sign-up', { invitation, passphrase: 'quite another phrase' });
      expect(restored.person.roles).toEqual({ '*': 'admin' });
      expect([await codeOf(ada.browse('GET /v1/me')), await signIn(PASSPHRASE)]).toEqual([
        'unauthorized',
        'unauthorized',
      ]);
    } finally {
      vi.useRealTimers();
    }
  });
});

it('stores no secret as it was given, and logs none', async () => {
  const hub = await createHub('PGlite');
  const invitation = await hub.invite('machine', 'ci', { reusable: true });
  const machine = await new SimulatedMachine(hub.localUrl, project).join(invitation);
  const ada = await hub.person('a-name-to-find');
  await hub.close();
  const { folder } = hub.options;
  const files = fs
    .readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
  const found = (text) => files.filter((file) => fs.readFileSync(file).includes(text)).length;
  expect(found('a-name-to-find')).toBeGreaterThan(1);
  const secrets = [secretOf(invitation), machine.address.token, ada.signIn, ada.session, PASSPHRASE, hub.ownerToken];
  expect(secrets.map(found)).toEqual(secrets.map(() => 0));
  expect(hub.logged).toEqual([]);
});

it('refuses other sites, bad bodies and floods quickly, and describes itself', async () => {
  const hub = await createHub('PostgreSQL');
  const machine = await hub.machine('one');
  const headers = { authorization: `Bearer ${machine.address.token}` };
  const post = (body, more = {}) => statusOf(hub.localUrl, 'POST /v1/events', {}, { ...headers, ...more }, body);
  const sound = JSON.stringify({ project, events: [] });
  expect([
    await post(sound, { origin: hub.url }),
    await post(sound, { origin: 'http://localhost:1' }),
    await post(sound, { host: 'rebound.example.com' }),
    await post('{'),
    await post('null'),
    await post(JSON.stringify({ project: '*', events: [] })),
    await post('', { 'content-length': LIMITS.bodyBytes + 1 }),
    await post(JSON.stringify({ project, events: [{ body: 'x'.repeat(LIMITS.eventBytes + 1), signature: '' }] })),
    await statusOf(hub.localUrl, 'GET /healthz', {}, { host: 'balancer.example.com' }),
  ]).toEqual([200, 403, 421, 400, 400, 400, 413, 413, 200]);

  const { paths } = await (await fetch(`${hub.localUrl}/openapi.json`)).json();
  expect(paths['/v1/holds'].post.requestBody.content['application/json'].schema.required).toEqual([
    'kind',
    'value',
    'project',
  ]);
  expect(await (await fetch(`${hub.localUrl}/metrics`)).text()).toMatch(
    /request_seconds_count\{route="POST \/v1\/events",status="413"\} 2/,
  );
  const codes = new Set();
  for (let sent = 0; sent < LIMITS.strangerRequestsPerMinute * 2 && !codes.has('rate-limited'); sent++)
    codes.add(await codeOf(hub.as(randomId())('GET /v1/me')));
  expect([...codes]).toEqual(['unauthorized', 'rate-limited']);
  expect(await post(sound)).toBe(200);
});

it.each([
  [{}, 'http://localhost:7420'],
  [{ listen: '[::1]:80' }, 'http://localhost:80'],
  [{ url: 'https://hub.example.com/' }, 'https://hub.example.com'],
  [{ listen: '0.0.0.0:1', hasTls: true, url: 'https://hub.example.com:1' }, 'https://hub.example.com:1'],
  [{ listen: '0.0.0.0:1', behindProxy: true, url: 'https://hub.example.com' }, 'https://hub.example.com'],
  [{ listen: '0.0.0.0:1' }, /needs TLS/],
  [{ listen: '[::]:1', url: 'https://hub.example.com' }, /needs TLS/],
  [{ listen: '0.0.0.0:1', behindProxy: true, url: 'http://hub.example.com' }, /needs TLS/],
  [{ url: 'http://hub.example.com' }, /in the clear/],
  [{ url: 'https://example.com/hub' }, /no path/],
  [{ listen: '7420' }, /HOST:PORT/],
])('reads the address %j', (options, wanted) => {
  const url = () => readAddress(options).url(readAddress(options).port);
  if (typeof wanted === 'string') expect(url()).toBe(wanted);
  else expect(url).toThrow(wanted);
});
