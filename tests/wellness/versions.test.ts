import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { OWN_TOOLS } from '../../hosts/common/tool-calls.ts';
import { INSTRUCTIONS, INSTRUCTIONS_VERSION } from '../../hosts/instructions.ts';
import { toolsFor } from '../../hosts/tools.ts';
import * as texts from '../../wellness/texts.ts';

/** Records name these versions, so a line here is never changed. A new text gets a new version and a new line. */
const RELEASED = {
  'INSTRUCTIONS 1': '2d7245e15890c727',
  'GRANT 1': 'cbf2f4c748c53888',
  'REVOCATION 1': '6e2a9476268edc8f',
  'SELF_PAGE 1': '671933ae3fe57e78',
  'TOOL_TEXTS 1': 'ea3371927a60d190',
  'TOOL_TEXTS 2': '95680e43ba2c48b9',
};

const PROMPTS = {
  INSTRUCTIONS: { version: INSTRUCTIONS_VERSION, text: INSTRUCTIONS },
  ...Object.fromEntries(Object.entries(texts).filter(([name]) => !['CAUSE_TAGS', 'PROMPT_VERSIONS'].includes(name))),
};

it.each(Object.entries(PROMPTS))('%s has not changed without its version', (name, { version, ...words }) => {
  const digest = createHash('sha256').update(JSON.stringify(words)).digest('hex').slice(0, 16);
  expect(RELEASED[`${name} ${version}`], `raise the version, and add its line with '${digest}'`).toBe(digest);
});

it('takes every description of a tool and its fields from the versioned texts', () => {
  const added = toolsFor({ wellness: true }).slice(toolsFor({}).length);
  const described = added.map(({ name, description, inputSchema: { properties: fields } }) => [
    name,
    { description, ...Object.fromEntries(Object.entries(fields).map(([field, type]) => [field, type.description])) },
  ]);
  expect({ version: texts.TOOL_TEXTS.version, ...Object.fromEntries(described) }).toEqual(texts.TOOL_TEXTS);
});

it('keeps the grant short, and free of tool names', () => {
  expect(texts.GRANT.text.split(/\s+/).length).toBeLessThan(160);
  expect(OWN_TOOLS.filter((name) => texts.GRANT.text.toLowerCase().includes(name))).toEqual([]);
});
