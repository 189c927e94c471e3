// The overview of a team's report. Unlike the measures, it has the runs that go on.

import { sql } from 'kysely';
import { machineEvent } from '../../client/hub/events.ts';
import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import { holdName } from '../../model/phrases.ts';
import { type HoldTally, WaitingTally } from '../../platform/pure/report/overview.ts';
import type { Overview } from '../../platform/pure/report/schema.ts';
import type { Db } from './tables.ts';

const PAGE_LENGTH = 1000;
/** `claim` is a release on one machine. */
const LETTING_GO = ['claim', 'once', 'lift', 'release', 'replace'];

async function waitingIn(db: Db, projects: string[]): Promise<Overview['waiting']> {
  const tally = new WaitingTally();
  const where = (flag: 'is_open' | 'waits') => sql<boolean>`project = any(${projects}) and ${sql.ref(flag)}`;
  for (const { data } of await db.selectFrom('moves').select('data').where(where('is_open')).execute()) tally.add(data);
  for (const { data } of await db.selectFrom('instances').select('data').where(where('waits')).execute())
    for (const { id, at, attempt } of data.asks ?? []) tally.add({ id, kind: 'ask', at, text: attempt });
  return tally.waiting;
}

async function addEvents(db: Db, projects: string[], since: string, holds: HoldTally): Promise<void> {
  const kinds = ['refusal', 'uphold', ...LETTING_GO];
  for (let after: number | undefined = 0; after !== undefined; ) {
    const events: { cursor: number; kind: string; at: string; items: string[]; body: string }[] = await db
      .selectFrom('events')
      .select(['cursor', 'kind', 'at', 'items', 'body'])
      .where(sql<boolean>`kind = any(${kinds}) and project = any(${projects}) and at >= ${since} and cursor > ${after}`)
      .orderBy('cursor')
      .limit(PAGE_LENGTH)
      .execute();
    for (const { kind, at, items, body } of events) {
      const fact = kind === 'refusal' ? machineEvent.safeParse(JSON.parse(body)).data?.fact : undefined;
      const isNo = kind === 'uphold' || (fact?.kind === 'refusal' && fact.cause === REFUSED_BY_PERSON);
      for (const id of items) {
        if (kind === 'refusal') holds.refuse(id, at);
        if (LETTING_GO.includes(kind)) holds.release(id, at);
        if (isNo) holds.uphold(id);
      }
    }
    after = events[PAGE_LENGTH - 1]?.cursor;
  }
}

/** `holds` has the yeses to asks already, which only a run's row tells. A hold that stayed on its machine is left out. */
export async function overviewOf(db: Db, projects: string[], since: string, holds: HoldTally): Promise<Overview> {
  await addEvents(db, projects, since, holds);
  const outcomes = holds.outcomes();
  const rows = await db
    .selectFrom('holds')
    .select('data')
    .where(sql<boolean>`project = any(${projects}) and id = any(${outcomes.map(({ id }) => id)})`)
    .execute();
  const names = new Map(rows.map(({ data }) => [data.id, holdName(data)]));
  return {
    waiting: await waitingIn(db, projects),
    holds: outcomes.flatMap((hold) => {
      const name = names.get(hold.id);
      return name === undefined ? [] : { ...hold, name };
    }),
  };
}
