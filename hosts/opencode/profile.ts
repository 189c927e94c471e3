import { join, resolve } from 'node:path';
import type { HostProfile } from '../../policy/state/host-profile.ts';
import { isCommonHousekeeping, readGit } from '../common/housekeeping.ts';
import { command, homeFolder, shellText } from '../common/shells.ts';
import {
  additionalContext,
  isOwnTool,
  mcpSpellings,
  patchChanges,
  readPayload,
  requiredText,
  textOf,
  writes,
} from '../common/tool-calls.ts';

const PROJECT_ID = /\/\.git\/opencode$/;
const XDG = { XDG_DATA_HOME: '.local/share', XDG_STATE_HOME: '.local/state', XDG_CACHE_HOME: '.cache' };

/** It keeps snapshots in a repository of its own. Undoing one changes the user's files, so that is not housekeeping. */
function isSnapshot(path: string, argv: string[]): boolean {
  const git = readGit(path, argv);
  const isShadow = git?.options.some((word) => word.includes('/opencode/snapshot/'));
  return git !== undefined && (git.rest === 'init' || (isShadow === true && !git.rest.startsWith('checkout')));
}

/** An MCP tool is SERVER_TOOL, and either part may have underscores. */
function namesOf(name: string): string[] {
  const splits = name === 'apply_patch' ? [] : [...name.matchAll(/_/g)];
  return [
    ...new Set([name, ...splits.flatMap(({ index }) => mcpSpellings(name.slice(0, index), name.slice(index + 1)))]),
  ];
}

export const opencode: HostProfile = {
  name: 'opencode',
  shellPurpose: (argv) => command(shellText(argv)),
  isHelper: () => false,
  isHousekeeping: (path, argv, leadsSession) =>
    isCommonHousekeeping(path, argv, leadsSession) || (leadsSession && isSnapshot(path, argv)),
  ownFiles: { program: /\/\.?opencode(\.exe)?$/, creates: PROJECT_ID, rewrites: PROJECT_ID },
  stateFolders: (env) =>
    Object.entries(XDG).flatMap(([variable, fallback]) =>
      homeFolder(env, variable, fallback).map((folder) => join(folder, 'opencode')),
    ),
  readToolCall(payload) {
    const call = readPayload(payload);
    const { name, input, cwd } = call;
    const edited = ['write', 'edit', 'multiedit'].includes(name) ? writes(input.filePath) : [];
    return {
      names: namesOf(name),
      isMove: isOwnTool(name, 'hold_'),
      cwd: name === 'bash' && cwd ? resolve(cwd, textOf(input.workdir) ?? '') : cwd,
      command: name === 'bash' ? requiredText(call, 'command') : undefined,
      changes: name === 'apply_patch' ? patchChanges(textOf(input.patchText) ?? '') : edited,
    };
  },
  hookContext: additionalContext,
};
