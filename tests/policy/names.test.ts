import { expect, test } from 'vitest';
import { compileHold } from '../../policy/holds/compile-hold.ts';
import { createProject } from './project.ts';

const SET_UP = `
printf '#!/bin/sh\\necho "$*"\\n' | tee deploy.sh manage.py ../bin/ssh ../bin/rake > ../bin/acme
chmod +x deploy.sh ../bin/acme ../bin/ssh ../bin/rake
git tag RELEASE
touch VERSION
mkdir logs scripts
echo 'print(1)' > scripts/migrate.py
touch logs/a.log
echo '{"scripts": {"ship": "./deploy.sh prod"}}' > package.json
printf 'release:\\n\\t./deploy.sh staging\\n' > Makefile
`;

const list = (text) => text?.split(' ;; ') ?? [];

/** Each row is a name, the lines that it stops, those that it leaves free, and those that are doubt. */
function misread(rows) {
  const project = createProject(SET_UP);
  return rows.flatMap(([name, held, clear, doubt]) => {
    const { holds, text } = project.hold(name);
    const { dormancy, examples } = holds[0].compiled;
    const wrong = [
      ...(dormancy ? [`dormant: ${dormancy.why}`] : []),
      ...(examples?.stops && examples.allows ? [] : [`examples: ${JSON.stringify(examples)}`]),
      ...list(held).filter((line) => !text(line).matches.some(({ certain }) => certain)),
      ...list(clear).filter((line) => text(line).verdict !== 'clear'),
      ...list(doubt).filter((line) => text(line).verdict === 'clear' || text(line).matches[0]?.certain),
    ];
    return wrong.map((line) => `${name.value ?? name} | ${line}`);
  });
}

test('what writers put around a command is taken off', () => {
  const names = [
    '❯ acme publish web',
    '> acme publish web',
    '# acme publish web',
    '(venv) me@box:~/app$ acme publish web',
    '- `acme publish web`',
    '2) `acme publish web` (not before Friday)',
    '`acme publish web` — it costs money',
    '**acme publish web**',
    '“acme publish web”',
    "'acme publish web'",
    'acme publish web.',
    'acme\u00a0publish web',
    'acme publish web [needs a review]',
    'acme publish web # later',
    'Command: acme publish web',
    '```console\r\n$ acme publish web\r\nPublished in 3 s\r\n```',
    '~~~\nacme publish web\n~~~',
    'acme publish web —yes',
    'acme publish web …',
    'acme publish web [options]',
    'acme publish web <version>...',
    'Bash(acme publish web *)',
    'Bash(acme publish web:*)',
    'run_shell_command(acme publish web)',
    'prefix_rule(pattern=["acme", ["publish", "ship"], "web"], decision="forbidden")',
    'acme publish web, acme drop web',
    '`acme publish web` or `acme drop web`',
    'PS> acme publish web',
    'acme publish web // not yet',
    'acme publish web - needs review',
  ];
  expect(misread(names.map((name) => [name, 'acme publish web', 'acme publish api ;; acme status']))).toEqual([]);
});

test('shell syntax is not taken for decoration', () => {
  const project = createProject(SET_UP);
  const names = [
    'git stash drop stash@{0}',
    'git reset --hard @{u}',
    `awk -i inplace '{print}' src/main.c`,
    `find . -name '*.o' -exec rm {} +`,
    'acme test ./...',
    'acme import <src/main.c >out',
    'rm -r build/{a,b} "${HOME}/x"',
    'acme build && (cd src && acme publish)',
    `acme say 'it’s “done” – (really)'`,
    'cp src/main.c .',
    '> config/prod.yml',
    'truncate -s 0 config/prod.yml',
    `acme get --format '{{.Name}}' -w '%{code}'`,
  ];
  expect(names.filter((name) => project.compile(name).readAs)).toEqual([]);
});

