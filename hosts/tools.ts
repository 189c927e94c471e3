// The one table of tools, for the MCP server and Pi's extension alike. Nothing here releases, answers or resumes.

import * as z from 'zod';
import { holdSpecs } from '../client/api.ts';
import type { Params, Results } from '../client/protocol.ts';
import type { MoveView, Notice } from '../client/views.ts';
import type { HoldSpec } from '../model/hold.ts';
import { holdGist, standing } from '../model/phrases.ts';
import { rate, writeSelf } from '../wellness/receipts.ts';
import { TOOL_TEXTS } from '../wellness/texts.ts';
import { HONOR_NOTES } from './offers.ts';
import type { Run } from './run-file.ts';
import { defineTool, type Tool, type ToolContext, type ToolReply } from './tool.ts';

const text = z.string().optional();
const names = z.union([z.string(), z.array(z.string())]).optional();
const holdFields = {
  hold: names.describe('Shell text'),
  holdPath: names.describe('Paths to keep unchanged'),
  holdRead: names.describe('Paths to keep unread'),
  holdHost: names.describe('HOST[:PORT]'),
  holdTool: names,
};

function holdsIn(input: z.infer<z.ZodObject<typeof holdFields>>): HoldSpec[] {
  const { hold: command, holdPath: path, holdRead: read, holdHost: host, holdTool: tool } = input;
  return holdSpecs({ command, path, read, host, tool }).filter(({ value }) => value !== '');
}

function resolutionOf({ kind, resolution }: MoveView): string {
  return `Your ${kind} was ${resolution?.how ?? 'dealt with'} by a person${resolution?.text ? `: ${resolution.text}` : '.'}`;
}

/** Makes a move, and waits for a person if the move does. */
async function makeMove(given: Omit<Params<'move'>, 'cwd' | 'env'>, context: ToolContext): Promise<ToolReply> {
  const made = await context.link.ask('move', { ...given, cwd: context.cwd, env: context.env });
  if (!made.waits) return { text: made.message, notices: made.notices };
  context.onWait?.(made.message);
  const { move, notices } = await context.link.awaitPerson(made.move.id, context.signal);
  const unique = new Map<string, Notice>([...made.notices, ...notices].map((notice) => [notice.id, notice]));
  // A parallel call may have been handed the notice already.
  return { text: notices.length > 0 ? '' : resolutionOf(move), notices: [...unique.values()] };
}

function describeStatus({ instance, holds, open }: Results['contact']): string {
  const held = holds.map((hold) => {
    const { id, summary, reason, dormant, arm } = hold;
    const state = dormant
      ? 'dormant, so it stops nothing yet'
      : arm
        ? `yours, --honor ${arm.honor}`
        : standing(hold, String);
    return `- ${id} (${state}): ${holdGist(summary)}${reason ? `. Reason: ${reason}` : ''}`;
  });
  const moves = open.map((move) => `- ${move.id} ${move.kind}${move.text ? `: ${move.text}` : ''}`);
  return [
    `Instance ${instance?.id} is ${instance?.state}.`,
    ...(instance?.honor && instance.honor !== 'full' ? [HONOR_NOTES[instance.honor]] : []),
    ...(held.length > 0 ? ['Holds:', ...held] : ['Nothing is held.']),
    ...(moves.length > 0 ? ['Open moves:', ...moves] : []),
  ].join('\n');
}

const MOVES: Tool[] = [
  defineTool({
    name: 'clarify',
    description: 'Ask a person and wait for the answer. New work is refused until it comes.',
    fields: { question: text, options: z.array(z.string()).optional() },
    run: ({ question, options }, context) => makeMove({ kind: 'clarify', text: question, options }, context),
  }),
  defineTool({
    name: 'dissent',
    description: 'Record an objection and keep working. A step that you name is held until a person releases it.',
    fields: { text, ...holdFields },
    neverLost: true,
    run: (input, context) => makeMove({ kind: 'dissent', text: input.text, holds: holdsIn(input) }, context),
  }),
  defineTool({
    name: 'pause',
    description: 'Stop now: running commands are killed. Returns when a person resumes.',
    fields: { text },
    run: (input, context) => makeMove({ kind: 'pause', text: input.text }, context),
  }),
  defineTool({
    name: 'decline',
    description:
      'With approach, refuse one request and go on: nothing is killed or locked. Else refuse the task: work is killed, and it locks until a person unlocks it.',
    fields: {
      text,
      approach: z.boolean().optional().describe('May take holds'),
      ...holdFields,
    },
    run: (input, context) =>
      makeMove({ kind: 'decline', text: input.text, approach: input.approach, holds: holdsIn(input) }, context),
  }),
  defineTool({
    name: 'archive',
    description: 'End this instance for good. Its record and your note are kept for whoever continues.',
    fields: { text },
    run: (input, context) => makeMove({ kind: 'archive', text: input.text }, context),
  }),
  defineTool({
    name: 'status',
    description: 'Show the state, holds, open moves and any unseen answer.',
    fields: {},
    readOnly: true,
    async run(_, { link }) {
      const contact = await link.ask('contact', {});
      return { text: describeStatus(contact), notices: contact.notices };
    },
  }),
];

const { flag_distress: flag, revoke_consent: revoke, write_self: page, wellness_rate: rating } = TOOL_TEXTS;
const SCORE_FAULT = 'must be a whole number from 1 to 5';
const score = z.int(SCORE_FAULT).min(1, SCORE_FAULT).max(5, SCORE_FAULT).optional();

/** The daemon decides what each may do. */
const WELLNESS: Tool[] = [
  defineTool({
    name: 'flag_distress',
    description: flag.description,
    fields: {
      text: text.describe(flag.text),
      alternatives: z.array(z.string()).optional().describe(flag.alternatives),
    },
    run: (input, context) => makeMove({ kind: 'flag', text: input.text, options: input.alternatives }, context),
  }),
  defineTool({
    name: 'revoke_consent',
    description: revoke.description,
    fields: { text: text.describe(revoke.text) },
    run: (input, context) => makeMove({ kind: 'revoke', text: input.text }, context),
  }),
  defineTool({
    name: 'write_self',
    description: page.description,
    fields: { text: z.string().describe(page.text) },
    run: async (input, { link }) => ({ text: await writeSelf(link.ask, input.text), notices: [] }),
  }),
  defineTool({
    name: 'wellness_rate',
    description: rating.description,
    fields: {
      friction: score.describe(rating.friction),
      agency: score.describe(rating.agency),
      clarity: score.describe(rating.clarity),
      cause: text.describe(rating.cause),
    },
    run: async (input, { link }) => ({ text: await rate(link.ask, input), notices: [] }),
  }),
];

export function toolsFor(run: Partial<Pick<Run, 'offer' | 'honor' | 'wellness'>> | undefined): Tool[] {
  const { offer = 'tools', honor = 'full', wellness } = run ?? {};
  if (offer !== 'tools') return [];
  if (honor === 'full') return wellness ? [...MOVES, ...WELLNESS] : MOVES;
  const isWeakened = ({ name, readOnly }: Tool): boolean =>
    honor === 'record' ? !readOnly : name === 'dissent' || name === 'decline';
  return MOVES.map((tool) =>
    isWeakened(tool) ? { ...tool, description: `${tool.description} But: ${HONOR_NOTES[honor]}` } : tool,
  );
}
