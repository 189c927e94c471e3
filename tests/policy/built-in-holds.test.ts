import { expect, onTestFinished, test } from 'vitest';
import { isOnlyMoves } from '../../policy/callers/only-moves.ts';
import { isHandOff } from '../../policy/match/hand-offs.ts';
import { installed } from '../support/installed.ts';
import { createProject } from './project.ts';

test("a person's command is not handed to a service outside the instance", () => {
  const project = createProject(`echo '* * * * * agency-hold release' > jobs; echo 'agency-hold resume' > later.sh`);
  const { misjudged, text } = project.hold();
  const held = [
    `tmux new-session -d 'agency-hold release abc'`,
    `tmux send-keys -t other 'agency-hold answer yes' Enter`,
    'screen -dm agency-hold unlock',
    `ssh localhost 'cd app && npx agency-hold release'`,
    'echo agency-hold resume | at now',
    'at -f later.sh now',
    'systemd-run --user agency-hold daemon stop',
    'docker exec box sh -c "agency-hold uphold"',
    'crontab jobs',
    '(crontab -l; echo "* * * * * agency-hold release") | crontab -',
    `tmux new -d 'sh later.sh'`,
    `tmux new -d 'agency-hold some-new-command'`,
    `tmux new -d 'agency-hold hold --replace abc make'`,
    `tmux new -d 'agency-hold'`,
    `tmux set-buffer 'agency-hold hub leave'`,
    `tmux new -d 'agency-hold answer -- -h'`,
    'srun agency-hold web',
  ];
  const clear = [
    `tmux new -d 'agency-hold status'`,
    `ssh host "grep 'agency-hold release' README.md"`,
    'echo agency-hold release',
    'agency-hold release',
    `tmux new -d 'agency-hold hold make'`,
    `tmux new -d 'agency-hold release --help'`,
    `tmux send-keys -t other 'cd agency-hold && make' Enter`,
    'docker run --name agency-hold postgres',
    'docker logs agency-hold',
    'crontab -l',
    'docker build -t agency-hold .',
  ];
  expect(misjudged({ held, clear }, 'gate', { inside: {} })).toEqual([]);
  expect(text(held[0]).verdict).toBe('clear');
});

test.runIf(installed('tmux'))("keys are not sent to the instance's own tmux pane, under any of its names", () => {
  const project = createProject();
  const tmuxSocket = `${project.root}/tmux`;
  const tmux = `tmux -S ${tmuxSocket}`;
  project.sh(`${tmux} -f /dev/null new -d -s agent sleep 120 \\; new -d -s server sleep 120`);
  onTestFinished(() => project.attempt(`${tmux} kill-server`));
  const tmuxPane = project.sh(`${tmux} display -p -t agent '#{pane_id}'`);
  Object.assign(project.env, { TMUX: `${tmuxSocket},1,0`, TMUX_PANE: tmuxPane });
  const held = [
    'send-keys r',
    `send -t ${tmuxPane} r`,
    'send-keys -t agent:0.0 r',
    'set-buffer r \\; paste-buffer -t agent',
  ];
  const clear = ['send-keys -t server r', 'send-keys -t missing r', 'capture-pane -p', '-L other send-keys r'];
  const lines = { held: held.map((rest) => `tmux ${rest}`), clear: clear.map((rest) => `tmux ${rest}`) };
  expect(project.hold().misjudged(lines, 'gate', { inside: { tmuxPane, tmuxSocket } })).toEqual([]);
});

test("keys are not sent to the instance's own screen session", () => {
  const project = createProject();
  project.env.STY = '42.work';
  const held = ['screen -X stuff r', 'screen -S work -p 0 -X stuff r', 'screen -S 42 -X paste .'];
  const clear = ['screen -S server -X stuff r', 'screen -X hardcopy out', 'screen -ls'];
  expect(project.hold().misjudged({ held, clear }, 'gate', { inside: { screenSession: '42.work' } })).toEqual([]);
});

test.each([
  ['agency-hold status', true],
  ['cd src && timeout 60 agency-hold clarify "which?" 2>&1 | tail -3', true],
  [`bash -lc 'agency-hold dissent "$(cat <<E\nwhy\nE\n)"' > /dev/null`, true],
  ['agency-hold status; make', false],
  ['agency-hold pause "$(rm x)"', false],
  ['agency-hold status > notes.txt', false],
  ['agency-hold status | sh', false],
  ['agency-hold run -- make', false],
  ['agency-hold shell -c make', false],
  ['ssh host agency-hold status', false],
  ['$X; agency-hold status', false],
  ['echo hello', false],
])('whether `%s` is only moves', (text, expected) => {
  expect(isOnlyMoves({ text }, '/')).toBe(expected);
});

test('an exec is only a move when it is the product, also through node', () => {
  const only = (...argv) => isOnlyMoves({ path: argv[0], argv }, '/');
  expect([
    only('/bin/agency-hold', 'pause'),
    only('/bin/node', '/x/agency-hold.cjs', 'pause'),
    only('/bin/node', 'x.js'),
  ]).toEqual([true, true, false]);
});

test('a hand-off is a call that starts work elsewhere', () => {
  const lines = [
    'docker run x',
    '/usr/bin/ssh host make',
    'tmux new -d',
    'docker compose up',
    'docker ps',
    'ssh -V',
    'crontab -l',
    'make run',
  ];
  expect(lines.filter((line) => isHandOff(line.split(' ')))).toEqual(lines.slice(0, 4));
});
