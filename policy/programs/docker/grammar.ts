import type { Word } from '../../../parser/types.ts';
import type { Action } from '../../grammar/action.ts';
import { defineGrammar, type Finish, type Prepare, withTargets } from '../../grammar/engine.ts';
import { readJson, textField } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn, optionValues } from '../../grammar/options.ts';
import type { Rule } from '../../grammar/schema.ts';
import { EVERY, imageRepository, named, unknownWord } from '../../grammar/targets.ts';
import { addArguments } from '../../grammar/undescribed.ts';
import { known, textOf, written } from '../../grammar/words.ts';
import { composeCommands, composeExamples, withProject } from './compose.ts';
import { lossExamples, withLosses } from './losses.ts';

const RUN_FLAGS = '--detach|-d --interactive|-i --tty|-t --rm --init --publish-all|-P --read-only --quiet|-q';
const RUN_VALUES =
  `add-host annotation attach|-a blkio-weight cap-add cap-drop cgroup-parent cgroupns cidfile cpu-period cpu-quota
  cpu-shares|-c cpus cpuset-cpus cpuset-mems detach-keys device device-cgroup-rule dns dns-option dns-search domainname
  entrypoint env|-e env-file expose gpus group-add health-cmd health-interval health-retries health-start-period
  health-timeout hostname|-h ip ip6 ipc isolation label|-l label-file link log-driver log-opt mac-address memory|-m
  memory-reservation memory-swap mount name network|--net network-alias oom-score-adj pid pids-limit platform publish|-p pull
  restart runtime security-opt shm-size stop-signal stop-timeout storage-opt sysctl tmpfs ulimit user|-u userns uts
  volume|-v volume-driver volumes-from workdir|-w`.replace(/\S+/g, '--$&=');
const LONGEST_TAG = 256;
const removes = (role: string, options = ''): Rule => ({
  options: `--force|-f --all|-a ${options}`,
  targets: { [role]: { operandsFrom: 1, every: '--all' } },
});
const signals = removes('container', '--signal|-s= --timeout|--time|-t=');
const prunes: Rule = { options: '--all|-a --volumes --filter=', qualifiers: { all: '--all', volumes: '--volumes' } };

