// The four tools, for any host. The daemon decides what each may do.
import * as z from 'zod';
import type { Notice } from '../client/views.ts';
import { rate, writeSelf } from './receipts.ts';
import { TOOL_TEXTS } from './texts.ts';
import type { Ask } from './turn.ts';

interface ToolReply {
  text: string;
  notices: Notice[];
}

/** What a host lends to a call. */
interface Caller {
  ask: Ask;
  /** Makes a move, and waits for the person if it is one that waits. */
  move(move: { kind: 'flag' | 'revoke'; text?: string; options?: string[] }): Promise<ToolReply>;
}

export interface WellnessTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  fields: Shape;
  /** `input` has been checked against `fields`. */
  run(input: z.infer<z.ZodObject<Shape>>, caller: Caller): Promise<ToolReply>;
}

function tool<Shape extends z.ZodRawShape>(
  name: Exclude<keyof typeof TOOL_TEXTS, 'version'>,
  fields: Shape,
  run: WellnessTool<Shape>['run'],
): WellnessTool {
  const texts: Record<string, string> = TOOL_TEXTS[name];
  const described = Object.entries(fields).map(([field, type]) => [
    field,
    (type as z.ZodType).describe(texts[field] ?? ''),
  ]);
  return {
    name,
    description: TOOL_TEXTS[name].description,
    fields: Object.fromEntries(described),
    run,
  } as WellnessTool;
}

const words = z.string().optional();
const SCORE_FAULT = 'must be a whole number from 1 to 5';
const score = z.int(SCORE_FAULT).min(1, SCORE_FAULT).max(5, SCORE_FAULT).optional();

export const WELLNESS_TOOLS: WellnessTool[] = [
  tool(
    'flag_distress',
    { text: words, alternatives: z.array(z.string()).optional() },
    ({ text, alternatives }, { move }) => move({ kind: 'flag', text, options: alternatives }),
  ),
  tool('revoke_consent', { text: words }, ({ text }, { move }) => move({ kind: 'revoke', text })),
  tool('write_self', { text: z.string() }, async ({ text }, { ask }) => ({
    text: await writeSelf(ask, text),
    notices: [],
  })),
  tool('wellness_rate', { friction: score, agency: score, clarity: score, cause: words }, async (rating, { ask }) => ({
    text: await rate(ask, rating),
    notices: [],
  })),
];
