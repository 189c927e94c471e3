// Programs that ask something outside the instance to do work, which no gate can then see or stop.
import { basename } from 'node:path';

const CONTAINERS = /^(run|exec|start|restart|up|build|buildx|service|stack)$/;
const CLUSTERS = /^(exec|run|apply|create|debug|rollout|scale)$/;

/** With the words of which a call needs one in order to hand work over. */
const SERVICES = new Map<string, RegExp | undefined>([
  ...['ssh', 'autossh', 'mosh', 'rsh', 'at', 'batch', 'systemd-run', 'run0', 'sbatch', 'srun', 'qsub'].map(
    (name): [string, undefined] => [name, undefined],
  ),
  ...['docker', 'podman', 'nerdctl', 'docker-compose', 'podman-compose', 'lxc', 'incus'].map(
    (name): [string, RegExp] => [name, CONTAINERS],
  ),
  ['kubectl', CLUSTERS],
  ['oc', CLUSTERS],
  ['tmux', /^(new|split|send|run|respawn|paste|popup|display-popup|if|pipe)/],
  ['screen', /^-\w*[Xdm]/],
  ['crontab', /^(-|[^-].*)$/],
  ['systemctl', /^(start|restart|reload|--now)$/],
  ['machinectl', /^shell$/],
  ['vagrant', /^(ssh|up|provision)$/],
  ['multipass', /^(exec|launch|start)$/],
  ['parallel', /^(-S|--sshlogin)/],
  ['pm2', /^(start|restart|reload)$/],
]);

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
