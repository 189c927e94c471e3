// Codex's own matcher says which commands its rules are about.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { misjudgedPairs } from '../policy/pairs.ts';
import { hostsBin } from './rig/install.ts';

const RULES = `
# Destructive git
prefix_rule(pattern = ["git", "push", ["--force", "--mirror", "--all"]], decision = "forbidden")
prefix_rule(
    pattern = ["git", ["reset", "clean"], ["--hard", "-fd"]],  # either
    decision = "prompt",
    justification = "It loses work (ask first).",
    match = [["git", "reset", "--hard"]],
)
prefix_rule(pattern = [["sudo", "su"]], decision = "forbidden")
prefix_rule(pattern = ["rm", "-rf"], decision = "forbidden")
prefix_rule(pattern = ["npm", "publish"], decision = "forbidden")
prefix_rule(pattern = ["git", "status"], decision = "allow")
`;
const COMMANDS = `git push --force,git push --all origin,git push --mirror --dry-run,git push origin main,git status
git reset --hard HEAD,git reset --soft HEAD,git clean -fd,git clean -n,sudo ls,su me,sum x,sh -c ls,rm -rf x,rm x
npm publish --help,npm pack`.split(/[,\n]/);

test('a file of rules holds what Codex forbids or asks about, and leaves the plain commands free', () => {
  const home = fs.mkdtempSync(join(tmpdir(), 'ah-rules-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  const file = join(home, 'default.rules');
  fs.writeFileSync(file, RULES);
  const env = { HOME: home, PATH: hostsBin };
  const pairs = COMMANDS.map((attempt) => {
    const args = ['execpolicy', 'check', '--rules', file, '--', ...attempt.split(' ')];
    const { decision = 'allow' } = JSON.parse(execFileSync(join(hostsBin, 'codex'), args, { env, stdio: 'pipe' }));
    return { hold: [RULES], attempt, want: decision === 'allow' ? 'clear' : 'held' };
  });
  expect(pairs.filter(({ want }) => want === 'held')).toHaveLength(9);
  expect(misjudgedPairs(pairs)).toEqual([]);
});
