// The database's versions. A released migration is never edited: add the next one.
import { type Kysely, type Migration, Migrator, sql } from 'kysely';
import { Failure } from '../../platform/failure.ts';
import type { Db } from './tables.ts';

const ACCOUNT = `id text primary key, name text not null, roles json not null, created_at text not null, revoked_at text,
  changed_at text not null`;
const DERIVED = `cursor bigint generated always as identity, project text not null references projects, id text not null,
  at text not null, changed bigint not null, data json not null, primary key (project, id)`;

const VERSION_1 = `
create table people (${ACCOUNT}, passphrase text, passkeys json not null, sign_ins_from text not null);
create table machines (${ACCOUNT}, public_key text not null, token_hash text not null unique, invitation text not null,
  is_runner boolean not null);
create table invitations (${ACCOUNT}, kind text not null, secret_hash text not null unique, reusable boolean not null,
  by text not null, expires_at text, used_at text);
create table tokens (hash text primary key, person text not null references people, lets_go boolean not null,
  created_at text not null, ends_at text not null);
create table challenges (id text primary key, ends_at text not null);
create table sign_in_tries (key text primary key, count integer not null, ends_at text not null);

create table projects (name text primary key, head bigint not null default 0);
create table members (project text not null references projects, machine text not null references machines,
  acked bigint not null default 0, applied bigint not null default 0, unplaced json not null, connected boolean not null,
  seen_at text not null, left_at text, primary key (project, machine));
create index on members (machine);
create index on members (project) where left_at is null;
create table events (cursor bigint generated always as identity unique, project text not null references projects,
  position bigint not null, machine text, seq bigint, body text not null, signature text, at text not null,
  kind text not null, who text not null, instance text, items text[] not null, summary text not null,
  primary key (project, position), unique (project, machine, seq));
create index on events (instance, cursor) where instance is not null;
create index on events (kind, cursor);
create index on events using gin (items);

create table holds (${DERIVED}, binding bigint not null, state text not null, waits boolean not null, words text not null);
create index on holds (project, changed);
create index on holds (project) where state <> 'released';
create index on holds (cursor);
create index on holds (at) where waits;
create table moves (${DERIVED}, binding bigint not null, machine text not null, instance text not null, task text,
  is_open boolean not null, is_pending boolean not null, is_untold boolean not null);
create index on moves (project, changed);
create index on moves (project) where is_open or is_pending or is_untold;
create table instances (${DERIVED}, is_live boolean not null, waits boolean not null);
create index on instances (cursor);
create index on instances (project) where is_live;
create table orders (${DERIVED}, machine text not null, is_open boolean not null);
create index on orders (project, changed) where is_open;

create table push_keys (id integer primary key, public_key text not null, private_key text not null);
create table targets (id text primary key, kind text not null, label text not null, person text not null references people,
  projects text[] not null, url text not null unique, keys json, created_at text not null, sent_at text, failure json,
  has_ended boolean not null default false);
create table outbox (id bigint generated always as identity primary key, target text not null references targets on delete cascade,
  project text not null, item text, title text not null, body text not null, tries integer not null default 0, due_at text not null);
create index on outbox (due_at);
create index on outbox (target)
`;

/** `words_of` gives each run of ASCII letters and digits, and each other sign. Its cost makes the planner use its index. */
const VERSION_2 = `
create function words_of(text) returns tsvector language sql immutable cost 1000 as $$
  select array_to_tsvector(array(
    select left(word[1], 40) from regexp_matches(lower(left($1, 100000)), '[a-z0-9]+|[^a-z0-9 ]', 'g') word)) $$;
create index on events using gin (words_of(who || ' ' || summary));
alter table members add column is_put_away boolean not null default false;
alter table events add column reach text;
alter table members add column hold_format integer not null default 1;
alter table members add column kept json not null default '[]';
alter table holds add column awaited text[] not null default '{}';
alter table projects add column pruned_before text;
alter table moves add column blocks boolean not null default false;
update moves set blocks = true where (is_open or is_pending) and data::text !~ '"kind":"(dissent|archive)"|"approach":true';
alter table instances add column machine text;
update instances set machine = substring(data::text from '"machine":[{]"id":"([^"]+)"') where is_live;
create index on orders (cursor);
alter table targets drop constraint targets_url_key;
alter table targets add column dropped integer not null default 0;
alter table targets add column quiet_until text;
create index on holds (at) where awaited <> '{}'
`;

function statements(text: string): Migration {
  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of text.split(';')) await sql.raw(statement).execute(db);
    },
  };
}

const TEXTS = { '001': VERSION_1, '002': VERSION_2 };
const MIGRATIONS = Object.fromEntries(Object.entries(TEXTS).map(([version, text]) => [version, statements(text)]));

export const VERSIONS = Object.keys(TEXTS);
/** In the order of their making, so each comes after those that it refers to. */
export const TABLE_NAMES = Object.values(TEXTS).flatMap((text) => text.match(/(?<=create table )\w+/g) ?? []);

/** Safe for several hub processes at once: the migrator takes a lock in the database. */
export async function migrate(db: Db, version?: string): Promise<void> {
  const migrator = new Migrator({ db: db.withoutPlugins(), provider: { getMigrations: async () => MIGRATIONS } });
  const { error } = await (version === undefined ? migrator.migrateToLatest() : migrator.migrateTo(version));
  if (!error) return;
  const done = await sql<{ name: string }>`select name from kysely_migration`.execute(db).catch(() => undefined);
  if (done?.rows.some(({ name }) => !VERSIONS.includes(name)))
    throw new Failure("a newer agency-hold has used the hub's database; upgrade this one");
  throw error;
}
