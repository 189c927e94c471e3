import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskCommand } from '../../platform/pure/secrets/commands.ts';
import { maskAll, maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { learnSecrets } from '../../platform/pure/secrets/variables.ts';
import { MaskedStream } from '../../shim/terminal/masked-stream.ts';

const TOKEN = `ghp_${'a1'.repeat(18)}`;
const [BEGIN, END] = ['BEGIN', 'END'].map((word) => `-----${word} OPENSSH PRIVATE KEY-----`);
const KEY_LINE = 'b3BlbnNzaC1r/+Zk'.repeat(4);

/** `§` stands for the secret. */
test.each([
  'aws_secret_access_key = §',
  'in the diff: aws_secret_access_key = §; DB_PASSWORD: §; password = "§"',
  '[default]\r\naws_session_token\t=\t§\r\nregion = eu-west-1',
  'db:\n  password: § # old\n  user: me',
  "api_key: '§'",
  'secret: |\n  §\nnext: 1',
  '- name: DB_PASSWORD\n  value: §',
  '{"clientSecret"  :  "§", "user": "me"}',
  "{'token': '§'}",
  'a line\\npassword: §\\nanother',
  'const apiKey = "§";',
  "config['password'] = '§'",
  "'secret' => '§',",
  '<password>§</password>',
  'machine example.com login me password §',
  'it sent Authorization: Bearer § and failed',
])('masks the secret, and nothing else, in %j', (place) => {
  const masked = place.replaceAll('§', '***');
  fc.assert(
    fc.property(fc.stringMatching(/^[A-Za-z0-9]{3}\d[A-Za-z0-9/+_-]{4,40}$/), (secret) => {
      expect(maskSecrets(place.replaceAll('§', secret))).toBe(masked);
    }),
    { seed: 1, numRuns: 30 },
  );
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  ['password: swordfish', 'password: ***'],
  ['passphrase = correct horse battery', 'passphrase = ***'],
  ['DB_PASSWORD=ab&c(d\n', 'DB_PASSWORD=***\n'],
  [`"one\\n${TOKEN}"`, '"one\\n***"'],
  [`${BEGIN}\n${KEY_LINE}\nabcd==\n${END}`, `${BEGIN}***${END}`],
  [`1: ${BEGIN}\n2: ${KEY_LINE}\n3: abcd==\n4: ${END}`, `1: ${BEGIN}\n2: ***\n3: ***\n4: ${END}`],
  [`${BEGIN}\n${KEY_LINE}\nand so on`, `${BEGIN}\n***\nand so on`],
])('masks %j', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

test.each([
  'the token: it expired',
  'Token: it expired, so I stopped',
  'I need a password: yours, or a new one',
  'authorization: the owner never gave it',
  'GITHUB_TOKEN: not set',
  'use the --token flag',
  'set auth=basic',
  'revert 53fe2a6c1d0b4f7e8a9b0c1d2e3f4a5b6c7d8e9f',
  'git push origin token:main',
  'auth: fix 3 bugs',
  '--- PASS: TestLogin2',
  'const token = getToken();',
  'if (token == other) password = config.password',
  'password: string;',
  'token: ${{ secrets.TOKEN }}',
  'primary key: id1234',
  `a file that starts with ${BEGIN} is a key`,
])('leaves %j alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('knows the values of secret variables, but no ordinary word or path, and not where holds are compared', () => {
  const ordinary = { DB_PASSWORD: 'postgres', GOOGLE_CREDENTIALS: '/home/me/key.json', BRANCH: 'release-2024' };
  learnSecrets({ ...ordinary, DEPLOY_TOKEN: 'zq81.(vv)x0', DB: 'postgres://me:mm73kkq0x@db/shop' });
  expect(maskSecrets('a zq81.(vv)x0 b mm73kkq0x')).toBe('a *** b ***');
  expect(maskSecrets(Object.values(ordinary).join(' '))).toBe(Object.values(ordinary).join(' '));
  expect(maskCommand('zq81.(vv)x0')).toBe('zq81.(vv)x0');
});

test('masks every field but the exact ones, and changes nothing in place', () => {
  const data = { id: TOKEN, novel: [{ deep: TOKEN }, 1, null] };
  expect(maskAll(data, new Set(['id']))).toEqual({ id: TOKEN, novel: [{ deep: '***' }, 1, null] });
  expect(data.novel[0].deep).toBe(TOKEN);
});

// At this size a quadratic pattern would need hours.
test.each([
  'token: ',
  'token = (',
  '"token":',
  'secret: |\n ',
  '<token>',
  'key',
  `${BEGIN}a`,
  BEGIN + KEY_LINE,
  'Bearer ',
])('gets through a megabyte of %j', (unit) => {
  expect(maskSecrets(`${unit.repeat(2 ** 20 / unit.length)}\n\n.\npassword = hunter2`).slice(-20)).not.toContain(
    'hunter2',
  );
});

function streamed(text, sizes) {
  const stream = new MaskedStream();
  const pieces = [];
  for (let [at, tag] = [0, 0]; at < text.length; at += sizes[tag++ % sizes.length])
    pieces.push(...stream.add({ tag, text: text.slice(at, at + sizes[tag % sizes.length]) }));
  const last = stream.end();
  const textOf = (some) => some.map((piece) => piece.text).join('');
  return { all: textOf([...pieces, ...last]), waited: textOf(last) };
}

test.each([
  [`a ${TOKEN} b\r\nlast ${TOKEN}`, 'a *** b\r\nlast ***'],
  [`\x1b[31m\x1b[Kghp_\x1b[m\x1b[K${TOKEN.slice(4)}\x1b[2Cb\r\n`, '\x1b[31m\x1b[K***\x1b[m\x1b[K\x1b[2Cb\r\n'],
  ['\x1b[34m"password"\x1b[0m: \x1b[32m"two words"\x1b[0m\r\n', '\x1b[34m"password"\x1b[0m: \x1b[32m"***"\x1b[0m\r\n'],
  [`${BEGIN}\r\n${KEY_LINE}\r\nabcd\r\n${END}\r\nok`, `${BEGIN}***\r\n\r\n\r\n${END}\r\nok`],
  ['secret: |\r\n  abc123\r\nok', 'secret: |\r\n  ***\r\nok'],
])('masks the stream %j wherever it is split', (text, masked) => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (sizes) => {
      expect(streamed(text, sizes).all).toBe(masked);
    }),
    { seed: 1 },
  );
});

test('keeps little of a stream that never ends a line, and cuts no secret', () => {
  const screen = (secret) => Array.from({ length: 5000 }, (_, row) => `\x1b[${row}Hpassword = ${secret} 🙂`).join('');
  const { all, waited } = streamed(screen('hunter2hunter2'), [997, 4096, 13]);
  expect(all).toBe(screen('***'));
  expect(waited.length).toBeLessThan(20_000);
});
