// A model server on loopback that a test plays by hand: it answers each request when the test says how.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { DIALECTS } from './dialects.ts';

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function send(response, events) {
  for (const { event, data } of events) {
    response.write(
      `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`,
    );
  }
  response.end();
}

/** Call it inside a test. */
export async function startModel() {
  const arrivals = new EventEmitter();
  let open = null;
  let replies = 0;

  const server = createServer(async (request, response) => {
    const dialect = DIALECTS.find(({ serves }) => serves(new URL(request.url, 'http://model').pathname));
    if (request.method !== 'POST' || !dialect) return response.writeHead(404).end('{}');
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const answer = (reply) => send(response, dialect.reply({ id: `call_${++replies}`, ...reply }, body));
    const tools = dialect.tools(body);
    // A request without tools is the host's own: a title, a summary.
    if (tools.length === 0) return answer({ text: 'ok' });
    const news = stringsIn(dialect.news(body)).join('\n');
    open = { answer, tools, body, news, everything: stringsIn(body).join('\n') };
    arrivals.emit('request');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The request that waits for a reply: `{tools, news, everything, body}`. `news` came after the model's last turn. */
    async request() {
      while (!open) await once(arrivals, 'request');
      return open;
    },
    isAsked: () => open !== null,
    /** Answers the waiting request with `{text}` or `{tool, input}`. */
    reply(reply) {
      const { answer } = open;
      open = null;
      answer(reply);
    },
  };
}
