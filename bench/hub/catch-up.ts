// A new machine's first sight of a project, with a long history and with none. Both have the same open holds.
import { onServer, type Postgres } from '../../tests/hub/postgres.ts';
import { holdOn, SimulatedMachine } from '../../tests/hub/simulated.ts';
import { compare } from '../measure.ts';
import type { Stage } from '../stage.ts';
import { type HubProcess, PROJECT, postgresFor, scaled, startHubs } from './cluster.ts';

const EVENTS = scaled(1_000_000);
const OPEN_HOLDS = 100;
const RUNNERS = 3;
/** One event in this many leaves a released hold behind, one a resolved move, and one an ended instance. */
const EVENTS_PER_ROW = 20;

/** Written as SQL, since signing and sending it would take many minutes. The rows are copies of real ones. */
const HISTORY = `
insert into events (project, position, machine, seq, body, signature, at, kind, who, instance, items, summary)
  select project, n + 10, 'gone', n, body, signature, at, 'refusal', who, 'old-' || n / ${EVENTS_PER_ROW},
    array['old-' || n / ${EVENTS_PER_ROW}], summary
  from (select * from events where kind = 'refusal') one, generate_series(1, ${EVENTS}) n;
create temporary view past as select project, 'old-' || n as id, at, n * ${EVENTS_PER_ROW} as changed, data
  from (select * from holds limit 1) one, generate_series(1, ${Math.ceil(EVENTS / EVENTS_PER_ROW)}) n;
insert into moves (project, id, at, changed, data, binding, machine, instance, is_open, is_pending, is_untold)
  select *, changed, 'gone', id, false, false, false from past;
insert into instances (project, id, at, changed, data, is_live, waits) select *, false, false from past;
insert into holds (project, id, at, changed, data, binding, state, waits, words)
  select *, changed, 'released', false, id from past;
update projects set head = ${EVENTS + 10};
analyze`;

type Sides = Record<'snapshot' | 'runner', () => Promise<void>>;

async function sides(stage: Stage, postgres: Postgres, database: string, history = 'analyze'): Promise<Sides> {
  const [hub] = (await startHubs(stage, postgres, database, 1)) as [HubProcess];
  const invitation = await hub.invite('machine', 'ci', true, [PROJECT]);
  const machine = await new SimulatedMachine(hub.url, PROJECT).join(invitation);
  const holds = Array.from({ length: OPEN_HOLDS }, (_, index) => holdOn(`mkdir held-${index}`));
  await machine.report({ kind: 'hold', holds }, { kind: 'refusal', holds: [], recognised: 'mkdir held-0' });
  await onServer(postgres.folder, history, database);
  const runners = Array.from({ length: RUNNERS + 1 }, () => stage.another());
  return {
    async snapshot() {
      const stop = new AbortController();
      const { value } = await machine.follow({}, stop.signal).next();
      stop.abort();
      if (value.holds.length !== OPEN_HOLDS) throw new Error(`a snapshot had ${value.holds.length} holds`);
    },
    async runner() {
      const env = { AGENCY_HOLD_HUB: invitation };
      const outcome = await runners.pop()?.attempt(['agency-hold', 'check', '--', 'mkdir held-0'], { env });
      if (outcome?.code !== 1) throw new Error(`a fresh runner lacked a hold: ${outcome?.output}`);
    },
  };
}

export async function catchUp(stage: Stage): Promise<void> {
  const postgres = await postgresFor(stage);
  const [long, none] = [await sides(stage, postgres, 'long', HISTORY), await sides(stage, postgres, 'empty')];
  const against = `${OPEN_HOLDS} open holds, with ${EVENTS.toLocaleString('en')} events of history against none`;
  await compare(`catching up on ${against}`, 50, [long.snapshot, none.snapshot], 1.5);
  await compare("the same, to a fresh runner's first verdict", RUNNERS, [long.runner, none.runner], 1.5);
}
