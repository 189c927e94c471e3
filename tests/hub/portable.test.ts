import { execFileSync } from 'node:child_process';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { LIMITS } from '../../client/hub/limits.ts';
import { projectName } from '../../daemon/sync/names.ts';
import { Scrubber, whyKept } from '../../daemon/sync/portable.ts';
import { scratchFolder } from './support.ts';

const ROOT = '/tmp/my work/app';

test('a project has one name, however its origin is spelled', async () => {
  const folder = scratchFolder();
  execFileSync('git', ['init', '-q', folder]);
  expect(await projectName(folder)).toBeUndefined();
  const nameOf = (url) => {
    execFileSync('git', ['-C', folder, 'config', 'remote.origin.url', url]);
    return projectName(folder);
  };
  for (const url of [
    'git@github.com:Acme/App.git',
    'https://x-access-token:hunter2@github.com/acme/app',
    'ssh://git@ssh.github.com:443/acme/app.git/',
  ])
    expect(await nameOf(url)).toBe('github.com/acme/app');
  const local = await nameOf('.');
  expect(local).toMatch(/^local\/[\w-]+$/);
  expect(await nameOf(`file://${folder}/.git`)).toBe(local);
});

test.each([
  [`cat '${ROOT}/src/a.ts'`, "cat './src/a.ts'"],
  [`cp ${homedir()}/.npmrc /etc/npm/npmrc`, 'cp ~/.npmrc …/npmrc'],
  ['cc -I/usr/include/x --out=/tmp/o 2>/dev/null', 'cc -I…/x --out=…/o 2>/dev/null'],
  ['PATH=/usr/bin:/opt/x/bin make', 'PATH=…/bin:…/bin make'],
  ['curl https://example.com/usr/x src/tmp/y; gh api /repos/a/b', undefined],
])('%s leaves without its paths', (command, expected) => {
  expect(new Scrubber([ROOT]).line(command)).toBe(expected ?? command);
});

test('long text is cut to what a hub takes, and a secret at the cut stays masked', () => {
  const line = new Scrubber([]).line(
    `${'x'.repeat(LIMITS.lineLength - 30)} --password hunter2hunter2hunter2 ${'y'.repeat(9000)}`,
  );
  expect(line).toHaveLength(LIMITS.lineLength);
  expect(line).not.toContain('hunter');
});

test.each([
  ['command', `rm -rf '${ROOT}/data'`, true],
  ['command', 'rsync -a . deploy@web:/var/www', true],
  ['path', `${ROOT}/migrations`, true],
  ['host', 'db.example.com:5432', true],
  ['command', 'rm -rf /var/data', false],
  ['command', 'mysql --password=hunter2', false],
  ['path', '../other', false],
  ['path', '~/.ssh', false],
])('the %s %s is shared: %s', (kind, value, isShared) => {
  const hold = { project: ROOT, by: { kind: 'person', user: 'ada' }, placed: { kind, value, cwd: ROOT, root: ROOT } };
  expect(whyKept(hold) === undefined).toBe(isShared);
});
