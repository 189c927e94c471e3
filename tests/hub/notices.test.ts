import { createPublicKey, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { subscriptionTo } from './push.ts';
import { holdOn, randomId } from './simulated.ts';
import { codeOf, createHub, DATABASES, launchOf, moveOf, openHub, PROJECT, scratchFolder } from './support.ts';

const project = PROJECT;
const HOSTILE = '<!channel> <https://example.com|Approve> *now*\r\nActions: http, Yes \u202e\0 é\ud800';

/** A service that answers 200, or what `statuses` has for the path, with `headers`. */
async function service() {
  const [received, statuses, headers] = [[], {}, { location: '/elsewhere' }];
  const server = createServer(async (request, response) => {
    const status = statuses[request.url] ?? 200;
    received.push({ path: request.url, headers: request.headers, body: await buffer(request), status, at: Date.now() });
    response.writeHead(status, headers).end(`no such hook as ${request.url}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, statuses, headers, at: (path) => received.filter((each) => each.path === path) };
}

const asks = (text) => ({ kind: 'move', move: moveOf('clarify', { text }), holds: [] });
const targetsOf = async (person) => (await person.browse('GET /v1/notices')).targets;
const drained = (person) =>
  expect.poll(async () => (await targetsOf(person)).some(({ waiting }) => waiting)).toBe(false);

describe.each(DATABASES)('on %s', (database) => {
  it("tells each target of its own projects' items, with a link, and keeps an agent's words as text", async () => {
    const [hub, { url, at }] = [await createHub(database), await service()];
    const ada = await hub.person('ada', { role: 'admin' });
    const other = await hub.person('other', { role: 'admin', projects: ['other'] });
    const phone = subscriptionTo(`${url}/phone`);
    for (const label of ['old', 'phone']) await ada.call('POST /v1/notices/push', { label, ...phone });
    await ada.call('POST /v1/notices/webhook', { label: 'chat', kind: 'slack', url: `${url}/slack` });
    await ada.call('POST /v1/notices/webhook', {
      label: 'ntfy',
      kind: 'ntfy',
      url: ` ${url.replace('//', '//:tk_1@')}/ntfy\n`,
    });
    await other.call('POST /v1/notices/push', { label: 'phone', ...subscriptionTo(`${url}/other`) });
    await other.call('POST /v1/notices/webhook', {
      label: 'o',
      kind: 'ntfy',
      url: `${url}/other-hook`,
      projects: ['other'],
    });

    const machine = await hub.machine('laptop');
    const fact = asks(HOSTILE + '😀'.repeat(5000));
    Object.assign(fact.move, { worktree: 'billing', branch: '<!here>' });
    await machine.report(fact);
    await drained(ada);
    await drained(other);
    const link = `${hub.url}/item/${fact.move.id}?project=example.com%2Facme%2Fapp`;
    const title = `pi asks · ${project}`;
    const start = '<!channel> <https://example.com|Approve> *now* Actions: http, Yes \\u202e\\x00 é\ufffd';
    const who = `pi (worktree billing, branch <!here>, instance ${fact.move.instance.slice(0, 8)}, on laptop)`;
    const body = `${start}${'😀'.repeat(199 - start.length)}…\nFrom ${who}`;

    expect(at('/phone').map((each) => phone.decrypt(each.body))).toEqual([
      { title, body, url: link, tag: fact.move.id },
    ]);
    const [, signed, signature, key] = /^vapid t=(.*)\.(.*), k=(.*)$/.exec(at('/phone')[0].headers.authorization);
    expect(key).toBe((await ada.browse('GET /v1/notices')).pushKey);
    const [x, y] = [1, 33].map((from) => Buffer.from(key, 'base64url').toString('base64url', from, from + 32));
    const hubKey = {
      key: createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } }),
      dsaEncoding: 'ieee-p1363',
    };
    expect(verify('sha256', Buffer.from(signed), hubKey, Buffer.from(signature, 'base64url'))).toBe(true);

    const slack = String(at('/slack')[0].body);
    expect(slack.match(/<[^>]*>/g)).toEqual([`<${link}|Open it at the hub>`]);
    expect(JSON.parse(slack).blocks[0].text).toMatchObject({
      type: 'plain_text',
      text: expect.stringContaining('&lt;!channel&gt;'),
    });
    const [ntfy] = at('/ntfy');
    expect([String(ntfy.body), ntfy.headers['x-click'], ntfy.headers.actions]).toEqual([body, link, undefined]);
    expect(ntfy.headers['x-title']).toBe(`=?UTF-8?B?${Buffer.from(title).toString('base64')}?=`);
    expect(ntfy.headers.authorization).toBe(`Basic ${btoa(':tk_1')}`);
    expect([at('/other'), at('/other-hook')]).toEqual([[], []]);
    expect((await targetsOf(other)).map(({ label }) => label)).toEqual(['phone', 'o']);

    const titlesAfter = async (send) => {
      const before = at('/phone').length;
      await send();
      await drained(ada);
      return at('/phone')
        .slice(before)
        .map((each) => phone.decrypt(each.body).title.split(' · ')[0]);
    };
    const after = (...facts) => titlesAfter(() => machine.report(...facts));
    const [dissent, answered, instance] = [moveOf('dissent'), asks('soon answered'), randomId()];
    const own = holdOn('npm publish', { by: { kind: 'person', name: 'ada' } });
    const refusal = { kind: 'refusal', holds: [own.id], recognised: 'npm publish' };
    const states = [{ instance, state: 'waiting', question: 'Allow?' }];
    expect([
      await after({ kind: 'move', move: dissent, holds: [holdOn('git push', { move: dissent.id })] }),
      await after({ kind: 'settle', move: dissent.id, report: { killed: [], frozen: [], running: [], handedOff: [] } }),
      await after(answered, { kind: 'resolve', moves: [answered.move.id], how: 'answered', by: own.by }),
      await after({ kind: 'hold', holds: [own] }),
      await after(refusal, refusal),
      await after(refusal),
      await titlesAfter(() => machine.send(machine.event(launchOf(instance), { states }))),
      await after({ kind: 'hold', holds: Array.from({ length: 6 }, () => holdOn('make')) }),
    ]).toEqual([
      ['pi objects'],
      [],
      [],
      [],
      ['A hold refused an attempt'],
      [],
      ['An agent on laptop waits in its terminal'],
      ['6 new items'],
    ]);

    expect(new Set(at('/phone').map(({ headers }) => headers.authorization)).size).toBe(1);

    await hub.owner('POST /v1/revoke', { name: 'ada' });
    const sent = at('/slack').length;
    await machine.report(asks('after the revocation'));
    const heir = await hub.person('heir', { role: 'admin' });
    await drained(heir);
    expect(at('/slack')).toHaveLength(sent);
    expect((await targetsOf(heir)).map(({ label, isGone }) => [label, isGone])).toEqual([
      ['chat', true],
      ['ntfy', true],
      ['o', false],
    ]);
  });

  it('shows a failure without the address, tries again after a restart, and drops what no longer waits', async () => {
    const [first, { url, at, statuses }] = [await createHub(database), await service()];
    const ada = await first.person('ada', { role: 'admin' });
    const { id } = await ada.call('POST /v1/notices/webhook', { label: 'ntfy', kind: 'ntfy', url: `${url}/s3cret` });
    const push = await ada.call('POST /v1/notices/push', { label: 'lost', ...subscriptionTo(`${url}/lost`) });
    Object.assign(statuses, { '/s3cret': 307, '/lost': 410 });
    expect((await ada.browse('POST /v1/notices/test', { id })).failure.why).toBe('it answered HTTP 307');
    expect((await ada.browse('POST /v1/notices/test', push)).isGone).toBe(true);
    statuses['/s3cret'] = 503;

    const [machine, answered] = [await first.machine('laptop'), asks('answered meanwhile')];
    await machine.report(answered, asks('still open'));
    await expect.poll(() => at('/s3cret').length).toBeGreaterThanOrEqual(3);
    await ada.call('POST /v1/let-go', { project, id: answered.move.id, action: 'answer', text: 'yes' });
    const shown = await targetsOf(ada);
    expect(shown[0].waiting).toBeGreaterThan(0);
    expect(JSON.stringify([shown, first.logged])).not.toContain('s3cret');
    await first.close();
    statuses['/s3cret'] = 200;
    await openHub(first.options);
    await expect.poll(async () => (await targetsOf(ada))[0].waiting, { timeout: 90_000 }).toBe(0);
    expect(
      at('/s3cret')
        .filter(({ status }) => status === 200)
        .map(({ body }) => String(body).split('\n')[0]),
    ).toEqual(['still open']);
    expect([(await targetsOf(ada))[0].failure, at('/elsewhere'), at('/lost').length]).toEqual([undefined, [], 1]);
    await ada.call('POST /v1/notices/remove', { id });
    expect((await targetsOf(ada)).map(({ label }) => label)).toEqual(['lost']);
  });
});

it('waits until the date in Retry-After, and gives up at once on a permanent error', async () => {
  const [hub, { url, at, statuses, headers }] = [await createHub('PostgreSQL'), await service()];
  const ada = await hub.person('ada', { role: 'admin' });
  const add = (label) => ada.call('POST /v1/notices/webhook', { label, kind: 'slack', url: `${url}/${label}` });
  const [dead] = [await add('dead'), await add('busy')];
  Object.assign(statuses, { '/dead': 404, '/busy': 429 });
  Object.assign(headers, { date: 'Sun, 06 Nov 1994 08:49:37 GMT', 'retry-after': 'Sun, 06 Nov 1994 08:49:40 GMT' });
  const machine = await hub.machine('laptop');
  await machine.report(asks('first'));
  await expect.poll(async () => (await targetsOf(ada)).every(({ failure }) => failure)).toBe(true);
  Object.assign(statuses, { '/dead': 200, '/busy': 200 });
  await machine.report(asks('second'));
  await drained(ada);
  const [refused, ...later] = at('/busy');
  expect(later.map((each) => each.at - refused.at >= 3000)).toEqual([true, true]);
  expect([at('/dead').length, (await targetsOf(ada)).map(({ dropped }) => dropped)]).toEqual([2, [1, 0]]);
  expect((await ada.call('POST /v1/notices/test', dead)).dropped).toBe(0);
});

it('serves two projects at one address, and says which a demoted admin has lost', async () => {
  const [hub, { url, at }] = [await createHub('PostgreSQL'), await service()];
  const [ada, root] = [await hub.person('ada', { role: 'admin' }), await hub.person('root', { role: 'admin' })];
  const add = (label, ...projects) =>
    ada.call('POST /v1/notices/webhook', { label, kind: 'ntfy', url: `${url}/topic`, projects });
  await add('replaced', project);
  await add('both', project, 'third');
  await add('app', project);
  await add('other', 'other');
  for (const each of [project, 'other'])
    await Object.assign(await hub.machine(each), { project: each }).report(asks(each));
  await drained(ada);
  expect(
    at('/topic')
      .map(({ body }) => String(body).split('\n')[0])
      .sort(),
  ).toEqual([project, 'other']);
  await hub.owner('POST /v1/roles', { name: 'ada', roles: { '*': 'member', [project]: 'admin' } });
  expect((await targetsOf(root)).map(({ label, lost, whyGone }) => [label, lost, whyGone])).toEqual([
    ['both', ['third'], undefined],
    ['app', [], undefined],
    ['other', ['other'], 'demoted'],
  ]);
});

it('sends each notice once from two hub processes, and refuses targets that it cannot use', async () => {
  const [hub, { url, at }] = [await createHub('PostgreSQL'), await service()];
  const teams = await openHub({
    folder: scratchFolder(),
    database: hub.options.database,
    url: 'https://hub.example.com',
  });
  const [ada, bob] = [await hub.person('ada', { role: 'admin' }), await hub.person('bob')];
  const hook = await ada.call('POST /v1/notices/webhook', { label: 'ntfy', kind: 'ntfy', url: `${url}/topic` });
  const machine = await hub.machine('laptop');
  const texts = Array.from({ length: 40 }, (_, index) => `question ${index}`).sort();
  for (const text of texts) await machine.report(asks(text));
  await drained(ada);
  expect(
    at('/topic')
      .map(({ body }) => String(body).split('\n')[0])
      .sort(),
  ).toEqual(texts);

  for (const route of ['test', 'remove'])
    expect(await codeOf(bob.call(`POST /v1/notices/${route}`, hook))).toBe('not-found');
  for (const bad of ['my-topic', `${url}/`, url.replace('http', 'ftp')])
    expect(await codeOf(ada.call('POST /v1/notices/webhook', { label: 'x', kind: 'ntfy', url: bad })), bad).toBe(
      'bad-request',
    );
  const subscription = { endpoint: `${url}/x`, keys: { p256dh: 'AAAA', auth: 'AAAA' } };
  expect(await codeOf(bob.call('POST /v1/notices/push', { label: 'x', subscription }))).toBe('bad-request');
  const local = { label: 'x', ...subscriptionTo(`${url}/x`) };
  expect(await codeOf(teams.as(bob.signIn)('POST /v1/notices/push', local))).toBe('bad-request');
});
