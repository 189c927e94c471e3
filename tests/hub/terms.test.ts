// Held reads, exceptions and asking in a team, some of whose machines are of an earlier release.
import { expect, test } from 'vitest';
import { HOLD_FORMAT, TOO_OLD } from '../../client/hub/hold-format.ts';
import { createMachine, createTeam, PUSH } from './machines.ts';
import { holdOn } from './simulated.ts';
import { codeOf, createHub, following, PROJECT } from './support.ts';

const except = [{ kind: 'command', value: 'npm run dev' }];

test('terms travel from a machine and from the hub, without a path of that machine', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'desk');
  const [laptop, desk] = machines;
  const { stdout, stderr } = await laptop.sh(
    'mkdir keys && agency-hold hold --read keys --except-path "$PWD/keys/test.pem" --ask',
  );
  expect(stdout + stderr).toContain('held on 2 of 2 machines');
  expect(await laptop.says('hold', '--path', 'README.md', '--except', 'cp /var/tmp/x README.md')).toContain(
    'is not shared',
  );
  await (await hub.person('ada')).call('POST /v1/holds', { project, kind: 'path', value: 'keys', except });
  await expect
    .poll(() => desk.json('list'))
    .toMatchObject([
      { kind: 'read', value: 'keys', except: [{ kind: 'path', value: './keys/test.pem' }], ask: true },
      { kind: 'path', value: 'keys', except },
    ]);
});

test("an entry with the id of the team's hold and other terms does not stand for it", async () => {
  const hub = await createHub('PGlite');
  const { machines } = await createTeam(hub, 'laptop');
  const [{ id }] = (await machines[0].json('hold', 'git push')).holds;
  const desk = await createMachine(machines[0]);
  const holds = [{ id, kind: 'command', value: 'git push', except: [{ kind: 'command', value: PUSH }] }];
  desk.write('.agency-hold/holds.json', JSON.stringify({ version: 1, holds }));
  expect(await desk.json('list')).toHaveLength(1);
  await desk.hub('join', await hub.invite('machine', 'desk'));
  expect((await desk.json('list')).map((hold) => hold.except?.length)).toEqual([1, undefined]);
  expect(await desk.pushes()).toBe(false);
});

test.each([{ kind: 'read' }, { except }, { ask: true }])(
  'a machine that states no format cannot place a hold with %j, and is not counted',
  async (terms) => {
    const hub = await createHub('PGlite');
    const [old, ada] = [await hub.machine('old'), await hub.person('ada')];
    const seen = await following(old);
    const plain = holdOn('make deploy');
    await old.report({ kind: 'hold', holds: [plain] });
    const spec = { kind: 'path', value: '.env', ...terms };
    const { id } = await ada.call('POST /v1/holds', { project: PROJECT, ...spec });
    // Release 0.3 refuses a tool's name with spaces, and reports that as its reason.
    const unplaceable = { kind: 'tool', value: expect.stringMatching(/^upgrade agency-hold .*\.env$/) };
    await expect.poll(() => seen.holds[id]).toMatchObject(unplaceable);
    expect((await following(old)).holds).toMatchObject({ [id]: unplaceable, [plain.id]: plain });
    await old.applied(seen.position, { unplaced: { [id]: "a tool's name has no spaces" } });
    const item = (id) => ada.call('GET /v1/item', { project: PROJECT, id });
    await expect.poll(async () => (await item(plain.id)).coverage.confirmed).toBe(1);
    const { coverage, holds } = await item(id);
    expect(coverage).toMatchObject({ confirmed: 0, total: 1, missing: [{ name: 'old', problem: TOO_OLD }] });
    expect(holds[0].reading).toBeUndefined();
    const order = { project: PROJECT, kind: 'check', text: 'cat .env' };
    expect(await codeOf(ada.call('POST /v1/orders', order))).toBe('unavailable');

    const upgraded = await following(old, { holdFormat: HOLD_FORMAT });
    expect(upgraded.holds[id]).toMatchObject(spec);
    await old.applied(upgraded.position, { unplaced: {} });
    await expect.poll(async () => (await item(id)).coverage.confirmed).toBe(1);
  },
);
