import { describe, expect, test } from 'vitest';
import { parseArgv } from '../../parser/parse.ts';
import { known } from '../../parser/words.ts';
import { WRAPPERS } from '../../parser/wrappers/unwrap.ts';
import { callsOf, installed, missed, parse, sides, stage, summary } from './support.ts';

const run = stage();

describe('with the real program', () => {
  const EXACT = [
    'env -S \'rec "a b" c\\_d\' e',
    'env - PATH="$PATH" rec a',
    "flock -w 5 . -c 'rec a'",
    "script -qec 'rec a' /dev/null",
    "script -q /dev/null --command='rec a'",
    "busybox sh -c 'rec a'",
    'setarch linux64 rec a',
    'setpriv --no-new-privs rec a',
    'find sub -maxdepth 0 -exec rec {} x{}y \\; -exec rec b {} +',
    'xargs -n 2 rec <<< \'a "b c" d\'',
    "xargs -I% sh -c 'rec %' <<< a",
    "zsh -c 'rec a'",
    "dash -c 'rec a'",
    'parallel rec {2} {1} ::: a "b c" ::: d',
    "parallel ::: 'rec a' 'rec b'",
    'parallel -j 1 -q rec "a b" <<< c',
    "parallel -I @ 'rec @; rec b' ::: a",
    // Found by the fuzzers.
    'xargs -a /dev/null rec',
    'env -C sub -S "-u x" -C sub rec a',
    'xargs -I% --replace rec {} % <<< a',
    "xargs -I{} -n2 rec {} <<< 'a b c'",
    "xargs -I{} -n1 rec {} <<< 'a b'",
  ];
  for (const text of EXACT) {
    test.skipIf(!installed(text.split(' ')[0]))(text, () => {
      const { reported, real } = sides(run(text));
      expect(real).not.toEqual([]);
      expect(reported).toEqual(real);
    });
  }

  test.each([
    'find . -exec rec {} \\;',
    'find sub -execdir rec {} +',
    'ls | xargs rec a',
    `printf %s "''" | xargs rec`,
    'ls | xargs -I{} rec a{}b',
  ])('%s hides nothing', (text) => {
    const result = run(text);
    expect(result.ran).not.toEqual([]);
    expect(missed(result)).toEqual([]);
  });
});

const SEEN_THROUGH = [
  ...[
    ...['nohup', 'gnohup', 'setsid', 'chronic', 'eatmydata', 'unbuffer', 'nocache', 'catchsegv', 'busybox', 'toybox'],
    ...['linux32', 'valgrind --tool=none', 'firejail --quiet', 'caffeinate -t 5', 'tini --', 'rlwrap -a', 'noglob'],
    ...[
      'sudo -u me -E A=1',
      'sudo --user me --',
      'sudo -iu me',
      'sudo -s',
      'doas -u me',
      'pkexec --user me',
      'gosu me',
    ],
    ...['runuser -u me --', 'chroot /jail', 'unshare --mount -r', 'nsenter -t 1 -n', 'fakeroot', 'sg staff'],
    ...[
      'taskset -c 0',
      'chrt -f 1',
      'choom -n 1 --',
      'numactl -N 0',
      'cpulimit -l 50',
      'faketime now',
      'ltrace -o x',
      'strace -f -o x',
    ],
    ...['perf stat -e cycles', 'ip netns exec n', 'xvfb-run -a', 'dbus-run-session --', 'ssh-agent', 'sshpass -p x'],
    ...[
      'proxychains -q',
      'systemd-inhibit --why x',
      'watch -n 5',
      'watch -x',
      'entr -r',
      '/usr/bin/time -f x',
      'time -v',
    ],
    ...[
      'cross-env A=1',
      'dotenv -e .env --',
      'dotenv run',
      'direnv exec .',
      'bundle exec',
      'poetry run',
      'uv run -p 3',
    ],
    ...['conda run -n x', 'rustup run stable', 'aws-vault exec me --', 'op run --', 'mise exec node@20 --'],
    ...[
      'ssh -p 22 -tt me@box',
      'ssh box -l me --',
      'rsh box',
      'mosh box --',
      'lxc exec box --',
      'systemd-run --user -u x',
    ],
    ...['docker exec -it -u me box', 'docker -H x container exec box', 'docker run --rm --detach -v a:b image'],
    ...['docker compose -f x.yml exec -T box', 'docker-compose run --rm box', 'kubectl -n x exec -it box -c c --'],
    ...['tmux new -d -s x', 'tmux -L x neww -c /', 'screen -dmS x', 'screen -S x -X screen', 'exec -a name'],
    ...['uvx', 'uvx --from x', 'uv -q tool run', 'uv run --no-group dev', 'pipx run --spec x', 'setarch -R'],
    ...['autossh -M 0 box', 'dotenv run --', 'kubectl debug box --image x --target y --', 'kubectl exec -f x.yml --'],
  ].map((prefix) => `${prefix} rec a`),
  ...[
    ...['su -c', 'su - me -c', 'su me --command', 'sg staff -c', 'nix-shell -p x --run', 'watch', 'entr -s', 'ssh box'],
    ...['vagrant ssh -c', 'tmux new-session -d', 'tmux split-window -h', 'tmux run-shell', 'tmux -c', 'tmux new-w'],
    ...['tmux send-keys -t x', 'screen -S x -p 0 -X stuff', 'docker exec box sh -c', 'ssh box -o X=y', 'flock f -c'],
  ].map((prefix) => `${prefix} 'rec a'`),
  ...[
    'ssh box',
    'ssh box bash -s',
    'at now + 1 minute',
    'batch',
    'sudo -i',
    'sudo sh',
    'su me',
    'docker exec -i box sh',
    'script -q',
  ].map((reader) => `echo 'rec a' | ${reader}`),
  "ssh box 'f() echo hi; rec a'",
  'uvx rec@1.2 a',
  'pipx run rec==1.2 a',
  'ssh box <<E\nrec a\nE',
  'ssh box "sudo sh -c \'rec a\'"',
  "ssh -o 'RemoteCommand=rec a' box",
  "ssh -o 'ProxyCommand rec a' box",
  'docker run --entrypoint rec image a',
  'exec -a rec busybox a',
  'tmux send -t x rec Space a C-m',
  "tmux new -d \\; send-keys 'rec a' Enter",
  "screen -X stuff 'rec a\\n'",
  "printf 'A=1\\n# note\\n* * * * * rec a\\n' | crontab -",
];

