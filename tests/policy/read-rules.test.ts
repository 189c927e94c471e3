// The hosts' rules against reading, as read holds.
import { expect, test } from 'vitest';
import { readName } from '../../policy/holds/read-name.ts';
import { createProject } from './project.ts';

const gemini = (pattern) => `[[rule]]\ntoolName = "read_file"\nargsPattern = '${pattern}'\ndecision = "deny"`;

test('a rule covers what it does in its host', () => {
  const project = createProject();
  const rows = [
    ['Read(.env)', '.env a/b/.env', '.env.example ../.env'],
    ['Read(./.env.*)', '.env.local a/.env.local', '.env'],
    ['Read(*.pem)', 'a.pem .hidden/.b.pem', 'a.pem.txt'],
    ['Read(./secrets/**)', 'secrets/a secrets/.b/c lib/secrets/a', 'secrets.md'],
    ['Read(secrets/**)', 'secrets/a lib/secrets/.b', 'lib/a'],
    ['Read(secrets/)', 'secrets/a lib/secrets/b', 'lib/a'],
    ['Read(/conf/key)', 'conf/key', 'lib/conf/key'],
    ['Read(~/.ssh/**)', '../home/.ssh/id', '.ssh/id'],
    [`Read(/${project.root}/keys/*)`, '../keys/a', 'keys/a'],
    ['{"sandbox":{"filesystem":{"denyRead":["~/.aws","./key"]}}}', '../home/.aws/config key', 'lib/key'],
    ['{"permission":{"read":{"*":"allow","*.env":"deny"}}}', '.env a/b.env', 'env'],
    ['{"read":{"conf/*.key":"deny","*/private/*":"deny"}}', 'conf/a.key conf/b/c.key a/private/b/c', 'a.key'],
    [gemini('"file_path":".*\\.env"'), '.env a/b.env', '.env.example'],
    [gemini('.*\\.(env|key|pem)$'), 'a.key b/.env', 'a.keys'],
    [gemini('auth.json'), 'a/auth.json oauth.json.old', 'auth.js'],
    [gemini('\\.env|id_rsa'), '.env.local a/id_rsa.pub', 'env'],
    [
      '[permissions.dev.filesystem]\n":root" = "read"\n"~/.ssh" = "deny"\n[permissions.dev.filesystem.":workspace_roots"]\n"." = "write"\n"**/*.env" = "none"',
      '../home/.ssh/id a/b.env',
      'README.md',
    ],
    ['[permissions.filesystem]\ndeny_read = ["~/.gnupg"]', '../home/.gnupg/a', '../home/a'],
  ];
  const wrong = rows.flatMap(([rule, held, free]) => {
    const { file, holds } = project.hold(rule);
    expect(new Set(holds[0].compiled.paths.map(({ kind }) => kind)), rule).toEqual(new Set(['read']));
    const misjudged = (paths, verdict) => paths.split(' ').filter((path) => file('read', path) !== verdict);
    return [...misjudged(held, 'held'), ...misjudged(free, 'clear')].map((path) => `${rule}: ${path}`);
  });
  expect(wrong).toEqual([]);
});

test('a rule against edits is at the depths that it has in its host', () => {
  const project = createProject();
  for (const [rule, held, free] of [
    ['Edit(gen/**)', 'lib/gen/a', 'lib/a'],
    ['Edit(./x)', 'lib/x', 'lib/y'],
    ['Edit(out/)', 'lib/out/a', 'lib/a'],
    ['Edit(a/b)', 'a/b', 'lib/a/b'],
    ['Edit(**/gen/**)', 'lib/gen/a', 'lib/a'],
    ['Edit(/x)', 'x', 'lib/x'],
    ['{"edit":{"gen/*":"deny"}}', 'gen/a/b', 'lib/gen/a'],
    ['{"edit":{"conf/*.yml":"deny"}}', 'conf/a/b.yml', 'conf/a.json'],
  ]) {
    const { file } = project.hold(rule);
    expect([file('write', held), file('write', free)], rule).toEqual(['held', 'clear']);
  }
});

test('what later rules take out becomes an exception, and a pattern that no glob can say is refused', () => {
  const { cwd, env, world, compile } = createProject();
  const excepted = (value) =>
    readName({ kind: 'command', value }, { origin: { cwd, root: cwd, env }, world }).map(({ except = [] }) =>
      except.map((each) => each.value),
    );
  expect(excepted('["Read(*.env)", "Read(keys/**)", "Read(!sample.env)"]')).toEqual([['**/sample.env'], []]);
  expect(excepted('{"read":{"*.env.*":"deny","*.env.example":"allow"}}')).toEqual([['**/*.env.example']]);
  expect(() => compile(gemini('key\\d+'))).toThrow(/name the files with --read/);
});

test("a rule's exception frees its paths, unless it would weaken another rule", () => {
  const project = createProject();
  const verdicts = (rules) => ['a.env', 'sample.env'].map((path) => project.hold(rules).file('read', path));
  expect(verdicts('Read(*.env), Read(!sample.env)')).toEqual(['held', 'clear']);
  expect(verdicts('["Read(*.env)", "Read(!sample.env)", "Read(sample.*)"]')).toEqual(['held', 'held']);
});
