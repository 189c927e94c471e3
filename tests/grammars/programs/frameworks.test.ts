import { writeFiles } from '../project.ts';
import { trial, withProgram } from './trial.ts';

const hasTable = async ({ run }, name) => (await run('sqlite3 shop.db .tables')).stdout.includes(name);

withProgram('django-admin', () => {
  trial('django-admin migrate --pythonpath . --settings shop', {
    setUp: ({ cwd }) =>
      writeFiles(cwd, {
        'shop.py': `SECRET_KEY = 'test'
INSTALLED_APPS = ['django.contrib.sessions']
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'shop.db'}}\n`,
      }),
    happened: (stage) => hasTable(stage, 'django_session'),
    does: ['PYTHONPATH=. DJANGO_SETTINGS_MODULE=shop django-admin migrate -v 0 sessions --noinp'],
    doesNot: ['migrate --plan', 'migrate --check', 'sqlmigrate sessions 0001'].map(
      (words) => `django-admin ${words} --pythonpath . --settings shop`,
    ),
  });
});

withProgram('alembic', () => {
  trial('alembic upgrade head', {
    async setUp({ cwd, run }) {
      await run('alembic init changes');
      await run(`sed -i.old 's|^sqlalchemy.url.*|sqlalchemy.url = sqlite:///shop.db|' alembic.ini`);
      writeFiles(cwd, {
        'changes/versions/a.py': `from alembic import op
revision, down_revision = 'a', None
def upgrade(): op.execute('CREATE TABLE orders (id int)')\n`,
      });
    },
    happened: (stage) => hasTable(stage, 'orders'),
    does: ['alembic -c alembic.ini upgrade +1'],
    doesNot: ['alembic upgrade head --sql', 'alembic stamp head'],
  });
});
