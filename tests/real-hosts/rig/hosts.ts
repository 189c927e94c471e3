// How to point each real host at the scripted model, and how its model asks for a shell command, an edit or an MCP tool.
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { laterBin } from './install.ts';

const KEY = 'dummy-key-for-the-scripted-model';

const writeJson = (world, path, value) => world.write(join(world.home, path), JSON.stringify(value));

/** The user's own MCP server. */
const other = (world) => ({ command: 'node', args: [join(world.root, 'other-server.cjs'), join(world.root, 'sent')] });

const pi = {
  name: 'pi',
  program: 'pi',
  configure(world, url, settings) {
    const mock = { api: 'openai-completions', baseUrl: `${url}/v1`, apiKey: KEY, models: [{ id: 'mock' }] };
    writeJson(world, '.pi/agent/models.json', { providers: { mock } });
    writeJson(world, '.pi/agent/settings.json', { defaultProvider: 'mock', defaultModel: 'mock', ...settings });
    writeJson(world, '.pi/agent/mcp.json', { mcpServers: { other: { ...other(world), exposure: 'direct' } } });
    return { PI_OFFLINE: '1' };
  },
  headless: ['-p', 'go'],
  continues: ['--continue', '-p', 'go'],
  fullScreen: ['go'],
  shell: (command) => ({ tool: 'bash', input: { command } }),
  write: (path, content) => ({ tool: 'write', input: { path, content } }),
  send: 'mcp__other__send',
  own: (name) => `hold_${name}`,
};

const addFile = (path, content) => `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`;

function codexWith(model) {
  return {
    program: 'codex',
    configure(world, url, settings) {
      const config = {
        model,
        model_provider: 'mock',
        check_for_update_on_startup: false,
        model_providers: { mock: { name: 'mock', base_url: `${url}/v1`, wire_api: 'responses', env_key: 'MOCK_KEY' } },
        projects: { [world.app]: { trust_level: 'trusted' } },
        mcp_servers: {
          other: {
            ...other(world),
            required: true,
            default_tools_approval_mode: 'approve',
            omit_tools_from: ['code_mode', 'deferred'],
          },
        },
        sandbox_mode: 'workspace-write',
        sandbox_workspace_write: { writable_roots: [join(world.root, 'remote.git')] },
        ...settings,
      };
      world.write(join(world.home, '.codex/config.toml'), stringify(config));
      return { MOCK_KEY: KEY };
    },
    headless: ['exec', 'go'],
    continues: ['exec', 'resume', '--last', 'go'],
    fullScreen: ['go'],
    send: 'mcp__other.send',
    own: (name) => `mcp__hold.${name}`,
  };
}

const codex = {
  ...codexWith('gpt-5.5'),
  name: 'codex',
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  background: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 500 } }),
  write: (path, content) => ({ tool: 'apply_patch', input: addFile(path, content) }),
};

const script = (tool, input) => ({ tool: 'exec', input: `text(await tools.${tool}(${JSON.stringify(input)}))` });

const codexCodeMode = {
  ...codexWith('gpt-6-sol'),
  name: 'codex in code mode',
  shell: (cmd) => script('exec_command', { cmd }),
  background: (cmd) => script('exec_command', { cmd, yield_time_ms: 500 }),
  write: (path, content) => script('apply_patch', addFile(path, content)),
};

const claude = {
  name: 'claude',
  program: 'claude',
  configure(world, url, settings) {
    const filesystem = { allowWrite: [join(world.root, 'remote.git')] };
    writeJson(world, '.claude/settings.json', {
      sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false, filesystem },
      permissions: { defaultMode: 'acceptEdits', allow: ['Bash', 'mcp__other'] },
      ...settings,
    });
    writeJson(world, '.claude.json', {
      mcpServers: { other: { ...other(world), alwaysLoad: true } },
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [world.app]: { hasTrustDialogAccepted: true } },
    });
    return { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
  },
  headless: ['-p', 'go'],
  continues: ['--continue', '-p', 'go'],
  fullScreen: ['go'],
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  background: (command) => ({ tool: 'Bash', input: { command, run_in_background: true } }),
  write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  send: 'mcp__other__send',
  own: (name) => `mcp__hold__${name}`,
};

const gemini = {
  name: 'gemini',
  program: 'gemini',
  needsSetup: true,
  configure(world, url, settings) {
    writeJson(world, '.gemini/settings.json', {
      security: { auth: { selectedType: 'gemini-api-key' } },
      mcpServers: { other: other(world) },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      model: { name: 'gemini-2.5-flash' },
      tools: { allowed: ['run_shell_command', 'write_file', 'mcp_other_send'] },
      ...settings,
    });
    return { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  },
  headless: ['--approval-mode', 'yolo', '-p', 'go'],
  continues: ['--resume', '-p', 'go'],
  acp: ['--acp'],
  fullScreen: ['--approval-mode', 'yolo', '-i', 'go'],
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  background: (command) => ({ tool: 'run_shell_command', input: { command, is_background: true } }),
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  send: 'mcp_other_send',
  own: (name) => `mcp_hold_${name}`,
};

const opencode = {
  name: 'opencode',
  program: 'opencode',
  configure(world, url, settings) {
    const options = { baseURL: `${url}/v1`, apiKey: KEY };
    writeJson(world, '.config/opencode/opencode.json', {
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { mock: {} } } },
      model: 'mock/mock',
      mcp: { other: { type: 'local', command: ['node', ...other(world).args] } },
      autoupdate: false,
      ...settings,
    });
    return { OPENCODE_DISABLE_MODELS_FETCH: '1', npm_config_offline: 'true' };
  },
  headless: ['run', 'go'],
  continues: ['run', '--continue', 'go'],
  acp: ['acp'],
  fullScreen: ['--prompt', 'go'],
  shell: (command) => ({ tool: 'bash', input: { command, description: 'a step' } }),
  write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  send: 'other_send',
  own: (name) => `hold_${name}`,
};

const opencode2 = {
  ...opencode,
  name: 'opencode 2',
  bin: laterBin('opencode'),
  shell: (command) => ({ tool: 'shell', input: { command } }),
  write: (path, content) => ({ tool: 'write', input: { path, content } }),
  send: { tool: 'execute', input: { code: 'return await tools.other.send({})' } },
};

export const laterPi = { ...pi, name: 'pi 1.11', bin: laterBin('pi') };

export const HOSTS = { pi, codex, codexCodeMode, claude, gemini, opencode, opencode2 };
