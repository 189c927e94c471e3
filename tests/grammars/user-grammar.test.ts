import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { compareExamples, readExample } from '../../policy/grammar/examples.ts';
import { grammarSchemaText } from '../../policy/grammar/schema.ts';
import { readUserGrammar } from '../../policy/grammar/user-grammar.ts';
import { makeProject } from './project.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const text = read('docs/examples/acme-grammar.json');
const project = makeProject();
afterAll(project.remove);

const settingOf = (source) => ({ ...project, grammars: [readUserGrammar(source, 'acme.json')] });

test.each([
  ['as it is', text],
  ['with a byte-order mark and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('the documented grammar decides commands beyond its examples, %s', (_, source) => {
  const verdict = (attempt) => compareExamples('acme deploy -f web', attempt, settingOf(source)).result;
  expect(verdict('acme ship -fe test web')).toBe('same');
  expect(verdict('acme deploy web')).toBe('different');
  expect(verdict('acme deploy -f "$SERVICE"')).toBe('unknown word');
});

test('the manual shows that same grammar', () => {
  expect(read('docs/grammars.md')).toContain(text);
});

test('the published schema is the one that is enforced', () => {
  expect(read('schemas/grammar.schema.json')).toBe(grammarSchemaText());
});

test('a path in a grammar of a user has its effect', () => {
  const wipe = {
    version: 1,
    name: 'wipe',
    programs: ['wipe'],
    targets: { path: { operandsFrom: 1, as: 'path', deep: true, effect: 'delete' } },
    examples: [{ hold: 'wipe a', matches: ['wipe a/b'], differs: ['wipe b'] }],
  };
  const { effects } = readExample('wipe to-build', settingOf(JSON.stringify(wipe)), 'hold');
  expect(effects).toEqual([{ kind: 'delete', path: `${project.cwd}/build`, deep: true }]);
});

test.each([
  [
    'a trailing comma',
    ['"--force" }', '"--force", }'],
    /line 12, column 41: this comma has nothing after it.*trailing commas/,
  ],
  ['a cut-off file', [/"examples".*/s, ''], /the file ends too early/],
  ['UTF-16', [/./gs, '$&\0'], /save the file as UTF-8/],
  ['a later version', ['"version": 1', '"version": 2'], /version: .*update agency-hold/],
  ['a misspelled key', ['"inert"', '"inret"'], /top level: .*"inret"/],
  ['a key given twice', ['"inert"', '"options": "--a",\n"inert"'], /line 7, column 3: "options" is given twice/],
  ['a program with a folder', ['["acme"]', '["bin/acme"]'], /programs\[0\]: .*without a folder/],
  ['an option without dashes', ['--force|-f', 'force'], /commands\["deploy\|ship"\]\.options: "force" is no option/],
  ['an option that is not listed', ['"inert": "--dry-run"', '"inert": "-n"'], /inert: -n is not the first spelling/],
  ['a flag used as a value', ['--env|-e=', '--env|-e'], /environment\.option: --env takes no value/],
  ['an example that fails', ['"acme deploy web",', '"acme ship -e prod",'], /differs\[0\]: .* is "same"/],
  ['an example of another program', ['"hold": "acme', '"hold": "acne'], /names none of the programs/],
])('%s is one line that names the file, the place and the fix', (_, [from, to], message) => {
  const reading = () => readUserGrammar(text.replace(from, to), 'acme.json');
  expect(reading).toThrow(message);
  expect(reading).toThrow(/^acme\.json: [^\n]+$/);
});

test('version 1 says `hidden` for an unknown word and `unsure` for an unknown fact', () => {
  const read = (lists) => {
    const examples = [{ hold: 'acme web', matches: [], differs: [], ...lists }];
    const targets = { service: { operand: 1, otherwise: 'unsure' } };
    return readUserGrammar(JSON.stringify({ version: 1, name: 'acme', programs: ['acme'], targets, examples }), 'a');
  };
  expect(read({ hidden: ['acme "$X"'], unsure: ['acme'] }).name).toBe('acme');
  expect(() => read({ hidden: ['acme'] })).toThrow('examples[0].hidden[0]');
  expect(() => read({ unsure: ['acme "$X"'] })).toThrow('examples[0].unsure[0]');
});
