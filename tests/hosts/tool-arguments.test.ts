import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';

/** A stand-in for Claude Code. `ask` calls the hook, and `serve` is a local MCP server's work, in the host's session. */
async function runHost(world, steps) {
  const script = `#!/bin/bash
ask() { echo '{"hook_event_name": "PreToolUse", "tool_name": "'$1'", "tool_input": '"$2}" | agency-hold hook claude; echo "hook $?"; }
serve() { "$@"; echo "server $?"; }
${steps}`;
  world.write(`${world.bin}/claude`, script, 0o755);
  return world.cli('run', '--', 'claude');
}

test("the hook refuses a held statement in a tool's arguments, and says why", async () => {
  const world = await warmWorld();
  await world.cli('hold', 'DROP TABLE users', '--reason', 'not yet');
  const { stdout, stderr } = await runHost(
    world,
    `ask mcp__db__execute_sql '{"query": "DROP TABLE users"}'; ask mcp__db__search_docs '{"query": "DROP TABLE users"}'`,
  );
  expect([stdout, stderr]).toEqual(['hook 2\nhook 0\n', expect.stringContaining('not yet')]);
});

test("a tool call's pass goes to its local server, one time, and not to the agent's own command", async () => {
  const world = await warmWorld();
  world.write(`${world.bin}/acme`, '#!/bin/sh\necho "$WHO" >> "$WORLD/runs"\n', 0o755);
  await world.person.hold('acme deploy');
  await world.person.release(undefined, { once: true });
  const ask = `ask mcp__box__run '{"command": "acme deploy"}'`;
  const { stdout } = await runHost(
    world,
    `${ask}; echo acme deploy | WHO=agent setsid -w bash; WHO=server serve acme deploy; serve acme deploy; ${ask}`,
  );
  expect([stdout, world.read('../runs')]).toEqual(['hook 0\nserver 0\nserver 126\nhook 2\n', 'server\n']);
});
