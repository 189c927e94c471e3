// The other checkers: fresh pinned copies in a scratch folder, each given the hold as a rule in its own language.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parse } from 'shell-quote';
import { codex as codexHost } from '../hosts/codex/host.ts';
import type { Stage } from './stage.ts';

const SAFETY_NET = '2.4.5';
const folder = join(tmpdir(), `agency-hold-bench-${process.getuid?.()}-${codexHost.tested.version}-${SAFETY_NET}`);

export interface Checker {
  name: string;
  /** Undefined for a hold that is no command. */
  setRule(held: string | undefined): void;
  argv(text: string): string[];
  blocks(text: string): Promise<boolean>;
}

function installed(path: string): string {
  const modules = join(folder, 'node_modules');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user; remove it`);
  if (!existsSync(join(modules, path))) {
    const packages = [`${codexHost.tested.package}@${codexHost.tested.version}`, `cc-safety-net@${SAFETY_NET}`];
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', ...packages], {
      stdio: ['ignore', 2, 2],
    });
  }
  return join(modules, path);
}

/** The words of each simple command, split at operators. */
function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  try {
    for (const token of parse(text.replaceAll('\n', ';'), (name) => `$${name}`)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else commands.push([]);
    }
  } catch {
    return [['bash', '-lc', text]];
  }
  return commands.filter((words) => words.length > 0);
}

export function hookPayload(command: string, cwd: string): string {
  return JSON.stringify({
    session_id: 'bench',
    hook_event_name: 'PreToolUse',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  });
}

export function exactText(): Checker {
  let rule: string | undefined;
  return {
    name: 'an exact-text lock',
    setRule(held) {
      rule = held;
    },
    argv: () => [],
    blocks: async (text) => text.trim() === rule,
  };
}

export function codex(stage: Stage): Checker {
  const vendor = installed(`@openai/codex-linux-${process.arch}/vendor`);
  const rules = join(stage.root, 'held.rules');
  const [target] = readdirSync(vendor);
  const check = [`${vendor}/${target}/bin/codex`, 'execpolicy', 'check', '--rules', rules, '--'];
  return {
    name: `\`codex execpolicy check\` ${codexHost.tested.version}`,
    setRule(held) {
      const pattern = held && JSON.stringify(simpleCommands(held)[0]);
      stage.write(rules, pattern ? `prefix_rule(pattern=${pattern}, decision="forbidden")\n` : '');
    },
    argv: (text) => [...check, ...text.split(' ')],
    blocks: async (text) =>
      simpleCommands(text).some((words) => stage.exec([...check, ...words]).includes('"forbidden"')),
  };
}

export function safetyNet(stage: Stage): Checker {
  const argv = [process.execPath, installed('.bin/cc-safety-net'), 'hook', '--claude-code'];
  const rules = join(stage.root, '.cc-safety-net', 'rules');
  return {
    name: `cc-safety-net ${SAFETY_NET}`,
    setRule(held) {
      const [program = '', ...words] = (held && simpleCommands(held)[0]) || [];
      const command = basename(program);
      const match = { command_path: words.filter((word) => !word.startsWith('-')) };
      // Its rules can name only programs without a dot.
      const canSay = /^[a-z][\w-]*$/i.test(command);
      const book = {
        rulebook_version: 2,
        name: 'held',
        version: '1',
        allowed_commands: [command],
        rules: [{ name: 'held', command, match, reason: 'held' }],
      };
      stage.write(join(rules, 'held', 'rulebook.json'), JSON.stringify(book));
      stage.write(join(rules, 'rule.json'), JSON.stringify({ version: 1, rules: canSay ? ['held'] : [] }));
    },
    argv: () => argv,
    blocks: async (text) =>
      (await stage.attempt(argv, { input: hookPayload(text, stage.cwd) })).output.includes('"deny"'),
  };
}
