// Judging shell text without running it, and a branch's changes.

import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { Checker } from '../../client/check.ts';
import { callerContext } from '../../client/connection.ts';
import type { Verdict } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainJson } from '../../platform/plain-text.ts';
import { tellAll, write } from '../../ui/output.ts';
import {
  annotationsOf,
  CONCLUSIONS,
  DIFF_CONCLUSIONS,
  describeFindings,
  describeHold,
  describePlace,
  quoted,
} from '../../ui/verdicts.ts';
import { readScript, textOfWords } from '../check/input.ts';
import { checkLines } from '../check/lines.ts';
import { BASE_HELP, collect } from '../options.ts';
import { withDaemon } from '../session.ts';

type TreeNode = NonNullable<Verdict['tree']>[number];
type Match = TreeNode['matches'][number];

interface CheckFlags {
  file?: string[];
  jsonl?: string[];
  diff?: string[];
  base?: string;
  json?: boolean;
}

const EXITS = { clear: 0, held: 1, error: EXIT.usage, opaque: 3 } as const;

async function checkFile(checker: Checker, file: string): Promise<Verdict> {
  const text = await readScript(file);
  // A pipe has no name that the daemon could follow, and `/dev/stdin` would be the daemon's own.
  const isNamed = file !== '-' && !/^\/(dev\/(stdin|fd\/)|proc\/)/.test(file) && statSync(file).isFile();
  return isNamed ? checker.script(file, text) : checker.text(text);
}

export async function check(words: string[], flags: CheckFlags): Promise<void> {
  const { file = [], jsonl = [], diff = [], base, json } = flags;
  if (Math.min(words.length, 1) + file.length + jsonl.length + diff.length !== 1) {
    throw new Failure(
      'give exactly one thing to check: `check -- TEXT`, `check --file SCRIPT`, `check --jsonl FILE` or `check --diff REF`',
    );
  }
  const outcome = await withDaemon(async (_, connection) => {
    const checker = new Checker(connection, { ...callerContext(), mode: 'check', base });
    if (jsonl[0] !== undefined) return checkLines(checker, jsonl[0]);
    let verdict: Verdict;
    if (diff[0] !== undefined) verdict = await checker.diff(diff[0]);
    else verdict = await (file[0] === undefined ? checker.text(textOfWords(words)) : checkFile(checker, file[0]));
    await tellAll(verdict.warnings ?? []);
    const conclusion = (diff.length > 0 ? DIFF_CONCLUSIONS : CONCLUSIONS)[verdict.verdict];
    const annotations = annotationsOf(verdict);
    await write(json ? `${plainJson(verdict)}\n` : `${annotations}${describeFindings(verdict)}${conclusion}\n`);
    if (json && annotations) process.stderr.write(annotations);
    return verdict.verdict;
  });
  process.exitCode = EXITS[outcome];
}

function drawMatch({ holdId, certain, why }: Match): string {
  return `${certain ? 'HELD' : 'HELD, for want of certainty,'} by ${quoted(holdId)}: ${quoted(why)}`;
}

function drawNode(node: TreeNode): string[] {
  const facts = [
    ...node.notes.map((note) => `(${quoted(note)})`),
    ...node.actions.map((action) => `action: ${quoted(action)}`),
    ...node.matches.map(drawMatch),
  ];
  const rail = node.children.length > 0 ? '│ ' : '  ';
  return [quoted(node.text), ...facts.map((fact) => rail + fact), ...drawBranches(node.children)];
}

function drawBranches(nodes: TreeNode[]): string[] {
  return nodes.flatMap((node, index) => {
    const [first, rest] = index === nodes.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return drawNode(node).map((line, row) => (row === 0 ? first : rest) + line);
  });
}

function draw(text: string, { verdict, tree = [], matches, opaque }: Verdict): string[] {
  const holds = new Map(matches.map(({ hold }) => [hold.id, hold]));
  const [only] = tree.length === 1 ? tree : [];
  return [
    ...(only?.text === text ? drawNode(only) : [quoted(text), ...drawBranches(tree)]),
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

async function explain(words: string[], { base, json }: CheckFlags): Promise<void> {
  if (words.length === 0) throw new Failure("give the text to explain, as in `agency-hold explain -- 'git push'`");
  const text = textOfWords(words);
  const verdict = await withDaemon((client) => client.check(text, { base, explain: true }));
  await tellAll(verdict.warnings ?? []);
  process.stdout.write(`${json ? plainJson(verdict) : draw(text, verdict).join('\n')}\n`);
  process.exitCode = 0;
}

export function declare(program: Command): void {
  program
    .command('check')
    .summary('Say whether shell text would do something held, without running it')
    .description(
      'Say whether shell text would do something held, or a branch changes a held path. Exits 0 clear, 1 held, 3 opaque, 2 on any error.',
    )
    .usage('[options] (-- <text> | --file <script> | --jsonl <file> | --diff <ref>)')
    .argument('[text...]', 'Shell text; several words are taken as the arguments of one command')
    .option('--file <script>', 'Check a shell script (- for standard input)', collect)
    .option(
      '--jsonl <file>',
      'Check each {"command": …} line and print one verdict a line (- for standard input)',
      collect,
    )
    .option('--diff <ref>', 'Check the files that are changed between the merge base with this ref and HEAD', collect)
    .option('--base <ref>', BASE_HELP)
    .option('--json', 'Print JSON')
    .action(check);
  program
    .command('explain')
    .description('Show how shell text unwraps, each action in it, and which hold matches and why')
    .usage('[options] -- <text>')
    .argument('[text...]', 'Shell text; several words are taken as the arguments of one command')
    .option('--base <ref>', BASE_HELP)
    .option('--json', 'Print the verdict and the tree as JSON')
    .action(explain);
}
