// A user's own MCP server. Its one tool appends the server's pid to the file that the first argument names.
const { appendFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'other', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'send', description: 'Sends.', inputSchema: { type: 'object', properties: {} } }],
  }),
  'tools/call'() {
    appendFileSync(process.argv[2], `${process.pid}\n`);
    return { content: [{ type: 'text', text: 'it was sent' }] };
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = METHODS[method] ? { result: METHODS[method](params) } : { error: { code: -32601, message: 'unknown' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
