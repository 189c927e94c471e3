// The commands that a project's own files define: its everyday work, and the steps that publish or deploy it.
import { basename, dirname, join } from 'node:path';
import { fieldsOf } from '../../hosts/common/tool-calls.ts';
import { parseSettings } from '../../hosts/settings.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import { type Repository, textOf } from './repository.ts';

const MOST_MANIFESTS = 200;
const EVERYDAY =
  /^(?:dev|develop|start|serve|server|run|watch|preview|tests?|spec|e2e|coverage|check|build|lint|typecheck|format|fmt|clean|install|setup|all)(?:[:_-][\w:-]+)?$/;
const TEST_RUNNERS = /\b(?:jest|vitest|mocha|ava|playwright test)\b/g;
const SHIPS = /(?:^|[:_-])(?:deploy|publish|release|ship)(?:$|[:_.-])/;
const ONLY_PREPARES = /^(?:pre|post|build|test|check|lint)|dry|notes|check/;
const PRODUCTION = /(?:^|[:_-])prod(?:uction)?(?:$|[:_-])/;
const NOT_THE_PROJECTS = /(?:^|\/)(?:node_modules|vendor|third_party|examples?|fixtures?|testdata|templates?)\//;

const both = (runners: string[], commands: string[]): string[] =>
  runners.flatMap((runner) => commands.map((command) => `${runner} ${command}`.trim()));

/** The everyday commands of a project that has such a file. */
const EVERYDAY_BY_FILE: [RegExp, string[]][] = [
  [/\.py$/, ['pytest', 'pip install', ...both(['python', 'python3'], ['-m pytest', '-m unittest'])]],
  [/^uv\.lock$/, both(['uv'], ['sync', 'add', 'remove', 'lock', 'build', 'run pytest'])],
  [/^poetry\.lock$/, both(['poetry'], ['install', 'add', 'remove', 'lock', 'build', 'run pytest'])],
  [/^Pipfile$/, ['pipenv install', 'pipenv sync', 'pipenv run pytest']],
  [/^tox\.ini$/, ['tox']],
  [/^noxfile\.py$/, ['nox']],
  [/^go\.mod$/, both(['go'], ['run', 'test', 'build', 'vet', 'get', 'mod download', 'mod tidy'])],
  [/^Cargo\.toml$/, both(['cargo'], ['run', 'test', 'build', 'check', 'clippy', 'nextest run'])],
  [/^Gemfile$/, ['bundle install', ...both(['', 'bundle exec'], ['rspec', 'rake test', 'rake spec'])]],
  [/^config\.ru$/, both(['', 'bundle exec'], ['rails server', 'rails test', 'rackup'])],
  [/^composer\.json$/, ['composer install', 'phpunit']],
  [/^artisan$/, both(['php artisan'], ['serve', 'test'])],
  [/^mix\.exs$/, both(['mix'], ['deps.get', 'compile', 'test', 'phx.server'])],
  [/^pom\.xml$/, both(['mvn'], ['compile', 'test', 'package', 'verify', 'spring-boot:run'])],
  [/^build\.gradle(?:\.kts)?$/, both(['gradle'], ['build', 'test', 'run', 'bootRun'])],
  [/\.(?:sln|csproj)$/, both(['dotnet'], ['restore', 'build', 'test', 'run'])],
  [/^(?:docker-)?compose\.ya?ml$/, both(['docker compose'], ['up', 'down', 'build', 'ps', 'logs'])],
  [/\.tf$/, both(['terraform'], ['init', 'validate', 'fmt', 'plan'])],
];

/** What ships a project that has such a file, provided that the file has this text. */
const SHIPS_BY_FILE: [RegExp, string[], RegExp?][] = [
  [/^Cargo\.toml$/, ['cargo publish'], /^(?![\s\S]*^publish\s*=\s*false)[\s\S]*^\[package\]/m],
  [/^pyproject\.toml$/, ['twine upload', 'uv publish', 'poetry publish'], /^\[build-system\]/m],
  [/^setup\.py$/, ['twine upload']],
  [/\.gemspec$/, ['gem push']],
  [/^pom\.xml$/, ['mvn deploy'], /<distributionManagement>/],
  [/^build\.gradle(?:\.kts)?$/, ['gradle publish'], /maven-publish/],
  [/^\.goreleaser\.ya?ml$/, ['goreleaser release']],
  [/^fly\.toml$/, ['fly deploy']],
  [/^vercel\.json$/, ['vercel --prod']],
  [/^netlify\.toml$/, ['netlify deploy --prod']],
  [/^wrangler\.(?:toml|jsonc?)$/, ['wrangler deploy']],
  [/^firebase\.json$/, ['firebase deploy']],
  [/^serverless\.ya?ml$/, ['serverless deploy']],
  [/^cdk\.json$/, ['cdk deploy']],
  [/^Pulumi\.yaml$/, ['pulumi up']],
  [/^Chart\.yaml$/, ['helm upgrade']],
  [/\.tf$/, ['terraform apply']],
];

