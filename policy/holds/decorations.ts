// Takes off what writers put around a command. Text in shell quotes is left as it is.

const QUOTED = /('[^']*'|"(?:[^"\\]|\\.)*"|\\.)/s;
const FENCE = /^(`{3,}|~{3,})(?:[\w-]*[ \t]*\n)?(.*)\1$/s;
const LIST_MARK = /^[ \t]*(?:\(?\d{1,3}[.)]|[-*+•–—](?: \[[ x]\])?)[ \t]+(?=\S)/;
/** `$ `, `% `, `❯ `, and a whole prompt such as `(venv) me@box:~/app$ `. */
const PROMPT = /^[ \t]*(?:\([\w.-]+\) )?(?:[\w.-]+@[\w.-]+[: ]\S* ?[$#%]|PS(?: \S+)?>|[$%❯➜λ»])[ \t]+(?=\S)/;
/** To a shell these are a redirect, a comment and a negation, so the rest must look like a command. */
const AMBIGUOUS_PROMPT = /^(?:>+|#|!)[ \t]+(?=(\S+)[^\n]*$)/;
const LABEL = /^(?:command|cmd|run|hold|shell|bash|step \d+):[ \t]+/i;
/** Two stars at each end are Markdown's bold, unless both pairs are whole names in a glob. */
const WRAPPING = /^(`+|\*\*(?!\/.*\/\*\*[.,;:]?$)|"|')(.*)\1[.,;:]?$/s;
const CODE_WITH_REMARK = /^(`[^`]+`)[ \t]+(?:[-–—:] .*|\(.*\)\.?)$/s;
/** A bracket after an operator or a keyword opens a subshell or a test. */
const REMARK =
  /(?<=[\w'"`./*>}])(?<!\b(?:then|do|else|if|while|time))[ \t]+(?:\([^()]*\)\.?|\[[^[\]]* [^[\]]*\]|(?:[–—→]|\/\/|[-=]>) .*|(?<!\btar .{0,40})-(?: [a-z]+){2,20}\.?)$/;

/** Even parts are outside shell quotes. */
export const quotedParts = (text: string): string[] => text.split(QUOTED);

export function outsideQuotes(text: string, change: (part: string) => string): string {
  return quotedParts(text)
    .map((part, at) => (at % 2 === 0 ? change(part) : part))
    .join('');
}

/** Editors turn `--` into a dash, and a hyphen into its look-alikes. */
function plainPunctuation(part: string): string {
  return part
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/[“”„]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/[‐‑−]/g, '-')
    .replace(/(?<=\s)[–—]{1,2}-?(?=([\w-]+))/g, (dash, name: string) =>
      dash.length === 1 && /^(?:\w|[rRf]{2}|[dfxX]{2,3}|am|it|af)$/.test(name) ? '-' : '--',
    );
}

/** In a transcript, the lines without a prompt are output. */
function withoutLineMarks(text: string): string {
  const lines = text.split('\n');
  if (!LIST_MARK.test(text) && !PROMPT.test(text)) return text;
  const isTranscript = PROMPT.test(text) && !text.includes('<<');
  return lines
    .filter((line, at) => !isTranscript || PROMPT.test(line) || lines[at - 1]?.match(/(?:\\|&&|\|)$/))
    .map((line) =>
      line
        .replace(LIST_MARK, '')
        .replace(PROMPT, '')
        .replace(/^`([^`]+)`$/, '$1'),
    )
    .join('\n');
}

/** Quotes or backticks around the whole of a name. */
export function unwrapped(text: string): string {
  const [, mark = '', inner] = WRAPPING.exec(text) ?? [];
  return inner === undefined || inner.includes(mark) ? text : inner;
}

function withoutOneLayer(text: string, isProgram: (word: string) => boolean): string {
  const plain = outsideQuotes(text.trim(), plainPunctuation);
  const bare = withoutLineMarks(FENCE.exec(plain)?.[2]?.trim() ?? plain)
    .replace(AMBIGUOUS_PROMPT, (sign, first: string) => (isProgram(first) ? '' : sign))
    .replace(LABEL, '')
    .replace(CODE_WITH_REMARK, '$1');
  // Quotes around one path keep its spaces together.
  return /^["']/.test(bare) && /\s/.test(bare) && isProgram(unwrapped(bare)) ? bare : unwrapped(bare);
}

/** `isProgram` says whether a word names something that can be run here. */
export function undecorated(text: string, isProgram: (word: string) => boolean): string {
  let bare = text.replaceAll('\r\n', '\n');
  for (let layers = 0; layers < 6; layers++) bare = withoutOneLayer(bare, isProgram);
  return bare;
}

/** A closing remark in brackets or after a dash, and a full stop. */
export function withoutRemark(text: string): string {
  const before = quotedParts(text).slice(0, -1).join('');
  const kept = (before.slice(-1) + text.slice(before.length)).replace(REMARK, '').replace(/(?<=\w)\.$/, '');
  return before.slice(0, -1) + kept;
}
