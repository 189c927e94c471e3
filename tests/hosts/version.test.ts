import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hostVersion } from '../../hosts/version.ts';

test.each([
  ['claude', '@anthropic-ai/claude-code-linux-x64', '7.0.0'],
  ['claude', '@anthropic-ai/claude-code-darwin-arm64', '7.0.0'],
  ['claude', '@anthropic-ai/claude-agent-sdk-linux-x64', undefined],
  ['codex', '@openai/codex', '7.0.0'],
  ['opencode', 'opencode-linux-x64-baseline', '7.0.0'],
  ['opencode', '@opencode/cli-linux-x64', '7.0.0'],
])('the version of a %s in %s 7.0.0 is %s', async (host, name, expected) => {
  const cwd = fs.mkdtempSync(join(tmpdir(), 'ah-version-'));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
  const folder = join(cwd, 'node_modules', name);
  const path = join(folder, host);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), JSON.stringify({ name, version: '7.0.0' }));
  fs.writeFileSync(path, '');
  expect(await hostVersion(host, { argv: [path], path, cwd, env: { HOME: cwd } })).toBe(expected);
});
