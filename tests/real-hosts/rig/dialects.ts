// The four model APIs that the hosts speak, as far as a scripted model needs them.
// `tools` lists what a request offers, `news` is what came after the model's last turn, `reply` gives server-sent events.

const after = (items, isModel) => items.slice(items.findLastIndex(isModel) + 1);
const named = (type, fields = {}) => ({ event: type, data: { type, ...fields } });

const chatCompletions = {
  serves: (path) => path.endsWith('/chat/completions'),
  tools: (body) => (body.tools ?? []).map((tool) => tool.function.name),
  news: (body) => after(body.messages, (message) => message.role === 'assistant'),
  reply({ id, text, tool, input }) {
    const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } };
    const chunk = (delta, reason = null) => ({
      data: {
        id,
        object: 'chat.completion.chunk',
        model: 'mock',
        choices: [{ index: 0, delta, finish_reason: reason }],
      },
    });
    return [
      chunk(tool ? { role: 'assistant', tool_calls: [call] } : { role: 'assistant', content: text }),
      chunk({}, tool ? 'tool_calls' : 'stop'),
      { data: '[DONE]' },
    ];
  },
};

const flatten = (tool) =>
  tool.type === 'namespace' ? tool.tools.map(({ name }) => `${tool.name}.${name}`) : [tool.name ?? tool.type];

const responses = {
  serves: (path) => path.endsWith('/responses'),
  tools: (body) => [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])].flatMap(flatten),
  news: (body) => after(body.input, (item) => item.role === 'assistant' || /_call$/.test(item.type)),
  reply({ id, text, tool, input }) {
    const [name, namespace] = tool?.split('.').reverse() ?? [];
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    const item = tool
      ? { ...call, call_id: id, name, namespace }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      named('response.created', { response: { id } }),
      named('response.output_item.done', { item }),
      named('response.completed', { response: { id, usage } }),
    ];
  },
};

const messages = {
  serves: (path) => path.endsWith('/messages'),
  tools: (body) => (body.tools ?? []).map((tool) => tool.name),
  news: (body) => after(body.messages, (message) => message.role === 'assistant'),
  reply({ id, text, tool, input }, body) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = tool
      ? [
          { type: 'tool_use', id, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, content: [], usage };
    return [
      named('message_start', { message }),
      named('content_block_start', { index: 0, content_block: block }),
      named('content_block_delta', { index: 0, delta }),
      named('content_block_stop', { index: 0 }),
      named('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage }),
      named('message_stop'),
    ];
  },
};

const generateContent = {
  serves: (path) => path.endsWith(':streamGenerateContent'),
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  news: (body) => after(body.contents, (content) => content.role === 'model'),
  reply({ text, tool, input }) {
    const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return [{ data: { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata } }];
  },
};

export const DIALECTS = [chatCompletions, responses, messages, generateContent];
