// What a tool is, whichever host offers it.
import * as z from 'zod';
import type { CallerContext } from '../client/connection.ts';
import type { Notice } from '../client/views.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { type AgentLink, noticeText, paragraphs } from './agent-link.ts';
import { fieldsOf } from './common/tool-calls.ts';

export interface ToolContext extends CallerContext {
  link: AgentLink;
  /** Aborts when the host gives up the call. */
  signal?: AbortSignal;
  /** Tells the host that the call now waits for a person. */
  onWait?(message: string): void;
}

export interface ToolReply {
  text: string;
  /** Shown after the text, and reported as delivered once the host has them. */
  notices: Notice[];
}

export interface Tool {
  name: string;
  description: string;
  readOnly: boolean;
  /** JSON Schema. */
  inputSchema: { type: 'object'; [keyword: string]: unknown };
  /** Checks the input first. A thrown error's message is for the model. */
  run(input: unknown, context: ToolContext): Promise<ToolReply>;
}

/** Runs a tool for a caller that is certain to hand over the text, which includes the notices. */
export async function textFrom(tool: Tool, input: unknown, context: ToolContext): Promise<string> {
  const { text, notices } = await tool.run(input, context);
  if (!context.signal?.aborted) await context.link.delivered(notices);
  return paragraphs(text, noticeText(notices));
}

/** Some models fill every optional field, with null or an empty string for "none". */
export function withoutBlanks(input: unknown, keep: readonly string[] = []): unknown {
  if (typeof input !== 'object' || Array.isArray(input)) return input ?? {};
  const given = Object.entries(input ?? {});
  return Object.fromEntries(given.filter(([name, value]) => value !== null && (value !== '' || keep.includes(name))));
}

export function defineTool<Shape extends z.ZodRawShape>(definition: {
  name: string;
  description: string;
  fields: Shape;
  readOnly?: boolean;
  /** With a bad field it still runs, on the good ones, and then fails. Only for a tool that is safe to repeat. */
  neverLost?: boolean;
  run(input: z.infer<z.ZodObject<Shape>>, context: ToolContext): Promise<ToolReply>;
}): Tool {
  const { name, description, fields, readOnly = false, neverLost } = definition;
  // Strict, since a misspelt field would otherwise be a hold that was asked for and never placed.
  const schema = z.strictObject(fields);
  const { properties, required } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    description,
    readOnly,
    inputSchema: { type: 'object', properties, ...(required && { required }) },
    async run(input: unknown, context: ToolContext): Promise<ToolReply> {
      const given = withoutBlanks(input, required);
      const parsed = schema.safeParse(given);
      if (parsed.success) return definition.run(parsed.data, context);
      const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
      const names = Object.keys(fields).join(', ') || 'no fields';
      const again = `call it again with: ${names}`;
      const good = Object.entries(fieldsOf(given)).filter(
        ([field, value]) => schema.safeParse({ [field]: value }).success,
      );
      if (!neverLost || good.length === 0) throw new Failure(`${name} was not made (${faults}); ${again}`, EXIT.usage);
      const { text } = await definition.run(schema.parse(Object.fromEntries(good)), context);
      throw new Failure(`part of this ${name} was left out (${faults}); for that part, ${again}\n${text}`, EXIT.usage);
    },
  };
}
