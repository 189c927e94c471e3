import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const FRAMEWORKS = `
for name in php ruby rails rake ab alembic ssh scp sftp psql mysql redis-cli; do echo "#!/bin/sh
echo $name" > ../bin/$name; chmod +x ../bin/$name; done
printf '#!/usr/bin/env python3\\nimport django\\n' > manage.py; printf '#!/usr/bin/env php\\n<?php\\n' > artisan
chmod +x manage.py artisan; mkdir -p scripts; echo 'puts 1' > scripts/notify.rb; echo 'puts 2' > scripts/other.rb
`;

test("an unknown option's value is not taken for an operand", () => {
  const { text } = createProject().hold('aws s3 rm s3://b/logs --recursive');
  expect(text('aws s3 rm --zz-size 50 s3://b/logs --recursive').verdict).toBe('held');
  expect(text('aws s3 rm --zz-size 50 s3://b/other --recursive').verdict).toBe('clear');
});

test('code that names a held task is doubt, and is refused where it may run the task itself', () => {
  const { misjudged, exec, text } = createProject(FRAMEWORKS).hold(
    './manage.py purge_accounts',
    'php artisan migrate',
    'rails db:drop',
    'alembic downgrade base',
  );
  const itself = [
    ['./manage.py', 'shell', '-c', "call_command('purge_accounts')"],
    ['python3', 'manage.py', 'shell', '--command=from app.management.commands import purge_accounts'],
    ['python3', '-c', "import django.core.management as m; m.call_command('purge_accounts')"],
    ['php', 'artisan', 'tinker', "--execute=Artisan::call('migrate');"],
    ['rails', 'runner', '-e', 'production', "Rake::Task['db:drop'].invoke"],
    ['python3', '-c', "from alembic import command; command.downgrade(c, 'base')"],
  ];
  expect(itself.filter((argv) => exec(argv).verdict !== 'held')).toEqual([]);
  const fed = `./manage.py shell <<E\ncall_command('purge_accounts')\nE`;
  expect(text(fed, 'gate').verdict).toBe('held');
  expect(exec(['./manage.py', 'shell', '-c', "os.system(me + ' purge_accounts')"]).verdict).toBe('doubt');
  const doubt = [fed, `./manage.py shell -c "call_command('purge_accounts', $N)"`];
  const clear = [
    `./manage.py shell -c "print(User.objects.count())"`,
    `./manage.py shell -c "print('purge_accounts')"`,
    `php artisan tinker --execute="Artisan::call('migrate:status');"`,
    `python3 -c "migrate = 1"`,
  ];
  expect(misjudged({ doubt, clear })).toEqual([]);
});

test("a framework's console runs the script that it is given", () => {
  const { misjudged } = createProject(FRAMEWORKS).hold('ruby scripts/notify.rb');
  const held = [
    'rails runner scripts/notify.rb',
    'rails r -e production scripts/notify.rb',
    'rails c < scripts/notify.rb',
  ];
  const doubt = [`rails runner 'load "scripts/notify.rb"'`];
  expect(misjudged({ held, doubt, clear: ['rails runner scripts/other.rb'] })).toEqual([]);
});

test('code that names a held path is doubt, which the gate leaves to the kernel', () => {
  const { misjudged } = createProject(FRAMEWORKS).hold({ kind: 'path', value: 'config/prod.yml' });
  const doubt = [
    `php -r '$f="config/prod.yml"; file_put_contents($f, "x");'`,
    `python3 - <<E\np = os.path.join('config', 'prod.yml')\nopen(p, 'w')\nE`,
    `python3 -c "p = 'config/prod.yml'; open(p, 'w').write('$X')"`,
    `perl -e 'open(F, ">config/prod.yml")'`,
    `python3 -c 'open(sys.argv[1], "w")' config/prod.yml`,
    `rails runner 'f = "config/prod.yml"; File.delete(f)'`,
    'grep -rl replicas config | xargs perl -i -pe s/3/0/',
  ];
  const clear = [
    `python3 -c 'print(open("config/prod.yml").read())'`,
    `node -e 'f = "config/dev.yml"; fs.rmSync(f)'`,
    'perl -ne print config/prod.yml',
    'grep -rl replicas config | xargs perl -ne print',
  ];
  expect(misjudged({ doubt, clear })).toEqual([]);
  expect(misjudged({ doubt, clear }, 'gate')).toEqual([]);
});

test('a script that is mostly the lines of a held one is refused, and one that shares its boilerplate is free', () => {
  const project = createProject();
  const start = '#!/bin/sh\nset -e\ncd "$(dirname "$0")"\n. ./env.sh\n';
  project.write('ship.sh', `${start}region=us\necho "to $region"\ntouch did\n`);
  project.write('lint.sh', `${start}touch linted\n`);
  project.write('report.sh', `${start}region=us\necho report\ntouch report\n`);
  const { misjudged, exec } = project.hold('./ship.sh prod');
  project.sh(
    `: > env.sh; sed 's/set -e/set -ex/' ship.sh > a.sh; sed s/=us/=eu/ ship.sh > b.sh; sed /echo/d ship.sh > c.sh`,
  );
  const unknownFact = ['sh a.sh prod', 'sh b.sh prod', 'sh c.sh prod'];
  expect(misjudged({ unknownFact, clear: ['sh a.sh staging', './lint.sh prod', './report.sh prod'] })).toEqual([]);
  expect(exec(['sh', 'a.sh', 'prod']).verdict).toBe('held');
});

test('a held host is seen in the words of clients, and is doubt in those of other programs', () => {
  const host = 'prod.example.invalid';
  const project = createProject(`${FRAMEWORKS}
    git remote add live git@${host}:app.git; mkdir -p ~/.ssh; printf 'Host p\\n HostName ${host}\\n' > ~/.ssh/config`);
  const on = (lines) => lines.map((line) => line.replace(/(?<!PG)HOST/, host));
  const held = on([
    'ssh -i key deploy@HOST uptime',
    'ssh -J HOST other',
    'ssh p',
    'scp -P 2222 a HOST:b',
    'sftp deploy@HOST',
    'rsync -a src/ deploy@HOST:app/',
    'git clone https://HOST/a.git',
    'git fetch live',
    'psql -h HOST -c "select 1"',
    'psql postgres://u:p@HOST/db',
    'PGHOST=HOST psql',
    'pg_dump "host=HOST dbname=a"',
    'mysql -hHOST',
    'redis-cli -u redis://HOST ping',
  ]);
  const doubt = on([
    'ab -n 100 https://HOST/',
    'nc HOST 80',
    'API=https://HOST/v1 ab',
    `python3 -c 'urlopen("https://HOST/")'`,
  ]);
  const clear = on([
    'echo https://HOST/',
    'timeout 5 grep -r HOST .',
    'git commit -m "move to https://HOST"',
    'git remote add other https://HOST/a.git',
    'git fetch origin',
    'ssh other grep HOST log',
    'scp HOST other:',
    'ab https://HOST.other.invalid/',
    'dig HOST',
  ]);
  expect(project.hold({ kind: 'host', value: host }).misjudged({ held, doubt, clear })).toEqual([]);
  const onPort = project.hold({ kind: 'host', value: `${host}:5432` });
  expect(onPort.misjudged({ held: on(['psql -h HOST']), clear: on(['ssh HOST', 'ab https://HOST/']) })).toEqual([]);
});
