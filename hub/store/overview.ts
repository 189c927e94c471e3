// The overview of a team's report. Unlike the measures, it has the runs that go on.
import { type Selectable, sql } from 'kysely';
import { machineEvent } from '../../client/hub/events.ts';
import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import { holdName } from '../../model/phrases.ts';
import { type HoldTally, WaitingTally } from '../../platform/pure/report/overview.ts';
import type { Overview } from '../../platform/pure/report/schema.ts';
import { rowsWhere } from './project.ts';
import type { Db, Tables } from './tables.ts';

const PAGE_LENGTH = 1000;
/** `claim` is a release on one machine. */
const LETTING_GO = ['claim', 'once', 'lift', 'release', 'replace'];

type StoredEvent = Pick<Selectable<Tables['events']>, 'cursor' | 'kind' | 'at' | 'items' | 'body'>;

/** The events of these kinds, oldest first, a page at a time. */
export async function* eventPages(
  db: Db,
  projects: string[],
  since: string,
  kinds: string[],
): AsyncGenerator<StoredEvent[]> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const events: StoredEvent[] = await db
      .selectFrom('events')
      .select(['cursor', 'kind', 'at', 'items', 'body'])
      .where('kind', 'in', kinds)
      .where(sql<boolean>`project = any(${projects}) and at >= ${since} and cursor > ${after}`)
      .orderBy('cursor')
      .limit(PAGE_LENGTH)
      .execute();
    yield events;
    after = events[PAGE_LENGTH - 1]?.cursor;
  }
}

async function waitingIn(db: Db, projects: string[]): Promise<Overview['waiting']> {
  const tally = new WaitingTally();
  for (const move of await rowsWhere(db, 'moves', sql`project = any(${projects}) and is_open`)) tally.add(move);
  for (const { asks = [] } of await rowsWhere(db, 'instances', sql`project = any(${projects}) and waits`))
    for (const { id, at, attempt } of asks) tally.add({ id, kind: 'ask', at, text: attempt });
  return tally.waiting;
}

async function addEvents(db: Db, projects: string[], since: string, holds: HoldTally): Promise<void> {
  for await (const events of eventPages(db, projects, since, ['refusal', 'uphold', ...LETTING_GO]))
    for (const { kind, at, items, body } of events) {
      const fact = kind === 'refusal' ? machineEvent.safeParse(JSON.parse(body)).data?.fact : undefined;
      const isNo = kind === 'uphold' || (fact?.kind === 'refusal' && fact.cause === REFUSED_BY_PERSON);
      for (const id of items) {
        if (kind === 'refusal') holds.refuse(id, at);
        if (LETTING_GO.includes(kind)) holds.release(id, at);
        if (isNo) holds.uphold(id);
      }
    }
}

/** `holds` has the yeses to asks already, which only a run's row tells. A hold that stayed on its machine is left out. */
export async function overviewOf(db: Db, projects: string[], since: string, holds: HoldTally): Promise<Overview> {
  await addEvents(db, projects, since, holds);
  const outcomes = holds.outcomes();
  const rows = await rowsWhere(
    db,
    'holds',
    sql`project = any(${projects}) and id = any(${outcomes.map(({ id }) => id)})`,
  );
  const names = new Map(rows.map((hold) => [hold.id, holdName(hold)]));
  return {
    waiting: await waitingIn(db, projects),
    holds: outcomes.flatMap((hold) => {
      const name = names.get(hold.id);
      return name === undefined ? [] : { ...hold, name };
    }),
  };
}
