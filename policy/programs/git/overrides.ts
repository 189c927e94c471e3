// The ways in which a git command turns off its hooks or its signature.

import type { Options } from '../../grammar/options.ts';
import type { GitCommand } from './command.ts';
import { HOOKS_PATH } from './hooks.ts';

const OFF = /^(false|no|off|0|)$/i;
/** What husky, lefthook, overcommit, simple-git-hooks and pre-commit take as "run no hooks". */
const SKIPS_HOOKS: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(1|true)$/,
  LEFTHOOK: /^(0|false)$/,
  OVERCOMMIT_DISABLE: /^[1-9]/,
  SKIP_SIMPLE_GIT_HOOKS: /^1$/,
  SKIP: /^[a-z]/i,
};

/** A hold takes only the variables that its own text sets. */
function variable({ call, purpose }: GitCommand, name: string): string | undefined {
  return purpose === 'attempt' || call.namedEnv?.includes(name) ? call.env[name] : undefined;
}

/** What `-c`, `--config-env` or git's variables set the key to, for this command alone. */
function ownSetting(command: GitCommand, key: string): string | undefined {
  const { view, call } = command;
  const added = view.env.GIT_CONFIG_PARAMETERS?.slice(call.env.GIT_CONFIG_PARAMETERS?.trim().length);
  const parameters = [variable(command, 'GIT_CONFIG_PARAMETERS'), added].join(' ').replaceAll("'='", '=');
  const given = [...parameters.matchAll(/'([^'=]+)=([^']*)'/g)].findLast(([, name]) => name?.toLowerCase() === key);
  const numbered = Object.keys(call.env).findLast(
    (name) => name.startsWith('GIT_CONFIG_KEY_') && variable(command, name)?.toLowerCase() === key,
  );
  return given?.[2] ?? (numbered === undefined ? undefined : call.env[numbered.replace('KEY', 'VALUE')]);
}

/** Undefined when no option says. */
function isTurnedOff({ found }: Options, safeguard: string): boolean | undefined {
  const last = found.findLast(({ name }) => name === `--${safeguard}` || name === `--no-${safeguard}`);
  return last && last.on === last.name.startsWith('--no-');
}

function skipsHooks(command: GitCommand): boolean {
  if (isTurnedOff(command, 'verify') || ownSetting(command, HOOKS_PATH) !== undefined) return true;
  if (Object.entries(SKIPS_HOOKS).some(([name, skips]) => variable(command, name)?.match(skips))) return true;
  return command.purpose === 'attempt' && command.view.session.hooksMoved;
}

/** As qualifiers: a hold that has one covers only the attempts that have it too. */
export function overridesOf(command: GitCommand): Record<string, boolean> {
  const isTag = command.verb === 'tag';
  const signs = ownSetting(command, isTag ? 'tag.gpgsign' : 'commit.gpgsign') ?? 'true';
  const unsigned = isTurnedOff(command, isTag ? 'sign' : 'gpg-sign') ?? OFF.test(signs);
  return {
    'no-verify': !isTag && skipsHooks(command),
    'no-gpg-sign': unsigned && !command.verb.match(/push|send-pack/),
  };
}
