// The `compose` commands of docker's grammar.
import { posix } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import type { Action, Example, Target } from '../../grammar/action.ts';
import { withTargets } from '../../grammar/engine.ts';
import { field, readYaml, textField } from '../../grammar/inputs.ts';
import { type CommandLine, namesFolder, variable } from '../../grammar/line.ts';
import { optionValue, optionValues } from '../../grammar/options.ts';
import type { Rule } from '../../grammar/schema.ts';
import { findUp, nameTarget, pathOf, pathTarget, unknownWord } from '../../grammar/targets.ts';
import { asList, known, splitWords, textOf } from '../../grammar/words.ts';

const USUAL_NAMES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];
const onServices = (options = ''): Rule => ({
  options: `--timeout|-t= ${options}`,
  targets: { service: { operandsFrom: 1, otherwise: 'every' } },
});
const inService: Rule = {
  options: `--env|-e= --user|-u= --workdir|-w= --index= --entrypoint= --label|-l= --name= --publish|-p= --volume|-v= --pull=
    --cap-add= --cap-drop= --env-from-file= --detach|-d --interactive|-i --no-TTY|-T --tty|-t --rm --no-deps --service-ports`,
  stopAtOperand: true,
  targets: { service: { operand: 1 } },
};

export const composeCommands: Record<string, Rule> = {
  compose: {
    options: `--dry-run --file|-f= --project-name|-p= --project-directory= --profile= --env-file= --ansi= --parallel=
      --progress=`,
    inert: '--dry-run',
  },
  'compose up':
    onServices(`--detach|-d --build --remove-orphans --force-recreate --no-deps --no-build --abort-on-container-exit
    --attach= --no-attach= --exit-code-from= --pull= --scale= --wait-timeout=`),
  'compose down': {
    ...onServices('--volumes|--volume|-v --rmi= --remove-orphans'),
    qualifiers: { volumes: '--volumes', images: '--rmi' },
  },
  'compose rm': { ...onServices('--force|-f --volumes|-v'), qualifiers: { volumes: '--volumes' } },
  'compose start': onServices(),
  'compose stop': onServices(),
  'compose restart': onServices(),
  'compose kill': onServices('--signal|-s='),
  'compose push': onServices(),
  'compose pull': onServices('--policy='),
  'compose build': onServices('--pull --build-arg= --builder= --memory|-m= --ssh='),
  'compose logs': onServices('--follow|-f --tail|-n= --since= --until= --timestamps|-t'),
  'compose exec': inService,
  'compose run': inService,
};

export const composeExamples: Example[] = [
  {
    hold: 'docker compose down -v',
    matches: ['docker-compose -f other.yml down --volumes', 'docker compose down db -vt 1'],
    differs: ['docker compose down', 'docker compose --dry-run down -v', 'docker compose run -v a:b web down'],
  },
  {
    hold: 'docker compose -f compose.yaml up -d db',
    matches: [
      'docker compose up',
      'cd src && docker compose up web db',
      'COMPOSE_FILE=a.yml:compose.yaml docker-compose up',
    ],
    differs: ['docker compose up web', 'docker compose -f other.yml up'],
  },
  { hold: 'docker compose -p app down', matches: ['docker compose down'], differs: ['docker compose -p test down'] },
];

function usualFile(line: CommandLine): Word {
  const folder = line.cwd && findUp(line.world, line.cwd, ...USUAL_NAMES);
  const paths = folder ? USUAL_NAMES.map((name) => posix.join(folder, name)) : [];
  return known(paths.find((path) => line.world.stat(path)) ?? 'compose.yaml');
}

function usualProject(line: CommandLine, [first]: Word[]): Word | undefined {
  const file = pathOf(line, first);
  if (file === undefined) return undefined;
  const folder = pathOf(line, optionValue(line.options, '--project-directory')) ?? posix.dirname(file);
  const folderName = posix.basename(folder).toLowerCase();
  return known(textField(readYaml(line, file), 'name') ?? folderName.replace(/[^\w-]/g, ''));
}

function chosenFiles(line: CommandLine): Word[] {
  const given = optionValues(line.options, '--file');
  return given.length > 0 ? given : splitWords(asList(variable(line, 'COMPOSE_FILE')), ':');
}

function chosenProject(line: CommandLine): Word | undefined {
  return optionValue(line.options, '--project-name') ?? variable(line, 'COMPOSE_PROJECT_NAME');
}

function readProject(line: CommandLine): { project: string; documents: unknown[] } | undefined {
  const chosen = chosenFiles(line);
  const files = chosen.length > 0 ? chosen : [usualFile(line)];
  const project = textOf(chosenProject(line) ?? usualProject(line, files));
  const documents = files
    .map((word) => pathOf(line, word))
    .map((path) => (path === undefined ? undefined : readYaml(line, path)));
  return project === undefined || documents.includes(undefined) ? undefined : { project, documents };
}

/** A variable in a name stands for anything. */
function asPattern(name: string): Target {
  const value = name.replace(/\$(?:\{[^}]*\}|\w+)/g, '*');
  return { kind: 'name', value, glob: value.includes('*') };
}

/** The volumes that `down --volumes` removes, by the engine's names. Undefined when a file cannot be read. */
export function projectVolumes(line: CommandLine): Target[] | undefined {
  const { project, documents } = readProject(line) ?? {};
  if (!documents) return undefined;
  const ownNames = documents
    .flatMap((document) => Object.values(field(document, 'volumes') ?? {}))
    .flatMap((volume) => (field(volume, 'external') ? [] : (textField(volume, 'name') ?? [])));
  // The pattern also covers volumes from an override file or an included one.
  return [`${project}_*`, ...ownNames].map(asPattern);
}

/** The containers of the services that the command names, by the engine's names. Undefined when a file cannot be read. */
export function projectContainers(line: CommandLine): Target[] | undefined {
  const { project, documents } = readProject(line) ?? {};
  if (!documents) return undefined;
  const given = line.options.operands.map((word) => textOf(word) ?? '*');
  const ownNames = documents
    .flatMap((document) => Object.entries(field(document, 'services') ?? {}))
    .filter(([name]) => given.length === 0 || given.includes(name) || given.includes('*'))
    .flatMap(([, service]) => textField(service, 'container_name') ?? []);
  const usual = given.length > 0 ? given.map((service) => `${project}[-_]${service}[-_]*`) : [`${project}[-_]*`];
  return [...usual, ...ownNames].map(asPattern);
}

export function withProject(line: CommandLine, action: Action): Action {
  const chosen = chosenFiles(line);
  const files = chosen.length > 0 || !namesFolder(line) ? chosen : [usualFile(line)];
  const isHold = line.purpose === 'hold';
  const project = chosenProject(line) ?? (isHold ? undefined : usualProject(line, files));
  return withTargets(action, {
    // Every stage shares the earlier files, so a hold keeps only the last.
    file: files.slice(isHold ? -1 : 0).map((word) => pathTarget(line, word)),
    project: project ? nameTarget(project) : isHold ? undefined : unknownWord('the folder of the project'),
  });
}
