import { defineGrammar, type Finish, type Prepare, withTargets } from '../../grammar/engine.ts';
import { type VerbFinder, variable } from '../../grammar/line.ts';
import { commandAt, isOn, optionTable } from '../../grammar/options.ts';
import { named } from '../../grammar/targets.ts';
import { firstSpellings, known, lookUp, textOf } from '../../grammar/words.ts';
import { finishPackageCommand } from './commands.ts';

const syntax = { abbreviations: true, negation: true, booleanWords: true } as const;
const options = `--help|--usage|-h|-H|-? --version|-v --dry-run --global|-g --force|-f --yes|-y --ignore-scripts --if-present
  --workspaces|--ws|-ws --include-workspace-root|--iwr --workspace|-w= --prefix|-C= --call|-c= --package= --tag= --otp=
  --registry|--reg= --access= --loglevel= --location|-L= --message|-m= --userconfig= --globalconfig= --cache= --scope=
  --_auth= --also= --audit --audit-level= --auth-type= --before|--enjoy-by= --ca= --cafile= --cert= --cpu= --depth= --dev
  --diff= --editor= --fetch-retries= --fetch-timeout= --git= --https-proxy= --include= --install-strategy= --key= --libc=
  --lockfile-version= --logs-dir= --logs-max= --maxsockets= --min-release-age= --node-options= --noproxy= --omit= --only=
  --os= --pack-destination= --preid= --provenance --provenance-file= --proxy= --save|-S --save-prefix= --script-shell=
  --shell= --tag-version-prefix= --umask= --user-agent= --package-lock --allow-scripts= --allow-git= --color --json --fund
  --silent|-s --save-dev|-D --save-exact|-E --save-optional|-O --save-prod|-P --save-peer --all|-a --long|-l`;
const dryRun = { inert: '--dry-run' };
const installing = { ...dryRun, qualifiers: { global: ['--global', '--location=global'], force: '--force' } };
/** They matter only because an abbreviation that fits one of them too names no command. */
const OTHER_COMMANDS =
  `access adduser audit bugs cache completion config dedupe diff docs doctor edit explain explore fund get
  help init link login logout ls org outdated owner ping pkg prefix profile prune query rebuild repo root search set star
  stars team token undeprecate unstar view whoami`.split(/\s+/);

/** Other names of the commands that have no rule here, and of their subcommands. */
const ALIASES = firstSpellings(`owner:author docs:home bugs:issues view:info:show:v search:find:s:se rebuild:rb ls:list
  link:ln init:create:innit config:c dedupe:ddp explain:why help:hlep org:ogr adduser:add-user ci:sit:clean-install-test
  dist-tag:dist-tags:dist:dist-:dist-t:dist-ta`);
const SUBCOMMANDS = {
  'dist-tag': firstSpellings('add:a:set:s rm:r:del:d:remove ls:l:sl:list'),
  owner: firstSpellings('rm:remove ls:list'),
  cache: firstSpellings('clean:rm:clear verify:check'),
  token: firstSpellings('revoke:rm:delete:remove list:ls'),
  config: firstSpellings('delete:rm:del list:ls'),
  org: firstSpellings('set:add'),
};

const finish: Finish = (line, given) => {
  const isForced = textOf(variable(line, 'npm_config_force', 'NPM_CONFIG_FORCE')) === 'true';
  const typed = isForced ? { ...given, qualifiers: [...given.qualifiers, 'force'] } : given;
  const reading = finishPackageCommand(line, typed);
  if (line.listed) return reading;
  const verb = ALIASES.get(line.verb) ?? line.verb;
  const first = textOf(line.options.operands[0]);
  const subcommand = first && (lookUp(SUBCOMMANDS, verb)?.get(first) ?? first);
  // A role and not `inert`, so that a stored hold without it still covers the dry run.
  const mode = /^(?:audit|dedupe|prune)$/.test(verb)
    ? named(isOn(line.options, '--dry-run') ? 'dry run' : 'real')
    : undefined;
  const actions = (reading?.actions ?? []).flatMap((action) => {
    const qualifiers = action.qualifiers.map((word) => (subcommand && word === first ? subcommand : word));
    const plain = withTargets({ ...action, verb, qualifiers }, { mode });
    // A stored hold may have the spelling that was typed.
    return line.purpose === 'attempt' && (verb !== line.verb || subcommand !== first) ? [plain, action] : plain;
  });
  return { ...reading, actions };
};

const findVerb: VerbFinder = (verb, word, spellings) => {
  if (verb !== '') return undefined;
  const start = word.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const fitting = [...spellings.keys(), ...OTHER_COMMANDS].filter(
    (name) => !name.includes(' ') && name.startsWith(start),
  );
  const [only] = fitting.includes(start) ? [start] : fitting.length === 1 ? fitting : [];
  return only && (spellings.get(only) ?? only);
};

