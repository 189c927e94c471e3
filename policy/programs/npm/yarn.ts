import type { Word } from '../../../parser/types.ts';
import { defineGrammar, type Prepare } from '../../grammar/engine.ts';
import { known, textOf } from '../../grammar/words.ts';
import { finishPackageCommand, withImplicitRun } from './commands.ts';

const options = `--help|-h --version|-v --cwd= --global --ignore-scripts --workspace= --workspaces --tag= --access= --otp=
  --new-version= --message= --registry= --cache-folder= --modules-folder= --global-folder= --link-folder= --mutex= --proxy=
  --https-proxy= --network-timeout= --network-concurrency= --use-yarnrc= --mode= --preid= --from= --include= --exclude=
  --jobs|-j=`;
const COMMANDS = `add audit autoclean bin cache check config constraints create dedupe dlx exec explain help import info init
  install licenses link list login logout node npm outdated owner pack patch plugin policies publish rebuild remove run set
  tag team unlink unplug up upgrade upgrade-interactive version versions why workspaces`;
const installing = { qualifiers: { global: '--global' } };
const passesOn = { stopAtOperand: true };
const tag = { option: '--tag', default: 'latest' };

/** Turns the words that only say where a command runs into options. */
function withoutPrefixes(args: Word[], at: number): Word[] {
  const [first, second] = [textOf(args[at]), textOf(args[at + 1])];
  if (first === 'workspace' || first === 'global') return args.with(at, known(`--${first}`));
  if (first !== 'workspaces' || (second !== 'run' && second !== 'foreach')) return args;
  return args.toSpliced(at, 2, known('--workspaces'));
}

const prepare: Prepare = (call, _world, commandAt) => {
  const args = withoutPrefixes(call.args, commandAt(call.args));
  return withImplicitRun({ ...call, program: 'yarn', args }, commandAt(args), COMMANDS);
};

export const yarn = defineGrammar({
  name: 'yarn',
  family: 'npm',
  programs: ['yarn', 'yarnpkg'],
  options,
  chdir: '--cwd',
  commands: {
    // Yarn 1 accepts --dry-run and publishes all the same.
    publish: { targets: { tag } },
    'npm publish': { options: '--dry-run|-n', inert: '--dry-run', targets: { tag } },
    pack: {},
    version: {},
    'install|add': installing,
    'uninstall|remove': installing,
    'update|up|upgrade': installing,
    run: passesOn,
    exec: passesOn,
    dlx: { ...passesOn, options: '--package|-p=' },
  },
  prepare,
  finish(line, action) {
    const isBare = line.verb === '' && line.purpose === 'attempt' && line.unknownVerb === undefined;
    const verb = isBare ? 'install' : line.verb.replace('npm publish', 'publish');
    return finishPackageCommand({ ...line, verb }, { ...action, verb });
  },
  examples: [
    {
      hold: 'yarn publish',
      matches: ['yarn npm publish', 'yarn publish --dry-run', 'yarn workspaces foreach -A npm publish', 'npm publish'],
      differs: ['yarn npm publish --dry-run', 'yarn run publish', 'yarn info publish', 'yarn publish --help'],
    },
    {
      hold: 'yarn workspace @app/ui build',
      matches: ['yarn --cwd packages/ui run build', 'yarn workspaces run build', 'npm run build -w @app/ui'],
      differs: ['yarn workspace api build', 'yarn workspaces info'],
    },
    { hold: 'npm install -g', matches: ['yarn global add serve'], differs: ['yarn add serve'] },
    { hold: 'yarn install', matches: ['yarn', 'yarn --frozen-lockfile'], differs: ['yarn -v'] },
  ],
});
