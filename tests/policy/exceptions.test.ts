import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const spec = (kind, value, exceptKind, ...values) => ({
  kind,
  value,
  except: values.map((each) => ({ kind: exceptKind, value: each })),
});

test('a hold on every host spares this machine, look-ups and the excepted hosts', () => {
  const held = createProject().hold(spec('host', '*', 'host', 'a.invalid', '*.b.invalid:443', '192.0.2.1'));
  const connects = (address, port) => held.ask({ layer: 'connect', address, port }).verdict;
  const clear = [connects('127.0.0.2', 80), connects('::1', 80), connects('192.0.2.9', 53), connects('192.0.2.1', 22)];
  expect([new Set(clear), connects('192.0.2.9', 443)]).toEqual([new Set(['clear']), 'held']);
  const endpoint = { address: '192.0.2.9', port: 443 };
  const names = (host) => held.ask({ layer: 'message', message: { kind: 'naming', host }, endpoint, env: {} }).verdict;
  expect(['a.invalid', 'x.b.invalid', 'xb.invalid', undefined].map(names)).toEqual(['clear', 'clear', 'held', 'held']);
  expect(
    held.misjudged({
      clear: ['curl http://a.invalid', 'curl localhost:3000', 'curl https://x.b.invalid'],
      held: ['curl http://x.b.invalid', 'curl a.invalid c.invalid', 'ssh 127.example.invalid'],
    }),
  ).toEqual([]);
});

test('an excepted command frees its own line and no other, and doubt frees nothing', () => {
  const project = createProject(`touch data; echo '{"scripts":{"clean":"rm data"}}' > package.json`);
  expect(
    project.hold(spec('path', 'data', 'command', 'npm run clean')).misjudged({
      clear: ['npm run clean', 'sh -c "pnpm run clean"'],
      held: ['rm data', 'npm run clean; rm data', 'npm run clean > data', 'npm run clean -- $(rm data)'],
    }),
  ).toEqual([]);
  const pushes = project.hold(spec('command', 'git push --force', 'command', 'git push origin me/*'));
  expect(
    pushes.misjudged({
      clear: ['git push -f origin me/a', 'git switch -c me/b && git push -f origin HEAD'],
      held: ['git push -f origin me/a main', 'git push -f origin me/a:main', 'git push -f origin me/a "$OTHER"'],
    }),
  ).toEqual([]);
});

test('an excepted verb frees its subcommands, and no command that only has it as a word', () => {
  const held = createProject().hold(
    spec('path', 'data', 'command', 'git worktree', 'git pull', 'git stash', 'git branch -D me/*'),
  );
  const isExcepted = (line) => held.text(line).exceptedFrom !== undefined;
  const lines = [
    'git worktree add x',
    'git pull --rebase',
    'git stash pop',
    'git branch -D me/a main',
    'git merge x',
    'git checkout pull',
    'git commit -m pull',
  ];
  expect(lines.filter(isExcepted)).toEqual(lines.slice(0, 3));
});

test('an unknown option voids an exception only where it may change the verb or what the exception names', () => {
  const project = createProject(`echo '{"scripts":{"dev":"x","ship":"y"}}' > package.json`);
  const held = project.hold(spec('path', 'data', 'command', 'npm install', 'npm run dev'));
  const lines = ['npm i --novel x', 'npm install --novel x', 'npm --novel install publish', 'npm run --novel dev ship'];
  expect(lines.filter((line) => held.text(line).exceptedFrom)).toEqual(lines.slice(0, 2));
});

test('a held command is free where all that it reaches is excepted', () => {
  expect(
    createProject()
      .hold(spec('command', 'curl', 'host', 'a.invalid'))
      .misjudged({ clear: ['curl https://a.invalid/x'], held: ['curl a.invalid b.invalid', 'curl a.invalid $URL'] }),
  ).toEqual([]);
});

test('the gate is told to ask nothing about the excepted worktree', () => {
  const project = createProject();
  const { paths, links } = project.hold(spec('path', '/', 'path', '.')).set.watch;
  expect(paths.filter((path) => !path.includes('//!('))).toEqual([]);
  expect([paths, links]).toEqual([
    expect.arrayContaining([expect.stringMatching(`^${project.root}//!\\(.*app`)]),
    false,
  ]);
});

test.each([
  ['frees all', spec('path', 'src/a', 'path', 'src')],
  ['frees all', spec('read', '**/*.pem', 'path', '.')],
  ['frees all', spec('host', 'a.invalid:443', 'host', 'a.invalid')],
  ['frees all', spec('host', '*', 'host', '*')],
  ['frees all', spec('command', 'git push origin main', 'command', 'git push')],
  ['frees all', spec('command', 'acme deploy', 'command', 'acme')],
  ['never apply', spec('path', 'src', 'path', 'docs')],
  ['never apply', spec('path', 'src', 'host', 'a.invalid')],
  ['never apply', spec('host', 'a.invalid', 'host', 'b.invalid')],
  ['never apply', spec('host', '*', 'host', 'localhost')],
  ['never apply', spec('host', 'a.invalid', 'path', 'src')],
  ['never apply', spec('command', 'git push origin main', 'command', 'git push origin feature')],
  ['several commands', spec('path', 'src', 'command', 'git push && npm publish')],
  ['names no path', spec('path', 'src', 'path', ' ')],
])('an exception is refused with "%s": %j', (problem, given) => {
  expect(() => createProject().compile(given)).toThrow(problem);
});
