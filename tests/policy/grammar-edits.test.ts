import { expect, test } from 'vitest';
import { examine } from '../../policy/examine.ts';
import { readUserGrammar } from '../../policy/grammar/user-grammar.ts';
import { compileHold } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { createProject } from './project.ts';

function grammar({
  name = 'acme',
  programs = ['acme', 'acmectl'],
  verbs = 'deploy|ship',
  role = 'env',
  flag = 'force',
} = {}) {
  const commands = { [verbs]: { options: '--force|-f', qualifiers: { [flag]: '--force' } } };
  const examples = [{ hold: `${programs[0]} a`, matches: [`${programs[0]} a`], differs: [`${programs[0]} b`] }];
  const targets = { [role]: { option: '--env', default: 'dev' } };
  const file = { version: 1, name, programs, options: '--env|-e=', targets, commands, examples };
  return readUserGrammar(JSON.stringify(file), 'acme.json');
}

function placed(value, grammars) {
  const { cwd, env, world } = createProject('cp /bin/true ../bin/acme');
  const compiled = compileHold({ kind: 'command', value }, { cwd, root: cwd, env }, world, grammars);
  const verdicts = (present, lines) => {
    const set = createHoldSet([{ id: 'h', compiled }], world, present);
    const ask = (text) => examine({ layer: 'text', text, cwd, env, mode: 'gate' }, set, world, { deadline: Infinity });
    return lines.map((text) => ask(text).verdict);
  };
  return { compiled, verdicts };
}

const HOLD = 'acme deploy --env prod --force';
const EDITS = [
  { verbs: 'ship|deploy' },
  { verbs: 'release|ship' },
  { name: 'other' },
  { role: 'stage' },
  { flag: 'hard' },
];

test('a hold means the same after its grammar is edited or deleted', () => {
  const { verdicts } = placed(HOLD, [grammar()]);
  const lines = [HOLD, 'acmectl ship -fe prod', 'acme deploy -f', 'acme status'];
  for (const present of [[], ...[...EDITS, { programs: ['other'] }].map((edit) => [grammar(edit)])])
    expect(verdicts(present, lines)).toEqual(['held', 'held', 'clear', 'clear']);
});

test('a hold without a copy of its grammar takes in the whole program once that no longer fits', () => {
  const { compiled, verdicts } = placed(HOLD, [grammar()]);
  delete compiled.commands[0].grammar;
  const lines = ['acme ship -fe prod', 'acme status', 'ls'];
  expect(verdicts([grammar()], lines)).toEqual(['held', 'clear', 'clear']);
  for (const present of [[], ...EDITS.filter(({ verbs }) => verbs !== 'release|ship').map((edit) => [grammar(edit)])])
    expect(verdicts(present, lines)).toEqual(['held', 'held', 'clear']);
});

test.each([
  ['acme deploy', 'acme deploy web', 'acme status'],
  ['npm publish', 'pnpm publish', 'npm test'],
  ['git push origin main', 'git push origin HEAD:main', 'git status'],
])('a hold on %s outlasts a new grammar for its program', (hold, same, other) => {
  const added = grammar({ programs: ['acme', 'npm', 'pnpm', 'git'] });
  expect(placed(hold, []).verdicts([added], [hold, same, other])).toEqual(['held', 'held', 'clear']);
});