/** `npx X --flag` is `npm exec -- X --flag`, and its `-p` is `--package`. */
const prepare: Prepare = (call) => {
  if (call.program !== 'npx') return call;
  const at = commandAt(call.args, optionTable(`${options} -p=`, syntax));
  const own = call.args.slice(0, at).filter((word) => textOf(word) !== '--');
  const renamed = own.map((word) => (textOf(word) === '-p' ? known('--package') : word));
  return { ...call, args: [known('exec'), ...renamed, known('--'), ...call.args.slice(at)] };
};

export const npm = defineGrammar({
  name: 'npm',
  programs: ['npm', 'npx'],
  syntax,
  options,
  chdir: '--prefix',
  commands: {
    publish: { ...dryRun, targets: { tag: { option: '--tag', env: 'npm_config_tag', default: 'latest' } } },
    unpublish: dryRun,
    deprecate: dryRun,
    pack: dryRun,
    'install|add|i|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall|install-test|it': installing,
    'ci|clean-install|ic|install-clean|isntall-clean|install-ci-test|cit': {
      ...dryRun,
      qualifiers: { force: '--force' },
    },
    'uninstall|unlink|remove|rm|r|un': installing,
    'update|u|up|upgrade|udpate': installing,
    'run|run-script|rum|urn': {},
    'test|tst|t': {},
    start: {},
    stop: {},
    restart: {},
    'exec|x': {},
    'version|verison': {},
  },
  prepare,
  findVerb,
  finish,
  examples: [
    {
      hold: 'npm publish',
      matches: [
        'npm --tag next pub',
        'npm -w packages/ui publish --access public',
        'npm publish --dry-run false',
        'npm publish --dry-run --no-dry-run',
        'pnpm -r publish',
        'yarn publish',
      ],
      differs: [
        'npm publish --dry-run',
        'npm --dry publish',
        'npm_config_dry_run=true npm publish',
        'npm publish -h',
        'npm help publish',
        'npm view publish',
        'npm run publish',
        'npm --tag publish ls',
        'npm pack',
      ],
      unknownWord: ['npm "$COMMAND"'],
    },
    { hold: 'npm publish --tag latest', matches: ['npm publish'], differs: ['npm publish --tag=next'] },
    {
      hold: 'npm publish -w @app/ui',
      matches: [
        'cd packages/ui && npm publish',
        'npm publish ./packages/ui',
        'npm publish -ws',
        'npm -C packages/ui pub',
      ],
      differs: ['npm publish', 'npm publish -w packages/api'],
      unknownFact: ['npm publish ui-1.0.0.tgz'],
    },
    {
      hold: 'npm run ship',
      matches: ['npm runScript ship', 'npm run -s ship --dry-run', 'npm run ship -- --help', 'yarn ship', 'pnpm ship'],
      differs: ['npm run', 'npm run shipping', 'npm test ship', 'npm run ship --help'],
      unknownWord: ['npm run "$SCRIPT"'],
    },
    { hold: 'npm run preship', matches: ['npm run ship'], differs: ['npm run ship --ignore-scripts'] },
    {
      hold: 'npm install --force',
      matches: ['npm i -f a', 'npm_config_force=true npm i', 'pnpm i --force'],
      differs: ['npm install'],
    },
    {
      hold: 'npm audit fix --force',
      matches: ['npm aud -f fix'],
      differs: ['npm audit fix', 'npm audit fix -f --dry-run'],
    },
    { hold: 'npm cache clean --force', matches: ['npm cache clear'], differs: ['npm cache verify'] },
    {
      hold: 'npm dist-tag rm app latest',
      matches: ['npm dist-tags remove app latest'],
      differs: ['npm dist-tag ls app latest'],
    },
    {
      hold: 'npm run ship -- --env prod --yes -m first',
      matches: ['npm run ship -- --env=prod'],
      differs: ['npm run ship -- --env test --yes'],
      unknownFact: ['npm run ship'],
    },
    { hold: 'npm test', matches: ['npm t', 'npm run test', 'pnpm t'], differs: ['npm start'] },
    {
      hold: 'npm install left-pad',
      matches: ['npm i -D a left-pad@1.3.0', 'yarn add left-pad', 'pnpm add left-pad'],
      differs: ['npm install', 'npm i left-pad-2', 'npm rm left-pad', 'npm i left-pad --dry-run'],
    },
    {
      hold: 'npm unpublish app@1.0.0',
      matches: ['npm unpublish app -f'],
      differs: ['npm unpublish app@1.0.1'],
      unknownWord: ['cd / && npm unpublish -f'],
    },
    { hold: 'npx', matches: ['npm exec -- tsc', 'pnpm dlx tsc', 'yarn tsc'], differs: ['yarn ship', 'npx -v'] },
  ],
});
