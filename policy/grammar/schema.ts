// The shape of a grammar as data. A built-in grammar has the keys of a user's file, and some more.
import * as z from 'zod';
import type { Example } from './action.ts';

const text = z.string().min(1);
const texts = z.union([text, z.array(text)]);
const CONDITION = 'A condition such as "--force", "--dry-run=client|server" or "--delete !--keep"';
const conditions = texts.describe(`${CONDITION}. Of a list, any one is enough.`);
const whenever = (effect: string): z.ZodOptional<typeof texts> =>
  texts.optional().describe(`${CONDITION}, or any of a list, under which ${effect}.`);
const options = texts.describe(
  'Options apart by spaces, spellings apart by "|", and "=" after one that takes a value. Elsewhere an option goes by its first spelling.',
);

const role = z.strictObject({
  operand: z.int().min(1).optional().describe('The operand at this place, counted from 1.'),
  operandsFrom: z.int().min(1).optional().describe('Every operand from this place on.'),
  option: texts.optional().describe('The value of this option.'),
  repeats: z.boolean().optional().describe('Whether every use of the option counts, not only the last.'),
  env: texts.optional().describe('The variable that counts when the words give no value.'),
  default: text.optional().describe('What an attempt means when nothing gives a value.'),
  otherwise: z.enum(['every', 'unsure']).optional().describe('What an attempt means when there is no default either.'),
  every: whenever('it means every value'),
  split: text.optional().describe('A separator between several values in one word.'),
  as: z
    .enum(['name', 'lowercase', 'path', 'entry', 'url', 'image'])
    .optional()
    .describe('How values are compared. "entry" is a path whose last link is not followed.'),
  aliases: z.record(text, text).optional().describe('Other spellings of values, each with the value that it means.'),
  deep: z.union([z.boolean(), conditions]).optional().describe('Whether a value stands for everything below it too.'),
  effect: z
    .enum(['delete', 'write', 'move', 'mode'])
    .optional()
    .describe('What the command does to this path. A hold then protects it from other tools too.'),
});

const rule = {
  options: options.optional(),
  targets: z.record(text, role).optional().describe('What the command acts on, by role.'),
  qualifiers: z.record(text, conditions).optional().describe('What makes it a stronger action, such as "force".'),
  inert: whenever('the command changes nothing, as it does with --help or --version'),
  stopAtOperand: z.boolean().optional().describe('Whether options end at the first operand.'),
  keepOptions: z
    .boolean()
    .optional()
    .describe(
      'Whether options that the grammar does not list narrow a hold. By default only targets and safety overrides do.',
    ),
};

export const grammarSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1),
    name: text,
    programs: z.array(text.regex(/^[^/\s]+$/, 'expected the name of a program, without a folder or spaces')).min(1),
    family: text.optional().describe('Grammars of one family describe the same actions. The default is the name.'),
    syntax: z
      .strictObject({
        style: z.enum(['gnu', 'pflag', 'go']).optional(),
        abbreviations: z.boolean().optional().describe('Whether a long option may be cut short.'),
        negation: z.boolean().optional().describe('Whether --no-x turns --x off.'),
        booleanWords: z.boolean().optional().describe('Whether a flag may be written as in "--x false".'),
        undeclared: z
          .enum(['flag', 'value', 'values'])
          .optional()
          .describe('What a long option that is not listed takes.'),
      })
      .optional(),
    chdir: text.optional().describe('The option that changes the working folder.'),
    ...rule,
    commands: z
      .record(text, z.strictObject(rule))
      .optional()
      .describe(
        'By spellings apart by "|", such as "image remove|rmi". The first names the command. Each inherits the keys above it.',
      ),
    examples: z
      .array(
        z.strictObject({
          hold: text,
          matches: z.array(text),
          differs: z.array(text),
          hidden: z.array(text).optional().describe('Attempts that are doubt because a word is unknown.'),
          unsure: z.array(text).optional().describe('Attempts that are doubt because a fact is unknown.'),
        }),
      )
      .min(1),
  })
  .meta({ title: 'agency-hold program grammar' });

export function grammarSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(grammarSchema, { target: 'draft-7' }), undefined, 2)}\n`;
}

type GrammarFile = z.infer<typeof grammarSchema>;
type FileRule = NonNullable<GrammarFile['commands']>[string];

export interface Role extends Omit<z.infer<typeof role>, 'otherwise'> {
  /** Built-in grammars say `unknown` where a file says `unsure`. */
  otherwise?: 'every' | 'unknown' | 'unsure';
  /** In `-f base.yml -f prod.yml` every stage shares the first file, so a hold keeps only the last. */
  layered?: boolean;
}

export interface Rule extends Omit<FileRule, 'targets'> {
  targets?: Record<string, Role>;
  /** The other commands that this one does too, each always or under a condition. */
  includes?: Record<string, true | string>;
  /** Whether it drops or empties the project's existing tables, always or under a condition. */
  losesTables?: true | string;
}

export interface GrammarData extends Rule, Pick<GrammarFile, 'name' | 'family' | 'syntax' | 'chdir'> {
  /** The default is the name. */
  programs?: string[];
  commands?: Record<string, Rule>;
  examples: Example[];
}
