// Reads what a call of GNU screen asks its session to run or type, now or later.
import type { Word } from '../types.ts';
import { isKnown, spelling, toWord, UNKNOWN } from '../values.ts';
import { type Choose, listed } from './options.ts';
import { control, decodeServerText, MAX_DEPTH, Requests, splitCommands } from './terminals.ts';
import type { Reads, Wrapper } from './wrapper.ts';

interface ScreenLine {
  letters: string;
  session?: Word;
  /** The value of `-c`. */
  settings?: Word;
  rest: Word[];
}

/** screen's options are not getopt's: a value is the next word, also in `-dmS name`. */
function readLine(args: Word[], choose: Choose): ScreenLine {
  const line: ScreenLine = { letters: '', rest: [] };
  let index = 0;
  for (let word = args[0]; word && spelling(word).startsWith('-'); word = args[index]) {
    const text = spelling(word);
    index++;
    if (text === '--') break;
    if (/^-(ls|list|wipe|-?v(ersion)?|-help)$/.test(text)) return line;
    if (text === '-Logfile') index++;
    else if (/^-c./.test(text)) line.settings = toWord(text.slice(2));
    else if (!/^-[pe]./.test(text)) {
      line.letters += text;
      for (const letter of text.slice(1, 64)) {
        const next = args[index];
        const isFree = next !== undefined && !spelling(next).startsWith('-');
        if (letter === 'S' || (isFree && !line.session && /[rRx]/.test(letter))) line.session = args[index++];
        else if (letter === 'c') line.settings = args[index++];
        else if (/[ehpstT]/.test(letter) || (isFree && !/[46aAdDfilLmnOqQrRUxX]/.test(letter) && choose())) index++;
      }
    }
  }
  return { ...line, rest: args.slice(index) };
}

function decode(text: string): string {
  return decodeServerText(text.replace(/(?<!\\)\^(.)/g, (_, key: string) => control(key)));
}

/** Commands that take one operand, and then another command. */
const KEEPING = 'at idle bind bindkey';
/** Commands whose last words are an argv, with the number of operands before it. */
const STARTING = new Map(Object.entries({ backtick: 3, blankerprg: 0, shell: 0, defshell: 0 }));

/** `session` is the one that the call names. */
export function readScreen(args: Word[], reads: Reads, choose: Choose): Requests & { session?: Word } {
  const { letters, session, settings, rest } = readLine(args, choose);
  const requests = new Requests('screen');
  const registers = new Map<string, string>();
  let keys = '';

  const start = (argv: Word[]): void => requests.start(session, { argv, cwd: toWord(UNKNOWN) });
  const type = (text: string): void => {
    requests.typedInto.push({ target: session });
    keys += text;
  };
  const shown = (text: string): string => requests.pasted(text, session);
  const store = (name: string, text: string): void => {
    registers.set(name, text);
    requests.texts.push(text);
  };
  const script = (text: string, depth: number): void => {
    reads.budget.checkSize(text.length);
    for (const words of splitCommands(text, decode)) command(words, depth + 1);
  };
  const command = ([first, ...words]: Word[], depth: number): void => {
    const name = first ? spelling(first).replace(/^[@-]+/, '') : '';
    const texts = words.map(spelling);
    const [operand, last] = [texts[0] ?? '', words.at(-1)];
    if (depth > MAX_DEPTH || !isKnown(name)) {
      type('');
      requests.unread('it is not known which command screen is given');
    } else if (name === 'stuff') type(operand === '-k' ? UNKNOWN : texts.join(' '));
    else if (listed('paste process', name)) type(shown(registers.get(operand) ?? UNKNOWN));
    else if (name === 'register') store(texts.at(-2) ?? '', texts.at(-1) ?? '');
    else if (listed('readbuf readreg', name) && last) store(name === 'readbuf' ? '.' : operand, reads.content(last));
    else if (name === 'source' && last) script(shown(reads.content(last)), depth);
    else if (listed('eval colon', name)) for (const text of texts) script(text, depth);
    else if (name === 'screen')
      start(readLine(words, choose).rest.filter((word, at) => at > 0 || !/^\d+$/.test(spelling(word))));
    else if (name === 'exec') {
      // A pattern of `.!:|` before the program says how it is tied to the window, and may make it type there.
      const [pattern = ''] = /^[.!:|]{1,4}(?!\.*\/)/.exec(operand) ?? [];
      if (pattern) type(UNKNOWN);
      start([...(operand === pattern ? [] : [toWord(operand.slice(pattern.length))]), ...words.slice(1)]);
    } else if (STARTING.has(name)) start(words.slice(STARTING.get(name)));
    else if (listed(KEEPING, name)) {
      const own = texts.findIndex((text, at) => !/^-[a-z]$/.test(text) && texts[at - 1] !== '-c');
      command(words.slice(own + 1), depth + 1);
    }
  };

  if (settings) script(shown(reads.content(settings)), 0);
  // The session reads each word as if it stood in double quotes.
  const decoded = (word: Word): Word => toWord(decode(spelling(word)));
  if (/[XQ]/.test(letters)) command(rest.map(decoded), 0);
  else if (rest.length > 0) requests.start(session, { argv: rest });
  if (keys) requests.enter(keys, session);
  return Object.assign(requests, { session });
}

export const SCREEN: Wrapper = {
  ownSyntax: true,
  launches: (call) => readScreen(call.args, call, call.choose).launches,
};
