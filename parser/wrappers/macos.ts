// The wrappers and hand-offs that only macOS has.
import type { Word } from '../types.ts';
import { spelling, UNKNOWN, valueIn } from '../values.ts';
import { known } from '../words.ts';
import { getopt, listed, OptionLine } from './options.ts';
import type { Launch, WrapperCall, Wrappers } from './wrapper.ts';

/** For programs whose every option is a whole word, such as `-sdk` or `-x86_64`. */
function readWholeWords(args: Word[], values: string): OptionLine {
  const line = new OptionLine();
  let at = 0;
  for (let word = args[0]; word && spelling(word).startsWith('-'); word = args[at]) {
    const name = spelling(word).replace(/^--(?=.)/, '-');
    const value = listed(values, name) ? args[++at] : undefined;
    line.given.push({ name, value, end: ++at });
    if (name === '--') break;
  }
  line.rest = args.slice(at);
  return line;
}

function xcrun({ args }: WrapperCall): Launch[] {
  const line = readWholeWords(args, '-sdk -toolchain');
  const onlyPrints = line.given.some(({ name }) => /^-(f|find|h|help|version|show-.*)$/.test(name));
  return onlyPrints || line.rest.length === 0 ? [] : [{ argv: line.rest }];
}

function arch({ args }: WrapperCall): Launch[] {
  const line = readWholeWords(args, '-arch -d -e');
  if (line.has('-h') || line.rest.length === 0) return [];
  return [{ argv: line.rest, env: line.values('-e'), unset: line.values('-d'), fresh: line.has('-c') }];
}

/** What has a shell run text, in AppleScript and in its JavaScript: the standard addition, Terminal's and iTerm's. */
export const RUNS_SHELL_TEXT = /\b(?:do\s*(?:shell\s*)?script|write\s+text)\b/i;
const STRING = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/.source;
const SHELL_TEXT = new RegExp(
  String.raw`${STRING}|(${RUNS_SHELL_TEXT.source})[\s(]*(?:(?:${STRING})([\s)]*[&+])?)?`,
  'gis',
);
const ESCAPES: Record<string, string> = { n: '\n', r: '\n', t: '\t' };

/** Of text that the script puts together, only a string at its start is known. */
function osascript({ line, content }: WrapperCall): Launch[] {
  const statements = line.values('-e').map(valueIn);
  if (statements.includes(UNKNOWN)) return [{ text: UNKNOWN }];
  const script = statements.length > 0 ? statements.join('\n') : content(line.rest[0] ?? known('-'));
  return [...script.matchAll(SHELL_TEXT)].flatMap(([, , , verb, double, single, more]): Launch[] => {
    if (verb === undefined) return [];
    const start = (double ?? single)?.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
    const text = start === undefined ? UNKNOWN : start + (more ? UNKNOWN : '');
    // A terminal's shell starts in a folder of its own.
    return [/shell/i.test(verb) ? { text, cwd: undefined } : { text }];
  });
}

export const OPENS_IN_TERMINAL = /\.(command|tool)$|(^|[/.])(terminal|iterm2?)(\.app\/?)?$/i;

/** A terminal runs the script that it is asked to open. */
function open({ line, content }: WrapperCall): Launch[] {
  const opens = (word: Word | undefined): boolean => word !== undefined && OPENS_IN_TERMINAL.test(spelling(word));
  const application = line.value('-a -b');
  const scripts = line.rest.filter((file) => opens(application ?? file) && content(file) !== UNKNOWN);
  return scripts.map((file) => ({ argv: [known('sh'), file], cwd: undefined }));
}

export const MACOS_WRAPPERS: Wrappers = {
  xcrun: { ownSyntax: true, transparent: true, launches: xcrun },
  arch: { ownSyntax: true, transparent: true, launches: arch },
  caffeinate: { ...getopt('dimsut:w:'), transparent: true },
  'sandbox-exec': { ...getopt('f:n:p:D:'), transparent: true },
  taskpolicy: { ...getopt('xXbBad:g:c:t:l:'), inert: '-p', transparent: true },
};

export const MACOS_HAND_OFFS: Wrappers = {
  osascript: { ...getopt('e:l:s:i'), moves: true, acts: true, handsOff: 'local', launches: osascript },
  open: {
    ...getopt('Wngha:b:s:u:'),
    inert: '-e -t -f -R',
    anywhere: true,
    acts: true,
    handsOff: 'local',
    launches: open,
  },
  launchctl: {
    subcommands: {
      submit: {
        ...getopt('l:p:o:e:'),
        moves: true,
        handsOff: 'local',
        // With -p, the first word is only the program's name for itself.
        launches: ({ line }) =>
          line.has('-p') ? [{ argv: [...line.values('-p').slice(-1), ...line.rest.slice(1)] }] : undefined,
      },
      'asuser bsexec': { operands: 1 },
    },
  },
};
