import type { Verdict } from '../../client/views.ts';
import { Failure } from '../../platform/failure.ts';
import { plainJson } from '../../platform/plain-text.ts';
import type { Match, Step } from '../../policy/types.ts';
import { CONCLUSIONS, describeHold, describePlace, quoted } from './findings.ts';
import { textOfWords } from './input.ts';
import { Judge } from './judge.ts';
import { inert } from './workflow-commands.ts';

export interface ExplainOptions {
  base?: string;
  json?: boolean;
}

function drawMatch({ holdId, certain, why }: Match): string {
  return `${certain ? 'HELD' : 'HELD, for want of certainty,'} by ${quoted(holdId)}: ${quoted(why)}`;
}

function drawStep(step: Step): string[] {
  const facts = [
    ...step.notes.map((note) => `(${quoted(note)})`),
    ...step.actions.map((action) => `action: ${quoted(action)}`),
    ...step.matches.map(drawMatch),
  ];
  const rail = step.children.length > 0 ? '│ ' : '  ';
  return [quoted(step.text), ...facts.map((fact) => rail + fact), ...drawBranches(step.children)];
}

function drawBranches(steps: Step[]): string[] {
  return steps.flatMap((step, index) => {
    const [first, rest] = index === steps.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return drawStep(step).map((line, row) => (row === 0 ? first : rest) + line);
  });
}

function draw(text: string, { verdict, tree = [], matches, opaque }: Verdict): string[] {
  const holds = new Map(matches.map(({ hold }) => [hold.id, hold]));
  const [only] = tree.length === 1 ? tree : [];
  return [
    ...(only?.text === text ? drawStep(only) : [quoted(text), ...drawBranches(tree)]),
    '',
    ...[...holds.values()].flatMap((hold) =>
      [...describeHold(hold), ...hold.summary.map((line) => `holds: ${quoted(line)}`)].map((line, row) =>
        row === 0 ? line : `  ${line}`,
      ),
    ),
    ...opaque.map(({ place, reason }) => `${describePlace(place)}opaque: ${quoted(reason)}`),
    CONCLUSIONS[verdict],
  ];
}

export async function explain(words: string[], { base, json }: ExplainOptions): Promise<void> {
  if (words.length === 0) throw new Failure("give the text to explain, as in `agency-hold explain -- 'git push'`");
  const text = textOfWords(words);
  const verdict = await Judge.using({ mode: 'check', base, explain: true }, (judge) => judge.text(text));
  process.stdout.write(inert(`${json ? plainJson(verdict) : draw(text, verdict).join('\n')}\n`));
  process.exitCode = 0;
}