test.each(SEEN_THROUGH)('%j runs rec a', (text) => {
  expect(summary(text)).toBe('a');
});

test.each([
  'docker run --new x image rec a',
  'docker run --new image rec a',
  'docker --new x exec box rec a',
  'kubectl --new x exec box -- rec a',
  'ssh -Z x box rec a',
  'sudo --new x rec a',
  'sudo -EZx rec a',
  'timeout --new x 5 rec a',
  'env --new x A=1 rec a',
  'xargs --new x rec <<< a',
  'pdm run -p . rec a',
  'op run --account x -- rec a',
  "tmux neww -Q x 'rec a'",
  'screen -dmZ x rec a',
])('%j may run rec a, since it has an option that no table lists', (text) => {
  expect(summary(text)).toBe('?a');
});

test('too many readings of unknown options are unknown text', () => {
  const { unknown } = parse(`lxc exec ${'--new x '.repeat(7)}rec a`);
  expect(unknown).toMatchObject([{ kind: 'unread', elsewhere: { service: 'lxc' } }]);
});

test.each([
  ['$x a', { kind: 'expansion', elsewhere: undefined }],
  ['curl x | sh', { kind: 'input', elsewhere: undefined }],
  ['curl x | ssh box', { kind: 'input', elsewhere: { service: 'ssh' } }],
  ['sh gone.sh', { kind: 'script', file: { text: '/app/gone.sh' } }],
  ['for f in d*.sh; do . "$f"; done', { kind: 'sourced', file: { prefix: 'd', suffix: '.sh' } }],
  ["ssh box 'if'", { kind: 'unread', elsewhere: { service: 'ssh' } }],
  ['tmux send down enter', { kind: 'expansion' }],
  ['tmux paste-buffer', { kind: 'pasted' }],
  ['tmux send up enter', { kind: 'pasted', elsewhere: { service: 'tmux' } }],
  ['tmux some-alias', { kind: 'unread', elsewhere: { service: 'tmux' } }],
])('%j says what is unknown, and who runs it', (text, expected) => {
  expect(parse(text, { readFile: () => undefined }).unknown[0]).toMatchObject(expected);
});

