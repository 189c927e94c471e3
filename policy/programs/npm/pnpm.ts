import { defineGrammar, type Prepare } from '../../grammar/engine.ts';
import { known, spells } from '../../grammar/words.ts';
import { finishPackageCommand, withImplicitRun } from './commands.ts';

// The first spellings are npm's, so that one reading serves both. pnpm's own `--workspace` is a flag.
const options = `--help|-h --version|-v --dry-run --global|-g --ignore-scripts --dir|-C|--prefix= --shell-mode|-c
  --workspace|--filter|--filter-prod|-F= --linked|--workspace --workspaces|--recursive|-r --workspace-root|-w
  --include-workspace-root --tag= --access= --otp= --publish-branch= --registry= --loglevel= --reporter= --package=
  --workspace-concurrency= --resume-from= --store-dir= --test-pattern= --changed-files-ignore-pattern= --allow-build=`;
const COMMANDS = `add approve-builds audit bin c cache config create dedupe deploy deprecate dist-tag dlx doctor env exec fetch
  help i import info init install install-test it licenses link list ln login logout ls outdated owner pack patch
  patch-commit patch-remove prune publish rb rebuild remove rm root run run-script self-update setup start store t test
  tst un uninstall unlink unpublish up update upgrade version view whoami why`;
const installing = { qualifiers: { global: '--global' } };
const passesOn = { stopAtOperand: true };

const prepare: Prepare = (call, _world, commandAt) => {
  if (call.program === 'pnpx') return { ...call, program: 'pnpm', args: [known('dlx'), ...call.args] };
  const at = commandAt(call.args);
  const args = spells(call.args[at], /^(?:recursive|multi|m)$/) ? call.args.with(at, known('-r')) : call.args;
  return withImplicitRun({ ...call, args }, commandAt(args), COMMANDS);
};

export const pnpm = defineGrammar({
  name: 'pnpm',
  family: 'npm',
  programs: ['pnpm', 'pnpx'],
  syntax: { negation: true, booleanWords: true },
  options,
  chdir: '--dir',
  commands: {
    publish: { inert: '--dry-run', targets: { tag: { option: '--tag', default: 'latest' } } },
    unpublish: { inert: '--dry-run' },
    deprecate: {},
    pack: {},
    version: {},
    'install|i|add|install-test|it': installing,
    'uninstall|remove|rm|un': installing,
    'update|up|upgrade': installing,
    'run|run-script': passesOn,
    'test|t|tst': {},
    start: {},
    exec: passesOn,
    dlx: passesOn,
  },
  prepare,
  finish: finishPackageCommand,
  examples: [
    {
      hold: 'pnpm --filter @app/ui publish',
      matches: [
        'pnpm -F ui publish',
        'pnpm -F "./packages/*" publish',
        'pnpm recursive publish',
        'pnpm -C packages/ui publish',
      ],
      differs: ['pnpm publish', 'pnpm -F api publish', 'pnpm -r publish --dry-run', 'pnpm -w publish'],
      unknownFact: ['pnpm --filter "...[main]" publish'],
    },
    {
      hold: 'pnpm ship',
      matches: ['pnpm run ship --help', 'npm run ship', 'cd packages/ui && pnpm -w ship'],
      differs: ['pnpm why ship', 'pnpm exec ship'],
    },
    { hold: 'pnpm', matches: ['pnpm install', 'pnpx tsc'], differs: ['npm install'] },
  ],
});
