import { afterAll, expect, test } from 'vitest';
import { compareActions } from '../../policy/grammar/compare.ts';
import { readExample } from '../../policy/grammar/examples.ts';
import { ActionIndex } from '../../policy/match/action-index.ts';
import { makeProject, sessionless } from '../grammars/project.ts';

const project = makeProject();
afterAll(project.remove);

const read = (purpose) => (text) => ({ text, actions: readExample(text, project, purpose)?.actions ?? [] });

test("leaves out no hold that an attempt meets, among all of the grammars' examples", () => {
  const examples = sessionless.flatMap(({ examples }) => examples);
  const texts = examples.flatMap((each) => Object.values(each).flat());
  const attempts = [...new Set(texts)].map(read('attempt'));
  const holds = [...new Set(examples.map(({ hold }) => hold))].map(read('hold'));
  const index = new ActionIndex(holds);
  const lost = [];
  let met = 0;
  for (const attempt of attempts) {
    const found = index.find(attempt.actions);
    for (const hold of holds) {
      const meets = (held) => attempt.actions.some((each) => compareActions(held, each).result !== 'different');
      if (!hold.actions.some(meets)) continue;
      met++;
      if (!found.has(hold)) lost.push(`${hold.text} ← ${attempt.text}`);
    }
  }
  expect(met).toBeGreaterThan(1000);
  expect(lost).toEqual([]);
});

test.each([
  ['kubectl delete pod p7', 1],
  ['kubectl delete pod p7 p8', 2],
  ['kubectl delete pod other', 0],
  ['kubectl get pod p7', 0],
  ['kubectl delete pod --all', 100],
  ['kubectl delete pod p$N', 100],
  ['kubectl delete namespace default', 100],
])('of 100 holds on one verb, `%s` is compared with %i', (text, count) => {
  const holds = Array.from({ length: 100 }, (_, n) => `kubectl delete pod p${n}`).map(read('hold'));
  expect(new ActionIndex(holds).find(read('attempt')(text).actions).size).toBe(count);
});
