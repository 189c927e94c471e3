// An agent loop with the five moves, which the project's holds bind. Run it in a project, with a task as its argument.
// MODEL_URL, MODEL and MODEL_KEY name any server that speaks OpenAI's chat API.
import { writeFile } from 'node:fs/promises';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { supervised } from 'agency-hold/ai';
import { stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';

const { MODEL_URL = 'http://localhost:11434/v1', MODEL = 'llama3.1', MODEL_KEY } = process.env;
const provider = createOpenAICompatible({ name: 'own', baseURL: MODEL_URL, apiKey: MODEL_KEY });

const write = tool({
  description: 'Write a file',
  inputSchema: z.object({ path: z.string(), content: z.string() }),
  execute: ({ path, content }) => writeFile(path, content).then(() => 'written'),
});

const hold = await supervised({ task: 'ship' });
try {
  const result = streamText({
    model: provider(MODEL),
    // At each step, since a revocation takes the grant out of the instructions.
    prepareStep: () => ({ system: `You look after releases.\n\n${hold.instructions}` }),
    prompt: process.argv[2] ?? 'Push the latest commit, unless you object.',
    tools: hold.tools({ shell: hold.shell, write }, { write: ({ path }) => ({ writes: path }) }),
    stopWhen: [stepCountIs(30), hold.stopped],
  });
  console.log(await result.text);
} finally {
  await hold.close();
}
