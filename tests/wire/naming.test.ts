// Which host holds a client meets by the name that it gives.
import { expect, test } from 'vitest';
import { hostFindings } from '../../policy/messages/hosts.ts';

const SHARED = '192.0.2.1';
const world = { addresses: (name) => (name === 'held.test' ? [SHARED] : []), lookupFailed: () => false };
const at = (serverName, address = SHARED, port = 443) => ({ address, port, serverName });

test.each([
  ['the held name', { host: 'held.test' }, at('HELD.test.'), {}, ['same']],
  ['another name at its address', { host: 'held.test' }, at('free.test'), {}, []],
  ['no name at its address', { host: 'held.test' }, at(undefined), {}, ['same']],
  ['its address, to a proxy', { host: 'held.test' }, at(SHARED), {}, ['same']],
  ['a name that only the proxy resolves', { host: 'inner.test' }, at('inner.test', 'inner.test'), {}, ['same']],
  ['another port', { host: 'held.test', port: 22 }, at('held.test'), {}, []],
  ['any name at a held address', { host: SHARED }, at('free.test'), {}, ['same']],
  [
    'an absolute URL',
    { host: 'held.test', port: 80 },
    at(undefined, '127.0.0.1', 3128),
    { host: 'held.test', port: 80 },
    ['same'],
  ],
  [
    'a private address that an unresolved name may have',
    { host: 'inner.test' },
    at('10.0.0.1', '10.0.0.1'),
    {},
    ['unknown word'],
  ],
])('%s', (_, held, endpoint, asked, results) => {
  const subject = { endpoint, message: { kind: 'naming', ...asked } };
  const findings = hostFindings(subject, { hosts: [{ holdId: 'h', ...held }] }, world);
  expect(findings.map(({ result }) => result)).toEqual(results);
});
