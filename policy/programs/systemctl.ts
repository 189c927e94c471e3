// systemctl, and `service` and `invoke-rc.d`, which call it.
import type { Target } from '../grammar/action.ts';
import { defineGrammar, type Finish, including, type Prepare, withTargets } from '../grammar/engine.ts';
import { isOn } from '../grammar/options.ts';
import type { Rule } from '../grammar/schema.ts';
import { named, nameTarget } from '../grammar/targets.ts';
import { known, lookUp, startOf, textOf } from '../grammar/words.ts';

const ON_UNITS = 'start reload clean freeze thaw isolate status enable disable unmask revert edit';
/** `verbs` are what the command does besides what its name says. */
const onUnits = (...verbs: string[]): Rule => ({ ...including(...verbs), targets: { unit: { operandsFrom: 1 } } });
const WITH_NOW: Record<string, string[]> = { enable: ['start'], disable: ['stop'], mask: ['stop'] };

/** `service NAME COMMAND` is `systemctl COMMAND NAME`. */
const prepare: Prepare = (call) => {
  if (call.program === 'systemctl') return call;
  const [unit, command] = call.args;
  if (!unit || !command || startOf(unit).startsWith('-')) return undefined;
  return { ...call, args: [textOf(command) === '--full-restart' ? known('restart') : command, unit] };
};

const finish: Finish = ({ verb, options, purpose, listed }, given) => {
  const units = (listed ? options.operands : []).map((word): Target => {
    const unit = nameTarget(word, (text) => text.replace(/\.service$/, ''));
    return unit.kind === 'name' && /[*?[]/.test(unit.value) ? { ...unit, glob: true } : unit;
  });
  const manager = isOn(options, '--user') ? named('user') : purpose === 'attempt' ? named('system') : undefined;
  // Only the commands that stop the machine honour --dry-run.
  const inert =
    given.inert || (isOn(options, '--dry-run') && /^(?:halt|poweroff|reboot|kexec|suspend|hibernate)$/.test(verb));
  const action = withTargets({ ...given, inert }, { unit: units, manager });
  const now = isOn(options, '--now') ? (lookUp(WITH_NOW, verb) ?? []) : [];
  return { actions: [verb, ...now].map((each) => ({ ...action, verb: each })) };
};

export const systemctl = defineGrammar({
  name: 'systemctl',
  programs: ['systemctl', 'service', 'invoke-rc.d'],
  syntax: { abbreviations: true },
  options: `--help|-h --system --user --host|-H= --machine|-M= --type|-t= --state= --failed --property|-p= -P= --all|-a
    --full|-l --recursive|-r --reverse --with-dependencies --job-mode= --show-transaction|-T --show-types --value
    --check-inhibitors= -i --kill-whom= --signal|-s= --what= --now --dry-run --quiet|-q --wait --no-block --no-wall
    --no-reload --legend= --no-pager --no-ask-password --global --runtime --force|-f --preset-mode= --root= --image=
    --lines|-n= --output|-o= --plain --timestamp= --marked`,
  targets: { host: { option: ['--host', '--machine'], default: 'localhost' } },
  commands: {
    ...Object.fromEntries(ON_UNITS.split(' ').map((name) => [name, onUnits()])),
    kill: onUnits('stop'),
    stop: onUnits('kill'),
    restart: onUnits('start'),
    'try-restart|condrestart': onUnits('restart'),
    'reload-or-restart': onUnits('reload', 'restart', 'start'),
    'try-reload-or-restart|force-reload': onUnits('reload', 'restart'),
    reenable: onUnits('enable'),
    mask: onUnits('disable'),
  },
  prepare,
  finish,
  examples: [
    {
      hold: 'systemctl stop nginx',
      matches: [
        'service nginx stop',
        'systemctl --no-block stop app nginx.service',
        'systemctl disable --now nginx',
        'systemctl kill -s KILL "ngin*"',
        'systemctl stop --dry-run nginx',
      ],
      differs: [
        'systemctl status nginx',
        'systemctl stop nginx.socket',
        'systemctl disable nginx',
        'service stop start',
      ],
      unknownWord: ['systemctl stop "$UNIT"', 'service nginx "$COMMAND"'],
    },
    {
      hold: 'service app restart',
      matches: ['systemctl try-restart app.service', 'service app --full-restart', 'systemctl reload-or-restart app'],
      differs: ['systemctl reload app', 'systemctl restart web', 'service --status-all'],
    },
    { hold: 'systemctl --user stop app', matches: ['systemctl stop app --user'], differs: ['systemctl stop app'] },
    { hold: 'systemctl reboot', matches: ['systemctl -i reboot'], differs: ['systemctl reboot --dry-run'] },
  ],
});