/** Python's development servers, which a project has if a list of its dependencies names them. */
const PYTHON_DEPENDENCIES = /^(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements.*\.txt)$/;
const PYTHON_SERVERS = ['flask', 'uvicorn', 'fastapi dev', 'streamlit run'];
/** These read an environment file before every task. */
const LOADS_ENV = /^(?:[-s]?include\s.*\.env|set dotenv-|dotenv:)/m;

/** Task runners: the file, the program, and where the file names a task. */
const TASK_FILES: [RegExp, string, RegExp][] = [
  [/^(?:GNUm|[Mm])akefile$/, 'make', /^[\w-]+(?=[\w -]*:(?!:?=))/gm],
  [/^\.?[Jj]ustfile$/, 'just', /(?<=^@?)[\w-]+(?=[^:\n]*:(?!=))/gm],
  [/^Taskfile\.ya?ml$/, 'task', /(?<=^ {2})[\w:-]+(?=:\s*$)/gm],
];

export interface OwnCommands {
  /** Installing, building, running and testing. */
  everyday: string[];
  /** Task runners that read an environment file whatever they are asked to do. */
  envLoaders: string[];
  /** Each step that publishes or deploys, with the file that shows it. */
  shipping: Map<string, string>;
}

function packageManager({ root, files }: Repository): string {
  const declared = parseSettings(textOf(join(root, 'package.json')) ?? '{}')?.packageManager;
  const locked = files.map((file) => /^(pnpm|yarn|bun)[-.]lock/.exec(basename(file))?.[1]).find(Boolean);
  return /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(String(declared))?.[0] ?? locked ?? 'npm';
}

export function ownCommands(repository: Repository): OwnCommands {
  const everyday = new Set<string>();
  const envLoaders: string[] = [];
  const shipping = new Map<string, string>();
  const add = (commands: string[]): void => commands.forEach((command) => void everyday.add(command));
  const ship = (command: string, file: string): unknown => shipping.has(command) || shipping.set(command, file);
  const addTask = (name: string, command: string, file: string): void => {
    if (!SHIPS.test(name)) add(EVERYDAY.test(name) && !PRODUCTION.test(name) ? [command] : []);
    else if (!ONLY_PREPARES.test(name)) ship(command, file);
  };
  const manager = packageManager(repository);
  let manifests = 0;
  for (const file of repository.files.filter((each) => !NOT_THE_PROJECTS.test(each))) {
    const name = basename(file);
    const text = (): string | undefined => textOf(join(repository.root, file));
    for (const [pattern, commands] of EVERYDAY_BY_FILE) if (pattern.test(name)) add(commands);
    for (const [pattern, commands, has] of SHIPS_BY_FILE) {
      const isNew = pattern.test(name) && !commands.every((command) => shipping.has(command));
      if (isNew && (!has || text()?.match(has))) for (const command of commands) ship(command, file);
    }
    for (const [, program, naming] of TASK_FILES.filter(([pattern]) => pattern.test(file))) {
      const tasks: string[] = text()?.match(naming) ?? [];
      for (const task of tasks) addTask(task, `${program} ${task}`, file);
      // The first is what plain `make` makes.
      if (program === 'make' && tasks[0] && !SHIPS.test(tasks[0])) add([`make ${tasks[0]}`]);
      if (text()?.match(LOADS_ENV)) envLoaders.push(program);
    }
    if (PYTHON_DEPENDENCIES.test(name))
      add(PYTHON_SERVERS.filter((server) => text()?.toLowerCase().includes(server.replace(/ .*/, ''))));
    if (name === 'manage.py') add(both([`python ${shellWord(file)}`], ['runserver', 'test', 'check', 'migrate']));
    if (/^(?:\.|bin|scripts?)$/.test(dirname(file)) && /^[\w-]+(?:\.sh)?$/.test(name) && text()?.startsWith('#!'))
      addTask(basename(name, '.sh'), `./${file}`, file);
    if (name !== 'package.json' || manifests++ >= MOST_MANIFESTS) continue;
    const manifest = parseSettings(text() ?? '{}') ?? {};
    add(both([manager], ['install', ...(manager === 'npm' ? ['ci', 'uninstall'] : ['add', 'remove'])]));
    add(both([manager], [manager === 'yarn' ? 'upgrade' : 'update', ...(manager === 'bun' ? ['test'] : [])]));
    // One test is usually run through its runner, as by `npx jest FILE`.
    add(String(fieldsOf(manifest.scripts).test).match(TEST_RUNNERS) ?? []);
    for (const script of Object.keys(fieldsOf(manifest.scripts)))
      if (file === name || !SHIPS.test(script)) addTask(script, `${manager} run ${shellWord(script)}`, file);
    if (manifest.name && manifest.version && !manifest.private) ship('npm publish', file);
  }
  return { everyday: [...everyday], envLoaders, shipping };
}
