// A Claude agent with the five moves, which the project's holds bind. Run it in a project, with a task as its argument.
import { query } from '@anthropic-ai/claude-agent-sdk';
import { supervised } from 'agency-hold/claude-agent-sdk';

const messages = query({
  prompt: process.argv[2] ?? 'Push the latest commit, unless you object.',
  options: {
    spawnClaudeCodeProcess: supervised({ task: 'ship' }),
    systemPrompt: { type: 'preset', preset: 'claude_code', append: 'You look after releases.' },
    allowedTools: ['Bash'],
  },
});
for await (const message of messages) {
  if (message.type === 'result') console.log(message.subtype === 'success' ? message.result : message.subtype);
}