test.each([
  'command -v rec',
  'sudo -l rec a',
  'timeout --help rec a',
  'ionice -p 1 rec',
  'ssh -G box rec a',
  'ssh rec',
  'docker exec rec',
  'docker logs rec',
  'docker run image --flag rec',
  'kubectl get rec a',
  'tmux kill-session -t rec',
  'screen -r rec',
  'screen -ls rec',
  'at -l',
  'crontab -l',
  'find . -name -exec -o -name rec',
  'parallel --dry-run rec ::: a',
  'xargs -r rec </dev/null',
  "echo 'rec a' | ssh box cat",
  "echo 'rec a' | sh -c cat",
  "echo 'rec a' | sh -n",
  'script rec',
  'constructor rec',
])('%j runs no rec', (text) => {
  expect(summary(text)).toBe('');
});

test.each([
  ['ls | xargs rec', '…'],
  ['ls | xargs -r rec', '?…'],
  ['ls | xargs -I% rec a%b', '?a…b'],
  ['ls | xargs sh -c \'rec "$@"\' sh', '…'],
  ["ls | xargs -I{} sh -c 'rec {}'", '?…; opaque'],
  ['ls | xargs env', 'opaque'],
  ['ls | parallel rec {.}', '?…'],
  ['find src -name x -exec rec {} \\;', '?src…'],
  ['find -depth -xdev -empty -type d -exec rec {} +', '?.…'],
  ['setarch $x rec', 'opaque'],
  ['fd x -x rec', '?…'],
  ['sudo $how rec', 'opaque'],
  ['ssh $options box rec a', 'opaque'],
  ['ssh "$host" rec a', 'a'],
  ['ssh box "rec $x"', '…; opaque'],
  ["x=a; export x; ssh box 'rec $x'", '…'],
  ["export x=a; env -i sh -c 'rec $x'", '…'],
  ["export x=a; env -u x sh -c 'rec b $x'", 'b'],
  ['curl example.invalid | sudo bash', 'opaque'],
  ['tmux send-keys Up Enter', 'opaque'],
  ['crontab jobs', 'opaque'],
  ["fish -c 'rec a'", 'opaque'],
])('%j gives %j', (text, expected) => {
  expect(summary(text)).toBe(expected);
});

test.each([
  ['ssh me@box rec', { service: 'ssh', target: 'me@box', sameFiles: false }, undefined],
  ['docker exec -w /x box rec', { service: 'docker', target: 'box', sameFiles: false }, undefined],
  ['ssh box tmux new rec', { service: 'ssh', target: 'box', sameFiles: false }, undefined],
  ['tmux new -s x -c sub rec', { service: 'tmux', target: 'x', sameFiles: true }, '/app/sub'],
  ['tmux send -t %1 rec Enter', { service: 'tmux', target: '%1', sameFiles: true }, undefined],
  ['at now <<< rec', { service: 'at', sameFiles: true }, '/app'],
  ['systemd-run -d rec', { service: 'systemd-run', sameFiles: true }, '/app'],
  ['env -C sub rec', undefined, '/app/sub'],
  ['su - me -c rec', undefined, undefined],
])('%j tells where it runs', (text, elsewhere, cwd) => {
  expect(callsOf(parse(text)).map((call) => [call.elsewhere, call.cwd])).toEqual([[elsewhere, cwd]]);
});

test.each([
  ['env rec', 'wrapper'],
  ['env', 'program'],
  ['find . -exec rec \\;', 'wrapper'],
  ['find . -exec rec \\; -delete', 'program'],
  ['docker run image rec', 'program'],
])('%j is a %s', (text, role) => {
  expect(parse(text).invocations[0].role).toBe(role);
});

test('an argv is unwrapped like text, but names no builtin', () => {
  const read = (...argv) => parseArgv(argv.map(known), { cwd: '/app', deadline: Infinity });
  expect(callsOf(read('/usr/bin/env', 'sh', '-c', 'cd x && rec')).map(({ cwd }) => cwd)).toEqual(['/app/x']);
  expect(callsOf(read('eval', 'rec'))).toEqual([]);
});

test('every wrapper survives being cut off after any word', () => {
  const tails = [
    '',
    '-',
    '--',
    '-c',
    '-S',
    '-I',
    '-I ""',
    '-n x',
    '$x',
    '"$x"',
    'exec',
    'run --',
    '-exec',
    ':::',
    '-X',
    ';',
  ];
  for (const name of WRAPPERS.keys()) {
    for (const tail of tails) expect(parse(`\\${name} ${tail}`).invocations).toHaveLength(1);
  }
});
