import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { jsonSchemaText } from '../../daemon/holds-file/format.ts';
import { decodeHoldsFile, parseHoldsFile } from '../../daemon/holds-file/parse.ts';
import { parseJson } from '../../platform/pure/json.ts';
import { projectRoot } from '../support/world.ts';
import { entry, fileOf } from './support.ts';

const GOOD = fileOf(entry('a', 'echo café'));
const read = (content) => parseHoldsFile(decodeHoldsFile(Buffer.from(content), 'F'), 'F');

it('publishes the schema that it enforces (`npm run schema` writes it)', () => {
  expect(fs.readFileSync(join(projectRoot, 'schemas/holds.schema.json'), 'utf8')).toBe(jsonSchemaText());
});

it.each([
  ['a byte-order mark', `\uFEFF${GOOD}`],
  ['CRLF', GOOD.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le').swap16()],
])('reads the same holds with %s', (_, content) => {
  expect(read(content)).toEqual(JSON.parse(GOOD));
});

it.each([
  ['F:1:1: not valid JSON: the file ends too early', ''],
  ['F:1:1: the file must be an object', 'null'],
  ['F:1:1: holds is missing', '{"version": 1, "hold": []}'],
  ['F:1:29: not valid JSON: "holds" is given twice', '{"version": 1, "holds": [], "holds": []}'],
  ['F:1:14: not valid JSON: this comma has nothing after it', '{"version": 1,\n}'],
  ['F:1:1: not valid JSON: comments are not allowed', `// ours\n${GOOD}`],
  ['F:7:20: this is a no-break or invisible space', fileOf(entry('a', 'git\u00a0push'))],
  ['F:2:14: the format is version 3', GOOD.replace('1', '3')],
  ['F:6:15: holds[0].kind must be "command"', GOOD.replace('command', 'cmd')],
  ['F:7:16: holds[0].value must not be empty', fileOf(entry('a', ' '))],
  ['F:7:25: this is not UTF-8', Buffer.from(GOOD, 'latin1')],
  ["F:8:14: holds[0].cwd must be relative to the project's root", fileOf(entry('a', 'ls', { cwd: '/srv' }))],
  ['F:8:19: holds[0].released must be an object', fileOf(entry('a', 'ls', { released: true }))],
  ['F:10:13: two different holds have the id a', fileOf(entry('a', 'one'), entry('a', 'two'))],
])('says %s', (message, content) => {
  expect(() => read(content)).toThrow(message);
});

it('finds a fault in all text that JSON.parse rejects, and in no other but a repeated key', () => {
  const parses = (text) => {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  const edits = [fc.json({ maxDepth: 3 }), fc.nat(), fc.constantFrom(...'"\\,:{}[]0-e. \n', '')];
  const agrees = (json, place, character) => {
    const text = json.slice(0, place % json.length) + character + json.slice((place % json.length) + 1);
    try {
      parseJson(text, (problem) => new RangeError(problem));
      return parses(text);
    } catch (error) {
      return error instanceof RangeError && (!parses(text) || error.message.endsWith('twice'));
    }
  };
  fc.assert(fc.property(...edits, agrees), { seed: 3, numRuns: 2000 });
});
