import { statSync } from 'node:fs';
import type { Verdict } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainJson } from '../../platform/plain-text.ts';
import { checkLines } from './check-lines.ts';
import { annotationsOf, CONCLUSIONS, describeFindings } from './findings.ts';
import { readScript, textOfWords } from './input.ts';
import { Judge } from './judge.ts';
import { inert } from './workflow-commands.ts';

export interface CheckOptions {
  file?: string[];
  jsonl?: string[];
  base?: string;
  json?: boolean;
}

const EXITS = { clear: 0, held: 1, error: EXIT.usage, opaque: 3 } as const;

function report(verdict: Verdict, json: boolean | undefined): Verdict['verdict'] {
  if (json) {
    process.stdout.write(inert(`${plainJson(verdict)}\n`));
    const annotations = annotationsOf(verdict);
    if (annotations) process.stderr.write(annotations);
  } else process.stdout.write(`${annotationsOf(verdict)}${describeFindings(verdict)}${CONCLUSIONS[verdict.verdict]}\n`);
  return verdict.verdict;
}

async function judgeFile(judge: Judge, file: string): Promise<Verdict> {
  const text = await readScript(file);
  // A pipe has no name that the daemon could follow, and `/dev/stdin` would be the daemon's own.
  const isNamed = file !== '-' && !/^\/(dev\/(stdin|fd\/)|proc\/)/.test(file) && statSync(file).isFile();
  return isNamed ? judge.script(file, text) : judge.text(text);
}

export async function check(words: string[], { file = [], jsonl = [], base, json }: CheckOptions): Promise<void> {
  if (Math.min(words.length, 1) + file.length + jsonl.length !== 1) {
    throw new Failure(
      'give exactly one thing to check: `check -- TEXT`, `check --file SCRIPT` or `check --jsonl FILE`',
    );
  }
  const outcome = await Judge.using({ mode: 'check', base }, async (judge) => {
    if (jsonl[0] !== undefined) return checkLines(judge, jsonl[0]);
    return report(await (file[0] === undefined ? judge.text(textOfWords(words)) : judgeFile(judge, file[0])), json);
  });
  process.exitCode = EXITS[outcome];
}
