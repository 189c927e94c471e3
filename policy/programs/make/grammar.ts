import { posix } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import { isSecretName } from '../../../platform/pure/secrets/commands.ts';
import type { Delegation } from '../../grammar/action.ts';
import { addPairs, defineGrammar, type Finish, withTargets } from '../../grammar/engine.ts';
import { type CommandLine, namesFolder } from '../../grammar/line.ts';
import { optionValues } from '../../grammar/options.ts';
import { factsAt, named, nameTarget, pathOf, pathTarget, readText, unknownFact } from '../../grammar/targets.ts';
import { known, spells, splitPair, textOf } from '../../grammar/words.ts';
import { type Makefile, readMakefile } from './makefile.ts';

const USUAL_NAMES = ['GNUmakefile', 'makefile', 'Makefile'].map(known);
const MOST_GOALS = 500;

function makefilesOf(line: CommandLine): Word[] {
  const given = optionValues(line.options, '--file');
  if (given.length > 0) return given;
  return [USUAL_NAMES.find((name) => factsAt(line, name)) ?? known('Makefile')];
}

function withPrerequisites(makefile: Makefile, goals: string[]): string[] {
  const reached = new Set(goals);
  for (const goal of reached) {
    if (reached.size > MOST_GOALS) break;
    for (const name of makefile.rules.get(goal)?.prerequisites ?? []) if (makefile.rules.has(name)) reached.add(name);
  }
  return [...reached];
}

/** Only lines that are plain text. A goal may be up to date, so none of them is sure to run. */
function recipes(line: CommandLine, makefile: Makefile, goals: string[], file: string | undefined): Delegation[] {
  return goals.flatMap((goal) =>
    (makefile.rules.get(goal)?.recipe ?? []).flatMap((recipe): Delegation[] => {
      const text = makefile
        .expand(recipe.replace(/\$\$|\$@/g, (use) => (use === '$@' ? goal : use)))
        ?.replace(/^[\s@+-]+/, '');
      return text ? [{ label: `the recipe of ${goal}`, cwd: line.cwd, file, path: 'branch', text }] : [];
    }),
  );
}

const finish: Finish = (line, given) => {
  const { operands } = line.options;
  const isAttempt = line.purpose === 'attempt';
  const assignments = operands.filter((word) => splitPair(word));
  const pairs = assignments.map((word) => splitPair(word)).filter((pair) => pair !== undefined);
  // A number is the value of a `-j` before it.
  const words = operands.filter((word) => !splitPair(word) && !spells(word, /^[\d.]+$/));
  const files = makefilesOf(line);
  const makefile = readMakefile(
    files.flatMap((file) => readText(line, file) ?? []).join('\n'),
    new Map(pairs.map(([name, value]) => [name, textOf(value)])),
    new Map(Object.entries(line.call.env).filter(([name]) => !isSecretName(name))),
  );
  const usual = words.length === 0 && isAttempt && makefile.defaultGoal ? [makefile.defaultGoal] : [];
  const asked = [...words.flatMap((word) => (word.known ? posix.normalize(word.text) : [])), ...usual];
  const goals = isAttempt ? withPrerequisites(makefile, asked) : asked;
  const goal = [...goals.map(named), ...words.filter((word) => !word.known).map((word) => nameTarget(word))];
  const isChosen = namesFolder(line) || optionValues(line.options, '--file').length > 0;
  const action = withTargets(given, {
    goal: goal.length === 0 && isAttempt ? unknownFact('its default goal cannot be read') : goal,
    makefile: isChosen ? files.map((file) => pathTarget(line, file)) : [],
  });
  // A variable that the makefile uses may also get its value there, or from the environment.
  for (const name of makefile.used) {
    const value = isAttempt || line.call.namedEnv?.includes(name) ? makefile.expand(`$(${name})`) : undefined;
    if (value) action.targets[`variable ${name}`] = [named(value)];
  }
  addPairs(action, 'variable', assignments);
  return { actions: [action], delegations: action.inert ? [] : recipes(line, makefile, goals, pathOf(line, files[0])) };
};

export const make = defineGrammar({
  name: 'make',
  programs: ['make', 'gmake'],
  syntax: { abbreviations: true },
  options: `--help|-h --version|-v --directory|-C= --file|--makefile|-f= --eval|-E= --include-dir|-I= --jobs|-j=?
    --load-average|--max-load|-l=? --dry-run|--just-print|--recon|-n --question|-q --touch|-t --trace --debug=?
    --old-file|--assume-old|-o= --what-if|--new-file|--assume-new|-W= --output-sync|-O=? --silent|--quiet|-s`,
  chdir: '--directory',
  inert: ['--dry-run', '--question', '--touch'],
  finish,
  examples: [
    {
      hold: 'make deploy',
      matches: ['make -j 4 test deploy', 'make -sC . ./deploy V=1', 'make release'],
      differs: ['make', 'make -n deploy', 'make deploy --just', 'make test', 'make -o deploy', 'make GOAL=deploy'],
      unknownWord: ['make "$GOAL"'],
    },
    {
      hold: 'make deploy STAGE=prod',
      matches: ['make STAGE=prod deploy', 'STAGE=prod make deploy'],
      differs: ['make deploy STAGE=test', 'make deploy', 'STAGE=prod make deploy STAGE=test'],
    },
    { hold: 'make deploy STAGE=dev', matches: ['make deploy'], differs: ['STAGE=prod make deploy'] },
    { hold: 'make all', matches: ['make', 'make V=1'], differs: ['make test'], unknownFact: ['make -f missing.mk'] },
    { hold: 'make -C src all', matches: ['cd src && make all'], differs: ['make all'] },
  ],
});
