// Frameworks' entry points, other names for one action, and removing what contains a held thing.
import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const SET_UP = `printf '#!/usr/bin/env python3\\nimport django\\n' > manage.py; echo '<?php' > artisan
mkdir -p bin .github/workflows node_modules/prisma/build; echo '#!/usr/bin/env ruby' > bin/rails; chmod +x manage.py bin/rails
echo 'name: Ship It' > .github/workflows/deploy.yml; echo 'name: CI' > .github/workflows/ci.yml
echo '{"name":"prisma","bin":{"prisma":"build/index.js"}}' > node_modules/prisma/package.json
echo 'main()' | tee node_modules/prisma/build/index.js > node_modules/prisma/build/other.js`;

const CASES = {
  './manage.py migrate': {
    held: [
      'python3 -m django migrate',
      'python manage.py migrate',
      'uv run manage.py migrate',
      'python3 -m manage migrate',
    ],
    clear: ['./manage.py migrate --plan', './manage.py', './manage.py runserver'],
  },
  './manage.py purge_accounts': { held: ['django-admin purge_accounts'], clear: ['./manage.py check'] },
  'bundle exec rake db:schema:load': { held: ['bin/rails db:setup', 'ruby bin/rails db:create db:schema:load'] },
  'rails db:*': { held: ['bin/rake db:drop'], clear: ['rails test'] },
  'php artisan migrate:fresh': {
    held: ['./vendor/bin/sail artisan migrate:fresh', 'php ./artisan mi:f'],
    clear: ['php artisan migrate:status'],
  },
  'DB_HOST=live php artisan migrate': {
    held: ['DB_HOST=live php artisan migrate:fresh'],
    clear: ['DB_HOST=localhost php artisan migrate'],
  },
  'npx prisma migrate reset': {
    held: ['node node_modules/prisma/build/index.js migrate reset', 'node node_modules/prisma/build migrate reset -f'],
    clear: ['node node_modules/prisma/build/other.js migrate reset', 'node node_modules/prisma/build/index.js format'],
  },
  'node node_modules/prisma/build/index.js migrate reset': { held: ['npx prisma migrate reset'] },
  'alembic upgrade head': { held: ['python3 -m alembic upgrade head', 'python3 -m flask db upgrade'] },
  'gh workflow run deploy.yml': {
    held: ['gh workflow run .github/workflows/deploy.yml', 'gh workflow run "ship it"'],
    unknownFact: ['gh workflow run 1234'],
    clear: ['gh workflow run CI', 'gh workflow run .github/workflows/ci.yml'],
  },
  'gh workflow run "Ship It"': { held: ['gh workflow run deploy.yml'], clear: ['gh workflow run ci.yml'] },
  'kubectl delete pvc data -n shop': {
    unknownFact: ['kubectl delete namespace shop', 'kubectl delete ns --all'],
    clear: ['kubectl delete ns test', 'kubectl delete ns shop --dry-run=client', 'kubectl delete pod shop'],
  },
  'kubectl delete node n1': { clear: ['kubectl delete ns shop'] },
  'helm uninstall web -n shop': { unknownFact: ['kubectl delete ns shop'], clear: ['kubectl delete ns test'] },
  'az vm delete -g shop -n web': { unknownFact: ['az group delete -n shop'], clear: ['az group delete -n test'] },
  'gcloud sql instances delete db --project shop': {
    unknownFact: ['gcloud projects delete shop'],
    clear: ['gcloud projects delete test'],
  },
};

test('each way to a held step is stopped, and its neighbours are free', () => {
  const { hold } = createProject(SET_UP);
  const wrong = Object.entries(CASES).flatMap(([name, lines]) =>
    hold(name)
      .misjudged(lines)
      .map((line) => `${name}: ${line}`),
  );
  expect(wrong).toEqual([]);
});
