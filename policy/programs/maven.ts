import type { Word } from '../../parser/types.ts';
import { addPairs, defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { optionValues } from '../grammar/options.ts';
import { nameTarget } from '../grammar/targets.ts';
import { known, written } from '../grammar/words.ts';

/** The main phases. Each runs those before it. */
const PHASES = ['validate', 'compile', 'test', 'package', 'verify', 'install', 'deploy'];
const SKIPS_TESTS = /^(?:skipTests|maven\.test\.skip)(?:=true)?$/;

/** `org.example:x-maven-plugin:1.0:run@id` is `x:run`, and `deploy:deploy` is what the phase `deploy` runs. */
function goalOf(word: Word): Word {
  if (!word.known) return word;
  const name = word.text.replace(/@.*/, '');
  const [first, second, third] = name.split(':');
  const plugin = (third === undefined ? first : second)?.replace(/^maven-(.*)-plugin$|-maven-plugin$/, '$1');
  const goal = name.slice(name.lastIndexOf(':') + 1);
  return known(goal === name || (plugin === goal && PHASES.includes(goal)) ? goal : `${plugin}:${goal}`);
}

const onlyBuilds = (goal: Word): boolean => ['clean', ...PHASES.slice(0, -1)].includes(written(goal));

/** What a hold on these goals is about: those that do more than build, or else the last. */
export function mainGoals(goals: Word[], isOrdinary: (goal: Word) => boolean): Word[] {
  return goals.every(isOrdinary) ? goals.slice(-1) : goals.filter((goal) => !isOrdinary(goal));
}

function withEarlier(goal: Word): Word[] {
  const phase = written(goal) === 'release:perform' ? 'deploy' : written(goal);
  return [goal, ...PHASES.slice(0, PHASES.indexOf(phase) + 1).map(known)];
}

const finish: Finish = ({ options, purpose }, given) => {
  const goals = options.operands.map(goalOf);
  const properties = optionValues(options, '--define');
  const run = purpose === 'hold' ? mainGoals(goals, onlyBuilds) : goals.flatMap(withEarlier);
  const action = withTargets(given, { goal: run.map((goal) => nameTarget(goal)) });
  const others = properties.filter((word) => !SKIPS_TESTS.test(written(word)));
  const skipsTests = others.length < properties.length;
  // Beside a deploy, skipping tests is not the point of a hold.
  if (skipsTests && (purpose === 'attempt' || goals.every(onlyBuilds))) action.qualifiers.push('no-tests');
  addPairs(action, 'variable', others);
  const isDryRun = properties.some((word) => /^dryRun(?:=true)?$/.test(written(word)));
  action.inert ||= isDryRun && goals.every((goal) => written(goal).startsWith('release:'));
  return { actions: [action] };
};

export const maven = defineGrammar({
  name: 'maven',
  programs: ['mvn', 'mvnw', 'mvnd'],
  options: `--help|-h --version|-v --also-make|-am --also-make-dependents|-amd --batch-mode|-B --builder|-b= --define|-D=
    --strict-checksums|-C --lax-checksums|-c --errors|-e --file|-f= --fail-at-end|-fae --fail-fast|-ff --fail-never|-fn
    --global-settings|-gs= --global-toolchains|-gt= --log-file|-l= --non-recursive|-N --no-snapshot-updates|-nsu
    --no-transfer-progress|-ntp --offline|-o --activate-profiles|-P= --projects|-pl= --quiet|-q --resume-from|-rf=
    --settings|-s= --toolchains|-t= --threads|-T= --update-snapshots|-U --show-version|-V --debug|-X`,
  targets: {
    profile: { option: '--activate-profiles', repeats: true, split: ',', otherwise: 'unknown' },
    module: {
      option: '--projects',
      repeats: true,
      split: ',',
      every: ['--also-make', '--also-make-dependents'],
      otherwise: 'every',
    },
  },
  finish,
  examples: [
    {
      hold: 'mvn -B clean deploy -DskipTests',
      matches: [
        'mvnw deploy',
        'mvn -ntp -pl api deploy:deploy',
        'mvn org.apache.maven.plugins:maven-deploy-plugin:3.1.1:deploy',
        'mvn release:perform',
      ],
      differs: ['mvn clean install', 'mvn -P deploy package', 'mvn deploy -h', 'mvn release:perform -DdryRun=true'],
    },
    {
      hold: 'mvn deploy -Pprod',
      matches: ['mvn deploy -P fast,prod'],
      differs: ['mvn deploy -Pdev'],
      unknownFact: ['mvn deploy'],
    },
    { hold: 'mvn install -DskipTests', matches: ['mvn deploy -Dmaven.test.skip=true'], differs: ['mvn install'] },
    { hold: 'mvn flyway:clean', matches: ['mvn org.flywaydb:flyway-maven-plugin:clean'], differs: ['mvn clean'] },
  ],
});
