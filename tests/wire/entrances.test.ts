import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Entrances } from '../../wire/entrances.ts';
import { beginningOf } from '../../wire/first-bytes.ts';

test.each([80, 0])('a ticket admits one connection, and nothing else does (port %i)', async (serversPort) => {
  const entrances = new Entrances();
  const { address, port } = await entrances.placeFor({ address: 'any', port: serversPort });
  if (port === 0) onTestFinished(() => rmSync(dirname(address), { recursive: true }));
  const send = (bytes) => (port === 0 ? connect(address) : connect(port, address)).on('error', () => {}).end(bytes);
  const { ticket, client } = entrances.expect();
  await once(send('0'.repeat(ticket.length)).resume(), 'close');
  send(`${ticket}first`);
  expect(await text(await client)).toBe('first');
  await once(send(ticket).resume(), 'close');
});

test('the folder of the Unix socket is private, and is made again when it has gone', async () => {
  const entrances = new Entrances();
  for (let round = 0; round < 2; round++) {
    const { address } = await entrances.placeFor({ address: '/any', port: 0 });
    expect(statSync(address).isSocket()).toBe(true);
    expect(statSync(dirname(address)).mode & 0o777).toBe(0o700);
    rmSync(dirname(address), { recursive: true });
  }
});

test.each([
  ['client', 'GET / HTTP/1.1\r\n', 'http'],
  ['client', 'PRI * HTTP/2.0\r\n', 'http'],
  ['client', '*1\r\n$4\r\nPING\r\n', 'redis'],
  ['client', '\0\0\0\x08\x04\xd2\x16\x2f', 'postgres'],
  ['client', '\x16\x03\x01', 'tls'],
  ['client', 'SSH-2.0-x\r\n', 'unknown'],
  ['server', 'J\0\0\0\x0a8.0', 'mysql'],
  ['server', '220 mail\r\n', 'unknown'],
])('a %s that begins with %j, a byte at a time, is %s and loses no byte', async (side, bytes, wanted) => {
  const legs = { client: new PassThrough(), server: new PassThrough() };
  const beginning = beginningOf(legs, undefined);
  for (const byte of bytes) {
    legs[side].write(byte, 'latin1');
    await nextTurn();
  }
  expect(await beginning).toBe(wanted);
  expect(await text(legs[side].end().setEncoding('latin1'))).toBe(bytes);
});
