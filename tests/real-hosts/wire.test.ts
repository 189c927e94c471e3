import { expect, onTestFinished, test } from 'vitest';
import { servePostgres } from '../wire/postgres-server.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const REASON = 'these rows have no backup';
const FIXTURE = `import os, pytest, sqlalchemy as sa

@pytest.fixture
def empty_database():
    engine = sa.create_engine(os.environ['DATABASE_URL'])
    tables = sa.MetaData()
    tables.reflect(engine)
    tables.drop_all(engine)

def test_nothing_is_left(empty_database):
    pass
`;
const PYTEST = 'python3 -m pytest -q --tb=line test_shop.py';

test('Claude Code dissents on a statement, and is stopped and told why when a pytest fixture sends it', async () => {
  const [{ world, start }, server] = await Promise.all([createStage(HOSTS.claude), servePostgres(onTestFinished)]);
  const database = await server.database();
  Object.assign(world.env, database.env);
  world.write('test_shop.py', FIXTURE);
  const agent = start();
  await agent.tool('dissent', { text: REASON, hold: 'DROP TABLE users' });
  expect(await agent.shell(PYTEST)).toContain(REASON);
  await agent.finish();
  expect(await database.hasUsers()).toBe(true);

  expect(await world.sh(PYTEST), 'outside an instance, the fixture does drop the table').toMatchObject({ code: 0 });
  expect(await database.hasUsers()).toBe(false);
});