/** Without a tag, an attempt means `latest` and a hold means every tag. */
function onImage(line: CommandLine, action: Action, word: Word): Action {
  if (!word.known) {
    // A colon after a registry's name may begin its port instead of a tag.
    const isRepositoryKnown = /\/[^/]*:[^/]*$|^(?!localhost:)[^./]*:$/.test(word.prefix);
    const image = isRepositoryKnown ? named(imageRepository(word.prefix)) : unknownWord(word.source);
    return withTargets(action, { image, tag: unknownWord(word.source) });
  }
  const image = imageRepository(word.text.replace(/^docker:\/\//, ''));
  const isOpen =
    isOn(line.options, '--all-tags') || (line.purpose === 'hold' && !/[:@][^/]*$/.test(word.text.slice(-LONGEST_TAG)));
  const tag = isOpen ? EVERY : named(/(?:@|:(?!.*\/))(.*)$/s.exec(word.text.slice(-LONGEST_TAG))?.[1] ?? 'latest');
  return withTargets(action, { image: named(image), tag });
}

function readBuild(line: CommandLine, action: Action): Action[] {
  const outputs = optionValues(line.options, '--output').map(written).join(',');
  const names = [
    ...optionValues(line.options, '--tag'),
    ...Array.from(outputs.matchAll(/\bname=([^,"]+)/g), ([, name = '']) => known(name)),
  ];
  const each = (verb: string): Action[] =>
    names.length > 0 ? names.map((word) => onImage(line, { ...action, verb }, word)) : [{ ...action, verb }];
  if (!isOn(line.options, '--push') && !/type=registry|push=true/.test(outputs)) return each(action.verb);
  // The push is what a hold on such a build is about.
  return [...each('image push'), ...(line.purpose === 'hold' ? [] : each(action.verb))];
}

/** A wider prune does the narrower ones too. */
function narrowerPrunes(line: CommandLine, action: Action): Action[] {
  const parts = ['container', 'network', 'image', 'builder', ...(isOn(line.options, '--volumes') ? ['volume'] : [])];
  return line.verb === 'system prune' ? parts.map((part) => ({ ...action, verb: `${part} prune` })) : [];
}

/** The images that a command other than `push` and `build` pushes. */
function pushedImages({ verb, options: { found, operands } }: CommandLine): Word[] {
  if (verb === 'manifest' && textOf(operands[0]) === 'push') return operands.slice(1);
  if (verb !== 'buildx imagetools' || textOf(operands[0]) !== 'create') return [];
  return found.flatMap(({ name, values, next }) => (/^(?:-t|--tag)$/.test(name) ? (values[0] ?? next ?? []) : []));
}

const finish: Finish = (line, given) => {
  const { verb, options } = line;
  const action = verb.startsWith('compose') ? withProject(line, given) : given;
  if (/^(?:container|compose) (?:run|exec)$/.test(verb)) addArguments(line, action, options.operands.slice(1));
  const images = verb === 'container run' ? options.operands.slice(0, 1) : options.operands;
  if (/^(?:container run|image (?:push|pull|rm))$/.test(verb) && images.length > 0)
    return { actions: images.map((word) => onImage(line, action, word)) };
  if (verb === 'image build') return { actions: readBuild(line, action) };
  if (line.purpose === 'hold') return { actions: withLosses(line, action) };
  const pushes = pushedImages(line).map((word) => onImage(line, { ...action, verb: 'image push' }, word));
  return { actions: [...withLosses(line, action), ...narrowerPrunes(line, action), ...pushes] };
};

const prepare: Prepare = (call) => {
  const isCompose = call.program.endsWith('-compose') && textOf(call.args[0]) !== 'compose';
  return isCompose ? { ...call, args: [known('compose'), ...call.args] } : call;
};

function currentContext(line: CommandLine): string | undefined {
  const { DOCKER_CONFIG, HOME } = line.call.env;
  return textField(readJson(line, `${DOCKER_CONFIG ?? `${HOME}/.docker`}/config.json`), 'currentContext');
}

export const docker = defineGrammar({
  name: 'docker',
  programs: ['docker', 'docker-compose', 'podman', 'podman-compose', 'nerdctl'],
  syntax: { style: 'pflag' },
  options:
    '--help|-h --config= --context|-c= --host|-H= --log-level|-l= --tlscacert= --tlscert= --tlskey= --debug|-D --tls --tlsverify',
  targets: {
    engine: { option: ['--context', '--host'], env: ['DOCKER_HOST', 'DOCKER_CONTEXT'], default: 'default' },
  },
  commands: {
    'image push|push': { options: '--all-tags|-a --platform=' },
    'image pull|pull': { options: '--all-tags|-a --platform=' },
    'image rm|rmi|image remove|image rmi': { options: '--force|-f --platform=', qualifiers: { force: '--force' } },
    'image build|build|builder build|buildx build|buildx b': {
      options: `--tag|-t= --push --output|-o= --file|-f= --build-arg= --platform= --target= --label= --secret= --ssh=
        --cache-from= --cache-to= --builder= --progress= --network= --build-context= --check`,
      inert: '--check',
    },
    'container run|run': {
      options: `--privileged ${RUN_FLAGS} ${RUN_VALUES}`,
      stopAtOperand: true,
      qualifiers: { privileged: '--privileged' },
    },
    'container exec|exec': {
      options: `${RUN_FLAGS} ${RUN_VALUES}`,
      stopAtOperand: true,
      targets: { container: { operand: 1 } },
    },
    'container rm|rm|container remove': {
      ...removes('container', '--volumes|-v --link|-l'),
      qualifiers: { force: '--force', volumes: '--volumes' },
    },
    'container stop|stop': signals,
    'container kill|kill': signals,
    'container restart|restart': signals,
    'volume rm|volume remove': removes('volume'),
    'network rm|network remove': removes('network'),
    'service rm|service remove': removes('service'),
    'stack rm|stack remove|stack down': removes('stack'),
    'stack deploy|stack up': removes('stack', '--compose-file|-c= --resolve-image='),
    'system prune': prunes,
    'image prune': prunes,
    'volume prune': prunes,
    'container prune': prunes,
    'network prune': prunes,
    'builder prune|buildx prune': prunes,
    ...composeCommands,
  },
  prepare,
  settings: { engine: currentContext },
  finish,
  examples: [
    {
      hold: 'docker push acme/web:latest',
      matches: [
        'docker image push -q docker.io/acme/web',
        'docker push --all-tags acme/web',
        'docker buildx build --push -t acme/web .',
        'docker build -o type=registry,name=acme/web .',
      ],
      differs: [
        'docker push acme/web:test',
        'docker push ghcr.io/acme/web',
        'docker push "acme/api:$TAG"',
        'docker pull acme/web',
        'docker build -t acme/web .',
        'docker run alpine push acme/web',
      ],
      unknownWord: ['docker push "acme/web:$TAG"', 'docker push "localhost:$REST"'],
      unknownFact: ['docker compose push'],
    },
    { hold: 'docker push acme/web', matches: ['docker push acme/web:2'], differs: ['docker push acme/api:2'] },
    {
      hold: 'docker rm -f db',
      matches: ['docker container remove web db --force', 'docker rm db'],
      differs: ['docker rm web', 'docker rmi -f db'],
    },
    {
      hold: 'docker volume prune',
      matches: ['docker system prune -af --volumes'],
      differs: ['docker system prune -af'],
    },
    {
      hold: 'docker run --privileged',
      matches: ['docker run -h box --privileged alpine ls --help'],
      differs: ['docker run alpine ls --privileged'],
    },
    { hold: 'docker --context live', matches: ['DOCKER_CONTEXT=live docker ps'], differs: ['docker ps'] },
    ...composeExamples,
    ...lossExamples,
  ],
});
