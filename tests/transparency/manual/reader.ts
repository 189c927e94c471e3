// The machine of someone who follows a page. Its network has only loopback, where each example's host name leads.
import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { projectRoot } from '../../support/install.ts';
import { openTerminal } from '../../support/terminal.ts';
import { createWorld } from '../../support/world.ts';

const POSTGRES = '/usr/lib/postgresql';
const HOST = `#!/bin/sh
case $1 in --version) echo 1.0.0 ;; *) echo "$0 ran" ;; esac`;
// Compose's images cannot be had here. What a page gives to a service of deploy/compose.yaml runs on this machine.
const DOCKER = `#!/bin/bash
set -e
[[ $1 == compose ]]; verb=$2; shift 2
while [[ $1 == -* ]]; do shift; done
[[ $verb == up ]] || grep -qx "  $1:" "$WORLD/app/deploy/compose.yaml"
[[ $verb != exec ]] || exec "\${@:2}"`;
const PROJECT = {
  '.gitignore': '.env\n.venv\nbuild\n',
  '.env': 'TOKEN=not-a-secret\n',
  'package.json': '{"name":"app","private":true,"scripts":{"dev":"grep -c TOKEN .env","test":"true"}}',
  'config/prod.yml': 'replicas: 2\n',
  'build/a.o': '',
  'migrations/001.sql': 'create table users (id int);\n',
  'deploy.sh': '#!/bin/sh\necho deployed\n',
  'scripts/release.sh': '#!/bin/sh\nnpm test\nnpm publish\n',
  'reset.py': 'import psycopg2\nwith psycopg2.connect("") as db:\n    db.cursor().execute("drop table users")\n',
  'app.js': '',
};

export async function createReader(page) {
  const world = await createWorld();
  for (const [path, text] of Object.entries(PROJECT)) world.write(path, text, path.endsWith('.sh') ? 0o755 : 0o644);
  world.write('deploy/compose.yaml', fs.readFileSync(`${projectRoot}/deploy/compose.yaml`));
  world.write(`${world.home}/.ssh/id_ed25519`, 'not a key\n');
  world.write(`${world.home}/other-project/README.md`, '');
  for (const host of ['claude', 'codex', 'gemini', 'opencode', 'pi']) world.write(`${world.bin}/${host}`, HOST, 0o755);
  world.write(`${world.bin}/docker`, DOCKER, 0o755);
  const names = new Set(page.match(/[\w.-]+\.example\.com/g));
  const hosts = world.write(`${world.root}/hosts`, `127.0.0.1 localhost ${[...names].join(' ')}\n`);
  const postgres = fs.readdirSync(POSTGRES).map((version) => `${POSTGRES}/${version}/bin`);
  Object.assign(world.env, {
    PATH: [world.env.PATH, ...postgres].join(':'),
    SHELL: '/bin/bash',
    PGHOST: '127.0.0.1',
    PGUSER: 'hub',
  });

  const setUp = `/usr/sbin/ip link set lo up && mount --bind ${hosts} /etc/hosts && echo up && exec cat`;
  const network = world.start(['unshare', '-cnm', '--keep-caps', 'sh', '-c', setUp], { keepStdin: true });
  await expect.poll(() => network.output, { timeout: 30_000 }).toEqual({ stdout: 'up\n', stderr: '' });
  // Each line has a shell of its own, which takes up the folder and the variables of the one before.
  const kept = world.write(`${world.root}/shell-state`, `cd ${world.app}`);
  const argvOf = (text) => [
    ...['nsenter', '-t', String(network.child.pid), '-U', '-n', '-m', '--preserve-credentials', 'bash', '-c'],
    `. ${kept}\n${text}`,
  ];
  const sh = (text) =>
    world.run(argvOf(`{\n${text}\n} 2>&1; code=$?; { export -p; echo "cd '$PWD'"; } >${kept}; exit $code`));
  onTestFinished(() => world.sh('[ ! -e "$WORLD/pg/postmaster.pid" ] || pg_ctl -D "$WORLD/pg" -m immediate stop'));
  await world.sh('git add . && git commit -qm project');
  return {
    world,
    sh,
    start: (text) => world.start(argvOf(`exec 2>&1 ${text}`)),
    terminal: (text) => openTerminal(world, argvOf(text), { rows: 60 }),
    async must(text) {
      const { code, stdout } = await sh(text);
      expect(code, `${text}\n${stdout}`).toBe(0);
      return stdout;
    },
  };
}
