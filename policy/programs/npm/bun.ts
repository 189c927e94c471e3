// bun and bunx as a package manager, and `node --run`. Running a file is an interpreter's business.

import { defineGrammar, type Prepare } from '../../grammar/engine.ts';
import { isOn, optionTable, optionValue, readOptions } from '../../grammar/options.ts';
import { known, spells, startOf, textOf } from '../../grammar/words.ts';
import { finishPackageCommand, withImplicitRun } from './commands.ts';

// The first spellings are npm's, so that one reading serves both.
const options = `--help|-h --version|-v --cwd= --workspace|--filter|-F= --workspaces --bun|-b --silent --if-present --watch --hot
  --env-file= --config|-c=? --shell= --elide-lines= --preload|-r|--require|--import= --eval|-e= --dry-run --global|-g
  --ignore-scripts --registry= --tag= --access= --otp= --auth-type= --cache-dir= --backend= --omit= --linker= --ca= --cafile=`;
const COMMANDS = `run test x repl exec install i add a remove rm update audit outdated link unlink publish patch pm info why build
  init create c upgrade feedback`;
const installing = {
  options: '--force|-f --dev|-d --exact|-E --production|-p --optional --peer --frozen-lockfile',
  qualifiers: { global: '--global', force: '--force' },
  inert: '--dry-run',
};

const prepare: Prepare = (call, _world, commandAt) => {
  if (call.program === 'bunx') return { ...call, program: 'bun', args: [known('x'), ...call.args] };
  const at = commandAt(call.args);
  const [first, second] = call.args.slice(at);
  const runsFile = spells(textOf(first) === 'run' ? second : first, /\/|\.[cm]?[jt]sx?$/);
  if (runsFile || call.args.slice(0, at).some((word) => /^(?:-[ep]|--eval|--print)/.test(startOf(word))))
    return undefined;
  // Its `test` is a test runner of its own and not the package's script, and its `exec` takes shell text.
  if (textOf(first) === 'test') return undefined;
  if (textOf(first) === 'exec') return { ...call, args: call.args.toSpliced(at, 1, known('x'), known('--shell-mode')) };
  return withImplicitRun(call, at, COMMANDS);
};

export const bun = defineGrammar({
  name: 'bun',
  family: 'npm',
  programs: ['bun', 'bunx'],
  options,
  chdir: '--cwd',
  commands: {
    publish: { inert: '--dry-run', targets: { tag: { option: '--tag', default: 'latest' } } },
    'install|i|add|a': installing,
    'uninstall|remove|rm': installing,
    update: installing,
    run: { stopAtOperand: true },
    'dlx|x': { options: '--package|-p= --no-install --shell-mode', stopAtOperand: true },
  },
  prepare,
  finish: finishPackageCommand,
  examples: [
    {
      hold: 'npm publish',
      matches: ['bun publish --access public'],
      differs: ['bun publish --dry-run', 'bun run publish'],
    },
    {
      hold: 'bun ship',
      matches: ['npm run ship', 'bun run --silent ship', 'cd src && bun --cwd .. ship'],
      differs: ['bun ship.ts', 'bun why ship', 'bunx ship'],
    },
    { hold: 'npm install left-pad', matches: ['bun a -d left-pad@1'], differs: ['bun rm left-pad'] },
    { hold: 'npm test', matches: ['bun run test'], differs: ['bun test'] },
  ],
});

const NODE_OPTIONS = optionTable('--help|-h --run=', { stopAtOperand: true, undeclared: 'value' });

/** Node runs the one script, without those before and after it. */
const prepareNode: Prepare = (call) => {
  const given = readOptions(call.args, NODE_OPTIONS);
  const script = isOn(given, '--help') ? undefined : optionValue(given, '--run');
  return script && { ...call, args: [known('run'), known('--ignore-scripts'), script, ...given.operands] };
};

export const nodeRun = defineGrammar({
  name: 'node --run',
  family: 'npm',
  programs: ['node'],
  commands: { run: { options: '--ignore-scripts', stopAtOperand: true } },
  prepare: prepareNode,
  finish: finishPackageCommand,
  examples: [
    {
      hold: 'npm run ship',
      matches: ['node --run ship', 'node --env-file .env --run=ship -- -v'],
      differs: ['node x.js --run ship'],
    },
    { hold: 'npm run preship', matches: ['node --run preship'], differs: ['node --run ship'] },
  ],
});
