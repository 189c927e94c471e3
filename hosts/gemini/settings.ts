// Gemini CLI's settings and variables, read from the places and in the order that it reads them.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { realOrGiven } from '../../platform/files.ts';
import { lastOption } from '../arguments.ts';
import { fieldsOf, type JsonObject } from '../common/tool-calls.ts';
import type { Kit } from '../host.ts';
import { type Env, foldersUpFrom, hostFolder, setting, settingsIn, textIn } from '../settings.ts';

const SYSTEM = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export function geminiFolder(env: Env): string {
  return join(hostFolder(env, 'GEMINI_CLI_HOME', ''), '.gemini');
}

/** The weakest first. Without `cwd`, those that do not depend on the folder. */
export function settingLayers(env: Env, cwd?: string): JsonObject[] {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, 'settings.json');
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json');
  const workspace = cwd === undefined ? [] : [join(cwd, '.gemini/settings.json')];
  return [defaults, join(geminiFolder(env), 'settings.json'), ...workspace, system].map(settingsIn);
}

/** It loads only the nearest file of variables. */
function envFile({ env, cwd, read }: Kit, layers: JsonObject[]): string | undefined {
  const home = dirname(geminiFolder(env));
  const ignoresLocal = setting(layers, 'advanced.ignoreLocalEnv') || lastOption(read, '--ignore-env');
  return [...foldersUpFrom(cwd), home]
    .flatMap((folder) => [
      join(folder, '.gemini/.env'),
      ...(ignoresLocal && folder !== home ? [] : [join(folder, '.env')]),
    ])
    .find(existsSync);
}

/** What turns its container sandbox on, if anything does. The folder counts as trusted, since the person may trust it now. */
export function sandboxSource(kit: Kit, layers: JsonObject[]): string | undefined {
  const file = envFile(kit, layers);
  const text = file && textIn(file);
  const env: Env = { ...(text && parseEnv(text)), ...kit.env };
  const isOn = (value: unknown): boolean => Boolean(value) && value !== '0' && value !== 'false';
  if (env.SANDBOX) return undefined;
  const variable = env.GEMINI_SANDBOX?.trim().toLowerCase();
  if (variable) return isOn(variable) ? `GEMINI_SANDBOX${'GEMINI_SANDBOX' in kit.env ? '' : ` in ${file}`}` : undefined;
  // A flag that got this far turns the sandbox off.
  if (lastOption(kit.read, '--no-sandbox', '--sandbox', '-s')) return undefined;
  const value = setting(layers, 'tools.sandbox');
  return isOn(fieldsOf(value) === value ? setting(layers, 'tools.sandbox.enabled') : value)
    ? 'tools.sandbox'
    : undefined;
}

export function isTrusted({ env, cwd, read }: Kit): boolean {
  const declared = lastOption(read, '--skip-trust') ? 'true' : env.GEMINI_CLI_TRUST_WORKSPACE;
  if (env.GEMINI_RESTRICTED_MODE === 'true' || declared === 'false') return false;
  if (declared === 'true' || setting(settingLayers(env), 'security.folderTrust.enabled') === false) return true;
  const above = foldersUpFrom(realOrGiven(cwd));
  const rules = settingsIn(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(geminiFolder(env), 'trustedFolders.json'));
  const [longest] = Object.entries(rules)
    .filter(([path, level]) => above.includes(realOrGiven(level === 'TRUST_PARENT' ? dirname(path) : path)))
    .sort(([a], [b]) => b.length - a.length);
  return longest !== undefined && longest[1] !== 'DO_NOT_TRUST';
}
