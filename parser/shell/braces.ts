import { type Budget, MAX_WORD_LENGTH } from '../limits.ts';
import type { WordPart } from '../syntax/nodes.ts';
import { UNKNOWN } from '../values.ts';

const MAX_WORDS = 1024;
const RANGE = /^(?:(-?\d{1,9})\.\.(-?\d{1,9})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.-?(\d{1,9}))?$/;

/** Unquoted text, cut at braces and commas, or any other part. */
type Atom = string | WordPart;

function range(atoms: Atom[]): Atom[][] | undefined {
  const match = atoms.length === 1 && typeof atoms[0] === 'string' ? RANGE.exec(atoms[0]) : null;
  if (!match) return undefined;
  const [, from = '', to = '', firstLetter, lastLetter, stride] = match;
  const [first, last] = [firstLetter?.charCodeAt(0) ?? Number(from), lastLetter?.charCodeAt(0) ?? Number(to)];
  const step = (Number(stride) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  if (length > MAX_WORDS) return [[UNKNOWN]];
  const width = /^-?0\d/.test(from) || /^-?0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, index) => {
    const value = first + index * step;
    if (firstLetter) return [String.fromCharCode(value)];
    return [value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0')];
  });
}

function groupAt(atoms: Atom[], open: number): { choices: Atom[][]; close: number } | undefined {
  const choices: Atom[][] = [[]];
  for (let [close, depth] = [open + 1, 0]; close < atoms.length; close++) {
    const atom = atoms[close] as Atom;
    if (atom === '}' && depth === 0) {
      const found = choices.length > 1 ? choices : range(choices[0] ?? []);
      if (found) return { choices: found, close };
    } else if (atom === '{' || atom === '}') depth += atom === '{' ? 1 : -1;
    if (atom === ',' && depth === 0) choices.push([]);
    else choices.at(-1)?.push(atom);
  }
  return undefined;
}

function expandFirst(atoms: Atom[], budget: Budget): Atom[][] | undefined {
  for (let open = atoms.indexOf('{'); open >= 0; open = atoms.indexOf('{', open + 1)) {
    budget.check();
    const group = open === 0 && atoms[1] === '}' ? undefined : groupAt(atoms, open);
    if (!group) continue;
    const [before, after] = [atoms.slice(0, open), atoms.slice(group.close + 1)];
    return group.choices.slice(0, MAX_WORDS + 1).map((choice) => {
      budget.check();
      return [...before, ...choice, ...after];
    });
  }
  return undefined;
}

function plain(text: string): WordPart {
  return { kind: 'text', quoted: false, text };
}

/** Braces come first, so `$x{a,b}` names the variables xa and xb. */
function rejoin(atoms: Atom[]): WordPart[] {
  const parts: WordPart[] = [];
  for (const atom of atoms) {
    const last = parts.at(-1);
    if (typeof atom !== 'string') parts.push(atom);
    else if (last?.kind === 'text' && !last.quoted) parts.splice(-1, 1, plain(last.text + atom));
    else if (last?.kind === 'parameter' && last.bare) {
      const [more = ''] = /^\w*/.exec(atom) ?? [];
      parts.splice(-1, 1, { ...last, name: last.name + more });
      if (more !== atom) parts.push(plain(atom.slice(more.length)));
    } else parts.push(plain(atom));
  }
  return parts;
}

/** The words that braces make of one. Too many of them end in one that is unknown. */
export function expandBraces(parts: WordPart[], budget: Budget): WordPart[][] {
  if (!parts.some((part) => part.kind === 'text' && !part.quoted && part.text.includes('{'))) return [parts];
  if (parts.reduce((length, part) => length + (part.kind === 'text' ? part.text.length : 1), 0) > MAX_WORD_LENGTH) {
    return [parts.map((part) => (part.kind === 'text' ? plain(UNKNOWN) : part))];
  }
  const cut = (part: WordPart): Atom[] =>
    part.kind === 'text' && !part.quoted ? (part.text.match(/[{},]|[^{},]+/g) ?? []) : [part];
  const pending = [parts.flatMap(cut)];
  const words: WordPart[][] = [];
  for (let atoms = pending.pop(); atoms; atoms = pending.pop()) {
    if (words.length >= MAX_WORDS) return [...words, [plain(UNKNOWN)]];
    const expanded = expandFirst(atoms, budget);
    if (expanded) pending.push(...expanded.reverse());
    else words.push(rejoin(atoms));
  }
  return words;
}
