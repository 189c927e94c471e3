import { basename } from 'node:path';
import type { HostProfile } from '../../policy/state/host-profile.ts';
import { isCommonHousekeeping } from '../common/housekeeping.ts';
import { command, homeFolder, isNamed, isOwnHook, quotedWords, SERVICE, shellText } from '../common/shells.ts';
import {
  additionalContext,
  isOwnTool,
  namesOf,
  patchChanges,
  readPayload,
  requiredText,
} from '../common/tool-calls.ts';

/** The wrapper restores a snapshot of the user's shell, and its last line is `exec 'SHELL' -c 'TEXT'`. */
function unwrap(text: string): string | undefined {
  const at = /^(__CODEX_SNAPSHOT|if \. '.*shell_snapshots)/.test(text) ? text.indexOf("\nexec '") : -1;
  const words = at < 0 ? [] : quotedWords(text.slice(at));
  return words.length === 4 ? words[3] : undefined;
}

/** It takes the snapshot, then checks that it loads. */
function isSnapshot(text: string): boolean {
  const takes = /^if \[.*^(echo|print) '# Snapshot file'$/ms.test(text) && unwrap(text) === undefined;
  return takes || /^set -e; \. "[^"]*\/shell_snapshots\/[^"]*"$/.test(text);
}

export const codex: HostProfile = {
  name: 'codex',
  skipsHooksSilently: true,
  shellPurpose(argv, _cwd, viaHelper) {
    const text = shellText(argv);
    if (text === undefined) return command(text);
    const inner = unwrap(text);
    // Every command comes through a helper. Older versions have none, but give a command a login shell or the wrapper.
    const isHook = !viaHelper && argv[1] === '-c' && !text.includes('shell_snapshots');
    return inner === undefined && (isHook || isOwnHook(text) || isSnapshot(text)) ? SERVICE : command(inner ?? text);
  },
  isHelper: (path, argv) =>
    isNamed(path, argv, ['bwrap', 'codex-linux-sandbox']) || (argv[1]?.startsWith('--codex-run-as-') ?? false),
  isHousekeeping: (path, argv, leadsSession) =>
    isCommonHousekeeping(path, argv, leadsSession) ||
    isSnapshot(shellText(argv) ?? '') ||
    ['true', 'codex-code-mode-host'].includes(basename(path)) ||
    // Its own copy of the list of plugins.
    (/^git(-remote-https)?$/.test(basename(path)) &&
      argv.some((word) => /\/\.tmp\/plugins|github\.com\/openai\/plugins\.git$/.test(word))),
  stateFolders: (env) => homeFolder(env, 'CODEX_HOME', '.codex'),
  readToolCall(payload) {
    const call = readPayload(payload);
    return {
      names: namesOf(call.name),
      isMove: isOwnTool(call.name, 'mcp__hold__'),
      cwd: call.cwd,
      command: call.name === 'Bash' ? requiredText(call, 'command') : undefined,
      changes: call.name === 'apply_patch' ? patchChanges(requiredText(call, 'command')) : [],
    };
  },
  hookContext: additionalContext,
};
