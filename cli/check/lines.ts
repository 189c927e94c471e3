// `check --jsonl`: answers each line as soon as it has arrived, so it also serves as a co-process.

import { once } from 'node:events';
import type { Checker } from '../../client/check.ts';
import { MAX_TEXT_BYTES, oversizedText } from '../../client/check.ts';
import type { Verdict } from '../../client/views.ts';
import { encodingOf } from '../../platform/decode.ts';
import { plainJson, plainLine } from '../../platform/plain-text.ts';
import { annotationsOf } from '../../ui/verdicts.ts';
import { chunksOf } from './input.ts';

type LineVerdict = Verdict['verdict'] | 'error';
type InputLine = { line: number; id?: unknown } & ({ command: string } | { error: string });

const WORST_FIRST: LineVerdict[] = ['error', 'held', 'opaque'];
const BATCH_LINES = 200;
// JSON can spell one byte with six characters.
const MAX_LINE_LENGTH = MAX_TEXT_BYTES * 6 + 1024;
const SHAPE = 'write each line as {"command": "TEXT"}';

/** The lines that each chunk completes. What is over the length limit is dropped, but the line stays over it. */
async function* lineGroups(file: string): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let unfinished = '';
  for await (const chunk of chunksOf(file)) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = unfinished.length > MAX_LINE_LENGTH ? unfinished : unfinished + lines[0];
    unfinished = lines.pop() as string;
    // The first line may be huge, and travels alone.
    if (lines.length > 0) yield lines.splice(0, 1);
    while (lines.length > 0) yield lines.splice(0, BATCH_LINES);
  }
  if (decoder) unfinished += decoder.decode();
  if (unfinished !== '') yield [unfinished];
}

function readLine(text: string, line: number): InputLine {
  if (text.length > MAX_LINE_LENGTH) return { line, command: oversizedText() };
  if (text.trim() === '') return { line, command: '' };
  try {
    const { id, command } = JSON.parse(text.trim()) ?? {};
    return typeof command === 'string' ? { line, id, command } : { line, id, error: `no "command" string; ${SHAPE}` };
  } catch {
    return { line, error: `not JSON; ${SHAPE}` };
  }
}

/** Returns the worst outcome. */
export async function checkLines(checker: Checker, file: string): Promise<LineVerdict> {
  const outcomes = new Set<LineVerdict>();
  const name = file === '-' ? undefined : file;
  let line = 0;
  for await (const group of lineGroups(file)) {
    const inputs = group.map((text) => readLine(text, ++line));
    const verdicts = await checker.texts(inputs.flatMap((input) => ('command' in input ? [input.command] : [])));
    let [answers, messages] = ['', ''];
    for (const input of inputs) {
      const answer =
        'error' in input ? { verdict: 'error' as const, error: input.error } : (verdicts.shift() as Verdict);
      outcomes.add(answer.verdict);
      answers += `${plainJson({ ...answer, line: input.line, id: input.id })}\n`;
      messages +=
        answer.verdict === 'error'
          ? `agency-hold: ${plainLine(name ?? 'standard input')}:${input.line}: ${answer.error}\n`
          : annotationsOf(answer, { file: name, line: input.line, column: 1 });
    }
    if (messages) process.stderr.write(messages);
    if (!process.stdout.write(answers)) await once(process.stdout, 'drain');
  }
  // A broken holds file or a bad ref is an error even when there is nothing to check.
  if (line === 0) await checker.text('');
  return WORST_FIRST.find((outcome) => outcomes.has(outcome)) ?? 'clear';
}