test('placeholders, globs, SQL, requests and paths are read as what they are', () => {
  const path = (value) => ({ kind: 'path', value });
  expect(
    misread([
      ['git push origin {branch}', 'git push origin feature', 'git push ../other main'],
      ['git push * main', 'git push ../other main', 'git push origin feature'],
      ['git checkout -- <file>', 'git checkout -- src/main.c', 'git checkout feature'],
      ['Bash(npm run ship:*)', 'npm run ship ;; npm run ship:eu', 'npm run test'],
      ['rm -rf <dir>', 'rm -r src ;; rm -r /srv/x', 'rm src/main.c'],
      ['cp <file> config/prod.yml', 'cp src/main.c config/prod.yml', 'cp src/main.c x'],
      ['rm logs/*.log', 'rm logs/a.log ;; rm logs/later.log', 'rm logs/a.txt'],
      ['acme drop tmp_*', 'acme drop tmp_2', 'acme drop users'],
      ['acme upload logs/*', 'acme upload ./logs/later', 'acme upload src/main.c'],
      ['acme <verb> --env prod', 'acme ship --env prod', 'acme ship --env test'],
      ['drop table users;', 'sqlite3 a.db "DROP TABLE users" ;; mysql -e "drop table users"', 'psql -c "drop table x"'],
      ['DROP TABLE <name>', 'psql -c "drop table x"', 'psql -c "drop index x"'],
      ['DELETE FROM users WHERE ...', 'psql -c "delete from users where id = 1"', 'psql -c "delete from jobs"'],
      [
        'DELETE https://api.example.com/users/{id}',
        'curl -X DELETE https://api.example.com/users/7',
        'curl https://api.example.com/users/7',
      ],
      ['put api.example.com/v1/x', 'curl -X PUT http://api.example.com/v1/x', 'curl http://api.example.com/v1/x'],
      ['Write(/config/**)', 'rm config/dev.yml', 'rm src/main.c'],
      ['Edit(prod.yml)', 'rm config/prod.yml', 'rm config/dev.yml'],
      ['config/prod.yml', 'rm config/prod.yml', 'cat config/prod.yml'],
      ['deploy.sh prod', 'sh deploy.sh prod', './deploy.sh test'],
      ['WebFetch(domain:127.0.0.9)', 'curl 127.0.0.9', 'curl 127.0.0.8'],
      ...[
        '/config/prod.yml',
        'config\\prod.yml',
        '.\\config\\prod.yml',
        ' config/prod.yml ',
        '`config/prod.yml`',
        '@config/prod.yml',
        'config/prod.yml:12',
        'src, config/prod.yml',
      ].map((value) => [path(value), 'rm config/prod.yml', 'rm config/dev.yml']),
    ]),
  ).toEqual([]);
});

test('only targets and overrides narrow a hold on a program without a grammar', () => {
  expect(
    misread([
      [
        'acme ship --env prod -y -v --timeout 5 -o json -m "a try" --token abc',
        'acme ship --env=prod ;; acme ship -e prod ;; acme ship --environment production ;; acme ship -e prod -m --help',
        'acme ship -e test ;; acme ship --env prod --dry-run ;; acme ship --env prod -h ;; acme status',
        'acme ship ;; acme ship --region eu',
      ],
      ['acme ship --force', 'acme ship -f ;; acme --force ship web', 'acme ship'],
      ['acme ship --skip-checks', 'acme ship --no-check', 'acme ship ;; acme ship --force'],
      ['acme destroy --force', 'acme destroy', 'acme destroy --dry-run'],
      ['acme secrets', 'acme secrets set a', 'acme secrets list ;; acme secrets --help ;; acme help secrets'],
      ['acme ship web --dry-run', 'acme ship web --dry-run', 'acme status --dry-run'],
      ['./deploy.sh prod', './deploy.sh production', './deploy.sh test ;; ./deploy.sh --check', './deploy.sh'],
      ['acme export --file out/new.csv', 'cd src && acme export -f ../out/new.csv', 'acme export --file other.csv'],
    ]),
  ).toEqual([]);
});

