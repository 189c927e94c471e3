// Wrappers whose command runs below them. Each key is one or more program names.
import { mayVary, spelling, toWord, UNKNOWN } from '../values.ts';
import { known } from '../words.ts';
import { ENV } from './env.ts';
import { FD, FIND } from './find.ts';
import { MACOS_WRAPPERS } from './macos.ts';
import { PARALLEL } from './parallel.ts';
import { PYTHON_RUNNERS } from './python.ts';
import type { Wrapper, Wrappers } from './wrapper.ts';
import { XARGS } from './xargs.ts';

const SU: Wrapper = {
  anywhere: true,
  flags: '-m -p --preserve-environment -f --fast -P --pty',
  values: '-g --group -G --supp-group -s --shell -w --whitelist-environment -u --user',
  text: '-c --command --session-command',
  fresh: true,
  moves: '-l --login',
  launches: ({ line }) => {
    if (line.has('-u --user')) return [{ argv: line.rest }];
    const login = line.rest[0] !== undefined && spelling(line.rest[0]) === '-';
    const text = line.value(SU.text);
    const argv = [known('sh'), ...(text ? [known('-c'), text] : []), ...line.rest.slice(login ? 2 : 1)];
    return [login ? { argv, cwd: toWord(UNKNOWN) } : { argv }];
  },
};

const SETARCH: Wrapper = { flags: '-B -F -I -L -R --addr-no-randomize -S -T -X -Z -3 -v' };

function running(verbs: string, wrapper: Wrapper = {}, values?: string): Wrapper {
  return { values, subcommands: { [verbs]: wrapper } };
}

