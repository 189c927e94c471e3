import { afterAll, expect, test } from 'vitest';
import { closest, compareActions } from '../../policy/grammar/compare.ts';
import { exampleCall, readExample } from '../../policy/grammar/examples.ts';
import { builtInGrammars } from '../../policy/grammar/table.ts';
import { known, written } from '../../policy/grammar/words.ts';
import { makeProject, sessionless } from './project.ts';

const project = makeProject();
afterAll(project.remove);

const INSERTED = [['--zz-new'], ['--zz-new', '50'], ['--zz-new=50']];

/** Where the option would change what the program itself makes of the other words, or make it fail. */
const TAKES_NO_OPTION = [
  /^(chattr|kill|service) /,
  /^aws .*--instance-ids \S+ --zz\S+ (50 )?i-/,
  /^cargo --zz.* \+nightly/,
  /^gh --zz.* land /,
  /^redis-cli .*(CONFIG|--cluster call).* --zz/,
  /^(yarn workspaces|sail|sail php) --zz/,
  /^(ansible|rails) --zz\S+ (50 )?(playbook|c)\b/,
];

/** The places that are not between an option and what may be its value, nor after `--`. */
function placesIn(words) {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return Array.from({ length: end + 1 }, (_, at) => at).filter(
    (at) => !/^-[^=]*$/.test(words[at - 1] ?? '') || at === words.length || /^-./.test(words[at]),
  );
}

test.each(sessionless)('an unknown option never clears what $name holds', (grammar) => {
  const cleared = grammar.examples.flatMap(({ hold, matches }) => {
    const held = readExample(hold, project, 'hold').actions;
    return matches.flatMap((attempt) => {
      const call = exampleCall(attempt, project);
      const reader = builtInGrammars.find(({ programs }) => programs.includes(call.program));
      return placesIn(call.args.map(written)).flatMap((at) =>
        INSERTED.flatMap((words) => {
          const args = call.args.toSpliced(at, 0, ...words.map(known));
          const tried = reader.read({ ...call, args }, project.world, 'attempt')?.actions ?? [];
          const { result } = closest(held.flatMap((action) => tried.map((other) => compareActions(action, other))));
          const line = `${call.program} ${args.map(written).join(' ')}`;
          return result === 'different' && !TAKES_NO_OPTION.some((each) => each.test(line)) ? `${hold} | ${line}` : [];
        }),
      );
    });
  });
  expect(cleared.join('\n')).toBe('');
});
