// An editor: the Agent Client Protocol's own client, in front of `agency-hold acp`.
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import { onTestFailed } from 'vitest';

/** It starts the agent in HOME, offers its terminal and files, and allows whatever it is asked. */
export async function openEditor(world, agent, { flags = [], ...options } = {}) {
  const { child, output, done } = world.start(['agency-hold', 'acp', ...flags, '--', ...agent], {
    cwd: world.home,
    keepStdin: true,
    ...options,
  });
  const [updates, asked] = [[], []];
  onTestFailed(() => console.log(output.stderr));
  const bytes = Readable.from(child.stdout).map((text) => Buffer.from(text));
  const { agent: peer } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params))
    .onRequest('session/request_permission', ({ params }) => {
      asked.push('session/request_permission');
      const { optionId } = params.options.find(({ kind }) => kind.startsWith('allow'));
      return { outcome: { outcome: 'selected', optionId } };
    })
    .onRequest('*', ({ method, params }) => {
      asked.push(method);
      return { echo: params };
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(bytes)));
  const request = (method, params) => peer.request(method, params);
  const clientCapabilities = { terminal: true, fs: { readTextFile: true, writeTextFile: true }, _meta: { own: 1 } };
  const greeting = await request('initialize', { protocolVersion: 1, clientCapabilities });

  const sessionNamed = (id) => ({
    id,
    prompt: (text) => request('session/prompt', { sessionId: id, prompt: [{ type: 'text', text }] }),
    cancel: () => peer.notify('session/cancel', { sessionId: id }),
    /** What the person reads in the conversation. */
    text: () =>
      updates
        .filter(({ sessionId, update }) => sessionId === id && update.sessionUpdate === 'agent_message_chunk')
        .map(({ update }) => update.content.text)
        .join(''),
  });
  return {
    child,
    output,
    done,
    asked,
    greeting,
    request,
    /** `how` is `new`, `load`, `resume` or `fork`. */
    async open(cwd = world.app, how = 'new', earlier = undefined) {
      const result = await request(`session/${how}`, { cwd, mcpServers: [], sessionId: earlier?.id });
      return sessionNamed(result?.sessionId ?? earlier.id);
    },
  };
}
