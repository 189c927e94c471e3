// What several of docker's commands lose alike: a volume, a running container, an image in a registry.
import type { Action, Example, Target } from '../../grammar/action.ts';
import { withTargets } from '../../grammar/engine.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn } from '../../grammar/options.ts';
import { EVERY, unknownFact } from '../../grammar/targets.ts';
import { written } from '../../grammar/words.ts';
import { projectContainers, projectVolumes } from './compose.ts';

/** A volume without a name has 64 hexadecimal digits for one. */
const ANONYMOUS: Target = { kind: 'name', value: '?'.repeat(64), glob: true };

/** Another command on the same engine. */
function instead(action: Action, verb: string, roles: Parameters<typeof withTargets>[1]): Action {
  return withTargets({ ...action, verb, targets: {}, qualifiers: [] }, { engine: action.targets.engine, ...roles });
}

/** Undefined when it removes none. In a hold, an empty list stands for any. */
function lostVolumes(line: CommandLine, action: Action): Target[] | undefined {
  const { verb, options, purpose } = line;
  const isHold = purpose === 'hold';
  const withVolumes = isOn(options, '--volumes');
  if (verb === 'volume prune' || (verb === 'system prune' && withVolumes)) {
    return isHold ? [] : [unknownFact('only the engine knows which volumes are unused')];
  }
  if (verb === 'system reset') return isHold ? [] : [EVERY];
  if (verb === 'compose down' && withVolumes) {
    if (!isHold) return [...(projectVolumes(line) ?? [unknownFact('its compose file cannot be read')]), ANONYMOUS];
    const volumes = action.targets.service ? undefined : projectVolumes(line);
    return volumes?.length ? volumes : undefined;
  }
  return /^(?:container|compose) rm$/.test(verb) && withVolumes && !isHold ? [ANONYMOUS] : undefined;
}

function stopsToo({ verb, options }: CommandLine): string[] {
  const [group, command = ''] = verb.split(' ');
  const stops = /^(?:stop|kill|down)$/.test(command) || (verb === 'container rm' && isOn(options, '--force'));
  return stops && (group === 'container' || group === 'compose') ? [`${group} stop`, `${group} kill`] : [];
}

/** What a compose command does to its project's containers, as the commands for one container would say it. */
function onContainers(line: CommandLine, action: Action): Action[] {
  const verbs =
    stopsToo(line).length > 0 && line.verb.startsWith('compose') ? ['container stop', 'container kill'] : [];
  if (/^compose (?:down|rm)$/.test(line.verb)) verbs.push('container rm');
  if (verbs.length === 0) return [];
  const container = projectContainers(line) ?? unknownFact('its compose file cannot be read');
  const removal = line.verb === 'compose down' ? [{ ...action, verb: 'compose rm' }] : [];
  return [...removal, ...verbs.map((verb) => instead(action, verb, { container }))];
}

/** Whether it pushes images that its words do not name. */
function pushesUnnamed({ verb, call }: CommandLine): boolean {
  const saysPush = call.args.some((word) => /^--push(?:=true)?$|type=registry|push=true/.test(written(word)));
  if (/^(?:bake|buildx (?:bake|f))$/.test(verb))
    return saysPush && !call.args.some((word) => written(word) === '--print');
  return verb === 'compose push' || (verb === 'compose build' && saysPush);
}

/** The action, and the actions of other commands that would lose the same thing. */
export function withLosses(line: CommandLine, action: Action): Action[] {
  const volume = lostVolumes(line, action);
  const removal = volume ? [instead(action, 'volume rm', { volume })] : [];
  const push = line.verb === 'compose build' && pushesUnnamed(line) ? [{ ...action, verb: 'compose push' }] : [];
  // The push is what a hold on such a build is about.
  if (line.purpose === 'hold') return push.length > 0 ? push : [action, ...removal];
  const doubt = unknownFact('its words do not say which images it pushes');
  const images = pushesUnnamed(line) ? [instead(action, 'image push', { image: doubt, tag: doubt })] : [];
  const stops = stopsToo(line).flatMap((verb) => (verb === line.verb ? [] : { ...action, verb }));
  return [action, ...removal, ...push, ...images, ...stops, ...onContainers(line, action)];
}

export const lossExamples: Example[] = [
  {
    hold: 'docker volume rm',
    matches: ['docker compose down -v', 'docker system prune -af --volumes', 'podman rm -fv db', 'podman system reset'],
    differs: ['docker compose down', 'docker system prune -af', 'docker volume ls', 'docker run --rm -v a:/b alpine'],
  },
  {
    hold: 'docker volume rm app_data',
    matches: ['podman-compose down -v', 'podman volume rm --all'],
    differs: ['docker compose -p test down -v', 'docker rm -v db'],
    unknownFact: ['docker volume prune -af', 'docker compose -f missing.yml down -v'],
  },
  { hold: 'docker compose down -v', matches: ['docker volume rm app_data'], differs: ['docker volume rm shared'] },
  { hold: 'docker system prune --volumes', matches: ['docker volume rm a'], differs: ['docker image prune'] },
  {
    hold: 'docker stop db',
    matches: ['nerdctl kill db', 'docker rm -f db', 'podman stop -a'],
    differs: ['docker rm db'],
  },
  {
    hold: 'docker rm app-db-1',
    matches: ['docker compose down', 'docker compose rm db'],
    differs: ['docker compose -p test down', 'docker compose rm web', 'docker image prune -a', 'docker compose stop'],
    unknownFact: ['docker container prune -f', 'docker system prune'],
  },
  {
    hold: 'docker rmi web',
    matches: ['docker image rm web'],
    differs: ['docker image prune'],
    unknownFact: ['docker system prune -a'],
  },
  { hold: 'docker compose push', matches: ['docker compose build --push'], differs: ['docker compose build'] },
  {
    hold: 'docker push acme/web',
    matches: ['podman push 1a2b docker://acme/web', 'docker buildx imagetools create -t acme/web acme/test'],
    differs: ['docker buildx bake', 'docker buildx bake --push --print'],
    unknownFact: ['docker buildx bake --push', 'docker buildx bake --set web.output=type=registry'],
  },
];
