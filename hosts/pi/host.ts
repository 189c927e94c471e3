import { fileURLToPath } from 'node:url';
import { lastOption } from '../arguments.ts';
import { homeFolder } from '../common/shells.ts';
import { isOwnTool, requiredText, textOf, writes } from '../common/tool-calls.ts';
import type { Habits, Host } from '../host.ts';

/** Before 1.11, Pi drops the @ with which people mention a file, and makes these spaces plain. */
const LITERAL_SINCE = '1.11.0';
const ODD_SPACES = /[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g;

/** The file that Pi takes a path to mean. Where its version is unknown, that is either of two. */
function filesMeant(path: string, version: string | undefined): string[] {
  const tidied = path.replace(ODD_SPACES, ' ').replace(/^@/, '');
  const isOlder = version !== undefined && version.localeCompare(LITERAL_SINCE, 'en', { numeric: true }) < 0;
  const spellings = version === undefined ? [...new Set([path, tidied])] : [isOlder ? tidied : path];
  return spellings.map((each) => (each.startsWith('file://') ? fileURLToPath(each) : each));
}

const habits: Habits = {
  stateFolders: (env) => [
    ...homeFolder(env, 'PI_CODING_AGENT_DIR', '.pi'),
    ...homeFolder(env, 'PI_CODING_AGENT_SESSION_DIR', '.pi'),
  ],
  readTool(call) {
    const path = call.name === 'write' || call.name === 'edit' ? textOf(call.input.path) : undefined;
    return {
      isMove: isOwnTool(call.name, 'hold_'),
      command: call.name === 'bash' ? requiredText(call, 'command') : undefined,
      changes: path === undefined ? [] : filesMeant(path, textOf(call.all.host_version)).flatMap(writes),
    };
  },
};

export const pi: Host = {
  name: 'pi',
  tested: { package: '@earendil-works/pi-coding-agent', version: '1.10.0' },
  files: /\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/,
  packages: /^@[\w-]+\/pi-coding-agent$/,
  needs: 'use Node 22.19 or later',
  syntax: {
    style: 'words',
    valued: `--provider --model --api-key --system-prompt --append-system-prompt --mode --session --session-id --fork
      --session-dir --agent-dir --name -n --models --tools -t --exclude-tools -xt --thinking --extension -e --skill
      --prompt-template --theme --use-theme --export --tui-mode`,
  },
  errands: 'install remove uninstall update list config auth mcp',
  exits: ['-v', '--list-models', '--export'],
  waysOut: {},
  habits,
  continues(read) {
    const id = lastOption(read, '--session', '--session-id', '--fork')?.value;
    // A session's file is named TIME_ID.jsonl.
    if (id) return { id: /([^_/]+)\.jsonl$/.exec(id)?.[1] ?? id };
    return lastOption(read, '--continue', '-c') && 'latest';
  },
  load: () => import('./launch.ts'),
};