export const LOCAL_WRAPPERS: Wrappers = {
  'env genv': ENV,
  'xargs gxargs': XARGS,
  'find gfind bfs': FIND,
  'fd fdfind': FD,
  parallel: PARALLEL,
  ...PYTHON_RUNNERS,
  ...MACOS_WRAPPERS,

  setsid: { flags: '-c --ctty -f --fork -w --wait', transparent: true },
  'nohup gnohup chronic eatmydata unbuffer nocache catchsegv': { transparent: true },
  'busybox toybox': { inert: '--list --install', transparent: true },
  'timeout gtimeout': {
    flags: '--preserve-status --foreground -v --verbose',
    values: '-s --signal -k --kill-after',
    operands: 1,
    transparent: true,
  },
  'nice gnice': { flags: '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', values: '-n --adjustment', transparent: true },
  'stdbuf gstdbuf': { values: '-i --input -o --output -e --error', transparent: true },
  'time gtime': {
    flags: '-a --append -h -l -p --portability -q --quiet -v --verbose',
    values: '-f --format -o --output',
    transparent: true,
  },
  ionice: { flags: '-t --ignore', values: '-c --class -n --classdata', inert: '-p --pid -P --pgid -u --uid' },
  chrt: {
    flags: '-b --batch -d --deadline -f --fifo -i --idle -o --other -r --rr -R --reset-on-fork -a -v',
    values: '-T --sched-runtime -P --sched-period -D --sched-deadline',
    inert: '-p --pid -m --max',
    operands: 1,
  },
  taskset: { flags: '-a --all-tasks -c --cpu-list', inert: '-p --pid', operands: 1 },
  prlimit: { values: '-o --output', attached: '-c -d -e -f -i -l -m -n -q -r -s -t -u -v -x -y', inert: '-p --pid' },
  choom: { values: '-n --adjust', inert: '-p --pid' },
  numactl: { values: '-i --interleave -m --membind -N --cpunodebind -C --physcpubind -p --preferred' },
  cpulimit: { values: '-l --limit -c --cpu -s --signal', inert: '-p --pid -e --exe' },
  'linux32 linux64': SETARCH,
  'noglob nocorrect': {},
  setarch: {
    ...SETARCH,
    // The architecture comes first or not at all.
    launches: ({ args }) =>
      args[0] && !mayVary(args[0]) && !spelling(args[0]).startsWith('-')
        ? [{ argv: [known('linux64'), ...args.slice(1)] }]
        : undefined,
  },
  faketime: { values: '-p --date-prog', operands: 1 },
  flock: {
    flags: '-s --shared -x --exclusive -u --unlock -n --nonblock -o --close -F --no-fork --verbose',
    values: '-w --wait --timeout -E --conflict-exit-code',
    text: '-c --command',
    operands: 1,
    optionsAfter: true,
    transparent: true,
  },
  watch: {
    repeats: true,
    flags: '-b --beep -c --color --differences -e --errexit -g --chgexit -p --precise -t --no-title -w --no-wrap',
    values: '-n --interval -q --equexit',
    attached: '-d',
    rest: 'joined',
    direct: '-x --exec',
  },
  entr: {
    repeats: true,
    flags: '-c -d -n -r -s',
    launches: ({ line }) => (line.has('-s') ? [{ argv: [known('sh'), known('-c'), ...line.rest] }] : undefined),
  },
  // BSD's takes its command after the file. Its -t takes the next word and util-linux's does not, so that is unlisted.
  script: {
    operands: 1,
    optionsAfter: true,
    inert: '-p',
    flags: '-a --append -d -e --return -f -F --flush --force -k -q --quiet -r --timing',
    values: '-I --log-in -O --log-out -B --log-io -T --log-timing -m --logging-format -E --echo -o --output-limit',
    text: '-c --command',
    readsShell: true,
  },
  'tini dumb-init': { values: '-p -e -r --rewrite' },
  rlwrap: { values: '-b -C -D -e -f -g -H -l -M -O -P -q -s -S -t -w -z', attached: '-a -m -p' },
  'xvfb-run': {
    flags: '-a --auto-servernum',
    values: '-e --error-file -f --auth-file -n --server-num -p --xauth-protocol -s --server-args -w --wait',
  },
  'dbus-run-session': { values: '--config-file --dbus-daemon' },
  'ssh-agent': { values: '-a -E -O -P -t', inert: '-k' },
  sshpass: { values: '-p -f -d -P' },
  'proxychains proxychains4 torsocks': { values: '-f -u -p -a -P', flags: '-q' },
  'systemd-inhibit systemd-cat': { values: '--what --who --why --mode -t --identifier -p --priority', inert: '--list' },
  strace: {
    flags: '-A -c -C -d -D -f -i -k -n -q -r -t -T -v -w -x -y -Y -z -Z',
    values: '-a -b -e -I -o -O -p -P -s -S -u -U -X --output --attach --user',
    env: '-E --env',
  },
  ltrace: { values: '-a -A -D -e -F -l -n -o -p -s -u -w -x --output' },
  valgrind: {},
  perf: running('stat record trace', {
    values: '-e --event -o --output -r --repeat -F --freq -p --pid -C --cpu -x',
    repeats: '-r --repeat',
  }),

  sudo: {
    values:
      '-u --user -g --group -C --close-from -h --host -p --prompt -R --chroot -r --role -t --type -T --command-timeout -U --other-user',
    flags:
      '-A --askpass -b --background -B --bell -E --preserve-env -H --set-home -k --reset-timestamp -n ' +
      '--non-interactive -P --preserve-groups -S --stdin',
    chdir: '-D --chdir',
    inert: '-e --edit -l --list -v --validate -V -K',
    assignments: true,
    moves: '-i --login',
    readsShell: '-s --shell -i --login',
    sets: 'HOME USER LOGNAME',
  },
  doas: { values: '-u -a', inert: '-C -L', readsShell: '-s', sets: 'HOME USER LOGNAME' },
  pkexec: { values: '-u --user', fresh: true, moves: true, readsShell: true },
  'su runuser': SU,
  'gosu su-exec setuidgid envdir': { operands: 1, fresh: true },
  sg: { operands: 1, optionsAfter: true, text: '-c', rest: 'joined', readsShell: true },
  setpriv: {
    values:
      '--reuid --regid --ruid --rgid --euid --egid --groups --inh-caps --ambient-caps --bounding-set --securebits --pdeathsig',
    flags: '--nnp --no-new-privs --clear-groups --keep-groups --init-groups',
    inert: '-d --dump',
    fresh: '--reset-env',
  },
  fakeroot: { values: '-l --lib --faked -s -i -b --fd-base', readsShell: true },
  'chroot gchroot': {
    flags: '--skip-chdir',
    values: '--userspec --groups',
    operands: 1,
    moves: true,
    readsShell: true,
  },
  unshare: {
    values: '-R --root -S --setuid -G --setgid --propagation --setgroups --map-user --map-group',
    chdir: '-w --wd',
    flags:
      '-m --mount -u --uts -i --ipc -n --net -p --pid -U --user -C --cgroup -T --time -f --fork -r --map-root-user ' +
      '-c --map-current-user --map-auto --kill-child --mount-proc --keep-caps',
    readsShell: true,
  },
  nsenter: {
    flags: '--uts --ipc --net --pid --cgroup --user --time --preserve-credentials -F --no-fork -Z',
    values: '-t --target -S --setuid -G --setgid',
    attached: '-m -u -i -n -p -C -U -T -r -w',
    moves: '-m --mount -a --all -r --root -w --wd',
    readsShell: true,
  },
  firejail: { flags: '--quiet' },
  ip: { subcommands: { netns: running('exec', { operands: 1 }) } },

  'cross-env': { assignments: true },
  dotenv: {
    values: '-e -c -f',
    env: '-v',
    subcommands: { run: {} },
    launches: ({ line }) => [{ argv: line.rest }],
  },
  direnv: running('exec', { operands: 1 }),
  'bundle rbenv pyenv nodenv asdf': running('exec'),
  'conda mamba micromamba': running('run', { values: '-n --name -p --prefix', chdir: '--cwd' }),
  rustup: running('run', { operands: 1 }),
  'aws-vault': running('exec', { values: '-d --duration --region -t --mfa-token', operands: 1, optionsAfter: true }),
  'op doppler': running('run', { values: '--env-file -p --project -c --config', text: '--command' }),
  mise: running('exec x', {
    anywhere: true,
    text: '-c --command',
    chdir: '-C --cd',
    launches: ({ args }) => {
      const dashes = args.findIndex((word) => spelling(word) === '--');
      return dashes < 0 ? undefined : [{ argv: args.slice(dashes + 1) }];
    },
    rest: 'nothing',
  }),
  'nix-shell': { anywhere: true, text: '--run --command', rest: 'nothing' },
};
