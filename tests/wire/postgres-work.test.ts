// Real libraries and real work on PostgreSQL under the real gate, against what they do with nothing held.
import { afterAll, expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { servePostgres } from './postgres-server.ts';

const REASON = 'not before review';
const server = await servePostgres(afterAll);

async function prepare(files = {}) {
  const [world, database] = await Promise.all([createWorld(), server.database()]);
  Object.assign(world.env, database.env, { SOCKETS: server.folder, PYTHONDONTWRITEBYTECODE: '1' });
  for (const [path, text] of Object.entries(files)) world.write(path, text);
  const hold = async (...what) => (await world.json('hold', ...what, '--reason', REASON)).holds[0].id;
  async function works(script) {
    const { code, stdout, stderr } = await world.agent(`set -e\n${script}`);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  return { world, database, hold, works };
}

const LIBRARIES = `
import asyncio, os, asyncpg, psycopg2, psycopg2.errors, sqlalchemy as sa
for way in [{'sslmode': 'disable'}, {'sslmode': 'require'}, {'host': os.environ['SOCKETS']}]:
    c = psycopg2.connect(**way); k = c.cursor()
    try: k.execute('drop table ' + 'users')
    except psycopg2.errors.InsufficientPrivilege as error: print('${REASON}' in str(error))
    c.rollback(); k.execute('select id from users'); print(k.fetchall()); c.close()
async def main():
    c = await asyncpg.connect(os.environ['DATABASE_URL'])
    try: await c.fetch('truncate ' + 'users')
    except asyncpg.InsufficientPrivilegeError as error: print('${REASON}' in str(error))
    await c.copy_records_to_table('logs', records=[('a',)] * 1000)
    await c.execute('create temp table users (id int)'); await c.fetch('drop table ' + 'users')
    print(await c.fetchval('select count(*) from logs'))
asyncio.run(main())
try: psycopg2.connect(channel_binding='require')
except psycopg2.OperationalError as error: print('channel_binding=disable' in str(error))
engine = sa.create_engine(os.environ['DATABASE_URL']); tables = sa.MetaData(); tables.reflect(engine)
try: tables.drop_all(engine)
except sa.exc.ProgrammingError as error: print('${REASON}' in str(error))
`;

test('each library is refused with its own kind of error, and goes on', async () => {
  const { database, hold, works } = await prepare({ 'libraries.py': LIBRARIES });
  await hold('DROP TABLE users');
  expect(await works('python3 libraries.py')).toBe(`${'True\n[(1,)]\n'.repeat(3)}True\n1000\nTrue\nTrue\n`);
  expect(await database.hasUsers()).toBe(true);
});

test('pg_dump and pg_restore give what they give directly, and a restore does not drop the held table', async () => {
  const { world, database, hold, works } = await prepare();
  await database.ask("insert into logs select md5(n::text) || E'\\\\\\n' from generate_series(1, 50000) n");
  const digest = "| grep -v 'restrict ' | md5sum";
  const direct = (await world.sh(`pg_dump ${digest}`)).stdout;
  await hold('DROP TABLE users');
  const restore = 'pg_dump -Fc > dump; createdb copy; pg_restore -j 2 -d copy dump; pg_restore --clean -d copy dump';
  expect(await works(`pg_dump ${digest}; ${restore}; pg_dump copy ${digest}`)).toBe(direct.repeat(2));
  expect((await world.agent('pg_restore --clean -1 -d $PGDATABASE dump')).stderr).toContain(REASON);
  expect(await database.hasUsers()).toBe(true);
});

const DJANGO = {
  'manage.py': `import os, sys
os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)`,
  'settings.py': `import os
SECRET_KEY = 'x'
INSTALLED_APPS = ['django.contrib.contenttypes', 'django.contrib.auth']
DATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql', 'NAME': os.environ['PGDATABASE']}}`,
  'test_people.py': `from django.test import TransactionTestCase
from django.contrib.auth.models import User
class People(TransactionTestCase):
    def test_one(self):
        User.objects.create(username='a'); User.objects.all().delete()`,
  'wipe.py': `import os, django
os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'; django.setup()
from django.core.management.commands import flush
django.core.management.call_command(flush.Command(), interactive=False)`,
};

test("under a hold on Django's flush, migrations and tests work, a script loses nothing, and a pass works", async () => {
  const { world, database, hold, works } = await prepare(DJANGO);
  await world.sh('python3 manage.py migrate contenttypes');
  const id = await hold('python3 manage.py flush');
  await works('python3 manage.py migrate; python3 manage.py test');
  await database.ask("insert into auth_group (name) values ('staff')");
  expect((await world.agent('python3 wipe.py')).stderr).toContain(REASON);
  expect(await database.ask('select name from auth_group')).toHaveLength(1);
  expect(await world.cli('release', id, '--once')).toMatchObject({ code: 0 });
  await works('python3 manage.py flush --noinput');
  expect(await database.ask('select name from auth_group')).toEqual([]);
});

const ALEMBIC = {
  'alembic.ini': '[alembic]\nscript_location = steps\n',
  'steps/env.py': `import os, sqlalchemy as sa
from alembic import context
with sa.create_engine(os.environ['DATABASE_URL']).begin() as connection:
    context.configure(connection=connection); context.run_migrations()`,
  'steps/versions/one.py': `import sqlalchemy as sa
from alembic import op
revision, down_revision = 'one', None
def upgrade():
    op.create_table('orders', sa.Column('id', sa.Integer)); op.add_column('users', sa.Column('name', sa.Text))
def downgrade():
    op.drop_table('orders'); op.drop_column('users', 'name')`,
};

test('Alembic migrates up, and down again over the table that it made', async () => {
  const { database, hold, works } = await prepare(ALEMBIC);
  await hold('prisma migrate reset');
  const alembic = 'python3 -m alembic.config';
  await works(`${alembic} upgrade head; ${alembic} downgrade base; ${alembic} upgrade head`);
  expect(await database.ask('select * from users, orders')).toEqual([]);
});

test('a pass lets one connection into a held database', async () => {
  const enter = `import psycopg2; c = psycopg2.connect(''); c.cursor().execute("insert into logs values ('a')"); c.commit()`;
  const { world, database, hold, works } = await prepare({ 'enter.py': enter });
  const id = await hold('--host', `postgres://localhost:${server.port}/${database.name}`);
  expect((await world.agent('python3 enter.py')).stderr).toContain(REASON);
  expect(await works("psql template1 -Atc 'select 1'; pg_dump -s template1 > /dev/null")).toBe('1\n');
  await world.cli('release', id, '--once');
  expect((await world.agent('python3 enter.py && python3 enter.py')).stderr).toContain(REASON);
  expect(await database.ask('select * from logs')).toHaveLength(1);
});

test('under a hold on one database, a file too long to be read first goes to another, and not to that one', async () => {
  const filler = "insert into logs values ('a row of a long dump');\n".repeat(12_000);
  const { world, database, hold, works } = await prepare({ 'dump.sql': `begin;\n${filler}commit;\n` });
  const other = await server.database();
  await hold('--host', `postgres://localhost:${server.port}/${database.name}`);
  await works(`psql -q ${other.name} < dump.sql; psql -q ${other.name} -f dump.sql`);
  expect((await world.sh(`psql ${other.name} -Atc 'select count(*) from logs'`)).stdout).toBe('24000\n');
  world.write('both.sql', `begin;\n${filler}commit;\n\\connect ${database.name}\ndrop table users;\n`);
  expect((await world.agent(`psql -q ${other.name} -f both.sql`)).stderr).toContain(REASON);
  expect(await database.hasUsers()).toBe(true);
});
