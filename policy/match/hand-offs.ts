// Programs that ask something outside the instance to do work, which no gate can then see or stop.
import { basename } from 'node:path';
import { OPENS_IN_TERMINAL, RUNS_SHELL_TEXT } from '../../parser/wrappers/macos.ts';
import { isTmuxHandOff } from '../../parser/wrappers/tmux.ts';

/** Programs, with the words of which a call needs one in order to hand work over. */
const TABLE: [programs: string, needed?: Pick<RegExp, 'test'>][] = [
  ['ssh autossh mosh rsh at batch systemd-run run0 sbatch srun qsub'],
  [
    'docker podman nerdctl docker-compose podman-compose lxc incus',
    /^(run|exec|start|restart|up|build|buildx|service|stack)$/,
  ],
  ['kubectl oc', /^(exec|run|apply|create|debug|rollout|scale)$/],
  ['tmux', { test: isTmuxHandOff }],
  ['screen', /^-\w*[Xdm]/],
  ['crontab', /^(-|[^-].*)$/],
  ['systemctl', /^(start|restart|reload|--now)$/],
  ['machinectl', /^shell$/],
  ['vagrant', /^(ssh|up|provision)$/],
  ['multipass', /^(exec|launch|start)$/],
  ['parallel', /^(-S|--sshlogin)/],
  ['osascript', { test: (word) => RUNS_SHELL_TEXT.test(word) || /\bkeystroke\b/.test(word) }],
  ['open', OPENS_IN_TERMINAL],
  ['launchctl', /^(submit|bootstrap|load|start|kickstart)$/],
  ['pm2', /^(start|restart|reload)$/],
];
const SERVICES = new Map(TABLE.flatMap(([programs, needed]) => programs.split(' ').map((name) => [name, needed])));

export const HAND_OFF_PROGRAMS = [...SERVICES.keys()];

export function isHandOffProgram(name: string): boolean {
  return SERVICES.has(name);
}

/** Whether what this command began may go on after the command itself is killed. */
export function isHandOff(argv: readonly string[]): boolean {
  const [program = '', ...args] = argv;
  const name = basename(program);
  if (!SERVICES.has(name) || /^(-[Vlh]|--version|--help)$/.test(args.join(' '))) return false;
  const needed = SERVICES.get(name);
  return needed === undefined || args.some((arg) => needed.test(arg));
}

const ALWAYS_DETACHED =
  /^(at|batch|systemd-run|sbatch|qsub|tmux|screen|crontab|systemctl|launchctl|open|pm2|kubectl|oc)$/;
const DETACHING = /^(-[it]*d[it]*|--detach(=true)?|start|restart)$|\b(nohup|setsid|tmux|screen)\b|&\s*$/;

/** Whether what this command began may go on after the command has ended by itself. */
export function isDetachedHandOff(argv: readonly string[]): boolean {
  const [program] = argv;
  if (program === undefined || !isHandOff(argv)) return false;
  const name = basename(program);
  const detaches = (arg: string): boolean => DETACHING.test(arg) || (name === 'ssh' && /^-\w*f\w*$/.test(arg));
  return ALWAYS_DETACHED.test(name) || argv.some(detaches);
}
