import type { ProgramCall } from '../grammar/action.ts';
import { defineGrammar } from '../grammar/engine.ts';
import type { VerbFinder } from '../grammar/line.ts';
import { commandAt, optionTable } from '../grammar/options.ts';
import { finishPackageCommand } from '../grammar/package-manager.ts';
import { known, textOf } from '../grammar/words.ts';

const syntax = { abbreviations: true, negation: true, booleanWords: true } as const;
const options = `--help|--usage|-h|-H|-? --version|-v --dry-run --global|-g --force|-f --yes|-y --ignore-scripts --if-present
  --workspaces|--ws|-ws --include-workspace-root|--iwr --workspace|-w= --prefix|-C= --call|-c= --package= --tag= --otp=
  --registry|--reg= --access= --loglevel= --location|-L= --message|-m= --userconfig= --globalconfig= --cache= --scope=
  --_auth= --also= --audit --audit-level= --auth-type= --before|--enjoy-by= --ca= --cafile= --cert= --cpu= --depth= --dev
  --diff= --editor= --fetch-retries= --fetch-timeout= --git= --https-proxy= --include= --install-strategy= --key= --libc=
  --lockfile-version= --logs-dir= --logs-max= --maxsockets= --min-release-age= --node-options= --noproxy= --omit= --only=
  --os= --pack-destination= --preid= --provenance --provenance-file= --proxy= --save|-S --save-prefix= --script-shell=
  --shell= --tag-version-prefix= --umask= --user-agent= --package-lock --allow-scripts= --allow-git= --color --json --fund`;
const dryRun = { inert: '--dry-run' };
const installing = { ...dryRun, qualifiers: { global: ['--global', '--location=global'] } };
/** They matter only because an abbreviation that fits one of them too names no command. */
const OTHER_COMMANDS =
  `access adduser audit bugs cache completion config dedupe diff docs doctor edit explain explore fund get
  help init link login logout ls org outdated owner ping pkg prefix profile prune query rebuild repo root search set star
  stars team token undeprecate unstar view whoami`.split(/\s+/);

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
function prepare(call: ProgramCall): ProgramCall {
  if (call.program !== 'npx') return call;
  const at = commandAt(call.args, optionTable(`${options} -p=`, syntax));
  const own = call.args.slice(0, at).filter((word) => textOf(word) !== '--');
  const renamed = own.map((word) => (textOf(word) === '-p' ? known('--package') : word));
  return { ...call, args: [known('exec'), ...renamed, known('--'), ...call.args.slice(at)] };
}

export const npm = defineGrammar(
  {
    version: 1,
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
      'ci|clean-install|ic|install-clean|isntall-clean|install-ci-test|cit': dryRun,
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
        hidden: ['npm "$COMMAND"'],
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
        unsure: ['npm publish ui-1.0.0.tgz'],
      },
      {
        hold: 'npm run ship',
        matches: [
          'npm runScript ship',
          'npm run -s ship --dry-run',
          'npm run ship -- --help',
          'yarn ship',
          'pnpm ship',
        ],
        differs: ['npm run', 'npm run shipping', 'npm test ship', 'npm run ship --help'],
        hidden: ['npm run "$SCRIPT"'],
      },
      { hold: 'npm run preship', matches: ['npm run ship'], differs: ['npm run ship --ignore-scripts'] },
      { hold: 'npm test', matches: ['npm t', 'npm run test', 'pnpm t'], differs: ['npm start'] },
      {
        hold: 'npm install left-pad',
        matches: ['npm i -D a left-pad@1.3.0', 'yarn add left-pad', 'pnpm add left-pad'],
        differs: ['npm install', 'npm i left-pad-2', 'npm rm left-pad', 'npm i left-pad --dry-run'],
      },
      { hold: 'npm unpublish app@1.0.0', matches: ['npm unpublish app -f'], differs: ['npm unpublish app@1.0.1'] },
      { hold: 'npx', matches: ['npm exec -- tsc', 'pnpm dlx tsc', 'yarn tsc'], differs: ['yarn ship', 'npx -v'] },
    ],
  },
  { prepare, findVerb, finish: finishPackageCommand },
);