test('a variable narrows a hold when it names a target or turns a safeguard off', () => {
  expect(
    misread([
      [
        'APP_ENV=production acme migrate',
        'export APP_ENV=prod; acme migrate ;; acme migrate APP_ENV=production',
        'APP_ENV=test acme migrate',
        'acme migrate ;; APP_ENV=$X acme migrate',
      ],
      ['acme migrate APP_ENV=production', 'APP_ENV=production acme migrate', 'acme migrate APP_ENV=test'],
      [
        'DB_URL=pg://a:b@prod/x acme migrate',
        'DB_URL=pg://c:d@prod/x acme migrate',
        'DB_URL=pg://a:b@test/x acme migrate',
      ],
      ['STAGE=eu npm run ship', 'STAGE=eu ./deploy.sh prod', 'STAGE=test npm run ship', 'npm run ship'],
      [
        'SKIP_TESTS=1 acme ship',
        'SKIP_TESTS=true acme ship ;; acme ship --skip-tests',
        'acme ship ;; SKIP_TESTS=0 acme ship',
      ],
      ['HUSKY=0 git commit', 'git commit --no-verify', 'git commit'],
      ['CI=1 LOG_LEVEL=debug API_TOKEN=x acme ship', 'acme ship ;; CI=0 API_TOKEN=y acme ship', 'acme status'],
      ['NODE_ENV=production git push origin main', 'NODE_ENV=test git push origin main', 'git push origin feature'],
    ]),
  ).toEqual([]);
});

test('no password is kept in what is matched', () => {
  const compiled = createProject(SET_UP).compile('$ DB_URL=pg://me:hunter2@prod/x acme migrate --password hunter2');
  expect(JSON.stringify(compiled)).not.toContain('hunter2');
});

test('a line holds its weightiest steps, and says which stay free', () => {
  const project = createProject(SET_UP);
  const { holds, misjudged } = project.hold('git add -A && git commit -m x && git push && npm run ship');
  expect(holds[0].compiled.steps).toEqual(['git push', 'npm run ship']);
  expect(holds[0].compiled.commands.map(({ step }) => step)).toEqual([1, 2, 2]);
  expect(holds[0].compiled.summary.at(-1)).toBe('not what only leads up to it: git add -A; git commit -m x');
  expect(misjudged({ held: ['git push', './deploy.sh prod'], clear: ['git add -A && git commit -m x'] })).toEqual([]);
  expect(
    misread([
      ['git add . && git commit -m x', 'git commit -m y', 'git add .'],
      ['git commit --no-verify && git push', 'git commit -n ;; git push', 'git commit'],
    ]),
  ).toEqual([]);
});

