import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { compareActions } from '../../policy/grammar/compare.ts';
import { completed } from '../../policy/grammar/engine.ts';
import { known } from '../../policy/grammar/words.ts';
import { redisTable } from '../../policy/messages/redis.ts';
import { actionOf, operationsOf } from '../../policy/programs/redis-commands.ts';
import { readRedis } from '../../wire/redis.ts';
import { createWorld, unprivileged } from '../support/world.ts';
import { certificate } from './certificates.ts';
import { freePort, inPieces, output, python, useServer } from './servers.ts';
import { through } from './through.ts';

const cli = (port, ...words) => output('redis-cli', ['-p', String(port), ...words]);
let tlsPort = 0;
const server = useServer(
  async ({ port, folder }) => {
    const { file, keyFile } = certificate(folder, 'server', { names: 'DNS:localhost' });
    tlsPort = await freePort();
    const tls = `--tls-port ${tlsPort} --tls-cert-file ${file} --tls-key-file ${keyFile} --tls-auth-clients no`;
    return ['redis-server', '--port', String(port), '--bind', '127.0.0.1', '--save', '', ...tls.split(' ')];
  },
  ({ port }) => cli(port, 'echo', 'up'),
);
const kept = () => cli(server.port, 'get', 'session:7');
beforeEach(async () => {
  await cli(server.port, 'flushall');
  await cli(server.port, 'set', 'session:7', 'kept');
});

function relay(hold, targets = {}, reader = readRedis) {
  const blank = { family: 'redis-cli', verb: '', targets, qualifiers: [], inert: false, summary: '' };
  const held = completed(actionOf(operationsOf(hold.split(' ').map(known), true)[0], blank), 'hold');
  const interest = { verbs: { 'redis-cli': [held.verb] }, hasHosts: false };
  const judge = (message) => {
    if (message.kind === 'unread') return Promise.resolve('unread');
    if (!redisTable.mayConcern(message, interest)) return undefined;
    const isHeld = redisTable
      .describe(message, {}, {})
      .some((each) => compareActions(held, each).result !== 'different');
    return Promise.resolve(isHeld ? 'held' : undefined);
  };
  return through(reader, server.port, { judge, interest });
}

