// Wrappers that ask a service or another machine to run their command, where only its text can be judged.
import { spelling, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import { SCREEN, TMUX } from './terminals.ts';
import type { Launch, Wrapper, WrapperCall, Wrappers } from './wrapper.ts';

const CONTAINER: Wrapper = { env: '-e --env', chdir: '-w --workdir', operands: 1, handsOff: 'remote' };
const CONTAINER_EXEC: Wrapper = {
  ...CONTAINER,
  values: '-u --user --env-file --detach-keys --index',
  flags: '--detach',
};
const CONTAINER_RUN: Wrapper = {
  ...CONTAINER,
  acts: true,
  flags: '--detach',
  values:
    '-a --attach -c --cpu-shares -h --hostname -l --label -m --memory -p --publish -u --user -v --volume --add-host ' +
    '--annotation --cap-add --cap-drop --cgroup-parent --cgroupns --cidfile --cpus --cpuset-cpus --cpu-period --cpu-quota ' +
    '--detach-keys --device --dns --dns-search --domainname --entrypoint --env-file --expose --gpus --group-add ' +
    '--health-cmd --health-interval --health-retries --health-timeout --ip --ip6 --ipc --label-file --link --log-driver ' +
    '--log-opt --mac-address --memory-reservation --memory-swap --mount --name --net --network --network-alias --pid ' +
    '--pids-limit --platform --pod --pull --restart --runtime --security-opt --shm-size --stop-signal --stop-timeout ' +
    '--storage-opt --sysctl --tmpfs --ulimit --userns --uts --volumes-from',
  launches: ({ line }) => {
    const entry = line.value('--entrypoint');
    if (entry && spelling(entry) !== '') return [{ argv: [entry, ...line.rest] }];
    // Options here are for the image's own entry point.
    return line.rest[0] && spelling(line.rest[0]).startsWith('-') ? [] : undefined;
  },
};
const CONTAINER_VERBS: Wrappers = { exec: CONTAINER_EXEC, 'run create': CONTAINER_RUN };
const COMPOSE: Wrapper = {
  values: '-f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel',
  subcommands: CONTAINER_VERBS,
};
const KUBECTL_VALUES =
  '-n --namespace --context --cluster --kubeconfig --user --as --token -s --server --request-timeout -v';
const KUBECTL_EXEC: Wrapper = {
  values: `${KUBECTL_VALUES} -c --container --pod-running-timeout --image --restart --env`,
  anywhere: true,
  operands: 1,
  handsOff: 'remote',
};

function readsInput({ line, stdin }: WrapperCall): Launch[] {
  const file = line.value('-f');
  return [{ argv: [known('sh')], stdin: file ? { from: 'file', path: file } : stdin }];
}

function crontab({ line, stdin }: WrapperCall): Launch[] {
  const fromInput = line.rest.every((word) => spelling(word) === '-') && stdin.from === 'text';
  if (!fromInput) return [{ unknown: { kind: 'input', reason: 'crontab is given jobs that the text does not show' } }];
  return spelling(stdin.text)
    .split('\n')
    .filter((row) => !/^\s*(#|$|\w+\s*=)/.test(row))
    .map((row) => ({ text: /^\s*(?:@\w+|(?:\S+\s+){4}\S+)\s+(.*)$/.exec(row)?.[1] ?? UNKNOWN }));
}

/** ssh runs some of its settings: one there, and the others here. */
function sshSettings({ line }: WrapperCall): Launch[] {
  return line.values('-o').flatMap((word): Launch[] => {
    const [, name, text] = /^(proxy|local|remote)command[ =]+(.*)$/is.exec(valueIn(word)) ?? [];
    if (!name || text === 'none') return [];
    return [/remote/i.test(name) ? { text } : { text, elsewhere: undefined, stdin: { from: 'pipe' } }];
  });
}

export const HAND_OFFS: Wrappers = {
  'ssh autossh': {
    values: '-b -B -c -D -e -E -F -i -I -J -l -L -m -o -O -p -P -Q -R -S -w -W',
    inert: '-G -V -O -Q -s',
    operands: 1,
    optionsAfter: true,
    rest: 'joined',
    readsShell: true,
    handsOff: 'remote',
    also: sshSettings,
  },
  rsh: { values: '-l', operands: 1, optionsAfter: true, rest: 'joined', handsOff: 'remote' },
  mosh: { values: '--ssh -p --port --server --client', operands: 1, optionsAfter: true, handsOff: 'remote' },
  'docker podman nerdctl': {
    values:
      '-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey --namespace --connection --url',
    flags: '--tls',
    subcommands: { ...CONTAINER_VERBS, container: { subcommands: CONTAINER_VERBS }, compose: COMPOSE },
  },
  'docker-compose podman-compose': COMPOSE,
  'kubectl oc': {
    values: KUBECTL_VALUES,
    subcommands: { 'exec rsh': KUBECTL_EXEC, 'run debug': { ...KUBECTL_EXEC, acts: true } },
  },
  'lxc incus multipass': {
    subcommands: {
      exec: { anywhere: true, env: '--env', values: '--cwd --user --group', operands: 1, handsOff: 'remote' },
    },
  },
  vagrant: { subcommands: { ssh: { anywhere: true, text: '-c --command', rest: 'nothing', handsOff: 'remote' } } },
  tmux: TMUX,
  screen: SCREEN,
  'at batch': { anywhere: true, values: '-f -q -t', inert: '-l -r -d -c -V', handsOff: 'local', launches: readsInput },
  crontab: { values: '-u', inert: '-l -r -e -V -T', handsOff: 'local', moves: true, acts: true, launches: crontab },
  'systemd-run run0': {
    values:
      '-u --unit -p --property --description --slice --service-type --uid --gid --nice --on-active --on-boot --on-startup ' +
      '--on-unit-active --on-unit-inactive --on-calendar --timer-property --path-property --socket-property',
    target: '-H --host -M --machine',
    env: '-E --setenv',
    chdir: '--working-directory',
    moves: true,
    stays: '-d --same-dir --scope -S --shell',
    readsShell: '-S --shell',
    handsOff: 'local',
  },
};
