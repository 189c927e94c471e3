// The project that the built-in grammars' examples are written for.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createWorld } from '../../daemon/decisions/world.ts';
import { builtInGrammars } from '../../policy/grammar/table.ts';

const json = JSON.stringify;
const FILES = {
  'NOTES.md': 'notes\n',
  'build/a.o': 'object\n',
  'build/sub/b.o': 'object\n',
  'build-cache/c': 'cached\n',
  'src/main.c': 'int main;\n',
  'config/dev.yml': 'replicas: 1\n',
  'config/prod.yml': 'replicas: 3\n',
  'config/deploy.curlrc': '# ships\nrequest = POST\nurl = "http://localhost:8080/deploy"\n',
  'package.json': json({
    name: 'app',
    version: '1.0.0',
    workspaces: ['packages/*'],
    scripts: { preship: 'echo before', ship: './deploy.sh prod', test: 'echo passed', postpublish: 'git push' },
  }),
  'packages/ui/package.json': json({ name: '@app/ui', version: '1.0.0', scripts: { build: 'echo ui' } }),
  'packages/api/package.json': json({ name: 'api', version: '1.0.0', scripts: { build: 'echo api' } }),
  Makefile: [
    'STAGE ?= dev',
    'STAMP := $(shell touch make-ran)',
    '.PHONY: all test deploy release',
    'all:\n\t@echo built',
    'test:\n\techo $(STAMP)',
    'deploy:\n\t-@./deploy.sh $(STAGE) \\\n\t  $@',
    'release: test deploy\n',
  ].join('\n'),
  'k8s/prod.yaml':
    'kind: Namespace\nmetadata: {name: prod}\n---\nkind: Deployment\nmetadata: {name: web, namespace: prod}\n',
  'k8s/test.yaml': 'kind: Namespace\nmetadata:\n  name: test\n',
  'compose.yaml':
    'services:\n  db: {image: postgres}\n  web: {image: web}\nvolumes:\n  data:\n  shared: {external: true}\n',
  'infra/prod/main.tf': '',
  'infra/test/main.tf': '',
  'sql/drop.sql': '-- tidy up\nBEGIN;\nDROP TABLE users;\nCOMMIT;\n',
  'sql/report.sql': "SELECT 'drop table users' FROM users;\n",
  'requirements.txt': '# web\nFlask==3.0\n-r requirements-base.txt\n',
  'requirements-base.txt': 'Left_Pad>=1 ; python_version > "3"\n',
  'Cargo.toml': '[package]\nname = "app"\n',
  'crates/core/Cargo.toml': '[package]\nname = "app-core"\n',
  '.cargo/config.toml': '[alias]\nship = "publish --locked"\n',
  '../home/.kube/config':
    'current-context: dev\ncontexts:\n- {name: dev, context: {}}\n- {name: live, context: {namespace: prod}}\n',
  '../home/.config/gh/config.yml': 'aliases:\n  land: pr merge --squash\n',
  '../home/.config/gcloud/active_config': 'default',
  '../home/.config/gcloud/configurations/config_default': '[core]\nproject = shop-dev\n',
  '../home/.aws/config': '[default]\nregion = us-east-1\n[profile live]\nregion = eu-west-1\n',
};

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o644 });
  }
}

export function makeProject() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'grammars-')));
  const cwd = join(root, 'app');
  writeFiles(cwd, FILES);
  mkdirSync(join(cwd, 'empty'));
  symlinkSync('build', join(cwd, 'to-build'));
  symlinkSync('build/sub', join(cwd, 'to-sub'));
  const env = { HOME: join(root, 'home') };
  const remove = () => rmSync(root, { recursive: true, force: true });
  return { grammars: builtInGrammars, world: createWorld(), cwd, env, root, remove };
}

/** git's examples are whole lines in a repository, and tests/policy/git-*.test.ts tries them with real git. */
export const sessionless = builtInGrammars.filter(({ openSession }) => !openSession);
