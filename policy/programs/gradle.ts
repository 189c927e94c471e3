import type { Word } from '../../parser/types.ts';
import type { Action } from '../grammar/action.ts';
import { addPairs, defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import type { CommandLine } from '../grammar/line.ts';
import { optionValues } from '../grammar/options.ts';
import { EVERY, named, nameTarget } from '../grammar/targets.ts';
import { known, written } from '../grammar/words.ts';
import { mainGoals } from './maven.ts';

const onlyBuilds = (task: Word): boolean =>
  /(?:^|:)(?:clean|assemble|build|check|test|jar|help|tasks)$/.test(written(task));
/** The tasks that `publish` is made of. */
const PUBLISHING = /^publish\w+Publications?To\w+Repository$/;

function actionsOf(task: Word, action: Action, purpose: CommandLine['purpose']): Action[] {
  const cut = written(task).lastIndexOf(':');
  const name = task.known ? known(task.text.slice(cut + 1)) : task;
  // Without a project's path, a task runs in every project that has it.
  const everywhere = purpose === 'attempt' ? EVERY : undefined;
  const project = cut < 0 || !task.known ? everywhere : named(`:${task.text.slice(0, cut).replace(/^:/, '')}`);
  const exact = withTargets(action, { task: nameTarget(name), project });
  if (purpose === 'hold' || !name.known || onlyBuilds(name) || name.text === 'publish') return [exact];
  if (PUBLISHING.test(name.text)) return [exact, withTargets(exact, { task: named('publish') })];
  // Gradle takes the start of each word of a name, as in `pubToM`, when no task has just that name.
  const value = `${name.text.replace(/(?<!^)(?=[A-Z])/g, '*')}*`;
  const longer = withTargets(exact, { task: { kind: 'name', value, glob: true } });
  return [exact, { ...longer, assumes: `${name.text} is short for a longer task` }];
}

const finish: Finish = ({ options, purpose }, given) => {
  const excluded = optionValues(options, '--exclude-task').map(written);
  const tasks = options.operands.filter((task) => !excluded.includes(written(task)));
  const action = withTargets(given, {});
  if (purpose === 'attempt' || tasks.every(onlyBuilds))
    action.qualifiers.push(...excluded.map((task) => `without ${task}`));
  addPairs(action, 'variable', optionValues(options, '--project-prop', '--system-prop'));
  const run = purpose === 'hold' ? mainGoals(tasks, onlyBuilds) : tasks;
  return { actions: run.length > 0 ? run.flatMap((task) => actionsOf(task, action, purpose)) : [action] };
};

export const gradle = defineGrammar({
  name: 'gradle',
  programs: ['gradle', 'gradlew'],
  // A task's own options, such as `--tests`, are not listed.
  syntax: { negation: true, undeclared: 'value' },
  keepOptions: true,
  options: `--help|-h|-? --version|-v --no-rebuild|-a --build-cache --configuration-cache --configure-on-demand --console=
    --continue --system-prop|-D= --debug|-d --daemon --gradle-user-home|-g= --init-script|-I= --info|-i --include-build=
    --dry-run|-m --max-workers= --offline --project-prop|-P= --project-dir|-p= --parallel --profile --project-cache-dir=
    --quiet|-q --rerun-tasks --full-stacktrace|-S --stacktrace|-s --scan --continuous|-t --task-graph --warn|-w
    --refresh-dependencies|-U --show-version|-V --warning-mode= --watch-fs --exclude-task|-x=`,
  inert: ['--dry-run', '--task-graph'],
  finish,
  examples: [
    {
      hold: 'gradlew clean publish --no-daemon -x test',
      matches: ['gradle publish', 'gradlew build :api:publish -q', 'gradle publishAllPublicationsToMavenRepository'],
      differs: ['gradlew clean build', 'gradle publishToMavenLocal', 'gradle publish -m', 'gradle help --task build'],
      unknownFact: ['gradle pub'],
    },
    {
      hold: 'gradle :api:deployProd -Pstage=live',
      matches: ['gradle deployProd -P stage=live'],
      differs: ['gradle :web:deployProd -Pstage=live', 'gradle deployTest -Pstage=live', 'gradle deployProd -Pstage=a'],
      unknownFact: ['gradle dP -Pstage=live', 'gradle deployProd'],
    },
  ],
});
