// A small agent that speaks the Agent Client Protocol. A prompt is a JSON list of steps, and it says each one's result.
const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

function talk(input, output, serve) {
  const open = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input }).on('line', async (line) => {
    const { id, method, params, ...reply } = JSON.parse(line);
    if (!method) return open.get(id)(reply);
    const result = await serve(method, params);
    if (id !== undefined) send({ id, result });
  });
  const ask = (method, params) =>
    new Promise((resolve) => send({ id: open.set(open.size, resolve).size - 1, method, params }));
  return { send, ask };
}

const heard = [];
let mcp;
let turn;

async function open({ mcpServers: [{ command, args }], sessionId }, isNew) {
  const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  mcp = talk(server.stdout, server.stdin, () => {});
  await mcp.ask('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'a', version: '1' },
  });
  return isNew ? { sessionId: process.env.SESSION_ID ?? crypto.randomUUID(), _meta: { from: sessionId } } : {};
}

function carryOut({ sh, tool, input, ask, params, exit }, sessionId) {
  if (exit) process.exit(exit);
  if (tool) return mcp.ask('tools/call', { name: tool, arguments: input });
  if (ask) return editor.ask(ask, { sessionId, ...params });
  return new Promise((resolve) =>
    spawn('bash', ['-c', sh], { stdio: ['ignore', 'ignore', 'inherit'] }).on('exit', (code) => resolve({ code })),
  );
}

async function prompt({ sessionId, prompt: [{ text }] }) {
  const own = { isCancelled: false };
  turn = own;
  for (const step of JSON.parse(text)) {
    const content = { type: 'text', text: `${JSON.stringify(await carryOut(step, sessionId))}\n` };
    if (own.isCancelled) return { stopReason: 'cancelled' };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    editor.send({ method: 'session/update', params: { sessionId, update } });
  }
  return { stopReason: 'end_turn' };
}

const editor = talk(process.stdin, process.stdout, (method, params) => {
  heard.push({ method, params });
  if (method === 'initialize') return { protocolVersion: 1, agentCapabilities: { loadSession: true }, _meta: params };
  if (/^session\/(new|fork|load|resume)$/.test(method)) return open(params, /new|fork/.test(method));
  if (method === 'session/prompt') return prompt(params);
  if (method === 'session/cancel') turn.isCancelled = true;
  return { _meta: { heard, cwd: process.cwd() } };
});
process.stdin.on('end', () => process.exit());
console.log('{"level":"info","text":"a log line on the wrong stream"}');