const send = (port, bytes) => text(connect(port, '127.0.0.1').end(bytes));
const resp = (words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

test.each([
  ['UNLINK', 'a', 'session:7'],
  ['getdel', 'session:7'],
  ['flushdb'],
  ['rename', 'session:7', 'old'],
  ['move', 'session:7', '1'],
  ['swapdb', '0', '1'],
  ['expire', 'session:7', '0'],
  ['pexpireat', 'session:7', '1000'],
  ['getex', 'session:7', 'exat', '1'],
  ['eval', "return redis.call('del', KEYS[1])", '1', 'session:7'],
  ['eval', "return redis.call('del', 'session:' .. ARGV[1])", '0', '7'],
  ['eval', "return redis.call('del', unpack(redis.call('keys', ARGV[1])))", '0', 'sess*'],
  ['eval', 'return redis.call(ARGV[1])', '0', 'flushall'],
])('a held key is not lost by %s %s', async (...words) => {
  expect(await cli(await relay('del session:7'), ...words)).toBe('NOPERM held');
  expect(await kept()).toBe('kept');
  await cli(server.port, ...words);
  expect(await kept()).toBe('');
});

test('pipelines in any pieces get the direct replies, with each refusal in its turn', async () => {
  let size = 1;
  const port = await relay(
    'flushall',
    {},
    inPieces(readRedis, () => size),
  );
  const value = fc.constantFrom('', 'a', '\r\nflushall\r\n', resp(['flushall']), 'x'.repeat(300));
  const command = fc.oneof(
    value.map((each) => resp(['echo', each])),
    value.map((each) => resp(['mset', 'a', each, 'b', each])),
    fc.constantFrom('select 1\r\n', 'select 0\n', '\r\n', '*0\r\n', 'mget no "such key"\r\n', 'ping\n'),
    fc.constantFrom('FLUSHALL\r\n', ' "flush\\x61ll"\n', "flush'all'\n", resp(['FlushAll', 'sync'])),
  );
  const isFlush = (each) => /^(?:\*2\r\n\$8\r\n| ")?flush/i.test(each);
  const property = fc.asyncProperty(
    fc.array(command, { maxLength: 20 }),
    fc.constantFrom(1, 2, 5, 999),
    async (commands, piece) => {
      size = piece;
      const direct = await send(server.port, commands.map((each) => (isFlush(each) ? 'echo held\n' : each)).join(''));
      expect(await send(port, commands.join(''))).toBe(direct.replaceAll('$4\r\nheld', '-NOPERM held'));
    },
  );
  await fc.assert(property, { seed: 25, numRuns: 150 });
  expect(await kept()).toBe('kept');
});

test('the database is the one that the server is in', async () => {
  const port = await relay('flushdb', { database: [{ kind: 'name', value: '0' }] });
  expect(await send(port, 'hello 3\nselect 1\nflushdb\n')).toMatch(/\+OK\r\n\+OK\r\n$/);
  expect(await send(port, 'select 99\nflushdb\n')).toMatch(/^-ERR.*\r\n-NOPERM held\r\n$/);
  expect(await send(port, 'multi\nselect 1\ndiscard\nflushdb\n')).toMatch(/-NOPERM held\r\n$/);
  expect(await send(port, '*1\r\n$x\r\nflushdb\r\n')).toBe('-NOPERM unread\r\n');
  expect(await kept()).toBe('kept');
});

test('redis-py: transactions, locks, scripts, pub/sub and large values', async () => {
  const port = await relay('flushall');
  const sha = await cli(server.port, 'script', 'load', "redis.call('flushall')");
  const printed = await python(`
import redis
r = redis.Redis(port=${port})
def show(work):
  try: print(work())
  except redis.RedisError as error: print(type(error).__name__)
show(lambda: r.pipeline().set('half', 1).flushall().execute())
show(lambda: r.get('half'))
show(lambda: r.evalsha('${sha}', 0))
show(r.register_script("redis.call('flushall')"))
with r.lock('job', timeout=5) as lock: show(lambda: lock.extend(5))
pipe = r.pipeline(); r.register_script("return redis.call('rpush', KEYS[1], ARGV[1])")(['queue'], ['flushall'], pipe)
show(pipe.execute)
listener = r.pubsub(); listener.subscribe('news'); listener.get_message(timeout=9); r.publish('news', 'FLUSHALL')
show(lambda: listener.get_message(timeout=9)['data'])
show(lambda: r.set('big', 'x' * 40_000_000) and len(r.get('big')))`);
  expect(printed.split('\n').join(' ')).toBe(
    "NoPermissionError None NoScriptError NoPermissionError True [1] b'FLUSHALL' 40000000",
  );
  expect(await kept()).toBe('kept');
});

test("redis-benchmark's pipelines all arrive", async () => {
  const port = await relay('flushall');
  await output('redis-benchmark', ['-p', String(port), '-n', '16000', '-c', '4', '-P', '16', '-t', 'incr', '-q']);
  expect(await cli(server.port, 'get', 'counter:__rand_int__')).toBe('16000');
});

test('under the gate, a hold named FLUSHALL binds a library, plain and in TLS', async () => {
  const world = await createWorld(unprivileged);
  await world.json('hold', 'FLUSHALL');
  const script = world.write(
    '../client.py',
    `
import redis
for r in [redis.Redis(port=${server.port}), redis.Redis(port=${tlsPort}, ssl=True, ssl_cert_reqs=None)]:
  try: r.flushall()
  except redis.RedisError as error: print(type(error).__name__)
  print(r.get('session:7'))`,
  );
  const agent = world.startAgent(`/usr/bin/python3 ${script}`);
  await agent.done;
  expect(agent.output.stdout, agent.output.stderr).toBe("NoPermissionError\nb'kept'\n".repeat(2));
});
