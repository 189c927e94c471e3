import type { Node } from '../node_modules/web-tree-sitter/web-tree-sitter.cjs';
import { loadedParser } from './load.ts';
import { readShellArgv } from './shells.ts';
import type { Invocation, ParseContext, Parsed, Stdin, Word } from './types.ts';
import { known, textOf, textsOf, unknown } from './words.ts';

const PREFIXES = new Set(['env', 'nohup', 'exec', 'command', 'nice', 'setsid', 'sudo', 'xargs']);
const BUILTINS = new Set(['cd', 'export', 'test', 'true', 'false', ':', 'set']);

function wordOf(node: Node): Word {
  if (node.type === 'raw_string') return known(node.text.slice(1, -1));
  if (/[$`\\]/.test(node.text)) return unknown(node.text, { splits: node.type !== 'string' });
  return known(node.type === 'string' ? node.text.slice(1, -1) : node.text.replace(/['"]/g, ''));
}

export function parseText(text: string, context: ParseContext): Parsed {
  const tree = loadedParser().parse(text);
  const parsed: Parsed = { invocations: [], blindspots: [], timedOut: false };
  for (const command of tree?.rootNode.descendantsOfType('command') ?? []) {
    const nodes = [...command.childrenForFieldName('name'), ...command.childrenForFieldName('argument')];
    const { invocations, blindspots } = parseArgv(nodes.map(wordOf), context);
    parsed.invocations.push(...invocations);
    parsed.blindspots.push(...blindspots);
  }
  if (tree?.rootNode.hasError) parsed.syntaxError = { message: 'syntax error', place: { line: 1, column: 1 } };
  tree?.delete();
  return parsed;
}

export function parseArgv(argv: Word[], context: ParseContext & { stdin?: Stdin }): Parsed {
  const name = textOf(argv[0]) ?? '';
  const texts = textsOf(argv) ?? [];
  const text = name === 'eval' ? texts.slice(1).join(' ') : readShellArgv(texts)?.text;
  let inner: Parsed | undefined;
  if (text !== undefined) inner = parseText(text, context);
  else if (PREFIXES.has(name) && argv.length > 1) inner = parseArgv(argv.slice(1), context);
  const invocation: Invocation = {
    argv,
    cwd: context.cwd,
    env: {},
    redirects: [],
    stdin: context.stdin ?? { from: 'inherited' },
    path: 'main',
    place: { line: 1, column: 1 },
    role: inner ? 'wrapper' : BUILTINS.has(name) ? 'builtin' : 'program',
    downstream: false,
    inProcess: BUILTINS.has(name),
    children: inner?.invocations ?? [],
  };
  return { invocations: [invocation], blindspots: inner?.blindspots ?? [], timedOut: false };
}
