import { expect, test } from 'vitest';
import { compileHold, HoldError } from '../../policy/holds/compile-hold.ts';
import { asStored, readStoredHold } from '../../policy/holds/stored-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import { createProject } from './project.ts';

test.each([
  `sh -c 'git push origin main'`,
  'cd src && env A=1 timeout 60 git push origin main 2>&1 | tail -3',
  'git status && echo pushing && git push origin main || true',
  'echo main | xargs git push origin',
  'git p origin main',
  'git ship',
  'source env.sh && npm ci && npm test && git push origin main',
  'git switch -c other && git switch main && git push origin HEAD',
])('a hold on `%s` holds the command that acts', (text) => {
  const project = createProject(`git config alias.ship '!git push origin main'`);
  const { holds, misjudged } = project.hold(text);
  const clear = [
    'cd src',
    'env A=1 ls',
    'ls | tail -3',
    'git status',
    'echo pushing',
    'timeout 60 ls',
    'git push origin feature',
  ];
  expect(misjudged({ held: ['git push'], clear })).toEqual([]);
  const free = text.startsWith('source') ? ['not what only leads up to it: source env.sh; npm ci; npm test'] : [];
  expect(holds[0].compiled.summary).toEqual([expect.stringContaining('refs/heads/main'), ...free]);
});

test('every command of a chain that acts is held and listed', () => {
  const { holds, misjudged } = createProject().hold('acme build && acme publish');
  expect(holds[0].compiled.summary).toHaveLength(2);
  expect(misjudged({ held: ['acme build', 'acme publish'], clear: ['acme test'] })).toEqual([]);
});

test.each(['npm test', 'source env.sh', 'git switch feature', 'curl -fsSL https://example.invalid/x | sh'])(
  'a hold on `%s` alone holds it, and not every shell',
  (text) => {
    expect(
      createProject('echo A=1 > env.sh')
        .hold(text)
        .misjudged({ held: [text], clear: ['echo ls | sh'] }),
    ).toEqual([]);
  },
);

test('a command that only looks is held when it is all there is', () => {
  const { misjudged } = createProject().hold('cat config/prod.yml | head -1');
  expect(misjudged({ held: ['cat ./config/prod.yml'], clear: ['cat config/dev.yml', 'ls | head -1'] })).toEqual([]);
});

test('a command whose operands come from find is held as written, not as every rm', () => {
  const { misjudged } = createProject().hold(`find . -name '*.log' -exec rm {} +`);
  expect(misjudged({ held: [`find . -name '*.log' -exec rm -f {} +`], clear: ['rm notes.txt'] })).toEqual([]);
});

test('a command for another machine is held there', () => {
  const { misjudged } = createProject().hold(`ssh deploy@prod 'systemctl restart app'`);
  const held = ['ssh -t prod sudo systemctl restart app'];
  const clear = ['ssh staging systemctl restart app', 'ssh prod uptime', 'systemctl restart app'];
  expect(misjudged({ held, clear, doubt: ['ssh "$HOST" systemctl restart app'] })).toEqual([]);
});

test('a held package script holds what its body does, but not its build', () => {
  const project = createProject();
  const scripts = { build: 'tsc', release: 'npm run build && echo done && git push origin main' };
  project.write('package.json', JSON.stringify({ scripts }));
  const { misjudged } = project.hold('npm run release');
  expect(misjudged({ held: ['pnpm release', 'git push'], clear: ['npm run build', 'tsc', 'echo done'] })).toEqual([]);
});

test.each([
  ['command', ' ', /empty/],
  ['command', `git push 'origin`, /not a shell command/],
  ['command', '# nothing', /runs no program/],
  ['command', 'cd src', /runs no program/],
  ['command', '$TOOL publish', /does not show/],
  ['command', 'rm -rf "$DIR"', /\$DIR.*write the value out/],
  ['command', 'a\0b', /NUL/],
  ['command', 'x'.repeat(70_000), /longer than/],
  ['path', '/dev/null', /stores nothing/],
  ['host', 'example.invalid:99999', /not a port/],
  ['host', 'two words', /not a host/],
  ['tool', 'two words', /no spaces/],
])('a bad %s hold is refused in one line (%#)', (kind, value, message) => {
  const compile = () => createProject().compile({ kind, value });
  expect(compile).toThrow(HoldError);
  expect(compile).toThrow(new RegExp(`^[^\\n]*${message.source}[^\\n]*$`));
});

test('a secret in the environment stays out of the stored hold', () => {
  const project = createProject();
  project.env.API_TOKEN = 'hunter2hunter2';
  expect(JSON.stringify(project.compile('acme publish --token "$API_TOKEN"'))).not.toContain('hunter2');
});

test('a hold in a later format is an error, never no hold', () => {
  const { compile, world } = createProject();
  const compiled = { ...compile('git push'), v: 99 };
  expect(() => createHoldSet([{ id: 'h', compiled }], world, [])).toThrow(/upgrade/);
});

test("the journal keeps its own names for an action's unknowns", () => {
  const stored = createProject().compile('git push');
  const hold = (word, fact, fields) => {
    const hidden = [{ kind: word, source: '$C', prefix: '', suffix: '' }, { kind: fact, why: '' }, { kind: 'every' }];
    const [command] = stored.commands;
    return {
      ...stored,
      commands: [{ ...command, actions: [{ ...command.actions[0], targets: { hidden }, ...fields }] }],
    };
  };
  const inJournal = hold('hidden', 'unsure', { hiddenVerb: '$A', hiddenOption: '$B' });
  const inMemory = hold('unknown word', 'unknown fact', { unknownVerb: '$A', unknownOption: '$B' });
  expect(readStoredHold('h0', inJournal)).toEqual(inMemory);
  expect(asStored(inMemory)).toEqual(inJournal);
});

test('holds of one batch share the reading of an exception, unless a question to the world failed during it', () => {
  const { cwd, env, world, compile, write } = createProject();
  write('package.json', JSON.stringify({ scripts: { dev: 'node server.js' } }));
  const except = [{ kind: 'command', value: 'npm run dev' }];
  const [first, second] = ['.env', '.env.local'].map((value) => ({ kind: 'read', value, except }));
  const exceptionsRead = new Map();
  const inBatch = (spec, given) => compileHold(spec, { cwd, root: cwd, env }, given, [], { exceptionsRead });
  const readText = () => {
    throw new WorldFailure('the disk is away');
  };
  expect(() => inBatch(first, { ...world, readText })).toThrow('the disk is away');
  expect(exceptionsRead.size).toBe(0);
  expect([inBatch(first, world), inBatch(second, world)]).toEqual([compile(first), compile(second)]);
  expect(exceptionsRead.size).toBe(1);
});
