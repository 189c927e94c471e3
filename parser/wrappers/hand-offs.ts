// Wrappers that ask a service or another machine to run their command, where only its text can be judged.
import { spelling, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import { MACOS_HAND_OFFS } from './macos.ts';
import { getopt } from './options.ts';
import { SCREEN } from './screen.ts';
import { TMUX } from './tmux.ts';
import type { Launch, Wrapper, WrapperCall, Wrappers } from './wrapper.ts';

const CONTAINER: Wrapper = { env: '-e --env', chdir: '-w --workdir', operands: 1, handsOff: 'remote' };
const CONTAINER_EXEC: Wrapper = {
  ...CONTAINER,
  values: '-u --user --env-file --detach-keys --index',
  flags: '-d --detach -i --interactive --privileged -t --tty -T --no-tty --no-TTY',
};
const CONTAINER_RUN: Wrapper = {
  ...CONTAINER,
  acts: true,
  flags:
    '-d --detach --disable-content-trust --init -i --interactive --no-healthcheck --oom-kill-disable --privileged' +
    ' -P --publish-all -q --quiet --read-only --rm --sig-proxy -t --tty --use-api-socket -T --no-tty --no-TTY ' +
    '--build --no-deps --remove-orphans --service-ports --use-aliases',
  values:
    '-a --attach -c --cpu-shares -h --hostname -l --label -m --memory -p --publish -u --user -v --volume --add-host ' +
    '--annotation --cap-add --cap-drop --cgroup-parent --cgroupns --cidfile --cpus --cpuset-cpus --cpu-period --cpu-quota ' +
    '--detach-keys --device --dns --dns-search --domainname --entrypoint --env-file --expose --gpus --group-add ' +
    '--health-cmd --health-interval --health-retries --health-timeout --ip --ip6 --ipc --label-file --link --log-driver ' +
    '--log-opt --mac-address --memory-reservation --memory-swap --mount --name --net --network --network-alias --pid ' +
    '--pids-limit --platform --pod --pull --restart --runtime --security-opt --shm-size --stop-signal --stop-timeout ' +
    '--storage-opt --sysctl --tmpfs --ulimit --userns --uts --volumes-from ' +
    '--blkio-weight --blkio-weight-device --cpu-count --cpu-percent --cpu-rt-period --cpu-rt-runtime ' +
    '--cpuset-mems --device-cgroup-rule --device-read-bps --device-read-iops --device-write-bps ' +
    '--device-write-iops --dns-option --health-start-interval --health-start-period --io-maxbandwidth ' +
    '--io-maxiops --isolation --kernel-memory --link-local-ip --memory-swappiness --oom-score-adj --volume-driver --env-from-file',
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
  flags: '--all-resources --compatibility --dry-run',
  subcommands: CONTAINER_VERBS,
};
const KUBECTL_VALUES =
  '-n --namespace --context --cluster --kubeconfig --user --as --as-group --as-uid --token -s --server ' +
  '--request-timeout -v --v --vmodule --cache-dir --certificate-authority --client-certificate --client-key ' +
  '--log-flush-frequency --password --profile --profile-output --tls-server-name --username';
const KUBECTL_FLAGS = '--disable-compression --insecure-skip-tls-verify --match-server-version --warnings-as-errors';
const KUBECTL_EXEC: Wrapper = {
  values: `${KUBECTL_VALUES} -c --container --pod-running-timeout --image --restart --env -f --filename --target --copy-to`,
  flags: `${KUBECTL_FLAGS} -i --stdin -t --tty -q --quiet --rm --attach --command --privileged`,
  dashes: true,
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

const SSH_LETTERS = '46AaCfGgKkMNnqsTtVvXxYyB:b:c:D:E:e:F:I:i:J:L:l:m:O:o:p:Q:R:S:W:w:';
const SSH: Wrapper = {
  ...getopt(SSH_LETTERS),
  inert: '-G -V -O -Q -s',
  operands: 1,
  optionsAfter: true,
  rest: 'joined',
  readsShell: true,
  handsOff: 'remote',
  also: sshSettings,
};

export const HAND_OFFS: Wrappers = {
  ssh: SSH,
  autossh: { ...SSH, ...getopt(SSH_LETTERS.replace('M', 'M:')) },
  rsh: { values: '-l', operands: 1, optionsAfter: true, rest: 'joined', handsOff: 'remote' },
  mosh: { values: '--ssh -p --port --server --client', operands: 1, optionsAfter: true, handsOff: 'remote' },
  'docker podman nerdctl': {
    values:
      '-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey --namespace --connection --url',
    flags: '-D --debug --tls --tlsverify',
    subcommands: { ...CONTAINER_VERBS, container: { subcommands: CONTAINER_VERBS }, compose: COMPOSE },
  },
  'docker-compose podman-compose': COMPOSE,
  'kubectl oc': {
    values: KUBECTL_VALUES,
    flags: KUBECTL_FLAGS,
    subcommands: { 'exec rsh': KUBECTL_EXEC, 'run debug': { ...KUBECTL_EXEC, acts: true } },
  },
  'lxc incus multipass': {
    subcommands: {
      exec: { anywhere: true, env: '--env', values: '--cwd --user --group', operands: 1, handsOff: 'remote' },
    },
  },
  vagrant: { subcommands: { ssh: { anywhere: true, text: '-c --command', rest: 'nothing', handsOff: 'remote' } } },
  ...MACOS_HAND_OFFS,
  tmux: TMUX,
  screen: SCREEN,
  'at batch': { anywhere: true, values: '-f -q -t', inert: '-l -r -d -c -V', handsOff: 'local', launches: readsInput },
  crontab: {
    values: '-u',
    inert: '-l -r -e -V -T',
    handsOff: 'local',
    moves: true,
    acts: true,
    repeats: true,
    launches: crontab,
  },
  'systemd-run run0': {
    values:
      '-u --unit -p --property --description --slice --service-type --uid --gid --nice --on-active --on-boot --on-startup ' +
      '--on-unit-active --on-unit-inactive --on-calendar --timer-property --path-property --socket-property',
    target: '-H --host -M --machine',
    flags:
      '--no-ask-password --user --slice-inherit --no-block -r --remain-after-exit --wait --send-sighup -t --pty -P ' +
      '--pipe -q --quiet -G --collect --on-timezone-change --on-clock-change',
    env: '-E --setenv',
    chdir: '--working-directory',
    moves: true,
    repeats:
      '--on-unit-active --on-unit-inactive --on-calendar --timer-property --path-property --socket-property --on-timezone-change --on-clock-change',
    stays: '-d --same-dir --scope -S --shell',
    readsShell: '-S --shell',
    handsOff: 'local',
  },
};
