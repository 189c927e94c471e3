// Matches commands against the patterns of hosts' rules, by their text, as those hosts do.

import { dirname } from 'node:path';
import type { Invocation } from '../../parser/types.ts';
import { programName } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { written } from '../grammar/words.ts';
import type { HeldLine, WithHold } from '../holds/stored-hold.ts';
import type { Finding } from './finding.ts';
import { isOnOtherFiles } from './runs.ts';

/** Options that stand between a program and its command, and only say where it acts. */
const WHERE_OPTIONS = /^(\S+)(?: (?:-[Ccn]|--(?:profile|region|project|context|namespace))[ =]\S+)+(?= )/;
/** Below a working folder: what is installed, and the launchers that tools generate. */
const NOT_OWN =
  /\/(?:\.[^/]+|node_modules|vendor|venv|bin|libexec)\/|\/(?:gradlew|mvnw|configure|config\.\w+|libtool)$/;
const compiled = new WeakMap<string[], RegExp[]>();

/** Whether the text has a match of each regular expression, one after the other. Nothing is tried twice. */
export function hasParts(parts: string[], text: string): boolean {
  const expressions = compiled.get(parts) ?? parts.map((part) => new RegExp(part, 'gs'));
  compiled.set(parts, expressions);
  let from = 0;
  return expressions.every((expression) => {
    expression.lastIndex = from;
    const isFound = expression.test(text);
    from = expression.lastIndex;
    return isFound;
  });
}

function matches({ parts, except = [], inJson }: HeldLine, command: string): boolean {
  const text = inJson ? JSON.stringify({ command }) : command;
  return hasParts(parts, text) && !except.some((each) => hasParts(each, text));
}

/** The order of operands such as dd's `if=a of=b` means nothing, so they are put in the order that the pattern has. */
function inOrderOf({ text }: HeldLine, args: string[]): string[] | undefined {
  if (!text.includes('=') || args.length < 2 || !args.every((word) => /^\w+=/.test(word))) return undefined;
  const rank = (word: string): number => `${text} ${word}`.indexOf(` ${word.slice(0, word.indexOf('=') + 1)}`);
  return args.toSorted((a, b) => rank(a) - rank(b));
}

/** Most launchers have an `eval` or an `exec`, so of a script's builtins only `eval` counts, and only in the work's own scripts. */
function isHeldInScript({ argv, cwd }: Invocation, file: string): boolean {
  if (programName(argv[0]) !== 'eval') return false;
  if (dirname(file) === '/tmp') return true;
  return cwd !== undefined && cwd !== '/' && isWithin(file, cwd) && !NOT_OWN.test(file.slice(cwd.length));
}

function findingOf({ holdId, text }: WithHold<HeldLine>): Finding {
  return { holdId, result: 'same', why: `it matches \`${text}\`` };
}

export class HeldLines {
  readonly all: WithHold<HeldLine>[];
  readonly programs: string[];
  /** Of each pattern that names no program, a text that every command which it matches has. */
  readonly clues: string[];
  readonly #byWords: WithHold<HeldLine>[];

  constructor(lines: WithHold<HeldLine>[]) {
    this.all = lines;
    this.#byWords = lines.filter(({ asWritten }) => !asWritten);
    this.programs = this.#byWords.flatMap(({ program }) => program ?? []);
    this.clues = this.#byWords.flatMap(({ clue }) => clue ?? []);
  }

  hasClue(word: string): boolean {
    return this.clues.some((clue) => word.includes(clue));
  }

  /** For the patterns that have shell syntax in them, which no exec shows. */
  inText(text: string): Finding[] {
    return this.all
      .filter((line) => line.asWritten && matches(line, text))
      .map((line) => ({ ...findingOf(line), seenBy: 'nothing' }));
  }

  /** `names` are those of the invocation's program. */
  inCommand(invocation: Invocation, names: string[]): Finding[] {
    const { argv, inProcess, place } = invocation;
    if (this.#byWords.length === 0 || isOnOtherFiles(invocation)) return [];
    if (inProcess && place.file !== undefined && !isHeldInScript(invocation, place.file)) return [];
    const [first, ...args] = argv.map(written);
    const name = programName(argv[0]);
    const programs = new Set([first ?? [], name ?? [], names].flat());
    const spelled = [...programs].map((program) => [program, ...args].join(' '));
    const texts = [
      ...new Set(spelled.flatMap((text) => [text, text.replace(/["']/g, ''), text.replace(WHERE_OPTIONS, '$1')])),
    ];
    const unknownAt = argv.findIndex((word) => !word.known);
    const shown = `${[name, ...args].slice(0, unknownAt).join(' ')} `;
    return this.#byWords.flatMap((line): Finding[] => {
      if (texts.some((text) => matches(line, text))) return [findingOf(line)];
      const ordered = inOrderOf(line, args)?.join(' ');
      if (ordered && [...programs].some((program) => matches(line, `${program} ${ordered}`))) return [findingOf(line)];
      const { holdId, lead, text } = line;
      if (unknownAt < 1 || !lead || !(shown.startsWith(lead) || lead.startsWith(shown))) return [];
      return [{ holdId, result: 'unknown word', why: `it may match \`${text}\``, isUnfounded: true }];
    });
  }
}
