import { afterAll, expect, test } from 'vitest';
import { failingExamples } from '../../policy/grammar/examples.ts';
import { builtInGrammars } from '../../policy/grammar/table.ts';
import { makeProject, sessionless } from './project.ts';

const project = makeProject();
afterAll(project.remove);

test.each(sessionless)('$name agrees with its own examples', (grammar) => {
  expect(grammar.examples.flatMap(({ matches }) => matches)).not.toEqual([]);
  expect(grammar.examples.flatMap(({ differs }) => differs)).not.toEqual([]);
  expect(failingExamples(grammar, project).map(({ problem }) => problem)).toEqual([]);
});

test('no program has two grammars', () => {
  const programs = builtInGrammars.flatMap((grammar) => grammar.programs);
  expect(programs).toEqual([...new Set(programs)]);
});