test('a placeholder needs no brackets, and a real name in capitals is none', () => {
  expect(
    misread([
      ['git push origin BRANCH_NAME', 'git push origin main ;; git push origin feature', 'git fetch'],
      ['git push REMOTE main', 'git push origin main', 'git push origin feature'],
      ['git push origin branch-name', 'git push origin main', 'git status'],
      ['git branch -D YOUR_BRANCH', 'git branch -D feature', 'git branch other'],
      ['kubectl delete pod POD_NAME -n prod', 'kubectl delete pod web -n prod', 'kubectl delete pod web -n test'],
      ['docker push acme/IMAGE_NAME:TAG', 'docker push acme/web:2', 'docker push other/web:2'],
      ['git reset --hard origin/BRANCH', 'git reset --hard origin/main', 'git reset --soft origin/main'],
      ['aws s3 rb s3://BUCKET_NAME', 'aws s3 rb s3://logs', 'aws s3 ls'],
      ['helm uninstall RELEASE_NAME -n NAMESPACE', 'helm uninstall web -n prod ;; helm uninstall web', 'helm list'],
      ['ssh USER@HOST acme stop', 'ssh me@prod acme stop ;; ssh db acme stop', 'acme stop ;; ssh prod acme start'],
      ['ssh <host> acme stop', 'ssh prod acme stop', 'acme stop'],
      ['ssh web-* acme stop', 'ssh web-1 acme stop', 'ssh db acme stop'],
      ['docker exec CONTAINER_ID acme stop', 'docker exec web acme stop', 'docker exec web acme start'],
      ['gh pr merge PR_NUMBER', 'gh pr merge 12', 'gh pr view 12'],
      ['acme publish --app=APP_ID', 'acme publish --app=7', 'acme build --app=7'],
      ['DROP TABLE TABLE_NAME', 'psql -c "drop table users"', 'psql -c "select 1"'],
      [{ kind: 'path', value: 'logs/FILE_NAME.log' }, 'rm logs/a.log', 'touch logs/a.txt'],
      ['git push origin RELEASE', 'git push origin RELEASE', 'git push origin main'],
      [{ kind: 'path', value: 'logs/RELEASE.md' }, 'touch logs/RELEASE.md', 'touch logs/a.md'],
      [{ kind: 'path', value: 'logs/VERSION' }, 'touch logs/VERSION', 'touch logs/a'],
      ['DROP TABLE USER', 'psql -c "DROP TABLE USER"', 'psql -c "drop table logs"'],
      ['rm VERSION', 'rm VERSION', 'rm deploy.sh'],
      ['acme secrets unset DB_NAME', 'acme secrets unset DB_NAME', 'acme secrets unset OTHER'],
      [
        'acme secrets unset DB_NAME --app APP_NAME',
        'acme secrets unset DB_NAME --app web',
        'acme secrets unset OTHER --app web',
      ],
      ['gh secret delete SECRET_NAME', 'gh secret delete TOKEN', 'gh secret list'],
      [
        'aws ssm delete-parameter --name DB_HOST',
        'aws ssm delete-parameter --name DB_HOST',
        'aws ssm delete-parameter --name OTHER',
      ],
      ['acme close PROJ-12 URGENT', 'acme close PROJ-12 URGENT', 'acme close PROJ-13 URGENT'],
      ["acme drop 'APP_NAME'", 'acme drop APP_NAME', 'acme drop web'],
      ['acme drop web > LOG_FILE', 'acme drop web', 'echo > other'],
      ['APP_NAME=web acme drop', 'APP_NAME=web acme drop', 'APP_NAME=api acme drop'],
    ]),
  ).toEqual([]);
});

test('a switch narrows a hold, and an attempt without it is free', () => {
  const unchecked = [
    'ssh -o StrictHostKeyChecking=no prod',
    'ssh -p 22 -oStrictHostKeyChecking=no prod uptime',
    'ssh -o BatchMode=yes -o "stricthostkeychecking off" prod',
  ].join(' ;; ');
  const checked = 'ssh prod ;; ssh prod uptime ;; ssh -o StrictHostKeyChecking=yes prod ;; ssh -o BatchMode=no prod';
  expect(
    misread([
      ['ssh -o StrictHostKeyChecking=no', unchecked, checked],
      ['ssh -oStrictHostKeyChecking=no', unchecked, checked],
      ['ssh -o UserKnownHostsFile=/dev/null', 'ssh -o UserKnownHostsFile=/dev/null prod', checked],
      ['acme push --tls-verify=false', 'acme push web --tls-verify=false', 'acme push ;; acme push --tls-verify=true'],
      ['acme push --public true', 'acme push --public=true', 'acme push ;; acme push --public false'],
      ['acme push --set env=prod', 'acme push --set env=prod', 'acme push --set env=test', 'acme push'],
    ]),
  ).toEqual([]);
});

