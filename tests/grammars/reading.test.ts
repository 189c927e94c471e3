// What grammars give besides actions, seen through the decision that uses it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { closest, compareActions } from '../../policy/grammar/compare.ts';
import { exampleCall } from '../../policy/grammar/examples.ts';
import { known, unknown } from '../../policy/grammar/words.ts';
import { createProject } from '../policy/project.ts';
import { makeProject, sessionless } from './project.ts';

test('a program is the same one behind any runner', () => {
  const { hold, write } = createProject();
  write('package.json', '{}');
  const lines = {
    held: [
      'vercel --prod',
      'npx -y vercel@latest --prod',
      'npm exec -- vercel --prod',
      'pnpm dlx vercel --prod',
      'yarn vercel --prod',
      'npx -c "vercel --prod"',
    ],
    clear: ['npx vercel', 'npx -p vercel tsc --prod', 'npx --help vercel --prod'],
  };
  expect(hold('npx vercel --prod').misjudged(lines)).toEqual([]);
  expect(hold('vercel --prod').misjudged(lines)).toEqual([]);
});

test('package scripts are followed with their arguments, their hooks and their workspace', () => {
  const { hold, write } = createProject();
  const scripts = {
    push: 'git push',
    prebuild: 'git push origin main',
    build: 'true',
    postpublish: 'git push origin main',
  };
  write('package.json', JSON.stringify({ workspaces: ['packages/*'], scripts }));
  write('packages/a/package.json', JSON.stringify({ name: 'a', scripts: { ship: 'git push origin main' } }));
  const lines = {
    held: ['npm run push -- origin main', 'yarn push origin main', 'npm run build', 'npm publish', 'npm run ship -w a'],
    clear: ['npm run push -- origin feature', 'npm run build --ignore-scripts', 'npm run ship', 'npm install'],
    doubt: ['npm run push -- origin "$(cat branch)"'],
  };
  expect(hold('git push origin main').misjudged(lines)).toEqual([]);
});

test('holding publish leaves the scripts around it free', () => {
  const { hold, write } = createProject();
  write('package.json', JSON.stringify({ scripts: { postpublish: 'git push origin main' } }));
  expect(hold('npm publish').misjudged({ held: ['npx npm publish'], clear: ['git push origin main'] })).toEqual([]);
});

test('recipes are read as text, and nothing in a makefile is run', () => {
  const { hold, write, cwd, sh } = createProject();
  write(
    'Makefile',
    'TO ?= feature\nX := $(shell touch ran)\nall:\n\t@echo $(X)\nship: all\n\t-@git push origin \\\n\t  $(TO)\n',
  );
  const lines = {
    held: ['make ship TO=main', 'TO=main make ship'],
    clear: ['make', 'make ship', 'make -n ship TO=main'],
  };
  expect(hold('git push origin main').misjudged(lines)).toEqual([]);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  sh('make');
  expect(existsSync(join(cwd, 'ran'))).toBe(true);
});

test.each([
  'cp config/dev.yml config/prod.yml',
  'mv src/main.c config/prod.yml',
  'echo x | tee config/prod.yml',
  'sed -i s/a/b/ config/prod.yml',
  'truncate -s 0 config/prod.yml',
  'dd if=/dev/zero of=config/prod.yml',
])('holding `%s` protects its target and not the file beside it', (command) => {
  const { file } = createProject().hold(command);
  expect([file('write', 'config/prod.yml'), file('write', 'config/dev.yml')]).toEqual(['held', 'clear']);
});

test('holding one mode leaves other modes free', () => {
  const lines = { held: ['chmod a+rwx src/main.c'], clear: ['chmod +x src/main.c'] };
  expect(createProject().hold('chmod -R 777 .').misjudged(lines)).toEqual([]);
});

test('a statement is read from a heredoc, and one from a pipe is held for doubt', () => {
  const lines = {
    held: ['psql shop <<END\nselect 1;\nDROP TABLE users;\nEND', 'echo "drop table users" | psql'],
    clear: ["psql shop <<'END'\nselect 'DROP TABLE users';\nEND", 'echo "select 1" | psql', 'ls | psql -c "select 1"'],
    unknownFact: ['pg_dump old | psql shop'],
  };
  expect(createProject().hold('psql -c "drop table users"').misjudged(lines)).toEqual([]);
});

test('SQL that is too long to read is held for doubt, and a file that includes itself ends', () => {
  const { hold, write } = createProject();
  write('dump.sql', 'insert into a values (1);\n'.repeat(30_000));
  write('loop.sql', '\\i loop.sql\n');
  const lines = { unknownFact: ['psql -f dump.sql', 'psql -f loop.sql'] };
  expect(hold('psql -c "drop table users"').misjudged(lines)).toEqual([]);
});

test("gh's repository is the one of the only remote", () => {
  const { hold, sh } = createProject('git remote set-url origin git@github.com:acme/app.git');
  expect(
    hold('gh pr merge -R acme/app').misjudged({ held: ['gh pr merge 1'], clear: ['gh pr merge 1 -R a/b'] }),
  ).toEqual([]);
  sh('git remote add upstream https://github.com/other/app');
  expect(hold('gh pr merge -R acme/app').misjudged({ unknownFact: ['gh pr merge 1'] })).toEqual([]);
});

const ODD_WORDS = [
  '',
  '-',
  '--',
  '=',
  '/',
  '.',
  ':',
  '@',
  '*',
  '!',
  '[',
  '{',
  ',',
  '\0',
  '\n',
  'constructor',
  '__proto__',
  '--__proto__',
];

test.each(sessionless)('$name reads any mix of words into plain JSON, and a command is its own hold', (grammar) => {
  const project = makeProject();
  onTestFinished(project.remove);
  const calls = grammar.examples
    .flatMap(({ hold, matches, differs }) => [hold, ...matches, ...differs])
    .map((text) => exampleCall(text, project))
    .filter(({ program }) => grammar.programs.includes(program));
  const word = fc.oneof(
    fc.constantFrom(...calls.flatMap(({ args }) => args), known('a')),
    fc.constantFrom(...ODD_WORDS.map(known), unknown('$X'), { ...unknown('$Y'), splits: true }),
  );
  const changes = fc.array(fc.tuple(fc.nat(6), fc.nat(1), word), { maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...calls), changes, fc.boolean(), (base, edits, isLost) => {
      const args = edits.reduce((words, [at, drop, added]) => words.toSpliced(at, drop, added), base.args);
      const call = { ...base, args, cwd: isLost ? undefined : base.cwd };
      const [held, tried] = ['hold', 'attempt'].map(
        (purpose) => grammar.read(call, project.world, purpose)?.actions ?? [],
      );
      expect(JSON.parse(JSON.stringify(held))).toEqual(held);
      // A runner's hold has no action of its own, and these three drop a transfer that would do nothing.
      if (held.length === 0 || ['cp', 'mv', 'rsync'].includes(grammar.name)) return;
      const { result, why } = closest(held.flatMap((one) => tried.map((other) => compareActions(one, other))));
      expect(result, why).not.toBe('different');
    }),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 100) },
  );
});
