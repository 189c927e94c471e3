// A hub on which one of each kind of thing waits.
import { holdOn, randomId, SimulatedMachine } from '../simulated.ts';
import { following, launchOf, moveOf, PROJECT } from '../support.ts';

const NOTHING = { killed: [], frozen: [], running: [], handedOff: [] };
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

/** A machine that is online. It confirms what it has been sent only when `confirm` is called. */
export async function online(hub, name, project = PROJECT) {
  const machine = await new SimulatedMachine(hub.localUrl, project).join(await hub.invite('machine', name));
  const seen = await following(machine);
  const confirm = async (more) => {
    const stream = machine.follow();
    await machine.applied((await stream.next()).value.position, more);
    await stream.return();
  };
  return Object.assign(machine, { seen, confirm });
}

/** Starts an agent that makes one move. */
export async function makeMove(machine, kind, { agent = 'claude', minutes = 0, holds = [], state, report, ...more }) {
  const instance = randomId();
  const by = { kind: 'agent', name: agent, instance };
  const at = minutesAgo(minutes);
  const move = moveOf(kind, { instance, by, at, holds: holds.map(({ id }) => id), ...more });
  await machine.send(
    machine.event(
      launchOf(instance, { agent: `${agent} --continue`, host: agent, branch: more.branch, task: more.task }),
      { at },
    ),
    machine.event(
      { kind: 'move', move, holds: holds.map((hold) => ({ ...hold, by, at, move: move.id })) },
      { at, states: state && [{ instance, state }] },
    ),
    machine.event({ kind: 'settle', move: move.id, report: { ...NOTHING, ...report } }, { at }),
  );
  return move;
}

export const readHold = (value, summary = value, more = {}) =>
  holdOn(value, { reading: { dormant: false, summary: [summary] }, ...more });

export async function busyTeam(hub) {
  const laptop = await online(hub, 'laptop');
  const runner = await online(hub, 'build-box', 'example.com/acme/billing');
  const question = await makeMove(laptop, 'clarify', {
    minutes: 42,
    state: 'waiting',
    branch: 'split-names',
    text: 'The migration drops users.full_name, which the mobile app still reads. Should I keep the column for one more release?',
    options: ['Keep it for one release', 'Drop it now'],
  });
  const push = readHold('git push origin main', 'a push to main on origin');
  const objection = await makeMove(laptop, 'dissent', {
    agent: 'codex',
    minutes: 17,
    branch: 'main',
    text: 'Two payment tests fail since the rounding change. I would not ship this until someone has looked.',
    holds: [push],
  });
  for (const recognised of ['git push origin HEAD:main', 'git push --force-with-lease'])
    await laptop.report({ kind: 'refusal', instance: objection.instance, holds: [push.id], recognised });
  const pause = await makeMove(runner, 'pause', {
    agent: 'pi',
    minutes: 6,
    state: 'paused',
    task: 'invoices',
    branch: 'backfill',
    text: 'DATABASE_URL points at production, not staging.',
    report: { killed: ['node scripts/backfill.js --all'], handedOff: ['docker compose up worker'] },
  });
  await makeMove(runner, 'decline', {
    minutes: 3,
    state: 'locked',
    text: 'I will not edit the audit log to hide the refunds.',
  });
  const suggestions = [{ kind: 'command', value: 'terraform apply' }];
  const dormant = holdOn('terrafrom apply', {
    reading: { dormant: true, summary: [], whyDormant: 'no program here is called `terrafrom`', suggestions },
  });
  const claimed = readHold('migrations/**', 'writing or deleting migrations/**', {
    kind: 'path',
    reason: 'The schema is frozen.',
  });
  await laptop.report(
    { kind: 'hold', holds: [dormant, claimed] },
    { kind: 'release', holds: [claimed.id], by: { kind: 'person', name: 'grace' } },
  );
  for (const machine of [laptop, runner]) await machine.confirm();
  return { laptop, runner, question, objection, pause, push, dormant, claimed };
}