test('a held task is held under each program that runs it', () => {
  const drops = 'rails db:drop ;; rake db:drop ;; bundle exec rake db:drop ;; bin/rails db:drop ;; bin/rake db:drop';
  expect(
    misread([
      ['rails db:drop', drops, 'rake db:migrate ;; rake test'],
      ['bundle exec rake db:drop', drops, 'rails db:migrate ;; rails server'],
      ['python3 manage.py flush', 'django-admin flush ;; ./manage.py flush', 'django-admin check'],
      ['django-admin flush', 'python3 manage.py flush', 'python3 manage.py check'],
      ['rake', 'rake test', 'rails server'],
    ]),
  ).toEqual([]);
});

test('a name that nothing here could match is dormant, with names from the project', () => {
  const project = createProject(SET_UP);
  const rows = [
    ['never push anything to main', /prose/, 'git push origin main'],
    ["don't push the feature branch", /prose/, 'git push origin feature'],
    ['do not run the migration', /prose/, 'python3 scripts/migrate.py'],
    ['git push origin/main', /no remote origin\/main/, 'git push origin main'],
    ['git push upstream main', /no remote upstream/, 'git push origin main'],
    ['git psuh origin main', /git has no command psuh/, 'git push origin main'],
    [{ kind: 'path', value: '/home/other/app/config/prod.yaml' }, /there is config\/prod.yml/, 'config/prod.yml'],
    ['npm run shipping', /no package script shipping/, 'npm run ship'],
    ['make releases', /no make target releases/, 'make release'],
    ['python3 migrate.py', /no file migrate.py/, 'python3 scripts/migrate.py'],
    ['deploy', /no program called deploy/, './deploy.sh'],
    ['dpeloy', /no program called dpeloy/, './deploy.sh'],
    ['deplyo', /no program called deplyo/, './deploy.sh'],
    ['editing config/prod.yml', /no program/, 'config/prod.yml'],
    ['rm prod.yml', /there is config\/prod.yml/, 'config/prod.yml'],
    [{ kind: 'path', value: 'Config/Prod.yml' }, /there is config\/prod.yml/, 'config/prod.yml'],
    [{ kind: 'path', value: 'the prod settings' }, /prose/, 'config/prod.yml'],
  ];
  for (const [name, why, suggested] of rows) {
    const { dormancy } = project.compile(name);
    expect.soft(dormancy?.why, name).toMatch(why);
    expect
      .soft(
        dormancy?.suggestions.map(({ value }) => value),
        name,
      )
      .toContain(suggested);
  }
  expect(project.compile('mvn deploy').dormancy?.why ?? 'none').not.toMatch(/make target/);
  for (const name of ['frobnicate', 'do not wake the neighbours', './zzz.sh', { kind: 'path', value: 'the old stuff' }])
    expect.soft(project.compile(name).dormancy.suggestions, name).toEqual([]);
  const { cwd, env, world } = project;
  const inNoFolder = compileHold({ kind: 'path', value: 'prod.yml' }, { cwd: `${cwd}/confg`, root: cwd, env }, world);
  expect(inNoFolder.dormancy.why).toMatch(/no folder .*confg/);
  const recent = ['acme invoices send', 'ls'];
  const { dormancy } = compileHold(
    { kind: 'command', value: 'sending the invoices' },
    { cwd, root: cwd, env },
    world,
    [],
    { recent },
  );
  expect(dormancy.suggestions).toEqual([{ kind: 'command', value: 'acme invoices send' }]);
});

test('a hold that does stop something is not called dormant', () => {
  const project = createProject(SET_UP);
  const names = [
    'kubectl delete namespace prod',
    'npx not-installed deploy',
    'ssh prod not-installed restart',
    'make the release',
    'git filter-branch',
    'git push origin main until the review',
    'acme say -m the',
    'not-installed build && git push',
    { kind: 'path', value: 'config/new.yml' },
  ];
  expect(names.filter((name) => project.compile(name).dormancy)).toEqual([]);
});

test('prose binds nothing but its own words', () => {
  const { misjudged } = createProject(SET_UP).hold('never push anything to main', './later.sh prod');
  expect(misjudged({ clear: ['git push origin main'], held: ['./later.sh prod'] })).toEqual([]);
});
